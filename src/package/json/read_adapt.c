/* Brings an imported value to the form in which its shape is read. Both passes of an import call this, so
 * that they agree. */
#include "package/json/reader.h"

#include <stdio.h>

#include "base/text.h"

#ifdef CAIRN_WITH_JANSSON

/* What Jansson takes for a member that is made here. */
enum {
    MADE_PAIR_COST = 512,
    MADE_MEMBER_COST = 128
};

static json_t *lacks_memory_for_node(const crn_json_reader *reader) {
    (void)crn_fail_memory(reader->error);
    return NULL;
}

static json_t *make_container(crn_json_reader *reader, json_t *(*make)(void), uint64_t cost) {
    return crn_json_charge(reader, cost) ? crn_json_keep(reader, make()) : NULL;
}

json_t *crn_json_as_pairs(crn_json_reader *reader, json_t *object) {
    json_t *pairs = make_container(reader, json_array, (uint64_t)json_object_size(object) * MADE_PAIR_COST);
    for (void *at = json_object_iter(object); pairs && at; at = json_object_iter_next(object, at)) {
        json_t *pair =
            json_pack("{sssO}", "key", json_object_iter_key(at), "value", json_object_iter_value(at));
        if (json_array_append_new(pairs, pair) != 0 ||
            !crn_map_put(&reader->map_keys, (uintptr_t)json_object_get(pair, "key"), 0))
            return lacks_memory_for_node(reader);
    }
    return pairs;
}

bool crn_json_is_map_key(const crn_json_reader *reader, const json_t *node) {
    return reader->map_keys.count && crn_map_get(&reader->map_keys, (uintptr_t)node) != CRN_ABSENT;
}

/* An array that an enum indexes takes a number for a name. */
static json_t *array_as_object(crn_json_reader *reader, const json_t *array) {
    json_t *object = make_container(reader, json_object, (uint64_t)json_array_size(array) * MADE_MEMBER_COST);
    for (size_t i = 0; object && i < json_array_size(array); i++) {
        char key[sizeof "18446744073709551615"];
        (void)snprintf(key, sizeof key, "%zu", i);
        if (json_object_set(object, key, json_array_get(array, i)) != 0)
            return lacks_memory_for_node(reader);
    }
    return object;
}

static bool is_dynamic_shape(const crn_schema *schema, const crn_shape *shape) {
    const bool has_type =
        (shape->kind == CRN_STRUCT || crn_is_reference(shape->kind)) && shape->detail != CRN_NONE;
    if (!has_type)
        return shape->kind == CRN_DYNAMIC;
    return crn_has_word(CRN_VALUE_TYPE " " CRN_LIST_TYPE " " CRN_TABLE_TYPE,
                        crn_span_of(schema->types[shape->detail].name));
}

static bool takes_json_array(const crn_schema *schema, const crn_shape *shape) {
    if (crn_is_integer(shape->kind))
        return shape->detail != CRN_NONE && schema->enums[shape->detail].is_flags;
    return crn_is_sequence(shape->kind) || shape->kind == CRN_BYTES || is_dynamic_shape(schema, shape);
}

bool crn_json_has_rows(const crn_json_reader *reader, const json_t *node, const crn_shape *element) {
    json_t *first = crn_json_stand_in(reader, json_array_get(node, 0));
    if (!json_is_array(first))
        return false;
    /* An element that is itself an array leaves one more level to look for. */
    if (crn_is_sequence(element->kind) && json_array_size(first))
        return crn_json_has_rows(reader, first, element->element);
    return true;
}

/* A list takes a grid's rows one after another. Anything but even rows is left as it is. */
static json_t *join_rows(crn_json_reader *reader, json_t *rows, const crn_shape *element) {
    const size_t width = json_array_size(crn_json_stand_in(reader, json_array_get(rows, 0)));
    if (!width || reader->keeps_rows || takes_json_array(reader->schema, element))
        return rows;
    for (size_t y = 0; y < json_array_size(rows); y++)
        if (json_array_size(crn_json_stand_in(reader, json_array_get(rows, y))) != width)
            return rows;
    json_t *cells = make_container(reader, json_array, (uint64_t)width * json_array_size(rows) * sizeof rows);
    for (size_t y = 0; cells && y < json_array_size(rows); y++)
        if (json_array_extend(cells, crn_json_stand_in(reader, json_array_get(rows, y))) != 0)
            return lacks_memory_for_node(reader);
    return cells;
}

json_t *crn_json_adapt(crn_json_reader *reader, json_t *node, const crn_shape *shape) {
    const crn_kind kind = shape->kind;
    if (!reader->keys)
        return node;
    if (json_is_null(node) && (kind == CRN_ARRAY || kind == CRN_MAP))
        return make_container(reader, json_object, 0);
    if ((!json_is_object(node) && !json_is_array(node)) || is_dynamic_shape(reader->schema, shape))
        return node;
    node = crn_json_stand_in(reader, node);
    const crn_span missing = crn_json_referred_id(reader, node);
    if (missing.data) {
        crn_error_set(reader->error, CAIRN_ERROR_POINTER, "no single object has the \"$id\" \"%.*s\"",
                      CRN_SHOW(missing));
        return NULL;
    }
    if (!json_is_array(node))
        return node;
    if (kind == CRN_MAP)
        return array_as_object(reader, node);
    if (kind == CRN_ARRAY || kind == CRN_LIST)
        return join_rows(reader, node, shape->element);
    /* Lua and PHP have one sort of table, and write an empty one as an array. */
    if ((kind == CRN_STRUCT || kind == CRN_REF) && !json_array_size(node))
        return make_container(reader, json_object, 0);
    return node;
}

#endif
