/* Visits what one object holds, without following its references. */
#ifndef CRN_WALK_VISIT_H
#define CRN_WALK_VISIT_H

#include "reflect/types/access.h"
#include "reflect/types/omissions.h"

/* A callback returns false to stop the visit. Each is optional. */
typedef struct crn_visitor {
    cairn_context *context;
    cairn_error *error;
    unsigned interest; /* traits: values that have none of them are passed over */
    /* Indexed by class id, then by member: properties that a save leaves out. May be NULL, or hold NULLs. */
    const bool *const *left_out;
    /* A ref, weak pointer or dynamic reference that is neither NULL nor a sentinel. `type` is what it is
     * declared to point at; for a dynamic value it is NULL if the context does not know the type. */
    bool (*pointer)(struct crn_visitor *visitor, const crn_node *node, const uint8_t *target,
                    const crn_class *type, const crn_frame *frame);
    /* A sequence whose elements are not inside the value, before they are visited. */
    bool (*sequence)(struct crn_visitor *visitor, const crn_view *view, const uint8_t *value,
                     const crn_frame *frame);
    /* A string, a codec's member or a dynamic value, when `interest` has CRN_OWNS. */
    bool (*owner)(struct crn_visitor *visitor, const crn_node *node, const uint8_t *value,
                  const crn_frame *frame);
    /* Does all that the callbacks above would do for `count` structs in a row, from their class's edges. It
     * may stop early, at one that needs to be visited, and sets `*count` to how many it has done. */
    bool (*edges)(struct crn_visitor *visitor, const crn_class *type, const uint8_t *first, size_t *count);
    /* If it is set, it gets each smart pointer, null or not, in place of `pointer`. */
    bool (*smart_pointer)(struct crn_visitor *visitor, const crn_node *node, const uint8_t *value);
    /* The object may be a part of something, so a callback that is given a scope could miss the structs
     * around it. What depends on such a callback is passed over, and `avoided` is set. */
    bool avoids_callbacks;
    bool avoided;
    bool spares_clones_tables;
} crn_visitor;

/* By member, the properties that a save leaves out of one struct; NULL if there are none. */
static inline const bool *crn_left_out_of(const crn_visitor *visitor, const crn_class *type,
                                          const void *value) {
    if (!visitor->left_out)
        return NULL;
    return crn_omitted_members_of(visitor->context->omissions, type, value, visitor->left_out[type->id]);
}

/* Whether a class's edges have all that is of interest. */
static inline bool crn_edges_suffice(const crn_visitor *visitor, const crn_class *type) {
    return !(type->edges.unlisted & visitor->interest) && !visitor->left_out;
}

/* False if the length of the edge's list makes no sense, which a visit would report. */
CRN_INLINE bool crn_edge_length(const crn_edge *edge, const uint8_t *owner, size_t *length) {
    const uint64_t count = crn_load_number(edge->length->number, owner + edge->length->offset);
    *length = (size_t)count;
    return count <= (crn_load_pointer(owner + edge->offset) ? INT32_MAX / sizeof(void *) : 0);
}

/* `up` is NULL for an object. When the visit itself fails, the error has the path within the object. */
bool crn_visit_struct(crn_visitor *visitor, const crn_class *type, const uint8_t *value, crn_frame *up);
bool crn_visit_value(crn_visitor *visitor, const crn_node *node, const uint8_t *value, crn_frame *frame);

#endif
