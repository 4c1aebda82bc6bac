/* The length members and callbacks of new sequences: each is either set, or checked in the end. */
#include <inttypes.h>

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
        return extent->computed || value == extent->constant ||
               disagrees(allocations, value, extent->constant);
    if (extent->described)
        return true;
    crn_store_number(extent->number, crn_writable(frame->scope.owner) + extent->offset, value);
    return crn_number_holds(extent->number, value, false) ||
           crn_fail(allocations->error, CAIRN_ERROR_RANGE, "its length member cannot hold %" PRIu64, value);
}

bool crn_apply_extents(crn_allocation_log *allocations, const crn_node *node, crn_frame *frame,
                       uint64_t width, uint64_t height) {
    bool check = false;
    if (!crn_apply_extent(allocations, node->width, width, frame, &check) ||
        !crn_apply_extent(allocations, node->height, height, frame, &check))
        return false;
    if (!check)
        return true;
    const crn_expectation expected = {node, crn_keep_scope(allocations, frame), (uint32_t)width,
                                      (uint32_t)height, allocations->object};
    crn_put(&allocations->expectations, &expected, sizeof expected);
    return (expected.scope && !allocations->expectations.failed) || crn_fail_memory(allocations->error);
}

bool crn_check_lengths(crn_allocation_log *allocations, bool computed) {
    for (size_t i = 0; i < CRN_LENGTH(&allocations->expectations, crn_expectation); i++) {
        const crn_expectation *expected = &CRN_ITEMS(&allocations->expectations, crn_expectation)[i];
        const cairn_extent *const extents[] = {expected->node->width, expected->node->height};
        const uint64_t made[] = {expected->width, expected->height};
        for (size_t side = 0; side < 2; side++) {
            if (!extents[side] || (extents[side]->computed != NULL) != computed)
                continue;
            const uint64_t stated = crn_extent_value(extents[side], expected->scope);
            if (stated == made[side])
                continue;
            allocations->object = expected->object;
            disagrees(allocations, made[side], stated);
            crn_error_prepend_path(allocations->error, "%s%s", expected->scope->outer ? "..." : ".",
                                   expected->node->member->options.name);
            return false;
        }
    }
    return true;
}
