/* Which elements of a list became which elements of a later version, as far as there is evidence. A diff may
 * guess by position, since a wrong guess only reads badly; in a merge it would move an edit to another
 * element.
 */
#ifndef CRN_MERGE_PAIRING_H
#define CRN_MERGE_PAIRING_H

#include "document/merge/evidence.h"

typedef struct crn_list_version {
    const crn_examiner *examiner;
    const crn_value *list; /* a whole one */
} crn_list_version;

/* What is known of one element of either version. */
typedef struct crn_pair {
    uint32_t partner;  /* its index in the other version, or CRN_NONE */
    bool is_moved;     /* the pairs that are not moved are in one order in both versions */
    bool is_doubtful;  /* another element fits the evidence as well */
    uint64_t identity; /* a print of its key, id or target, if no other in its version has that; else 0 */
    /* Of an unpaired element of the later version: the span of unpaired earlier ones that it may be. */
    uint32_t likeness_begin, likeness_end;
} crn_pair;

typedef struct crn_pairing {
    crn_pair *before;
    crn_pair *after;
} crn_pairing;

typedef struct crn_list_kind {
    const crn_shape *element;
    uint32_t key_field;  /* the property that a map's elements go by, or CRN_NONE */
    bool changes_length; /* in some third version */
} crn_list_kind;

/* The result lives in the first version's
 * model, and its arrays are NULL after a failure. It takes O(n log n). */
crn_pairing crn_pair_elements(crn_list_kind kind, crn_list_version before, crn_list_version after);

#endif
