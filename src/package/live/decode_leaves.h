/* The inner loop of a load: it reads leaves in their usual cases. In any other, the reader is left at the
 * property for the general code, which also says what is wrong with it. */
#ifndef CRN_LIVE_DECODE_LEAVES_H
#define CRN_LIVE_DECODE_LEAVES_H

#include "package/live/decode.h"

/* Reads some of a group's properties into the struct that `frame` is at, and returns those that are left. The
 * first of those has been handed over, or else has set the error. */
uint64_t crn_decode_leaves(crn_decoder *decoder, const crn_leaf_group *group, uint64_t chosen,
                           crn_frame *frame);

/* The same for numbers and pointers in the last few bytes of the records, which that hands over. */
uint64_t crn_decode_last_leaves(crn_decoder *decoder, const crn_leaf_group *group, uint64_t chosen,
                                crn_frame *frame);

/* The object that a reference with this head is the whole of, or CRN_NONE. */
CRN_INLINE uint32_t crn_index_of_head(const crn_decoder *decoder, uint64_t head) {
    return head & ~((uint64_t)UINT32_MAX << 1) ? CRN_NONE
                                               : crn_package_index(decoder->package, (uint32_t)(head >> 1));
}

/* Reads pointers that lie in a row, up to the first that is handed over, and returns how many. */
size_t crn_take_targets(crn_decoder *decoder, const crn_node *node, uint8_t *first, size_t count);

/* A ref or a weak pointer, in any case. */
bool crn_decode_reference(crn_decoder *decoder, const crn_node *node, uint8_t *to, crn_frame *frame);

/* Reads a nested struct's mask and members, or an array's entries, and gives their end. NULL leaves them to
 * the general code, which also serves a game so simple that it does not link this. */
const uint8_t *crn_take_parts(crn_decoder *decoder, const uint8_t *at, const crn_leaf *leaf, uint8_t *to);

#endif
