/* Lines up two sequences of objects whose identities are unknown, by how alike they are. */
#ifndef CRN_DIFF_LIKENESS_H
#define CRN_DIFF_LIKENESS_H

#include "package/tree/value.h"

typedef struct crn_candidate {
    uint64_t print;
    const uint8_t *sketch; /* NULL for an element that only its very print may match */
    uint32_t type;         /* on one scale for both sides */
} crn_candidate;

typedef struct crn_lineup {
    const crn_candidate *members;
    uint32_t count;
} crn_lineup;

/* For each of `before`, its index in `after`, or CRN_NONE. Equal prints match first, also if they have moved.
 * Between those, the rest match in order so that the fewest values differ. The result lives in the model, and
 * is NULL after a failure. */
uint32_t *crn_match_by_likeness(crn_model *model, crn_lineup before, crn_lineup after);

#endif
