/* Freeing a graph. Everything is listed first and released afterwards, so that a failure frees nothing and no
 * callback sees freed memory. */
#ifndef CRN_MEMORY_RELEASE_H
#define CRN_MEMORY_RELEASE_H

#include "base/address_set.h"
#include "reflect/walk/walk.h"

/* What a graph has to release. */
typedef struct crn_owned {
    crn_address_set plain; /* blocks that need only go back to the usual allocator, after all the rest */
    crn_buffer made;       /* crn_made: the rest */
} crn_owned;

void crn_owned_open(crn_owned *owned, cairn_context *context);
void crn_owned_close(crn_owned *owned, cairn_context *context);

/* Adds each object of a finished walk that is not an in-place root, and each block that any of its objects
 * own. */
bool crn_list_owned(const crn_walk *walk, crn_owned *owned);

/* Forgets the walk's objects and releases what crn_list_owned listed. */
void crn_release_listed(const crn_walk *walk, crn_owned *owned, const cairn_allocator *allocator);

/* Frees what a constructor put in described members, and zeroes them. */
bool crn_release_constructed(cairn_context *context, const crn_class *type, uint8_t *object,
                             cairn_error *error);

/* The callback for sequences of the visitor that lists what a graph owns. */
bool crn_list_sequence(crn_visitor *visitor, const crn_view *view, const uint8_t *value,
                       const crn_frame *frame);

#endif
