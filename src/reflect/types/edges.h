/* The pointers of a class that a walk follows and that cairn_free releases, as plain offsets. */
#ifndef CRN_TYPES_EDGES_H
#define CRN_TYPES_EDGES_H

#include "base/memory.h"

struct crn_class;
struct crn_node;

/* A pointer to an object, or to a block. */
typedef struct crn_edge {
    size_t offset;
    const struct crn_class *target;    /* of a ref, or of each in a list */
    const struct cairn_extent *length; /* the member that counts a list's elements, or NULL */
    const struct crn_node *managed;    /* a smart pointer or a vector of them, or NULL for plain memory */
} crn_edge;

typedef struct crn_edge_list {
    crn_edge *first;
    crn_edge *end;
} crn_edge_list;

/* A vacant slot has none of them. */
typedef struct crn_edges {
    crn_edge_list refs;   /* and lists of them */
    crn_edge_list blocks; /* strings and lists that own nothing further, from the usual allocator */
    unsigned unlisted;    /* the traits of the members that the lists leave out */
} crn_edges;

/* Makes room for the edges of a class that has its leaves. False if out of memory. */
bool crn_reserve_edges(crn_arena *arena, struct crn_class *type);
/* Lists them anew, from its members' present traits. */
void crn_list_edges(struct crn_class *type);

#endif
