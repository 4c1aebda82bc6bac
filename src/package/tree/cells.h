/* Reading and changing the cells of a grid, which stay packed. `shape` is always the grid's. */
#ifndef CRN_TREE_CELLS_H
#define CRN_TREE_CELLS_H

#include "package/image/cells.h"
#include "package/tree/value.h"

static inline uint32_t crn_cell_count(const crn_value *grid) {
    return grid->cells ? grid->cells->width * grid->cells->height : 0;
}

/* The full value of a cell of a full grid, at y * width + x. */
const crn_value *crn_cell_at(crn_model *model, const crn_shape *shape, const crn_value *grid, uint32_t index);

/* Makes a full grid. Begin, put cells in any order (rising is cheapest), and finish whatever happens. */
typedef struct crn_grid_builder {
    crn_model *model;
    const crn_shape *shape;
    uint32_t cell_size;
    crn_cells cells;
    uint8_t *bytes;
    const crn_value *rest;
    crn_palette palette;
    crn_buffer items; /* of crn_item */
} crn_grid_builder;

/* Starts with flat parts of zero, and the rest at the element's defaults. */
void crn_grid_begin(crn_grid_builder *builder, crn_model *model, const crn_shape *shape, uint32_t width,
                    uint32_t height);
/* Starts with the cells of a full grid that is not null. */
void crn_grid_begin_copy(crn_grid_builder *builder, crn_model *model, const crn_shape *shape,
                         const crn_value *grid);
/* `cell` is a full value. */
void crn_grid_put(crn_grid_builder *builder, uint32_t index, const crn_value *cell);
/* Gives a cell the packed part of one that is already put. */
void crn_grid_repeat(crn_grid_builder *builder, uint32_t index, uint32_t earlier);
const crn_value *crn_grid_finish(crn_grid_builder *builder);

#endif
