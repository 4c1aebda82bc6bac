/* The inner loop of a save: it writes leaves in their usual cases, and reports no errors. Any other case is
 * handed over to the general code, which also says what is wrong with it. */
#ifndef CRN_LIVE_ENCODE_LEAVES_H
#define CRN_LIVE_ENCODE_LEAVES_H

#include "package/live/encode.h"

/* Sets of one group's members. */
typedef struct crn_member_sets {
    uint64_t pending;  /* that may differ from their baselines, and have not had their turn */
    uint64_t new_arms; /* that the baseline lacks */
    uint64_t written;
} crn_member_sets;

/* The leaves of a group that may have to be written. */
CRN_INLINE uint64_t crn_unlike_leaves(const crn_leaf_group *group, const uint8_t *value, const uint8_t *base,
                                      bool is_default) {
    uint64_t unlike = 0;
    CRN_PARTLY_UNROLLED
    for (const crn_leaf *leaf = group->leaves + group->compared; leaf != group->leaves;) {
        const crn_window *window = &(--leaf)->window;
        const uint64_t difference = crn_window_word(value, window) ^ crn_window_word(base, window);
        unlike = 2 * unlike + ((difference & window->bits) != 0);
    }
    return unlike | (is_default ? group->unsettled_by_defaults : group->unsettled);
}

/* Most masks have one byte or two. */
CRN_INLINE void crn_store_mask(uint8_t *mask, const crn_leaf_group *group, uint64_t written) {
    const uint32_t last = group->mask_size - 1;
    mask[0] = (uint8_t)written;
    mask[last] = (uint8_t)(written >> 8 * last);
    for (uint32_t i = 1; i < last; i++)
        mask[i] = (uint8_t)(written >> 8 * i);
}

/* Writes pending members of a struct, up to the first that is handed over. The output
 * must have the room that the class's leaves ask for, and has it afterwards unless it has failed. */
void crn_encode_leaves(crn_encoder *encoder, const crn_class *type, const crn_leaf_group *group,
                       const uint8_t *value, const uint8_t *base, crn_member_sets *members);

#endif
