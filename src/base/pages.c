#include "base/features.h"

#include "base/pages.h"

#include <stdint.h>

#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>
#endif

#if defined(__linux__) && defined(MADV_HUGEPAGE)
/* From the start of its page, or the mapping would be split and realloc could no longer move it whole. */
static void advise(void *block, size_t size, int advice) {
    const size_t before = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    (void)madvise((uint8_t *)block - before, before + size, advice);
}
#endif

void crn_prefer_large_pages(void *block, size_t size) {
#if defined(__linux__) && defined(MADV_HUGEPAGE)
    advise(block, size, MADV_HUGEPAGE);
#else
    (void)block;
    (void)size;
#endif
}

void crn_expect_writes(void *block, size_t size) {
#if defined(__linux__) && defined(MADV_HUGEPAGE) && defined(MADV_POPULATE_WRITE)
    advise(block, size, MADV_POPULATE_WRITE);
#else
    (void)block;
    (void)size;
#endif
}
