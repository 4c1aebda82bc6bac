/* Writing kept unknown data back into a package that has just been captured.
 *
 * The package's schema is extended with what the kept packages have and the game lacks. The game's types and
 * properties keep their indices, so a captured record means the same under both schemas once its chunks are
 * repacked. Each object is then walked beside the record that it was loaded from, and takes that record's
 * unknown values. The objects that only those values reach are copied across as they are found. */
#ifndef CRN_EVOLVE_WRITEBACK_H
#define CRN_EVOLVE_WRITEBACK_H

#include "reflect/walk/walk.h"

/* Takes over the caller's hold on `captured`, which `walk` was written to, and returns one on the package
 * with its unknown data; NULL after a failure. `package` may be NULL. */
crn_blob *crn_write_back_unknown(const crn_walk *walk, const char *package, crn_blob *captured,
                                 crn_span *bytes);

#endif
