#include "package/live/encode_leaves.h"

#include "package/live/smart_pointers.h"

/* `bits` are the number's, where they lie in its window. No branch depends on its kind or size, which a
 * processor could not predict. */
CRN_INLINE uint64_t stored_number(const crn_leaf *leaf, uint64_t bits) {
    const uint64_t flip = 0 - (uint64_t)(bits > leaf->most_positive);
    return (bits * leaf->to_top ^ flip) >> leaf->window.spare;
}

CRN_INLINE uint8_t *put_stored_number(uint8_t *at, const crn_leaf *leaf, uint64_t stored) {
    /* By a number's highest bit, the bytes of its varint. */
#define SEVEN_OF(size) size, size, size, size, size, size, size
    static const uint8_t sizes[64] = {SEVEN_OF(1), SEVEN_OF(2), SEVEN_OF(3), SEVEN_OF(4),
                                      SEVEN_OF(5), SEVEN_OF(6), SEVEN_OF(7), SEVEN_OF(8)};
#undef SEVEN_OF
    static const uint64_t marks[] = {0, 1, 2, 4, 8, 16, 32, 64, 128};
    const size_t prefix = sizes[crn_highest_bit(stored | 1)] & leaf->varint_mask;
    const size_t size = prefix + leaf->fixed_size;
    crn_store_little(at, stored << prefix | marks[prefix], 8);
    return at + size;
}

CRN_INLINE uint8_t *put_number_bits(uint8_t *at, const crn_leaf *leaf, uint64_t bits) {
    const uint64_t stored = stored_number(leaf, bits);
    return CRN_UNLIKELY(stored > leaf->largest) ? NULL : put_stored_number(at, leaf, stored);
}

CRN_INLINE uint8_t *put_number_leaf(uint8_t *at, const crn_leaf *leaf, const uint8_t *value) {
    return put_number_bits(at, leaf, crn_window_word(value, &leaf->window) & leaf->window.bits);
}

static CRN_NOINLINE uint8_t *put_loose_number(uint8_t *at, const crn_leaf *leaf,
                                              const crn_leaf_source *from) {
    const crn_number number = leaf->node->number;
    const uint64_t word = crn_load_number(number, from->value + leaf->offset);
    if (word == crn_load_number(number, from->base + leaf->offset))
        return at;
    return put_number_bits(at, leaf, word & crn_number_mask(number));
}

static CRN_NOINLINE uint8_t *put_text_leaf(uint8_t *at, const crn_leaf *leaf, const crn_leaf_source *from) {
    const uint8_t *text = from->value + leaf->offset;
    const uint8_t *inherited = from->base + leaf->offset;
    const uint8_t *end = memchr(text, 0, leaf->node->size);
    if (!end)
        return NULL;
    const size_t size = (size_t)(end - text);
    return text[0] == inherited[0] && memcmp(text, inherited, size + 1) == 0
               ? at
               : crn_put_string_bytes(at, text, size);
}

static CRN_NOINLINE uint8_t *put_key_leaf(uint8_t *at, const crn_leaf *leaf, const crn_leaf_source *from) {
    const uint8_t *address = crn_load_pointer(from->value + leaf->offset);
    if (address == crn_load_pointer(from->base + leaf->offset))
        return at;
    if (!address)
        return crn_put_small_varint(at, 0);
    uint32_t index = crn_recall_key(&from->encoder->memo, leaf->node->names, address);
    if (CRN_UNLIKELY(!index))
        index =
            crn_learn_key(from->encoder, leaf->node->names, address, (size_t)(at - from->encoder->out->data));
    return index ? at + crn_store_varint(at, index) : NULL;
}

uint8_t *crn_put_target(uint8_t *at, const crn_encoder *encoder, const uint8_t *target,
                        const crn_class *type) {
    const crn_known_array *array = &encoder->memo.arrays[type->id % CRN_KNOWN_ARRAYS];
    const uintptr_t offset = (uintptr_t)target - array->run.start;
    if (offset < array->run.size && array->type == type) {
        const uint64_t index = (uint64_t)array->run.first_index + (uint32_t)offset / array->run.stride;
        if ((uint32_t)offset % array->run.stride)
            return NULL;
        memcpy(at, array->head, sizeof array->head);
        at += array->head_size;
        return at + crn_store_varint(at, index + 1);
    }
    const crn_identity *mark = crn_walk_mark(encoder->walk, target);
    if (!mark)
        return NULL;
    if (mark->found_as != type->id && (mark->found_as >= CRN_MOST_CLASSES ||
                                       !crn_is_a(crn_class_at(encoder->context, mark->found_as), type)))
        return NULL;
    return at + crn_store_varint(at, 2 * (uint64_t)mark->serial);
}

CRN_INLINE uint8_t *put_pointer_leaf(uint8_t *at, const crn_leaf *leaf, const crn_leaf_source *from) {
    const uint8_t *target = crn_load_pointer(from->value + leaf->offset);
    if (target)
        return crn_put_target(at, from->encoder, target, leaf->node->target);
    return crn_load_pointer(from->base + leaf->offset) ? crn_put_small_varint(at, 0) : at;
}

static uint8_t *put_other_leaf(uint8_t *at, const crn_leaf *leaf, const crn_leaf_source *from);

/* An array's count and gaps are varints of one byte. */
CRN_INLINE uint8_t *put_array_leaves(uint8_t *const start, const crn_leaf_group *group, uint64_t unlike,
                                     const crn_leaf_source *from) {
    uint8_t *at = start + 1;
    unsigned count = 0;
    for (unsigned next = 0; unlike; unlike &= unlike - 1) {
        const unsigned index = crn_lowest_bit(unlike);
        uint8_t *element = crn_put_small_varint(at, index - next);
        const crn_leaf *leaf = &group->leaves[index];
        uint8_t *end = leaf->kind == CRN_LEAF_NUMBER ? put_number_leaf(element, leaf, from->value)
                                                     : put_other_leaf(element, leaf, from);
        if (!end)
            return NULL;
        if (end == element)
            continue;
        at = end;
        count++;
        next = index + 1;
    }
    crn_put_small_varint(start, count);
    return count ? at : start;
}

/* A struct's mask and members, or an array's entries. */
static CRN_NOINLINE uint8_t *put_parts(uint8_t *const start, const crn_leaf *leaf,
                                       const crn_leaf_source *from) {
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
        uint8_t *end = put_other_leaf(at, part, from);
        if (!end)
            return NULL;
        written ^= end == at ? left & (0 - left) : 0;
        at = end;
    }
    crn_store_mask(start, group, written);
    return written ? at : start;
}

CRN_INLINE bool is_same_string(const char *text, const char *other) {
    return text[0] == other[0] && strcmp(text, other) == 0;
}

static CRN_NOINLINE uint8_t *put_string_member(uint8_t *at, const crn_leaf *leaf,
                                               const crn_leaf_source *from) {
    const char *text = (const char *)crn_load_pointer(from->value + leaf->offset);
    const char *inherited = (const char *)crn_load_pointer(from->base + leaf->offset);
    if (!text || !inherited ? text == inherited : is_same_string(text, inherited))
        return at;
    if (!text)
        return crn_put_small_varint(at, 0);
    const size_t size = strlen(text);
    at = crn_make_room_for_member(at, from->encoder->out, leaf, size);
    return at ? crn_put_string_bytes(at, text, size) : NULL;
}

static CRN_NOINLINE uint8_t *put_ref_list_member(uint8_t *at, const crn_leaf *leaf,
                                                 const crn_leaf_source *from) {
    const size_t lookahead = 8;
    const crn_node *node = leaf->node;
    const uint8_t *items = crn_load_pointer(from->value + leaf->offset);
    const uint64_t count = crn_load_number(node->width->number, from->value + node->width->offset);
    if (crn_load_pointer(from->base + leaf->offset) || count > (items ? INT32_MAX / CRN_LEAF_ROOM : 0))
        return NULL;
    if (!items)
        return at;
    at = crn_make_room_for_member(at, from->encoder->out, leaf, (size_t)count * CRN_VARINT_ROOM);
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
        at = target ? crn_put_target(at, from->encoder, target, node->element->target)
                    : crn_put_small_varint(at, 0);
    }
    return at;
}

static CRN_NOINLINE uint8_t *put_inert_member(uint8_t *at, const crn_leaf *leaf,
                                              const crn_leaf_source *from) {
    return memcmp(from->value + leaf->offset, from->base + leaf->offset, leaf->node->size) == 0 ? at : NULL;
}

/* Any but a number with a window. The output may move for one that only a member can be. */
static uint8_t *put_other_leaf(uint8_t *at, const crn_leaf *leaf, const crn_leaf_source *from) {
    if (leaf->kind == CRN_LEAF_POINTER)
        return put_pointer_leaf(at, leaf, from);
    if (leaf->parts)
        return put_parts(at, leaf, from);
    if (leaf->kind == CRN_LEAF_STRING)
        return put_string_member(at, leaf, from);
    if (leaf->kind == CRN_LEAF_KEY)
        return put_key_leaf(at, leaf, from);
    if (leaf->kind >= CRN_LEAF_MANAGED_TEXT && leaf->kind <= CRN_LEAF_POINTER_VECTOR)
        return CRN_FEATURE(from->encoder->context, crn_put_managed_leaf)(at, leaf, from);
    if (leaf->kind == CRN_LEAF_TEXT)
        return put_text_leaf(at, leaf, from);
    if (leaf->kind == CRN_LEAF_REF_LIST)
        return put_ref_list_member(at, leaf, from);
    if (leaf->kind == CRN_LEAF_LOOSE_NUMBER)
        return put_loose_number(at, leaf, from);
    return leaf->kind == CRN_LEAF_INERT ? put_inert_member(at, leaf, from) : NULL;
}

/* One that equals its blank is rare, and has to be written all the same, so it is handed over. */
static CRN_NOINLINE uint8_t *put_new_arm(uint8_t *at, const crn_leaf *leaf, const crn_leaf_source *from) {
    const crn_leaves *leaves = &leaf->node->member->owner->leaves;
    const crn_leaf_source blank = {from->encoder, from->value, leaves->guards[leaf - leaves->all].blank,
                                   false};
    uint8_t *end = leaf->parts ? put_parts(at, leaf, &blank) : NULL;
    return end == at ? NULL : end;
}

CRN_INLINE void put_members(const crn_leaf_source *from, const crn_leaf_group *group,
                            crn_member_sets *members) {
    const crn_leaf *const leaves = group->leaves;
    const uint64_t numbers = group->numbers;
    crn_buffer *out = from->encoder->out;
    uint8_t *at = out->data + out->size;
    uint64_t pending = members->pending;
    uint64_t written = pending;
    for (; pending; pending &= pending - 1) {
        const unsigned index = crn_lowest_bit(pending);
        const crn_leaf *leaf = &leaves[index];
        uint8_t *end;
        if (CRN_LIKELY(numbers >> index & 1)) {
            if (!(end = put_number_leaf(at, leaf, from->value)))
                break;
            at = end;
            continue;
        }
        const size_t start = (size_t)(at - out->data);
        end = CRN_UNLIKELY(members->new_arms >> index & 1) ? put_new_arm(at, leaf, from)
                                                           : put_other_leaf(at, leaf, from);
        at = out->data + start;
        if (!end)
            break;
        written ^= end == at ? pending & (0 - pending) : 0;
        at = end;
    }
    out->size = (size_t)(at - out->data);
    members->written |= written ^ pending;
    members->pending = pending;
}

void crn_encode_leaves(crn_encoder *encoder, const crn_class *type, const crn_leaf_group *group,
                       const uint8_t *value, const uint8_t *base, crn_member_sets *members) {
    put_members(&(crn_leaf_source){encoder, value, base, base == type->defaults}, group, members);
}

/* Whether it has one group, with every member or tagged arm there, and nothing to do before or after. */
CRN_INLINE bool is_usual_struct(const crn_encoder *encoder, const crn_class *type, const uint8_t *value,
                                const crn_frame *up) {
    if (!type->leaves.is_one_pass || !encoder->walk || encoder->walk->visitor.left_out)
        return false;
    if (encoder->pins_are_fixed || (type->has_dependents && (encoder->inherits || encoder->has_instanced)))
        return false;
    return (up ? up->depth : 0) + type->leaves.depth < encoder->context->host.limits.depth &&
           !crn_is_vacant(type, value);
}

crn_outcome crn_encode_struct(crn_encoder *encoder, const crn_class *type, const uint8_t *value,
                              const uint8_t *base, crn_frame *up, bool in_cell) {
    if (in_cell || !is_usual_struct(encoder, type, value, up))
        return crn_encode_any_struct(encoder, type, value, base, up, in_cell);
    const crn_leaf_group *group = type->leaves.groups;
    const crn_leaf_source from = {encoder, value, base, base == type->defaults};
    crn_buffer *out = encoder->out;
    if (!crn_make_room_for_leaves(encoder, type))
        return CRN_FAILED;
    const size_t start = out->size;
    out->size += group->mask_size;
    crn_member_sets members = {crn_unlike_leaves(group, value, base, from.is_default), 0, 0};
    if (group->arms)
        crn_choose_arms(type, 0, group->all, &(cairn_scope){value, NULL}, &(cairn_scope){base, NULL},
                        &members);
    put_members(&from, group, &members);
    if (CRN_UNLIKELY(members.pending)) {
        crn_frame frame = crn_struct_frame(up, value, base);
        crn_member_sets left = members; /* so that `members` can stay in registers */
        if (!crn_encode_pending(encoder, type, 0, true, &frame, &left))
            return CRN_FAILED;
        members.written = left.written;
    }
    crn_store_mask(out->data + start, group, members.written);
    return members.written ? CRN_CHANGED : CRN_SAME;
}
