/* A file says which of its properties are differences from a baseline, in facts of its schema. */
#ifndef CRN_LIVE_BASELINE_FACTS_H
#define CRN_LIVE_BASELINE_FACTS_H

#include "reflect/types/closure.h"

/* Brings those facts up to date with what the context remembers, and the lengths of nameless tables, and the
 * schema's bytes with them. */
bool crn_state_baselines(cairn_context *context, crn_closure *closure, cairn_error *error);

/* The part of that for arrays that exist before a load. */
void crn_restate_stamps(const cairn_context *context, crn_closure *closure, cairn_error *error);

/* Fills the closure's `schema_bytes`, which are empty, and hashes them. */
bool crn_store_schema(crn_closure *closure, cairn_error *error);

#endif
