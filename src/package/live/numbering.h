/* Gives each object of a walk the serial and the name that it is saved under.
 *
 * A game that frees an object without telling the context leaves its serial and name to the next object at
 * that address, so two objects may claim one. The later claim is the true one, and a save never fails over
 * it. */
#ifndef CRN_LIVE_NUMBERING_H
#define CRN_LIVE_NUMBERING_H

#include "package/live/census.h"

/* Leaves the walk's objects in the order of their serials, so that changing a reference moves no record.
 * `census` is the package's, and may be NULL. */
bool crn_number_objects(crn_walk *walk, const crn_census *census);

/* Takes a name from each object that was given it before another was, with a warning. */
bool crn_drop_repeated_names(const crn_walk *walk);

#endif
