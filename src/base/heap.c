#include "base/features.h"

#include "base/heap.h"

#include "base/memory.h"

void crn_survey_free(crn_survey *survey) {
    crn_release(survey->ranges.allocator, survey->block_starts);
    crn_buffer_free(&survey->ranges);
}

#if defined(__linux__)

#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

typedef struct mapped_range {
    uintptr_t start;
    uintptr_t end;
    crn_storage_class storage;
} mapped_range;

/* A sanitizer replaces malloc, and knows each block exactly. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
extern int __sanitizer_get_ownership(const volatile void *block) __attribute__((weak));
extern size_t __sanitizer_get_allocated_size(const volatile void *block) __attribute__((weak));
/* NOLINTEND(bugprone-reserved-identifier) */

static bool has_sanitizer(void) {
    return __sanitizer_get_ownership && __sanitizer_get_allocated_size;
}

/* A line of /proc/self/maps is "start-end permissions offset device inode name". */
static mapped_range range_on(const char *line) {
    char *rest;
    mapped_range range = {.start = (uintptr_t)strtoull(line, &rest, 16)};
    range.end = (uintptr_t)strtoull(rest + 1, &rest, 16);
    if (strstr(rest, " [heap]"))
        range.storage = CRN_STORAGE_HEAP;
    else if (strstr(rest, " [stack]"))
        range.storage = CRN_STORAGE_STACK;
    else if (strstr(rest, " /"))
        range.storage = CRN_STORAGE_STATIC;
    return range;
}

/* The maps give no name to the program's zeroed variables, and under an emulator the heap runs on from them
 * with no name either. The program's own headers say where they end. */
static void list_segments(crn_buffer *survey) {
#if UINTPTR_MAX > UINT32_MAX
    typedef Elf64_Phdr segment;
#else
    typedef Elf32_Phdr segment;
#endif
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the system gives their place as a number */
    const segment *segments = (const segment *)getauxval(AT_PHDR);
    const size_t count = segments ? getauxval(AT_PHNUM) : 0;
    uintptr_t moved_by = 0;
    for (size_t i = 0; i < count; i++) {
        if (segments[i].p_type == PT_PHDR) /* it comes before any that is loaded */
            moved_by = (uintptr_t)segments - segments[i].p_vaddr;
        if (segments[i].p_type != PT_LOAD)
            continue;
        const uintptr_t start = moved_by + segments[i].p_vaddr;
        const mapped_range range = {start, start + segments[i].p_memsz, CRN_STORAGE_STATIC};
        crn_put(survey, &range, sizeof range);
    }
}

static crn_buffer list_ranges(const cairn_allocator *allocator) {
    crn_buffer survey = {.allocator = allocator};
    list_segments(&survey);
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return survey;
    bool starts_line = true;
    for (char line[256]; fgets(line, sizeof line, maps); starts_line = strchr(line, '\n') != NULL) {
        if (!starts_line)
            continue;
        const mapped_range range = range_on(line);
        crn_put(&survey, &range, sizeof range);
    }
    (void)fclose(maps);
    return survey;
}

#ifdef __GLIBC__
/* malloc_usable_size crashes on an address that starts no block, such as one in a game's own pool. So the
 * blocks are found by the word that glibc keeps before each: its size, with flags in the low bits. */
enum {
    GRANULE = 16,
    FOLLOWS_USED_BLOCK = 1,
    IS_MAPPED = 2,
    SMALLEST_PAGE = 4096
};

static size_t head_of_block(uintptr_t block) {
    size_t head;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the system gives the heap's place as a number */
    memcpy(&head, (const void *)(block - sizeof head), sizeof head);
    return head;
}

static void mark_blocks(crn_survey *survey, const mapped_range *heap) {
    const size_t size = heap->end - heap->start;
    survey->block_starts = crn_allocate_array(survey->ranges.allocator, size / GRANULE / 8 + 1, 1);
    survey->heap_start = heap->start;
    /* The heap may have shrunk since the ranges were listed. */
    const size_t left = (uintptr_t)sbrk(0) - heap->start;
    survey->heap_size = left < size ? left : size;
    for (size_t at = GRANULE; survey->block_starts && at < survey->heap_size;) {
        const size_t head = head_of_block(heap->start + at);
        if (head % GRANULE > FOLLOWS_USED_BLOCK || head < GRANULE || head > survey->heap_size - at)
            return;
        survey->block_starts[at / GRANULE / 8] |= (uint8_t)(1U << at / GRANULE % 8);
        at += head - head % GRANULE;
    }
}

static crn_whereabouts measure_block(const crn_survey *survey, const mapped_range *range, uintptr_t address) {
    const size_t at = address - survey->heap_start;
    if (survey->block_starts && at < survey->heap_size && at % GRANULE == 0 &&
        (survey->block_starts[at / GRANULE / 8] >> at / GRANULE % 8 & 1)) {
        /* A block is rounded up, and keeps a remainder that is too small to stand alone. */
        const size_t most = head_of_block(address) / GRANULE * GRANULE - sizeof(size_t);
        const size_t slack = (size_t)2 * GRANULE;
        return (crn_whereabouts){CRN_STORAGE_HEAP, most < slack ? 0 : most - slack + 1, most};
    }
    /* A large block has pages of its own. */
    if (range->storage == CRN_STORAGE_UNKNOWN && address % SMALLEST_PAGE == GRANULE) {
        const size_t size = head_of_block(address) - IS_MAPPED;
        const size_t slack = (size_t)2 * SMALLEST_PAGE;
        if (size % SMALLEST_PAGE == 0 && size > slack && size - GRANULE <= range->end - address)
            return (crn_whereabouts){CRN_STORAGE_HEAP, size - slack, size - GRANULE};
    }
    return (crn_whereabouts){CRN_STORAGE_UNKNOWN, 0, 0};
}
#else
static void mark_blocks(crn_survey *survey, const mapped_range *heap) {
    (void)survey, (void)heap;
}
#endif

crn_survey crn_survey_memory(const cairn_allocator *allocator) {
    crn_survey survey = {.ranges = list_ranges(allocator)};
    for (size_t i = 0; i < CRN_LENGTH(&survey.ranges, mapped_range); i++) {
        const mapped_range *range = &CRN_ITEMS(&survey.ranges, mapped_range)[i];
        if (range->storage == CRN_STORAGE_HEAP && !survey.block_starts && !has_sanitizer())
            mark_blocks(&survey, range);
    }
    return survey;
}

crn_whereabouts crn_whereabouts_of(const crn_survey *survey, const void *address) {
    if (has_sanitizer() && __sanitizer_get_ownership(address)) {
        const size_t size = __sanitizer_get_allocated_size(address);
        return (crn_whereabouts){CRN_STORAGE_HEAP, size, size};
    }
    for (size_t i = 0; i < CRN_LENGTH(&survey->ranges, mapped_range); i++) {
        const mapped_range *range = &CRN_ITEMS(&survey->ranges, mapped_range)[i];
        if ((uintptr_t)address < range->start || (uintptr_t)address >= range->end)
            continue;
        if (range->storage == CRN_STORAGE_STATIC || range->storage == CRN_STORAGE_STACK)
            return (crn_whereabouts){range->storage, 0, 0};
#ifdef __GLIBC__
        if (!has_sanitizer())
            return measure_block(survey, range, (uintptr_t)address);
#endif
    }
    return (crn_whereabouts){CRN_STORAGE_UNKNOWN, 0, 0};
}

#else

#if defined(_WIN32)
#include <windows.h>
#elif defined(__APPLE__)
#include <malloc/malloc.h>
#endif

crn_survey crn_survey_memory(const cairn_allocator *allocator) {
    return (crn_survey){.ranges = {.allocator = allocator}};
}

crn_whereabouts crn_whereabouts_of(const crn_survey *survey, const void *address) {
    (void)survey;
    crn_whereabouts found = {CRN_STORAGE_UNKNOWN, 0, 0};
#if defined(_WIN32)
    MEMORY_BASIC_INFORMATION there;
    MEMORY_BASIC_INFORMATION here;
    if (!VirtualQuery(address, &there, sizeof there) || !VirtualQuery(&found, &here, sizeof here))
        return found;
    if (there.Type == MEM_IMAGE)
        found.storage = CRN_STORAGE_STATIC;
    else if (there.AllocationBase == here.AllocationBase)
        found.storage = CRN_STORAGE_STACK;
#elif defined(__APPLE__)
    /* It is 0 for an address that starts no block. Rounding never doubles a size beyond the smallest. */
    const size_t size = malloc_size(address);
    if (size)
        found = (crn_whereabouts){CRN_STORAGE_HEAP, size > 16 ? size / 2 : 0, size};
#else
    (void)address;
#endif
    return found;
}

#endif
