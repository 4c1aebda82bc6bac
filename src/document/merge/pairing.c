/* Each element gets a token: its label if exactly one element of each version has that label, or else a print
 * of its content. Elements pair only with an equal token. */
#include "document/merge/pairing.h"

#include "base/error.h"
#include "document/diff/alignment.h"

enum {
    BEFORE,
    AFTER,
    /* Fewer numbers are more likely a point or a colour, which is no place in a table. */
    SHORTEST_ROW = 5
};

/* In a census, for a print that several elements have. */
#define SEVERAL_HOLDERS (CRN_ABSENT - 1)

typedef struct examined_list {
    crn_list_version version;
    uint32_t count;
    crn_pair *pairs;
    uint64_t *prints;
    uint64_t *labels;
    uint64_t *tokens;
    crn_clues *clues;
    crn_map census; /* from a label, and later from a token, to the element that has it */
} examined_list;

typedef struct pair_search {
    crn_model *model;
    const crn_shape *element;
    uint32_t key_field;
    examined_list lists[2];
} pair_search;

static const crn_value *examined_element(const examined_list *list, uint32_t index) {
    return list->version.list->items[index].value;
}

static bool examine_list(const pair_search *search, examined_list *list, crn_list_version version) {
    crn_model *model = search->model;
    const uint32_t count = version.list->count;
    *list = (examined_list){.version = version,
                            .count = count,
                            .pairs = crn_model_array(model, count, sizeof *list->pairs),
                            .prints = crn_model_array(model, count, sizeof *list->prints),
                            .labels = crn_model_array(model, count, sizeof *list->labels),
                            .tokens = crn_model_array(model, count, sizeof *list->tokens),
                            .clues = crn_model_array(model, count, sizeof *list->clues),
                            .census = {.allocator = &model->host->allocator}};
    for (uint32_t i = 0; i < count && crn_model_ok(model); i++) {
        list->pairs[i].partner = CRN_NONE;
        list->prints[i] = crn_content_print(version.examiner, search->element, examined_element(list, i));
        list->tokens[i] = list->prints[i];
    }
    return crn_model_ok(model);
}

static void put_in_map(crn_model *model, crn_map *map, uint64_t key, size_t value) {
    if (!crn_map_put(map, key, value))
        (void)crn_fail_memory(model->error);
}

static void take_census(crn_model *model, examined_list *list, const uint64_t *prints) {
    crn_map_clear(&list->census);
    for (uint32_t i = 0; i < list->count; i++) {
        const bool is_first = crn_map_get(&list->census, prints[i]) == CRN_ABSENT;
        put_in_map(model, &list->census, prints[i], is_first ? i : SEVERAL_HOLDERS);
    }
}

static uint32_t sole_holder(const examined_list *list, uint64_t print) {
    const size_t found = crn_map_get(&list->census, print);
    return found < SEVERAL_HOLDERS ? (uint32_t)found : CRN_NONE;
}

/* The element of the later version that has this one's print, if each is alone in having it. */
static uint32_t sole_counterpart(const pair_search *search, uint64_t print) {
    if (sole_holder(&search->lists[BEFORE], print) == CRN_NONE)
        return CRN_NONE;
    return sole_holder(&search->lists[AFTER], print);
}

static void join_pair(const pair_search *search, uint32_t before, uint32_t after, bool is_moved) {
    search->lists[BEFORE].pairs[before].partner = after;
    search->lists[AFTER].pairs[after].partner = before;
    search->lists[BEFORE].pairs[before].is_moved = is_moved;
    search->lists[AFTER].pairs[after].is_moved = is_moved;
}

/* Numbers in a list that keeps its length are counters, and long rows of them are a table. */
static bool goes_by_place(const pair_search *search) {
    const examined_list *before = &search->lists[BEFORE];
    if (!before->count || before->count != search->lists[AFTER].count)
        return false;
    const uint32_t row =
        crn_row_length(before->version.examiner, search->element, examined_element(before, 0));
    for (const examined_list *list = search->lists; list <= &search->lists[AFTER]; list++) {
        for (uint32_t i = 0; i < list->count; i++) {
            const crn_value *element = examined_element(list, i);
            const bool fits = row >= SHORTEST_ROW
                                  ? crn_row_length(list->version.examiner, search->element, element) == row
                                  : crn_is_plain_number(search->element, element);
            if (!fits)
                return false;
        }
    }
    return true;
}

/* If a value turns up in another place, the list may be a queue or a set after all. */
static bool may_have_shifted(pair_search *search) {
    examined_list *before = &search->lists[BEFORE];
    examined_list *after = &search->lists[AFTER];
    take_census(search->model, before, before->prints);
    take_census(search->model, after, after->prints);
    for (uint32_t i = 0; i < before->count; i++) {
        const uint32_t found = sole_counterpart(search, before->prints[i]);
        if (found != CRN_NONE && found != i)
            return true;
    }
    return false;
}

static void pair_by_place(const pair_search *search, bool is_doubtful) {
    const examined_list *before = &search->lists[BEFORE];
    for (uint32_t i = 0; i < before->count; i++) {
        join_pair(search, i, i, false);
        before->pairs[i].is_doubtful = is_doubtful && before->prints[i] != search->lists[AFTER].prints[i];
    }
}

/* Lists the columns in which two elements of the earlier version agree. */
static void find_common_columns(const pair_search *search, crn_map *common) {
    const examined_list *list = &search->lists[BEFORE];
    crn_map seen = {.allocator = common->allocator};
    for (const crn_clues *clues = list->clues; clues != list->clues + list->count; clues++) {
        for (size_t i = 0; clues->strongest == CRN_CLUE_NUMBER && i < clues->count; i++) {
            if (crn_map_get(&seen, clues->items[i].print) == CRN_ABSENT)
                put_in_map(search->model, &seen, clues->items[i].print, 0);
            else
                put_in_map(search->model, common, clues->items[i].column, 0);
        }
    }
    crn_map_free(&seen);
}

static void read_labels(pair_search *search) {
    crn_map common = {.allocator = &search->model->host->allocator};
    for (examined_list *list = search->lists; list <= &search->lists[AFTER]; list++)
        for (uint32_t i = 0; i < list->count && crn_model_ok(search->model); i++)
            list->clues[i] = crn_gather_clues(list->version.examiner, search->element,
                                              examined_element(list, i), search->key_field);
    find_common_columns(search, &common);
    for (examined_list *list = search->lists; list <= &search->lists[AFTER]; list++) {
        for (uint32_t i = 0; i < list->count; i++)
            list->labels[i] = crn_label_of(list->clues[i], &common);
        take_census(search->model, list, list->labels);
        for (uint32_t i = 0; i < list->count; i++) {
            const bool is_sole = sole_holder(list, list->labels[i]) == i || search->key_field != CRN_NONE;
            if (list->clues[i].strongest == CRN_CLUE_IDENTITY && is_sole)
                list->pairs[i].identity = list->labels[i];
        }
    }
    crn_map_free(&common);
}

static bool half_of_the_clues_agree(crn_model *model, crn_clues before, crn_clues after) {
    crn_map prints = {.allocator = &model->host->allocator};
    size_t agreeing = 0;
    for (size_t i = 0; i < before.count; i++)
        put_in_map(model, &prints, before.items[i].print, 0);
    for (size_t i = 0; i < after.count; i++)
        agreeing += crn_map_get(&prints, after.items[i].print) != CRN_ABSENT;
    crn_map_free(&prints);
    return 2 * agreeing >= before.count && 2 * agreeing >= after.count;
}

/* An enum or a number is soon the same by chance, so it needs support. */
static bool is_weak_label(crn_clues clues) {
    return clues.strongest < CRN_CLUE_TEXT;
}

static void take_labels_as_tokens(pair_search *search) {
    examined_list *before = &search->lists[BEFORE];
    examined_list *after = &search->lists[AFTER];
    for (uint32_t i = 0; i < before->count; i++) {
        const uint32_t found = before->labels[i] ? sole_counterpart(search, before->labels[i]) : CRN_NONE;
        if (found == CRN_NONE || before->prints[i] == after->prints[found])
            continue;
        if (!is_weak_label(before->clues[i]) ||
            half_of_the_clues_agree(search->model, before->clues[i], after->clues[found]))
            before->tokens[i] = after->tokens[found] = before->labels[i];
    }
}

static void pair_by_tokens(pair_search *search) {
    examined_list *before = &search->lists[BEFORE];
    examined_list *after = &search->lists[AFTER];
    const uint32_t *in_order =
        crn_match_prints(search->model, before->tokens, before->count, after->tokens, after->count);
    take_census(search->model, before, before->tokens);
    take_census(search->model, after, after->tokens);
    for (uint32_t i = 0; in_order && i < before->count; i++) {
        const uint32_t elsewhere = sole_counterpart(search, before->tokens[i]);
        if (in_order[i] < CRN_DISPLACED && before->tokens[i] == after->tokens[in_order[i]])
            join_pair(search, i, in_order[i], false);
        else if (elsewhere != CRN_NONE &&
                 (before->prints[i] == after->prints[elsewhere] || !is_weak_label(before->clues[i])))
            join_pair(search, i, elsewhere, true);
    }
}

static bool has_only_grown(const pair_search *search) {
    for (uint32_t i = 0; i < search->lists[BEFORE].count; i++)
        if (search->lists[BEFORE].pairs[i].partner != i)
            return false;
    return true;
}

/* Of several equal elements, nobody can say which one was added, moved or taken away. */
static void doubt_equal_elements(pair_search *search) {
    examined_list *before = &search->lists[BEFORE];
    crn_map unpaired = {.allocator = &search->model->host->allocator};
    for (const examined_list *list = search->lists; list <= &search->lists[AFTER]; list++)
        for (uint32_t i = 0; i < list->count; i++)
            if (list->pairs[i].partner == CRN_NONE)
                put_in_map(search->model, &unpaired, list->tokens[i], 0);
    for (uint32_t i = 0; i < before->count; i++)
        before->pairs[i].is_doubtful =
            crn_map_get(&unpaired, before->tokens[i]) != CRN_ABSENT &&
            crn_map_get(&search->lists[AFTER].census, before->tokens[i]) != CRN_ABSENT;
    crn_map_free(&unpaired);
}

static void widen_likeness(crn_pair *pair, uint32_t earlier) {
    if (!pair->likeness_end || earlier < pair->likeness_begin)
        pair->likeness_begin = earlier;
    if (earlier >= pair->likeness_end)
        pair->likeness_end = earlier + 1;
}

/* An element with a weak label may have been both changed and moved, if an unpaired one has a clue that was
 * its alone. */
static void doubt_resembling_elements(pair_search *search) {
    const examined_list *before = &search->lists[BEFORE];
    const examined_list *after = &search->lists[AFTER];
    crn_map holders = {.allocator = &search->model->host->allocator};
    for (uint32_t i = 0; i < before->count; i++) {
        for (size_t k = 0; is_weak_label(before->clues[i]) && k < before->clues[i].count; k++) {
            const uint64_t print = before->clues[i].items[k].print;
            const bool is_first = crn_map_get(&holders, print) == CRN_ABSENT;
            put_in_map(search->model, &holders, print, is_first ? i : SEVERAL_HOLDERS);
        }
    }
    for (uint32_t i = 0; i < after->count; i++) {
        for (size_t k = 0; after->pairs[i].partner == CRN_NONE && k < after->clues[i].count; k++) {
            const size_t holder = crn_map_get(&holders, after->clues[i].items[k].print);
            if (holder >= SEVERAL_HOLDERS || before->pairs[holder].partner != CRN_NONE)
                continue;
            before->pairs[holder].is_doubtful = true;
            widen_likeness(&after->pairs[i], (uint32_t)holder);
        }
    }
    crn_map_free(&holders);
}

crn_pairing crn_pair_elements(crn_list_kind kind, crn_list_version before, crn_list_version after) {
    pair_search search = {
        .model = before.examiner->model, .element = kind.element, .key_field = kind.key_field};
    if (!examine_list(&search, &search.lists[BEFORE], before) ||
        !examine_list(&search, &search.lists[AFTER], after))
        return (crn_pairing){0};
    const bool has_places = goes_by_place(&search);
    const bool is_doubtful = has_places && may_have_shifted(&search);
    if (has_places && !(is_doubtful && kind.changes_length)) {
        pair_by_place(&search, is_doubtful);
    } else {
        read_labels(&search);
        take_labels_as_tokens(&search);
        pair_by_tokens(&search);
        if (!has_only_grown(&search)) {
            doubt_equal_elements(&search);
            doubt_resembling_elements(&search);
        }
    }
    crn_map_free(&search.lists[BEFORE].census);
    crn_map_free(&search.lists[AFTER].census);
    if (!crn_model_ok(search.model))
        return (crn_pairing){0};
    return (crn_pairing){search.lists[BEFORE].pairs, search.lists[AFTER].pairs};
}
