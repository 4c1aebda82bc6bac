#include "reflect/schema/facts.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/error.h"
#include "base/number.h"
#include "base/text.h"

static const char fact_element_prefix[] = "element.";

/* Text writes facts among the notes, so they cannot have those names. */
static const char note_keywords[] = "was retired base version instanced follows always conditional";

static const crn_stated_fact *find_fact(const crn_stated_fact *from, uint32_t depth, const char *name) {
    while (from && (from->depth != depth || strcmp(from->name, name) != 0))
        from = from->previous;
    return from;
}

const char *crn_fact(const crn_facts *facts, uint32_t depth, const char *name) {
    const crn_stated_fact *fact = find_fact(facts->last, depth, name);
    return fact ? fact->value : NULL;
}

bool crn_fact_number(const crn_facts *facts, uint32_t depth, const char *name, uint64_t *number) {
    const char *value = crn_fact(facts, depth, name);
    return value && crn_parse_unsigned(crn_span_of(value), number) == CRN_NUMBER_OK;
}

bool crn_facts_equal(const crn_facts *a, const crn_facts *b) {
    for (const crn_stated_fact *fact = a->last; fact; fact = fact->previous) {
        const char *other = crn_fact(b, fact->depth, fact->name);
        if (!other || strcmp(other, fact->value) != 0)
            return false;
    }
    return a->count == b->count;
}

const crn_stated_fact *crn_fact_at(const crn_facts *facts, uint32_t index) {
    const crn_stated_fact *fact = facts->last;
    for (uint32_t later = index + 1; later < facts->count; later++)
        fact = fact->previous;
    return fact;
}

static bool append_fact(crn_arena *arena, crn_facts *facts, uint32_t depth, crn_span name, crn_span value) {
    crn_stated_fact *fact = CRN_NEW(arena, crn_stated_fact, 1);
    if (!fact)
        return false;
    fact->name = crn_arena_text(arena, name);
    fact->value = crn_arena_text(arena, value);
    if (!fact->name || !fact->value)
        return false;
    fact->depth = depth;
    fact->previous = facts->last;
    facts->last = fact;
    facts->count++;
    return true;
}

bool crn_facts_set(crn_arena *arena, crn_facts *facts, uint32_t depth, const char *name, const char *value) {
    return append_fact(arena, facts, depth, crn_span_of(name), crn_span_of(value));
}

bool crn_facts_set_number(crn_arena *arena, crn_facts *facts, uint32_t depth, const char *name,
                          uint64_t number) {
    char digits[24];
    (void)snprintf(digits, sizeof digits, "%" PRIu64, number);
    return crn_facts_set(arena, facts, depth, name, digits);
}

bool crn_facts_set_spelled(crn_arena *arena, crn_facts *facts, crn_span spelling, crn_span value) {
    const size_t prefix_size = sizeof fact_element_prefix - 1;
    uint32_t depth = 0;
    while (spelling.size > prefix_size && memcmp(spelling.data, fact_element_prefix, prefix_size) == 0) {
        spelling = (crn_span){spelling.data + prefix_size, spelling.size - prefix_size};
        depth++;
    }
    return append_fact(arena, facts, depth, spelling, value);
}

bool crn_facts_adopt(crn_arena *arena, crn_facts *facts, const crn_facts *from) {
    for (uint32_t i = 0; i < from->count && facts->count < CRN_MOST_FACTS; i++) {
        const crn_stated_fact *fact = crn_fact_at(from, i);
        if (crn_fact(facts, fact->depth, fact->name))
            continue;
        if (!crn_facts_set(arena, facts, fact->depth, fact->name, fact->value))
            return false;
    }
    return true;
}

void crn_put_fact_name(crn_buffer *out, const crn_stated_fact *fact) {
    for (uint32_t level = 0; level < fact->depth; level++)
        crn_put_text(out, fact_element_prefix);
    crn_put_text(out, fact->name);
}

static bool is_note_keyword(crn_span name) {
    const char *keywords = note_keywords;
    for (crn_span keyword; crn_next_word(&keywords, &keyword);)
        if (crn_equal_folded(name, keyword))
            return true;
    return false;
}

bool crn_facts_check(const crn_facts *facts, cairn_error *error) {
    if (facts->count > CRN_MOST_FACTS)
        return crn_fail(error, CAIRN_ERROR_LIMIT, "more than %d facts are stated of one thing",
                        CRN_MOST_FACTS);
    for (const crn_stated_fact *fact = facts->last; fact; fact = fact->previous) {
        const crn_span name = crn_span_of(fact->name);
        if (!crn_is_identifier(name) || is_note_keyword(name) || fact->depth > CRN_DEEPEST_FACT)
            return crn_fail(error, CAIRN_ERROR_TYPE, "\"%.*s\" is not a valid name for a fact",
                            CRN_SHOW(name));
        if (find_fact(fact->previous, fact->depth, fact->name))
            return crn_fail(error, CAIRN_ERROR_TYPE, "the fact \"%s\" is stated twice", fact->name);
    }
    return true;
}
