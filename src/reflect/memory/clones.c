#include "reflect/memory/clones.h"

#include "base/error.h"
#include "base/sort.h"

static bool add_table_region(crn_visitor *visitor, const crn_view *view, const uint8_t *value,
                             const crn_frame *frame) {
    (void)value;
    (void)frame;
    crn_buffer *regions = &((crn_walk *)visitor)->regions;
    const size_t run = crn_view_run(view);
    for (size_t i = 0; !crn_is_inline(view->node) && i < view->count; i += run) {
        const crn_region region = {.start = (uintptr_t)crn_view_at(view, i), .size = run * view->stride};
        crn_put(regions, &region, sizeof region);
    }
    return !regions->failed || crn_fail_memory(visitor->error);
}

static bool list_table_regions(crn_walk *tables, const crn_class *type) {
    crn_frame frame = crn_struct_frame(NULL, type->defaults, type->defaults);
    for (uint32_t i = 0; i < type->member_count; i++) {
        frame.member = &type->members[i];
        if (frame.member->node->form == CAIRN_I_FORM_TABLE_STATE &&
            !crn_visit_value(&tables->visitor, frame.member->node, type->defaults, &frame))
            return false;
    }
    return true;
}

bool crn_spare_tables(crn_walk *walk, crn_walk *tables) {
    const crn_closure *closure = walk->roots->closure;
    walk->visitor.spares_clones_tables = true;
    tables->visitor = (crn_visitor){.context = walk->visitor.context,
                                    .error = walk->visitor.error,
                                    .interest = CRN_HAS_REGION,
                                    .sequence = add_table_region};
    for (uint32_t t = 0; t < closure->schema.type_count; t++)
        if (!list_table_regions(tables, crn_closure_class(closure, t)))
            return false;
    const size_t count = CRN_LENGTH(&tables->regions, crn_region);
    if (!count)
        return true;
    walk->stop_at = tables;
    if (!crn_identities_reserve(tables->identities, 1) ||
        !crn_sort(tables->regions.allocator, tables->regions.data, count, sizeof(crn_region),
                  offsetof(crn_region, start), false))
        return crn_fail_memory(walk->visitor.error);
    crn_identities_start_walk(tables->identities);
    return true;
}
