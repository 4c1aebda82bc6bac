/* Members with shortcuts are read here in their usual cases. In any other, the reader is left where it was
 * and the value goes the general way, which also says what is wrong with it. */
#include "package/live/decode_uniform.h"

#include "package/live/words.h"
#include "reflect/memory/allocate.h"

typedef enum attempt {
    HANDED_OVER,
    ATTEMPT_DONE,
    FAILED
} attempt;

CRN_INLINE attempt make_string(crn_decoder *decoder, const crn_node *node, crn_span text, uint8_t *to) {
    uint8_t *copy = crn_make_block(&decoder->lasting, node, (uint64_t)text.size + 1);
    if (!copy)
        return FAILED;
    memcpy(copy, text.data, text.size);
    copy[text.size] = 0;
    crn_store_pointer(to, copy);
    return ATTEMPT_DONE;
}

CRN_INLINE uint8_t *make_target(crn_decoder *decoder, uint32_t index, const crn_class *type) {
    if (index < decoder->reached || type->trailing || type->options.construct || type->options.destruct)
        return crn_decoder_make(decoder, index) ? decoder->slots[index].address : NULL;
    return decoder->slots[index].address = crn_make_block(&decoder->lasting, &type->self, type->size);
}

CRN_INLINE attempt read_ref(crn_decoder *decoder, crn_reader *reader, const crn_class *type, uint8_t *to) {
    const uint64_t head = crn_take_varint(reader);
    const uint32_t index = head & ~((uint64_t)UINT32_MAX << 1)
                               ? CRN_NONE
                               : crn_package_index(decoder->package, (uint32_t)(head >> 1));
    if (index == CRN_NONE || decoder->slots[index].type != type)
        return HANDED_OVER;
    uint8_t *target = decoder->slots[index].address;
    if (!target && !(target = make_target(decoder, index, type)))
        return FAILED;
    crn_store_pointer(to, target);
    return ATTEMPT_DONE;
}

static attempt read_list(crn_decoder *decoder, const crn_node *node, uint8_t *to, crn_frame *up) {
    crn_reader *reader = &decoder->reader;
    const uint64_t count = crn_take_varint(reader) - CRN_LIST_FIRST_COUNT;
    if (!count || count > crn_left(reader) || !crn_number_holds(node->width->number, count, false) ||
        up->depth >= decoder->context->host.limits.depth)
        return HANDED_OVER;
    uint8_t *items = crn_make_block(&decoder->lasting, node, count * sizeof(void *));
    if (!items)
        return FAILED;
    crn_store_pointer(to, items);
    crn_store_number(node->width->number, crn_writable(up->scope.owner) + node->width->offset, count);
    for (size_t i = 0; i < count; i++) {
        const uint8_t *start = reader->at;
        const attempt result = read_ref(decoder, reader, node->element->target, items + i * sizeof(void *));
        if (result == ATTEMPT_DONE)
            continue;
        crn_frame frame = crn_sequence_frame(up, node, 0);
        frame.index = i;
        reader->at = reader->failed ? reader->at : start;
        if (result == FAILED || !crn_decode_pointer(decoder, node->element, crn_take_ref(reader),
                                                    items + i * sizeof(void *), &frame))
            return FAILED;
    }
    return ATTEMPT_DONE;
}

CRN_INLINE attempt read_pointer(crn_decoder *decoder, const crn_field_plan *field, uint8_t *to,
                                crn_frame *frame) {
    const crn_node *node = field->value.node;
    const crn_shape *shape = field->value.shape;
    if (shape->kind != node->kind)
        return HANDED_OVER;
    if (field->member->shortcut == CRN_SHORTCUT_REF)
        return read_ref(decoder, &decoder->reader, node->target, to);
    if (field->member->shortcut == CRN_SHORTCUT_REF_LIST)
        return shape->element->kind == CRN_REF ? read_list(decoder, node, to, frame) : HANDED_OVER;
    const crn_span text = crn_take_string(&decoder->reader);
    return text.data && !memchr(text.data, 0, text.size) && !crn_is_map_key(frame)
               ? make_string(decoder, node, text, to)
               : HANDED_OVER;
}

/* An embedded struct, such as a position, of which the record has only a few words. */
CRN_INLINE attempt read_inner_words(crn_decoder *decoder, const crn_struct_plan *inner, uint8_t *to,
                                    const crn_frame *frame) {
    crn_reader *reader = &decoder->reader;
    if (!inner || !inner->simple || inner->owner_count || inner->file->field_count > CRN_MOST_INNER_WORDS ||
        frame->depth >= decoder->context->host.limits.depth || !crn_left(reader) ||
        *reader->at & ~inner->word_fields[0])
        return HANDED_OVER;
    const uint8_t mask = *reader->at++;
    return crn_take_words(reader, inner->words, mask, to) ? HANDED_OVER : ATTEMPT_DONE;
}

CRN_INLINE bool read_field(crn_decoder *decoder, const crn_struct_plan *plan, const crn_field_plan *field,
                           crn_frame *frame) {
    uint8_t *to = crn_writable(frame->scope.owner) + field->offset;
    const uint8_t *start = decoder->reader.at;
    frame->member = field->member;
    if (!field->member)
        return crn_decode_unknown(decoder, plan, field, true, frame);
    const attempt result = field->member->shortcut >= CRN_SHORTCUT_STRING
                               ? read_pointer(decoder, field, to, frame)
                               : read_inner_words(decoder, field->value.fields, to, frame);
    if (result != HANDED_OVER)
        return result == ATTEMPT_DONE;
    decoder->reader.at = decoder->reader.failed ? decoder->reader.at : start;
    return crn_decode_value(decoder, &field->value, to, (const uint8_t *)frame->base.owner + field->offset,
                            frame);
}

CRN_INLINE bool inherit(crn_decoder *decoder, const crn_member *member, crn_frame *frame) {
    uint8_t *to = crn_writable(frame->scope.owner) + member->offset;
    const uint8_t *base = frame->base.owner;
    frame->member = member;
    if (member->shortcut == CRN_SHORTCUT_STRING && !crn_is_map_key(frame)) {
        const char *text = (const char *)crn_load_pointer(base + member->offset);
        return !text || make_string(decoder, member->node, crn_span_of(text), to) == ATTEMPT_DONE;
    }
    const cairn_extent *count = member->node->width;
    if (member->shortcut == CRN_SHORTCUT_REF_LIST && !crn_load_pointer(base + member->offset) &&
        !crn_load_number(count->number, base + count->offset))
        return true;
    return crn_duplicate_value(decoder->allocations, member->node, to, base + member->offset, frame);
}

bool crn_decode_uniform(crn_decoder *decoder, const crn_struct_plan *plan, const uint8_t *mask,
                        crn_frame *frame) {
    uint8_t *const to = crn_writable(frame->scope.owner);
    const uint32_t count = plan->file->field_count;
    for (uint32_t first = 0; first < count; first += 64) {
        uint64_t present = 0;
        for (uint32_t bit = 0; bit < 64 && first + bit < count; bit += 8)
            present |= (uint64_t)mask[(first + bit) / 8] << bit;
        const uint64_t word_fields = plan->word_fields[first / 64];
        while (present) {
            /* The words up to the next other field, then that field or the word that was handed over. */
            const uint64_t others = present & ~word_fields;
            const uint64_t run = present & ((others & (0 - others)) - 1);
            present ^= run ^ crn_take_words(&decoder->reader, plan->words + first, run, to);
            if (present && !read_field(decoder, plan, &plan->fields[first + crn_lowest_bit(present)], frame))
                return false;
            present &= present - 1;
        }
    }
    for (const crn_owner *owner = plan->owners; owner != plan->owners + plan->owner_count; owner++)
        if ((owner->field == CRN_NONE || !crn_mask_has(mask, owner->field)) &&
            !inherit(decoder, owner->member, frame))
            return false;
    return true;
}
