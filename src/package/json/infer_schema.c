#include "package/json/infer_schema.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/number.h"
#include "base/text.h"

#ifdef CAIRN_WITH_JANSSON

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
    static const char *const names[CRN_IMPORTED_BUILTINS] = {CRN_VALUE_TYPE, CRN_LIST_TYPE, CRN_TABLE_TYPE,
                                                             CRN_ENTRY_TYPE};
    for (uint32_t i = 0; i < CRN_IMPORTED_BUILTINS; i++) {
        const uint32_t game_type = crn_schema_find_type(inference->game, crn_span_of(names[i]));
        inference->schema.types[i] = (crn_type){.name = names[i], .base = CRN_NONE};
        if (!crn_json_define_builtin(&inference->schema, &inference->schema.types[i], CRN_IMPORTED_ENTRY,
                                     inference->reader->error))
            return false;
        if (game_type != CRN_NONE && i != CRN_IMPORTED_ENTRY)
            inference->type_places[game_type] = i + 1;
    }
    inference->schema.type_count = CRN_IMPORTED_BUILTINS;
    return true;
}

bool crn_json_infer_start(crn_json_inference *inference, crn_json_reader *reader, const crn_schema *game) {
    static const crn_schema no_types;
    *inference = (crn_json_inference){.reader = reader,
                                      .game = game ? game : &no_types,
                                      .schema = crn_schema_empty(&reader->host->allocator),
                                      .owner = CRN_ABSENT,
                                      .path = {.allocator = &reader->host->allocator},
                                      .waiting = {.allocator = &reader->host->allocator}};
    crn_arena *arena = &inference->schema.arena;
    const size_t most = (size_t)inference->game->type_count + CRN_IMPORTED_BUILTINS;
    inference->schema.types = CRN_NEW(arena, crn_type, most);
    inference->schema.enums = CRN_NEW(arena, crn_enum, inference->game->enum_count);
    inference->sightings = CRN_NEW(arena, sighting, most);
    inference->keys = CRN_NEW(arena, crn_dictionary, most);
    inference->type_places = CRN_NEW(arena, uint32_t, most);
    inference->enum_places = CRN_NEW(arena, uint32_t, inference->game->enum_count);
    reader->schema = reader->game = inference->game;
    reader->keys = inference->keys;
    if (!inference->schema.types || !inference->schema.enums || !inference->sightings || !inference->keys ||
        !inference->type_places || !inference->enum_places)
        return out_of_memory(inference);
    return add_builtins(inference);
}

void crn_json_infer_free(crn_json_inference *inference) {
    for (uint32_t i = CRN_IMPORTED_BUILTINS; i < inference->schema.type_count; i++) {
        crn_buffer_free(&inference->sightings[i].properties);
        crn_dictionary_free(&inference->sightings[i].names);
        crn_dictionary_free(&inference->keys[i]);
    }
    crn_buffer_free(&inference->path);
    crn_buffer_free(&inference->waiting);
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

bool crn_json_infer_type(crn_json_inference *inference, uint32_t game_type, uint32_t *place) {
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

bool crn_json_infer_key(crn_json_inference *inference, uint32_t type, const json_t *object, const char *key,
                        crn_json_match *match) {
    const size_t index = find_property(inference, type, object, key);
    if (index == CRN_ABSENT)
        return out_of_memory(inference);
    property *member = CRN_ITEMS(&inference->sightings[type].properties, property) + index;
    member->seen |= sort_of_node(inference, json_object_get(object, key));
    *match = (crn_json_match){member->name, member->field, index};
    return true;
}

void crn_json_infer_misfit(crn_json_inference *inference, uint32_t type, crn_json_match match) {
    CRN_ITEMS(&inference->sightings[type].properties, property)[match.index].field = NULL;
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
        if (shape->kind == CRN_STRUCT && !crn_json_infer_type(inference, shape->detail, &copy->detail))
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

/* Through references, a pointer to one type may lead to an object of a type that extends it. */
static void complete_targets(crn_json_inference *inference) {
    const crn_json_targets *targets = &inference->reader->targets;
    const crn_type *types = inference->game->types;
    for (size_t i = 0; i < crn_json_target_count(targets); i++) {
        crn_json_target *target = crn_json_target_at(targets, i);
        target->type = inference->type_places[target->game_type] - 1;
    }
    for (uint32_t i = 0; crn_json_target_count(targets) && i < inference->game->type_count; i++) {
        uint32_t base = types[i].base;
        while (base != CRN_NONE && !inference->type_places[base])
            base = types[base].base;
        if (base != CRN_NONE && inference->type_places[i])
            inference->schema.types[inference->type_places[i] - 1].base = inference->type_places[base] - 1;
    }
}

bool crn_json_infer_finish(crn_json_inference *inference) {
    crn_json_reader *reader = inference->reader;
    for (uint32_t i = CRN_IMPORTED_BUILTINS; i < inference->schema.type_count; i++)
        if (!make_fields(inference, i))
            return false;
    complete_targets(inference);
    reader->schema = &inference->schema;
    reader->builtins =
        (crn_json_builtins){CRN_IMPORTED_VALUE, CRN_IMPORTED_LIST, CRN_IMPORTED_TABLE, CRN_IMPORTED_ENTRY};
    return crn_schema_finish(&inference->schema, reader->host->limits.depth, reader->error);
}

#endif
