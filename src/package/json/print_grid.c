/* A grid is a column of numbers for each scalar in its cell, and one palette for all their names. */
#include "package/json/printer.h"

#include "base/error.h"

typedef struct grid_printer {
    crn_json_printer *printer;
    crn_grid grid;
    size_t cell_size;
    crn_buffer palette_text;
    crn_emitter palette;
    size_t palette_count;
    crn_map by_word; /* for the column being written */
} grid_printer;

/* Keys come first in the palette, after a null, so that a cell's number is already its index. */
static void start_palette(grid_printer *columns) {
    crn_reader keys = crn_reader_of(columns->grid.palette);
    crn_emit_open(&columns->palette, '[', true);
    for (uint32_t i = 0; columns->grid.palette_count && i <= columns->grid.palette_count; i++) {
        crn_emit_item(&columns->palette);
        crn_emit_string(&columns->palette, i ? crn_take_string(&keys) : (crn_span){NULL, 0});
        columns->palette_count++;
    }
}

static uint64_t palette_index(grid_printer *columns, const crn_shape *shape, uint64_t word) {
    const size_t known = crn_map_get(&columns->by_word, word);
    if (known != CRN_ABSENT)
        return known;
    crn_emit_item(&columns->palette);
    if (shape->kind == CRN_KEY)
        crn_put_text(&columns->palette_text, "null");
    else
        crn_emit_named_scalar(&columns->palette, columns->printer->package.schema, shape, word);
    columns->palette_text.failed |= !crn_map_put(&columns->by_word, word, columns->palette_count);
    return columns->palette_count++;
}

static bool print_column(grid_printer *columns, const crn_shape *shape, size_t offset) {
    crn_json_printer *printer = columns->printer;
    crn_emitter *emitter = printer->emitter;
    const bool is_key = shape->kind == CRN_KEY;
    const bool looked_up =
        is_key ? !columns->grid.palette_count : crn_is_integer(shape->kind) && shape->detail != CRN_NONE;
    crn_map_clear(&columns->by_word);
    crn_emit_open(emitter, '[', false);
    for (size_t cell = 0; offset < columns->grid.cells.size; cell++, offset += columns->cell_size) {
        const uint64_t word = crn_load_packed(columns->grid.cells.data + offset, shape->kind);
        if (cell % columns->grid.width)
            crn_put_byte(emitter->out, ',');
        else
            crn_emit_item(emitter);
        crn_emit_scalar(emitter, is_key || looked_up ? CRN_U64 : shape->kind,
                        looked_up ? palette_index(columns, shape, word) : word);
        if (!crn_json_printer_proceed(printer, 0) ||
            (crn_is_float(shape->kind) && !crn_json_is_exact(shape->kind, word) &&
             !crn_json_printer_allow(printer, "a NaN or an infinity")))
            return false;
    }
    crn_emit_close(emitter, ']');
    return true;
}

static bool print_columns(grid_printer *columns, const crn_shape *shape, size_t offset) {
    crn_emitter *emitter = columns->printer->emitter;
    if (shape->kind != CRN_STRUCT && shape->kind != CRN_ARRAY)
        return print_column(columns, shape, offset);
    const crn_type *type =
        shape->kind == CRN_STRUCT ? &columns->printer->package.schema->types[shape->detail] : NULL;
    crn_emit_open(emitter, type ? '{' : '[', false);
    for (uint32_t i = 0; i < (type ? type->field_count : shape->detail); i++) {
        const crn_shape *part = type ? type->fields[i].shape : shape->element;
        if (!part->packed_size)
            continue;
        if (type)
            crn_emit_name(emitter, type->fields[i].name);
        else
            crn_emit_item(emitter);
        if (!print_columns(columns, part, offset))
            return false;
        offset += part->packed_size;
    }
    crn_emit_close(emitter, type ? '}' : ']');
    return true;
}

static bool print_grid_cells(crn_json_printer *printer, const crn_grid *grid, const crn_shape *element) {
    const cairn_allocator *allocator = &printer->package.host->allocator;
    grid_printer columns = {.printer = printer,
                            .grid = *grid,
                            .cell_size = crn_cell_size(printer->package.schema, element),
                            .palette_text = {.allocator = allocator},
                            .by_word = {.allocator = allocator}};
    columns.palette = (crn_emitter){.out = &columns.palette_text, .plain = printer->emitter->plain};
    start_palette(&columns);
    crn_emit_name(printer->emitter, "cells");
    bool done = print_columns(&columns, element, 0);
    crn_emit_close(&columns.palette, ']');
    done = done && (!columns.palette_text.failed || crn_fail_memory(printer->error));
    if (done && columns.palette_count) {
        crn_emit_name(printer->emitter, "palette");
        crn_put(printer->emitter->out, columns.palette_text.data, columns.palette_text.size);
    }
    crn_buffer_free(&columns.palette_text);
    crn_map_free(&columns.by_word);
    return done;
}

bool crn_json_print_grid(crn_json_printer *printer, crn_reader *reader, const crn_shape *element) {
    crn_emitter *emitter = printer->emitter;
    const crn_grid grid = crn_take_grid(reader, crn_cell_size(printer->package.schema, element));
    if (grid.is_null) {
        crn_put_text(emitter->out, "null");
        return true;
    }
    crn_emit_open(emitter, '{', false);
    crn_emit_name(emitter, "width");
    crn_emit_scalar(emitter, CRN_U32, grid.width);
    crn_emit_name(emitter, "height");
    crn_emit_scalar(emitter, CRN_U32, grid.height);
    if (grid.cells.size && !print_grid_cells(printer, &grid, element))
        return false;
    if (!element->packed_size) {
        crn_emit_name(emitter, "rest");
        if (!crn_json_print_entries(printer, reader, element))
            return false;
    }
    crn_emit_close(emitter, '}');
    return true;
}
