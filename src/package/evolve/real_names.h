/* The part of a writeback that puts real names back, wherever the game still holds the placeholder that the
 * load gave it. */
#ifndef CRN_EVOLVE_REAL_NAMES_H
#define CRN_EVOLVE_REAL_NAMES_H

#include "package/evolve/writeback_job.h"

extern const crn_real_names crn_real_name_writer;

/* real_archetypes.c */
const crn_value *crn_restore_archetype(crn_writeback *job, crn_source *source, uint32_t index,
                                       const crn_value *difference, crn_ref *archetype);

/* real_instances.c */
const crn_value *crn_keep_own_values(crn_writeback *job, crn_source *source, const struct crn_site *at);

#endif
