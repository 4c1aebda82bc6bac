/* The elements of managed containers.
 *
 * One that cannot be indexed is listed once in each scope, which a walk or a load opens and during which the
 * game changes nothing. A load lists here too the elements that it has yet to insert. */
#ifndef CRN_TYPES_CONTAINERS_H
#define CRN_TYPES_CONTAINERS_H

#include "reflect/types/managed.h"

typedef struct crn_container_scope {
    struct crn_container_scope *outer;
    crn_map by_container; /* to a chain of listings, since a container may start with another */
    crn_arena arena;
} crn_container_scope;

/* The scope must not move. Scopes may be closed in any order, and the newest that is open is used. */
void crn_open_container_scope(cairn_context *context, crn_container_scope *scope);
void crn_close_container_scope(cairn_context *context, crn_container_scope *scope);

/* `first` is the start of an array, or else NULL. */
typedef struct crn_contents {
    uint8_t *first;
    uint8_t *handle;
    size_t count;
} crn_contents;

bool crn_contents_of(const cairn_context *context, const crn_node *node, const uint8_t *container,
                     crn_contents *contents, cairn_error *error);

/* For contents with no `first`. */
static inline uint8_t *crn_contained_at(const crn_node *node, const uint8_t *handle, size_t index) {
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the node is a container */
    if (node->container->element)
        return node->container->element(handle, index);
    return ((void *const *)(const void *)handle)[index];
}

/* Room for the addresses of `count` elements, which are the container's from now on. NULL after an error. */
void **crn_list_anew(const cairn_context *context, const crn_node *node, const uint8_t *container,
                     size_t count, cairn_error *error);

#endif
