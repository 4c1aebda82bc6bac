/* From records with indices into a name table to records that spell their names. */
#ifndef CRN_IMAGE_SPELL_NAMES_H
#define CRN_IMAGE_SPELL_NAMES_H

#include "package/image/package.h"

/* Appends the objects from `first` on that `block` holds, spelled. What is left once a record turns out to be
 * malformed is dropped. False if out of memory, or over the limit on it. */
bool crn_spell_block(const crn_package *package, crn_span block, uint32_t first, uint32_t count,
                     crn_buffer *out, cairn_error *error);

/* Replaces the `records` and `blocks` of a package that has a name table. Each block stays as damaged or as
 * malformed as it was, for its reader to report. */
bool crn_spell_package(crn_package *package, cairn_error *error);

#endif
