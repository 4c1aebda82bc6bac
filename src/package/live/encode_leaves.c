/* Each writer returns where its bytes end, `at` itself for a leaf that equals its baseline, or NULL to hand
 * the member over. */
#include "package/live/encode_leaves.h"

#include "package/live/smart_pointers.h"

/* Offsets count from these, however deep a leaf lies. */
typedef struct leaf_source {
    crn_encoder *encoder;
    const uint8_t *value;
    const uint8_t *base;
    bool is_default; /* `base` is the class's defaults */
} leaf_source;

CRN_INLINE uint8_t *put_small_varint(uint8_t *at, unsigned number) {
    *at = (uint8_t)(2 * number + 1);
    return at + 1;
}

CRN_INLINE uint64_t number_in_window(const crn_leaf *leaf, const uint8_t *value) {
    return crn_window_word(value, &leaf->window) >> leaf->window.shift;
}

/* No branch depends on a number's kind or size, which a processor could not predict. */
CRN_INLINE uint64_t stored_number(const crn_leaf *leaf, uint64_t bits) {
    const uint64_t flip = 0 - (uint64_t)((bits & leaf->sign) != 0);
    return (bits * (leaf->zigzag + 1U) ^ flip) & leaf->all_ones;
}

CRN_INLINE uint8_t *put_stored_number(uint8_t *at, const crn_leaf *leaf, uint64_t stored) {
    /* By a number's highest bit, the bytes of its varint. */
#define SEVEN_OF(size) size, size, size, size, size, size, size
    static const uint8_t sizes[64] = {SEVEN_OF(1), SEVEN_OF(2), SEVEN_OF(3), SEVEN_OF(4),
                                      SEVEN_OF(5), SEVEN_OF(6), SEVEN_OF(7), SEVEN_OF(8)};
#undef SEVEN_OF
    static const uint64_t marks[] = {0, 1, 2, 4, 8, 16, 32, 64, 128};
    const uint8_t prefix = sizes[crn_highest_bit(stored | 1)] & leaf->varint_mask;
    const uint8_t size = prefix | leaf->fixed_size;
    crn_store_little(at, stored << prefix | marks[prefix], 8);
    return at + size;
}

CRN_INLINE uint8_t *put_number_bits(uint8_t *at, const crn_leaf *leaf, uint64_t bits) {
    const uint64_t stored = stored_number(leaf, bits);
    return CRN_UNLIKELY(stored > leaf->largest) ? NULL : put_stored_number(at, leaf, stored);
}

CRN_INLINE uint8_t *put_number_leaf(uint8_t *at, const crn_leaf *leaf, const uint8_t *value) {
    return put_number_bits(at, leaf, number_in_window(leaf, value));
}

static uint8_t *put_loose_number(uint8_t *at, const crn_leaf *leaf, const leaf_source *from) {
    const crn_number number = leaf->node->number;
    const uint64_t word = crn_load_number(number, from->value + leaf->offset);
    if (word == crn_load_number(number, from->base + leaf->offset))
        return at;
    return put_number_bits(at, leaf, word);
}

CRN_INLINE uint8_t *put_string_bytes(uint8_t *at, const void *text, size_t size) {
    at += crn_store_varint(at, (uint64_t)size + 1);
    return (uint8_t *)memcpy(at, text, size) + size;
}

CRN_INLINE uint8_t *put_text_leaf(uint8_t *at, const crn_leaf *leaf, const leaf_source *from) {
    const uint8_t *text = from->value + leaf->offset;
    const uint8_t *inherited = from->base + leaf->offset;
    const uint8_t *end = memchr(text, 0, leaf->node->size);
    if (!end)
        return NULL;
    const size_t size = (size_t)(end - text);
    return text[0] == inherited[0] && memcmp(text, inherited, size + 1) == 0
               ? at
               : put_string_bytes(at, text, size);
}

CRN_INLINE uint8_t *put_key_leaf(uint8_t *at, const crn_leaf *leaf, const leaf_source *from) {
    const uint8_t *address = crn_load_pointer(from->value + leaf->offset);
    if (address == crn_load_pointer(from->base + leaf->offset))
        return at;
    if (!address)
        return put_small_varint(at, 0);
    uint32_t index = crn_recall_key(&from->encoder->memo, leaf->node->names, address);
    if (CRN_UNLIKELY(!index))
        index = crn_learn_key(from->encoder, leaf->node->names, address, (size_t)(at - from->encoder->out->data));
    return index ? at + crn_store_varint(at, index) : NULL;
}

static bool is_marked_as_subtype(const crn_encoder *encoder, const crn_identity *mark,
                                 const crn_class *type) {
    return mark->found_as < CRN_MOST_CLASSES &&
           crn_is_a(crn_class_at(encoder->context, mark->found_as), type);
}

/* For a whole object, or an element of the array where the last such pointer led. */
CRN_INLINE uint8_t *put_target(uint8_t *at, const crn_encoder *encoder, const uint8_t *target,
                               const crn_class *type) {
    const crn_known_array *array = &encoder->memo.arrays[type->id % CRN_KNOWN_ARRAYS];
    const uintptr_t offset = (uintptr_t)target - array->run.start;
    if (offset < array->run.size && array->type == type) {
        if ((uint32_t)offset % array->run.stride)
            return NULL;
        memcpy(at, array->head, sizeof array->head);
        at += array->head_size;
        return at + crn_store_varint(at, (uint64_t)array->run.first_index +
                                             (uint32_t)offset / array->run.stride + 1);
    }
    const crn_identity *mark = crn_walk_mark(encoder->walk, target);
    const bool fits = mark && (mark->found_as == type->id || is_marked_as_subtype(encoder, mark, type));
    return fits ? at + crn_store_varint(at, 2 * (uint64_t)mark->serial) : NULL;
}

CRN_INLINE uint8_t *put_pointer_leaf(uint8_t *at, const crn_leaf *leaf, const leaf_source *from) {
    const uint8_t *target = crn_load_pointer(from->value + leaf->offset);
    if (target)
        return put_target(at, from->encoder, target, leaf->node->target);
    return crn_load_pointer(from->base + leaf->offset) ? put_small_varint(at, 0) : at;
}

static uint8_t *put_parts(uint8_t *at, const crn_leaf *leaf, const leaf_source *from);

/* A leaf of any kind that can be a part of another, but for a number with a window. */
CRN_INLINE uint8_t *put_other_part(uint8_t *at, const crn_leaf *leaf, const leaf_source *from) {
    if (leaf->kind == CRN_LEAF_POINTER)
        return put_pointer_leaf(at, leaf, from);
    if (leaf->parts)
        return put_parts(at, leaf, from);
    if (leaf->kind == CRN_LEAF_KEY)
        return put_key_leaf(at, leaf, from);
    if (leaf->kind == CRN_LEAF_TEXT)
        return put_text_leaf(at, leaf, from);
    return leaf->kind == CRN_LEAF_LOOSE_NUMBER ? put_loose_number(at, leaf, from) : NULL;
}

static CRN_NOINLINE uint8_t *put_other_element(uint8_t *at, const crn_leaf *leaf, const leaf_source *from) {
    return put_other_part(at, leaf, from);
}

/* An array's count and gaps are varints of one byte. */
CRN_INLINE uint8_t *put_array_leaves(uint8_t *const start, const crn_leaf_group *group, uint64_t unlike,
                                     const leaf_source *from) {
    uint8_t *at = start + 1;
    unsigned count = 0;
    for (unsigned next = 0; unlike; unlike &= unlike - 1) {
        const unsigned index = crn_lowest_bit(unlike);
        uint8_t *element = put_small_varint(at, index - next);
        const crn_leaf *leaf = &group->leaves[index];
        uint8_t *end = leaf->kind == CRN_LEAF_NUMBER ? put_number_leaf(element, leaf, from->value)
                                                     : put_other_element(element, leaf, from);
        if (!end)
            return NULL;
        if (end == element)
            continue;
        at = end;
        count++;
        next = index + 1;
    }
    put_small_varint(start, count);
    return count ? at : start;
}

/* A struct's mask and members, or an array's entries. */
static uint8_t *put_parts(uint8_t *const start, const crn_leaf *leaf, const leaf_source *from) {
    const crn_leaf_group *group = leaf->parts;
    uint64_t written = crn_unlike_leaves(group, from->value, from->base, from->is_default);
    if (leaf->kind == CRN_LEAF_ARRAY)
        return put_array_leaves(start, group, written, from);
    const crn_leaf *const parts = group->leaves;
    const uint64_t numbers = group->numbers;
    const uint8_t *const value = from->value;
    uint8_t *at = start + group->mask_size;
    for (uint64_t left = written; left; left &= left - 1) {
        const crn_leaf *part = &parts[crn_lowest_bit(left)];
        if (CRN_LIKELY(numbers >> crn_lowest_bit(left) & 1)) {
            if (!(at = put_number_leaf(at, part, value)))
                return NULL;
            continue;
        }
        uint8_t *end = put_other_part(at, part, from);
        if (!end)
            return NULL;
        written ^= end == at ? left & (0 - left) : 0;
        at = end;
    }
    crn_store_mask(start, group, written);
    return written ? at : start;
}

/* For a member whose size varies: makes room for it and for all the leaves, which may move `at`. */
CRN_INLINE uint8_t *make_room_for_member(uint8_t *at, crn_buffer *out, const crn_leaf *leaf, size_t size) {
    out->size = (size_t)(at - out->data);
    return crn_reserve(out, size + leaf->node->member->owner->leaves.room) ? out->data + out->size : NULL;
}

CRN_INLINE uint8_t *put_string_member(uint8_t *at, const crn_leaf *leaf, const leaf_source *from) {
    const char *text = (const char *)crn_load_pointer(from->value + leaf->offset);
    const char *inherited = (const char *)crn_load_pointer(from->base + leaf->offset);
    if (!text || !inherited ? text == inherited : text[0] == inherited[0] && strcmp(text, inherited) == 0)
        return at;
    if (!text)
        return put_small_varint(at, 0);
    const size_t size = strlen(text);
    at = make_room_for_member(at, from->encoder->out, leaf, size);
    return at ? put_string_bytes(at, text, size) : NULL;
}

CRN_INLINE uint8_t *put_ref_list_member(uint8_t *at, const crn_leaf *leaf, const leaf_source *from) {
    const size_t lookahead = 8;
    const crn_node *node = leaf->node;
    const uint8_t *items = crn_load_pointer(from->value + leaf->offset);
    const uint64_t count = crn_load_number(node->width->number, from->value + node->width->offset);
    if (crn_load_pointer(from->base + leaf->offset) || count > (items ? INT32_MAX / CRN_LEAF_ROOM : 0))
        return NULL;
    if (!items)
        return at;
    at = make_room_for_member(at, from->encoder->out, leaf, (size_t)count * CRN_VARINT_ROOM);
    if (at)
        at += crn_store_varint(at, CRN_LIST_FIRST_COUNT + count);
    const uint8_t *const last_start = at ? at + (size_t)count * CRN_VARINT_ROOM : NULL;
    for (size_t i = 0; at && i < count; i++) {
        if (i + lookahead < count)
            crn_identity_prefetch(from->encoder->walk->identities,
                                  crn_load_pointer(items + (i + lookahead) * sizeof(void *)));
        const uint8_t *target = crn_load_pointer(items + i * sizeof(void *));
        if (at > last_start)
            return NULL;
        at = target ? put_target(at, from->encoder, target, node->element->target) : put_small_varint(at, 0);
    }
    return at;
}

static uint8_t *put_managed_text(uint8_t *at, const crn_leaf *leaf, const leaf_source *from) {
    const crn_span text = crn_managed_text(leaf->node, from->value + leaf->offset);
    if (crn_span_equal(text, crn_managed_text(leaf->node, from->base + leaf->offset)))
        return at;
    at = make_room_for_member(at, from->encoder->out, leaf, text.size);
    return at ? put_string_bytes(at, text.data, text.size) : NULL;
}

/* For a pointee that is a whole object, and starts with what the pointer is declared to point at. */
CRN_INLINE uint8_t *put_pointee(uint8_t *at, const crn_walk *walk, const crn_node *node, crn_pointee pointee) {
    const crn_identity *mark = crn_walk_mark(walk, pointee.target);
    if (!mark || mark->found_as != pointee.type->id || pointee.object != pointee.target ||
        !crn_is_a(pointee.type, node->target) || crn_is_root_in_place(walk->roots, pointee.object))
        return NULL;
    return at + crn_store_varint(at, 2 * (uint64_t)mark->serial);
}

static uint8_t *put_smart_pointer(uint8_t *at, const crn_leaf *leaf, const leaf_source *from) {
    const crn_node *node = leaf->node;
    const crn_pointee pointee = crn_pointee_of(from->encoder->context, node, from->value + leaf->offset);
    if (pointee.target)
        return put_pointee(at, from->encoder->walk, node, pointee);
    return node->pointer->target(from->base + leaf->offset) ? put_small_varint(at, 0) : at;
}

static uint8_t *put_vector_element(uint8_t *at, const crn_encoder *encoder, const crn_node *node,
                                   const uint8_t *value) {
    if (!node->pointer)
        return crn_load_pointer(value) ? put_target(at, encoder, crn_load_pointer(value), node->target)
                                       : put_small_varint(at, 0);
    const crn_pointee pointee = crn_pointee_of(encoder->context, node, value);
    return pointee.target ? put_pointee(at, encoder->walk, node, pointee) : put_small_varint(at, 0);
}

static uint8_t *put_pointer_vector(uint8_t *at, const crn_leaf *leaf, const leaf_source *from) {
    const size_t lookahead = 8;
    const crn_encoder *encoder = from->encoder;
    const cairn_container_access *access = leaf->node->container;
    const crn_node *element = leaf->node->element;
    const size_t count = access->length(from->value + leaf->offset);
    if (count > INT32_MAX / CRN_LEAF_ROOM || access->length(from->base + leaf->offset))
        return NULL;
    if (!count)
        return at;
    at = make_room_for_member(at, encoder->out, leaf, count * CRN_VARINT_ROOM);
    if (!at)
        return NULL;
    at += crn_store_varint(at, CRN_LIST_FIRST_COUNT + (uint64_t)count);
    const uint8_t *const last_start = at + count * CRN_VARINT_ROOM;
    const uint8_t *item = access->data(from->value + leaf->offset);
    for (size_t i = 0; at && i < count; i++, item += element->size) {
        if (i + lookahead < count && element->kind == CRN_REF)
            crn_identity_prefetch(encoder->walk->identities,
                                  element->pointer->target(item + lookahead * element->size));
        at = at > last_start ? NULL : put_vector_element(at, encoder, element, item);
    }
    if (at && encoder->review)
        encoder->review->sequence_bytes += (uint64_t)count * element->size;
    return at;
}

static CRN_NOINLINE uint8_t *put_managed_member(uint8_t *at, const crn_leaf *leaf, const leaf_source *from) {
    if (leaf->kind == CRN_LEAF_MANAGED_TEXT)
        return put_managed_text(at, leaf, from);
    return leaf->kind == CRN_LEAF_SMART_POINTER ? put_smart_pointer(at, leaf, from)
                                                : put_pointer_vector(at, leaf, from);
}

/* The output may move. */
CRN_INLINE uint8_t *put_varying_member(uint8_t *at, const crn_leaf *leaf, const leaf_source *from) {
    if (leaf->kind == CRN_LEAF_STRING)
        return put_string_member(at, leaf, from);
    if (leaf->kind == CRN_LEAF_REF_LIST)
        return put_ref_list_member(at, leaf, from);
    if (leaf->kind < CRN_LEAF_INERT)
        return put_managed_member(at, leaf, from);
    const bool is_same = leaf->kind == CRN_LEAF_INERT &&
                         memcmp(from->value + leaf->offset, from->base + leaf->offset, leaf->node->size) == 0;
    return is_same ? at : NULL;
}

/* One that equals its blank is rare, and has to be written all the same, so it is handed over. */
static uint8_t *put_new_arm(uint8_t *at, const crn_leaf *leaf, const leaf_source *from) {
    const crn_leaves *leaves = &leaf->node->member->owner->leaves;
    const leaf_source blank = {from->encoder, from->value, leaves->guards[leaf - leaves->all].blank, false};
    uint8_t *end = leaf->parts ? put_parts(at, leaf, &blank) : NULL;
    return end == at ? NULL : end;
}

void crn_encode_leaves(crn_encoder *encoder, const crn_class *type, const crn_leaf_group *group,
                       const uint8_t *value, const uint8_t *base, crn_member_sets *members) {
    const leaf_source from = {encoder, value, base, base == type->defaults};
    const crn_leaf *const leaves = group->leaves;
    crn_buffer *out = encoder->out;
    uint8_t *at = out->data + out->size;
    uint64_t pending = members->pending;
    const uint64_t numbers = group->numbers;
    uint64_t same = 0;
    for (; pending; pending &= pending - 1) {
        const crn_leaf *leaf = &leaves[crn_lowest_bit(pending)];
        uint8_t *end;
        if (CRN_LIKELY(numbers >> crn_lowest_bit(pending) & 1)) {
            if (!(end = put_number_leaf(at, leaf, value)))
                break;
            at = end;
            continue;
        }
        if (CRN_UNLIKELY(members->new_arms & pending & (0 - pending))) {
            end = put_new_arm(at, leaf, &from);
        } else if (leaf->kind < CRN_LEAF_STRING) {
            end = put_other_part(at, leaf, &from);
        } else {
            const size_t start = (size_t)(at - out->data);
            end = put_varying_member(at, leaf, &from);
            at = out->data + start;
        }
        if (!end)
            break;
        same |= end == at ? pending & (0 - pending) : 0;
        at = end;
    }
    out->size = (size_t)(at - out->data);
    members->written |= members->pending ^ pending ^ same;
    members->pending = pending;
}
