/* Loading over memory that the game already has, and getting its old bytes back. */
#include "base/error.h"
#include "package/live/restore.h"

bool crn_load_in_place(crn_load *load, uint32_t index, uint8_t *address, const crn_class *type) {
    crn_decoder *decoder = &load->decoder;
    crn_slot *slot = &decoder->slots[index];
    if (slot->address == address && slot->type == type)
        return true;
    if (slot->type != type)
        return crn_fail(decoder->error, CAIRN_ERROR_TYPE, "the file has a %s, not a %s",
                        load->package.schema->types[load->package.objects[index].type].name,
                        type->options.name);
    if (slot->address || crn_map_get(&load->claimed, (uintptr_t)address) != CRN_ABSENT)
        return crn_fail(decoder->error, CAIRN_ERROR_CONFLICT,
                        "one saved object cannot go to two places, nor two to one");
    if (type->self.part_count && load->request->options->mode == CAIRN_LOAD_PATCH &&
        type->self.traits & (CRN_FOLLOWS | CRN_POINTS))
        return crn_fail(decoder->error, CAIRN_ERROR_UNSUPPORTED,
                        "a %s cannot be patched, because it has both containers and pointers",
                        type->options.name);
    const uint8_t *saved = crn_decoder_claim(decoder, address, type);
    if (!saved || !crn_map_put(&load->claimed, (uintptr_t)address, (uintptr_t)saved))
        return crn_fail_memory(decoder->error);
    slot->address = address;
    if (index >= load->claimed_end)
        load->claimed_end = index + 1;
    if (decoder->trailing_counts && !load->request->mount_as)
        decoder->trailing_counts[index] = 0;
    return true;
}

/* Most rows of a map are the same in both states, so whole blocks of them are passed over. */
static void swap_rows(const crn_undo *undo) {
    const size_t rows_in_block = 32;
    const size_t stride = undo->element->size;
    const size_t size = undo->count * stride;
    for (size_t start = 0, end; start < size; start = end) {
        end = size - start < rows_in_block * stride ? size : start + rows_in_block * stride;
        if (memcmp(undo->address + start, undo->saved + start, end - start) == 0)
            continue;
        for (size_t at = start; at < end; at += stride)
            if (memcmp(undo->address + at, undo->saved + at, stride) != 0)
                crn_swap_values(undo->element, undo->address + at, undo->saved + at);
    }
}

void crn_swap_state(const crn_decoder *decoder, bool to_old) {
    const size_t count = CRN_LENGTH(&decoder->undo, crn_undo);
    for (size_t i = 0; i < count; i++) {
        const crn_undo *undo = &CRN_ITEMS(&decoder->undo, crn_undo)[to_old ? count - 1 - i : i];
        if (undo->element) {
            swap_rows(undo);
            continue;
        }
        if (undo->type) {
            crn_swap_described(undo->type, undo->address, undo->saved);
            continue;
        }
        const uint8_t *pointer = crn_load_pointer(undo->address);
        crn_store_pointer(undo->address, crn_load_pointer(undo->saved));
        crn_store_pointer(undo->saved, pointer);
    }
}
