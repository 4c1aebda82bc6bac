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
    }
    return true;
}

void crn_names_free(crn_names *names) {
    crn_buffer_free(&names->items);
    crn_dictionary_free(&names->by_name);
    crn_map_free(&names->by_value);
    crn_arena_free(&names->keys);
}

bool crn_names_refresh(crn_names *names, uint64_t operation, cairn_error *error) {
    if (names->kind != CAIRN_I_TABLE_NAMES || names->listed_in == operation)
        return true;
    crn_names_free(names);
    for (const void *entry = names->next(NULL); entry; entry = names->next(entry)) {
        char scratch[CAIRN_TABLE_KEY_SIZE];
        const char *key = names->key(entry, scratch);
        if (!key || !*key) /* an unused slot */
            continue;
        crn_enum_name *item = CRN_PUSH(&names->items, crn_enum_name);
        if (!item || !(key = crn_arena_text(&names->keys, crn_span_of(key))))
            return crn_fail_memory(error);
        *item = (crn_enum_name){key, NULL, (uintptr_t)entry};
    }
    if (!crn_names_index(names, error))
        return false;
    names->listed_in = operation;
    return true;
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
