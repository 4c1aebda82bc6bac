/* Each taker returns where its bytes end, or NULL to hand the property over. So that a word can be read at a
 * time, one that starts within the last few bytes of the records is handed over too. */
#include "package/live/decode_leaves.h"

#include "package/live/decode_elements.h"
#include "package/live/decode_owners.h"
#include "package/live/smart_pointers.h"
#include "reflect/memory/allocate.h"
#include "reflect/types/names.h"

enum {
    VARINT_WORD = 8,
    LONGEST_TAKEN = 1 + CRN_VARINT_ROOM /* before the end is looked at again: a gap and a varint */
};

/* By size. The longest varint has none, so that it comes out as 0, which each use of one hands over. */
static const uint64_t low_bytes[] = {
    0, 0xFF, 0xFFFF, 0xFFFFFF, 0xFFFFFFFF, 0xFFFFFFFFFF, 0xFFFFFFFFFFFF, 0xFFFFFFFFFFFFFF, UINT64_MAX, 0};

CRN_INLINE const uint8_t *take_short_varint(const uint8_t *varint, uint64_t *value) {
    const uint64_t word = crn_load_little(varint, VARINT_WORD);
    const size_t size = crn_lowest_bit(word | 0x100) + 1;
    *value = (word & low_bytes[size]) >> size;
    return varint + size;
}

/* No branch depends on the number's kind or size, which a processor could not predict. */
CRN_INLINE const uint8_t *take_number_bits(const uint8_t *at, const crn_leaf *leaf, uint64_t *bits) {
    const uint64_t word = crn_load_little(at, VARINT_WORD);
    const unsigned prefix = (crn_lowest_bit(word | 0x100) + 1) & leaf->varint_mask;
    const unsigned size = prefix | leaf->fixed_size;
    const uint64_t stored = (word & low_bytes[size]) >> prefix;
    if (CRN_UNLIKELY(stored > leaf->largest || size > VARINT_WORD))
        return NULL;
    const uint64_t zigzag = leaf->zigzag;
    *bits = stored >> zigzag ^ (0 - (stored & zigzag));
    return at + size;
}

CRN_INLINE const uint8_t *take_number_leaf(const uint8_t *at, const crn_leaf *leaf, uint8_t *to) {
    const crn_window *window = &leaf->window;
    uint64_t bits = 0;
    at = take_number_bits(at, leaf, &bits);
    if (!at)
        return NULL;
    uint64_t word = crn_window_word(to, window);
    word ^= (word ^ bits << window->shift) & window->bits;
    memcpy(to + window->offset, &word, sizeof word);
    return at;
}

static const uint8_t *take_loose_number(const uint8_t *at, const crn_leaf *leaf, uint8_t *to) {
    uint64_t bits = 0;
    at = take_number_bits(at, leaf, &bits);
    if (at)
        crn_store_number(leaf->node->number, to + leaf->offset, bits);
    return at;
}

/* One that is not null, and has no NUL. */
CRN_INLINE const uint8_t *take_plain_string(const crn_decoder *decoder, const uint8_t *at, crn_span *text) {
    uint64_t head;
    at = take_short_varint(at, &head);
    if (head - 1 > (size_t)(decoder->reader.end - at) || memchr(at, 0, (size_t)head - 1))
        return NULL;
    *text = (crn_span){at, (size_t)head - 1};
    return at + text->size;
}

static CRN_NOINLINE const uint8_t *take_text_leaf(const crn_decoder *decoder, const uint8_t *at,
                                                  const crn_leaf *leaf, uint8_t *to) {
    crn_span text = {NULL, 0};
    at = take_plain_string(decoder, at, &text);
    if (!at || text.size >= leaf->node->size)
        return NULL;
    memcpy(to + leaf->offset, text.data, text.size);
    memset(to + leaf->offset + text.size, 0, leaf->node->size - text.size);
    return at;
}

/* What the key of a nameless table would be, if it is a position. The caller compares the names. */
static const crn_enum_name *row_called(const crn_names *names, crn_span key) {
    if (!crn_table_is_nameless(&names->table))
        return crn_names_by_name(names, key);
    uint64_t position = 0;
    for (size_t i = 0; i < key.size; i++)
        position = position * 10 + (uint8_t)(key.data[i] - '0');
    return crn_names_at_position(names, position);
}

/* Only a present key will do, since a former or a missing one has to be reported. */
static CRN_NOINLINE bool learn_named_row(const crn_decoder *decoder, const crn_names *names,
                                         size_t position) {
    const crn_span key = decoder->package->names.names[position];
    const bool is_ready = crn_names_are_fresh(names, decoder->context->operation) && !crn_is_pending(names);
    const crn_enum_name *name = is_ready ? row_called(names, key) : NULL;
    if (!name || !crn_span_is(key, name->name))
        return false;
    decoder->named[position].names = names;
    decoder->named[position].row = crn_pointer_of(name->value);
    return true;
}

CRN_INLINE const uint8_t *take_key_leaf(const crn_decoder *decoder, const uint8_t *at, const crn_leaf *leaf,
                                        uint8_t *to) {
    uint64_t index;
    at = take_short_varint(at, &index);
    if (index - 1 >= decoder->package->names.count)
        return NULL;
    const crn_named *named = &decoder->named[index - 1];
    if (CRN_UNLIKELY(named->names != leaf->node->names) &&
        !learn_named_row(decoder, leaf->node->names, (size_t)index - 1))
        return NULL;
    crn_store_pointer(to + leaf->offset, named->row);
    return at;
}

/* A path that has a number, into an object that has been made. */
static CRN_NOINLINE const uint8_t *take_element_pointer(crn_decoder *decoder, const uint8_t *at,
                                                        const crn_node *node, uint8_t *to) {
    uint64_t head;
    uint64_t name;
    uint64_t number_plus_one;
    if (decoder->reader.end - at < 3 * (ptrdiff_t)CRN_VARINT_ROOM)
        return NULL;
    at = take_short_varint(take_short_varint(take_short_varint(at, &head), &name), &number_plus_one);
    const uint32_t owner = crn_index_of_head(decoder, head);
    if (name - 1 >= decoder->package->names.count || !decoder->package->names.names[name - 1].size ||
        number_plus_one - 1 > CRN_LARGEST_PATH_NUMBER || owner == CRN_NONE || !decoder->slots[owner].address)
        return NULL;
    crn_element_pointer *pointer = CRN_PUSH(&decoder->element_pointers, crn_element_pointer);
    if (!pointer)
        return (void)crn_fail_memory(decoder->error), NULL;
    *pointer = (crn_element_pointer){
        to, node, decoder->object, owner, (uint32_t)name - 1, (uint32_t)number_plus_one - 1};
    crn_store_pointer(to, decoder->context->zeros);
    return at;
}

CRN_INLINE uint8_t *make_target(crn_decoder *decoder, uint32_t index, const crn_class *type) {
    if (index < decoder->reached || !type->is_plain_block)
        return crn_decoder_make(decoder, index) ? decoder->slots[index].address : NULL;
    return decoder->slots[index].address = crn_make_plain_block(&decoder->lasting, &type->self, type->size);
}

CRN_INLINE const uint8_t *take_target(crn_decoder *decoder, const uint8_t *at, const crn_node *node,
                                      uint8_t *to) {
    uint64_t head;
    at = take_short_varint(at, &head);
    if (head == CRN_HEAD_OF_PATH)
        return take_element_pointer(decoder, at, node, to);
    const uint32_t index = crn_index_of_head(decoder, head);
    if (index == CRN_NONE)
        return NULL;
    const crn_class *type = decoder->slots[index].type;
    if (CRN_UNLIKELY(type != node->target) && !crn_is_a(type, node->target))
        return NULL;
    uint8_t *target = decoder->slots[index].address;
    if (!target && node->kind == CRN_WEAK) {
        const crn_ref ref = {CRN_REF_LOCAL, (uint32_t)(head >> 1), {NULL, 0}};
        return crn_postpone_pointer(decoder, node, ref, to) ? at : NULL;
    }
    if (!target)
        target = make_target(decoder, index, type);
    crn_store_pointer(to, target);
    return target ? at : NULL;
}

CRN_INLINE bool is_near_the_end(const crn_decoder *decoder, const uint8_t *at) {
    return CRN_UNLIKELY(decoder->reader.end - at < LONGEST_TAKEN);
}

size_t crn_take_targets(crn_decoder *decoder, const crn_node *node, uint8_t *first, size_t count) {
    const uint8_t *at = decoder->reader.at;
    size_t taken = 0;
    for (; taken < count && !is_near_the_end(decoder, at); taken++) {
        const uint8_t *end = take_target(decoder, at, node, first + taken * sizeof(void *));
        if (!end)
            break;
        at = end;
    }
    decoder->reader.at = at;
    return taken;
}

bool crn_decode_reference(crn_decoder *decoder, const crn_node *node, uint8_t *to, crn_frame *frame) {
    const bool is_usual = node->target && !node->pointer && !decoder->reads_defaults;
    if (is_usual && CRN_IS_INSTALLED(decoder->context, crn_take_targets) &&
        CRN_FEATURE(decoder->context, crn_take_targets)(decoder, node, to, 1))
        return true;
    const crn_ref ref = crn_decoder_take_ref(decoder);
    return decoder->error->code == CAIRN_OK && crn_decode_pointer(decoder, node, ref, to, frame);
}

/* A leaf of any kind that can be a part of another, but for a number with a window. */
CRN_INLINE const uint8_t *take_other_part(crn_decoder *decoder, const uint8_t *at, const crn_leaf *leaf,
                                          uint8_t *to) {
    if (leaf->kind == CRN_LEAF_POINTER)
        return take_target(decoder, at, leaf->node, to + leaf->offset);
    if (leaf->parts)
        return CRN_IS_INSTALLED(decoder->context, crn_take_parts)
                   ? CRN_FEATURE(decoder->context, crn_take_parts)(decoder, at, leaf, to)
                   : NULL;
    if (leaf->kind == CRN_LEAF_KEY)
        return take_key_leaf(decoder, at, leaf, to);
    if (leaf->kind == CRN_LEAF_TEXT)
        return take_text_leaf(decoder, at, leaf, to);
    return leaf->kind == CRN_LEAF_LOOSE_NUMBER ? take_loose_number(at, leaf, to) : NULL;
}

static CRN_NOINLINE const uint8_t *take_inner_part(crn_decoder *decoder, const uint8_t *at,
                                                   const crn_leaf *leaf, uint8_t *to) {
    return is_near_the_end(decoder, at) ? NULL : take_other_part(decoder, at, leaf, to);
}

/* An array's count and gaps are varints of one byte. */
CRN_INLINE const uint8_t *take_array_leaves(crn_decoder *decoder, const uint8_t *at,
                                            const crn_leaf_group *group, uint64_t count, uint8_t *to) {
    for (unsigned index = 0; count && at; count--, index++) {
        if (is_near_the_end(decoder, at) || !(*at & 1) || index + *at / 2U >= group->count)
            return NULL;
        index += *at / 2U;
        const crn_leaf *element = &group->leaves[index];
        if (element->kind == CRN_LEAF_NUMBER)
            at = take_number_leaf(at + 1, element, to);
        else
            at = take_inner_part(decoder, at + 1, element, to);
    }
    return at;
}

const uint8_t *crn_take_parts(crn_decoder *decoder, const uint8_t *at, const crn_leaf *leaf, uint8_t *to) {
    const crn_leaf_group *group = leaf->parts;
    if (leaf->kind == CRN_LEAF_ARRAY)
        return *at & 1 ? take_array_leaves(decoder, at + 1, group, *at / 2U, to) : NULL;
    uint64_t left = crn_load_little(at, VARINT_WORD) & group->mask_bits;
    if (left & ~group->all)
        return NULL;
    const crn_leaf *const parts = group->leaves;
    const uint64_t numbers = group->numbers;
    const uint8_t *const last_start = decoder->reader.end - LONGEST_TAKEN;
    for (at += group->mask_size; left && at; left &= left - 1) {
        const crn_leaf *part = &parts[crn_lowest_bit(left)];
        if (CRN_UNLIKELY(at > last_start))
            return NULL;
        at = CRN_LIKELY(numbers >> crn_lowest_bit(left) & 1) ? take_number_leaf(at, part, to)
                                                             : take_inner_part(decoder, at, part, to);
    }
    return at;
}

/* Once the list is made it cannot be handed over, so each element is. */
static const uint8_t *take_ref_list(crn_decoder *decoder, const uint8_t *at, const crn_node *node,
                                    crn_frame *up) {
    uint8_t *owner = crn_writable(up->scope.owner);
    uint64_t head;
    at = take_short_varint(at, &head);
    const uint64_t count = head - CRN_LIST_FIRST_COUNT;
    if (!count || count > (size_t)(decoder->reader.end - at) ||
        !crn_number_holds(node->width->number, count, false))
        return NULL;
    uint8_t *items = crn_make_block(&decoder->lasting, node, count * sizeof(void *));
    if (!items)
        return NULL;
    crn_store_pointer(owner + node->member->offset, items);
    crn_store_number(node->width->number, owner + node->width->offset, count);
    decoder->reader.at = at;
    for (size_t i = 0; i < count; i++) {
        i += CRN_FEATURE(decoder->context, crn_take_targets)(decoder, node->element,
                                                             items + i * sizeof(void *), (size_t)count - i);
        if (i == count)
            break;
        crn_frame frame = crn_sequence_frame(up, node, 0);
        frame.index = i;
        if (decoder->error->code != CAIRN_OK ||
            !crn_decode_reference(decoder, node->element, items + i * sizeof(void *), &frame))
            return NULL;
    }
    return decoder->reader.at;
}

CRN_INLINE const uint8_t *take_owner_leaf(crn_decoder *decoder, const uint8_t *at, const crn_leaf *leaf,
                                          crn_frame *frame) {
    if (leaf->kind == CRN_LEAF_OTHER)
        return NULL;
    frame->member = leaf->node->member;
    if (leaf->kind == CRN_LEAF_REF_LIST)
        return take_ref_list(decoder, at, leaf->node, frame);
    if (leaf->kind != CRN_LEAF_STRING)
        return CRN_FEATURE(decoder->context, crn_take_managed_leaf)(decoder, at, leaf, frame);
    crn_span text = {NULL, 0};
    at = crn_is_map_key(frame) ? NULL : take_plain_string(decoder, at, &text);
    return at && crn_make_owned_string(decoder, leaf, text, crn_writable(frame->scope.owner)) ? at : NULL;
}

uint64_t crn_decode_leaves(crn_decoder *decoder, const crn_leaf_group *group, uint64_t chosen,
                           crn_frame *frame) {
    uint8_t *const to = crn_writable(frame->scope.owner);
    const crn_leaf *const leaves = group->leaves;
    const uint64_t numbers = group->numbers;
    const uint8_t *at = decoder->reader.at;
    if (is_near_the_end(decoder, at))
        return chosen;
    const uint8_t *const last_start = decoder->reader.end - LONGEST_TAKEN;
    for (; chosen && at <= last_start; chosen &= chosen - 1) {
        const crn_leaf *leaf = &leaves[crn_lowest_bit(chosen)];
        const uint8_t *end;
        if (CRN_LIKELY(numbers >> crn_lowest_bit(chosen) & 1))
            end = take_number_leaf(at, leaf, to);
        else if (leaf->kind < CRN_LEAF_STRING)
            end = take_other_part(decoder, at, leaf, to);
        else
            end = take_owner_leaf(decoder, at, leaf, frame);
        if (!end)
            break;
        at = end;
    }
    decoder->reader.at = at;
    return chosen;
}

uint64_t crn_decode_last_leaves(crn_decoder *decoder, const crn_leaf_group *group, uint64_t chosen,
                                crn_frame *frame) {
    const crn_reader last = decoder->reader;
    uint8_t padded[2 * LONGEST_TAKEN + VARINT_WORD] = {0};
    if (!is_near_the_end(decoder, last.at) || !crn_left(&last))
        return chosen;
    const uint64_t run = crn_leading_run(chosen, group->numbers | group->pointers);
    memcpy(padded, last.at, crn_left(&last));
    /* None starts after the real bytes end, and one that runs past them fails the reader. */
    decoder->reader = crn_reader_of((crn_span){padded, crn_left(&last) - 1 + LONGEST_TAKEN});
    chosen ^= run ^ crn_decode_leaves(decoder, group, run, frame);
    const size_t used = (size_t)(decoder->reader.at - padded);
    decoder->reader = last;
    (void)crn_take(&decoder->reader, used);
    return chosen;
}
