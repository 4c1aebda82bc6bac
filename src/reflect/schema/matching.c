#include "reflect/schema/matching.h"

#include "base/text.h"

typedef struct roll_entry {
    const char *name;
    const char *was;
} roll_entry;

#define STARTS_WITH_NAMES(type) \
    (offsetof(type, name) == 0 && offsetof(type, was) == offsetof(roll_entry, was))
_Static_assert(STARTS_WITH_NAMES(crn_type) && STARTS_WITH_NAMES(crn_field) &&
                   STARTS_WITH_NAMES(crn_enum_name),
               "a roll reads the first two members of each item");

crn_roll crn_roll_of_types(const crn_schema *schema) {
    return (crn_roll){schema->types, sizeof *schema->types, schema->type_count, &schema->type_by_name};
}

crn_roll crn_roll_of_fields(const crn_type *type) {
    return (crn_roll){type->fields, sizeof *type->fields, type->field_count, &type->by_name};
}

crn_roll crn_roll_of_enum(const crn_enum *names) {
    return (crn_roll){names->names, sizeof *names->names, names->count, &names->by_name};
}

bool crn_answers_to(const char *name, const char *was, crn_span wanted) {
    return crn_span_is(wanted, name) || crn_has_word(was, wanted);
}

static roll_entry roll_entry_at(crn_roll roll, uint32_t index) {
    roll_entry entry;
    memcpy(&entry, (const uint8_t *)roll.first_name + index * roll.stride, sizeof entry);
    return entry;
}

static uint32_t find_present_name(crn_roll roll, crn_span name) {
    if (roll.by_name) {
        const uint32_t index = (uint32_t)crn_dictionary_get(roll.by_name, name);
        return index != CRN_NONE && crn_span_is(name, roll_entry_at(roll, index).name) ? index : CRN_NONE;
    }
    for (uint32_t i = 0; i < roll.count; i++)
        if (crn_span_is(name, roll_entry_at(roll, i).name))
            return i;
    return CRN_NONE;
}

uint32_t crn_roll_find(crn_roll roll, crn_span name) {
    uint32_t found =
        roll.by_name ? (uint32_t)crn_dictionary_get(roll.by_name, name) : find_present_name(roll, name);
    for (uint32_t i = 0; found == CRN_NONE && i < roll.count; i++)
        if (crn_has_word(roll_entry_at(roll, i).was, name))
            found = i;
    return found;
}

uint32_t crn_counterpart(crn_roll from, uint32_t index, crn_roll to) {
    roll_entry item = roll_entry_at(from, index);
    uint32_t found = crn_roll_find(to, crn_span_of(item.name));
    for (crn_span former; found == CRN_NONE && crn_next_word(&item.was, &former);)
        if (find_present_name(from, former) == CRN_NONE)
            found = crn_roll_find(to, former);
    return found;
}

uint32_t crn_partner(crn_roll from, uint32_t index, crn_roll to) {
    const uint32_t found = crn_counterpart(from, index, to);
    return found != CRN_NONE && crn_counterpart(to, found, from) == index ? found : CRN_NONE;
}

bool crn_field_is_retired(const char *retired, const crn_field *field) {
    const crn_span name = crn_span_of(field->name);
    const size_t suffix = sizeof CRN_FALLBACK_SUFFIX - 1;
    const bool may_be_fallback = field->shape->kind == CRN_LIST && name.size > suffix &&
                                 strcmp(field->name + name.size - suffix, CRN_FALLBACK_SUFFIX) == 0;
    return crn_has_word(retired, name) ||
           (may_be_fallback && crn_has_word(retired, (crn_span){name.data, name.size - suffix}));
}

void crn_case_match_offer(crn_case_match *match, crn_span candidate, uint32_t index) {
    if (!crn_equal_folded(match->wanted, candidate))
        return;
    if (match->found.data) {
        match->is_ambiguous |= !crn_span_equal(match->found, candidate);
        return;
    }
    match->found = candidate;
    match->index = index;
}

uint32_t crn_roll_find_typed(crn_roll roll, crn_span name) {
    const uint32_t exact = crn_roll_find(roll, name);
    if (exact != CRN_NONE)
        return exact;
    crn_case_match present = {.wanted = name};
    crn_case_match former = {.wanted = name};
    for (uint32_t i = 0; i < roll.count; i++) {
        roll_entry entry = roll_entry_at(roll, i);
        crn_case_match_offer(&present, crn_span_of(entry.name), i);
        for (crn_span word; crn_next_word(&entry.was, &word);)
            crn_case_match_offer(&former, word, i);
    }
    const crn_case_match *match = present.found.data ? &present : &former;
    return crn_case_matched(match) ? match->index : CRN_NONE;
}

void crn_roll_suggest(crn_roll roll, crn_span name, cairn_error *error) {
    crn_nearest nearest = {.wanted = name};
    for (uint32_t i = 0; i < roll.count; i++)
        crn_nearest_offer(&nearest, crn_span_of(roll_entry_at(roll, i).name));
    crn_nearest_suggest(&nearest, error);
}
