/* Smart pointers in a save and a load.
 *
 * A load makes an object when its first owner reaches it, and gives it to that owner at once. Later shared
 * owners and weak ones take their share from the first. */
#ifndef CRN_LIVE_SMART_POINTERS_H
#define CRN_LIVE_SMART_POINTERS_H

#include "package/live/decode.h"
#include "package/live/encode_leaves.h"

/* Such an object was not made for a pointer to own. */
static inline bool crn_is_root_in_place(const crn_roots *roots, const uint8_t *object) {
    const crn_live_root *root = CRN_ITEMS(&roots->list, crn_live_root);
    for (size_t left = roots->list.size; left; left -= sizeof *root, root++)
        if (root->address == object && root->in_place)
            return true;
    return false;
}

crn_outcome crn_encode_smart_pointer(crn_encoder *encoder, const crn_node *node, const uint8_t *value,
                                     const uint8_t *base, const crn_frame *frame);
/* For a managed text, a smart pointer and a vector of pointers. */
void crn_add_managed_writers(crn_encoder *encoder);

/* One of those, as any leaf is read. `frame` is at its member. */
const uint8_t *crn_take_managed_leaf(crn_decoder *decoder, const uint8_t *at, const crn_leaf *leaf,
                                     crn_frame *frame);
bool crn_decode_smart_pointer(crn_decoder *decoder, const crn_node *node, crn_ref ref, uint8_t *to,
                              const crn_frame *frame);
/* Sets the weak ones whose targets had not been made when they were read. */
bool crn_join_watchers(crn_decoder *decoder);

#endif
