#include "package/json/infer_schema.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/number.h"
#include "base/text.h"

#ifdef CAIRN_WITH_JANSSON

enum {
    VALUE_TYPE,
    LIST_TYPE,
    TABLE_TYPE,
    ENTRY_TYPE,
    BUILTIN_COUNT
};

enum {
    SEEN_NULL = 1,
    SEEN_BOOL = 2,
    SEEN_STRING = 4,
    SEEN_INTEGER = 8,
    SEEN_LONG_INTEGER = 16, /* that a double would round */
    SEEN_FLOAT = 32,
    SEEN_OTHER = 64
};

typedef struct property {
    const char *name;
    const crn_field *field; /* the game's, for as long as every value has fitted it */
    unsigned seen;
} property;

typedef struct crn_json_sighting {
    const crn_type *type;
    crn_buffer properties;
    crn_dictionary names;   /* in use by a property of the game's or of the JSON's */
    uint32_t *field_places; /* for each of the game's fields: its place among the properties, plus one */
} sighting;

const char *crn_json_make_name(crn_arena *arena, const char *key, const crn_dictionary *taken) {
    char name[CAIRN_NAME_SIZE];
    size_t size = 0;
    crn_span rest = crn_span_of(key);
    if (crn_is_short_name(rest) && crn_dictionary_get(taken, rest) == CRN_ABSENT)
        return key;
    if (!rest.size || crn_is_digit(rest.data[0]))
        name[size++] = '_';
    for (size_t length; rest.size && size < 36; rest = (crn_span){rest.data + length, rest.size - length}) {
        length = crn_is_name_byte(rest.data[0]) ? crn_printable_length(rest) : 0;
        memcpy(name + size, length ? (const char *)rest.data : "_", length ? length : 1);
        size += length = length ? length : 1;
    }
    name[size] = '\0';
    /* Steps that grow keep a file full of names that are taken from making this slow. */
    for (uint64_t suffix = taken->count; crn_dictionary_get(taken, crn_span_of(name)) != CRN_ABSENT;
         suffix = suffix * 31 + 1)
        (void)snprintf(name + size, sizeof name - size, "_%" PRIu64, suffix);
    return crn_arena_text(arena, crn_span_of(name));
}

static bool out_of_memory(const crn_json_inference *inference) {
    return crn_fail_memory(inference->reader->error);
}

static bool add_builtins(crn_json_inference *inference) {
    static const char *const names[BUILTIN_COUNT] = {CRN_VALUE_TYPE, CRN_LIST_TYPE, CRN_TABLE_TYPE,
                                                     CRN_ENTRY_TYPE};
    for (uint32_t i = 0; i < BUILTIN_COUNT; i++) {
        const uint32_t game_type = crn_schema_find_type(inference->game, crn_span_of(names[i]));
        inference->schema.types[i] = (crn_type){.name = names[i], .base = CRN_NONE};
        if (!crn_json_define_builtin(&inference->schema, &inference->schema.types[i], ENTRY_TYPE,
                                     inference->reader->error))
            return false;
        if (game_type != CRN_NONE && i != ENTRY_TYPE)
            inference->type_places[game_type] = i + 1;
    }
    inference->schema.type_count = BUILTIN_COUNT;
    return true;
}

bool crn_json_infer_start(crn_json_inference *inference, crn_json_reader *reader, const crn_schema *game) {
    static const crn_schema no_types;
    *inference = (crn_json_inference){.reader = reader,
                                      .game = game ? game : &no_types,
                                      .schema = crn_schema_empty(&reader->host->allocator)};
    crn_arena *arena = &inference->schema.arena;
    const size_t most = (size_t)inference->game->type_count + BUILTIN_COUNT;
    inference->schema.types = CRN_NEW(arena, crn_type, most);
    inference->schema.enums = CRN_NEW(arena, crn_enum, inference->game->enum_count);
    inference->sightings = CRN_NEW(arena, sighting, most);
    inference->keys = CRN_NEW(arena, crn_dictionary, most);
    inference->type_places = CRN_NEW(arena, uint32_t, most);
    inference->enum_places = CRN_NEW(arena, uint32_t, inference->game->enum_count);
    reader->schema = inference->game;
    reader->keys = inference->keys;
    if (!inference->schema.types || !inference->schema.enums || !inference->sightings || !inference->keys ||
        !inference->type_places || !inference->enum_places)
        return out_of_memory(inference);
    return add_builtins(inference);
}

void crn_json_infer_free(crn_json_inference *inference) {
    for (uint32_t i = BUILTIN_COUNT; i < inference->schema.type_count; i++) {
        crn_buffer_free(&inference->sightings[i].properties);
        crn_dictionary_free(&inference->sightings[i].names);
        crn_dictionary_free(&inference->keys[i]);
    }
    crn_schema_free(&inference->schema);
}

static bool reserve_names(sighting *seen) {
    for (const crn_field *field = seen->type->fields; field != seen->type->fields + seen->type->field_count;
         field++) {
        const char *former = field->was;
        crn_span word = crn_span_of(field->name);
        do {
            if (!crn_dictionary_put(&seen->names, word, 0))
                return false;
        } while (crn_next_word(&former, &word));
    }
    return true;
}

/* Gives the place in the result of one of the game's types. */
static bool use_type(crn_json_inference *inference, uint32_t game_type, uint32_t *place) {
    const cairn_allocator *allocator = inference->schema.arena.allocator;
    const crn_type *type = &inference->game->types[game_type];
    const bool is_new = !inference->type_places[game_type];
    if (is_new)
        inference->type_places[game_type] = ++inference->schema.type_count;
    *place = inference->type_places[game_type] - 1;
    if (!is_new)
        return true;
    sighting *seen = &inference->sightings[*place];
    *seen = (sighting){type,
                       {.allocator = allocator},
                       {.allocator = allocator},
                       CRN_NEW(&inference->schema.arena, uint32_t, type->field_count)};
    inference->keys[*place].allocator = allocator;
    inference->schema.types[*place] = (crn_type){.name = type->name, .base = CRN_NONE};
    return (seen->field_places && reserve_names(seen)) || out_of_memory(inference);
}

/* By its name, then a former name, then a likeness. A property's own name in the same object wins. */
static const crn_field *field_for_key(const crn_type *type, const json_t *object, const char *key) {
    const uint32_t index = crn_type_find_field(type, crn_span_of(key));
    const crn_field *found = NULL;
    size_t alike = 0;
    if (index != CRN_NONE)
        return &type->fields[index];
    if (crn_has_word(type->retired, crn_span_of(key)))
        return NULL;
    for (const crn_field *field = type->fields; field != type->fields + type->field_count; field++) {
        if (json_object_get(object, field->name))
            continue;
        if (crn_has_word(field->was, crn_span_of(key)))
            return field;
        if (crn_json_names_are_alike(field->name, key) && !alike++)
            found = field;
    }
    return alike == 1 ? found : NULL;
}

/* The index of the property that a key gives, which is added if it is new; CRN_ABSENT if out of memory. */
static size_t find_property(crn_json_inference *inference, uint32_t type, const json_t *object,
                            const char *key) {
    sighting *seen = &inference->sightings[type];
    size_t index = crn_dictionary_get(&inference->keys[type], crn_span_of(key));
    if (index != CRN_ABSENT)
        return index;
    const crn_field *field = field_for_key(seen->type, object, key);
    uint32_t *place = field ? &seen->field_places[field - seen->type->fields] : NULL;
    index = place && *place ? *place - 1 : CRN_LENGTH(&seen->properties, property);
    if (!place || !*place) {
        /* A former name stays, so that the load reports the change and a migration finds it. */
        const property added = {!field ? crn_json_make_name(&inference->schema.arena, key, &seen->names)
                                : crn_has_word(field->was, crn_span_of(key)) ? key
                                                                             : field->name,
                                field, 0};
        crn_put(&seen->properties, &added, sizeof added);
        if (!added.name || seen->properties.failed ||
            !crn_dictionary_put(&seen->names, crn_span_of(added.name), 0))
            return CRN_ABSENT;
        if (place)
            *place = (uint32_t)index + 1;
    }
    return crn_dictionary_put(&inference->keys[type], crn_span_of(key), index) ? index : CRN_ABSENT;
}

static unsigned sort_of_node(const crn_json_inference *inference, const json_t *node) {
    if (!json_is_integer(node))
        return json_is_null(node)      ? SEEN_NULL
               : json_is_boolean(node) ? SEEN_BOOL
               : json_is_string(node)  ? SEEN_STRING
                                       : SEEN_OTHER;
    const crn_span text = crn_json_number(inference->reader->tree, node);
    int64_t integer;
    if (!crn_json_is_whole(text))
        return SEEN_FLOAT;
    return text.size < 16                                      ? SEEN_INTEGER
           : crn_parse_signed(text, &integer) == CRN_NUMBER_OK ? SEEN_LONG_INTEGER
                                                               : SEEN_OTHER;
}

static crn_kind kind_for(unsigned seen) {
    if (seen == SEEN_BOOL)
        return CRN_BOOL;
    if ((seen & ~(unsigned)SEEN_NULL) == SEEN_STRING)
        return CRN_STRING;
    if (!(seen & ~(unsigned)(SEEN_INTEGER | SEEN_LONG_INTEGER)))
        return CRN_I64;
    return seen & ~(unsigned)(SEEN_INTEGER | SEEN_FLOAT) ? CRN_DYNAMIC : CRN_F64;
}

/* In a grid's columns, each scalar is an array, which is left for the reader to check. */
typedef enum layout {
    AS_VALUE,
    AS_COLUMNS
} layout;

static bool fit_value(crn_json_inference *inference, json_t *node, const crn_shape *shape, layout form);

static bool fit_member(crn_json_inference *inference, uint32_t type, const json_t *object, const char *key,
                       layout form) {
    cairn_error *error = inference->reader->error;
    sighting *seen = &inference->sightings[type];
    json_t *node = json_object_get(object, key);
    const size_t index = find_property(inference, type, object, key);
    if (index == CRN_ABSENT)
        return out_of_memory(inference);
    property *member = CRN_ITEMS(&seen->properties, property) + index;
    member->seen |= sort_of_node(inference, node);
    if (!member->field && form == AS_COLUMNS)
        return crn_fail(error, CAIRN_ERROR_UNKNOWN, "%s has no such property", seen->type->name);
    if (!member->field || fit_value(inference, node, member->field->shape, form))
        return true;
    if (!seen->type->version || form == AS_COLUMNS || error->code == CAIRN_ERROR_MEMORY ||
        error->code == CAIRN_ERROR_LIMIT)
        return false;
    CRN_ITEMS(&seen->properties, property)[index].field = NULL;
    crn_error_clear(error);
    return true;
}

static bool fit_struct(crn_json_inference *inference, json_t *node, uint32_t game_type, layout form) {
    uint32_t type;
    if (!use_type(inference, game_type, &type))
        return false;
    if (type == VALUE_TYPE)
        return true;
    if (type == LIST_TYPE ? !json_is_array(node) : !json_is_object(node))
        return crn_json_wrong(inference->reader, node, type == LIST_TYPE ? "an array" : "an object");
    for (void *at = json_object_iter(node); at && type >= BUILTIN_COUNT; at = json_object_iter_next(node, at))
        if (!fit_member(inference, type, node, json_object_iter_key(at), form))
            return crn_json_failed_in(inference->reader, json_object_iter_key(at));
    return true;
}

/* Every element of an array, or every value of an object. */
static bool fit_all(crn_json_inference *inference, json_t *node, const crn_shape *element, layout form) {
    for (size_t i = 0; i < json_array_size(node); i++)
        if (!fit_value(inference, json_array_get(node, i), element, form))
            return crn_json_failed_at(inference->reader, i);
    for (void *at = json_object_iter(node); at; at = json_object_iter_next(node, at))
        if (!fit_value(inference, json_object_iter_value(at), element, form))
            return crn_json_failed_in(inference->reader, json_object_iter_key(at));
    return true;
}

static bool fit_grid(crn_json_inference *inference, json_t *node, const crn_shape *element) {
    json_t *cells = json_object_get(node, "cells");
    if (json_object_get(node, "width"))
        return (!cells || fit_value(inference, cells, element, AS_COLUMNS) ||
                crn_json_failed_in(inference->reader, "cells")) &&
               (fit_all(inference, json_object_get(node, "rest"), element, AS_VALUE) ||
                crn_json_failed_in(inference->reader, "rest"));
    if (!json_is_array(node))
        return json_is_null(node) || crn_json_wrong(inference->reader, node, "an array of rows");
    for (size_t y = 0; y < json_array_size(node); y++) {
        json_t *row = json_array_get(node, y);
        const bool is_even =
            json_is_array(row) && json_array_size(row) == json_array_size(json_array_get(node, 0));
        if (!(is_even ? fit_all(inference, row, element, AS_VALUE)
                      : crn_json_wrong(inference->reader, row, "a row as long as the first")))
            return crn_json_failed_at(inference->reader, y);
    }
    return true;
}

static bool has_only_indices(json_t *node, uint64_t limit) {
    uint64_t index;
    for (void *at = json_object_iter(node); at; at = json_object_iter_next(node, at))
        if (crn_parse_unsigned(crn_span_of(json_object_iter_key(at)), &index) != CRN_NUMBER_OK ||
            index >= limit)
            return false;
    return json_is_object(node);
}

static bool is_pair(const crn_schema *game, const crn_shape *shape) {
    const crn_type *type = shape->kind == CRN_STRUCT ? &game->types[shape->detail] : NULL;
    return type && type->field_count == 2 && strcmp(type->fields[0].name, "key") == 0 &&
           strcmp(type->fields[1].name, "value") == 0;
}

static bool fit_nested(crn_json_inference *inference, json_t *node, const crn_shape *shape, layout form) {
    crn_json_reader *reader = inference->reader;
    switch (shape->kind) {
    case CRN_REF:
    case CRN_WEAK:
        if (shape->kind == CRN_WEAK || shape->detail == CRN_NONE)
            return json_is_null(node) ||
                   crn_json_wrong(reader, node, "null, since plain JSON cannot name this pointer's target");
        return json_is_null(node) || fit_struct(inference, node, shape->detail, form);
    case CRN_STRUCT:
        return fit_struct(inference, node, shape->detail, form);
    case CRN_GRID:
        return fit_grid(inference, node, shape->element);
    case CRN_MAP:
        return json_is_object(node) ? fit_all(inference, node, shape->element, form)
                                    : crn_json_wrong(reader, node, "an object");
    default:
        break;
    }
    const bool is_fixed = shape->kind == CRN_ARRAY;
    if (!is_fixed && json_is_object(node) && is_pair(inference->game, shape->element) &&
        !(node = crn_json_as_pairs(reader, node)))
        return false;
    if (is_fixed && json_array_size(node) > shape->detail)
        return crn_json_too_long(reader, node, shape);
    if (!json_is_array(node) && !has_only_indices(node, is_fixed ? shape->detail : 0) &&
        (is_fixed || !json_is_null(node)))
        return crn_json_wrong(reader, node, "an array");
    return fit_all(inference, node, shape->element, form);
}

/* The recursion follows the JSON, whose depth the caller has checked. */
static bool fit_value(crn_json_inference *inference, json_t *node, const crn_shape *shape, layout form) {
    if (shape->kind >= CRN_REF)
        return shape->kind == CRN_DYNAMIC || fit_nested(inference, node, shape, form);
    const bool fits = form == AS_COLUMNS || crn_json_read_value(inference->reader, node, shape,
                                                                crn_json_baseline_of(CRN_JSON_UNKNOWN));
    inference->reader->out.size = 0;
    return fits;
}

bool crn_json_infer_root(crn_json_inference *inference, json_t *node, uint32_t game_type, uint32_t *type) {
    *type = VALUE_TYPE;
    return game_type == CRN_NONE ||
           (use_type(inference, game_type, type) && fit_struct(inference, node, game_type, AS_VALUE));
}

static uint32_t use_enum(crn_json_inference *inference, uint32_t game_enum) {
    const crn_enum *names = &inference->game->enums[game_enum];
    if (!inference->enum_places[game_enum]) {
        inference->schema.enums[inference->schema.enum_count] = (crn_enum){
            .name = names->name, .is_flags = names->is_flags, .count = names->count, .names = names->names};
        inference->enum_places[game_enum] = ++inference->schema.enum_count;
    }
    return inference->enum_places[game_enum] - 1;
}

static bool copy_game_shape(crn_json_inference *inference, const crn_shape *shape, crn_shape **place) {
    for (; shape; shape = crn_is_sequence(shape->kind) ? shape->element : NULL, place = &(*place)->element) {
        crn_shape *copy = *place = CRN_NEW(&inference->schema.arena, crn_shape, 1);
        if (!copy)
            return out_of_memory(inference);
        *copy = (crn_shape){.kind = shape->kind, .detail = shape->detail, .table = shape->table};
        if (shape->kind == CRN_STRUCT && !use_type(inference, shape->detail, &copy->detail))
            return false;
        /* A type that nothing was made of stays out, or it would ask for a migration. */
        if (crn_is_reference(shape->kind) && shape->detail != CRN_NONE)
            copy->detail = inference->type_places[shape->detail] - 1;
        if (crn_is_integer(shape->kind) && shape->detail != CRN_NONE)
            copy->detail = use_enum(inference, shape->detail);
    }
    return true;
}

static bool make_fields(crn_json_inference *inference, uint32_t index) {
    const crn_buffer *properties = &inference->sightings[index].properties;
    crn_type *type = &inference->schema.types[index];
    type->fields = CRN_NEW(&inference->schema.arena, crn_field, CRN_LENGTH(properties, property));
    if (!type->fields)
        return out_of_memory(inference);
    for (; type->field_count < CRN_LENGTH(properties, property); type->field_count++) {
        const property *seen = CRN_ITEMS(properties, property) + type->field_count;
        const crn_shape inferred = {.kind = kind_for(seen->seen), .detail = CRN_NONE};
        crn_field *field = &type->fields[type->field_count];
        field->name = seen->name;
        field->flags = CRN_FIELD_FOLLOWS | (seen->field ? seen->field->flags & CRN_FIELD_CONDITIONAL : 0);
        if (!copy_game_shape(inference, seen->field ? seen->field->shape : &inferred, &field->shape))
            return false;
    }
    return true;
}

bool crn_json_infer_finish(crn_json_inference *inference) {
    crn_json_reader *reader = inference->reader;
    for (uint32_t i = BUILTIN_COUNT; i < inference->schema.type_count; i++)
        if (!make_fields(inference, i))
            return false;
    reader->schema = &inference->schema;
    reader->builtins = (crn_json_builtins){VALUE_TYPE, LIST_TYPE, TABLE_TYPE, ENTRY_TYPE};
    return crn_schema_finish(&inference->schema, reader->host->limits.depth, reader->error);
}

#endif
