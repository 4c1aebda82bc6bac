/* The inner loop of a save: it writes leaves in their usual cases, and reports no errors. Any other case is
 * handed over to the general code, which also says what is wrong with it. */
#ifndef CRN_LIVE_ENCODE_LEAVES_H
#define CRN_LIVE_ENCODE_LEAVES_H

#include "base/error.h"
#include "package/live/encode.h"
#include "reflect/types/arms.h"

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
    for (const crn_leaf *end = group->leaves + group->compared; end != group->leaves; end -= 2) {
        unlike = 2 * unlike + crn_window_differs(&end[-1].window, value, base);
        unlike = 2 * unlike + crn_window_differs(&end[-2].window, value, base);
    }
    return (unlike & group->all) | (is_default ? group->unsettled_by_defaults : group->unsettled);
}

CRN_INLINE void crn_store_mask(uint8_t *mask, const crn_leaf_group *group, uint64_t written) {
    const uint32_t size = group->mask_size;
    mask[0] = (uint8_t)written;
    for (uint32_t i = 1; i < size; i++)
        mask[i] = (uint8_t)(written >>= 8);
}

/* Leaves only the arms that are in use among `existing`, and makes the new ones pending. */
CRN_INLINE void crn_choose_arms(const crn_class *type, uint32_t first, uint64_t existing,
                                const cairn_scope *scope, const cairn_scope *base, crn_member_sets *members) {
    const crn_leaf_group *group = &type->leaves.groups[first / CRN_GROUP_SIZE];
    const uint64_t arms = group->arms & existing;
    const uint64_t active = crn_active_arms(type, first, arms, scope);
    members->new_arms = active & ~crn_active_arms(type, first, active & group->tagged_arms, base);
    members->pending = (members->pending & ~(arms ^ active)) | members->new_arms;
}

CRN_INLINE bool crn_make_room_for_leaves(const crn_encoder *encoder, const crn_class *type) {
    return (crn_reserve(encoder->out, type->leaves.room) && !encoder->out->failed) ||
           crn_fail_memory(encoder->error);
}

/* Comes before each pass over a walk's objects. */
void crn_prepare_leaves(crn_encoder *encoder);
/* These are features: without them, such leaves are handed over. */
void crn_add_part_writers(crn_leaf_writer *writers);
void crn_add_pointer_writers(crn_leaf_writer *writers);

/* Writes pending members of a struct, up to the first that is handed over. The output
 * must have the room that the class's leaves ask for, and has it afterwards unless it has failed. */
void crn_encode_leaves(crn_encoder *encoder, const crn_class *type, const crn_leaf_group *group,
                       const uint8_t *value, const uint8_t *base, crn_member_sets *members);

/* encode_struct.c: crn_encode_struct in any case; and the first pending member the general way, followed by
 * the rest. */
crn_outcome crn_encode_any_struct(crn_encoder *encoder, const crn_class *type, const uint8_t *value,
                                  const uint8_t *base, crn_frame *up, bool in_cell);
bool crn_encode_pending(crn_encoder *encoder, const crn_class *type, uint32_t first, bool uses_leaves,
                        crn_frame *frame, crn_member_sets *members);

/* ---- For the writers of leaves. Each returns where its bytes end, `at` itself for a leaf that equals its
 * baseline, or NULL to hand the member over. ---- */

/* Offsets count from these, however deep a leaf lies. */
typedef struct crn_leaf_source {
    crn_encoder *encoder;
    const uint8_t *value;
    const uint8_t *base;
    bool is_default; /* `base` is the class's defaults */
} crn_leaf_source;

/* Whether, unless it is vacant, it has one group, with every member or tagged arm there, and nothing to do
 * before or after. */
CRN_INLINE bool crn_is_usual_class(const crn_encoder *encoder, const crn_class *type, const crn_frame *up) {
    if (!type->leaves.is_one_pass || (type->has_dependents && (encoder->inherits || encoder->has_instanced)))
        return false;
    return (up ? up->depth : 0) + type->leaves.depth < encoder->usual_depth;
}

/* crn_encode_struct for one of such a class that is not vacant. */
crn_outcome crn_encode_usual_struct(const crn_leaf_source *from, const crn_class *type, crn_frame *up);

CRN_INLINE uint8_t *crn_put_small_varint(uint8_t *at, unsigned number) {
    *at = (uint8_t)(2 * number + 1);
    return at + 1;
}

CRN_INLINE uint8_t *crn_put_string_bytes(uint8_t *at, const void *text, size_t size) {
    at += crn_store_varint(at, (uint64_t)size + 1);
    return (uint8_t *)memcpy(at, text, size) + size;
}

/* For a member whose size varies, which starts at the output's end: makes room for it and for all the leaves,
 * and returns where it starts now. */
CRN_INLINE uint8_t *crn_make_room_for_member(crn_buffer *out, const crn_leaf *leaf, size_t size) {
    return crn_reserve(out, size + leaf->node->member->owner->leaves.room) ? out->data + out->size : NULL;
}

CRN_INLINE uint8_t *crn_put_serial(uint8_t *at, uint32_t serial) {
    /* In a package, nearly all have one byte, or nearly none. */
    return CRN_TAKES_SHORTCUTS && serial < 64 ? crn_put_small_varint(at, 2 * serial)
                                              : at + crn_store_varint(at, 2 * (uint64_t)serial);
}

/* For a whole object, or an element of the array where the last such pointer led. */
uint8_t *crn_put_target(uint8_t *at, const crn_encoder *encoder, const uint8_t *target,
                        const crn_class *type);

#endif
