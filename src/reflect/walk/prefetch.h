/* A pass over a large graph waits on memory, not on arithmetic. So stages run ahead of the object that is
 * being worked on, each using what the one before it has fetched. They only hint, and change no result. */
#ifndef CRN_WALK_PREFETCH_H
#define CRN_WALK_PREFETCH_H

#include "reflect/walk/walk.h"

enum {
    CRN_CACHED_OBJECTS = 512,     /* a graph of fewer is not worth it */
    CRN_SCATTERED_OBJECTS = 2048, /* and for one of fewer, the first stage is enough */
    CRN_FAR_AHEAD = 32,
    CRN_NEAR_AHEAD = 16,
    CRN_JUST_AHEAD = 8
};

CRN_INLINE const crn_class *crn_found_class(const crn_walk *walk, const crn_found *found) {
    return crn_class_at(walk->visitor.context, found->class_id);
}

CRN_INLINE void crn_prefetch_object(const crn_walk *walk, const crn_found *found) {
    const size_t size = crn_found_class(walk, found)->size;
    CRN_PREFETCH(found->address);
    CRN_PREFETCH(found->address + size / 2);
    CRN_PREFETCH(found->address + size - 1);
}

/* The slots of a struct's refs in the table of identities. */
CRN_INLINE void crn_prefetch_targets(const crn_walk *walk, const crn_class *type, const uint8_t *value) {
    for (const crn_edge *edge = type->edges.refs.first; edge != type->edges.refs.end; edge++)
        if (!edge->length && !edge->managed)
            crn_identity_prefetch(walk->identities, crn_load_pointer(value + edge->offset));
}

/* An object's lists of references. With `to_encode`, all its blocks and its own references' slots. */
CRN_INLINE void crn_prefetch_members(const crn_walk *walk, const crn_found *found, bool to_encode) {
    const crn_class *type = crn_found_class(walk, found);
    const crn_edge_list *edges = to_encode ? &type->edges.blocks : &type->edges.refs;
    for (const crn_edge *edge = edges->first; edge != edges->end; edge++)
        if (to_encode || edge->length)
            CRN_PREFETCH(crn_load_pointer(found->address + edge->offset));
    if (to_encode)
        crn_prefetch_targets(walk, type, found->address);
}

/* The slots of the first references in an object's lists. The walk must have checked their lengths. */
CRN_INLINE void crn_prefetch_elements(const crn_walk *walk, const crn_found *found) {
    const crn_class *type = crn_found_class(walk, found);
    if (type->options.vacant || walk->visitor.left_out)
        return;
    for (const crn_edge *edge = type->edges.refs.first; edge != type->edges.refs.end; edge++) {
        size_t count;
        if (!edge->length || !crn_edge_length(edge, found->address, &count))
            continue;
        const uint8_t *items = crn_load_pointer(found->address + edge->offset);
        for (size_t item = 0; item < count && item < CRN_JUST_AHEAD; item++)
            crn_identity_prefetch(walk->identities, crn_load_pointer(items + item * sizeof(void *)));
    }
}

/* Each object before this index has others to fetch ahead of it. */
CRN_INLINE size_t crn_end_of_prefetching(const crn_walk *walk) {
    const size_t count = crn_walk_count(walk);
    return CRN_CAN_PREFETCH && count > CRN_CACHED_OBJECTS ? count - CRN_FAR_AHEAD : 0;
}

void crn_prefetch_to_encode(const crn_walk *walk, const crn_found *found);

#endif
