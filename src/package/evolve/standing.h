/* How far the build that wrote a file, and the one that reads it, know a property or what a path leads to. */
#ifndef CRN_EVOLVE_STANDING_H
#define CRN_EVOLVE_STANDING_H

#include "package/evolve/plan.h"

typedef enum crn_standing {
    CRN_STANDING_KNOWN,    /* to both */
    CRN_STANDING_DOUBTFUL, /* known, but it was carried once, and may still be stale inside unknown data */
    CRN_STANDING_CARRIED,  /* the writer only kept it, so it may not agree with what the writer changed */
    CRN_STANDING_NEW,      /* the file does not have it */
    CRN_STANDING_UNKNOWN,  /* to the reader, which keeps it */
    CRN_STANDING_RETIRED
} crn_standing;

/* One of the first four. */
crn_standing crn_standing_of_member(const crn_plan *plan, const crn_member *member);

/* Of a path into an object of the file's `type`. One that the file's own types do not explain counts as
 * known. `respelled`, unless it is NULL, gets the path in the game's names, which only the file may connect
 * with a newer build's. False if out of memory. */
bool crn_standing_of_path(const crn_plan *plan, uint32_t type, crn_span path, crn_standing *standing,
                          crn_buffer *respelled);

#endif
