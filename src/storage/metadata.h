/* A slot's metadata, as a cairn_slot and as the package that starts its file. */
#ifndef CRN_STORAGE_METADATA_H
#define CRN_STORAGE_METADATA_H

#include <cairn/storage.h>

/* Copies `from` and all that it points to, with NULL texts as empty ones, but not its conflicts. The caller
 * frees the copy. */
cairn_slot *crn_slot_copy(const cairn_allocator *allocator, const cairn_slot *from, cairn_error *error);

/* Both are for a slot that crn_slot_copy made, and give it a copy of their argument. */
bool crn_slot_add_conflict(cairn_slot *slot, const cairn_slot *side, cairn_error *error);
bool crn_slot_set_conflict_of(cairn_slot *slot, const char *name, cairn_error *error);

/* Whether its file says that it is a saved game. */
static inline bool crn_has_slot_metadata(const cairn_slot *slot) {
    return slot->sequence || slot->timestamp[0] || slot->ancestry[0];
}

/* Both take a context of storage's own, so that the game's never sees these types. */
bool crn_metadata_capture(cairn_context *context, cairn_image *image, const cairn_slot *slot,
                          cairn_error *error);
/* Completes a copy of `place` from the image, which need not have metadata. The caller frees it. */
cairn_slot *crn_metadata_restore(cairn_context *context, const cairn_image *image, const cairn_slot *place,
                                 cairn_error *error);

#endif
