/* The binary form of a grid, up to its entries.
 *
 *   varint   0 for null, or the width plus one
 *   varint   height
 *   varint   the number of keys in the palette, plus CRN_PLANES_FOLLOW if the cells are in planes
 *   the keys, as strings, in the order in which cells first use them
 *   the cells row by row, or a string of their planes
 *
 * Cells are absolute, not differences. */
#ifndef CRN_IMAGE_GRID_H
#define CRN_IMAGE_GRID_H

#include "package/image/cell_parts.h"
#include "package/image/planes.h"

#define CRN_LARGEST_PALETTE 65535
#define CRN_PLANES_FOLLOW 65536
#define CRN_HELD_TWICE "a cell's entry sets a value that the cell itself holds"

/* The keys that cells number from 1. */
typedef struct crn_keys {
    const crn_span *names;
    uint32_t count;
} crn_keys;

/* A grid's cells, row by row. */
typedef struct crn_cells {
    uint32_t width;
    uint32_t height;
    crn_keys keys;
    crn_span bytes;
} crn_cells;

/* A grid as it lies in a package. */
typedef struct crn_grid {
    bool is_null;
    bool in_planes;
    uint32_t width;
    uint32_t height;
    uint32_t cell_size;
    uint32_t key_count;
    crn_span keys;   /* encoded */
    crn_span stored; /* the cells, or their planes */
} crn_grid;

/* The planes are not checked until they are read. */
crn_grid crn_take_grid(crn_reader *reader, uint32_t cell_size);

/* The bytes of its cells. A few bytes of planes can claim any number, so hold this to a limit. */
static inline uint64_t crn_expanded_size(const crn_grid *grid) {
    return (uint64_t)grid->width * grid->height * grid->cell_size;
}

/* The room that crn_open_grid needs, which is none for a grid with no keys and no planes. */
uint64_t crn_grid_room(const crn_grid *grid);
/* `room` is zeroed, and aligned as a block of its own. False if the planes are malformed. */
bool crn_open_grid(const crn_grid *grid, void *room, crn_cells *cells);

/* Whether the planes are well formed, each bool is 0 or 1, and each key is in the palette. */
bool crn_grid_is_valid(const crn_schema *schema, const crn_shape *element, const crn_grid *grid);
/* For a grid that has cells: the flags of each part of `element` that has a `list_size`, at that part's
 * index, or at 0 those of an element that is a list itself. */
void crn_find_held_flags(const crn_schema *schema, const crn_shape *element, const crn_grid *grid,
                         crn_plane *flags);

void crn_put_null_grid(crn_buffer *out);
/* Writes the cells in planes if that is worth it. */
void crn_put_grid(crn_buffer *out, const crn_shape *element, const crn_cells *cells);

typedef enum crn_cell_storage {
    CRN_STORED_AS_CELLS,
    CRN_STORED_AS_PLANES
} crn_cell_storage;

/* Writes `cells->bytes` as they are. */
void crn_put_stored_grid(crn_buffer *out, const crn_cells *cells, crn_cell_storage storage);

#endif
