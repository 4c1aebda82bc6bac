/* A package's enums and types. Their names stay in the tree, which outlasts the schema. */
#include "package/json/reader.h"

#include "base/number.h"
#include "base/text.h"

#ifdef CAIRN_WITH_JANSSON

static void *new_schema_array(crn_json_reader *reader, crn_schema *schema, size_t count, size_t size) {
    void *items = count < INT32_MAX ? crn_arena_array(&schema->arena, count, size) : NULL;
    if (!items)
        (void)crn_fail_memory(reader->error);
    return items;
}

static bool read_optional_text(crn_json_reader *reader, const json_t *node, const char *key,
                               const char **text) {
    const json_t *member = json_object_get(node, key);
    *text = json_string_value(member);
    return !member || *text || crn_json_wrong(reader, member, "a string") || crn_json_failed_in(reader, key);
}

static uint32_t flag_if(const json_t *node, const char *key, uint32_t flag) {
    return json_is_true(json_object_get(node, key)) ? flag : 0;
}

/* Any string without a NUL. */
static bool read_fact_text(crn_json_reader *reader, json_t *node, crn_span *text) {
    if (!node || !crn_json_read_text(reader, node, text) || !text->data || memchr(text->data, 0, text->size))
        return crn_json_wrong(reader, node, "a string with no NUL");
    return true;
}

static bool read_json_facts(crn_json_reader *reader, crn_schema *schema, const json_t *owner,
                            crn_facts *facts) {
    json_t *node = json_object_get(owner, "facts");
    const char *key;
    json_t *member;
    if (node && !json_is_object(node))
        return crn_json_wrong(reader, node, "an object of \"facts\"");
    json_object_foreach(node, key, member) {
        crn_span value = {NULL, 0};
        if (!read_fact_text(reader, member, &value))
            return crn_json_failed_in(reader, key);
        if (!crn_facts_set_spelled(&schema->arena, facts, crn_span_of(key), value))
            return crn_fail_memory(reader->error);
    }
    return true;
}

static bool read_json_subjects(crn_json_reader *reader, crn_schema *schema, const json_t *subjects) {
    if ((subjects && !json_is_array(subjects)) || json_array_size(subjects) > CRN_MOST_SUBJECTS)
        return crn_fail(reader->error, CAIRN_ERROR_TYPE, "\"subjects\" must be an array of at most %d",
                        CRN_MOST_SUBJECTS);
    for (size_t i = 0; i < json_array_size(subjects); i++) {
        const json_t *node = json_array_get(subjects, i);
        crn_span sort = {NULL, 0};
        crn_span name = {NULL, 0};
        if (!read_fact_text(reader, json_object_get(node, "sort"), &sort) ||
            !read_fact_text(reader, json_object_get(node, "name"), &name))
            return crn_json_failed_in(reader, "subjects");
        const char *kept_sort = crn_arena_text(&schema->arena, sort);
        const char *kept_name = crn_arena_text(&schema->arena, name);
        crn_facts *facts =
            kept_sort && kept_name ? crn_schema_add_subject(schema, kept_sort, kept_name) : NULL;
        if (!facts)
            return crn_fail_memory(reader->error);
        if (!read_json_facts(reader, schema, node, facts))
            return crn_json_failed_in(reader, "subjects");
    }
    return true;
}

static bool read_enum(crn_json_reader *reader, crn_schema *schema, json_t *node, crn_enum *names) {
    static const crn_shape value_shape = {.kind = CRN_I64, .detail = CRN_NONE};
    const char *key;
    json_t *member;
    if (!json_is_object(node))
        return crn_json_wrong(reader, node, "an object");
    names->is_flags = flag_if(node, "$flags", 1);
    names->names = new_schema_array(reader, schema, json_object_size(node), sizeof(crn_enum_name));
    if (!names->names)
        return false;
    json_object_foreach(node, key, member) {
        if (strcmp(key, "$flags") == 0)
            continue;
        crn_enum_name *name = &names->names[names->count++];
        name->name = key;
        if (!read_optional_text(reader, member, "was", &name->was) ||
            !crn_json_read_scalar(reader, json_is_object(member) ? json_object_get(member, "value") : member,
                                  &value_shape, &name->value))
            return crn_json_failed_in(reader, key);
    }
    return true;
}

static bool known(crn_json_reader *reader, uint32_t index, const char *sort, crn_span name) {
    return index != CRN_NONE || crn_fail(reader->error, CAIRN_ERROR_UNKNOWN,
                                         "the package declares no %s \"%.*s\"", sort, CRN_SHOW(name));
}

/* What follows the name of a kind that is not a sequence. */
static bool read_detail(crn_json_reader *reader, crn_schema *schema, crn_shape *shape, crn_span word) {
    if (shape->kind == CRN_KEY)
        return (shape->table = crn_arena_text(&schema->arena, word)) || crn_fail_memory(reader->error);
    if (crn_is_integer(shape->kind))
        return known(reader, shape->detail = crn_schema_find_enum(schema, word), "enum", word);
    return (shape->kind == CRN_STRUCT || crn_is_reference(shape->kind)) &&
           known(reader, shape->detail = crn_schema_find_type(schema, word), "type", word);
}

static bool read_shape(crn_json_reader *reader, crn_schema *schema, const char *words, crn_shape **place) {
    for (crn_span word; crn_next_word(&words, &word); place = &(*place)->element) {
        crn_shape *shape = *place = new_schema_array(reader, schema, 1, sizeof *shape);
        uint64_t length;
        if (!shape || !crn_json_charge(reader, sizeof *shape))
            return false;
        shape->detail = CRN_NONE;
        while (shape->kind < CRN_KIND_COUNT && !crn_span_is(word, crn_kind_name(shape->kind)))
            shape->kind++;
        if (!crn_is_sequence(shape->kind))
            return !crn_next_word(&words, &word) ||
                   (read_detail(reader, schema, shape, word) && !crn_next_word(&words, &word));
        if (shape->kind == CRN_KIND_COUNT)
            return false;
        if (shape->kind != CRN_ARRAY)
            continue;
        if (!crn_next_word(&words, &word) || crn_parse_unsigned(word, &length) != CRN_NUMBER_OK ||
            length > UINT32_MAX)
            return false;
        shape->detail = (uint32_t)length;
    }
    return false;
}

static bool read_field_definition(crn_json_reader *reader, crn_schema *schema, const json_t *node,
                                  crn_field *field) {
    const json_t *shape = json_is_object(node) ? json_object_get(node, "type") : node;
    field->flags = flag_if(node, "follows", CRN_FIELD_FOLLOWS) | flag_if(node, "always", CRN_FIELD_ALWAYS) |
                   flag_if(node, "conditional", CRN_FIELD_CONDITIONAL);
    return read_optional_text(reader, node, "was", &field->was) &&
           read_json_facts(reader, schema, node, &field->facts) &&
           (read_shape(reader, schema, json_string_value(shape), &field->shape) ||
            crn_json_wrong(reader, shape, "a type such as \"i32\" or \"list ref Item\""));
}

static bool read_type(crn_json_reader *reader, crn_schema *schema, const json_t *node, crn_type *type) {
    const json_t *version = json_object_get(node, "version");
    json_t *properties = json_object_get(node, "properties");
    const char *base;
    const char *key;
    json_t *member;
    if (crn_span_is(crn_json_text(node), "builtin"))
        return crn_json_define_builtin(
            schema, type, crn_schema_find_type(schema, crn_span_of(CRN_ENTRY_TYPE)), reader->error);
    if (!json_is_object(properties))
        return crn_json_wrong(reader, properties, "an object") || crn_json_failed_in(reader, "properties");
    if (!read_optional_text(reader, node, "was", &type->was) ||
        !read_optional_text(reader, node, "retired", &type->retired) ||
        !read_optional_text(reader, node, "base", &base) ||
        !read_json_facts(reader, schema, node, &type->facts) ||
        (version && !crn_json_read_unsigned(reader, version, &type->version)))
        return false;
    type->flags = flag_if(node, "instanced", CRN_TYPE_INSTANCED);
    type->base = base ? crn_schema_find_type(schema, crn_span_of(base)) : CRN_NONE;
    type->fields = new_schema_array(reader, schema, json_object_size(properties), sizeof(crn_field));
    if (!type->fields || (base && !known(reader, type->base, "type", crn_span_of(base))))
        return false;
    json_object_foreach(properties, key, member) {
        crn_field *field = &type->fields[type->field_count++];
        field->name = key;
        if (!read_field_definition(reader, schema, member, field))
            return crn_json_failed_in(reader, key);
    }
    return true;
}

static bool read_defaults(crn_json_reader *reader, crn_schema *schema, json_t *node, uint32_t type) {
    if (!node)
        return true;
    if (!crn_json_read_struct(reader, node, type, crn_json_baseline_of(CRN_JSON_UNKNOWN), CRN_JSON_MEMBER) ||
        !crn_json_charge(reader, 0))
        return crn_json_failed_in(reader, "defaults");
    const char *copy = crn_arena_text(&schema->arena, crn_buffer_span(&reader->out));
    schema->types[type].defaults = (crn_span){(const uint8_t *)copy, reader->out.size};
    crn_buffer_clear(&reader->out);
    return copy || crn_fail_memory(reader->error);
}

static bool failed_in_declaration(const crn_json_reader *reader, const char *name) {
    crn_error_prepend_path(reader->error, "%s", name);
    return false;
}

/* Names every enum and type first, since they mention each other in any order. */
static bool declare_definitions(crn_json_reader *reader, crn_schema *schema, json_t *enums, json_t *types) {
    const char *key;
    json_t *member;
    if ((enums && !json_is_object(enums)) || !json_is_object(types))
        return crn_fail(reader->error, CAIRN_ERROR_TYPE,
                        "a package's \"types\" and \"enums\" must be objects");
    schema->enums = new_schema_array(reader, schema, json_object_size(enums), sizeof(crn_enum));
    schema->types = new_schema_array(reader, schema, json_object_size(types), sizeof(crn_type));
    if (!schema->enums || !schema->types)
        return false;
    json_object_foreach(enums, key, member) {
        schema->enums[schema->enum_count].name = key;
        if (!read_enum(reader, schema, member, &schema->enums[schema->enum_count++]))
            return failed_in_declaration(reader, key);
    }
    json_object_foreach(types, key, member) {
        schema->types[schema->type_count++] = (crn_type){.name = key, .base = CRN_NONE};
    }
    return crn_schema_finish(schema, reader->host->limits.depth, reader->error);
}

bool crn_json_read_schema(crn_json_reader *reader, json_t *package, crn_schema *schema) {
    json_t *types = json_object_get(package, "types");
    reader->schema = schema;
    reader->builtins = CRN_JSON_NO_BUILTINS;
    if (!declare_definitions(reader, schema, json_object_get(package, "enums"), types))
        return false;
    for (crn_type *type = schema->types; type != schema->types + schema->type_count; type++)
        if (!read_type(reader, schema, json_object_get(types, type->name), type))
            return failed_in_declaration(reader, type->name);
    if (!read_json_subjects(reader, schema, json_object_get(package, "subjects")) ||
        !crn_schema_finish(schema, reader->host->limits.depth, reader->error))
        return false;
    reader->in_defaults = true;
    for (uint32_t i = 0; i < schema->type_count; i++)
        if (!read_defaults(reader, schema,
                           json_object_get(json_object_get(types, schema->types[i].name), "defaults"), i))
            return failed_in_declaration(reader, schema->types[i].name);
    reader->in_defaults = false;
    reader->builtins = crn_json_find_builtins(schema);
    return true;
}

#endif
