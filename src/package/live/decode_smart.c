#include "base/error.h"
#include "package/live/decode_leaves.h"
#include "package/live/smart_pointers.h"
#include "package/live/stale.h"
#include "reflect/memory/make_managed.h"

typedef struct crn_first_owner {
    const cairn_pointer_access *access; /* NULL unless the object is shared */
    const uint8_t *pointer;
} crn_first_owner;

/* Where a pointer's target lies in the object that the file names, or CRN_ABSENT after an error. A path in
 * the file can only lead to a base, and the class says where that is. */
CRN_INLINE size_t offset_of_target(const crn_decoder *decoder, const crn_node *node, const crn_class *type) {
    if (type == node->target)
        return 0;
    const size_t offset = node->target->real_type ? crn_base_offset(type, node->target) : CRN_ABSENT;
    if (offset == CRN_ABSENT)
        crn_error_set(decoder->error, CAIRN_ERROR_TYPE, "it points at a %s, not a %s", type->options.name,
                      node->target->options.name);
    return offset;
}

CRN_INLINE bool own_first(crn_decoder *decoder, const crn_node *node, uint32_t index, uint8_t *to,
                          size_t offset) {
    if (node->pointer->lend && !decoder->first_owners) {
        const size_t count = decoder->package->object_count;
        if (!crn_allocations_spend(&decoder->passing, (uint64_t)count * sizeof(crn_first_owner)))
            return false;
        decoder->first_owners = CRN_NEW(&decoder->passing.arena, crn_first_owner, count);
        if (!decoder->first_owners)
            return crn_fail_memory(decoder->error);
    }
    uint8_t *object = crn_make_owned_object(&decoder->lasting, node, to, decoder->slots[index].type, offset);
    if (object && node->pointer->lend)
        decoder->first_owners[index] = (crn_first_owner){node->pointer, to};
    return object && crn_decoder_place(decoder, index, object);
}

static bool join_first(crn_decoder *decoder, const crn_node *node, uint32_t index, uint8_t *to,
                       size_t offset) {
    const crn_slot slot = decoder->slots[index];
    const crn_first_owner first = decoder->first_owners ? decoder->first_owners[index] : (crn_first_owner){0};
    if (!first.access || !node->pointer->join)
        return crn_fail(
            decoder->error, CAIRN_ERROR_POINTER,
            "the %s that it points at is a root, is mounted or has another owner, and cannot be shared",
            slot.type->options.name);
    if (node->kind == CRN_REF)
        return crn_join_owner(&decoder->lasting, node, to, first.access, first.pointer,
                              slot.address + offset);
    first.access->lend(first.pointer, node->pointer->join, to, slot.address + offset);
    return true;
}

CRN_INLINE bool point_at_object(crn_decoder *decoder, const crn_node *node, uint32_t index, uint8_t *to) {
    const size_t offset = offset_of_target(decoder, node, decoder->slots[index].type);
    if (offset == CRN_ABSENT)
        return false;
    return decoder->slots[index].address ? join_first(decoder, node, index, to, offset)
                                         : own_first(decoder, node, index, to, offset);
}

static bool point_now_or_later(crn_decoder *decoder, const crn_node *node, uint32_t index, uint8_t *to) {
    if (node->kind == CRN_REF || decoder->slots[index].address)
        return point_at_object(decoder, node, index, to);
    const crn_ref ref = {CRN_REF_LOCAL, decoder->package->objects[index].serial, {NULL, 0}};
    crn_put(&decoder->watchers, &(crn_fixup){to, node, ref, decoder->object}, sizeof(crn_fixup));
    return !decoder->watchers.failed || crn_fail_memory(decoder->error);
}

bool crn_decode_smart_pointer(crn_decoder *decoder, const crn_node *node, crn_ref ref, uint8_t *to,
                              const crn_frame *frame) {
    node->pointer->reset(to);
    if (!crn_bypass_unknown(decoder, node->member, CRN_NONE, &ref))
        return false;
    if (ref.kind == CRN_REF_NULL || decoder->reads_defaults)
        return true;
    const uint32_t index =
        ref.kind == CRN_REF_LOCAL ? crn_package_index(decoder->package, ref.target) : CRN_NONE;
    if (index == CRN_NONE)
        return crn_fail(decoder->error, CAIRN_ERROR_POINTER, "it can only refer to an object of its package");
    if (!decoder->slots[index].type)
        return crn_lose_target(decoder, node, index, frame);
    if (ref.text.data && decoder->slots[index].type == node->target)
        return crn_fail(decoder->error, CAIRN_ERROR_POINTER, "it cannot refer to a part of an object");
    return point_now_or_later(decoder, node, index, to);
}

bool crn_join_watchers(crn_decoder *decoder) {
    for (size_t i = 0; i < CRN_LENGTH(&decoder->watchers, crn_fixup); i++) {
        const crn_fixup *watcher = &CRN_ITEMS(&decoder->watchers, crn_fixup)[i];
        const uint32_t index = crn_package_index(decoder->package, watcher->ref.target);
        decoder->object = watcher->object;
        if (decoder->slots[index].address ? point_now_or_later(decoder, watcher->node, index, watcher->slot)
                                          : crn_lose_target(decoder, watcher->node, index, NULL))
            continue;
        crn_error_prepend_path(decoder->error, ".%s", watcher->node->member->options.name);
        return false;
    }
    return true;
}

/* The object of a known type that the reader is at, as a whole; or CRN_NONE, with the reader where it was. */
CRN_INLINE uint32_t take_known_object(crn_decoder *decoder) {
    const uint8_t *const start = decoder->reader.at;
    if (crn_left(&decoder->reader) < CRN_VARINT_ROOM)
        return CRN_NONE;
    const uint32_t index = crn_index_of_head(decoder, crn_take_varint(&decoder->reader));
    if (index != CRN_NONE && decoder->slots[index].type)
        return index;
    decoder->reader.at = start;
    return CRN_NONE;
}

static bool take_smart_pointer(crn_decoder *decoder, const crn_node *node, uint8_t *to, crn_frame *frame) {
    const uint32_t index = take_known_object(decoder);
    if (index == CRN_NONE)
        return crn_decode_reference(decoder, node, to, frame);
    node->pointer->reset(to);
    return point_now_or_later(decoder, node, index, to) || crn_bad_value(decoder, NULL, frame);
}

static bool take_pointer_vector(crn_decoder *decoder, const crn_node *node, uint8_t *to, crn_frame *up) {
    const uint64_t count = crn_take_varint(&decoder->reader) - CRN_LIST_FIRST_COUNT;
    if (count > crn_left(&decoder->reader) || count > INT32_MAX)
        return false;
    const crn_node *element = node->element;
    crn_view view = {.node = node, .count = (size_t)count, .stride = element->size};
    if (!crn_make_contained(&decoder->lasting, &view, to, up))
        return crn_fail_in_frame(decoder->context, up, decoder->error);
    for (crn_frame frame = crn_sequence_frame(up, node, 0); frame.index < view.count; frame.index++) {
        uint8_t *item = view.first + frame.index * view.stride;
        if (!(element->pointer ? take_smart_pointer(decoder, element, item, &frame)
                               : crn_decode_reference(decoder, element, item, &frame)))
            return false;
    }
    return true;
}

static bool take_managed_text(crn_decoder *decoder, const crn_node *node, uint8_t *to,
                              const crn_frame *frame) {
    const crn_span text = crn_take_string(&decoder->reader);
    return text.data &&
           (crn_assign_text(&decoder->lasting, node, to, text) || crn_bad_value(decoder, NULL, frame));
}

const uint8_t *crn_take_managed_leaf(crn_decoder *decoder, const uint8_t *at, const crn_leaf *leaf,
                                     crn_frame *frame) {
    /* Such a load may stop with no error set, which would look like handing over. */
    if (decoder->collect || decoder->reader.failed)
        return NULL;
    uint8_t *to = crn_writable(frame->scope.owner) + leaf->offset;
    decoder->reader.at = at;
    bool is_taken;
    if (leaf->kind == CRN_LEAF_SMART_POINTER)
        is_taken = take_smart_pointer(decoder, leaf->node, to, frame);
    else if (leaf->kind == CRN_LEAF_MANAGED_TEXT)
        is_taken = take_managed_text(decoder, leaf->node, to, frame);
    else
        is_taken = take_pointer_vector(decoder, leaf->node, to, frame);
    return is_taken ? decoder->reader.at : NULL;
}
