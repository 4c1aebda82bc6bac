#include "reflect/types/indexing.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/number.h"
#include "base/text.h"
#include "reflect/types/access.h"

#define CRN_UNUSED_ROW_MARK '#'

const crn_enum_name *crn_element_name(const crn_node *sequence, size_t index) {
    if (sequence->form == CAIRN_I_FORM_TABLE_STATE)
        return index < crn_names_count(sequence->names) ? crn_names_at(sequence->names, index) : NULL;
    return crn_names_at_position(sequence->names, (uint64_t)index + sequence->first_name);
}

uint64_t crn_element_index(const crn_node *sequence, const crn_enum_name *name) {
    if (sequence->form == CAIRN_I_FORM_TABLE_STATE)
        return (uint64_t)(name - crn_names_at(sequence->names, 0));
    return crn_names_position(sequence->names, name) - sequence->first_name;
}

static crn_span spell_position(const crn_names *names, int64_t position, crn_numeral *numeral) {
    char *digits = numeral->text;
    if (crn_is_table(names))
        *digits++ = CRN_UNUSED_ROW_MARK;
    (void)snprintf(digits, sizeof numeral->text - 1, "%" PRId64, position);
    return crn_span_of(numeral->text);
}

static bool parse_position(const crn_names *names, crn_span text, int64_t *position) {
    if (crn_is_table(names)) {
        if (!text.size || text.data[0] != CRN_UNUSED_ROW_MARK || crn_names_by_name(names, text))
            return false;
        text = (crn_span){text.data + 1, text.size - 1};
    }
    return crn_parse_signed(text, position) == CRN_NUMBER_OK;
}

crn_span crn_spell_element(const crn_node *sequence, size_t index, crn_numeral *numeral) {
    const crn_enum_name *name = crn_element_name(sequence, index);
    if (name)
        return crn_span_of(name->name);
    return spell_position(sequence->names, (int64_t)index + sequence->first_name, numeral);
}

bool crn_parse_element_number(const crn_node *sequence, crn_span text, uint64_t *index) {
    int64_t position;
    if (sequence->form == CAIRN_I_FORM_TABLE_STATE || !parse_position(sequence->names, text, &position) ||
        position < 0)
        return false;
    *index = (uint64_t)position - sequence->first_name;
    return !crn_is_table(sequence->names) || !crn_names_at_position(sequence->names, (uint64_t)position);
}

bool crn_lists_every_row(const crn_node *sequence) {
    if (!crn_is_named_from_blank(sequence) || sequence->holds_bits)
        return false;
    const crn_member *member = sequence->member;
    if (sequence->exists || sequence->form != CAIRN_I_FORM_ARRAY || sequence != member->node)
        return sequence->exists;
    const crn_node *element = sequence->element;
    for (size_t at = 0; at < sequence->size; at += element->size)
        if (memcmp(member->owner->defaults + member->offset + at, element->blank, element->size) != 0)
            return true;
    return false;
}

bool crn_has_place_in_baseline(const crn_frame *frame) {
    for (; frame && !(frame->sequence && frame->sequence->exists); frame = frame->up) {
        const bool starts_blank =
            frame->sequence ? frame->sequence->kind != CRN_ARRAY : frame->member && frame->member->is_arm;
        if (starts_blank)
            return false;
    }
    return true;
}

bool crn_can_inherit_by_name(const crn_node *sequence) {
    return sequence->form == CAIRN_I_FORM_ARRAY ||
           (sequence->form == CAIRN_I_FORM_LIST && sequence->width->named);
}

uint64_t crn_elements_needed(const crn_node *sequence) {
    const uint64_t extent = crn_names_extent(sequence->names);
    if (!sequence->holds_bits)
        return extent;
    const uint64_t bits = extent > sequence->first_name ? extent - sequence->first_name : 0;
    const uint64_t bits_in_element = 8 * (uint64_t)sequence->element->size;
    return (bits + bits_in_element - 1) / bits_in_element;
}

crn_span crn_spell_index(const crn_node *node, uint64_t word, crn_numeral *numeral) {
    const crn_enum_name *name = crn_names_at_position(node->names, word - node->first_name);
    return name ? crn_span_of(name->name) : spell_position(node->names, (int64_t)word, numeral);
}

bool crn_parse_index_number(const crn_node *node, crn_span text, int64_t *number) {
    return parse_position(node->names, text, number) &&
           !crn_names_at_position(node->names, (uint64_t)*number - node->first_name);
}
