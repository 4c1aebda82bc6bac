/* Unknown data between a load and the next save.
 *
 * A load that meets some keeps a copy of the whole package, and notes on each object that it made where in
 * that copy the object came from. Each note holds the copy, so it goes with the last of them. */
#ifndef CRN_EVOLVE_KEPT_H
#define CRN_EVOLVE_KEPT_H

#include "package/live/restore.h"

/* What a note's `origin` holds. */
typedef struct crn_kept {
    crn_span bytes;
    const uint8_t *was_made;   /* by object */
    const uint8_t *is_unknown; /* by root */
} crn_kept;

crn_kept crn_kept_of(crn_blob *origin);

/* While the load can still fail: sets `load->kept` if there is something to keep. */
bool crn_reserve_kept(crn_load *load);
/* Once it cannot, and its objects have their notes. */
void crn_commit_kept(const crn_load *load);

/* The kept package whose unknown roots were last loaded beside a root of this name, or NULL. It is for games
 * that build their roots anew for each save. */
crn_blob *crn_kept_beside(const cairn_context *context, const char *package, const crn_live_root *root);

#endif
