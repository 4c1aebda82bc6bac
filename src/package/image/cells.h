/* Between a grid's packed cells and ordinary values, and the palette in which cells number their keys. */
#ifndef CRN_IMAGE_CELLS_H
#define CRN_IMAGE_CELLS_H

#include "package/image/values.h"

/* Keys being collected. It has its own copy of each. A failure sticks until crn_palette_check. */
typedef struct crn_palette {
    crn_buffer names; /* of crn_span */
    crn_dictionary by_name;
    crn_arena texts;
} crn_palette;

crn_palette crn_palette_empty(const cairn_allocator *allocator);
void crn_palette_free(crn_palette *palette);
/* Gives a key the next number, even if it has one already. */
void crn_palette_append(crn_palette *palette, crn_span key);
/* The number of a key, which is added if it is new; 0 for null. */
uint32_t crn_palette_number(crn_palette *palette, crn_span key);
/* Fails if memory ran out, or if there are more keys than cells can number. */
bool crn_palette_check(const crn_palette *palette, cairn_error *error);

/* They last until the palette changes. */
static inline crn_keys crn_palette_keys(const crn_palette *palette) {
    return (crn_keys){CRN_ITEMS(&palette->names, crn_span), (uint32_t)CRN_LENGTH(&palette->names, crn_span)};
}

/* Drops unused keys and numbers the rest in the order of first use, as files have them. False if a cell has a
 * key that the palette lacks. */
bool crn_palette_renumber(crn_palette *palette, const crn_schema *schema, const crn_shape *element,
                          uint8_t *cells, size_t size);

/* The key that a cell's number stands for. False if there is none. */
static inline bool crn_key_of_number(crn_keys keys, uint64_t number, crn_span *key) {
    *key = (crn_span){NULL, 0};
    if (number && number <= keys.count)
        *key = keys.names[number - 1];
    return number <= keys.count;
}

/* Appends the value that has every part that a cell, or a part of one, holds. False if it is malformed. */
bool crn_cell_unpack(const crn_schema *schema, const crn_shape *shape, const uint8_t *cell, crn_keys keys,
                     crn_buffer *out);

/* Where a cell's values start from. */
typedef enum crn_cell_start {
    CRN_CELL_FROM_DEFAULTS,
    CRN_CELL_FROM_ZERO /* inside the defaults of a type */
} crn_cell_start;

typedef struct crn_cell_packer {
    const crn_schema *schema;
    crn_palette *palette;
    crn_cell_start start;
} crn_cell_packer;

/* Makes a cell that has the flat parts of a fresh element, and holds no list. */
void crn_cell_clear(const crn_cell_packer *packer, const crn_shape *element, uint8_t *cell);
/* Writes a well-formed value over a cell. False if the value has parts that the cell cannot hold; a list that
 * is one of those is then no longer held. */
bool crn_cell_pack(const crn_cell_packer *packer, const crn_shape *element, crn_reader *value, uint8_t *cell);

#endif
