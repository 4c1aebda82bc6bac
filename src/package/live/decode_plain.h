/* The inner loop of a load, for a struct whose plan is simple. */
#ifndef CRN_LIVE_DECODE_PLAIN_H
#define CRN_LIVE_DECODE_PLAIN_H

#include "package/live/decode.h"

/* Reads the fields in `mask` into the struct that `frame` is at. */
bool crn_decode_plain(crn_decoder *decoder, const crn_struct_plan *plan, const uint8_t *mask,
                      crn_frame *frame);

/* Passes over a field that the game does not have, or refuses it. */
bool crn_decode_unknown(crn_decoder *decoder, const crn_struct_plan *plan, const crn_field_plan *field,
                        bool in_file, crn_frame *frame);

#endif
