/* Filling managed values, which are already constructed. What needs undoing goes in the log's `cleanups`. */
#ifndef CRN_MEMORY_MAKE_MANAGED_H
#define CRN_MEMORY_MAKE_MANAGED_H

#include "reflect/memory/make.h"

/* Each lasts until the log is undone. */
uint8_t *crn_make_stand_in(crn_allocation_log *allocations, const crn_node *node);
uint8_t *crn_make_managed_object(crn_allocation_log *allocations, const crn_class *type);

bool crn_assign_text(crn_allocation_log *allocations, const crn_node *node, uint8_t *to, crn_span text);

/* Gives a container the elements that `view` asks for, and completes the view. */
bool crn_make_contained(crn_allocation_log *allocations, crn_view *view, uint8_t *to, crn_frame *frame);

/* Whether a member is an alternative of a choice that another has already filled. */
static inline bool crn_is_passed_over(const crn_node *node, const crn_frame *frame) {
    return node->container && !frame->sequence && frame->has_chosen;
}

/* Makes an object for an empty owner, whose target is at `offset` in it. Adds one cleanup. */
uint8_t *crn_make_owned_object(crn_allocation_log *allocations, const crn_node *owner, uint8_t *to,
                               const crn_class *type, size_t offset);
/* Makes an empty shared owner the second or a later one of its target. */
bool crn_join_owner(crn_allocation_log *allocations, const crn_node *node, uint8_t *to,
                    const cairn_pointer_access *first_access, const uint8_t *first, uint8_t *target);

/* Once every key is final. After a failure, the log's `object` is the one at fault. */
bool crn_insert_staged(crn_allocation_log *allocations);
/* For a log that is kept. */
void crn_discard_staged(crn_allocation_log *allocations);

#endif
