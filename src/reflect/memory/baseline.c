#include "reflect/memory/baseline.h"

#include "reflect/types/indexing.h"

enum {
    CRN_COMPARED_BYTES = 256, /* at once, in an array of numbers */
    CRN_COMPARED_ROWS = 8     /* at once, in an array of structs */
};

bool crn_is_unused_row(const crn_view *view, size_t index) {
    return view->node->kind == CRN_MAP && !crn_element_name(view->node, index);
}

const uint8_t *crn_baseline_row(const crn_baseline *baseline, size_t index) {
    const size_t stride = baseline->node->element->size;
    if (!baseline->keys)
        return baseline->rows + index * stride;
    const crn_enum_name *name = crn_element_name(baseline->node, index);
    if (!name)
        return NULL;
    const char *key_there = index < baseline->count ? baseline->keys[index] : NULL;
    if (!key_there || strcmp(key_there, name->name) != 0)
        index = crn_dictionary_get(&baseline->by_key, crn_span_of(name->name));
    return index == CRN_ABSENT ? NULL : baseline->rows + index * stride;
}

/* An array is known by its address, since the struct that has it may be built anew for each save. */
static bool is_of_same_array(const crn_baseline *baseline, const crn_view *view, const uint8_t *holder) {
    const bool is_in_same_place =
        view->count ? baseline->start == crn_view_at(view, 0) : baseline->holder == holder;
    if (baseline->keys)
        return is_in_same_place || baseline->holder == holder;
    return is_in_same_place && baseline->count == view->count && baseline->width == view->width;
}

/* Rows that have keys can be compared wherever they lie, so a property's only baseline serves any array. */
static const crn_baseline *find_baseline(const cairn_context *context, const crn_view *view,
                                         const uint8_t *holder) {
    const crn_baseline *other = NULL;
    size_t other_count = 0;
    if (crn_is_generated(view->node->names))
        return NULL;
    for (const crn_baseline *baseline = crn_first_baseline(context); baseline; baseline = baseline->next) {
        if (baseline->node != view->node)
            continue;
        if (is_of_same_array(baseline, view, holder))
            return baseline;
        other = baseline;
        other_count++;
    }
    return other_count == 1 && other->keys ? other : NULL;
}

bool crn_has_every_row(const crn_baseline *baseline) {
    const crn_node *node = baseline->node;
    for (size_t place = 0; baseline->keys && place < crn_names_count(node->names); place++) {
        const uint64_t index = crn_element_index(node, crn_names_at(node->names, place));
        if (index < UINT32_MAX && !crn_baseline_row(baseline, (size_t)index))
            return false;
    }
    return true;
}

const crn_baseline *crn_baseline_of(const cairn_context *context, const crn_view *view,
                                    const uint8_t *holder) {
    const crn_baseline *baseline = find_baseline(context, view, holder);
    return baseline && crn_has_every_row(baseline) ? baseline : NULL;
}

const uint8_t *crn_remembered_row(const cairn_context *context, const crn_view *view, const uint8_t *holder,
                                  size_t index) {
    const crn_baseline *baseline = find_baseline(context, view, holder);
    return baseline ? crn_baseline_row(baseline, index) : NULL;
}

bool crn_rows_differ(const crn_node *element, const uint8_t *row, const uint8_t *was) {
    if (element->form != CAIRN_I_FORM_STRUCT)
        return memcmp(row, was, element->size) != 0;
    unsigned difference = 0;
    for (size_t i = 0; i < element->size; i++)
        difference |= (unsigned)(row[i] ^ was[i]) & element->target->mask[i];
    return difference != 0;
}

/* Whether any of `count` rows differs from its packed words. */
CRN_INLINE bool words_differ(const crn_row_word *words, size_t word_count, const uint8_t *row, size_t stride,
                             const uint64_t *was, size_t count) {
    uint64_t any = 0;
    for (size_t w = 0; w < word_count; w++) {
        const uint8_t *at = row + words[w].offset;
        uint64_t difference = 0;
        CRN_UNROLLED
        for (size_t i = 0; i < count; i++) {
            uint64_t word;
            memcpy(&word, at + i * stride, sizeof word);
            difference |= word ^ was[i * word_count + w];
        }
        any |= difference & words[w].mask;
    }
    return any != 0;
}

CRN_INLINE size_t scan_words(const crn_baseline *baseline, const crn_view *view, size_t index,
                             size_t word_count) {
    const crn_row_word *words = baseline->words;
    const size_t stride = view->stride;
    const size_t count = view->count;
    const uint8_t *row = view->first + index * stride;
    const uint64_t *was = baseline->packed + index * word_count;
    while (count - index >= CRN_COMPARED_ROWS &&
           !words_differ(words, word_count, row, stride, was, CRN_COMPARED_ROWS)) {
        index += CRN_COMPARED_ROWS;
        row += CRN_COMPARED_ROWS * stride;
        was += CRN_COMPARED_ROWS * word_count;
    }
    for (; index < count && !words_differ(words, word_count, row, stride, was, 1);
         row += stride, was += word_count)
        index++;
    return index;
}

/* Most rows have few described words, and a constant count keeps their offsets and masks in registers. */
static size_t scan_packed(const crn_baseline *baseline, const crn_view *view, size_t index) {
    switch (baseline->word_count) {
    case 1:
        return scan_words(baseline, view, index, 1);
    case 2:
        return scan_words(baseline, view, index, 2);
    case 3:
        return scan_words(baseline, view, index, 3);
    default:
        return scan_words(baseline, view, index, baseline->word_count);
    }
}

/* Passes over whole blocks that are the same in every byte. */
static size_t scan_blocks(const crn_baseline *baseline, const crn_view *view, size_t index) {
    const size_t step = CRN_COMPARED_BYTES / view->stride;
    while (step && view->count - index >= step) {
        const size_t at = index * view->stride;
        if (memcmp(view->first + at, baseline->rows + at, step * view->stride) != 0)
            break;
        index += step;
    }
    return index;
}

size_t crn_scan_for_change(const crn_baseline *baseline, const crn_view *view, size_t index) {
    const crn_node *element = view->node->element;
    if (element->traits & (CRN_OWNS | CRN_HOLDS_EXISTING) || index >= view->count)
        return index;
    if (view->first && baseline->packed)
        return scan_packed(baseline, view, index);
    if (view->first && !baseline->keys)
        index = scan_blocks(baseline, view, index);
    for (; index < view->count; index++) {
        const uint8_t *was = crn_baseline_row(baseline, index);
        if (was && crn_rows_differ(element, crn_view_at(view, index), was))
            break;
    }
    return index;
}
