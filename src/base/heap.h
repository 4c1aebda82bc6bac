/* What the platform can tell of the memory at an address, for the development checks. Any address that the
 * program may read can be asked about, and the answer is "unknown" wherever there is doubt. */
#ifndef CRN_BASE_HEAP_H
#define CRN_BASE_HEAP_H

#include "base/buffer.h"

typedef enum crn_storage_class {
    CRN_STORAGE_UNKNOWN,
    CRN_STORAGE_STATIC,
    CRN_STORAGE_STACK,
    CRN_STORAGE_HEAP /* the start of a block from malloc */
} crn_storage_class;

typedef struct crn_whereabouts {
    crn_storage_class storage;
    /* Of a block: the bounds of the size that was asked for, since malloc rounds it up. */
    size_t least;
    size_t most;
} crn_whereabouts;

/* A look at the address space, which holds for the blocks that were in use then. */
typedef struct crn_survey {
    crn_buffer ranges;
    uintptr_t heap_start;
    size_t heap_size;
    uint8_t *block_starts; /* a bit for each place in the heap where one could start; may be NULL */
} crn_survey;

crn_survey crn_survey_memory(const cairn_allocator *allocator);
void crn_survey_free(crn_survey *survey);

crn_whereabouts crn_whereabouts_of(const crn_survey *survey, const void *address);

#endif
