#include "history/places.h"

#include "base/error.h"
#include "reflect/walk/search.h"

bool crn_places_open(crn_places *places, crn_walk *walk) {
    const cairn_allocator *allocator = &walk->visitor.context->host.allocator;
    const size_t count = crn_walk_count(walk);
    *places = (crn_places){.walk = walk,
                           .by_index = crn_allocate_array(allocator, count, 2 * sizeof(uint32_t)),
                           .by_name = {.allocator = allocator},
                           .by_serial = {.allocator = allocator}};
    if (!places->by_index)
        return crn_fail_memory(walk->visitor.error);
    places->indices = places->by_index + count;
    for (size_t i = 0; i < count; i++)
        crn_identity_slot(walk->identities, crn_walk_at(walk, i)->address)->serial = (uint32_t)i + 1;
    return true;
}

void crn_places_close(crn_places *places) {
    if (!places->walk)
        return;
    crn_release(places->by_name.allocator, places->by_index);
    crn_dictionary_free(&places->by_name);
    crn_map_free(&places->by_serial);
}

static const crn_note *note_on(const crn_places *places, size_t index) {
    const cairn_context *context = places->walk->visitor.context;
    const crn_found *found = crn_walk_at(places->walk, index);
    return crn_note_find(&context->identities, found->address, crn_class_at(context, found->class_id));
}

/* Of two objects with one name, a save leaves it to the one that was named last. */
static bool list_given_name(crn_places *places, size_t index) {
    const crn_note *note = note_on(places, index);
    if (!note || !note->name)
        return true;
    const size_t holder = crn_dictionary_get(&places->by_name, crn_span_of(note->name));
    if (holder != CRN_ABSENT && note_on(places, holder)->named_in > note->named_in)
        return true;
    return crn_dictionary_put(&places->by_name, crn_span_of(note->name), index);
}

static bool list_root_name(crn_places *places, const crn_live_root *root) {
    const uint8_t *address = root->in_place ? root->address : crn_load_pointer(root->address);
    const crn_identity *mark = address ? crn_walk_mark(places->walk, address) : NULL;
    if (!mark || !mark->serial)
        return true;
    return crn_dictionary_put(&places->by_name, crn_span_of(root->name), mark->serial - 1);
}

static bool list_object_names(crn_places *places) {
    const crn_walk *walk = places->walk;
    const cairn_context *context = walk->visitor.context;
    if (!crn_map_reserve(&places->by_serial, crn_walk_count(walk) + 1))
        return false;
    for (size_t i = 0; i < crn_walk_count(walk); i++) {
        const crn_found *found = crn_walk_at(walk, i);
        const uint32_t serial =
            crn_serial_of(context, crn_class_at(context, found->class_id), found->address);
        if (serial && crn_map_get(&places->by_serial, serial) == CRN_ABSENT)
            crn_map_put(&places->by_serial, serial, i);
        if (context->identities.has_names && !list_given_name(places, i))
            return false;
    }
    for (size_t i = 0; i < crn_root_count(walk->roots); i++)
        if (!list_root_name(places, crn_root_at(walk->roots, i)))
            return false;
    places->has_names = true;
    return true;
}

static size_t index_by_serial(const crn_places *places, crn_span name) {
    const size_t index = crn_map_get(&places->by_serial, crn_serial_of_name(name));
    if (index == CRN_ABSENT)
        return CRN_ABSENT;
    const crn_class *type =
        crn_class_at(places->walk->visitor.context, crn_walk_at(places->walk, index)->class_id);
    return crn_name_fits_type(name, type->options.name, type->options.was) ? index : CRN_ABSENT;
}

bool crn_place_of_name(crn_places *places, crn_span name, uint32_t *place) {
    if (!places->has_names && !list_object_names(places))
        return crn_fail_memory(places->walk->visitor.error);
    size_t index = crn_dictionary_get(&places->by_name, name);
    if (index == CRN_ABSENT)
        index = index_by_serial(places, name);
    *place = index == CRN_ABSENT ? 0 : crn_place_of(places, (uint32_t)index + 1);
    return true;
}
