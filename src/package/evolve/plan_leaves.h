/* The game's leaves in the order of a file's properties, for the inner loop of a load. */
#ifndef CRN_EVOLVE_PLAN_LEAVES_H
#define CRN_EVOLVE_PLAN_LEAVES_H

#include "package/evolve/plan.h"

/* Once every struct of the plan has its fields paired. False if out of memory. */
bool crn_plan_leaves(crn_arena *arena, crn_struct_plan *plan);

#endif
