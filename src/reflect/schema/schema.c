#include "reflect/schema/schema.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/text.h"

enum {
    LARGEST_CELL = 1 << 16,
    LONGEST_BASE_CHAIN = 32
};

static const struct {
    const char *name;
    uint32_t size;
} kinds[CRN_KIND_COUNT] = {
    {"bool", 1},   {"i8", 1},    {"i16", 2},  {"i32", 4}, {"i64", 8},  {"u8", 1},
    {"u16", 2},    {"u32", 4},   {"u64", 8},  {"f32", 4}, {"f64", 8},  {"string", 0},
    {"bytes", 0},  {"key", 2},   {"link", 0}, {"ref", 0}, {"weak", 0}, {"dynamic", 0},
    {"struct", 0}, {"array", 0}, {"list", 0}, {"map", 0}, {"grid", 0},
};

uint32_t crn_kind_size(crn_kind kind) {
    return kinds[kind].size;
}

const char *crn_kind_name(crn_kind kind) {
    return kinds[kind].name;
}

bool crn_kind_holds(crn_kind kind, uint64_t word) {
    const unsigned bits = kind == CRN_BOOL ? 1 : 8 * kinds[kind].size;
    if (crn_is_signed(kind))
        return (uint64_t)crn_sign_extend(word, bits) == word;
    return bits == 64 || word >> bits == 0;
}

uint32_t crn_schema_find_type(const crn_schema *schema, crn_span name) {
    return (uint32_t)crn_dictionary_get(&schema->type_by_name, name);
}

uint32_t crn_schema_find_enum(const crn_schema *schema, crn_span name) {
    return (uint32_t)crn_dictionary_get(&schema->enum_by_name, name);
}

bool crn_schema_declares(const crn_schema *schema, crn_span name) {
    return crn_schema_find_type(schema, name) != CRN_NONE || crn_schema_find_enum(schema, name) != CRN_NONE;
}

uint32_t crn_type_find_field(const crn_type *type, crn_span name) {
    return (uint32_t)crn_dictionary_get(&type->by_name, name);
}

static crn_fact_subject *find_fact_subject(const crn_schema *schema, const char *sort, const char *name) {
    for (uint32_t i = 0; i < schema->subject_count; i++)
        if (strcmp(schema->subjects[i].name, name) == 0 && strcmp(schema->subjects[i].sort, sort) == 0)
            return &schema->subjects[i];
    return NULL;
}

const crn_facts *crn_schema_facts(const crn_schema *schema, const char *sort, const char *name) {
    static const crn_facts none = {NULL, 0};
    const crn_fact_subject *subject = find_fact_subject(schema, sort, name);
    return subject ? &subject->facts : &none;
}

crn_facts *crn_schema_add_subject(crn_schema *schema, const char *sort, const char *name) {
    crn_fact_subject *known = find_fact_subject(schema, sort, name);
    const uint32_t count = schema->subject_count;
    if (known)
        return &known->facts;
    if (count == CRN_MOST_SUBJECTS)
        return NULL;
    /* The array has room for the next power of two. */
    if ((count & (count - 1)) == 0) {
        crn_fact_subject *larger = CRN_NEW(&schema->arena, crn_fact_subject, count ? 2 * (size_t)count : 1);
        if (!larger)
            return NULL;
        if (count)
            memcpy(larger, schema->subjects, count * sizeof *larger);
        schema->subjects = larger;
    }
    crn_fact_subject *added = &schema->subjects[count];
    added->sort = crn_arena_text(&schema->arena, crn_span_of(sort));
    added->name = crn_arena_text(&schema->arena, crn_span_of(name));
    if (!added->sort || !added->name)
        return NULL;
    schema->subject_count++;
    return &added->facts;
}

bool crn_schema_adopt_subjects(crn_schema *schema, const crn_schema *from) {
    for (uint32_t i = 0; i < from->subject_count && schema->subject_count < CRN_MOST_SUBJECTS; i++) {
        const crn_fact_subject *subject = &from->subjects[i];
        crn_facts *facts = crn_schema_add_subject(schema, subject->sort, subject->name);
        if (!facts || !crn_facts_adopt(&schema->arena, facts, &subject->facts))
            return false;
    }
    return true;
}

bool crn_schema_is_a(const crn_schema *schema, uint32_t type, uint32_t target) {
    while (type != target && type != CRN_NONE)
        type = schema->types[type].base;
    return type == target;
}

void crn_put_shape(crn_buffer *out, const crn_schema *schema, const crn_shape *shape) {
    for (; crn_is_sequence(shape->kind); shape = shape->element) {
        crn_put_text(out, crn_kind_name(shape->kind));
        if (shape->kind == CRN_ARRAY)
            crn_put_format(out, " %" PRIu32, shape->detail);
        crn_put_byte(out, ' ');
    }
    if (shape->kind == CRN_STRUCT) {
        crn_put_text(out, schema->types[shape->detail].name);
        return;
    }
    if (crn_is_integer(shape->kind) && shape->detail != CRN_NONE) {
        const crn_enum *names = &schema->enums[shape->detail];
        crn_put_text(out, names->name);
        if (shape->kind == (names->is_flags ? CRN_U32 : CRN_I32))
            return;
        crn_put_text(out, " as ");
    }
    crn_put_text(out, crn_kind_name(shape->kind));
    if (shape->kind == CRN_KEY || crn_is_reference(shape->kind)) {
        crn_put_byte(out, ' ');
        if (shape->kind == CRN_KEY)
            crn_put_text(out, shape->table);
        else
            crn_put_text(out, shape->detail == CRN_NONE ? "any" : schema->types[shape->detail].name);
    }
}

typedef struct schema_checker {
    crn_schema *schema;
    uint32_t depth_limit;
    uint32_t *heights; /* per type: how deep its embedded values go; 0 until known, CRN_NONE meanwhile */
    cairn_error *error;
} schema_checker;

static bool check_words(const schema_checker *check, const char *list) {
    crn_span word;
    while (crn_next_word(&list, &word))
        if (!crn_is_identifier(word))
            return crn_fail(check->error, CAIRN_ERROR_TYPE, "\"%.*s\" is not a valid name", CRN_SHOW(word));
    return true;
}

static bool add_unique_name(const schema_checker *check, crn_dictionary *names, const char *name,
                            uint32_t index) {
    const crn_span text = crn_span_of(name);
    names->allocator = check->schema->arena.allocator;
    if (!crn_is_identifier(text))
        return crn_fail(check->error, CAIRN_ERROR_TYPE, "\"%.*s\" is not a valid name", CRN_SHOW(text));
    if (crn_dictionary_get(names, text) != CRN_ABSENT)
        return crn_fail(check->error, CAIRN_ERROR_TYPE, "\"%s\" is declared twice", name);
    return crn_dictionary_put(names, text, index) || crn_fail_memory(check->error);
}

static bool check_enum(const schema_checker *check, crn_enum *names) {
    names->by_value.allocator = check->schema->arena.allocator;
    for (uint32_t i = names->count; i-- > 0;) {
        if (!add_unique_name(check, &names->by_name, names->names[i].name, i) ||
            !check_words(check, names->names[i].was))
            return false;
        if (!crn_map_put(&names->by_value, names->names[i].value, i))
            return crn_fail_memory(check->error);
    }
    return true;
}

static bool shape_is_valid(const crn_schema *schema, const crn_shape *shape) {
    if (crn_is_integer(shape->kind))
        return shape->detail == CRN_NONE || shape->detail < schema->enum_count;
    if (crn_is_reference(shape->kind))
        return shape->detail == CRN_NONE || shape->detail < schema->type_count;
    if (shape->kind == CRN_STRUCT)
        return shape->detail < schema->type_count;
    if (shape->kind == CRN_KEY)
        return crn_is_identifier(crn_span_of(shape->table));
    if (crn_is_sequence(shape->kind))
        return shape->element && (shape->kind != CRN_ARRAY || shape->detail > 0);
    return true;
}

static bool check_schema_type(const schema_checker *check, crn_type *type) {
    const crn_schema *schema = check->schema;
    uint32_t base = type->base;
    for (uint32_t steps = 0; base != CRN_NONE; steps++, base = schema->types[base].base)
        if (base >= schema->type_count || steps == LONGEST_BASE_CHAIN)
            return crn_fail(check->error, CAIRN_ERROR_TYPE, "its base types do not end");
    for (uint32_t i = 0; i < type->field_count; i++) {
        const crn_field *field = &type->fields[i];
        if (!add_unique_name(check, &type->by_name, field->name, i) || !check_words(check, field->was))
            return false;
        if (!crn_facts_check(&field->facts, check->error))
            return false;
        uint32_t depth = 0;
        for (crn_shape *shape = field->shape;; shape = shape->element) {
            shape->facts = field->facts;
            shape->depth = depth;
            if (++depth > check->depth_limit)
                return crn_fail(check->error, CAIRN_ERROR_LIMIT,
                                "the type of %s is nested more than %" PRIu32 " deep", field->name,
                                check->depth_limit);
            if (!shape_is_valid(schema, shape))
                return crn_fail(check->error, CAIRN_ERROR_TYPE, "%s has an invalid type", field->name);
            if (!crn_is_sequence(shape->kind))
                break;
        }
    }
    return check_words(check, type->was) && check_words(check, type->retired) &&
           crn_facts_check(&type->facts, check->error);
}

static bool check_fact_subjects(const schema_checker *check) {
    for (uint32_t i = 0; i < check->schema->subject_count; i++) {
        const crn_fact_subject *subject = &check->schema->subjects[i];
        if (!crn_is_identifier(crn_span_of(subject->sort)))
            return crn_fail(check->error, CAIRN_ERROR_TYPE, "\"%.*s\" is not a valid name",
                            CRN_SHOW(crn_span_of(subject->sort)));
        if (!crn_facts_check(&subject->facts, check->error))
            return false;
    }
    return true;
}

static uint32_t measure_type(const schema_checker *check, uint32_t index, uint32_t depth);

/* Sets `packed_size` through what the shape embeds, and returns its height, or 0 after an error. */
static uint32_t measure_shape(const schema_checker *check, crn_shape *shape, uint32_t depth) {
    uint32_t height = 1;
    uint64_t size = crn_kind_size(shape->kind);
    if (depth > check->depth_limit) {
        height = depth;
    } else if (shape->kind == CRN_STRUCT) {
        const crn_type *type = &check->schema->types[shape->detail];
        height = measure_type(check, shape->detail, depth);
        size = type->flat ? type->flat_size : 0;
    } else if (shape->kind == CRN_ARRAY) {
        height = measure_shape(check, shape->element, depth + 1);
        height += height > 0;
        size = (uint64_t)shape->element->packed_size * shape->detail;
    }
    shape->packed_size = size <= LARGEST_CELL ? (uint32_t)size : 0;
    if (height <= check->depth_limit)
        return height;
    crn_error_set(check->error, CAIRN_ERROR_LIMIT, "types are nested more than %" PRIu32 " deep",
                  check->depth_limit);
    return 0;
}

static uint32_t measure_type(const schema_checker *check, uint32_t index, uint32_t depth) {
    crn_type *type = &check->schema->types[index];
    if (check->heights[index] == CRN_NONE) {
        crn_error_set(check->error, CAIRN_ERROR_TYPE, "type %s contains itself", type->name);
        return 0;
    }
    if (check->heights[index])
        return check->heights[index];
    check->heights[index] = CRN_NONE;
    uint32_t tallest = 0;
    type->flat_size = 0;
    type->flat = type->field_count > 0;
    for (uint32_t i = 0; i < type->field_count; i++) {
        crn_shape *shape = type->fields[i].shape;
        const uint32_t height = measure_shape(check, shape, depth + 1);
        if (!height)
            return 0;
        tallest = height > tallest ? height : tallest;
        /* An arm may be absent, and a cell has no way to say so. */
        if (type->fields[i].flags & CRN_FIELD_CONDITIONAL ||
            type->flat_size + shape->packed_size > LARGEST_CELL)
            shape->packed_size = 0;
        type->flat_size += shape->packed_size;
        type->flat = type->flat && shape->packed_size;
    }
    return check->heights[index] = tallest + 1;
}

/* Its elements have been measured. */
static void measure_list(crn_shape *shape, uint32_t room) {
    uint64_t length = 0;
    shape->usual_length = shape->list_size = 0;
    if (shape->kind != CRN_LIST || !crn_shape_number(shape, CRN_FACT_USUAL_LENGTH, &length) || length >= room)
        return;
    const uint64_t size = length * shape->element->packed_size;
    if (!size || size >= room)
        return;
    shape->usual_length = (uint32_t)length;
    shape->list_size = (uint32_t)size + 1;
}

/* A cell can hold a list that is one of its own fields, or that is all of it. */
static void measure_lists(crn_type *type) {
    type->cell_size = type->flat_size;
    for (uint32_t i = 0; i < type->field_count; i++) {
        const crn_field *field = &type->fields[i];
        measure_list(field->shape, field->flags & CRN_FIELD_CONDITIONAL ? 0 : LARGEST_CELL - type->cell_size);
        type->cell_size += field->shape->list_size;
        for (crn_shape *outer = field->shape; crn_is_sequence(outer->kind); outer = outer->element)
            measure_list(outer->element, outer->kind == CRN_GRID ? LARGEST_CELL : 0);
    }
}

static bool measure_all(const schema_checker *check) {
    const crn_schema *schema = check->schema;
    for (uint32_t i = 0; i < schema->type_count; i++)
        if (!measure_type(check, i, 0))
            return false;
    for (uint32_t i = 0; i < schema->type_count; i++)
        for (uint32_t f = 0; f < schema->types[i].field_count; f++)
            for (crn_shape *shape = schema->types[i].fields[f].shape; crn_is_sequence(shape->kind);
                 shape = shape->element)
                if (shape->kind != CRN_ARRAY && !measure_shape(check, shape->element, 0))
                    return false;
    for (uint32_t i = 0; i < schema->type_count; i++)
        measure_lists(&schema->types[i]);
    return true;
}

static void free_derived(crn_schema *schema) {
    for (uint32_t i = 0; i < schema->enum_count; i++) {
        crn_dictionary_free(&schema->enums[i].by_name);
        crn_map_free(&schema->enums[i].by_value);
    }
    for (uint32_t i = 0; i < schema->type_count; i++)
        crn_dictionary_free(&schema->types[i].by_name);
    crn_dictionary_free(&schema->enum_by_name);
    crn_dictionary_free(&schema->type_by_name);
}

bool crn_schema_finish(crn_schema *schema, uint32_t depth_limit, cairn_error *error) {
    const schema_checker check = {schema, depth_limit, CRN_NEW(&schema->arena, uint32_t, schema->type_count),
                                  error};
    free_derived(schema);
    if (!check.heights)
        return crn_fail_memory(error);
    for (uint32_t i = 0; i < schema->enum_count; i++) {
        crn_enum *names = &schema->enums[i];
        if (!add_unique_name(&check, &schema->enum_by_name, names->name, i))
            return false;
        if (!check_enum(&check, names)) {
            crn_error_prepend_path(error, "%s", names->name);
            return false;
        }
    }
    for (uint32_t i = 0; i < schema->type_count; i++) {
        crn_type *type = &schema->types[i];
        if (!add_unique_name(&check, &schema->type_by_name, type->name, i))
            return false;
        if (crn_schema_find_enum(schema, crn_span_of(type->name)) != CRN_NONE)
            return crn_fail(error, CAIRN_ERROR_TYPE, "%s is both a type and an enum", type->name);
        if (!check_schema_type(&check, type)) {
            crn_error_prepend_path(error, "%s", type->name);
            return false;
        }
    }
    return check_fact_subjects(&check) && measure_all(&check);
}

void crn_schema_free(crn_schema *schema) {
    free_derived(schema);
    crn_arena_free(&schema->arena);
    *schema = crn_schema_empty(schema->arena.allocator);
}
