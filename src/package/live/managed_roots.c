#include "package/live/managed_roots.h"

#include "base/error.h"
#include "package/live/decode_elements.h"
#include "reflect/memory/make_managed.h"
#include "reflect/memory/teardown.h"

bool crn_set_parts_aside(crn_decoder *decoder, crn_undo *undo) {
    const crn_node *self = &undo->type->self;
    if (!crn_check_swappable(undo->type, decoder->error))
        return false;
    undo->saved = crn_make_stand_in(&decoder->passing, self);
    undo->first_cleanup = CRN_LENGTH(&decoder->passing.cleanups, crn_cleanup);
    undo->empty = undo->saved ? crn_make_stand_in(&decoder->passing, self) : NULL;
    if (!undo->empty)
        return false;
    crn_swap_described(undo->type, undo->address, undo->saved);
    crn_copy_described(self, undo->address, undo->saved);
    decoder->has_managed_roots = true;
    return true;
}

void crn_clear_waiting_pointers(const crn_decoder *decoder) {
    if (!decoder->has_managed_roots && !decoder->lasting.cleanups.size)
        return;
    const crn_fixup *fixups = CRN_ITEMS(&decoder->fixups, crn_fixup);
    for (size_t i = 0; i < CRN_LENGTH(&decoder->fixups, crn_fixup); i++)
        if (fixups[i].slot)
            crn_store_pointer(fixups[i].slot, NULL);
    const crn_element_pointer *pointers = CRN_ITEMS(&decoder->element_pointers, crn_element_pointer);
    for (size_t i = 0; i < CRN_LENGTH(&decoder->element_pointers, crn_element_pointer); i++)
        crn_store_pointer(pointers[i].slot, NULL);
}

bool crn_plan_old_parts(crn_decoder *decoder) {
    for (size_t i = 0; i < CRN_LENGTH(&decoder->undo, crn_undo); i++) {
        const crn_undo *undo = &CRN_ITEMS(&decoder->undo, crn_undo)[i];
        if (undo->empty && undo->type->self.traits & CRN_FOLLOWS &&
            !crn_plan_teardown(decoder->context, undo->type, undo->address, &decoder->resets, decoder->error))
            return false;
    }
    return true;
}

void crn_destroy_parts(crn_decoder *decoder) {
    crn_cleanup *const cleanups = CRN_ITEMS(&decoder->passing.cleanups, crn_cleanup);
    for (size_t i = CRN_LENGTH(&decoder->undo, crn_undo); i-- > 0;) {
        const crn_undo *undo = &CRN_ITEMS(&decoder->undo, crn_undo)[i];
        /* From the last member to the first, as a destructor would. */
        for (size_t p = undo->empty ? undo->type->self.part_count : 0; p-- > 0;) {
            const crn_part part = undo->type->self.parts[p];
            part.lifetime->swap(undo->address + part.offset, undo->empty + part.offset);
            part.lifetime->destroy(undo->empty + part.offset);
            cleanups[undo->first_cleanup + p].run = NULL;
        }
    }
}
