/* Pointers into a struct follow what its migration moves.
 *
 * Once a package has been migrated, each path that a pointer holds is taken down the old value. On the way
 * back up, the steps of each struct run once more, and their moves are applied to the rest of the path. */
#ifndef CRN_EVOLVE_MIGRATION_TRAILS_H
#define CRN_EVOLVE_MIGRATION_TRAILS_H

#include "package/evolve/migrate.h"

/* Takes over the hold on `migrated`, and returns one on the package with its pointers' new paths; NULL after
 * a failure. */
crn_blob *crn_redirect_moved(crn_migrator *job, crn_blob *migrated, crn_span *bytes);

#endif
