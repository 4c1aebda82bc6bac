#include "package/live/decode_owners.h"

#include "reflect/memory/allocate.h"
#include "reflect/types/managed.h"

bool crn_make_owned_string(crn_decoder *decoder, const crn_leaf *leaf, crn_span text, uint8_t *to) {
    uint8_t *copy = crn_make_block(&decoder->lasting, leaf->node, (uint64_t)text.size + 1);
    if (!copy)
        return false;
    /* Most names are short, and two overlapping halves of those take less time to copy than a call does. */
    const size_t half = sizeof(uint32_t);
    if (CRN_TAKES_SHORTCUTS && text.size >= half && text.size <= 2 * half) {
        memcpy(copy, text.data, half);
        memcpy(copy + text.size - half, text.data + text.size - half, half);
    } else {
        memcpy(copy, text.data, text.size);
    }
    copy[text.size] = 0;
    crn_store_pointer(to + leaf->offset, copy);
    return true;
}

/* Whether a managed value is like its baseline already, as a constructor mostly leaves it. */
static CRN_NOINLINE bool is_as_constructed(const crn_leaf *leaf, const uint8_t *to, const uint8_t *base) {
    const crn_node *node = leaf->node;
    if (leaf->kind == CRN_LEAF_MANAGED_TEXT)
        return crn_span_equal(crn_managed_text(node, base), crn_managed_text(node, to));
    return leaf->kind == CRN_LEAF_POINTER_VECTOR && !node->container->length(base) &&
           !node->container->length(to);
}

CRN_INLINE bool inherit_leaf(crn_decoder *decoder, const crn_leaf *leaf, crn_frame *frame) {
    const crn_node *node = leaf->node;
    uint8_t *to = crn_writable(frame->scope.owner);
    const uint8_t *base = frame->base.owner;
    const size_t offset = node->member->offset;
    frame->member = node->member;
    if (leaf->kind == CRN_LEAF_STRING && !crn_is_map_key(frame)) {
        const char *text = (const char *)crn_load_pointer(base + offset);
        return !text || crn_make_owned_string(decoder, leaf, crn_span_of(text), to);
    }
    if (leaf->kind == CRN_LEAF_REF_LIST && !crn_load_pointer(base + offset) &&
        !crn_load_number(node->width->number, base + node->width->offset))
        return true;
    if (leaf->kind == CRN_LEAF_SMART_POINTER && node->kind == CRN_WEAK) {
        node->pointer->reset(to + offset);
        return true;
    }
    return (node->is_managed && is_as_constructed(leaf, to + offset, base + offset)) ||
           crn_decode_absent(decoder, NULL, node, to + offset, base + offset, frame);
}

bool crn_inherit_owned(crn_decoder *decoder, const crn_struct_plan *plan, const uint8_t *mask,
                       crn_frame *frame) {
    const crn_owner *const end = plan->owners + plan->owner_count;
    for (const crn_owner *owner = plan->owners; owner != end; owner++)
        if ((owner->field == CRN_NONE || !crn_mask_has(mask, owner->field)) &&
            !inherit_leaf(decoder, owner->leaf, frame))
            return false;
    return true;
}

bool crn_copy_default_strings(crn_decoder *decoder, const crn_struct_plan *plan, uint64_t absent,
                              uint8_t *to) {
    const crn_owner *owner = plan->owners;
    for (; absent; absent &= absent - 1) {
        while (owner->field != crn_lowest_bit(absent))
            owner++;
        /* The string is the game's, so its size may have changed. */
        const crn_span text = owner->default_text;
        if (!crn_make_owned_string(decoder, owner->leaf,
                                   text.data[text.size] ? crn_span_of((const char *)text.data) : text, to))
            return false;
    }
    return true;
}
