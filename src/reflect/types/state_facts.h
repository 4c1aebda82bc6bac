/* The facts that a game's descriptions put in its schema. */
#ifndef CRN_TYPES_STATE_FACTS_H
#define CRN_TYPES_STATE_FACTS_H

#include "reflect/types/closure.h"

/* Fills in the facts of the closure's types and properties, and of `roots`, which may be NULL. False if out
 * of memory. */
bool crn_state_facts(crn_closure *closure, const crn_roots *roots);

/* Whether the closure says of roots just what crn_state_facts would say of these, where that matters. */
bool crn_states_these_roots(const crn_closure *closure, const crn_roots *roots);

#endif
