/* A struct: which of its members exist, and its mask. */
#include "base/error.h"
#include "package/live/encode_anchors.h"
#include "package/live/encode_leaves.h"
#include "reflect/types/arms.h"
#include "reflect/types/callbacks.h"

/* An arm that the baseline does not have is always written. So is one that a callback selects, because a load
 * cannot ask the callback until it has read everything. A type's defaults have no such arms: the callback may
 * look at outer structs, and they have none. */
static crn_outcome encode_arm(crn_encoder *encoder, const crn_member *member, const uint8_t *value,
                              const uint8_t *base, crn_frame *frame) {
    const bool inherits = encoder->walk && !member->options.when && crn_arm_is_active(member, &frame->base);
    const crn_outcome outcome = crn_encode_value(
        encoder, member->node, value, inherits ? base : crn_blank_of(encoder, member->node), frame);
    const bool is_needed =
        outcome == CRN_SAME && (!inherits || crn_is_pinned(encoder, value, member->node->size));
    return is_needed ? CRN_CHANGED : outcome;
}

/* What is the same is not left in the output. */
static CRN_NOINLINE crn_outcome encode_member(crn_encoder *encoder, const crn_member *member,
                                              crn_frame *frame) {
    const size_t start = encoder->out->size;
    const uint8_t *value = (const uint8_t *)frame->scope.owner + member->offset;
    const uint8_t *base = (const uint8_t *)frame->base.owner + member->offset;
    frame->member = member;
    const crn_outcome outcome = member->is_arm ? encode_arm(encoder, member, value, base, frame)
                                               : crn_encode_value(encoder, member->node, value, base, frame);
    if (outcome != CRN_SAME || (member->options.always && encoder->walk))
        return outcome == CRN_FAILED ? CRN_FAILED : CRN_CHANGED;
    crn_take_back(encoder, start);
    return CRN_SAME;
}

/* The reasons, other than its tags, that a struct may lack members. */
typedef struct struct_gaps {
    const bool *left_out; /* by a filter; may be NULL */
    bool is_vacant;
    bool in_cell;
} struct_gaps;

static CRN_NOINLINE uint64_t members_that_remain(const crn_encoder *encoder, const crn_class *type,
                                                 uint32_t first, struct_gaps gaps, const crn_frame *frame) {
    const crn_leaf_group *group = &type->leaves.groups[first / CRN_GROUP_SIZE];
    const uint8_t *value = frame->scope.owner;
    const bool keeps_marks = gaps.is_vacant && !crn_is_vacant(type, frame->base.owner);
    uint64_t remaining = gaps.is_vacant && !keeps_marks ? group->when_vacant : group->all;
    for (uint64_t left = remaining; left; left &= left - 1) {
        const uint32_t index = first + crn_lowest_bit(left);
        const crn_member *member = &type->members[index];
        if ((gaps.left_out && gaps.left_out[index]) ||
            (gaps.in_cell && crn_cell_holds(member->node, value + member->offset)) ||
            (member->options.when && !encoder->walk) ||
            (keeps_marks && !member->options.when_vacant &&
             !crn_keeps_vacant(member, value, frame->base.owner)))
            remaining ^= left & (0 - left);
    }
    return remaining;
}

/* Leaves only the arms that are in use among `existing`, and makes the new ones pending. */
CRN_INLINE void choose_arms(const crn_class *type, uint32_t first, uint64_t existing,
                            const cairn_scope *scope, const cairn_scope *base, crn_member_sets *members) {
    const crn_leaf_group *group = &type->leaves.groups[first / CRN_GROUP_SIZE];
    const uint64_t arms = group->arms & existing;
    const uint64_t active = crn_active_arms(type, first, arms, scope);
    members->new_arms = active & ~crn_active_arms(type, first, active & group->tagged_arms, base);
    members->pending = (members->pending & ~(arms ^ active)) | members->new_arms;
}

CRN_INLINE bool make_room_for_leaves(const crn_encoder *encoder, const crn_class *type) {
    return (crn_reserve(encoder->out, type->leaves.room) && !encoder->out->failed) ||
           crn_fail_memory(encoder->error);
}

/* Takes the first pending member the general way, and goes on with the rest. */
static CRN_NOINLINE bool encode_pending(crn_encoder *encoder, const crn_class *type, uint32_t first,
                                        bool uses_leaves, crn_frame *frame, crn_member_sets *members) {
    while (members->pending) {
        const unsigned index = crn_lowest_bit(members->pending);
        const crn_outcome outcome = encode_member(encoder, &type->members[first + index], frame);
        if (outcome == CRN_FAILED || !make_room_for_leaves(encoder, type))
            return false;
        members->written |= (uint64_t)(outcome == CRN_CHANGED) << index;
        members->pending &= members->pending - 1;
        if (uses_leaves && members->pending)
            crn_encode_leaves(encoder, type, &type->leaves.groups[first / CRN_GROUP_SIZE], frame->scope.owner,
                              frame->base.owner, members);
    }
    return true;
}

static CRN_NOINLINE crn_outcome encode_any_struct(crn_encoder *encoder, const crn_class *type,
                                                  const uint8_t *value, const uint8_t *base, crn_frame *up,
                                                  bool in_cell) {
    crn_frame frame = crn_struct_frame(up, value, base);
    const uint32_t limit = encoder->context->host.limits.depth;
    if (frame.depth > limit)
        return crn_fail_too_deep(encoder->context, encoder->error), CRN_FAILED;
    const crn_walk *walk = encoder->walk;
    const bool is_filtered = walk && walk->visitor.left_out;
    const struct_gaps gaps = {is_filtered ? crn_left_out_of(&walk->visitor, type, value) : NULL,
                              walk && crn_is_vacant(type, value), in_cell};
    const uint8_t *entry =
        type->options.baseline && walk && !in_cell && !gaps.is_vacant ? crn_call_baseline(type, value) : NULL;
    if (entry)
        frame.base.owner = base = entry;
    if (is_filtered && encoder->review && !crn_review_filtered(encoder->review, walk, type, &frame))
        return CRN_FAILED;
    const bool uses_leaves = walk && !is_filtered && !(type->has_arms && encoder->pins_are_fixed) &&
                             limit - frame.depth >= type->leaves.depth;
    const bool has_gaps = !uses_leaves || gaps.is_vacant || in_cell;

    crn_buffer *out = encoder->out;
    if (!make_room_for_leaves(encoder, type))
        return CRN_FAILED;
    const size_t start = out->size;
    size_t mask_at = start;
    out->data[mask_at] = 0;
    out->size += crn_mask_size(type->member_count);
    uint64_t any_written = 0;
    for (uint32_t first = 0; first < type->member_count; first += CRN_GROUP_SIZE) {
        const crn_leaf_group *group = &type->leaves.groups[first / CRN_GROUP_SIZE];
        const uint64_t existing =
            has_gaps ? members_that_remain(encoder, type, first, gaps, &frame) : group->all;
        crn_member_sets members = {existing, 0, 0};
        if (uses_leaves)
            members.pending &= crn_unlike_leaves(group, value, base, base == type->defaults);
        if (group->arms)
            choose_arms(type, first, existing, &frame.scope, &frame.base, &members);
        if (uses_leaves)
            crn_encode_leaves(encoder, type, group, value, base, &members);
        if (!encode_pending(encoder, type, first, uses_leaves, &frame, &members))
            return CRN_FAILED;
        crn_store_mask(out->data + mask_at, group, members.written);
        mask_at += group->mask_size;
        any_written |= members.written;
    }
    if (!any_written && !entry)
        return CRN_SAME;
    const bool may_be_edited =
        walk && (encoder->inherits || encoder->has_instanced) && base != type->defaults;
    const bool needs_anchors = type->has_dependents && !in_cell && may_be_edited;
    return !needs_anchors || crn_anchor_struct(encoder, type, start, &frame) ? CRN_CHANGED : CRN_FAILED;
}

/* Whether it has one group, with every member or tagged arm there, and nothing to do before or after. */
CRN_INLINE bool is_usual_struct(const crn_encoder *encoder, const crn_class *type, const uint8_t *value,
                                const crn_frame *up) {
    if (!type->leaves.is_one_pass || !encoder->walk || encoder->walk->visitor.left_out)
        return false;
    if (encoder->pins_are_fixed || (type->has_dependents && (encoder->inherits || encoder->has_instanced)))
        return false;
    return (up ? up->depth : 0) + type->leaves.depth < encoder->context->host.limits.depth &&
           !crn_is_vacant(type, value);
}

crn_outcome crn_encode_struct(crn_encoder *encoder, const crn_class *type, const uint8_t *value,
                              const uint8_t *base, crn_frame *up, bool in_cell) {
    if (in_cell || !is_usual_struct(encoder, type, value, up))
        return encode_any_struct(encoder, type, value, base, up, in_cell);
    const crn_leaf_group *group = type->leaves.groups;
    crn_buffer *out = encoder->out;
    if (!make_room_for_leaves(encoder, type))
        return CRN_FAILED;
    const size_t start = out->size;
    out->size += group->mask_size;
    crn_member_sets members = {crn_unlike_leaves(group, value, base, base == type->defaults), 0, 0};
    if (group->arms)
        choose_arms(type, 0, group->all, &(cairn_scope){value, NULL}, &(cairn_scope){base, NULL}, &members);
    crn_encode_leaves(encoder, type, group, value, base, &members);
    if (members.pending) {
        crn_frame frame = crn_struct_frame(up, value, base);
        if (!encode_pending(encoder, type, 0, true, &frame, &members))
            return CRN_FAILED;
    }
    crn_store_mask(out->data + start, group, members.written);
    return members.written ? CRN_CHANGED : CRN_SAME;
}
