/* The inner loop of a save. It first finds which 32-bit members differ, without a branch, and then writes
 * only those. Strings and references have shortcuts for their usual cases, and any other case goes the
 * general way.
 */
#include "base/error.h"
#include "package/live/encode.h"
#include "package/live/words.h"

/* NULL unless the target is null, or an object of just the declared type. */
CRN_INLINE uint8_t *store_ref(uint8_t *at, const crn_walk *walk, const uint8_t *target,
                              const crn_class *type) {
    const crn_identity *mark = target ? crn_walk_mark(walk, target) : NULL;
    if (target && (!mark || mark->found_as != type->id))
        return NULL;
    return at + crn_store_varint(at, mark ? 2 * (uint64_t)mark->serial : 0);
}

/* Where a struct is being written. There is always room for a varint for each of its members. */
typedef struct pen {
    crn_buffer *out;
    uint8_t *at;
    size_t spare;
} pen;

CRN_INLINE bool make_room_for_pen(pen *to, size_t size) {
    crn_buffer *out = to->out;
    out->size = (size_t)(to->at - out->data);
    const bool made = crn_reserve(out, size + to->spare);
    to->at = out->data + out->size;
    return made;
}

/* Each of these gives CRN_FAILED, having written nothing, to hand the member over. */
CRN_INLINE crn_outcome write_string(pen *to, const char *text, const char *inherited) {
    if (!text || !inherited ? text == inherited : text[0] == inherited[0] && strcmp(text, inherited) == 0)
        return CRN_SAME;
    const size_t size = text ? strlen(text) : 0;
    if (!text || !make_room_for_pen(to, size))
        return CRN_FAILED;
    to->at += crn_store_varint(to->at, (uint64_t)size + 1);
    to->at = (uint8_t *)memcpy(to->at, text, size) + size;
    return CRN_CHANGED;
}

CRN_INLINE crn_outcome write_list(pen *to, const crn_walk *walk, const crn_node *node, const uint8_t *owner,
                                  const uint8_t *items) {
    const size_t lookahead = 8;
    const uint64_t count = crn_load_number(node->width->number, owner + node->width->offset);
    if (!items || count > INT32_MAX / CRN_VARINT_ROOM ||
        !make_room_for_pen(to, (size_t)count * CRN_VARINT_ROOM))
        return items || count ? CRN_FAILED : CRN_SAME;
    uint8_t *at = to->at + crn_store_varint(to->at, CRN_LIST_FIRST_COUNT + count);
    for (size_t i = 0; at && i < count; i++) {
        if (i + lookahead < count)
            crn_identity_prefetch(walk->identities,
                                  crn_load_pointer(items + (i + lookahead) * sizeof(void *)));
        at = store_ref(at, walk, crn_load_pointer(items + i * sizeof(void *)), node->element->target);
    }
    to->at = at ? at : to->at;
    return at ? CRN_CHANGED : CRN_FAILED;
}

CRN_INLINE crn_outcome write_pointer(pen *to, const crn_walk *walk, const crn_member *member,
                                     const uint8_t *value, const uint8_t *base) {
    const uint8_t *pointer = crn_load_pointer(value + member->offset);
    const uint8_t *inherited = crn_load_pointer(base + member->offset);
    if (member->shortcut == CRN_SHORTCUT_STRING)
        return write_string(to, (const char *)pointer, (const char *)inherited);
    if (inherited)
        return CRN_FAILED;
    if (member->shortcut == CRN_SHORTCUT_REF_LIST)
        return write_list(to, walk, member->node, value, pointer);
    uint8_t *end = pointer ? store_ref(to->at, walk, pointer, member->node->target) : to->at;
    to->at = end ? end : to->at;
    return !end ? CRN_FAILED : pointer ? CRN_CHANGED : CRN_SAME;
}

/* An embedded struct of a few words, such as a position. */
CRN_INLINE crn_outcome write_inner_words(pen *to, const crn_member *member, const uint8_t *value,
                                         const uint8_t *base) {
    if (member->node->form != CAIRN_I_FORM_STRUCT || member->options.always)
        return CRN_FAILED;
    const crn_shortcuts *inner = &member->node->target->shortcuts;
    if (!inner->only_words || !make_room_for_pen(to, CRN_MOST_INNER_WORDS * CRN_VARINT_ROOM))
        return CRN_FAILED;
    const uint64_t differ =
        crn_words_differ(inner->groups, inner->words, value + member->offset, base + member->offset);
    if (!differ)
        return CRN_SAME;
    *to->at = (uint8_t)differ;
    to->at = crn_store_words(to->at + 1, inner->words, differ, value + member->offset);
    return CRN_CHANGED;
}

CRN_INLINE crn_outcome write_generally(pen *to, crn_encoder *encoder, const crn_member *member,
                                       crn_frame *frame) {
    crn_buffer *out = to->out;
    out->size = (size_t)(to->at - out->data);
    const crn_outcome outcome = crn_encode_member(encoder, member, frame);
    to->at = out->data + out->size;
    return outcome == CRN_FAILED || make_room_for_pen(to, 0) || crn_fail_memory(encoder->error) ? outcome
                                                                                                : CRN_FAILED;
}

crn_outcome crn_encode_uniform(crn_encoder *encoder, const crn_class *type, crn_frame *frame) {
    const uint8_t *const value = frame->scope.owner;
    const uint8_t *const base = frame->base.owner;
    const uint32_t count = type->member_count;
    const size_t mask_at = encoder->out->size;
    pen to = {encoder->out, NULL, (count + 1) * CRN_VARINT_ROOM};
    if (!crn_reserve(to.out, crn_mask_size(count) + to.spare))
        return (void)crn_fail_memory(encoder->error), CRN_FAILED;
    to.out->data[mask_at] = 0;
    to.at = to.out->data + mask_at + crn_mask_size(count);
    uint64_t any = 0;
    for (uint32_t first = 0; first < count; first += 64) {
        const crn_group *group = &type->shortcuts.groups[first / 64];
        const crn_word *words = type->shortcuts.words + first;
        uint64_t present = crn_words_differ(group, words, value, base);
        uint64_t unwritten = present;
        for (uint64_t others = group->others; others; others &= others - 1) {
            const uint64_t bit = others & (0 - others);
            to.at = crn_store_words(to.at, words, unwritten & (bit - 1), value);
            unwritten &= 0 - bit;
            const crn_member *member = &type->members[first + crn_lowest_bit(others)];
            crn_outcome outcome = member->shortcut ? write_pointer(&to, encoder->walk, member, value, base)
                                                   : write_inner_words(&to, member, value, base);
            if (outcome == CRN_FAILED &&
                (outcome = write_generally(&to, encoder, member, frame)) == CRN_FAILED)
                return CRN_FAILED;
            present |= outcome == CRN_CHANGED ? bit : 0;
        }
        to.at = crn_store_words(to.at, words, unwritten, value);
        any |= present;
        uint8_t *mask = to.out->data + mask_at + first / 8;
        for (uint32_t bit = 0; bit < 64 && first + bit < count; bit += 8)
            *mask++ = (uint8_t)(present >> bit);
    }
    to.out->size = (size_t)(to.at - to.out->data);
    return any ? CRN_CHANGED : CRN_SAME;
}
