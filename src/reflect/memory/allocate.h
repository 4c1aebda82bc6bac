/* What the files behind make.h share. */
#ifndef CRN_MEMORY_ALLOCATE_H
#define CRN_MEMORY_ALLOCATE_H

#include "base/error.h"
#include "reflect/memory/make.h"

/* Fails with CAIRN_ERROR_LIMIT. */
bool crn_over_budget(const crn_allocation_log *allocations);

CRN_INLINE bool crn_spend(crn_allocation_log *allocations, uint64_t size) {
    if (CRN_UNLIKELY(size > allocations->budget || size > SIZE_MAX / 2))
        return crn_over_budget(allocations);
    allocations->budget -= size;
    return true;
}

/* Comes before making anything, so that logging it cannot fail. */
CRN_INLINE bool crn_prepare_to_make(crn_allocation_log *allocations, uint64_t size) {
    return crn_spend(allocations, size + sizeof(crn_made)) &&
           (crn_reserve(&allocations->made, sizeof(crn_made)) || crn_fail_memory(allocations->error));
}

CRN_INLINE void crn_log_made(crn_allocation_log *allocations, const crn_node *node, void *address) {
    memcpy(allocations->made.data + allocations->made.size, &(crn_made){address, node}, sizeof(crn_made));
    allocations->made.size += sizeof(crn_made);
}

/* A block that is logged with its node. */
uint8_t *crn_make_described_block(crn_allocation_log *allocations, const crn_node *node, uint64_t size);

/* For a node with no allocator of its own, and no destructor. The log of a mount outlasts the load, so there
 * every block has its node. */
CRN_INLINE uint8_t *crn_make_plain_block(crn_allocation_log *allocations, const crn_node *node,
                                         uint64_t size) {
    if (CRN_UNLIKELY(allocations->ignores_allocators))
        return crn_make_described_block(allocations, node, size);
    if (!crn_spend(allocations, size + sizeof(crn_made)))
        return NULL;
    uint8_t *block = crn_reserve(&allocations->blocks, sizeof block)
                         ? crn_allocate(allocations->allocator, (size_t)size)
                         : NULL;
    if (CRN_UNLIKELY(!block)) {
        (void)crn_fail_memory(allocations->error);
        return NULL;
    }
    memcpy(allocations->blocks.data + allocations->blocks.size, (const void *)&block, sizeof block);
    allocations->blocks.size += sizeof block;
    return block;
}

/* A block with no destructor. */
CRN_INLINE uint8_t *crn_make_block(crn_allocation_log *allocations, const crn_node *node, uint64_t size) {
    return CRN_UNLIKELY(crn_allocator_of(node, NULL, false))
               ? crn_make_described_block(allocations, node, size)
               : crn_make_plain_block(allocations, node, size);
}

/* Logs a codec's value or an adapter's container, which is released where it lies. */
bool crn_log_in_place(crn_allocation_log *allocations, const crn_node *node, uint8_t *value);

/* Sets a length that nothing else holds. Otherwise says that it must be checked. */
bool crn_apply_extent(const crn_allocation_log *allocations, const cairn_extent *extent, uint64_t value,
                      const crn_frame *frame, bool *check);
/* The same for both of a sequence's sides, adding an expectation if one is needed. */
bool crn_apply_extents(crn_allocation_log *allocations, const crn_node *node, crn_frame *frame,
                       uint64_t width, uint64_t height);

/* Raises `room`, which is at least `count`, to a list's capacity if the game decides that, or else stores it.
 */
bool crn_apply_capacity(crn_allocation_log *allocations, const crn_node *node, crn_frame *frame,
                        uint64_t count, uint64_t *room);
bool crn_note_growth(crn_allocation_log *allocations, const crn_node *node);

/* crn_duplicate_value for an array, a list or a grid. */
bool crn_duplicate_sequence(crn_allocation_log *allocations, const crn_node *node, uint8_t *to,
                            const uint8_t *from, crn_frame *up);
/* Of crn_index_maps, the part for stb_ds. */
bool crn_index_stb_maps(crn_allocation_log *allocations);

/* crn_make_sequence, with exactly the elements that are asked for. */
bool crn_make_elements(crn_allocation_log *allocations, const crn_node *node, uint8_t *to, crn_frame *frame,
                       uint64_t width, uint64_t height, crn_view *view);

bool crn_make_stb(crn_allocation_log *allocations, crn_view *view);
/* Whether `entries` is a map that was just made for the property that has this default entry. */
bool crn_is_new_map(const crn_allocation_log *allocations, const crn_node *fallback, const uint8_t *entries);
/* Comes before the maps are released. */
void crn_abandon_maps(const crn_allocation_log *allocations);

#endif
