/* Freeing a graph. Everything is listed first and released afterwards, so that a failure frees nothing and no
 * callback sees freed memory. */
#ifndef CRN_MEMORY_RELEASE_H
#define CRN_MEMORY_RELEASE_H

#include "reflect/walk/walk.h"

/* Appends a crn_made for each object of a finished walk that is not an in-place root, and for each block that
 * any of its objects own. */
bool crn_list_owned(const crn_walk *walk, crn_buffer *made);

/* Forgets the walk's objects and releases what crn_list_owned listed. */
void crn_release_listed(const crn_walk *walk, crn_buffer *made, const cairn_allocator *allocator);

/* Frees what a constructor put in described members, and zeroes them. */
bool crn_release_constructed(cairn_context *context, const crn_class *type, uint8_t *object,
                             cairn_error *error);

#endif
