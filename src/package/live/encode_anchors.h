/* Keeps a difference valid when its archetype is edited.
 *
 * A changed arm or element is written with its tag or its count, and a changed tag with its arm. An arm or a
 * list that something points into is written even if it is unchanged, and the list whole. */
#ifndef CRN_LIVE_ENCODE_ANCHORS_H
#define CRN_LIVE_ENCODE_ANCHORS_H

#include "package/live/encode.h"

/* Adds what is lacking to the struct that `frame` is at, which has just been written from `start` on. */
bool crn_anchor_struct(crn_encoder *encoder, const crn_class *type, size_t start, crn_frame *frame);

/* Whether some targets in the region may have to be noted. */
bool crn_may_pin(const crn_encoder *encoder, const crn_region *region);
/* Notes a pointer's target, if an edit could take it away. */
bool crn_pin_target(crn_encoder *encoder, const crn_region *region, const uint8_t *target);
/* Makes the targets that have been noted count. The records must then be written again. */
bool crn_fix_pins(crn_encoder *encoder);
/* Whether one of them is in the elements of a view, or in some bytes. */
bool crn_view_is_pinned(const crn_encoder *encoder, const crn_view *view);
bool crn_is_pinned(const crn_encoder *encoder, const uint8_t *start, size_t size);

#endif
