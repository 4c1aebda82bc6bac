#include "package/live/decode_elements.h"

#include "base/error.h"
#include "reflect/walk/resolve.h"

/* One byte can stand for a name of any length, so each use of a long one counts against the limit. */
static bool pay_for_name(crn_decoder *decoder, crn_span name) {
    const size_t longest_free_name = 256;
    return name.size <= longest_free_name || crn_allocations_spend(&decoder->passing, name.size);
}

crn_span crn_decoder_take_key(crn_decoder *decoder) {
    if (!crn_names_at_reader(decoder).count)
        return crn_take_string(&decoder->reader);
    const crn_span key = crn_take_indexed_key(&decoder->reader, &decoder->package->names);
    return pay_for_name(decoder, key) ? key : (crn_span){NULL, 0};
}

/* It lasts as long as the load. Null after an error. */
static crn_span spell_path(crn_decoder *decoder, crn_span name, uint32_t number_plus_one) {
    if (!pay_for_name(decoder, name))
        return (crn_span){NULL, 0};
    if (!number_plus_one)
        return name;
    crn_buffer *path = &decoder->path;
    crn_buffer_clear(path);
    crn_put_whole_path(path, name, number_plus_one);
    const char *copy = path->failed ? NULL : crn_arena_text(&decoder->passing.arena, crn_buffer_span(path));
    if (!copy)
        (void)crn_fail_memory(decoder->error);
    return (crn_span){(const uint8_t *)copy, copy ? path->size : 0};
}

crn_ref crn_decoder_take_ref(crn_decoder *decoder) {
    if (!crn_names_at_reader(decoder).count)
        return crn_take_ref(&decoder->reader);
    crn_indexed_ref taken = crn_take_indexed_ref(&decoder->reader, &decoder->package->names);
    if (!taken.ref.text.data)
        return taken.ref;
    taken.ref.text = spell_path(decoder, taken.ref.text, taken.number_plus_one);
    return taken.ref.text.data ? taken.ref : (crn_ref){CRN_REF_NULL, 0, {NULL, 0}};
}

static bool ends_at_element(crn_span name) {
    return name.size >= 2 && memcmp(name.data + name.size - 2, "[]", 2) == 0;
}

/* Follows the pointer's path, and notes the array if it ends at an element of one. */
static bool follow_element_pointer(crn_decoder *decoder, const crn_element_pointer *pointer,
                                   bool avoid_callbacks, bool *postponed) {
    const crn_span name = decoder->package->names.names[pointer->name];
    const crn_span path = spell_path(decoder, name, pointer->number + 1);
    if (!path.data)
        return false;
    const crn_slot owner = decoder->slots[pointer->owner];
    const crn_class *type = pointer->node->target;
    cairn_error fault;
    crn_resolution goal = {.context = decoder->context,
                           .error = crn_error_clear(&fault),
                           .path = path,
                           .type = type,
                           .avoid_callbacks = avoid_callbacks};
    uint8_t *target = crn_resolve(&goal, owner.type, owner.address);
    if (fault.code == CAIRN_ERROR_MEMORY)
        return crn_fail_memory(decoder->error);
    *postponed = goal.postponed;
    if (!target && !goal.postponed) {
        const crn_ref ref = {CRN_REF_LOCAL, decoder->package->objects[pointer->owner].serial, path};
        decoder->object = pointer->object;
        return crn_postpone_pointer(decoder, pointer->node, ref, pointer->slot);
    }
    crn_store_pointer(pointer->slot, target);
    const crn_view *array = &goal.last_sequence;
    if (ends_at_element(name) && (goal.postponed || (array->first && array->node->kind != CRN_MAP)))
        decoder->named[pointer->name] = (crn_named){.type = type,
                                                    .owner = pointer->owner,
                                                    .is_postponed = goal.postponed,
                                                    .first = array->first,
                                                    .count = goal.postponed ? 0 : array->count,
                                                    .stride = array->stride};
    return true;
}

bool crn_set_element_pointers(crn_decoder *decoder, bool avoid_callbacks) {
    crn_element_pointer *pointers = CRN_ITEMS(&decoder->element_pointers, crn_element_pointer);
    const size_t count = CRN_LENGTH(&decoder->element_pointers, crn_element_pointer);
    const size_t lookahead = 16;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const crn_element_pointer *pointer = &pointers[i];
        const crn_named *array = &decoder->named[pointer->name];
        const bool is_known = array->type == pointer->node->target && array->owner == pointer->owner;
        if (i + lookahead < count)
            CRN_PREFETCH(pointers[i + lookahead].slot);
        if (is_known && pointer->number < array->count) {
            crn_store_pointer(pointer->slot, array->first + pointer->number * array->stride);
            continue;
        }
        bool postponed = is_known && array->is_postponed && avoid_callbacks;
        if (postponed)
            crn_store_pointer(pointer->slot, NULL);
        else if (!follow_element_pointer(decoder, pointer, avoid_callbacks, &postponed))
            return false;
        if (postponed)
            pointers[kept++] = *pointer;
    }
    decoder->element_pointers.size = kept * sizeof *pointers;
    return true;
}
