/* A pass over a large graph waits on memory, not on arithmetic. So stages run ahead of the object that is
 * being worked on, each using what the one before it has fetched. They only hint, and change no result. */
#ifndef CRN_WALK_PREFETCH_H
#define CRN_WALK_PREFETCH_H

#include "reflect/walk/walk.h"

enum {
    CRN_CACHED_OBJECTS = 512, /* a graph of fewer is not worth it */
    CRN_FAR_AHEAD = 32,
    CRN_NEAR_AHEAD = 16,
    CRN_JUST_AHEAD = 8
};

CRN_INLINE const crn_class *crn_found_class(const crn_walk *walk, const crn_found *found) {
    return crn_class_at(walk->visitor.context, found->class_id);
}

CRN_INLINE void crn_prefetch_object(const crn_walk *walk, const crn_found *found) {
    CRN_PREFETCH(found->address);
    CRN_PREFETCH(found->address + crn_found_class(walk, found)->size - 1);
}

CRN_INLINE void crn_prefetch_blocks(const crn_offsets *pointers, const uint8_t *object) {
    for (uint32_t i = 0; i < pointers->count; i++)
        CRN_PREFETCH(crn_load_pointer(object + pointers->at[i]));
}

/* An object's lists of references. With `to_encode`, also its strings and its own references' slots. */
CRN_INLINE void crn_prefetch_members(const crn_walk *walk, const crn_found *found, bool to_encode) {
    const crn_shortcuts *shortcuts = &crn_found_class(walk, found)->shortcuts;
    crn_prefetch_blocks(&shortcuts->lists, found->address);
    if (!to_encode)
        return;
    crn_prefetch_blocks(&shortcuts->strings, found->address);
    for (uint32_t i = 0; i < shortcuts->refs.count; i++)
        crn_identity_prefetch(walk->identities, crn_load_pointer(found->address + shortcuts->refs.at[i]));
}

/* The slots of the first references in an object's lists. The walk must have checked their lengths. */
CRN_INLINE void crn_prefetch_elements(const crn_walk *walk, const crn_found *found) {
    const crn_class *type = crn_found_class(walk, found);
    if (!type->shortcuts.lists.count || !type->is_uniform || walk->visitor.left_out)
        return;
    for (uint32_t i = 0; i < type->shortcuts.edge_count; i++) {
        const crn_edge *edge = &type->shortcuts.edges[i];
        if (!edge->length)
            continue;
        const uint8_t *items = crn_load_pointer(found->address + edge->offset);
        const uint64_t count = crn_load_number(edge->length->number, found->address + edge->length->offset);
        for (size_t item = 0; items && item < count && item < CRN_MOST_PREFETCHES; item++)
            crn_identity_prefetch(walk->identities, crn_load_pointer(items + item * sizeof(void *)));
    }
}

#endif
