/* Allocation: single blocks, arenas, and shared immutable blobs. */
#ifndef CRN_BASE_MEMORY_H
#define CRN_BASE_MEMORY_H

#include <cairn/context.h>

#include "base/span.h"

cairn_allocator crn_system_allocator(void);

static inline void *crn_allocate(const cairn_allocator *allocator, size_t size) {
    return allocator->allocate(allocator->user, size ? size : 1);
}

static inline void crn_release(const cairn_allocator *allocator, void *block) {
    if (block && allocator->release)
        allocator->release(allocator->user, block);
}

/* A hint that all of a block from that allocator is about to be written. */
void crn_prepare_to_fill(const cairn_allocator *allocator, void *block, size_t size);

/* Zeroed; NULL if out of memory or if the size overflows. */
void *crn_allocate_array(const cairn_allocator *allocator, size_t count, size_t size);
/* Leaves `block` alone when it fails. */
void *crn_reallocate(const cairn_allocator *allocator, void *block, size_t used, size_t size);
char *crn_duplicate(const cairn_allocator *allocator, crn_span text);

/* Many small blocks that are freed together. Start from `{.allocator = ...}`. */
typedef struct crn_arena {
    const cairn_allocator *allocator;
    struct crn_arena_block *newest;
    size_t used;
} crn_arena;

/* Both give zeroed memory or NULL. */
void *crn_arena_array(crn_arena *arena, size_t count, size_t size);
#define CRN_NEW(arena, type, count) ((type *)crn_arena_array(arena, count, sizeof(type)))
/* Adds a NUL. */
char *crn_arena_text(crn_arena *arena, crn_span text);
/* Empties the arena but keeps its newest block for reuse. */
void crn_arena_reset(crn_arena *arena);
void crn_arena_free(crn_arena *arena);

/* Bytes that several images, on several threads, can hold at once. A NUL follows them. */
typedef struct crn_blob crn_blob;

crn_blob *crn_blob_create(const cairn_allocator *allocator, size_t size);
/* Makes a blob of a block that has CRN_BLOB_HEADER bytes to spare before its `size` bytes, and one after. */
#define CRN_BLOB_HEADER ((size_t)32)
crn_blob *crn_blob_adopt(const cairn_allocator *allocator, uint8_t *block, size_t size);
/* Gives up a hold. If it was the last, the block is returned and not freed; otherwise NULL. */
uint8_t *crn_blob_reclaim(crn_blob *blob);
uint8_t *crn_blob_bytes(crn_blob *blob);
/* Both ignore NULL. */
crn_blob *crn_blob_retain(crn_blob *blob);
void crn_blob_release(crn_blob *blob);

#endif
