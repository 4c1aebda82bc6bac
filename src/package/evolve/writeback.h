/* Writing kept unknown data back into a package that has just been captured.
 *
 * The package's schema is extended with what the kept packages have and the game lacks. The game's types and
 * properties keep their indices, so a captured record means the same under both schemas once its chunks are
 * repacked. Each object is then walked beside the record that it was loaded from, and takes that record's
 * unknown values. The objects that only those values reach are copied across as they are found. */
#ifndef CRN_EVOLVE_WRITEBACK_H
#define CRN_EVOLVE_WRITEBACK_H

#include "reflect/walk/walk.h"

/* What writes back the real names behind placeholders; see real_names.h. */
typedef struct crn_real_names crn_real_names;

typedef struct crn_writeback_request {
    const crn_walk *walk;
    const char *package;              /* may be NULL */
    const crn_real_names *real_names; /* NULL if the game has no rules for missing content */
    /* The same capture with nothing left to archetypes; null unless some object lacks its own. */
    crn_span uninherited;
} crn_writeback_request;

/* Takes over the caller's hold on `captured`, which the walk was written to, and returns one on the package
 * with its unknown data; NULL after a failure. */
crn_blob *crn_write_back_unknown(const crn_writeback_request *request, crn_blob *captured, crn_span *bytes);

#endif
