/* Which properties make others valid: an arm needs its tag, and a list its length. */
#ifndef CRN_TYPES_DEPENDENCE_H
#define CRN_TYPES_DEPENDENCE_H

#include "reflect/types/class.h"

/* The property that is a tag or a length, or NULL if that member is not one by itself. */
const crn_member *crn_property_of_number(const crn_class *type, size_t offset, crn_number number);

/* Whether `basis` is the tag of `member`, or a length of something in it. */
bool crn_depends_on(const crn_member *member, const crn_member *basis);

/* Whether two properties of one struct have a bit in common. */
bool crn_share_bits(const crn_member *a, const crn_member *b);

bool crn_has_dependents(const crn_class *type);

#endif
