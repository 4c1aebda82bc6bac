#include "reflect/types/names.h"

#include "base/error.h"
#include "base/text.h"

static bool index_name(crn_names *names, crn_span name, size_t index, cairn_error *error) {
    if (crn_dictionary_get(&names->by_name, name) != CRN_ABSENT)
        return crn_fail(error, CAIRN_ERROR_DESCRIPTION, "%s has the name \"%.*s\" twice", names->name,
                        CRN_SHOW(name));
    return crn_dictionary_put(&names->by_name, name, index) || crn_fail_memory(error);
}

bool crn_names_index(crn_names *names, cairn_error *error) {
    if (names->items.failed)
        return crn_fail_memory(error);
    /* Backwards, so that the first of two names for one value is the one that is saved. */
    for (size_t i = crn_names_count(names); i-- > 0;) {
        const crn_enum_name *item = crn_names_at(names, i);
        if (!index_name(names, crn_span_of(item->name), i, error))
            return false;
        crn_span former;
        for (const char *list = item->was; crn_next_word(&list, &former);)
            if (!index_name(names, former, i, error))
                return false;
        if (!crn_map_put(&names->by_value, item->value, i))
            return crn_fail_memory(error);
        if (item->value < UINT32_MAX && item->value >= names->extent)
            names->extent = item->value + 1;
    }
    return true;
}

void crn_names_init(crn_names *names, const cairn_allocator *allocator) {
    const crn_buffer empty = {.allocator = allocator};
    *names = (crn_names){
        .items = empty,
        .by_name = {.allocator = allocator},
        .by_value = {.allocator = allocator},
        .table = {.keys = {.allocator = allocator}, .positions = empty, .places = empty, .former = empty}};
}

bool crn_names_refresh(crn_names *names, uint64_t operation, cairn_error *error) {
    return crn_names_are_fresh(names, operation) || names->table.refresh(names, operation, error);
}

void crn_names_free(crn_names *names) {
    crn_buffer_free(&names->items);
    crn_dictionary_free(&names->by_name);
    crn_map_free(&names->by_value);
    crn_arena_free(&names->table.keys);
    crn_buffer_free(&names->table.positions);
    crn_buffer_free(&names->table.places);
    crn_buffer_free(&names->table.former);
}

crn_roll crn_roll_of_members(const crn_class *type) {
    _Static_assert(offsetof(cairn_property_options, was) == sizeof(const char *),
                   "a roll needs `was` second");
    return (crn_roll){type->member_count ? &type->members->options : NULL, sizeof *type->members,
                      type->member_count, NULL};
}

const crn_enum_name *crn_names_need(const crn_names *names, crn_span name, bool lenient, cairn_error *error) {
    const crn_enum_name *found = crn_names_by_name(names, name);
    if (found)
        return found;
    const crn_enum all = crn_enum_of_names(names);
    return crn_enum_need(&all, name, lenient, error);
}
