/* The part of describing a type that concerns tables, what they index, and existing arrays. */
#ifndef CRN_TYPES_TABLE_NODES_H
#define CRN_TYPES_TABLE_NODES_H

#include "reflect/types/context.h"

/* What the macros have said about the node that is added next. */
typedef struct crn_qualifiers {
    void (*names)(cairn_builder *builder); /* NULL if nothing indexes it */
    cairn_i_indexed indexed;
    uint32_t first_name;
    bool exists;
} crn_qualifiers;

/* Gives a new node its final form and kind. It already has the qualifiers' names. */
void crn_qualify_node(crn_node *node, const crn_qualifiers *qualifiers);

/* For a node whose extents are final. NULL, or why it is invalid. */
const char *crn_fault_of_table_node(const crn_node *node);

/* Gives a pointer that has an element for each name its length. False if out of memory. */
bool crn_give_named_length(crn_arena *arena, crn_node *node);

/* Whether an extent's member is the length of an existing array of the same struct. */
bool crn_is_loaders_length(const crn_class *type, const cairn_extent *extent);

#endif
