/* Room for the elements of each form of sequence, laid out as the game would have done. */
#include <inttypes.h>

#include "base/remarks.h"
#include "reflect/memory/allocate.h"
#include "reflect/memory/make_managed.h"

static bool make_rows(crn_allocation_log *allocations, crn_view *view) {
    const crn_node *node = view->node;
    const uint64_t row_size = (uint64_t)view->width * view->stride;
    const uint64_t pointers = ((uint64_t)view->height * sizeof(void *) + 15) / 16 * 16;
    const uint64_t all_rows = row_size * view->height;
    uint8_t *cells = NULL;
    view->handle = crn_make_block(allocations, node,
                                  pointers + (node->layout == CAIRN_GRID_SINGLE_BLOCK ? all_rows : 0));
    if (!view->handle)
        return false;
    if (node->layout == CAIRN_GRID_SINGLE_BLOCK)
        cells = view->handle + pointers;
    else if (node->layout == CAIRN_GRID_ROWS_IN_BLOCK && view->height &&
             !(cells = crn_make_block(allocations, node, all_rows)))
        return false;
    for (size_t y = 0; y < view->height; y++) {
        const uint8_t *row =
            cells ? cells + y * (size_t)row_size : crn_make_block(allocations, node, row_size);
        if (!row)
            return false;
        crn_store_pointer(view->handle + y * sizeof(void *), row);
    }
    return true;
}

static bool make_list(crn_allocation_log *allocations, crn_view *view, crn_frame *frame) {
    const crn_node *node = view->node;
    const cairn_extent *capacity = node->capacity;
    uint64_t room = view->count < node->member->options.reserve ? node->member->options.reserve : view->count;
    if (capacity && capacity->described) {
        const uint64_t stated = crn_extent_value(capacity, &frame->scope);
        if (stated < view->count || stated > UINT32_MAX)
            return crn_fail(allocations->error, CAIRN_ERROR_RANGE,
                            "it has %zu elements where its capacity says %" PRId64 CRN_REMARK_CONTRADICTION,
                            view->count, (int64_t)stated);
        room = stated > room ? stated : room;
    }
    room += !room;
    if (!crn_apply_capacity(allocations, node, frame, view->count, &room) ||
        !(view->first = crn_make_block(allocations, node, room * view->stride)))
        return false;
    crn_prepare_to_fill(crn_allocator_of(node, allocations->allocator, allocations->ignores_allocators),
                        view->first, (size_t)room * view->stride);
    if (room > view->count)
        memset(view->first + view->count * view->stride, 0, (size_t)(room - view->count) * view->stride);
    return true;
}

static bool make_fallback(const crn_allocation_log *allocations, crn_view *view, const uint8_t *to) {
    uint8_t *entries = crn_load_pointer(to);
    if (view->count > 1 || !crn_is_new_map(allocations, view->node, entries))
        return crn_fail(allocations->error, CAIRN_ERROR_RANGE,
                        "a map has at most one default entry, which must come after the map");
    view->first = entries - view->stride;
    return true;
}

static bool make_adapted(crn_allocation_log *allocations, crn_view *view, uint8_t *to) {
    const cairn_adapter *adapter = view->node->adapter;
    view->handle = memset(to, 0, view->node->size);
    if (!view->count)
        return true;
    if (!crn_prepare_to_make(allocations, (uint64_t)view->count * view->stride))
        return false;
    if (!adapter->resize(adapter->user, to, view->count))
        return crn_fail(allocations->error, CAIRN_ERROR_MEMORY, "its container cannot be given %zu elements",
                        view->count);
    return !adapter->release || crn_log_in_place(allocations, view->node, to);
}

static bool make_inline(const crn_allocation_log *allocations, crn_view *view, uint8_t *to) {
    const crn_node *node = view->node;
    const size_t room = node->form == CAIRN_I_FORM_TRAILING ? allocations->trailing_room : node->fixed_count;
    if (view->count > room)
        return crn_fail(allocations->error, CAIRN_ERROR_RANGE, "its %zu elements do not fit in %zu",
                        view->count, room);
    view->first = to;
    /* Unused elements must not keep pointers that the baseline owns. */
    for (size_t i = view->count; node->form == CAIRN_I_FORM_COUNTED && node->element->traits && i < room; i++)
        crn_copy_described(node->element, to + i * view->stride, allocations->context->zeros);
    return node->width || crn_view_of(allocations->context, node, to, NULL, view, allocations->error);
}

bool crn_make_elements(crn_allocation_log *allocations, const crn_node *node, uint8_t *to, crn_frame *frame,
                       uint64_t width, uint64_t height, crn_view *view) {
    if (width > UINT32_MAX || height > UINT32_MAX || width * height > UINT32_MAX ||
        width * height > SIZE_MAX / 2 / node->element->size)
        return crn_over_budget(allocations);
    *view = (crn_view){
        node,  NULL, NULL, (size_t)(width * height), (size_t)width, (size_t)height, node->element->size,
        false, false};
    if (node->width && !crn_apply_extents(allocations, node, frame, width, height))
        return false;
    if (crn_is_inline(node) || node->form == CAIRN_I_FORM_TRAILING)
        return make_inline(allocations, view, to);
    if (node->form == CAIRN_I_FORM_ADAPTER)
        return make_adapted(allocations, view, to);
    if (node->container)
        return CRN_FEATURE(allocations->context, crn_make_contained)(allocations, view, to, frame);
    if (node->is_fallback)
        return make_fallback(allocations, view, to);
    if (!(node->stb ? CRN_FEATURE(allocations->context, crn_make_stb)(allocations, view)
          : node->layout == CAIRN_GRID_FLAT ? make_list(allocations, view, frame)
                                            : make_rows(allocations, view)))
        return false;
    crn_store_pointer(to, view->first ? view->first : view->handle);
    return true;
}

bool crn_make_null_sequence(crn_allocation_log *allocations, const crn_node *node, uint8_t *to,
                            crn_frame *frame) {
    crn_view view;
    if (node->is_fallback)
        return true;
    if (node->container) {
        view = (crn_view){.node = node};
        return CRN_FEATURE(allocations->context, crn_make_contained)(allocations, &view, to, frame);
    }
    if (node->form < CAIRN_I_FORM_LIST || node->form == CAIRN_I_FORM_TRAILING ||
        node->form == CAIRN_I_FORM_ADAPTER)
        return crn_make_elements(allocations, node, to, frame, 0, 1, &view);
    crn_store_pointer(to, NULL);
    bool unused = false;
    if (node->capacity && node->capacity->number.size &&
        !crn_apply_extent(allocations, node->capacity, 0, frame, &unused))
        return false;
    /* A list's count must be 0. A grid, or a list with a length from elsewhere, may simply not be there yet.
     */
    if (node->form == CAIRN_I_FORM_LIST && node->width->number.size && !node->width->is_loaders)
        return crn_apply_extents(allocations, node, frame, 0, 1);
    return true;
}
