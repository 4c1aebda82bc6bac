/* Works out which elements of a list became which elements of a later version of it. */
#ifndef CRN_DIFF_ALIGNMENT_H
#define CRN_DIFF_ALIGNMENT_H

#include "package/tree/value.h"

/* An element that is gone from its place, but perhaps only moved or changed. CRN_NONE is one that is gone. */
#define CRN_DISPLACED (CRN_NONE - 1)

typedef struct crn_sequence {
    const crn_value *list;
    /* Optional: a number that stands for the target of a local reference, in place of its serial. */
    uint64_t (*identify)(void *user, crn_ref ref);
    void *user;
} crn_sequence;

/* A hash of a value that ignores the paths of references. */
uint64_t crn_fingerprint(const crn_sequence *source, const crn_value *value);

/* For each element of `before`, its index in `after`; these rise. The result lives in the model, and is NULL
 * after a failure. It takes O(n log n): equal ends match, then elements that occur once on each side, then
 * what lies between those, if there is as much of it on each side. */
uint32_t *crn_match_elements(crn_model *model, const crn_shape *element, const crn_sequence *before,
                             const crn_sequence *after);

/* The same for elements that are given as their prints. */
uint32_t *crn_match_prints(crn_model *model, const uint64_t *before, uint32_t count_before,
                           const uint64_t *after, uint32_t count_after);

#endif
