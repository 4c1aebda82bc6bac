/* Putting unknown objects back into the linked lists that a load closed up.
 *
 * They stay with their list's head. Each goes after the nearest of its old predecessors that is still in that
 * list, or else first. */
#ifndef CRN_EVOLVE_WRITEBACK_CHAINS_H
#define CRN_EVOLVE_WRITEBACK_CHAINS_H

#include "package/evolve/writeback_job.h"

/* Finds the chains of a source. False after a failure. */
bool crn_open_chains(crn_writeback *job, crn_source *source);

/* What a link of a kept list is to hold, where the game now has `ref`. Meeting a head joins its list. */
crn_ref crn_relink(crn_writeback *job, crn_source *source, const crn_chain_link *link, crn_ref ref);
/* Joins the rings, and the lists whose heads the game does not know. */
void crn_join_headless(crn_writeback *job, crn_source *source);

/* The difference of an object in the new package, with the links that joining has given it. */
const crn_value *crn_with_new_links(crn_writeback *job, crn_object object, const crn_value *difference);

#endif
