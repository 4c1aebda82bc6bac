/* Carries a change from one JSON text to another. `before` and `after` are as Cairn prints the two states,
 * and `original` is the same state as `before` in anyone's layout. Only the bytes of the values that differ
 * are replaced. All three are known to be well formed. */
#ifndef CRN_JSON_PATCH_H
#define CRN_JSON_PATCH_H

#include <cairn/error.h>

#include "base/buffer.h"

typedef struct crn_json_patch {
    crn_span before, after, original;
    /* A plain envelope, whose modules may have been renamed, and whose other keys are one more module. */
    bool is_plain_envelope;
    bool only_scalars; /* fail sooner than add or replace anything else */
    crn_span spelling; /* if it is not null, what to write for any new value */
} crn_json_patch;

/* Fails with CAIRN_ERROR_UNSUPPORTED if the layouts are too far apart, but cannot always tell. */
bool crn_json_apply_patch(const crn_json_patch *patch, crn_buffer *out, cairn_error *error);

bool crn_json_fail_layout(cairn_error *error);

#endif
