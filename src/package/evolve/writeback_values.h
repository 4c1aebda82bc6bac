/* Adding unknown values to the records of a writeback. */
#ifndef CRN_EVOLVE_WRITEBACK_VALUES_H
#define CRN_EVOLVE_WRITEBACK_VALUES_H

#include "package/evolve/writeback_carry.h"

/* Adds what is unknown in the full value `kept` to the widened `difference` of the game's `object`. */
const crn_value *crn_write_back_object(crn_writeback *job, crn_source *source, const crn_struct_plan *plan,
                                       const uint8_t *object, const crn_value *kept,
                                       const crn_value *baseline, const crn_value *difference);

/* The same for an array, a list or a grid in it. */
const crn_value *crn_write_back_sequence(crn_writeback *job, crn_source *source, const crn_site *at);
/* The same for a sequence whose elements have names. */
const crn_value *crn_write_back_map(crn_writeback *job, crn_source *source, const crn_site *at,
                                    const crn_view *view);

#endif
