/* A chunk's cells as they were read, with where each row is, so that one can be edited in place. */
#ifndef CRN_TEXT_CHUNK_H
#define CRN_TEXT_CHUNK_H

#include "package/image/cells.h"
#include "package/text/parser.h"

typedef struct crn_chunk {
    const crn_shape *element;
    size_t cell_size;
    const uint8_t *opening; /* its brace */
    const uint8_t *cells_end;
    crn_chunk_head head;
    crn_buffer cells; /* empty for a raw chunk, whose bytes stay in the text */
    crn_palette palette;
    crn_buffer rows;    /* where each starts in the text */
    crn_buffer symbols; /* the legend: a crn_span for each symbol, and its cell in `meanings` */
    crn_buffer meanings;
    crn_dictionary by_symbol;
    size_t symbol_length; /* in characters */
    crn_buffer blank;     /* the cell that values start from */
    crn_buffer value;
} crn_chunk;

/* From `:{` to the first entry or the closing brace. Follow it with crn_chunk_free whatever happens. */
bool crn_chunk_read(crn_parser *parser, crn_chunk *chunk, const crn_shape *element);
void crn_chunk_free(crn_chunk *chunk);

crn_cell_packer crn_chunk_packer(const crn_parser *parser, crn_chunk *chunk);
/* Reports a palette that could not take a key. */
bool crn_chunk_check_palette(crn_parser *parser, const crn_chunk *chunk);
/* Fills `cells` from the bytes of a raw chunk. */
bool crn_chunk_expand(crn_parser *parser, crn_chunk *chunk);
/* Appends the binary form of `cells`, with the keys that they use. */
bool crn_chunk_put_cells(crn_parser *parser, crn_chunk *chunk, crn_buffer *out);

/* Takes a value and appends its cell to `cells`. */
bool crn_chunk_take_cell(crn_parser *parser, crn_chunk *chunk, crn_buffer *cells);

/* Moves past one symbol of a row, and returns it. */
crn_span crn_chunk_take_symbol(crn_parser *parser, const crn_chunk *chunk);

#endif
