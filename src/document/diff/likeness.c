#include "document/diff/likeness.h"

#include "base/error.h"
#include "document/diff/alignment.h"
#include "document/diff/survey.h"

enum {
    BAND_MARGIN = 16,    /* how much further than the lengths call for an element may have shifted */
    MOST_CELLS = 1 << 20 /* a larger gap goes by position */
};

#define CANNOT_MATCH (UINT32_MAX / 2)

typedef struct likeness_job {
    crn_model *model;
    crn_lineup sides[2];
    uint32_t *matches;
    bool *is_taken; /* by index in the second side */
} likeness_job;

/* The unmatched elements between two matches, as indices. */
typedef struct open_gap {
    uint32_t *indices[2];
    uint32_t counts[2];
} open_gap;

static const crn_candidate *gap_member(const likeness_job *job, const open_gap *gap, int side, uint32_t at) {
    return &job->sides[side].members[gap->indices[side][at]];
}

static uint32_t cost_of_changing(const crn_candidate *before, const crn_candidate *after) {
    if (before->type != after->type)
        return CANNOT_MATCH;
    uint32_t cost = 0;
    for (size_t i = 0; i < CRN_SKETCH_SIZE; i++)
        cost += before->sketch[i] != after->sketch[i];
    return cost;
}

/* Dropping one and adding another always costs more than changing the one into the other. */
static uint32_t cost_of_dropping(const crn_candidate *candidate) {
    uint32_t cost = 1;
    for (size_t i = 0; i < CRN_SKETCH_SIZE; i++)
        cost += candidate->sketch[i] != 0;
    return cost;
}

typedef enum edit_move {
    MOVE_MATCH,
    MOVE_DROP,
    MOVE_ADD
} edit_move;

/* An edit distance over a band of diagonals. Column `c` of row `i` is for `j = i + c - shift`. */
typedef struct edit_band {
    size_t shift;
    size_t width;
    uint32_t *above;
    uint32_t *row;
    uint8_t *moves; /* edit_move, for every cell */
} edit_band;

static void fill_cell(const likeness_job *job, const open_gap *gap, const edit_band *band, uint32_t i,
                      uint32_t j) {
    const size_t column = j + band->shift - i;
    uint32_t costs[] = {[MOVE_MATCH] = i || j ? CANNOT_MATCH : 0, CANNOT_MATCH, CANNOT_MATCH};
    if (i && j)
        costs[MOVE_MATCH] = band->above[column] +
                            cost_of_changing(gap_member(job, gap, 0, i - 1), gap_member(job, gap, 1, j - 1));
    if (i && column + 1 < band->width)
        costs[MOVE_DROP] = band->above[column + 1] + cost_of_dropping(gap_member(job, gap, 0, i - 1));
    if (j && column)
        costs[MOVE_ADD] = band->row[column - 1] + cost_of_dropping(gap_member(job, gap, 1, j - 1));
    edit_move best = costs[MOVE_DROP] < costs[MOVE_ADD] ? MOVE_DROP : MOVE_ADD;
    if (costs[MOVE_MATCH] < costs[best] || (!i && !j))
        best = MOVE_MATCH;
    band->row[column] = costs[best];
    band->moves[i * band->width + column] = (uint8_t)best;
}

static void match_in_band(const likeness_job *job, const open_gap *gap, edit_band band) {
    for (uint32_t i = 0; i <= gap->counts[0]; i++) {
        for (size_t column = 0; column < band.width; column++)
            if (i + column >= band.shift && i + column - band.shift <= gap->counts[1])
                fill_cell(job, gap, &band, i, (uint32_t)(i + column - band.shift));
        uint32_t *spare = band.above;
        band.above = band.row;
        band.row = spare;
    }
    for (uint32_t i = gap->counts[0], j = gap->counts[1]; i && j;) {
        const edit_move move = band.moves[i * band.width + j + band.shift - i];
        i -= move != MOVE_ADD;
        j -= move != MOVE_DROP;
        if (move == MOVE_MATCH)
            job->matches[gap->indices[0][i]] = gap->indices[1][j];
    }
}

static void match_by_position(const likeness_job *job, const open_gap *gap) {
    for (uint32_t i = 0; i < gap->counts[0] && i < gap->counts[1]; i++)
        if (gap_member(job, gap, 0, i)->type == gap_member(job, gap, 1, i)->type)
            job->matches[gap->indices[0][i]] = gap->indices[1][i];
}

static void close_gap(const likeness_job *job, const open_gap *gap) {
    const uint32_t fewer = gap->counts[0] < gap->counts[1] ? gap->counts[0] : gap->counts[1];
    const size_t margin = fewer < BAND_MARGIN ? fewer : BAND_MARGIN;
    const uint64_t width = (uint64_t)gap->counts[0] + gap->counts[1] - 2 * (uint64_t)fewer + 2 * margin + 1;
    const uint64_t cells = width * ((uint64_t)gap->counts[0] + 1);
    if (!fewer || cells > MOST_CELLS) {
        match_by_position(job, gap);
        return;
    }
    const edit_band band = {
        gap->counts[0] - fewer + margin, (size_t)width, crn_model_array(job->model, width, sizeof(uint32_t)),
        crn_model_array(job->model, width, sizeof(uint32_t)), crn_model_array(job->model, cells, 1)};
    if (band.above && band.row && band.moves)
        match_in_band(job, gap, band);
}

/* `anchors` has the matches that are in order. */
static void close_gaps(const likeness_job *job, const uint32_t *anchors) {
    const crn_lineup *sides = job->sides;
    open_gap gap = {{crn_model_array(job->model, sides[0].count, sizeof(uint32_t)),
                     crn_model_array(job->model, sides[1].count, sizeof(uint32_t))},
                    {0, 0}};
    uint32_t next = 0;
    for (uint32_t i = 0; i <= sides[0].count && crn_model_ok(job->model); i++) {
        const uint32_t anchor = i == sides[0].count ? sides[1].count : anchors[i];
        if (anchor == CRN_NONE) {
            if (job->matches[i] == CRN_NONE && sides[0].members[i].sketch)
                gap.indices[0][gap.counts[0]++] = i;
            continue;
        }
        for (; next < anchor; next++)
            if (!job->is_taken[next] && sides[1].members[next].sketch)
                gap.indices[1][gap.counts[1]++] = next;
        close_gap(job, &gap);
        gap.counts[0] = gap.counts[1] = 0;
    }
}

static void match_moved(const likeness_job *job) {
    crn_map free_by_print = {.allocator = &job->model->host->allocator};
    for (uint32_t j = job->sides[1].count; j-- > 0;)
        if (!job->is_taken[j] && !crn_map_put(&free_by_print, job->sides[1].members[j].print, j))
            (void)crn_fail_memory(job->model->error);
    for (uint32_t i = 0; i < job->sides[0].count; i++) {
        const size_t j = crn_map_get(&free_by_print, job->sides[0].members[i].print);
        if (job->matches[i] != CRN_NONE || j == CRN_ABSENT || job->is_taken[j])
            continue;
        job->matches[i] = (uint32_t)j;
        job->is_taken[j] = true;
    }
    crn_map_free(&free_by_print);
}

static const uint64_t *prints_of_lineup(crn_model *model, crn_lineup lineup) {
    uint64_t *prints = crn_model_array(model, lineup.count, sizeof *prints);
    for (uint32_t i = 0; prints && i < lineup.count; i++)
        prints[i] = lineup.members[i].print;
    return prints;
}

uint32_t *crn_match_by_likeness(crn_model *model, crn_lineup before, crn_lineup after) {
    const likeness_job job = {model,
                              {before, after},
                              crn_model_array(model, before.count, sizeof *job.matches),
                              crn_model_array(model, after.count, sizeof *job.is_taken)};
    const uint64_t *prints[2] = {prints_of_lineup(model, before), prints_of_lineup(model, after)};
    uint32_t *anchors =
        crn_model_ok(model) ? crn_match_prints(model, prints[0], before.count, prints[1], after.count) : NULL;
    if (!anchors)
        return NULL;
    for (uint32_t i = 0; i < before.count; i++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): there are anchors only if there are prints */
        if (anchors[i] >= CRN_DISPLACED || prints[0][i] != prints[1][anchors[i]])
            anchors[i] = CRN_NONE;
        else
            job.is_taken[anchors[i]] = true;
        job.matches[i] = anchors[i];
    }
    match_moved(&job);
    close_gaps(&job, anchors);
    return crn_model_ok(model) ? job.matches : NULL;
}
