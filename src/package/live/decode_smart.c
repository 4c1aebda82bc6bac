#include "base/error.h"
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

bool crn_point_at_object(crn_decoder *decoder, const crn_node *node, uint32_t index, uint8_t *to) {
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
    return crn_point_at_object(decoder, node, index, to);
}

bool crn_join_watchers(crn_decoder *decoder) {
    for (size_t i = 0; i < CRN_LENGTH(&decoder->watchers, crn_fixup); i++) {
        const crn_fixup *watcher = &CRN_ITEMS(&decoder->watchers, crn_fixup)[i];
        const uint32_t index = crn_package_index(decoder->package, watcher->ref.target);
        decoder->object = watcher->object;
        if (decoder->slots[index].address ? crn_point_at_object(decoder, watcher->node, index, watcher->slot)
                                          : crn_lose_target(decoder, watcher->node, index, NULL))
            continue;
        crn_error_prepend_path(decoder->error, ".%s", watcher->node->member->options.name);
        return false;
    }
    return true;
}
