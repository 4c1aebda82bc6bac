/* The marks with which .NET serializers keep objects shared: "$id" on an object, {"$ref": ID} for one that is
 * written elsewhere, and "$values" or "$content" for the elements of a collection that has an id.
 *
 * They count only where the game describes the value, so the tree stays as it is for dynamic values. Each
 * marked node gets a stand-in without its marks, and all references to an object share that object's. */
#include "package/json/reader.h"

#ifdef CAIRN_WITH_JANSSON

/* What a copy of one member of an object costs. */
#define COPIED_MEMBER_COST 128
#define REPEATED_ID (CRN_ABSENT - 1)

typedef struct mark_search {
    crn_json_reader *reader;
    crn_dictionary ids;    /* to a place in `objects`, or REPEATED_ID */
    crn_buffer objects;    /* json_t *: those with an id */
    crn_buffer references; /* json_t * */
} mark_search;

bool crn_json_set_stand_in(crn_json_reader *reader, const json_t *node, json_t *stand_in) {
    return crn_json_keep(reader, stand_in) &&
           (crn_map_put(&reader->stand_ins, (uintptr_t)node, json_array_size(reader->made) - 1) ||
            crn_fail_memory(reader->error));
}

json_t *crn_json_stand_in(const crn_json_reader *reader, json_t *node) {
    const size_t place =
        reader->stand_ins.count ? crn_map_get(&reader->stand_ins, (uintptr_t)node) : CRN_ABSENT;
    return place == CRN_ABSENT ? node : json_array_get(reader->made, place);
}

static crn_span text_of_mark(const crn_json_reader *reader, const json_t *node, const char *key) {
    const json_t *mark = json_object_get(node, key);
    return json_is_integer(mark) ? crn_json_number(reader->tree, mark) : crn_json_text(mark);
}

static bool has_only_marks(json_t *node) {
    for (void *at = json_object_iter(node); at; at = json_object_iter_next(node, at))
        if (json_object_iter_key(at)[0] != '$')
            return false;
    return true;
}

crn_span crn_json_referred_id(const crn_json_reader *reader, json_t *node) {
    const crn_span id = text_of_mark(reader, node, "$ref");
    return id.data && has_only_marks(node) ? id : (crn_span){NULL, 0};
}

static json_t *marked_elements(json_t *node) {
    json_t *elements = json_object_get(node, "$values");
    elements = elements ? elements : json_object_get(node, "$content");
    return json_is_array(elements) && has_only_marks(node) ? elements : NULL;
}

static bool remove_marks(crn_json_reader *reader, json_t *node) {
    json_t *elements = marked_elements(node);
    if (crn_json_stand_in(reader, node) != node)
        return true;
    if (elements)
        return crn_json_set_stand_in(reader, node, json_incref(elements));
    if (!crn_json_charge(reader, (uint64_t)json_object_size(node) * COPIED_MEMBER_COST))
        return false;
    json_t *copy = json_object();
    if (!crn_json_set_stand_in(reader, node, copy))
        return false;
    return (json_object_update(copy, node) == 0 && json_object_del(copy, "$id") == 0) ||
           crn_fail_memory(reader->error);
}

static bool note_id(mark_search *search, json_t *node, crn_span id) {
    const bool is_new = crn_dictionary_get(&search->ids, id) == CRN_ABSENT;
    const size_t place = CRN_LENGTH(&search->objects, json_t *);
    crn_put(&search->objects, (const void *)&node, sizeof(json_t *));
    if (!crn_dictionary_put(&search->ids, id, is_new ? place : REPEATED_ID))
        return crn_fail_memory(search->reader->error);
    /* Any other id may be the game's own data, unless something refers to it. */
    const bool is_serializers = json_is_string(json_object_get(node, "$id")) && crn_json_is_whole(id);
    return !is_serializers || remove_marks(search->reader, node);
}

/* The recursion follows the JSON, whose depth the caller has checked. */
static bool find_marks(mark_search *search, json_t *node) {
    for (size_t i = 0; i < json_array_size(node); i++)
        if (!find_marks(search, json_array_get(node, i)))
            return false;
    if (!json_is_object(node))
        return true;
    const crn_span id = text_of_mark(search->reader, node, "$id");
    if (crn_json_referred_id(search->reader, node).data)
        crn_put(&search->references, (const void *)&node, sizeof(json_t *));
    else if (id.data && !note_id(search, node, id))
        return false;
    if (marked_elements(node) && !remove_marks(search->reader, node))
        return false;
    for (void *at = json_object_iter(node); at; at = json_object_iter_next(node, at))
        if (!find_marks(search, json_object_iter_value(at)))
            return false;
    return true;
}

static bool join_reference(mark_search *search, json_t *node) {
    crn_json_reader *reader = search->reader;
    const size_t place = crn_dictionary_get(&search->ids, crn_json_referred_id(reader, node));
    if (place >= REPEATED_ID || crn_json_stand_in(reader, node) != node)
        return true;
    json_t *target = CRN_ITEMS(&search->objects, json_t *)[place];
    reader->has_references = true;
    return remove_marks(reader, target) &&
           crn_json_set_stand_in(reader, node, json_incref(crn_json_stand_in(reader, target)));
}

bool crn_json_read_marks(crn_json_reader *reader, json_t *scope) {
    const cairn_allocator *allocator = &reader->host->allocator;
    mark_search search = {
        reader, {.allocator = allocator}, {.allocator = allocator}, {.allocator = allocator}};
    bool done = find_marks(&search, scope);
    if (search.objects.failed || search.references.failed)
        done = crn_fail_memory(reader->error);
    for (size_t i = 0; done && i < CRN_LENGTH(&search.references, json_t *); i++)
        done = join_reference(&search, CRN_ITEMS(&search.references, json_t *)[i]);
    crn_dictionary_free(&search.ids);
    crn_buffer_free(&search.objects);
    crn_buffer_free(&search.references);
    return done;
}

#endif
