/* The length members and callbacks of new sequences: each is either set, or checked in the end. */
#include <inttypes.h>

#include "base/remarks.h"
#include "reflect/memory/allocate.h"

const cairn_scope *crn_keep_scope(crn_allocation_log *allocations, crn_frame *frame) {
    if (frame->sequence)
        return crn_keep_scope(allocations, frame->up);
    if (frame->kept)
        return frame->kept;
    const cairn_scope *outer = frame->up ? crn_keep_scope(allocations, frame->up) : frame->scope.outer;
    cairn_scope *kept = outer || !frame->up ? CRN_NEW(&allocations->arena, cairn_scope, 1) : NULL;
    if (kept)
        *kept = (cairn_scope){frame->scope.owner, outer};
    else
        (void)crn_fail_memory(allocations->error);
    return frame->kept = kept;
}

static bool disagrees(const crn_allocation_log *allocations, uint64_t made, uint64_t stated) {
    return crn_fail(allocations->error, CAIRN_ERROR_RANGE,
                    "it has %" PRIu64 " elements where its length says %" PRId64, made, (int64_t)stated);
}

bool crn_apply_extent(const crn_allocation_log *allocations, const cairn_extent *extent, uint64_t value,
                      const crn_frame *frame, bool *check) {
    if (!extent)
        return true;
    *check |= extent->computed || extent->described || (extent->shared && extent->number.size);
    if (!extent->number.size)
        return extent->computed || value == crn_extent_value(extent, &frame->scope) ||
               disagrees(allocations, value, crn_extent_value(extent, &frame->scope));
    if (extent->described)
        return true;
    crn_store_number(extent->number, crn_writable(frame->scope.owner) + extent->offset, value);
    return crn_number_holds(extent->number, value, false) ||
           crn_fail(allocations->error, CAIRN_ERROR_RANGE, "its length member cannot hold %" PRIu64, value);
}

uint64_t crn_site_of(const crn_allocation_log *allocations, const void *subject, const crn_frame *frame) {
    const uint64_t odd = 0x9E3779B97F4A7C15U;
    uint64_t hash = (uint64_t)(uintptr_t)subject * odd + allocations->object;
    for (; frame; frame = frame->up)
        hash = (hash ^ hash >> 29) * odd + (frame->sequence ? frame->index : (uintptr_t)frame->member);
    return hash;
}

bool crn_decide(crn_allocation_log *allocations, uint64_t site, size_t decision) {
    crn_learned_lengths *learned = allocations->learned;
    learned->has_new |= crn_map_get(&learned->decided, site) != decision;
    return crn_map_put(&learned->decided, site, decision) || crn_fail_memory(allocations->error);
}

bool crn_is_refitted(const crn_allocation_log *allocations, const crn_node *node, const crn_frame *frame) {
    const crn_learned_lengths *learned = allocations->learned;
    return node->width && learned && learned->decided.count &&
           crn_map_get(&learned->decided, crn_site_of(allocations, node->width, frame)) != CRN_ABSENT;
}

uint64_t crn_decided_length(const crn_allocation_log *allocations, const cairn_extent *extent,
                            const crn_frame *frame, uint64_t guess) {
    if (!extent || extent->number.size)
        return guess;
    if (!extent->computed || !allocations->learned)
        return crn_extent_value(extent, &frame->base);
    const crn_map *by_site = &allocations->learned->by_site;
    const size_t learned =
        by_site->count ? crn_map_get(by_site, crn_site_of(allocations, extent, frame)) : CRN_ABSENT;
    return learned == CRN_ABSENT ? guess : learned;
}

bool crn_note_growth(crn_allocation_log *allocations, const crn_node *node) {
    crn_learned_lengths *learned = allocations->learned;
    if (!learned || crn_map_get(&learned->grown, (uintptr_t)node) != CRN_ABSENT)
        return true;
    crn_put(&learned->grown_list, (const void *)&node, sizeof(const crn_node *));
    return (!learned->grown_list.failed && crn_map_put(&learned->grown, (uintptr_t)node, 0)) ||
           crn_fail_memory(allocations->error);
}

static bool expect_length(crn_allocation_log *allocations, crn_expectation expected, crn_frame *frame) {
    const cairn_extent *extent = expected.is_of_capacity ? expected.node->capacity : expected.node->width;
    expected.scope = crn_keep_scope(allocations, frame);
    expected.object = allocations->object;
    expected.site = crn_site_of(allocations, extent, frame);
    crn_put(&allocations->expectations, &expected, sizeof expected);
    return (expected.scope && !allocations->expectations.failed) || crn_fail_memory(allocations->error);
}

static bool exceeds_capacity(const crn_allocation_log *allocations, uint64_t count, uint64_t capacity) {
    return crn_fail(allocations->error, CAIRN_ERROR_RANGE,
                    "it has %" PRIu64 " elements where its capacity says %" PRId64, count, (int64_t)capacity);
}

bool crn_apply_capacity(crn_allocation_log *allocations, const crn_node *node, crn_frame *frame,
                        uint64_t count, uint64_t *room) {
    const cairn_extent *capacity = node->capacity;
    bool unused = false;
    if (!capacity || capacity->number.size)
        return crn_apply_extent(allocations, capacity, *room, frame, &unused);
    const bool is_known = !capacity->computed || !allocations->learned;
    const uint64_t stated =
        crn_decided_length(allocations, capacity, frame, is_known ? 0 : *capacity->least_seen);
    if (stated > UINT32_MAX || (is_known && stated < count))
        return exceeds_capacity(allocations, count, stated);
    if (stated > *room)
        *room = stated;
    const crn_expectation expected = {
        .node = node, .width = (uint32_t)count, .height = (uint32_t)*room, .is_of_capacity = true};
    return is_known || expect_length(allocations, expected, frame);
}

bool crn_apply_extents(crn_allocation_log *allocations, const crn_node *node, crn_frame *frame,
                       uint64_t width, uint64_t height) {
    const crn_expectation expected = {
        .node = node, .width = (uint32_t)width, .height = (uint32_t)height, .origin = allocations->origin};
    allocations->origin = CRN_LENGTH_IS_GIVEN;
    bool check = false;
    if (!crn_apply_extent(allocations, node->width, width, frame, &check) ||
        !crn_apply_extent(allocations, node->height, height, frame, &check))
        return false;
    return !check || expect_length(allocations, expected, frame);
}

static bool is_unlearned(const crn_allocation_log *allocations, const crn_expectation *expected,
                         uint64_t stated) {
    return allocations->learned && stated < UINT32_MAX &&
           crn_map_get(&allocations->learned->by_site, expected->site) != stated;
}

static bool learn_length(const crn_allocation_log *allocations, const crn_expectation *expected,
                         uint64_t stated) {
    allocations->learned->has_new = true;
    return crn_map_put(&allocations->learned->by_site, expected->site, (size_t)stated) ||
           crn_fail_memory(allocations->error);
}

static bool check_computed_capacity(const crn_allocation_log *allocations, const crn_expectation *expected) {
    const cairn_extent *capacity = expected->node->capacity;
    const uint64_t stated = crn_extent_value(capacity, expected->scope);
    if (stated < expected->width ||
        (stated > expected->height && !is_unlearned(allocations, expected, stated)))
        return exceeds_capacity(allocations, expected->width, stated);
    if (!*capacity->least_seen || stated < *capacity->least_seen)
        *capacity->least_seen = (size_t)stated;
    return stated <= expected->height || learn_length(allocations, expected, stated);
}

static bool check_side(const crn_allocation_log *allocations, const crn_expectation *expected,
                       const cairn_extent *extent, uint64_t made) {
    const crn_node *node = expected->node;
    const uint64_t stated = crn_extent_value(extent, expected->scope);
    if (stated == made)
        return true;
    const bool is_list = node->form == CAIRN_I_FORM_LIST || node->form == CAIRN_I_FORM_COUNTED;
    /* The length of a list that is saved by name was only a guess. */
    const bool can_be_remade = is_list && extent->computed && (stated > made || node->kind == CRN_MAP);
    if (can_be_remade && is_unlearned(allocations, expected, stated))
        return learn_length(allocations, expected, stated);
    (void)disagrees(allocations, made, stated);
    if (!extent->computed) /* a callback may go by the game's content, and not by the file */
        crn_error_append_reason(allocations->error, CRN_REMARK_CONTRADICTION);
    return false;
}

static bool check_expectation(const crn_allocation_log *allocations, const crn_expectation *expected,
                              bool computed) {
    if (expected->is_of_capacity)
        return !computed || check_computed_capacity(allocations, expected);
    const cairn_extent *const extents[] = {expected->node->width, expected->node->height};
    const uint64_t made[] = {expected->width, expected->height};
    for (size_t side = 0; side < 2; side++) {
        const bool is_due = extents[side] && (extents[side]->computed != NULL) == computed;
        if (is_due && !check_side(allocations, expected, extents[side], made[side]))
            return false;
    }
    return true;
}

bool crn_check_lengths(crn_allocation_log *allocations, bool computed) {
    for (size_t i = 0; i < CRN_LENGTH(&allocations->expectations, crn_expectation); i++) {
        const crn_expectation *expected = &CRN_ITEMS(&allocations->expectations, crn_expectation)[i];
        if (check_expectation(allocations, expected, computed))
            continue;
        allocations->object = expected->object;
        crn_error_prepend_path(allocations->error, "%s%s", expected->scope->outer ? "..." : ".",
                               expected->node->member->options.name);
        return false;
    }
    return !allocations->learned || !allocations->learned->has_new;
}
