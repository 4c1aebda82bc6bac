/* What the files that print text share. Printing reads straight down: a failure sticks in `in`, `out` or
 * `error`, and crn_printer_check reports it. */
#ifndef CRN_TEXT_PRINTER_H
#define CRN_TEXT_PRINTER_H

#include "base/hash.h"
#include "base/number.h"
#include "package/image/cells.h"
#include "package/text/text.h"
#include "package/text/types.h"
#include "reflect/schema/spelling.h"

#define CRN_FLUSH_SIZE ((size_t)65536)

typedef struct crn_printer {
    crn_text_scope scope;
    const crn_text_type *plans; /* NULL when a lone value is printed */
    crn_reader in;
    crn_buffer *out;
    crn_output *sink; /* NULL unless `out` is its buffer */
    crn_buffer path;  /* what starts each line of the struct being printed */
    uint32_t depth_left;
    uint32_t indent;
    uint64_t expanded; /* the bytes of the cells that rows have been printed from */
    bool rows;
    bool one_line;
    cairn_error *error;
} crn_printer;

bool crn_printer_check(crn_printer *printer);
/* Writes out the text so far. */
void crn_printer_flush(crn_printer *printer);

/* Returns whether a flush was due. */
CRN_INLINE bool crn_printer_pace(crn_printer *printer) {
    const bool due = printer->sink && printer->out->size - printer->sink->flushed >= CRN_FLUSH_SIZE;
    if (CRN_UNLIKELY(due))
        crn_printer_flush(printer);
    return due;
}

/* Needs CRN_LABEL_PADDING bytes more than the label has, on both sides. */
CRN_INLINE uint8_t *crn_store_label(uint8_t *out, crn_span label) {
    size_t done = 0;
    do
        memcpy(out + done, label.data + done, CRN_LABEL_PADDING);
    while (CRN_UNLIKELY((done += CRN_LABEL_PADDING) < label.size));
    return out + label.size;
}

void crn_print_new_line(crn_printer *printer);
/* Sixteen hexadecimal digits. */
void crn_print_hash(crn_buffer *out, uint64_t hash);
void crn_print_ref(crn_printer *printer, crn_ref ref);

/* These take a value from `in`. The second prints a line for each thing that a struct holds. */
void crn_print_value(crn_printer *printer, const crn_shape *shape);
void crn_print_fields(crn_printer *printer, const crn_text_type *plan);
void crn_print_chunk(crn_printer *printer, const crn_shape *shape);
/* The lines `[x,y].name=value` of what a chunk's cells do not hold. */
void crn_print_cell_entries(crn_printer *printer, const crn_shape *shape, const crn_grid *grid);

void crn_print_cell(crn_printer *printer, const crn_shape *element, const uint8_t *cell, crn_keys keys);
/* From `raw` or `planes` to the end of the bytes, and the line of keys if there are any. */
void crn_print_raw(crn_printer *printer, const crn_grid *grid);

/* The characters that stand for cells in rows. */
#define CRN_CELL_SYMBOLS \
    "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.#,:;~-+=*^%&@$!?/<>()[]{}_"

void crn_print_types(crn_printer *printer);

#endif
