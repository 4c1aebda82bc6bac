/* Looking up enum names, symbols and the keys of tables. */
#ifndef CRN_TYPES_NAMES_H
#define CRN_TYPES_NAMES_H

#include "reflect/schema/conversion.h"
#include "reflect/types/class.h"

void crn_names_init(crn_names *names, const cairn_allocator *allocator);
/* Builds the lookup tables, refusing a name that is used twice. */
bool crn_names_index(crn_names *names, cairn_error *error);
void crn_names_free(crn_names *names);

/* table.c. Called through the table, so that a game with none does not link it. */
bool crn_refresh_table(crn_names *names, uint64_t operation, cairn_error *error);

/* Must come before a lookup in what may be a table. `operation` is the context's. */
bool crn_names_refresh(crn_names *names, uint64_t operation, cairn_error *error);

/* Whether that would have nothing to do. */
static inline bool crn_names_are_fresh(const crn_names *names, uint64_t operation) {
    return names->kind != CAIRN_I_TABLE_NAMES || names->table.listed_in == operation;
}

static inline size_t crn_names_count(const crn_names *names) {
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the callers have a node with names */
    return CRN_LENGTH(&names->items, crn_enum_name);
}

static inline const crn_enum_name *crn_names_at(const crn_names *names, size_t index) {
    return index == CRN_ABSENT ? NULL : &CRN_ITEMS(&names->items, crn_enum_name)[index];
}

/* Each gives NULL when there is none. */
static inline const crn_enum_name *crn_names_by_value(const crn_names *names, uint64_t value) {
    return crn_names_at(names, crn_map_get(&names->by_value, value));
}

static inline const crn_enum_name *crn_names_by_name(const crn_names *names, crn_span name) {
    return crn_names_at(names, crn_dictionary_get(&names->by_name, name));
}

static inline bool crn_is_table(const crn_names *names) {
    return names->kind == CAIRN_I_TABLE_NAMES;
}

/* Both take NULL. A parallel table's keys change with its leader's. */
static inline bool crn_is_generated(const crn_names *names) {
    while (names && !names->table.is_generated)
        names = names->table.leader;
    return names != NULL;
}

static inline bool crn_is_pending(const crn_names *names) {
    while (names && !names->table.is_pending)
        names = names->table.leader;
    return names != NULL;
}

static inline uint8_t *crn_names_row(const crn_names *table, size_t place) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a table's values are addresses */
    return (uint8_t *)(uintptr_t)crn_names_at(table, place)->value;
}

/* A position is a row's number in its table, or an enum's value. This is one more than the highest. */
static inline uint64_t crn_names_extent(const crn_names *names) {
    return crn_is_table(names) ? CRN_LENGTH(&names->table.places, uint32_t) : names->extent;
}

static inline uint64_t crn_names_position(const crn_names *names, const crn_enum_name *name) {
    if (!crn_is_table(names))
        return name->value;
    return CRN_ITEMS(&names->table.positions, uint32_t)[name - crn_names_at(names, 0)];
}

static inline const crn_enum_name *crn_names_at_position(const crn_names *names, uint64_t position) {
    if (!crn_is_table(names))
        return crn_names_by_value(names, position);
    if (position >= crn_names_extent(names))
        return NULL;
    const uint32_t place = CRN_ITEMS(&names->table.places, uint32_t)[position];
    return place == CRN_NONE ? NULL : crn_names_at(names, place);
}

/* The same names as a schema would have them. It borrows all that it holds, until a table is refreshed. */
static inline crn_enum crn_enum_of_names(const crn_names *names) {
    return (crn_enum){.name = names->name,
                      .is_flags = names->kind == CAIRN_I_FLAG_NAMES,
                      .count = (uint32_t)crn_names_count(names),
                      .names = CRN_ITEMS(&names->items, crn_enum_name),
                      .by_name = names->by_name,
                      .by_value = names->by_value};
}

crn_roll crn_roll_of_members(const crn_class *type);

/* Also takes another letter case if `lenient` and only one name fits. Otherwise fails, with a suggestion. */
const crn_enum_name *crn_names_need(const crn_names *names, crn_span name, bool lenient, cairn_error *error);

#endif
