#include "package/live/encode_named.h"

#include "base/error.h"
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
        crn_take_back(entries->encoder, start);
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

static bool write_from_inherited(entry_writer *entries, const uint8_t *inherited) {
    for (size_t i = 0; i < entries->view->count; i++)
        if (!write_entry(entries, i, inherited + i * entries->view->stride, ENTRY_IF_CHANGED))
            return false;
    return true;
}

/* `inherited` may be NULL. */
static void write_changed_bits(entry_writer *entries, const uint8_t *inherited) {
    const crn_view *view = entries->view;
    crn_buffer *out = entries->encoder->out;
    for (size_t i = 0; i < view->count; i++) {
        const uint64_t bits = crn_load_native(crn_view_at(view, i), view->stride);
        const uint64_t before = inherited ? crn_load_native(inherited + i * view->stride, view->stride) : 0;
        for (uint64_t changed = bits ^ before; changed; changed &= changed - 1) {
            const unsigned bit = crn_lowest_bit(changed);
            crn_numeral numeral;
            crn_put_string(out, crn_spell_element(view->node, i * 8 * view->stride + bit, &numeral));
            crn_put_scalar(out, CRN_BOOL, bits >> bit & 1);
            entries->count++;
        }
    }
}

/* A map cannot be null, so one that stands for a NULL pointer has a single entry with no name. */
static crn_outcome encode_null_map(crn_encoder *encoder, const crn_view *view, const uint8_t *base,
                                   crn_frame *up) {
    const crn_node *element = view->node->element;
    crn_frame frame = crn_sequence_frame(up, view->node, 0);
    const size_t mask_size = element->kind == CRN_STRUCT ? crn_mask_size(element->target->member_count) : 0;
    crn_put_varint(encoder->out, 1);
    crn_put_string(encoder->out, crn_span_of(""));
    for (size_t i = 0; i < mask_size; i++)
        crn_put_byte(encoder->out, 0);
    if (!mask_size &&
        crn_encode_value(encoder, element, element->blank, element->blank, &frame) == CRN_FAILED)
        return CRN_FAILED;
    return crn_load_pointer(base) ? CRN_CHANGED : CRN_SAME;
}

/* The elements that those of a sequence differ from, or NULL if they start blank. */
static const uint8_t *inherited_elements(const crn_encoder *encoder, const crn_node *node,
                                         const uint8_t *base, const crn_frame *up) {
    if (!crn_can_inherit_by_name(node) || !crn_may_inherit_index(encoder, up))
        return NULL;
    return crn_is_inline(node) ? base : crn_load_pointer(base);
}

crn_outcome crn_encode_named(crn_encoder *encoder, const crn_view *view, const uint8_t *base, crn_frame *up) {
    const crn_node *node = view->node;
    if (view->is_null)
        return encode_null_map(encoder, view, base, up);
    const uint8_t *inherited = inherited_elements(encoder, node, base, up);
    entry_writer entries = start_entries(encoder, view, up);
    bool written = true;
    if (node->holds_bits)
        write_changed_bits(&entries, inherited);
    else if (node->form == CAIRN_I_FORM_ENUM_ARRAY)
        written = write_enum_array(&entries, base);
    else if (inherited)
        written = write_from_inherited(&entries, inherited);
    else
        written = write_from_blank(&entries);
    if (!written)
        return CRN_FAILED;
    finish_entries(&entries);
    const bool has_base = inherited || node->form == CAIRN_I_FORM_ENUM_ARRAY;
    return entries.count || !has_base ? CRN_CHANGED : CRN_SAME;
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

/* A list says for itself whether it is whole, but all the maps of one property go by what the schema says. */
static bool is_said_to_have_baseline(const crn_encoder *encoder, const crn_node *node) {
    const crn_member *member = node->member;
    const crn_type *type = &encoder->closure->schema.types[crn_closure_type(encoder->closure, member->owner)];
    return node->kind == CRN_MAP &&
           crn_has_game_baseline(type->fields[member - member->owner->members].shape);
}

crn_outcome crn_encode_existing(crn_encoder *encoder, const crn_view *view, const uint8_t *value,
                                crn_frame *up) {
    if (view->node->layout != CAIRN_GRID_FLAT && !crn_check_rows(view, encoder->error))
        return crn_encode_failed(encoder, up);
    const crn_baseline *baseline = baseline_for_capture(encoder, view, value);
    if (!baseline && view->count && is_said_to_have_baseline(encoder, view->node)) {
        crn_error_set(
            encoder->error, CAIRN_ERROR_ARGUMENT,
            "it has no baseline, although others of its property have; call cairn_set_baseline for it too");
        return crn_encode_failed(encoder, up);
    }
    const bool inherits = encoder->inherits;
    encoder->inherits = baseline != NULL;
    const bool written = write_existing(encoder, view, baseline, up);
    encoder->inherits = inherits;
    return written ? CRN_CHANGED : CRN_FAILED;
}

bool crn_may_inherit_index(const crn_encoder *encoder, const crn_frame *frame) {
    return encoder->inherits && crn_has_place_in_baseline(frame);
}
