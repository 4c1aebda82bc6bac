/* Listing a table's rows under their present and former keys. */
#include <stdarg.h>
#include <stdio.h>

#include "base/error.h"
#include "base/text.h"
#include "reflect/types/names.h"

const char *cairn_i_format_key(char *scratch, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(scratch, CAIRN_TABLE_KEY_SIZE, format, arguments);
    va_end(arguments);
    return scratch;
}

static bool list_row(crn_names *names, const void *row, const char *key) {
    crn_table *table = &names->table;
    const bool is_used = key && *key;
    const uint32_t position = (uint32_t)CRN_LENGTH(&table->places, uint32_t);
    const uint32_t place = is_used ? (uint32_t)crn_names_count(names) : CRN_NONE;
    crn_put(&table->places, &place, sizeof place);
    if (!is_used)
        return !table->places.failed;
    const crn_enum_name item = {crn_arena_text(&table->keys, crn_span_of(key)), NULL, (uintptr_t)row};
    crn_put(&names->items, &item, sizeof item);
    crn_put(&table->positions, &position, sizeof position);
    return item.name && !names->items.failed && !table->positions.failed && !table->places.failed;
}

/* The rows are either being listed, or compared with the last listing. */
struct cairn_rows {
    crn_names *names;
    bool are_listed;
    bool compares;
    size_t position;
};

static bool is_row_listed(const crn_names *names, size_t position, const void *row, const char *key) {
    if (position >= crn_names_extent(names))
        return false;
    const crn_enum_name *item = crn_names_at_position(names, position);
    if (!key || !*key)
        return !item;
    return item && item->value == (uintptr_t)row && strcmp(item->name, key) == 0;
}

void cairn_add_row(cairn_rows *rows, const void *row, const char *key) {
    if (rows->are_listed)
        rows->are_listed = rows->compares ? is_row_listed(rows->names, rows->position, row, key)
                                          : list_row(rows->names, row, key);
    rows->position++;
}

static bool offer_keyed_rows(cairn_rows *rows) {
    const crn_table *table = &rows->names->table;
    if (table->list) {
        table->list(rows);
        return rows->are_listed;
    }
    for (const void *row = table->next(NULL); row && rows->are_listed; row = table->next(row)) {
        char scratch[CAIRN_TABLE_KEY_SIZE];
        cairn_add_row(rows, row, table->key(row, scratch));
    }
    return rows->are_listed;
}

static bool list_keyed_rows(crn_names *names) {
    return offer_keyed_rows(&(cairn_rows){.names = names, .are_listed = true});
}

static bool list_keyless_rows(crn_names *names, const uint8_t *rows, size_t count) {
    const crn_names *leader = names->table.leader;
    for (size_t position = 0; position < count; position++) {
        char digits[24];
        const crn_enum_name *shared = leader ? crn_names_at_position(leader, position) : NULL;
        const char *key = shared ? shared->name : NULL;
        /* A value that an enum does not name survives as a number, and so does its row. */
        if (!key && !(leader && crn_is_table(leader))) {
            (void)snprintf(digits, sizeof digits, "%zu", position);
            key = digits;
        }
        if (!list_row(names, rows + position * names->table.row_size, key))
            return false;
    }
    return true;
}

static bool add_former_key(crn_names *names, crn_span key, size_t place) {
    if (crn_names_by_name(names, key))
        return true;
    const crn_former_key former = {crn_arena_text(&names->table.keys, key), place};
    crn_put(&names->table.former, &former, sizeof former);
    return former.key && !names->table.former.failed &&
           crn_dictionary_put(&names->by_name, crn_span_of(former.key), place);
}

static bool add_keys_from_rows(crn_names *names) {
    const char *(*former_key)(const void *, size_t) = names->table.options.former_key;
    for (size_t place = 0; former_key && place < crn_names_count(names); place++) {
        const void *row = crn_names_row(names, place);
        const char *key = former_key(row, 0);
        for (size_t taken = 1; key; key = former_key(row, taken++))
            if (*key && !add_former_key(names, crn_span_of(key), place))
                return false;
    }
    return true;
}

/* A key may have been renamed several times, in any order, so this repeats until it adds nothing. */
static bool add_renamed_keys(crn_names *names) {
    const cairn_rename *renamed = names->table.options.renamed;
    for (size_t known = 0; renamed && known != names->by_name.count;) {
        known = names->by_name.count;
        for (const cairn_rename *pair = renamed; pair->was; pair++) {
            const size_t place = crn_dictionary_get(&names->by_name, crn_span_of(pair->now));
            if (place != CRN_ABSENT && !add_former_key(names, crn_span_of(pair->was), place))
                return false;
        }
    }
    return true;
}

/* Every row of such a table is in use, so its place is its value. */
static bool add_keys_from_enum(crn_names *names, const crn_names *leader) {
    for (size_t i = 0; i < crn_names_count(leader); i++) {
        const crn_enum_name *item = crn_names_at(leader, i);
        if (item->value >= crn_names_count(names))
            continue;
        if (!add_former_key(names, crn_span_of(item->name), (size_t)item->value))
            return false;
        crn_span former;
        for (const char *list = item->was; crn_next_word(&list, &former);)
            if (!add_former_key(names, former, (size_t)item->value))
                return false;
    }
    return true;
}

static bool add_leaders_keys(crn_names *names) {
    const crn_names *leader = names->table.leader;
    if (!leader || !crn_names_count(names))
        return true;
    if (!crn_is_table(leader))
        return add_keys_from_enum(names, leader);
    const crn_former_key *former = CRN_ITEMS(&leader->table.former, crn_former_key);
    for (size_t i = 0; i < CRN_LENGTH(&leader->table.former, crn_former_key); i++)
        if (!add_former_key(names, crn_span_of(former[i].key), former[i].place))
            return false;
    return true;
}

static bool list_table(crn_names *names, const void *rows, size_t count, cairn_error *error) {
    crn_names_free(names);
    names->table.is_whole = false;
    names->table.listing++;
    if (!(names->table.rows ? list_keyless_rows(names, rows, count) : list_keyed_rows(names)))
        return crn_fail_memory(error);
    if (!crn_names_index(names, error))
        return false;
    if (!add_keys_from_rows(names) || !add_renamed_keys(names) || !add_leaders_keys(names))
        return crn_fail_memory(error);
    names->table.first_row = rows;
    names->table.is_whole = true;
    return true;
}

/* Comparing keys is several times as quick as indexing them, and they seldom change. */
static bool is_still_listed(crn_names *names, const void *rows, size_t count) {
    const crn_table *table = &names->table;
    if (!table->is_whole || table->leader)
        return false;
    /* Positions are the same for as long as the array is. */
    if (crn_table_is_nameless(table))
        return rows && rows == table->first_row && count == crn_names_count(names);
    cairn_rows offered = {.names = names, .are_listed = true, .compares = true};
    return !table->options.former_key && offer_keyed_rows(&offered) &&
           offered.position == crn_names_extent(names);
}

bool crn_refresh_table(crn_names *names, uint64_t operation, cairn_error *error) {
    crn_table *table = &names->table;
    if (table->leader && !crn_names_refresh(table->leader, operation, error))
        return false;
    size_t count = 0;
    const void *rows = table->rows ? table->rows(&count) : NULL;
    const bool is_parallel = table->leader && crn_is_table(table->leader);
    const uint64_t wanted = rows && is_parallel ? crn_names_extent(table->leader) : count;
    if (rows && wanted >= CRN_NONE)
        return crn_fail(error, CAIRN_ERROR_RANGE, "%s cannot have %llu rows", names->name,
                        (unsigned long long)wanted);
    count = rows ? (size_t)wanted : 0;
    if (!is_still_listed(names, rows, count) && !list_table(names, rows, count, error))
        return false;
    table->listed_in = operation;
    return true;
}
