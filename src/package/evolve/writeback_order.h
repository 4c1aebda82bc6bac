/* Which element of a kept list each of the game's now is.
 *
 * The entries of a map go by their keys. Other elements stay where they were, unless the game has only
 * removed, inserted or reordered some: then they go by all that it knows of them. */
#ifndef CRN_EVOLVE_WRITEBACK_ORDER_H
#define CRN_EVOLVE_WRITEBACK_ORDER_H

#include "package/evolve/writeback_job.h"

/* For each element of the widened `difference`, of the shape `shape`, its index in the full value `kept` or
 * CRN_NONE. NULL if each is where it was, and after a failure. */
const uint32_t *crn_find_old_places(crn_writeback *job, crn_source *source, const crn_value_plan *plan,
                                    const crn_value *kept, const crn_shape *shape,
                                    const crn_value *difference);

/* The field of the file that is the key of a map's entries, or NULL if `map` is no map. */
const crn_field_plan *crn_key_of_entries(const crn_value_plan *map);

#endif
