#include "document/diff/alignment.h"

#include "base/error.h"
#include "base/hash.h"

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 29;
}

/* Zero gives zero, so it does not matter whether a value lists its zeros. */
uint64_t crn_fingerprint(const crn_sequence *source, const crn_value *value) {
    const crn_dynamic *leaf = &value->leaf;
    uint64_t hash = mix(mix(0, (uint64_t)value->form << 16 | leaf->kind << 8 | leaf->ref.kind), leaf->word);
    if (leaf->ref.kind == CRN_REF_LOCAL)
        hash = mix(hash, source->identify ? source->identify(source->user, leaf->ref) : leaf->ref.target);
    if (leaf->text.data || value->cells)
        hash = crn_hash_seeded(value->cells ? value->cells->bytes : leaf->text, hash);
    for (uint32_t i = 0; i < value->count; i++) {
        const uint64_t child = crn_fingerprint(source, value->items[i].value);
        hash = child ? mix(mix(hash, child), value->items[i].index) : hash;
    }
    return hash;
}

typedef struct aligned_range {
    uint32_t begin[2];
    uint32_t end[2];
} aligned_range;

typedef struct matcher {
    crn_model *model;
    const uint64_t *prints[2];
    uint32_t *matches;
    bool are_references;
} matcher;

static aligned_range match_ends(const matcher *job, aligned_range gap) {
    while (gap.begin[0] < gap.end[0] && gap.begin[1] < gap.end[1] &&
           job->prints[0][gap.begin[0]] == job->prints[1][gap.begin[1]])
        job->matches[gap.begin[0]++] = gap.begin[1]++;
    while (gap.begin[0] < gap.end[0] && gap.begin[1] < gap.end[1] &&
           job->prints[0][gap.end[0] - 1] == job->prints[1][gap.end[1] - 1])
        job->matches[--gap.end[0]] = --gap.end[1];
    return gap;
}

/* `places` has the elements of `after` by fingerprint. */
static void match_gap(const matcher *job, aligned_range gap, const crn_map *places, uint32_t length_after) {
    gap = match_ends(job, gap);
    const uint32_t removed = gap.end[0] - gap.begin[0];
    const uint32_t added = gap.end[1] - gap.begin[1];
    const bool changed_and_appended = added > removed && gap.end[1] == length_after && !job->are_references;
    for (uint32_t i = 0; i < removed; i++) {
        const uint32_t at = gap.begin[0] + i;
        if (added == removed || changed_and_appended)
            job->matches[at] = gap.begin[1] + i;
        else if ((added && !job->are_references) || crn_map_get(places, job->prints[0][at]) < CRN_NONE)
            job->matches[at] = CRN_DISPLACED;
        else
            job->matches[at] = CRN_NONE;
    }
}

/* Maps each fingerprint to its index, or to CRN_DISPLACED if it has several. */
static bool index_prints(const matcher *job, int side, aligned_range middle, crn_map *places) {
    if (!crn_map_reserve(places, middle.end[side] - middle.begin[side]))
        return crn_fail_memory(job->model->error);
    for (uint32_t i = middle.begin[side]; i < middle.end[side]; i++)
        crn_map_put(places, job->prints[side][i],
                    crn_map_get(places, job->prints[side][i]) == CRN_ABSENT ? i : CRN_DISPLACED);
    return true;
}

/* The longest run of unique elements that are in the same order on both sides, from its last to its first. */
static void match_middle(const matcher *job, aligned_range middle, const crn_map places[2],
                         uint32_t length_after) {
    uint32_t *tails = crn_model_array(job->model, middle.end[0], sizeof *tails);
    uint32_t *previous = crn_model_array(job->model, middle.end[0], sizeof *previous);
    if (!tails || !previous)
        return;
    uint32_t longest = 0;
    for (uint32_t i = middle.begin[0]; i < middle.end[0]; i++) {
        const size_t there = crn_map_get(&places[1], job->prints[0][i]);
        if (there >= CRN_DISPLACED || crn_map_get(&places[0], job->prints[0][i]) != i)
            continue;
        job->matches[i] = (uint32_t)there;
        uint32_t low = 0;
        for (uint32_t high = longest; low < high;) {
            const uint32_t half = low + (high - low) / 2;
            if (job->matches[tails[half]] < there)
                low = half + 1;
            else
                high = half;
        }
        previous[i] = low ? tails[low - 1] : CRN_NONE;
        tails[low] = i;
        longest += low == longest;
    }
    for (uint32_t at = longest ? tails[longest - 1] : CRN_NONE; at != CRN_NONE; at = previous[at]) {
        match_gap(job, (aligned_range){{at + 1, job->matches[at] + 1}, {middle.end[0], middle.end[1]}},
                  &places[1], length_after);
        middle.end[0] = at;
        middle.end[1] = job->matches[at];
    }
    match_gap(job, middle, &places[1], length_after);
}

static bool holds_only_numbers(const crn_shape *element, const crn_value *list) {
    bool numbers = element->kind <= CRN_F64 || element->kind == CRN_DYNAMIC;
    for (uint32_t i = 0; numbers && i < list->count; i++)
        numbers = list->items[i].value->leaf.kind <= CRN_DYNAMIC_FLOAT;
    return numbers;
}

static uint32_t *match_whole(matcher job, uint32_t count_before, uint32_t count_after) {
    crn_model *model = job.model;
    job.matches = crn_model_array(model, count_before, sizeof *job.matches);
    if (!job.matches)
        return NULL;
    const aligned_range middle = match_ends(&job, (aligned_range){{0, 0}, {count_before, count_after}});
    crn_map places[2] = {{.allocator = &model->host->allocator}, {.allocator = &model->host->allocator}};
    if (middle.begin[0] < middle.end[0] && index_prints(&job, 0, middle, &places[0]) &&
        index_prints(&job, 1, middle, &places[1]))
        match_middle(&job, middle, places, count_after);
    crn_map_free(&places[0]);
    crn_map_free(&places[1]);
    return crn_model_ok(model) ? job.matches : NULL;
}

uint32_t *crn_match_prints(crn_model *model, const uint64_t *before, uint32_t count_before,
                           const uint64_t *after, uint32_t count_after) {
    return match_whole((matcher){.model = model, .prints = {before, after}}, count_before, count_after);
}

uint32_t *crn_match_elements(crn_model *model, const crn_shape *element, const crn_sequence *before,
                             const crn_sequence *after) {
    const crn_sequence *const sides[2] = {before, after};
    matcher job = {.model = model, .are_references = crn_is_reference(element->kind)};
    /* Numbers in a list that keeps its length are counters, and go by their places: their prints stay zero.
     */
    const bool by_place =
        before->list->count == after->list->count && holds_only_numbers(element, before->list);
    for (int side = 0; side < 2; side++) {
        const crn_value *list = sides[side]->list;
        uint64_t *prints = crn_model_array(model, list->count, sizeof *prints);
        if (!prints)
            return NULL;
        for (uint32_t i = 0; !by_place && i < list->count; i++)
            prints[i] = crn_fingerprint(sides[side], list->items[i].value);
        job.prints[side] = prints;
    }
    return match_whole(job, before->list->count, after->list->count);
}
