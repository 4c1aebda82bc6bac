/* The pieces of the game's memory, and how each is given back. Both a failed load and cairn_free end here. */
#ifndef CRN_MEMORY_MADE_H
#define CRN_MEMORY_MADE_H

#include "reflect/types/access.h"

/* Something to release. The node says how: an object, a container or a codec's value, or else a plain block.
 */
#define CRN_MAY_DANGLE (CRN_OWNS | CRN_FOLLOWS | CRN_POINTS) /* the traits of what a release clears */

typedef struct crn_made {
    void *address;
    const crn_node *node;
} crn_made;

/* A bad file can write one arm of a union over another before it is refused. So the bytes of a value that is
 * released in place are kept, and are put back first. In the log they have no node. */
typedef struct crn_kept_bytes {
    uint8_t *value;
    size_t size;
    uint8_t bytes[];
} crn_kept_bytes;

CRN_INLINE const cairn_allocator *crn_allocator_of(const crn_node *node, const cairn_allocator *usual,
                                                   bool ignore_own) {
    const cairn_allocator *own =
        node->member ? node->member->options.allocator : node->target->options.allocator;
    return own && !ignore_own ? own : usual;
}

/* Releases a list of crn_made, last first, and empties it. */
void crn_release_made(cairn_context *context, crn_buffer *made, const cairn_allocator *allocator,
                      bool ignores_allocators);

/* The default's own pointer, which a mixed string does not own. */
const char *crn_default_string(const crn_node *node);

#endif
