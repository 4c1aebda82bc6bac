/* The inner loop of a load, for a struct whose plan is simple. */
#ifndef CRN_LIVE_DECODE_UNIFORM_H
#define CRN_LIVE_DECODE_UNIFORM_H

#include "package/live/decode.h"

/* Reads the fields in `mask` into the struct that `frame` is at. */
bool crn_decode_uniform(crn_decoder *decoder, const crn_struct_plan *plan, const uint8_t *mask,
                        crn_frame *frame);

/* What crn_decode_struct does for a whole object. */
CRN_INLINE bool crn_decode_record(crn_decoder *decoder, const crn_struct_plan *plan, uint8_t *object,
                                  const uint8_t *base) {
    if (!plan->simple || decoder->poisons.size)
        return crn_decode_struct(decoder, plan, object, base, NULL, true, NULL);
    crn_frame frame = crn_struct_frame(NULL, object, base);
    const uint8_t *mask = crn_take_mask(&decoder->reader, plan->file->field_count);
    return mask ? crn_decode_uniform(decoder, plan, mask, &frame) : crn_malformed(decoder, NULL);
}

/* Passes over a field that the game does not have, or refuses it. */
bool crn_decode_unknown(crn_decoder *decoder, const crn_struct_plan *plan, const crn_field_plan *field,
                        bool in_file, crn_frame *frame);

#endif
