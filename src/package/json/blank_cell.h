/* What an imported cell holds where its JSON says nothing. A packed cell cannot omit a value, so the game's
 * defaults are put in here, and not by the load. */
#ifndef CRN_JSON_BLANK_CELL_H
#define CRN_JSON_BLANK_CELL_H

#include "package/image/cells.h"

typedef struct crn_json_blank {
    const crn_schema *game;
    const crn_schema *imported;
    crn_palette *palette;
    const cairn_allocator *allocator;
} crn_json_blank;

/* Fills a zeroed cell of the import's `element`. False if out of memory. */
bool crn_json_fill_blank(const crn_json_blank *blank, const crn_shape *element, uint8_t *cell);

#endif
