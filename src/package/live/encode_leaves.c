#include "package/live/encode_leaves.h"

#include "package/live/smart_pointers.h"

/* `bits` are the number's, where they lie in its window. No branch depends on its kind or size, which a
 * processor could not predict. */
CRN_INLINE uint64_t stored_number(const crn_leaf *leaf, uint64_t bits) {
    const uint64_t flip = 0 - (uint64_t)(bits > leaf->most_positive);
    return (bits * leaf->to_top ^ flip) >> leaf->window.spare;
}

CRN_INLINE uint8_t *put_stored_number(uint8_t *at, const crn_leaf *leaf, uint64_t stored) {
    /* By the highest bit of a number with a bit put under it, the bytes of its varint; and by those, its
     * mark. */
#define SEVEN_OF(size) size, size, size, size, size, size, size
    static const struct {
        uint8_t sizes[64];
        uint64_t marks[9];
    } varints = {{1, SEVEN_OF(1), SEVEN_OF(2), SEVEN_OF(3), SEVEN_OF(4), SEVEN_OF(5), SEVEN_OF(6),
                  SEVEN_OF(7), SEVEN_OF(8)},
                 {0, 1, 2, 4, 8, 16, 32, 64, 128}};
#undef SEVEN_OF
    const size_t prefix = varints.sizes[crn_highest_bit(2 * stored + 1)] & leaf->varint_mask;
    const size_t size = prefix + leaf->fixed_size;
    crn_store_little(at, stored << prefix | varints.marks[prefix], 8);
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

CRN_INLINE uint8_t *put_target(uint8_t *at, const crn_encoder *encoder, const uint8_t *target,
                               const crn_class *type) {
    /* An array is known by a name, and many graphs need none. */
    const crn_known_array *array =
        encoder->memo.name_count ? &encoder->memo.arrays[type->id % CRN_KNOWN_ARRAYS] : NULL;
    if (array && (uintptr_t)target - array->run.start < array->run.size && array->type == type) {
        const uintptr_t offset = (uintptr_t)target - array->run.start;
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
    return crn_put_serial(at, mark->serial);
}

uint8_t *crn_put_target(uint8_t *at, const crn_encoder *encoder, const uint8_t *target,
                        const crn_class *type) {
    return put_target(at, encoder, target, type);
}

static uint8_t *put_pointer_leaf(uint8_t *at, const crn_leaf *leaf, const crn_leaf_source *from) {
    const uint8_t *target = crn_load_pointer(from->value + leaf->offset);
    if (target)
        return put_target(at, from->encoder, target, leaf->node->target);
    return crn_load_pointer(from->base + leaf->offset) ? crn_put_small_varint(at, 0) : at;
}

/* Any but a number with a window. The output may move for one that only a member can be. */
CRN_INLINE uint8_t *put_other_leaf(uint8_t *at, const crn_leaf *leaf, const crn_leaf_source *from) {
    return from->encoder->writers[leaf->kind](at, leaf, from);
}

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

/* A struct of a few numbers, such as a position. Writing each and keeping only those that differ costs less
 * than the branch on which do, which a processor cannot predict. */
static CRN_NOINLINE uint8_t *put_few_numbers(uint8_t *const start, const crn_leaf *leaf,
                                             const crn_leaf_source *from) {
    const crn_leaf *part = leaf->parts->leaves;
    const uint8_t *const value = from->value;
    const uint8_t *const base = from->base;
    uint8_t *at = start + 1;
    unsigned written = 0;
    for (uint64_t bit = 1; bit <= leaf->parts->all; bit *= 2, part++) {
        const uint64_t differs = 0 - (uint64_t)crn_window_differs(&part->window, value, base);
        uint8_t *end = put_number_leaf(at, part, value);
        if (!end)
            return NULL;
        at += (size_t)(end - at) & differs;
        written |= (unsigned)(bit & differs);
    }
    *start = (uint8_t)written;
    return written ? at : start;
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

/* `inherited` is NULL if the two are known to differ. */
static CRN_NOINLINE uint8_t *put_string_unless_same(uint8_t *at, const crn_leaf *leaf,
                                                    const crn_leaf_source *from, const char *text,
                                                    const char *inherited) {
    if (inherited && strcmp(text, inherited) == 0)
        return at;
    const size_t size = strlen(text);
    at = crn_make_room_for_member(from->encoder->out, leaf, size);
    return at ? crn_put_string_bytes(at, text, size) : NULL;
}

static uint8_t *put_string_member(uint8_t *at, const crn_leaf *leaf, const crn_leaf_source *from) {
    /* Most strings differ or end within this many bytes, which take less time to compare than a call does. */
    const size_t short_size = 8;
    const char *text = (const char *)crn_load_pointer(from->value + leaf->offset);
    const char *inherited = (const char *)crn_load_pointer(from->base + leaf->offset);
    if (!text)
        return inherited ? crn_put_small_varint(at, 0) : at;
    CRN_UNROLLED
    for (size_t i = 0; CRN_TAKES_SHORTCUTS && i < short_size; i++) {
        if (!inherited || text[i] != inherited[i])
            return put_string_unless_same(at, leaf, from, text, NULL);
        if (!text[i])
            return at;
    }
    return put_string_unless_same(at, leaf, from, text, inherited);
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
    at = crn_make_room_for_member(from->encoder->out, leaf, (size_t)count * CRN_VARINT_ROOM);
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

static uint8_t *put_struct_leaf(uint8_t *at, const crn_leaf *leaf, const crn_leaf_source *from) {
    return CRN_TAKES_SHORTCUTS && leaf->parts->is_few_numbers ? put_few_numbers(at, leaf, from)
                                                              : put_parts(at, leaf, from);
}

static uint8_t *put_no_leaf(uint8_t *at, const crn_leaf *leaf, const crn_leaf_source *from) {
    (void)at;
    (void)leaf;
    (void)from;
    return NULL;
}

void crn_add_part_writers(crn_leaf_writer *writers) {
    writers[CRN_LEAF_STRUCT] = put_struct_leaf;
    writers[CRN_LEAF_ARRAY] = put_parts;
}

void crn_add_pointer_writers(crn_leaf_writer *writers) {
    writers[CRN_LEAF_POINTER] = put_pointer_leaf;
    writers[CRN_LEAF_REF_LIST] = put_ref_list_member;
}

void crn_prepare_leaves(crn_encoder *encoder) {
    const cairn_context *context = encoder->context;
    crn_leaf_writer *writers = encoder->writers;
    encoder->usual_depth =
        encoder->walk->visitor.left_out || encoder->pins_are_fixed ? 0 : context->host.limits.depth;
    for (size_t kind = 0; kind < CRN_COUNT(encoder->writers); kind++)
        writers[kind] = put_no_leaf;
    writers[CRN_LEAF_LOOSE_NUMBER] = put_loose_number;
    writers[CRN_LEAF_TEXT] = put_text_leaf;
    writers[CRN_LEAF_KEY] = put_key_leaf;
    writers[CRN_LEAF_STRING] = put_string_member;
    writers[CRN_LEAF_INERT] = put_inert_member;
    if (CRN_IS_INSTALLED(context, crn_add_part_writers))
        CRN_FEATURE(context, crn_add_part_writers)(writers);
    if (CRN_IS_INSTALLED(context, crn_add_pointer_writers))
        CRN_FEATURE(context, crn_add_pointer_writers)(writers);
    if (CRN_IS_INSTALLED(context, crn_add_managed_writers))
        CRN_FEATURE(context, crn_add_managed_writers)(encoder);
}

/* One that equals its blank is rare, and has to be written all the same, so it is handed over. */
static CRN_NOINLINE uint8_t *put_new_arm(uint8_t *at, const crn_leaf *leaf, const crn_leaf_source *from) {
    const crn_leaves *leaves = &leaf->node->member->owner->leaves;
    const crn_leaf_source blank = {from->encoder, from->value, leaves->guards[leaf - leaves->all].blank,
                                   false};
    uint8_t *end = leaf->parts ? put_other_leaf(at, leaf, &blank) : NULL;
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
        out->size = (size_t)(at - out->data);
        end = CRN_UNLIKELY(members->new_arms >> index & 1) ? put_new_arm(at, leaf, from)
                                                           : put_other_leaf(at, leaf, from);
        at = out->data + out->size;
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

/* These two are apart, so that the usual struct's sets can stay in registers. */
static CRN_NOINLINE crn_outcome finish_struct(const crn_leaf_source *from, const crn_class *type,
                                              crn_frame *up, size_t start, crn_member_sets members) {
    crn_frame frame = crn_struct_frame(up, from->value, from->base);
    if (!crn_encode_pending(from->encoder, type, 0, true, &frame, &members))
        return CRN_FAILED;
    crn_store_mask(from->encoder->out->data + start, type->leaves.groups, members.written);
    return members.written ? CRN_CHANGED : CRN_SAME;
}

static CRN_NOINLINE void choose_arms(const crn_leaf_source *from, const crn_class *type,
                                     crn_member_sets *members) {
    crn_choose_arms(type, 0, type->leaves.groups->all, &(cairn_scope){from->value, NULL},
                    &(cairn_scope){from->base, NULL}, members);
}

CRN_NOINLINE crn_outcome crn_encode_usual_struct(const crn_leaf_source *from, const crn_class *type,
                                                 crn_frame *up) {
    const crn_leaf_group *group = type->leaves.groups;
    crn_buffer *out = from->encoder->out;
    if (!crn_make_room_for_leaves(from->encoder, type))
        return CRN_FAILED;
    const size_t start = out->size;
    out->size += group->mask_size;
    crn_member_sets members = {crn_unlike_leaves(group, from->value, from->base, from->is_default), 0, 0};
    if (group->arms) {
        crn_member_sets chosen = members;
        choose_arms(from, type, &chosen);
        members = chosen;
    }
    put_members(from, group, &members);
    if (CRN_UNLIKELY(members.pending))
        return finish_struct(from, type, up, start, members);
    crn_store_mask(out->data + start, group, members.written);
    return members.written ? CRN_CHANGED : CRN_SAME;
}

crn_outcome crn_encode_struct(crn_encoder *encoder, const crn_class *type, const uint8_t *value,
                              const uint8_t *base, crn_frame *up, bool in_cell) {
    if (in_cell || !crn_is_usual_class(encoder, type, up) || crn_is_vacant(type, value))
        return crn_encode_any_struct(encoder, type, value, base, up, in_cell);
    return crn_encode_usual_struct(&(crn_leaf_source){encoder, value, base, base == type->defaults}, type,
                                   up);
}
