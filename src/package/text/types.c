#include "package/text/types.h"

#include "base/error.h"

crn_text_types *crn_text_types_new(const cairn_allocator *allocator) {
    crn_text_types *types = crn_allocate(allocator, sizeof *types);
    if (types)
        *types = (crn_text_types){.schema = crn_schema_empty(allocator),
                                  .bytes = {.allocator = allocator},
                                  .text = {.allocator = allocator}};
    return types;
}

void crn_text_types_free(crn_text_types *types) {
    if (!types)
        return;
    crn_schema_free(&types->schema);
    crn_buffer_free(&types->bytes);
    crn_buffer_free(&types->text);
    crn_release(types->text.allocator, types);
}

static bool join(crn_arena *arena, const char *first, const char *second, crn_span *label) {
    const crn_span parts[2] = {crn_span_of(first), crn_span_of(second)};
    uint8_t *bytes = CRN_NEW(arena, uint8_t, parts[0].size + parts[1].size + CRN_LABEL_PADDING);
    if (!bytes)
        return false;
    memcpy(bytes, first, parts[0].size);
    memcpy(bytes + parts[0].size, second, parts[1].size);
    *label = (crn_span){bytes, parts[0].size + parts[1].size};
    return true;
}

static crn_text_shortcut text_shortcut_of(const crn_shape *shape) {
    if (crn_is_integer(shape->kind))
        return shape->detail == CRN_NONE ? CRN_TEXT_SHORTCUT_INTEGER : CRN_TEXT_SHORTCUT_NAME;
    if (shape->kind == CRN_F32)
        return CRN_TEXT_SHORTCUT_F32;
    if (shape->kind == CRN_LIST && crn_is_reference(shape->element->kind))
        return CRN_TEXT_SHORTCUT_REFERENCE_LIST;
    if (shape->kind == CRN_STRING)
        return CRN_TEXT_SHORTCUT_STRING;
    return crn_is_reference(shape->kind) ? CRN_TEXT_SHORTCUT_REFERENCE
           : shape->kind == CRN_STRUCT   ? CRN_TEXT_SHORTCUT_STRUCT
                                         : CRN_TEXT_SHORTCUT_NONE;
}

static bool plan_type(crn_arena *arena, const crn_type *type, crn_text_type *plan) {
    plan->field_count = type->field_count;
    plan->fields = CRN_NEW(arena, crn_text_field, type->field_count);
    if (!plan->fields || !join(arena, type->name, "_", &plan->stem) ||
        !join(arena, " type=", type->name, &plan->tail))
        return false;
    for (uint32_t i = 0; i < type->field_count; i++) {
        crn_text_field *field = &plan->fields[i];
        field->shape = type->fields[i].shape;
        const crn_kind kind = field->shape->kind;
        if (!join(arena, type->fields[i].name,
                  kind == CRN_STRUCT ? "."
                  : kind == CRN_GRID ? ":"
                                     : "=",
                  &field->label))
            return false;
        field->shortcut = text_shortcut_of(field->shape);
        field->head = crn_load_little(field->label.data, 8);
        field->head_mask = field->label.size < 8 ? ((uint64_t)1 << (8 * field->label.size)) - 1 : UINT64_MAX;
    }
    return true;
}

bool crn_text_types_plan(crn_text_types *types, cairn_error *error) {
    crn_schema *schema = &types->schema;
    types->plans = CRN_NEW(&schema->arena, crn_text_type, schema->type_count);
    bool done = types->plans && !types->bytes.failed && !types->text.failed;
    for (uint32_t i = 0; done && i < schema->type_count; i++)
        done = plan_type(&schema->arena, &schema->types[i], &types->plans[i]);
    return done || crn_fail_memory(error);
}

void crn_text_cache_add(crn_text_cache *cache, crn_text_types *types) {
    crn_text_types_free(cache->entries[cache->oldest]);
    cache->entries[cache->oldest] = types;
    cache->oldest = (cache->oldest + 1) % CRN_COUNT(cache->entries);
}

void crn_text_cache_free(crn_text_cache *cache) {
    for (size_t i = 0; i < CRN_COUNT(cache->entries); i++)
        crn_text_cache_add(cache, NULL);
}

crn_kind crn_kind_of_word(crn_span word) {
    for (crn_kind kind = CRN_BOOL; kind < CRN_KIND_COUNT; kind++)
        if (kind != CRN_STRUCT && crn_span_is(word, crn_kind_name(kind)))
            return kind;
    return CRN_KIND_COUNT;
}
