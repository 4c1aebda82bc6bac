#include "package/image/schema_codec.h"

#include "base/error.h"
#include "base/text.h"
#include "package/image/values.h"

static bool has_detail(crn_kind kind) {
    return crn_is_integer(kind) || crn_is_reference(kind) || kind == CRN_STRUCT || kind == CRN_ARRAY;
}

static void put_name(crn_buffer *out, const char *name) {
    crn_put_string(out, crn_span_of(name));
}

/* Stored plus one, which makes CRN_NONE zero. */
static void put_index(crn_buffer *out, uint32_t index) {
    crn_put_varint(out, (uint32_t)(index + 1));
}

static void put_words(crn_buffer *out, const char *list) {
    crn_span word;
    while (crn_next_word(&list, &word))
        crn_put_string(out, word);
    crn_put_varint(out, 0);
}

static void put_type(crn_buffer *out, const crn_type *type) {
    put_name(out, type->name);
    put_words(out, type->was);
    put_words(out, type->retired);
    crn_put_varint(out, type->version);
    crn_put_varint(out, type->flags);
    put_index(out, type->base);
    crn_put_varint(out, type->field_count);
    for (const crn_field *field = type->fields; field != type->fields + type->field_count; field++) {
        put_name(out, field->name);
        put_words(out, field->was);
        crn_put_varint(out, field->flags);
        for (const crn_shape *shape = field->shape; shape;
             shape = crn_is_sequence(shape->kind) ? shape->element : NULL) {
            crn_put_varint(out, shape->kind);
            if (has_detail(shape->kind))
                put_index(out, shape->detail);
            if (shape->kind == CRN_KEY)
                put_name(out, shape->table);
        }
    }
    if (type->defaults.size) {
        crn_put_string(out, type->defaults);
        return;
    }
    crn_put_varint(out, crn_mask_size(type->field_count) + 1);
    for (size_t i = 0; i < crn_mask_size(type->field_count); i++)
        crn_put_byte(out, 0);
}

static void put_facts(crn_buffer *out, const crn_facts *facts) {
    crn_put_varint(out, facts->count);
    for (uint32_t i = 0; i < facts->count; i++) {
        const crn_stated_fact *fact = crn_fact_at(facts, i);
        crn_put_varint(out, fact->depth);
        put_name(out, fact->name);
        put_name(out, fact->value);
    }
}

/* `place` counts each type and then its fields, through the whole schema. */
static size_t put_facts_at(crn_buffer *out, const crn_facts *facts, uint64_t place, uint64_t *next) {
    if (!facts->count)
        return 0;
    crn_put_varint(out, place - *next);
    put_facts(out, facts);
    *next = place + 1;
    return 1;
}

/* A schema with no facts ends after its types. */
static void put_schema_facts(crn_buffer *out, const crn_schema *schema) {
    const size_t start = out->size;
    size_t count = 0;
    uint64_t place = 0;
    uint64_t next = 0;
    crn_put_byte(out, 0);
    for (uint32_t t = 0; t < schema->type_count; t++) {
        const crn_type *type = &schema->types[t];
        count += put_facts_at(out, &type->facts, place++, &next);
        for (uint32_t f = 0; f < type->field_count; f++)
            count += put_facts_at(out, &type->fields[f].facts, place++, &next);
    }
    if (out->failed)
        return;
    if (!count && !schema->subject_count) {
        out->size = start;
        return;
    }
    crn_patch_varint(out, start, count);
    crn_put_varint(out, schema->subject_count);
    for (uint32_t i = 0; i < schema->subject_count; i++) {
        put_name(out, schema->subjects[i].sort);
        put_name(out, schema->subjects[i].name);
        put_facts(out, &schema->subjects[i].facts);
    }
}

void crn_put_schema(crn_buffer *out, const crn_schema *schema) {
    crn_put_varint(out, schema->enum_count);
    for (uint32_t e = 0; e < schema->enum_count; e++) {
        const crn_enum *names = &schema->enums[e];
        put_name(out, names->name);
        crn_put_varint(out, names->is_flags);
        crn_put_varint(out, names->count);
        for (uint32_t i = 0; i < names->count; i++) {
            put_name(out, names->names[i].name);
            put_words(out, names->names[i].was);
            crn_put_scalar(out, CRN_I64, names->names[i].value);
        }
    }
    crn_put_varint(out, schema->type_count);
    for (uint32_t i = 0; i < schema->type_count; i++)
        put_type(out, &schema->types[i]);
    put_schema_facts(out, schema);
}

typedef struct schema_decoder {
    crn_reader reader;
    crn_arena *arena;
    bool out_of_memory;
} schema_decoder;

static void *checked_allocation(schema_decoder *in, void *block) {
    if (!block) {
        in->out_of_memory = true;
        crn_reader_fail(&in->reader);
    }
    return block;
}

static uint32_t take_small(schema_decoder *in, uint32_t largest) {
    const uint64_t value = crn_take_varint(&in->reader);
    if (value > largest)
        crn_reader_fail(&in->reader);
    return in->reader.failed ? 0 : (uint32_t)value;
}

static uint32_t take_index(schema_decoder *in) {
    return take_small(in, UINT32_MAX) - 1;
}

/* Every item takes at least four bytes, which bounds what a small file can make this allocate. */
static void *take_array(schema_decoder *in, uint32_t *count, size_t size) {
    const size_t most = crn_left(&in->reader) / 4;
    const uint32_t wanted = take_small(in, most < INT32_MAX ? (uint32_t)most : INT32_MAX);
    void *items = checked_allocation(in, crn_arena_array(in->arena, wanted, size));
    *count = items ? wanted : 0;
    return items;
}

static const char *take_schema_name(schema_decoder *in) {
    const crn_span name = crn_take_string(&in->reader);
    if (!crn_is_identifier(name))
        crn_reader_fail(&in->reader);
    return checked_allocation(in, crn_arena_text(in->arena, name));
}

static const char *take_name_list(schema_decoder *in) {
    crn_reader again = in->reader;
    size_t size = 0;
    for (crn_span word; (word = crn_take_string(&in->reader)).data; size += word.size + 1)
        if (!crn_is_identifier(word))
            crn_reader_fail(&in->reader);
    char *list = size && !in->reader.failed ? checked_allocation(in, CRN_NEW(in->arena, char, size)) : NULL;
    for (size_t used = 0; list && used < size;) {
        const crn_span word = crn_take_string(&again);
        if (word.data)
            memcpy(list + used, word.data, word.size);
        used += word.size + 1;
        list[used - 1] = used < size ? ' ' : '\0';
    }
    return list;
}

static void take_schema_shape(schema_decoder *in, crn_shape **place) {
    for (;;) {
        crn_shape *shape = *place = checked_allocation(in, CRN_NEW(in->arena, crn_shape, 1));
        if (!shape)
            return;
        shape->kind = (crn_kind)take_small(in, CRN_KIND_COUNT - 1);
        shape->detail = has_detail(shape->kind) ? take_index(in) : CRN_NONE;
        if (shape->kind == CRN_KEY)
            shape->table = take_schema_name(in);
        if (!crn_is_sequence(shape->kind))
            return;
        place = &shape->element;
    }
}

static void take_type(schema_decoder *in, crn_type *type) {
    type->name = take_schema_name(in);
    type->was = take_name_list(in);
    type->retired = take_name_list(in);
    type->version = take_small(in, UINT32_MAX);
    type->flags = take_small(in, CRN_TYPE_INSTANCED);
    type->base = take_index(in);
    type->fields = take_array(in, &type->field_count, sizeof(crn_field));
    for (uint32_t i = 0; i < type->field_count && !in->reader.failed; i++) {
        crn_field *field = &type->fields[i];
        field->name = take_schema_name(in);
        field->was = take_name_list(in);
        field->flags = take_small(in, CRN_FIELD_FOLLOWS | CRN_FIELD_ALWAYS | CRN_FIELD_CONDITIONAL);
        take_schema_shape(in, &field->shape);
    }
    const crn_span defaults = crn_take_string(&in->reader);
    type->defaults = (crn_span){checked_allocation(in, crn_arena_text(in->arena, defaults)), defaults.size};
}

static void take_enum_definition(schema_decoder *in, crn_enum *names) {
    names->name = take_schema_name(in);
    names->is_flags = take_small(in, 1);
    names->names = take_array(in, &names->count, sizeof(crn_enum_name));
    for (uint32_t i = 0; i < names->count && !in->reader.failed; i++) {
        names->names[i].name = take_schema_name(in);
        names->names[i].was = take_name_list(in);
        names->names[i].value = crn_take_scalar(&in->reader, CRN_I64);
    }
}

/* Any string without a NUL. */
static const char *take_schema_text(schema_decoder *in) {
    const crn_span text = crn_take_string(&in->reader);
    if (!text.data || memchr(text.data, 0, text.size))
        crn_reader_fail(&in->reader);
    return checked_allocation(in, crn_arena_text(in->arena, text));
}

static void take_facts(schema_decoder *in, crn_facts *facts) {
    for (uint32_t left = take_small(in, CRN_MOST_FACTS); left && !in->reader.failed; left--) {
        const uint32_t depth = take_small(in, CRN_DEEPEST_FACT);
        const char *name = take_schema_name(in);
        const char *value = take_schema_text(in);
        if (!in->reader.failed && !crn_facts_set(in->arena, facts, depth, name, value))
            checked_allocation(in, NULL);
    }
}

static void take_member_facts(schema_decoder *in, crn_schema *schema) {
    uint64_t next = 0;
    uint64_t place_of_type = 0;
    uint32_t type = 0;
    for (size_t left = crn_take_count(&in->reader); left && !in->reader.failed; left--) {
        const uint64_t place = crn_take_index(&in->reader, &next, INT64_MAX);
        while (type < schema->type_count && place > place_of_type + schema->types[type].field_count)
            place_of_type += (uint64_t)schema->types[type++].field_count + 1;
        if (in->reader.failed || type == schema->type_count)
            crn_reader_fail(&in->reader);
        else if (place == place_of_type)
            take_facts(in, &schema->types[type].facts);
        else
            take_facts(in, &schema->types[type].fields[place - place_of_type - 1].facts);
    }
}

static void take_subject_facts(schema_decoder *in, crn_schema *schema) {
    for (uint32_t left = take_small(in, CRN_MOST_SUBJECTS); left && !in->reader.failed; left--) {
        const char *sort = take_schema_name(in);
        const char *name = take_schema_text(in);
        if (in->reader.failed)
            return;
        crn_facts *facts = checked_allocation(in, crn_schema_add_subject(schema, sort, name));
        if (facts)
            take_facts(in, facts);
    }
}

static bool refuse_reference(void *user, const crn_shape *shape, crn_ref ref) {
    (void)user;
    (void)shape;
    (void)ref;
    return false;
}

bool crn_schema_decode(crn_schema *schema, crn_span bytes, uint32_t depth_limit, cairn_error *error) {
    schema_decoder in = {crn_reader_of(bytes), &schema->arena, false};
    schema->enums = take_array(&in, &schema->enum_count, sizeof(crn_enum));
    for (uint32_t i = 0; i < schema->enum_count && !in.reader.failed; i++)
        take_enum_definition(&in, &schema->enums[i]);
    schema->types = take_array(&in, &schema->type_count, sizeof(crn_type));
    for (uint32_t i = 0; i < schema->type_count && !in.reader.failed; i++)
        take_type(&in, &schema->types[i]);
    if (crn_left(&in.reader)) {
        take_member_facts(&in, schema);
        take_subject_facts(&in, schema);
    }
    if (in.out_of_memory)
        return crn_fail_memory(error);
    if (in.reader.failed || crn_left(&in.reader))
        return crn_fail(error, CAIRN_ERROR_DAMAGED, "the schema is malformed");
    if (!crn_schema_finish(schema, depth_limit, error))
        return false;
    for (uint32_t i = 0; i < schema->type_count; i++) {
        const crn_type *type = &schema->types[i];
        crn_skipper skipper = {.schema = schema,
                               .depth_left = depth_limit,
                               .see_ref = refuse_reference,
                               .strict = schema->arena.allocator};
        crn_reader defaults = crn_reader_of(type->defaults);
        if (crn_skip_struct(&skipper, &defaults, type) && !crn_left(&defaults))
            continue;
        if (crn_skipper_explain(&skipper, error) && !skipper.out_of_memory)
            crn_error_prepend_path(error, "the defaults of %s", type->name);
        return crn_fail(error, CAIRN_ERROR_DAMAGED, "the defaults of %s are malformed or hold a reference",
                        type->name);
    }
    return true;
}
