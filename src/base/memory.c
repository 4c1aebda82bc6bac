#include "base/memory.h"

#include <stdlib.h>

#include "base/compiler.h"
#include "base/pages.h"

#ifdef _MSC_VER
#include <intrin.h>
typedef volatile long shared_count;
#define ADD_TO_COUNT(count, amount) _InterlockedExchangeAdd(count, amount)
#else
#include <stdatomic.h>
typedef atomic_long shared_count;
#define ADD_TO_COUNT(count, amount) atomic_fetch_add(count, amount)
#endif

/* Touching fresh memory a page at a time is much of the cost of a large save or load. malloc maps a block of
 * this size by itself, so the hint ends with the block and never reaches the game's heap. */
#define LARGE_BLOCK ((size_t)32 << 20)

static CRN_NOINLINE void *with_large_pages(void *block, size_t size) {
    if (size >= LARGE_BLOCK && block)
        crn_prefer_large_pages(block, size);
    return block;
}

static void *system_allocate(void *user, size_t size) {
    (void)user;
    return CRN_UNLIKELY(size >= LARGE_BLOCK) ? with_large_pages(malloc(size), size) : malloc(size);
}

static void system_release(void *user, void *block) {
    (void)user;
    free(block);
}

cairn_allocator crn_system_allocator(void) {
    return (cairn_allocator){system_allocate, system_release, NULL};
}

/* A game's own allocator mostly hands out memory that has been touched. */
void crn_prepare_to_fill(const cairn_allocator *allocator, void *block, size_t size) {
    const size_t worth_a_call = (size_t)256 << 10;
    if (size >= worth_a_call && allocator->allocate == system_allocate)
        crn_expect_writes(block, size);
}

void *crn_allocate_array(const cairn_allocator *allocator, size_t count, size_t size) {
    if (size && count > SIZE_MAX / 2 / size)
        return NULL;
    void *block = crn_allocate(allocator, count * size);
    return block ? memset(block, 0, count * size) : NULL;
}

void *crn_reallocate(const cairn_allocator *allocator, void *block, size_t used, size_t size) {
    if (allocator->allocate == system_allocate)
        return with_large_pages(realloc(block, size), size);
    void *larger = crn_allocate(allocator, size);
    if (larger && block) {
        memcpy(larger, block, used);
        crn_release(allocator, block);
    }
    return larger;
}

char *crn_duplicate(const cairn_allocator *allocator, crn_span text) {
    char *copy = crn_allocate(allocator, text.size + 1);
    if (!copy)
        return NULL;
    if (text.size)
        memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    return copy;
}

enum {
    ALIGNMENT = 16,
    SMALLEST_BLOCK = 1000, /* within what allocators keep at hand for each thread */
    LARGEST_DOUBLED_BLOCK = 1 << 20
};

struct crn_arena_block {
    struct crn_arena_block *older;
    size_t size;
};

static uint8_t *arena_take(crn_arena *arena, size_t size, size_t alignment) {
    size_t start = (arena->used + alignment - 1) & ~(alignment - 1);
    if (!arena->newest || start > arena->newest->size || size > arena->newest->size - start) {
        size_t room = arena->newest ? arena->newest->size : SMALLEST_BLOCK / 2;
        room = room < LARGEST_DOUBLED_BLOCK ? room * 2 : LARGEST_DOUBLED_BLOCK;
        room = room < size ? size : room;
        struct crn_arena_block *block = crn_allocate(arena->allocator, ALIGNMENT + room);
        if (!block)
            return NULL;
        *block = (struct crn_arena_block){arena->newest, room};
        arena->newest = block;
        start = 0;
    }
    arena->used = start + size;
    return (uint8_t *)arena->newest + ALIGNMENT + start;
}

void *crn_arena_array(crn_arena *arena, size_t count, size_t size) {
    if (count > 1 ? size > SIZE_MAX / 2 / count : size > SIZE_MAX / 2)
        return NULL;
    uint8_t *block = arena_take(arena, count * size, size % ALIGNMENT ? 8 : ALIGNMENT);
    return block && count ? memset(block, 0, count * size) : block;
}

char *crn_arena_text(crn_arena *arena, crn_span text) {
    uint8_t *copy = arena_take(arena, text.size + 1, 1);
    if (!copy)
        return NULL;
    if (text.size)
        memcpy(copy, text.data, text.size);
    copy[text.size] = 0;
    return (char *)copy;
}

void crn_arena_reset(crn_arena *arena) {
    while (arena->newest && arena->newest->older) {
        struct crn_arena_block *block = arena->newest->older;
        arena->newest->older = block->older;
        crn_release(arena->allocator, block);
    }
    arena->used = 0;
}

void crn_arena_free(crn_arena *arena) {
    if (!arena->newest)
        return;
    crn_arena_reset(arena);
    crn_release(arena->allocator, arena->newest);
    arena->newest = NULL;
}

struct crn_blob {
    shared_count holders;
    cairn_allocator allocator;
};

_Static_assert(sizeof(crn_blob) <= CRN_BLOB_HEADER, "a blob's header must fit before its bytes");

crn_blob *crn_blob_create(const cairn_allocator *allocator, size_t size) {
    uint8_t *block = size < SIZE_MAX / 2 ? crn_allocate(allocator, CRN_BLOB_HEADER + size + 1) : NULL;
    return block ? crn_blob_adopt(allocator, block, size) : NULL;
}

crn_blob *crn_blob_adopt(const cairn_allocator *allocator, uint8_t *block, size_t size) {
    crn_blob *blob = (crn_blob *)(void *)block;
    blob->holders = 1;
    blob->allocator = *allocator;
    block[CRN_BLOB_HEADER + size] = 0;
    return blob;
}

uint8_t *crn_blob_bytes(crn_blob *blob) {
    return (uint8_t *)blob + CRN_BLOB_HEADER;
}

crn_blob *crn_blob_retain(crn_blob *blob) {
    if (blob)
        (void)ADD_TO_COUNT(&blob->holders, 1);
    return blob;
}

uint8_t *crn_blob_reclaim(crn_blob *blob) {
    return blob && ADD_TO_COUNT(&blob->holders, -1) == 1 ? (uint8_t *)blob : NULL;
}

void crn_blob_release(crn_blob *blob) {
    if (crn_blob_reclaim(blob)) {
        const cairn_allocator allocator = blob->allocator;
        crn_release(&allocator, blob);
    }
}
