/* Loading in place over a class that has managed parts. The old parts move to a stand-in for the length of
 * the load. Whichever state loses is destroyed where the game had it, so that a destructor that reaches back
 * into a root meets the state that it belongs to. */
#ifndef CRN_LIVE_MANAGED_ROOTS_H
#define CRN_LIVE_MANAGED_ROOTS_H

#include "package/live/decode.h"

/* Fills in the `saved` and `empty` of an undo that has its `address` and `type`, and leaves the parts there
 * empty. */
bool crn_set_parts_aside(crn_decoder *decoder, crn_undo *undo);

/* Comes before a failed load's destructors run, so that none follows a pointer that is still waiting. */
void crn_clear_waiting_pointers(const crn_decoder *decoder);

/* Needs the old state in place, and fills the decoder's `resets`. */
bool crn_plan_old_parts(crn_decoder *decoder);
/* Destroys the parts of the state that is in place. It is done once in each attempt. */
void crn_destroy_parts(crn_decoder *decoder);

#endif
