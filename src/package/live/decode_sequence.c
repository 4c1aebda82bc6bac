/* Arrays and lists. Any of the file's sequences can fill any of the game's that has room for it. */
#include <inttypes.h>

#include "base/error.h"
#include "package/live/decode_leaves.h"
#include "package/live/decode_named.h"
#include "package/live/remedies.h"
#include "package/live/stale.h"
#include "reflect/memory/allocate.h"
#include "reflect/memory/make_managed.h"

static bool failed_at_element(crn_decoder *decoder, const crn_frame *frame) {
    return crn_fail_in_frame(decoder->context, frame, decoder->error);
}

static bool has_fixed_length(const crn_node *node) {
    return crn_is_inline(node) && node->form != CAIRN_I_FORM_COUNTED;
}

static bool decode_bitset(crn_decoder *decoder, const crn_value_plan *plan, uint8_t *to, crn_frame *frame) {
    const uint64_t head = crn_take_varint(&decoder->reader);
    if (plan->shape->kind != CRN_LIST || head == CRN_LIST_PATCH)
        return crn_mismatched(decoder, plan, frame);
    const crn_remedies *remedies = crn_remedies_of(decoder->context);
    memset(to, 0, plan->node->size);
    for (uint64_t left = head; left > CRN_LIST_FIRST_COUNT; left--) {
        uint32_t bit = 0;
        if (remedies && remedies->pass_null_bit(decoder, plan->element))
            continue;
        if (decoder->reader.failed || !crn_decode_scalar(decoder, plan->element, (uint8_t *)&bit, frame))
            return decoder->error->code == CAIRN_OK && crn_malformed(decoder, frame);
        if (bit / 8 >= plan->node->size)
            return crn_fail(decoder->error, CAIRN_ERROR_RANGE, "flag %" PRIu32 " does not fit in %zu bytes",
                            bit, plan->node->size) ||
                   failed_at_element(decoder, frame);
        to[bit / 8] |= (uint8_t)(1U << bit % 8);
    }
    return true;
}

static bool may_lose_entries(const crn_decoder *decoder, const crn_node *node) {
    return (decoder->lasting.learned->decided.count || crn_remedies_of(decoder->context)) &&
           crn_is_keyed_list(node);
}

/* Passes over the entries of a map, of which `left` remain, up to the next whose key can be loaded. */
static bool skip_lost_entries(crn_decoder *decoder, const crn_value_plan *plan, size_t *left,
                              const crn_frame *frame) {
    for (; *left && crn_entry_has_lost_key(decoder, plan); --*left)
        if (!crn_decoder_skip(decoder, plan->shape->element, frame) ||
            !crn_report_lost_keys(decoder, plan->node->member))
            return false;
    return true;
}

static bool count_loadable_entries(crn_decoder *decoder, const crn_value_plan *plan, size_t *count,
                                   const crn_frame *frame) {
    const crn_reader start = decoder->reader;
    for (size_t left = *count; left; left--) {
        *count -= crn_entry_has_lost_key(decoder, plan);
        if (!crn_decoder_skip(decoder, plan->shape->element, frame))
            return false;
    }
    decoder->reader = start;
    return true;
}

static bool decode_list(crn_decoder *decoder, const crn_value_plan *plan, size_t count, uint8_t *to,
                        const uint8_t *base, crn_frame *up) {
    const crn_node *node = plan->node;
    const uint8_t *blank = crn_blank(decoder, plan->element);
    const bool loses_entries = may_lose_entries(decoder, node);
    size_t left = count;
    if (blank && loses_entries && !count_loadable_entries(decoder, plan, &count, up))
        return false;
    crn_view view;
    if (!blank || !crn_make_sequence(decoder->allocations, node, to, up, count, 1, &view))
        return blank && failed_at_element(decoder, up);
    const bool holds_pointers =
        crn_is_reference(plan->shape->element->kind) && crn_is_reference(node->element->kind);
    crn_frame frame = crn_sequence_frame(up, node, view.width);
    for (; frame.index < count && frame.index < view.count; frame.index++, left--) {
        if (loses_entries && !skip_lost_entries(decoder, plan, &left, up))
            return false;
        uint8_t *element = crn_view_at(&view, frame.index);
        if (!holds_pointers)
            crn_start_element(&view, element, blank);
        if (!(holds_pointers ? crn_decode_reference(decoder, node->element, element, &frame)
                             : crn_decode_value(decoder, plan->element, element, blank, &frame)))
            return false;
    }
    if (loses_entries && !skip_lost_entries(decoder, plan, &left, up))
        return false;
    for (; left; left--)
        if (!crn_decoder_skip(decoder, plan->shape->element, up))
            return false;
    for (; frame.index < view.count; frame.index++)
        if (!crn_duplicate_value(decoder->allocations, node->element, crn_view_at(&view, frame.index),
                                 base + frame.index * view.stride, &frame))
            return false;
    return true;
}

/* The length that a patch needs: the baseline's, or more if an archetype's list has since become shorter. */
static bool measure_patch(crn_decoder *decoder, const crn_value_plan *plan, uint64_t *length,
                          const crn_frame *frame) {
    const crn_reader start = decoder->reader;
    uint64_t next = 0;
    for (size_t left = crn_take_count(&decoder->reader); left; left--) {
        crn_take_index(&decoder->reader, &next, UINT32_MAX);
        if (!crn_decoder_skip(decoder, plan->shape->element, frame))
            return false;
    }
    decoder->reader = start;
    if (next > *length && decoder->hand_written) {
        crn_error_set(decoder->error, CAIRN_ERROR_RANGE,
                      "index %" PRIu64 " is out of range for the %" PRIu64 " inherited elements", next - 1,
                      *length);
        crn_error_prepend_path(decoder->error, "[%" PRIu64 "]", next - 1);
        if (!crn_bad_value(decoder, NULL, frame))
            return false;
    }
    *length = next > *length ? next : *length;
    return true;
}

static bool decode_element(crn_decoder *decoder, const crn_value_plan *plan, const crn_view *view,
                           const crn_view *inherited, bool written, bool in_file, crn_frame *frame) {
    uint8_t *element = crn_view_at(view, frame->index);
    const uint8_t *base = frame->index < inherited->count ? crn_view_at(inherited, frame->index)
                                                          : crn_blank(decoder, plan->element);
    if (!base)
        return false;
    if (!crn_is_inline(view->node) || frame->index >= inherited->count)
        crn_start_element(view, element, base);
    return written ? crn_decode_value(decoder, plan->element, element, base, frame)
                   : crn_decode_absent(decoder, in_file ? plan->element : NULL, view->node->element, element,
                                       base, frame);
}

static bool decode_entries(crn_decoder *decoder, const crn_value_plan *plan, uint8_t *to, const uint8_t *base,
                           crn_frame *up) {
    const crn_node *node = plan->node;
    const bool is_array = plan->shape->kind == CRN_ARRAY;
    crn_view view;
    crn_view inherited = {0};
    const bool has_base =
        node->form != CAIRN_I_FORM_TRAILING || base != node->member->owner->defaults + node->member->offset;
    if (has_base && !crn_view_of(decoder->context, node, base, &up->base, &inherited, decoder->error))
        return failed_at_element(decoder, up);
    uint64_t length = is_array ? plan->shape->detail : inherited.count;
    if (!is_array && !measure_patch(decoder, plan, &length, up))
        return false;
    if (!is_array && node->width)
        decoder->allocations->origin =
            length > inherited.count ? CRN_LENGTH_IS_PATCHED : CRN_LENGTH_IS_INHERITED;
    if (!is_array && length > inherited.count && !crn_note_growth(decoder->allocations, node))
        return false;
    if (!crn_make_sequence(decoder->allocations, node, to, up, has_fixed_length(node) ? 0 : length, 1, &view))
        return failed_at_element(decoder, up);
    const bool visits_all = !crn_is_inline(node) || view.count > inherited.count ||
                            node->element->traits & CRN_OWNS || decoder->reads_defaults ||
                            decoder->poisons.size;
    crn_frame frame = crn_sequence_frame(up, node, view.width);
    uint64_t next = 0;
    for (size_t left = crn_take_count(&decoder->reader);; left--) {
        const uint64_t index = left ? crn_take_index(&decoder->reader, &next, length) : view.count;
        if (decoder->reader.failed)
            return crn_malformed(decoder, up);
        for (; visits_all && frame.index < index && frame.index < view.count; frame.index++)
            if (!decode_element(decoder, plan, &view, &inherited, false, is_array && frame.index < length,
                                &frame))
                return false;
        if (!left)
            return true;
        frame.index = (size_t)index;
        if (index >= view.count && !decoder->reads_defaults &&
            !crn_is_refitted(decoder->allocations, node, up))
            return crn_fail(decoder->error, CAIRN_ERROR_RANGE, "the index is out of range for %zu elements",
                            view.count) ||
                   failed_at_element(decoder, &frame);
        if (!(index < view.count ? decode_element(decoder, plan, &view, &inherited, true, true, &frame)
                                 : crn_decoder_skip(decoder, plan->shape->element, &frame)))
            return false;
        frame.index++;
    }
}

/* Makes a sequence whose size has been decided, in place of a chunk of another size. */
static bool drop_cells(crn_decoder *decoder, const crn_node *node, uint8_t *to, crn_frame *frame) {
    crn_view view;
    const bool made = node->kind == CRN_GRID
                          ? crn_make_sequence(decoder->allocations, node, to, frame, 1, 1, &view)
                          : crn_make_absent_sequence(decoder->allocations, node, to, frame);
    return made || failed_at_element(decoder, frame);
}

/* A file holds two alternatives after a merge, or when a build that lacked one has chosen another. Its
 * warning stays out of the frame that recurses. */
static CRN_NOINLINE bool pass_over_alternative(crn_decoder *decoder, const crn_value_plan *plan,
                                               const crn_frame *frame) {
    crn_reader ahead = decoder->reader;
    const uint64_t head = crn_take_varint(&ahead);
    if (head != CRN_LIST_NULL && head != CRN_LIST_FIRST_COUNT && !decoder->reads_defaults) {
        cairn_error warning;
        crn_error_set(crn_error_clear(&warning), CAIRN_ERROR_CONFLICT,
                      "it is dropped, because the file gives its variant another value too");
        crn_fail_in_frame(decoder->context, frame, &warning);
        crn_warn(&decoder->context->host, &warning);
    }
    return crn_decoder_skip(decoder, plan->shape, frame);
}

bool crn_decode_sequence(crn_decoder *decoder, const crn_value_plan *plan, uint8_t *to, const uint8_t *base,
                         crn_frame *frame) {
    const crn_node *node = plan->node;
    const crn_kind kind = plan->shape->kind;
    if (frame->depth >= decoder->context->host.limits.depth)
        return crn_fail_too_deep(decoder->context, decoder->error);
    if (crn_is_passed_over(node, frame))
        return pass_over_alternative(decoder, plan, frame);
    if (node->form == CAIRN_I_FORM_BITSET)
        return decode_bitset(decoder, plan, to, frame);
    if (node->exists)
        return CRN_FEATURE(decoder->context, crn_decode_existing)(decoder, plan, to, frame);
    if (kind == CRN_MAP)
        return node->kind == CRN_MAP
                   ? CRN_FEATURE(decoder->context, crn_decode_named)(decoder, plan, to, base, frame)
                   : crn_mismatched(decoder, plan, frame);

    if (kind == CRN_GRID && crn_is_refitted(decoder->allocations, node, frame))
        return crn_decoder_skip(decoder, plan->shape, frame) && drop_cells(decoder, node, to, frame);
    if (kind == CRN_GRID)
        return crn_decode_grid(decoder, plan, to, frame);
    const uint64_t head = kind == CRN_ARRAY ? CRN_LIST_PATCH : crn_take_varint(&decoder->reader);
    if (head == CRN_LIST_PATCH)
        return decode_entries(decoder, plan, to, base, frame);
    if (head == CRN_LIST_NULL && !has_fixed_length(node))
        return crn_make_absent_sequence(decoder->allocations, node, to, frame) ||
               failed_at_element(decoder, frame);
    const uint64_t count = head == CRN_LIST_NULL ? 0 : head - CRN_LIST_FIRST_COUNT;
    return count <= crn_left(&decoder->reader) ? decode_list(decoder, plan, (size_t)count, to, base, frame)
                                               : crn_malformed(decoder, frame);
}
