/* Cells as planes: the first byte of every cell, then the second of every cell, and so on.
 *
 * Each plane is a string. One as long as there are cells has a byte for each. A shorter one has runs, which
 * continue from row to row: a varint of twice the length less one, and the byte. If the varint is odd the
 * byte is left out, and is that of the run before the last. So a wall with scattered veins costs a byte a
 * run. */
#ifndef CRN_IMAGE_PLANES_H
#define CRN_IMAGE_PLANES_H

#include "base/wire.h"

/* Appends the planes of `count` cells, at least one. */
void crn_put_planes(crn_buffer *out, const uint8_t *cells, uint32_t count, size_t cell_size);

/* Writes the cells over zeros. False if the planes are malformed. */
bool crn_expand_planes(crn_span planes, uint32_t count, size_t cell_size, uint8_t *cells);

/* Reads one plane a stretch of equal bytes at a time, so that checking it takes no memory. */
typedef struct crn_plane {
    crn_reader runs;      /* fails if the plane is malformed */
    const uint8_t *bytes; /* of a plane that has one for each cell, `stride` apart; else NULL */
    size_t stride;
    uint32_t count;
    uint32_t end; /* the cell after the present stretch */
    uint8_t value;
    uint8_t earlier;
} crn_plane;

crn_plane crn_take_plane(crn_reader *planes, uint32_t count);
/* The same view of cells that are not in planes. `first` is in the first cell. */
crn_plane crn_plane_of_cells(const uint8_t *first, uint32_t count, size_t cell_size);
/* The byte of a cell that is not before the last one asked for. */
uint8_t crn_plane_at(crn_plane *plane, uint32_t cell);

/* Whether these are just the planes of that many cells of that size. */
bool crn_planes_fit(crn_span planes, uint32_t count, size_t cell_size);

#endif
