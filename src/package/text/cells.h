/* Between a chunk's packed cells and ordinary binary values, which the rest of the text code can spell. */
#ifndef CRN_TEXT_CELLS_H
#define CRN_TEXT_CELLS_H

#include "package/image/values.h"

/* The keys that a chunk's cells number from 1. */
typedef struct crn_palette {
    crn_buffer keys; /* of crn_span; `failed` covers the whole palette */
    crn_dictionary by_name;
    crn_arena texts;
} crn_palette;

crn_palette crn_palette_empty(const cairn_allocator *allocator);
void crn_palette_free(crn_palette *palette);
/* Gives a key the next number, even if it has one already. */
void crn_palette_append(crn_palette *palette, crn_span key);

/* Appends the value that holds every flat part of a cell. False if a key is not in the palette. */
bool crn_cell_unpack(const crn_schema *schema, const crn_shape *shape, const uint8_t *cell,
                     const crn_palette *palette, crn_buffer *out);

/* Writes the flat parts of a well-formed value over a cell. False if it has other parts too. */
bool crn_cell_pack(const crn_schema *schema, const crn_shape *shape, crn_reader *value, crn_palette *palette,
                   uint8_t *cell);

/* Writes the defaults of the element's type over a zeroed cell. */
void crn_cell_pack_defaults(const crn_schema *schema, const crn_shape *shape, crn_palette *palette,
                            uint8_t *cell);

/* Drops unused keys and numbers the rest in the order of first use. False if a cell's key is not in the
 * palette or its bool is not 0 or 1. */
bool crn_cells_renumber_keys(const crn_schema *schema, const crn_shape *shape, crn_buffer *cells,
                             crn_palette *palette);

#endif
