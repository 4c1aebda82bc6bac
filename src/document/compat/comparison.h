/* What the files of `compat` share. It follows the course of a load: it pairs types and properties as the
 * plan would, and asks the rules of conversion about the most awkward values that each old type can hold. */
#ifndef CRN_COMPAT_COMPARISON_H
#define CRN_COMPAT_COMPARISON_H

#include "document/core/task.h"

/* In rising order of gravity. */
typedef enum crn_verdict {
    CRN_SAFE,
    CRN_UNJUDGED, /* it depends on something that files do not record */
    CRN_BREAKS
} crn_verdict;

typedef struct crn_judgement {
    crn_verdict verdict;
    char reason[200]; /* empty if it is safe */
} crn_judgement;

/* Who answers for a change that would break a load. */
typedef enum crn_liability {
    CRN_LOADER_ANSWERS,
    CRN_MIGRATION_ANSWERS
} crn_liability;

/* Two types, or two enums, of which a load would read the first as the second. */
typedef struct crn_met_pair {
    uint32_t old;
    uint32_t new;
    bool is_enum;
    crn_liability liability;
} crn_met_pair;

typedef struct crn_comparison {
    crn_task task;
    const crn_schema *old;
    const crn_schema *new;
    const crn_document *newer;
    bool old_states_facts; /* otherwise a limit that it does not state may exist all the same */
    crn_buffer pairs;      /* crn_met_pair: those of `old` and `new` that are still to compare */
    bool *is_pointed_at;   /* by old type: through a property that the new build has too */
    crn_dictionary done;   /* what has been compared or noted, in any package */
    crn_arena arena;
    crn_buffer path, text;
} crn_comparison;

/* values.c: whether every value of the old shape loads as the new. The pairs of types and enums that it meets
 * are left in `pairs`. */
crn_judgement crn_judge_shape(crn_comparison *job, const crn_shape *old, const crn_shape *new,
                              crn_liability liability);
/* That a sequence has room for; UINT64_MAX if its file states no limit. */
uint64_t crn_most_elements(const crn_shape *shape);
/* Whether whatever was an `old` is a `new`, where CRN_NONE is any type. */
bool crn_still_is_a(const crn_comparison *job, uint32_t old, uint32_t new);
void crn_meet_pair(crn_comparison *job, crn_met_pair pair);

/* types.c: compares all of `pairs`, and those that they lead to. */
void crn_compare_pairs(crn_comparison *job);
/* True the first time that it is asked about a subject, which is made of up to three names. */
bool crn_first_time(crn_comparison *job, const char *sort, const char *first, const char *second);

#endif
