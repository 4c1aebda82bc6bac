/* A stable sort in linear time. */
#ifndef CRN_BASE_SORT_H
#define CRN_BASE_SORT_H

#include "base/memory.h"

/* Sorts items of `size` bytes by the uint64_t, or the uint32_t if `narrow`, at `key_offset` in each. False if
 * out of memory. */
bool crn_sort(const cairn_allocator *allocator, void *items, size_t count, size_t size, size_t key_offset,
              bool narrow);

#endif
