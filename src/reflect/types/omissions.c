#include "reflect/types/omissions.h"

#include "base/error.h"
#include "reflect/types/access.h"

typedef struct remaining_entries {
    size_t count;
    uint8_t *addresses[];
} remaining_entries;

static remaining_entries *list_remaining(crn_omissions *omissions, const crn_view *view) {
    remaining_entries *remaining =
        crn_arena_array(&omissions->arena, 1, sizeof *remaining + view->count * sizeof(uint8_t *));
    if (!remaining ||
        !crn_map_put(&omissions->listings, (uintptr_t)crn_view_at(view, 0), (uintptr_t)remaining))
        return NULL;
    for (size_t i = 0; i < view->count; i++)
        if (crn_map_get(&omissions->entries, (uintptr_t)crn_view_at(view, i)) == CRN_ABSENT)
            remaining->addresses[remaining->count++] = crn_view_at(view, i);
    return remaining;
}

bool crn_omit_entries(crn_omissions *omissions, crn_view *view, cairn_error *error) {
    if (!omissions->entries.count || !view->count || !crn_has_keys(view->node))
        return true;
    const size_t known = crn_map_get(&omissions->listings, (uintptr_t)crn_view_at(view, 0));
    remaining_entries *remaining =
        known == CRN_ABSENT ? list_remaining(omissions, view) : crn_pointer_of(known);
    if (!remaining)
        return crn_fail_memory(error);
    if (remaining->count == view->count)
        return true;
    view->first = NULL;
    view->handle = (uint8_t *)remaining->addresses;
    view->is_listed = true;
    view->count = view->width = remaining->count;
    return true;
}

static const crn_omitted_members *omitted_at(const crn_omissions *omissions, const void *value) {
    const size_t found = omissions ? crn_map_get(&omissions->members, (uintptr_t)value) : CRN_ABSENT;
    return found == CRN_ABSENT ? NULL : crn_pointer_of(found);
}

const bool *crn_omitted_members_of(const crn_omissions *omissions, const crn_class *type, const void *value,
                                   const bool *usual) {
    for (const crn_omitted_members *list = omitted_at(omissions, value); list; list = list->older)
        if (list->type == type)
            return list->left_out;
    return usual;
}

bool *crn_omit_members(crn_omissions *omissions, const crn_class *type, const void *value,
                       const bool *earlier) {
    crn_omitted_members *list =
        crn_arena_array(&omissions->arena, 1, sizeof *list + type->member_count * sizeof(bool));
    if (!list)
        return NULL;
    list->older = omitted_at(omissions, value);
    list->type = type;
    if (earlier)
        memcpy(list->left_out, earlier, type->member_count * sizeof(bool));
    return crn_map_put(&omissions->members, (uintptr_t)value, (uintptr_t)list) ? list->left_out : NULL;
}
