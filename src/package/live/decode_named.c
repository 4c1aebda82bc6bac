#include "package/live/decode_named.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/text.h"
#include "package/live/remedies.h"
#include "reflect/types/indexing.h"

/* A row that the file has under its own key wins over one that was merged into it, and either over an
 * element that had only its position. */
typedef enum naming_round {
    ROUND_OF_PRESENT_NAMES,
    ROUND_OF_FORMER_NAMES,
    ROUND_OF_POSITIONS
} naming_round;

const char *crn_fact_in_file(const crn_value_plan *plan, const char *name) {
    return plan && plan->field ? crn_fact(&plan->field->facts, 0, name) : NULL;
}

bool crn_open_entries(crn_entry_reader *entries, crn_frame *up) {
    const crn_view *view = &entries->view;
    entries->count = view->node->holds_bits ? view->count * view->stride * 8 : view->count;
    entries->frame = crn_sequence_frame(up, view->node, view->width);
    entries->given =
        crn_allocate_array(&entries->decoder->context->host.allocator, entries->count / 8 + 1, 1);
    return entries->given || crn_fail_memory(entries->decoder->error);
}

void crn_close_entries(crn_entry_reader *entries) {
    crn_release(&entries->decoder->context->host.allocator, entries->given);
}

bool crn_read_entry(crn_entry_reader *entries, size_t index) {
    crn_decoder *decoder = entries->decoder;
    entries->frame.index = index;
    if (crn_was_given(entries, index)) {
        crn_error_set(decoder->error, CAIRN_ERROR_DAMAGED, "it is given twice");
        return crn_fail_in_frame(decoder->context, &entries->frame, decoder->error);
    }
    entries->given[index / 8] |= (uint8_t)(1U << index % 8);
    return entries->read(entries);
}

static bool skip_entry(const crn_entry_reader *entries) {
    return crn_decoder_skip(entries->decoder, entries->plan->shape->element, entries->frame.up);
}

/* After an error about an entry's name. */
static bool refuse_entry(const crn_entry_reader *entries) {
    crn_decoder *decoder = entries->decoder;
    if (decoder->reads_defaults && decoder->error->code != CAIRN_ERROR_MEMORY)
        crn_error_clear(decoder->error);
    else if (!crn_bad_value(decoder, NULL, entries->frame.up))
        return false;
    return skip_entry(entries);
}

static bool pass_unknown_entry(const crn_entry_reader *entries, crn_span key) {
    crn_decoder *decoder = entries->decoder;
    const crn_node *node = entries->view.node;
    /* An entry has no use for a placeholder's value: it waits among the unknown data, as a table's always
     * does. */
    const crn_content content = crn_content_in(node->names, key);
    const bool keeps_anyway = crn_is_table(node->names) && !decoder->rejects_unknown;
    const unsigned leeway = keeps_anyway ? CRN_MAY_BE_NULL : CRN_MAY_DO_ANYTHING;
    if (!decoder->reads_defaults && crn_apply_remedy(decoder, &content, leeway).remedy != CAIRN_REMEDY_NONE)
        return skip_entry(entries);
    if (!keeps_anyway || decoder->error->code != CAIRN_OK) {
        (void)crn_names_need(node->names, key, false, decoder->error);
        return refuse_entry(entries);
    }
    decoder->has_unknown_rows = true;
    if (!crn_adapted(&decoder->adaptations, CAIRN_CHANGE_UNKNOWN, node->names->name, key,
                     "%s no longer has \"%.*s\"", node->names->name, CRN_SHOW(key)))
        return crn_fail_memory(decoder->error);
    return skip_entry(entries);
}

static bool pass_merged_entry(const crn_entry_reader *entries, crn_span key, const crn_enum_name *name) {
    crn_decoder *decoder = entries->decoder;
    const crn_node *node = entries->view.node;
    const crn_member *member = node->member;
    if (!crn_adapted(&decoder->adaptations, CAIRN_CHANGE_RETIRED, node->names->name, key,
                     "%s.%s keeps what it has for \"%s\", and drops what it had for \"%.*s\"",
                     member->owner->options.name, member->options.name, name->name, CRN_SHOW(key)))
        return crn_fail_memory(decoder->error);
    return skip_entry(entries);
}

static bool read_entry_in_range(crn_entry_reader *entries, crn_span key, uint64_t index) {
    if (index < entries->count)
        return crn_read_entry(entries, (size_t)index);
    crn_error_set(entries->decoder->error, CAIRN_ERROR_RANGE, "\"%.*s\" is out of range for %zu %s",
                  CRN_SHOW(key), entries->count, entries->view.node->holds_bits ? "bits" : "elements");
    return refuse_entry(entries);
}

static bool read_renamed_entry(crn_entry_reader *entries, crn_span key, const crn_enum_name *name) {
    const crn_node *node = entries->view.node;
    const uint64_t index = crn_element_index(node, name);
    const crn_content content = crn_content_in(node->names, key);
    const bool is_by_rule = crn_apply_remedy(entries->decoder, &content, 0).remedy != CAIRN_REMEDY_NONE;
    if (entries->decoder->error->code != CAIRN_OK ||
        (!is_by_rule && !crn_note_former_key(entries->decoder, node->names, key, name)))
        return false;
    const bool is_merged = index < entries->count && crn_was_given(entries, (size_t)index);
    if (is_merged && (node->holds_bits || entries->decoder->reads_defaults))
        return skip_entry(entries);
    if (is_merged && (is_by_rule || crn_is_table(node->names)))
        return pass_merged_entry(entries, key, name);
    return read_entry_in_range(entries, key, index);
}

/* A position that had no name, and to which a name has since moved. */
static bool pass_displaced_entry(const crn_entry_reader *entries, crn_span key) {
    crn_decoder *decoder = entries->decoder;
    const crn_member *member = entries->view.node->member;
    const char *type = member->owner->options.name;
    if (!decoder->reads_defaults &&
        !crn_adapted(&decoder->adaptations, CAIRN_CHANGE_RETIRED, type, crn_span_of(member->options.name),
                     "%s.%s drops what it had at the unnamed position %.*s", type, member->options.name,
                     CRN_SHOW(key)))
        return crn_fail_memory(decoder->error);
    return skip_entry(entries);
}

static bool read_unnamed_entry(crn_entry_reader *entries, crn_span key) {
    const crn_node *node = entries->view.node;
    uint64_t index;
    const bool is_number = crn_parse_element_number(node, key, &index);
    if (is_number && index < entries->count && crn_was_given(entries, (size_t)index) &&
        !entries->decoder->plan->identical)
        return pass_displaced_entry(entries, key);
    if (is_number && (index < entries->count || !crn_is_table(node->names)))
        return read_entry_in_range(entries, key, index);
    cairn_error ignored;
    const crn_enum_name *in_another_case =
        entries->decoder->hand_written ? crn_names_need(node->names, key, true, crn_error_clear(&ignored))
                                       : NULL;
    if (in_another_case)
        return read_entry_in_range(entries, key, crn_element_index(node, in_another_case));
    return pass_unknown_entry(entries, key);
}

static bool read_round(crn_entry_reader *entries, naming_round round, unsigned *rounds) {
    crn_reader *reader = &entries->decoder->reader;
    const crn_node *node = entries->view.node;
    for (size_t left = crn_take_count(reader); left; left--) {
        const crn_span key = crn_take_string(reader);
        if (!key.data)
            return crn_malformed(entries->decoder, entries->frame.up);
        const crn_enum_name *name =
            crn_find_entry_name(entries->decoder->context, entries->decoder->plan->closure, node->names, key);
        const bool is_former = name && !crn_span_is(key, name->name);
        uint64_t position;
        const bool is_position = !name && crn_parse_element_number(node, key, &position);
        const naming_round its_round = is_former     ? ROUND_OF_FORMER_NAMES
                                       : is_position ? ROUND_OF_POSITIONS
                                                     : ROUND_OF_PRESENT_NAMES;
        *rounds |= 1U << its_round;
        bool done;
        if (!key.size || its_round != round)
            done = skip_entry(entries);
        else if (is_former)
            done = read_renamed_entry(entries, key, name);
        else if (name)
            done = read_entry_in_range(entries, key, crn_element_index(node, name));
        else
            done = read_unnamed_entry(entries, key);
        if (!done)
            return false;
    }
    return true;
}

bool crn_read_named_entries(crn_entry_reader *entries) {
    const crn_reader start = entries->decoder->reader;
    unsigned rounds = 1U << ROUND_OF_PRESENT_NAMES;
    for (unsigned round = ROUND_OF_PRESENT_NAMES; round <= ROUND_OF_POSITIONS; round++) {
        if (!(rounds >> round & 1))
            continue;
        entries->decoder->reader = start;
        if (!read_round(entries, (naming_round)round, &rounds))
            return false;
    }
    return true;
}

typedef struct named_array {
    crn_entry_reader entries;
    const uint8_t *base;      /* of the whole array */
    const uint8_t *inherited; /* the elements that the file's differ from; NULL if they start blank */
    const uint8_t *blank;
} named_array;

static bool read_array_element(crn_entry_reader *entries) {
    const named_array *array = (const named_array *)entries;
    const crn_view *view = &entries->view;
    uint8_t *element = crn_view_at(view, entries->frame.index);
    const uint8_t *base =
        array->inherited ? array->inherited + entries->frame.index * view->stride : array->blank;
    if (view->node->form != CAIRN_I_FORM_ENUM_ARRAY)
        crn_start_element(view, element, base);
    return crn_decode_value(entries->decoder, entries->plan->element, element, base, &entries->frame);
}

/* Where the file lists every row, one that it lacks is new, and has the array's default in its place. */
static bool fill_unlisted_elements(named_array *array) {
    crn_entry_reader *entries = &array->entries;
    const crn_view *view = &entries->view;
    const bool is_inline =
        view->node->form == CAIRN_I_FORM_ENUM_ARRAY || view->node->form == CAIRN_I_FORM_ARRAY;
    const uint8_t *bases =
        is_inline && crn_fact_in_file(entries->plan, CRN_FACT_ROWS) ? array->base : array->inherited;
    for (size_t i = 0; i < view->count; i++) {
        if (crn_was_given(entries, i))
            continue;
        uint8_t *element = crn_view_at(view, i);
        const uint8_t *base = bases ? bases + i * view->stride : array->blank;
        if (!bases || !is_inline)
            crn_start_element(view, element, base);
        entries->frame.index = i;
        if (!crn_decode_absent(entries->decoder, NULL, view->node->element, element, base, &entries->frame))
            return false;
    }
    return true;
}

static bool make_named_room(crn_decoder *decoder, const crn_node *node, uint8_t *to, crn_frame *up,
                            crn_view *view) {
    if (!crn_names_refresh(node->names, decoder->context->operation, decoder->error))
        return false;
    const bool is_fixed = crn_is_inline(node) && !node->width;
    const uint64_t length =
        is_fixed ? 0 : crn_decided_length(decoder->allocations, node->width, up, crn_elements_needed(node));
    return crn_make_sequence(decoder->allocations, node, to, up, length, 1, view) ||
           crn_fail_in_frame(decoder->context, up, decoder->error);
}

/* A table is no part of a type, so only an array that an enum indexes has defaults in a file. */
static bool keeps_its_baseline(const crn_decoder *decoder, const crn_node *node) {
    return (decoder->reads_defaults && node->form != CAIRN_I_FORM_ENUM_ARRAY) || crn_is_pending(node->names);
}

static bool keep_baseline(crn_decoder *decoder, const crn_value_plan *plan, uint8_t *to, const uint8_t *base,
                          crn_frame *up) {
    return crn_decoder_skip(decoder, plan->shape, up) &&
           crn_duplicate_value(decoder->allocations, plan->node, to, base, up);
}

static bool is_null_map(const crn_decoder *decoder, const crn_value_plan *plan) {
    crn_reader ahead = decoder->reader;
    if (plan->shape->kind != CRN_MAP || crn_is_inline(plan->node) || crn_take_count(&ahead) != 1)
        return false;
    const crn_span key = crn_take_string(&ahead);
    return key.data && !key.size;
}

static bool make_null_map(crn_decoder *decoder, const crn_value_plan *plan, uint8_t *to, crn_frame *up) {
    return crn_decoder_skip(decoder, plan->shape, up) &&
           (crn_make_null_sequence(decoder->allocations, plan->node, to, up) ||
            crn_fail_in_frame(decoder->context, up, decoder->error));
}

static const uint8_t *elements_of_base(const crn_decoder *decoder, const crn_node *node, const uint8_t *base,
                                       const crn_frame *up) {
    const bool inherits = decoder->inherits && !decoder->reads_defaults && crn_can_inherit_by_name(node) &&
                          crn_has_place_in_baseline(up);
    if (!inherits && node->form != CAIRN_I_FORM_ENUM_ARRAY)
        return NULL;
    return crn_is_inline(node) ? base : crn_load_pointer(base);
}

bool crn_decode_named(crn_decoder *decoder, const crn_value_plan *plan, uint8_t *to, const uint8_t *base,
                      crn_frame *up) {
    if (keeps_its_baseline(decoder, plan->node))
        return keep_baseline(decoder, plan, to, base, up);
    if (is_null_map(decoder, plan))
        return make_null_map(decoder, plan, to, up);
    named_array array = {{.decoder = decoder, .plan = plan, .read = read_array_element},
                         base,
                         elements_of_base(decoder, plan->node, base, up),
                         NULL};
    if (!array.inherited) {
        array.blank = crn_blank(decoder, plan->element);
        if (!array.blank)
            return false;
    }
    const bool done = make_named_room(decoder, plan->node, to, up, &array.entries.view) &&
                      crn_open_entries(&array.entries, up) && crn_read_named_entries(&array.entries) &&
                      fill_unlisted_elements(&array);
    crn_close_entries(&array.entries);
    return done;
}

static void store_named_bit(const crn_view *view, size_t bit, bool is_set) {
    const size_t bits_in_element = 8 * view->stride;
    const uint64_t mask = (uint64_t)1 << bit % bits_in_element;
    uint8_t *element = crn_view_at(view, bit / bits_in_element);
    const uint64_t others = crn_load_native(element, view->stride) & ~mask;
    crn_store_native(element, view->stride, is_set ? others | mask : others);
}

static bool read_named_bit(crn_entry_reader *entries) {
    store_named_bit(&entries->view, entries->frame.index,
                    crn_take_scalar(&entries->decoder->reader, CRN_BOOL) != 0);
    return true;
}

/* As CAIRN_BITSET saves them. */
static bool read_listed_flags(crn_entry_reader *entries) {
    crn_decoder *decoder = entries->decoder;
    const crn_enum *saved = entries->plan->element->file_names;
    const crn_node *node = entries->view.node;
    const uint64_t head = crn_take_varint(&decoder->reader);
    if (head == CRN_LIST_PATCH)
        return crn_mismatched(decoder, entries->plan, entries->frame.up);
    for (uint64_t left = head; left > CRN_LIST_FIRST_COUNT && !decoder->reader.failed; left--) {
        uint64_t bit = crn_take_scalar(&decoder->reader, entries->plan->element->shape->kind);
        const size_t place = crn_map_get(&saved->by_value, bit);
        if (place != CRN_ABSENT) {
            const crn_content content = crn_content_in(node->names, crn_span_of(saved->names[place].name));
            /* The next save has another shape, in which a real name has no place. */
            const crn_substitute chosen = crn_apply_remedy(decoder, &content, CRN_MAY_BE_NULL);
            if (chosen.remedy == CAIRN_REMEDY_NULL)
                continue;
            const crn_enum_name *name = crn_names_need(
                node->names, chosen.name.data ? chosen.name : content.name, false, decoder->error);
            if (!name)
                return crn_fail_in_frame(decoder->context, entries->frame.up, decoder->error);
            bit = crn_element_index(node, name);
        }
        if (bit >= entries->count) {
            crn_error_set(decoder->error, CAIRN_ERROR_RANGE, "flag %" PRIu64 " does not fit in %zu bits", bit,
                          entries->count);
            return crn_fail_in_frame(decoder->context, entries->frame.up, decoder->error);
        }
        store_named_bit(&entries->view, (size_t)bit, true);
    }
    return true;
}

/* As CAIRN_BYTES saves them, by position. */
static bool read_bit_bytes(crn_entry_reader *entries) {
    crn_decoder *decoder = entries->decoder;
    const crn_span bytes = crn_take_string(&decoder->reader);
    if (entries->view.stride != 1 || bytes.size > entries->view.count)
        return crn_mismatched(decoder, entries->plan, entries->frame.up);
    if (bytes.size)
        memcpy(entries->view.first, bytes.data, bytes.size);
    return true;
}

static bool read_bits_of_any_shape(crn_entry_reader *entries) {
    const crn_shape *shape = entries->plan->shape;
    if (shape->kind == CRN_MAP && shape->element->kind == CRN_BOOL)
        return crn_read_named_entries(entries);
    if (shape->kind == CRN_LIST && entries->plan->element->file_names)
        return read_listed_flags(entries);
    if (shape->kind == CRN_BYTES)
        return read_bit_bytes(entries);
    return crn_mismatched(entries->decoder, entries->plan, entries->frame.up);
}

bool crn_decode_named_bits(crn_decoder *decoder, const crn_value_plan *plan, uint8_t *to, const uint8_t *base,
                           crn_frame *up) {
    if ((decoder->reads_defaults && plan->shape->kind == CRN_MAP) || crn_is_pending(plan->node->names))
        return keep_baseline(decoder, plan, to, base, up);
    if (is_null_map(decoder, plan))
        return make_null_map(decoder, plan, to, up);
    const uint8_t *inherited =
        plan->shape->kind == CRN_MAP ? elements_of_base(decoder, plan->node, base, up) : NULL;
    crn_entry_reader entries = {.decoder = decoder, .plan = plan, .read = read_named_bit};
    if (!make_named_room(decoder, plan->node, to, up, &entries.view))
        return false;
    const size_t size = entries.view.count * entries.view.stride;
    if (inherited)
        memmove(entries.view.first, inherited, size);
    else
        memset(entries.view.first, 0, size);
    const bool done = crn_open_entries(&entries, up) && read_bits_of_any_shape(&entries);
    crn_close_entries(&entries);
    return done;
}
