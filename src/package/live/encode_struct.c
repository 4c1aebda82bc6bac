/* Any struct: which of its members exist, and its mask. */
#include "base/error.h"
#include "package/live/encode_anchors.h"
#include "package/live/encode_leaves.h"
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

bool crn_encode_pending(crn_encoder *encoder, const crn_class *type, uint32_t first, bool uses_leaves,
                        crn_frame *frame, crn_member_sets *members) {
    while (members->pending) {
        const unsigned index = crn_lowest_bit(members->pending);
        const crn_outcome outcome = encode_member(encoder, &type->members[first + index], frame);
        if (outcome == CRN_FAILED || !crn_make_room_for_leaves(encoder, type))
            return false;
        members->written |= (uint64_t)(outcome == CRN_CHANGED) << index;
        members->pending &= members->pending - 1;
        if (uses_leaves && members->pending)
            crn_encode_leaves(encoder, type, &type->leaves.groups[first / CRN_GROUP_SIZE], frame->scope.owner,
                              frame->base.owner, members);
    }
    return true;
}

crn_outcome crn_encode_any_struct(crn_encoder *encoder, const crn_class *type, const uint8_t *value,
                                  const uint8_t *base, crn_frame *up, bool in_cell) {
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
    if (!crn_make_room_for_leaves(encoder, type))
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
            crn_choose_arms(type, first, existing, &frame.scope, &frame.base, &members);
        if (uses_leaves)
            crn_encode_leaves(encoder, type, group, value, base, &members);
        if (!crn_encode_pending(encoder, type, first, uses_leaves, &frame, &members))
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
