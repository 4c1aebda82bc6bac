/* Keeps an unknown arm or list in step with the tag or the length that the game has changed.
 *
 * The load that knows the property would drop what disagrees too. But by then a list that has shrunk may have
 * grown again, and its old elements would pass for new ones. */
#ifndef CRN_EVOLVE_WRITEBACK_STALE_H
#define CRN_EVOLVE_WRITEBACK_STALE_H

#include "package/evolve/writeback_carry.h"

/* As crn_carry_field, for a field that `plan` has no member for. */
void crn_carry_unknown_field(crn_writeback *job, crn_source *source, const crn_struct_plan *plan,
                             const crn_site *at, const crn_field *field, const crn_value *kept,
                             crn_value *result);

/* Ties an unknown list to a known one that shares its length. Gives it with its elements where the game has
 * put the other's, or NULL if they have not moved. */
typedef struct crn_stale_check crn_stale_check;
const crn_value *crn_follow_partner(const crn_stale_check *check, const crn_field *unknown,
                                    uint32_t unknown_place, const crn_value *kept);

#endif
