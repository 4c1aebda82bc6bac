/* The members of a loaded struct that own memory, when its record omits them. */
#ifndef CRN_LIVE_DECODE_OWNERS_H
#define CRN_LIVE_DECODE_OWNERS_H

#include "package/live/decode.h"

/* Gives a CRN_LEAF_STRING of the struct at `to` a copy of a text. */
bool crn_make_owned_string(crn_decoder *decoder, const crn_leaf *leaf, crn_span text, uint8_t *to);

/* Gives the struct its own copy of what its baseline owns, for each such member that `mask` omits. */
bool crn_inherit_owned(crn_decoder *decoder, const crn_struct_plan *plan, const uint8_t *mask,
                       crn_frame *frame);

/* The same where the baseline is the defaults, for some of a plan's `default_strings`. */
bool crn_copy_default_strings(crn_decoder *decoder, const crn_struct_plan *plan, uint64_t absent,
                              uint8_t *to);

#endif
