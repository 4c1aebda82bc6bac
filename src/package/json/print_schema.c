/* A package's enums and types. */
#include "package/json/printer.h"

#include <inttypes.h>

static void print_text_member(crn_emitter *emitter, const char *key, const char *text) {
    if (!text)
        return;
    crn_emit_name(emitter, key);
    crn_emit_string(emitter, crn_span_of(text));
}

static void print_flag(crn_emitter *emitter, const char *key, bool is_set) {
    if (!is_set)
        return;
    crn_emit_name(emitter, key);
    crn_emit_scalar(emitter, CRN_BOOL, true);
}

static void print_json_facts(crn_emitter *emitter, const crn_facts *facts) {
    crn_buffer name = {.allocator = emitter->out->allocator};
    crn_emit_name(emitter, "facts");
    crn_emit_open(emitter, '{', true);
    for (uint32_t i = 0; i < facts->count; i++) {
        const crn_stated_fact *fact = crn_fact_at(facts, i);
        crn_buffer_clear(&name);
        crn_put_fact_name(&name, fact);
        print_text_member(emitter, crn_buffer_text(&name), fact->value);
        emitter->out->failed |= name.failed;
    }
    crn_emit_close(emitter, '}');
    crn_buffer_free(&name);
}

static void print_json_subjects(crn_emitter *emitter, const crn_schema *schema) {
    crn_emit_name(emitter, "subjects");
    crn_emit_open(emitter, '[', false);
    for (uint32_t i = 0; i < schema->subject_count; i++) {
        crn_emit_item(emitter);
        crn_emit_open(emitter, '{', true);
        print_text_member(emitter, "sort", schema->subjects[i].sort);
        print_text_member(emitter, "name", schema->subjects[i].name);
        print_json_facts(emitter, &schema->subjects[i].facts);
        crn_emit_close(emitter, '}');
    }
    crn_emit_close(emitter, ']');
}

static void print_json_enum(crn_emitter *emitter, const crn_enum *names) {
    crn_emit_name(emitter, names->name);
    crn_emit_open(emitter, '{', true);
    print_flag(emitter, "$flags", names->is_flags);
    for (const crn_enum_name *name = names->names; name != names->names + names->count; name++) {
        crn_emit_name(emitter, name->name);
        if (name->was) {
            crn_emit_open(emitter, '{', true);
            crn_emit_name(emitter, "value");
        }
        crn_emit_scalar(emitter, CRN_I64, name->value);
        print_text_member(emitter, "was", name->was);
        if (name->was)
            crn_emit_close(emitter, '}');
    }
    crn_emit_close(emitter, '}');
}

/* Each kind is spelled out, so that a type may be called `list` or `key`. */
static void print_json_shape(crn_buffer *out, const crn_schema *schema, const crn_shape *shape) {
    crn_put_byte(out, '"');
    for (;; shape = shape->element) {
        crn_put_text(out, crn_kind_name(shape->kind));
        if (shape->kind == CRN_ARRAY)
            crn_put_format(out, " %" PRIu32, shape->detail);
        if (!crn_is_sequence(shape->kind))
            break;
        crn_put_byte(out, ' ');
    }
    if (shape->kind == CRN_KEY)
        crn_put_format(out, " %s", shape->table);
    else if (shape->detail != CRN_NONE)
        crn_put_format(out, " %s",
                       crn_is_integer(shape->kind) ? schema->enums[shape->detail].name
                                                   : schema->types[shape->detail].name);
    crn_put_byte(out, '"');
}

static void print_field_definition(crn_emitter *emitter, const crn_schema *schema, const crn_field *field) {
    crn_emit_name(emitter, field->name);
    if (!field->was && !field->flags && !field->facts.count) {
        print_json_shape(emitter->out, schema, field->shape);
        return;
    }
    crn_emit_open(emitter, '{', true);
    crn_emit_name(emitter, "type");
    print_json_shape(emitter->out, schema, field->shape);
    print_text_member(emitter, "was", field->was);
    print_flag(emitter, "follows", field->flags & CRN_FIELD_FOLLOWS);
    print_flag(emitter, "always", field->flags & CRN_FIELD_ALWAYS);
    print_flag(emitter, "conditional", field->flags & CRN_FIELD_CONDITIONAL);
    if (field->facts.count)
        print_json_facts(emitter, &field->facts);
    crn_emit_close(emitter, '}');
}

static bool print_json_type(crn_json_printer *printer, const crn_type *type) {
    const crn_schema *schema = printer->package.schema;
    crn_emitter *emitter = printer->emitter;
    const crn_json_builtins builtins = printer->builtins;
    const uint32_t index = (uint32_t)(type - schema->types);
    if (index == builtins.value || index == builtins.list || index == builtins.table ||
        index == builtins.entry) {
        print_text_member(emitter, type->name, "builtin");
        return true;
    }
    crn_emit_name(emitter, type->name);
    crn_emit_open(emitter, '{', false);
    if (type->version) {
        crn_emit_name(emitter, "version");
        crn_emit_scalar(emitter, CRN_U32, type->version);
    }
    print_text_member(emitter, "was", type->was);
    print_text_member(emitter, "retired", type->retired);
    print_text_member(emitter, "base", type->base == CRN_NONE ? NULL : schema->types[type->base].name);
    print_flag(emitter, "instanced", type->flags & CRN_TYPE_INSTANCED);
    if (type->facts.count)
        print_json_facts(emitter, &type->facts);
    crn_emit_name(emitter, "properties");
    crn_emit_open(emitter, '{', false);
    for (uint32_t i = 0; i < type->field_count; i++)
        print_field_definition(emitter, schema, &type->fields[i]);
    crn_emit_close(emitter, '}');
    if (type->defaults.size > crn_mask_size(type->field_count)) {
        crn_reader defaults = crn_reader_of(type->defaults);
        crn_emit_name(emitter, "defaults");
        crn_emit_open(emitter, '{', false);
        if (!crn_json_print_fields(printer, &defaults, type, crn_json_baseline_of(CRN_JSON_UNKNOWN)))
            return false;
        crn_emit_close(emitter, '}');
    }
    crn_emit_close(emitter, '}');
    return crn_json_printer_proceed(printer, 0);
}

bool crn_json_print_schema(crn_json_printer *printer) {
    const crn_schema *schema = printer->package.schema;
    crn_emitter *emitter = printer->emitter;
    if (schema->enum_count) {
        crn_emit_name(emitter, "enums");
        crn_emit_open(emitter, '{', false);
        for (uint32_t i = 0; i < schema->enum_count; i++)
            print_json_enum(emitter, &schema->enums[i]);
        crn_emit_close(emitter, '}');
    }
    printer->in_defaults = true;
    crn_emit_name(emitter, "types");
    crn_emit_open(emitter, '{', false);
    for (uint32_t i = 0; i < schema->type_count; i++)
        if (!print_json_type(printer, &schema->types[i]))
            return false;
    crn_emit_close(emitter, '}');
    if (schema->subject_count)
        print_json_subjects(emitter, schema);
    return true;
}
