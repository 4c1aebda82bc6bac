/* From a live graph to a package: walk it, number its objects, and write a record for each. */
#ifndef CRN_LIVE_CAPTURE_H
#define CRN_LIVE_CAPTURE_H

#include <cairn/save.h>

#include "reflect/types/closure.h"

/* Returns the package's bytes in a blob that the caller releases. An `anonymous` capture neither uses nor
 * changes what the context remembers: its serials are the order of discovery. `options` may be NULL. */
crn_blob *crn_capture(cairn_context *context, const crn_roots *roots, const cairn_save_options *options,
                      bool anonymous, crn_span *bytes, cairn_error *error);

#endif
