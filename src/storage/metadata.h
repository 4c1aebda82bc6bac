/* A slot's metadata, as a cairn_slot and as the package that starts its file. */
#ifndef CRN_STORAGE_METADATA_H
#define CRN_STORAGE_METADATA_H

#include <cairn/storage.h>

/* Copies `from` and all that it points to, with NULL texts as empty ones. The caller frees the copy. */
cairn_slot *crn_slot_copy(const cairn_allocator *allocator, const cairn_slot *from, cairn_error *error);

/* Both take a context of storage's own, so that the game's never sees these types. */
bool crn_metadata_capture(cairn_context *context, cairn_image *image, const cairn_slot *slot,
                          cairn_error *error);
/* Completes a copy of `place` from the image, which need not have metadata. The caller frees it. */
cairn_slot *crn_metadata_restore(cairn_context *context, const cairn_image *image, const cairn_slot *place,
                                 cairn_error *error);

#endif
