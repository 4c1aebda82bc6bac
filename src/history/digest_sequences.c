/* Arrays, lists, grids and maps. */
#include "base/error.h"
#include "base/hash.h"
#include "history/digest.h"
#include "reflect/memory/baseline.h"

/* How many elements are folded together. */
enum {
    BYTES_IN_FOLD = 4096,
    ELEMENTS_IN_FOLD = 256,
    STRUCTS_IN_BLOCK = 4 /* of an existing array, where each change costs a whole block */
};

typedef struct element_range {
    size_t start;
    size_t end;
} element_range;

static element_range range_from(const crn_view *view, size_t start, size_t length) {
    return (element_range){start, view->count - start < length ? view->count : start + length};
}

/* A byte is as wide on every platform, so a long sequence of them need not become words. */
static bool is_read_as_bytes(const crn_view *view) {
    const crn_reading reading = crn_reading_of(view->node->element);
    return (reading == CRN_READ_I8 || reading == CRN_READ_U8) && view->count > CRN_LONGEST_RUN;
}

/* One member of every struct at a time, which keeps the choice of its width out of the inner loop. */
static void spread_structs(const crn_recipe *recipe, uint8_t *words, const uint8_t *first, size_t count,
                           size_t size) {
    const crn_stride stride = {size, recipe->number_count * CRN_DIGEST_WORD};
    for (const crn_ingredient *run = recipe->first; run != recipe->end; run++)
        for (size_t i = 0; i < run->count; i++, words += CRN_DIGEST_WORD)
            crn_spread_numbers(run->reading, words,
                               first + run->offset + i * crn_size_of_reading(run->reading), count, stride);
}

/* `recipe` is NULL unless the elements are structs. */
static bool digest_numbers(crn_digester *job, const crn_view *view, const crn_recipe *recipe,
                           element_range range) {
    const bool as_bytes = is_read_as_bytes(view);
    const size_t size = as_bytes ? 1 : (recipe ? recipe->number_count : 1) * CRN_DIGEST_WORD;
    const size_t run = crn_view_run(view);
    for (size_t at = range.start; at < range.end;) {
        const size_t adjacent = run - at % run;
        const size_t count = adjacent < range.end - at ? adjacent : range.end - at;
        const uint8_t *first = crn_view_at(view, at);
        uint8_t *words = crn_extend(&job->words, count * size);
        if (!words)
            return crn_fail_memory(job->reader.error);
        if (as_bytes)
            memcpy(words, first, count);
        else if (recipe)
            spread_structs(recipe, words, first, count, view->stride);
        else
            crn_spread_numbers(crn_reading_of(view->node->element), words, first, count,
                               (crn_stride){0, CRN_DIGEST_WORD});
        at += count;
    }
    return true;
}

static bool digest_range(crn_digester *job, const crn_view *view, element_range range, crn_frame *frame) {
    const crn_node *element = view->node->element;
    const crn_recipe *recipe =
        element->kind == CRN_STRUCT ? crn_recipe_of(&job->book, element->target) : NULL;
    if (element->kind == CRN_STRUCT && !recipe)
        return crn_fail_memory(job->reader.error);
    if (recipe ? recipe->is_all_numbers : crn_reading_of(element) != CRN_READ_MEMBER)
        return digest_numbers(job, view, recipe, range);
    for (frame->index = range.start; frame->index < range.end; frame->index++)
        if (!crn_digest_value(job, element, crn_view_at(view, frame->index), frame))
            return false;
    return true;
}

static bool digest_in_order(crn_digester *job, const crn_view *view, crn_frame *frame) {
    const size_t length = is_read_as_bytes(view) ? BYTES_IN_FOLD : ELEMENTS_IN_FOLD;
    const size_t start = job->words.size;
    for (size_t at = 0; at < view->count; at += length) {
        if (at)
            crn_digest_word(job, crn_fold_words(job, start));
        if (!digest_range(job, view, range_from(view, at, length), frame))
            return false;
    }
    return true;
}

/* ---- Existing arrays: a sum of blocks, so that with a baseline only those that changed are read. ---- */

static size_t block_length(const crn_view *view) {
    return view->node->element->kind == CRN_STRUCT ? STRUCTS_IN_BLOCK : ELEMENTS_IN_FOLD;
}

static bool add_block(crn_digester *job, const crn_view *view, size_t at, crn_frame *frame, uint64_t *sum) {
    const size_t start = job->words.size;
    crn_digest_word(job, at);
    if (!digest_range(job, view, range_from(view, at, block_length(view)), frame))
        return false;
    *sum += crn_fold_words(job, start);
    return true;
}

static bool add_every_block(crn_digester *job, const crn_view *view, crn_frame *frame, uint64_t *sum) {
    for (size_t at = 0; at < view->count; at += block_length(view))
        if (!add_block(job, view, at, frame, sum))
            return false;
    return true;
}

static crn_view view_of_baseline(const crn_view *view, const crn_baseline *baseline) {
    crn_view was = *view;
    was.first = baseline->rows;
    return was;
}

/* The sum follows from the baseline alone, so keeping it there changes no result. */
static bool sum_baseline(crn_digester *job, const crn_view *view, crn_baseline *baseline, crn_frame *frame) {
    const crn_view was = view_of_baseline(view, baseline);
    uint64_t sum = 0;
    job->reads_baseline = true;
    job->is_changeable = false;
    const bool is_read = add_every_block(job, &was, frame, &sum);
    job->reads_baseline = false;
    if (!is_read || job->words.failed)
        return is_read && crn_fail_memory(job->reader.error);
    baseline->sum = sum;
    baseline->sum_state = job->is_changeable ? CRN_SUM_CHANGEABLE : CRN_SUM_KNOWN;
    return true;
}

static bool add_changed_blocks(crn_digester *job, const crn_view *view, const crn_baseline *baseline,
                               crn_frame *frame, uint64_t *sum) {
    const crn_view was = view_of_baseline(view, baseline);
    uint64_t replaced = 0;
    for (size_t row = crn_next_changed_row(baseline, view, 0); row < view->count;) {
        const element_range block = range_from(view, row - row % block_length(view), block_length(view));
        if (!add_block(job, &was, block.start, frame, &replaced) ||
            !add_block(job, view, block.start, frame, sum))
            return false;
        row = crn_next_changed_row(baseline, view, block.end);
    }
    *sum += baseline->sum - replaced;
    return true;
}

static bool digest_existing(crn_digester *job, const crn_view *view, const uint8_t *value, crn_frame *frame) {
    const bool is_plain = !(view->node->element->traits & (CRN_OWNS | CRN_HOLDS_EXISTING));
    crn_baseline *baseline =
        is_plain ? (void *)crn_writable(crn_baseline_of(job->reader.context, view, value)) : NULL;
    if (baseline && baseline->sum_state == CRN_SUM_UNKNOWN && !sum_baseline(job, view, baseline, frame))
        return false;
    uint64_t sum = 0;
    const bool is_read = baseline && baseline->sum_state == CRN_SUM_KNOWN
                             ? add_changed_blocks(job, view, baseline, frame, &sum)
                             : add_every_block(job, view, frame, &sum);
    crn_digest_word(job, sum);
    return is_read;
}

/* ---- What is saved by name. A load may pad it with zeros, so those add nothing. ---- */

static uint64_t hash_of_element_name(const crn_view *view, size_t index) {
    crn_numeral numeral;
    return crn_hash(crn_spell_element(view->node, index, &numeral));
}

static uint64_t sum_of_bits(const crn_view *view) {
    uint64_t sum = 0;
    for (size_t i = 0; i < view->count; i++)
        for (uint64_t bits = crn_load_native(crn_view_at(view, i), view->stride); bits; bits &= bits - 1)
            sum += hash_of_element_name(view, i * 8 * view->stride + crn_lowest_bit(bits));
    return sum;
}

static bool digest_by_name(crn_digester *job, const crn_view *view, crn_frame *frame) {
    const size_t start = job->words.size;
    uint64_t sum = view->node->holds_bits ? sum_of_bits(view) : 0;
    job->is_changeable |= crn_is_generated(view->node->names);
    for (frame->index = 0; !view->node->holds_bits && frame->index < view->count; frame->index++) {
        if (view->node->exists && crn_is_unused_row(view, frame->index))
            continue;
        if (!crn_digest_value(job, view->node->element, crn_view_at(view, frame->index), frame))
            return false;
        if (job->words.failed)
            return crn_fail_memory(job->reader.error);
        if (crn_is_zero(job->words.data + start, job->words.size - start)) {
            job->words.size = start;
            continue;
        }
        crn_digest_word(job, hash_of_element_name(view, frame->index));
        sum += crn_fold_words(job, start);
    }
    crn_digest_word(job, sum);
    return true;
}

bool crn_digest_sequence(crn_digester *job, const crn_node *node, const uint8_t *value, crn_frame *up) {
    cairn_context *context = job->reader.context;
    cairn_error *error = job->reader.error;
    crn_view view;
    if (up->depth >= context->host.limits.depth)
        return crn_fail_too_deep(context, error);
    if (!crn_view_of(context, node, value, &up->scope, &view, error) ||
        (node->layout != CAIRN_GRID_FLAT && !crn_check_rows(&view, error)))
        return crn_fail_in_frame(context, up, error);
    crn_frame frame = crn_sequence_frame(up, node, view.width);
    job->is_changeable |= crn_is_computed(node);
    if (crn_is_named_from_blank(node))
        return digest_by_name(job, &view, &frame);
    if (node->kind == CRN_LIST || node->kind == CRN_GRID)
        crn_digest_word(job, view.is_null ? 0 : (uint64_t)view.width + 1);
    if (node->kind == CRN_GRID && !view.is_null)
        crn_digest_word(job, view.height);
    if (node->exists && node->kind != CRN_MAP)
        return digest_existing(job, &view, value, &frame);
    return digest_in_order(job, &view, &frame);
}
