/* Hints about pages of memory, which only Linux takes. */
#ifndef CRN_BASE_PAGES_H
#define CRN_BASE_PAGES_H

#include <stddef.h>

void crn_prefer_large_pages(void *block, size_t size);

/* For a block that is about to be filled: one call maps its pages sooner than a fault on each would. */
void crn_expect_writes(void *block, size_t size);

#endif
