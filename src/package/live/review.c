#include "package/live/review.h"

#include "base/error.h"

void crn_review_open(crn_review *review, cairn_context *context, cairn_error *error) {
    const cairn_allocator *allocator = &context->host.allocator;
    const crn_map map = {.allocator = allocator};
    *review = (crn_review){.context = context,
                           .error = error,
                           .omissions = {map, map, map, {.allocator = allocator}},
                           .outer = context->omissions,
                           .doomed = {.allocator = allocator},
                           .shadows = {.allocator = allocator},
                           .warned = map};
    context->omissions = NULL;
}

void crn_review_close(crn_review *review) {
    review->context->omissions = review->outer;
    crn_review_drop_shadows(review);
    crn_map_free(&review->omissions.entries);
    crn_map_free(&review->omissions.listings);
    crn_map_free(&review->omissions.members);
    crn_arena_free(&review->omissions.arena);
    crn_buffer_free(&review->doomed);
    crn_map_free(&review->warned);
}

bool crn_review_again(crn_review *review) {
    if (!review->has_new_omissions || review->error->code == CAIRN_ERROR_MEMORY)
        return false;
    crn_error_clear(review->error);
    for (size_t i = 0; i < CRN_LENGTH(&review->doomed, const uint8_t *); i++)
        if (!crn_map_put(&review->omissions.entries,
                         (uintptr_t)CRN_ITEMS(&review->doomed, const uint8_t *)[i], 0))
            return crn_fail_memory(review->error);
    crn_buffer_clear(&review->doomed);
    crn_map_clear(&review->omissions.listings);
    crn_review_drop_shadows(review);
    review->has_new_omissions = false;
    review->sequence_bytes = review->grid_bytes = review->collisions = 0;
    review->context->omissions = &review->omissions;
    return true;
}

bool crn_review_prepare_walk(const crn_review *review, crn_walk *walk) {
    if (!review->omissions.members.count)
        return true;
    /* A table, even an empty one, takes every struct off the paths that assume that it has all its members.
     */
    walk->visitor.left_out = CRN_NEW(&walk->arena, const bool *, crn_class_count(review->context));
    return walk->visitor.left_out || crn_fail_memory(review->error);
}

/* The entry of a map in whose key `frame` is, or NULL. */
static const uint8_t *entry_with_key_at(const uint8_t *slot, const crn_frame *frame) {
    if (frame->sequence && crn_has_keys(frame->sequence))
        return slot;
    for (; frame->up; frame = frame->up) {
        const crn_node *sequence = frame->up->sequence;
        if (!frame->sequence && sequence && crn_has_keys(sequence) && crn_is_in_key(sequence, frame->member))
            return frame->scope.owner;
    }
    return NULL;
}

bool crn_review_lost_pointer(crn_review *review, const crn_walk *walk, const uint8_t *slot,
                             const crn_frame *frame) {
    const uint8_t *entry = entry_with_key_at(slot, frame);
    if (!entry)
        return crn_review_callbacks_without(review, walk, slot, frame);
    review->has_new_omissions = true;
    crn_put(&review->doomed, (const void *)&entry, sizeof entry);
    return !review->doomed.failed || crn_fail_memory(review->error);
}

void crn_review_coded(crn_review *review, const crn_node *node, const cairn_plain *coded) {
    const bool is_zero = node->kind == CRN_I64 ? !coded->integer
                         : node->kind == CRN_F64
                             ? crn_is_zero((const uint8_t *)&coded->real, sizeof coded->real)
                             : !coded->text;
    if (!is_zero || crn_map_get(&review->warned, (uintptr_t)node) != CRN_ABSENT)
        return;
    (void)crn_map_put(&review->warned, (uintptr_t)node, 0); /* without memory, the warning only repeats */
    cairn_error warning;
    crn_error_set(
        crn_error_clear(&warning), CAIRN_ERROR_RANGE,
        "its codec gives %s for a member that is not zero, so it will load as zero bytes and not be "
        "decoded; %s",
        node->kind <= CRN_F64 ? "0" : "no text",
        node->kind <= CRN_F64 ? "number such values from 1" : "give \"\" for an empty text");
    crn_error_prepend_path(&warning, "%s.%s", node->member->owner->options.name, node->member->options.name);
    crn_warn(&review->context->host, &warning);
}
