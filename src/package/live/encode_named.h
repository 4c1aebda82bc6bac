/* Sequences that are saved by name, and those that the game has before a load. */
#ifndef CRN_LIVE_ENCODE_NAMED_H
#define CRN_LIVE_ENCODE_NAMED_H

#include "package/live/encode.h"

/* For a node of the kind CRN_MAP that is not an existing one. */
crn_outcome crn_encode_named(crn_encoder *encoder, const crn_view *view, const uint8_t *base, crn_frame *up);

/* For a table's state or an existing array. */
crn_outcome crn_encode_existing(crn_encoder *encoder, const crn_view *view, const uint8_t *value,
                                crn_frame *up);

/* Whether an index that equals its baseline's may be omitted. A type's defaults hold a position and not a
 * row, so it may only where the baseline is data that moves with the table. */
bool crn_may_inherit_index(const crn_encoder *encoder, const crn_frame *frame);

#endif
