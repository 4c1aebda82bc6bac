/* Which of one build's types, properties or enum names is which of another's. Loads, merges, diffs, paths and
 * `compat` all ask here, so that they cannot disagree about a rename.
 *
 * Something is the same thing as the first of these that exists on the other side:
 *
 *   1. what has its name
 *   2. what has its name as a former one
 *   3. what has one of its former names, now or formerly, unless its own side has used that name again
 *
 * The third is how an older build reads a newer one's file. */
#ifndef CRN_SCHEMA_MATCHING_H
#define CRN_SCHEMA_MATCHING_H

#include <cairn/error.h>

#include "reflect/schema/schema.h"

/* A view of any array whose items hold a `name` and, right after it, a `was`. */
typedef struct crn_roll {
    const void *first_name;
    size_t stride;
    uint32_t count;
    const crn_dictionary *by_name; /* optional, for speed; it may hold former names too */
} crn_roll;

crn_roll crn_roll_of_types(const crn_schema *schema);
crn_roll crn_roll_of_fields(const crn_type *type);
crn_roll crn_roll_of_enum(const crn_enum *names);

/* Whether `wanted` is the name, or one of the former names in `was`, which may be NULL. */
bool crn_answers_to(const char *name, const char *was, crn_span wanted);

/* The rest give an index, or CRN_NONE. */

/* The item with that name, or else the one that had it. */
uint32_t crn_roll_find(crn_roll roll, crn_span name);

/* The counterpart in `to` of an item of `from`. Several items may share one, as when two enum names merge. */
uint32_t crn_counterpart(crn_roll from, uint32_t index, crn_roll to);

/* The same for what holds a value, and so has one partner at most. It is symmetric. */
uint32_t crn_partner(crn_roll from, uint32_t index, crn_roll to);

static inline uint32_t crn_type_counterpart(const crn_schema *from, uint32_t type, const crn_schema *to) {
    return crn_counterpart(crn_roll_of_types(from), type, crn_roll_of_types(to));
}

static inline uint32_t crn_enum_counterpart(const crn_enum *from, uint32_t name, const crn_enum *to) {
    return crn_counterpart(crn_roll_of_enum(from), name, crn_roll_of_enum(to));
}

static inline uint32_t crn_field_partner(const crn_type *from, uint32_t field, const crn_type *to) {
    return crn_partner(crn_roll_of_fields(from), field, crn_roll_of_fields(to));
}

/* Whether a field is among the words of `retired`, or is the default entry of a map that is. */
bool crn_field_is_retired(const char *retired, const crn_field *field);

/* The one candidate that differs from a name only in letter case. Start from `{.wanted = name}`. */
typedef struct crn_case_match {
    crn_span wanted;
    crn_span found;
    uint32_t index; /* the caller's number for `found` */
    bool is_ambiguous;
} crn_case_match;

void crn_case_match_offer(crn_case_match *match, crn_span candidate, uint32_t index);

static inline bool crn_case_matched(const crn_case_match *match) {
    return match->found.data && !match->is_ambiguous;
}

/* What a person means by a name: crn_roll_find's answer, or else the one item whose name, or failing that
 * whose former name, differs only in letter case. CRN_NONE if there is none. */
uint32_t crn_roll_find_typed(crn_roll roll, crn_span name);

/* Adds the roll's nearest name to an error about `name`. */
void crn_roll_suggest(crn_roll roll, crn_span name, cairn_error *error);

#endif
