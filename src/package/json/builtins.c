#include "package/json/builtins.h"

#include "base/error.h"

/* The first field is a dynamic value, or a list of them or of entries. A second is dynamic. */
typedef struct definition {
    const char *name;
    const char *fields[2];
    crn_kind kind, element;
} definition;

static const definition definitions[] = {{CRN_VALUE_TYPE, {"value", NULL}, CRN_DYNAMIC, CRN_DYNAMIC},
                                         {CRN_LIST_TYPE, {"items", NULL}, CRN_LIST, CRN_DYNAMIC},
                                         {CRN_TABLE_TYPE, {"entries", "tag"}, CRN_LIST, CRN_STRUCT},
                                         {CRN_ENTRY_TYPE, {"key", "value"}, CRN_DYNAMIC, CRN_DYNAMIC}};

static uint32_t find_builtin(const crn_schema *schema, const definition *usual, uint32_t entry) {
    const uint32_t index = crn_schema_find_type(schema, crn_span_of(usual->name));
    const crn_type *type = index == CRN_NONE ? NULL : &schema->types[index];
    if (!type || type->was || type->retired || type->version || type->flags || type->facts.count ||
        type->base != CRN_NONE || type->field_count != (usual->fields[1] ? 2U : 1U) ||
        (type->defaults.size && type->defaults.data[0]))
        return CRN_NONE;
    for (uint32_t i = 0; i < type->field_count; i++) {
        const crn_field *field = &type->fields[i];
        if (field->was || field->flags || field->facts.count ||
            !crn_span_is(crn_span_of(field->name), usual->fields[i]) ||
            field->shape->kind != (i ? CRN_DYNAMIC : usual->kind))
            return CRN_NONE;
    }
    const crn_shape *element = type->fields[0].shape->element;
    return usual->kind != CRN_LIST || (element->kind == usual->element &&
                                       (element->kind != CRN_STRUCT || element->detail == entry))
               ? index
               : CRN_NONE;
}

crn_json_builtins crn_json_find_builtins(const crn_schema *schema) {
    const uint32_t entry = find_builtin(schema, &definitions[3], CRN_NONE);
    return (crn_json_builtins){find_builtin(schema, &definitions[0], entry),
                               find_builtin(schema, &definitions[1], entry),
                               find_builtin(schema, &definitions[2], entry), entry};
}

bool crn_json_define_builtin(crn_schema *schema, crn_type *type, uint32_t entry, cairn_error *error) {
    const definition *usual = definitions;
    while (strcmp(usual->name, type->name) != 0)
        if (++usual == definitions + CRN_COUNT(definitions))
            return crn_fail(error, CAIRN_ERROR_UNKNOWN, "there is no such built-in type");
    crn_shape *shapes = CRN_NEW(&schema->arena, crn_shape, 3);
    type->fields = CRN_NEW(&schema->arena, crn_field, 2);
    if (!shapes || !type->fields)
        return crn_fail_memory(error);
    shapes[0] = (crn_shape){
        .kind = usual->kind, .detail = CRN_NONE, .element = usual->kind == CRN_LIST ? &shapes[2] : NULL};
    shapes[1] = (crn_shape){.kind = CRN_DYNAMIC, .detail = CRN_NONE};
    shapes[2] =
        (crn_shape){.kind = usual->element, .detail = usual->element == CRN_STRUCT ? entry : CRN_NONE};
    type->field_count = usual->fields[1] ? 2 : 1;
    for (uint32_t i = 0; i < type->field_count; i++)
        type->fields[i] = (crn_field){.name = usual->fields[i], .shape = &shapes[i]};
    return true;
}
