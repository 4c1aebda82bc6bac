#include "package/live/encode_named.h"

#include "reflect/memory/baseline.h"
#include "reflect/types/indexing.h"

/* A map or a patch that is being written, whose count is filled in at the end. */
typedef struct entry_writer {
    crn_encoder *encoder;
    const crn_view *view;
    crn_frame frame;
    size_t count_at;
    size_t count;
    size_t next; /* the index after the last entry's */
} entry_writer;

typedef enum entry_need {
    ENTRY_IF_CHANGED,
    ENTRY_ALWAYS
} entry_need;

static entry_writer start_entries(crn_encoder *encoder, const crn_view *view, crn_frame *up) {
    entry_writer entries = {.encoder = encoder,
                            .view = view,
                            .frame = crn_sequence_frame(up, view->node, view->width),
                            .count_at = encoder->out->size};
    /* A row's baseline is no part of the struct's, so the callbacks that look around it get the struct. */
    if (view->node->exists)
        entries.frame.base = entries.frame.scope;
    crn_put_byte(encoder->out, 0);
    return entries;
}

static void finish_entries(const entry_writer *entries) {
    crn_patch_varint(entries->encoder->out, entries->count_at, entries->count);
}

static bool write_entry(entry_writer *entries, size_t index, const uint8_t *base, entry_need need) {
    const crn_node *node = entries->view->node;
    crn_buffer *out = entries->encoder->out;
    const size_t start = out->size;
    crn_numeral numeral;
    if (node->kind == CRN_MAP)
        crn_put_string(out, crn_spell_element(node, index, &numeral));
    else
        crn_put_varint(out, index - entries->next);
    entries->frame.index = index;
    const crn_outcome outcome = crn_encode_value(entries->encoder, node->element,
                                                 crn_view_at(entries->view, index), base, &entries->frame);
    if (outcome == CRN_SAME && need == ENTRY_IF_CHANGED) {
        out->size = start;
        return true;
    }
    entries->count++;
    entries->next = index + 1;
    return outcome != CRN_FAILED;
}

/* A type's defaults list every name, so that a reader never has to ask what a missing one starts from. */
static bool write_enum_array(entry_writer *entries, const uint8_t *base) {
    const entry_need need = entries->encoder->walk ? ENTRY_IF_CHANGED : ENTRY_ALWAYS;
    for (size_t i = 0; i < entries->view->count; i++)
        if (!write_entry(entries, i, base + i * entries->view->stride, need))
            return false;
    return true;
}

static bool write_from_blank(entry_writer *entries) {
    const crn_view *view = entries->view;
    const crn_node *element = view->node->element;
    const bool lists_every_row = crn_lists_every_row(view->node);
    for (size_t i = 0; i < view->count; i++) {
        const bool is_unused = crn_is_unused_row(view, i);
        const bool is_blank = element->number.size && crn_is_zero(crn_view_at(view, i), view->stride);
        if ((is_unused && view->node->exists) || (is_blank && !lists_every_row))
            continue;
        if (!write_entry(entries, i, element->blank, lists_every_row ? ENTRY_ALWAYS : ENTRY_IF_CHANGED))
            return false;
    }
    return true;
}

static void write_set_bits(entry_writer *entries) {
    const crn_view *view = entries->view;
    crn_buffer *out = entries->encoder->out;
    for (size_t i = 0; i < view->count; i++) {
        for (uint64_t bits = crn_load_native(crn_view_at(view, i), view->stride); bits; bits &= bits - 1) {
            crn_numeral numeral;
            crn_put_string(
                out, crn_spell_element(view->node, i * 8 * view->stride + crn_lowest_bit(bits), &numeral));
            crn_put_scalar(out, CRN_BOOL, 1);
            entries->count++;
        }
    }
}

/* Whether a map with no entries can be left out, because a load then gives the same. */
static bool is_blank_in_base(const crn_view *view, const uint8_t *base) {
    const crn_node *node = view->node;
    if (node->form == CAIRN_I_FORM_ENUM_ARRAY)
        return true;
    if (node->form == CAIRN_I_FORM_LIST || node->form == CAIRN_I_FORM_STB_ARRAY)
        return view->is_null && !crn_load_pointer(base);
    return false;
}

crn_outcome crn_encode_named(crn_encoder *encoder, const crn_view *view, const uint8_t *base, crn_frame *up) {
    entry_writer entries = start_entries(encoder, view, up);
    bool written = true;
    if (view->node->holds_bits)
        write_set_bits(&entries);
    else if (view->node->form == CAIRN_I_FORM_ENUM_ARRAY)
        written = write_enum_array(&entries, base);
    else
        written = write_from_blank(&entries);
    if (!written)
        return CRN_FAILED;
    finish_entries(&entries);
    return entries.count || !is_blank_in_base(view, base) ? CRN_CHANGED : CRN_SAME;
}

static bool write_changed_rows(entry_writer *entries, const crn_baseline *baseline) {
    const crn_view *view = entries->view;
    size_t index = crn_next_changed_row(baseline, view, 0);
    for (; index < view->count; index = crn_next_changed_row(baseline, view, index + 1)) {
        const uint8_t *was = crn_baseline_row(baseline, index);
        if (was && !write_entry(entries, index, was, ENTRY_IF_CHANGED))
            return false;
    }
    return true;
}

static bool write_whole_array(crn_encoder *encoder, const crn_view *view, crn_frame *up) {
    const crn_node *element = view->node->element;
    crn_put_varint(encoder->out,
                   view->is_null ? CRN_LIST_NULL : CRN_LIST_FIRST_COUNT + (uint64_t)view->count);
    for (crn_frame frame = crn_sequence_frame(up, view->node, view->width); frame.index < view->count;
         frame.index++)
        if (crn_encode_value(encoder, element, crn_view_at(view, frame.index), element->blank, &frame) ==
            CRN_FAILED)
            return false;
    return true;
}

static bool write_existing(crn_encoder *encoder, const crn_view *view, const crn_baseline *baseline,
                           crn_frame *up) {
    const bool is_list = view->node->kind == CRN_LIST;
    if (is_list && !baseline)
        return write_whole_array(encoder, view, up);
    if (is_list)
        crn_put_varint(encoder->out, CRN_LIST_PATCH);
    entry_writer entries = start_entries(encoder, view, up);
    if (!(baseline ? write_changed_rows(&entries, baseline) : write_from_blank(&entries)))
        return false;
    finish_entries(&entries);
    return true;
}

static const crn_baseline *baseline_for_capture(const crn_encoder *encoder, const crn_view *view,
                                                const uint8_t *value) {
    /* A clone goes to another array, which has another baseline or none. */
    const bool is_anonymous = encoder->walk->identities != &encoder->context->identities;
    if (is_anonymous && view->node->kind == CRN_LIST)
        return NULL;
    return crn_baseline_of(encoder->context, view, value);
}

crn_outcome crn_encode_existing(crn_encoder *encoder, const crn_view *view, const uint8_t *value,
                                crn_frame *up) {
    if (view->node->layout != CAIRN_GRID_FLAT && !crn_check_rows(view, encoder->error))
        return crn_encode_failed(encoder, up);
    const crn_baseline *baseline = baseline_for_capture(encoder, view, value);
    const bool inherits = encoder->inherits;
    encoder->inherits = baseline != NULL;
    const bool written = write_existing(encoder, view, baseline, up);
    encoder->inherits = inherits;
    return written ? CRN_CHANGED : CRN_FAILED;
}

bool crn_may_inherit_index(const crn_encoder *encoder, const crn_frame *frame) {
    for (; frame && !(frame->sequence && frame->sequence->exists); frame = frame->up) {
        const bool starts_blank =
            frame->sequence ? frame->sequence->kind != CRN_ARRAY : frame->member && frame->member->is_arm;
        if (starts_blank)
            return false;
    }
    return encoder->inherits;
}
