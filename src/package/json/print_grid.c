/* A grid is a column of numbers for each scalar in its cell, and one palette for all their names. The columns
 * of a large grid are written as runs where that pays. */
#include "package/json/printer.h"

#include "base/error.h"

enum {
    SHORTEST_MEAN_RUN = 4
};

typedef struct grid_printer {
    crn_json_printer *printer;
    crn_cells cells;
    size_t count;
    size_t cell_size;
    bool allows_runs;
    crn_buffer palette_text;
    crn_emitter palette;
    size_t palette_count;
    crn_map by_word; /* for the column being written */
} grid_printer;

/* Keys come first in the palette, after a null, so that a cell's number is already its index. */
static void start_palette(grid_printer *columns) {
    const crn_keys keys = columns->cells.keys;
    crn_emit_open(&columns->palette, '[', true);
    for (uint32_t i = 0; keys.count && i <= keys.count; i++) {
        crn_emit_item(&columns->palette);
        crn_emit_string(&columns->palette, i ? keys.names[i - 1] : (crn_span){NULL, 0});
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

static uint64_t word_of_cell(const grid_printer *columns, const crn_shape *shape, size_t offset,
                             size_t cell) {
    return crn_load_packed(columns->cells.bytes.data + cell * columns->cell_size + offset, shape->kind);
}

static size_t end_of_run(const grid_printer *columns, const crn_shape *shape, size_t offset, size_t cell) {
    const uint8_t *at = columns->cells.bytes.data + cell * columns->cell_size + offset;
    const size_t size = crn_kind_size(shape->kind);
    for (const uint8_t *first = at; cell < columns->count; cell++, at += columns->cell_size)
        for (size_t i = 0; i < size; i++)
            if (at[i] != first[i])
                return cell;
    return cell;
}

static bool print_cell_word(grid_printer *columns, const crn_shape *shape, uint64_t word) {
    crn_json_printer *printer = columns->printer;
    const bool is_key = shape->kind == CRN_KEY;
    const bool looked_up =
        is_key ? !columns->cells.keys.count : crn_is_integer(shape->kind) && shape->detail != CRN_NONE;
    crn_emit_scalar(printer->emitter, is_key || looked_up ? CRN_U64 : shape->kind,
                    looked_up ? palette_index(columns, shape, word) : word);
    if (!crn_json_printer_proceed(printer, 0))
        return false;
    return !crn_is_float(shape->kind) || crn_json_is_exact(shape->kind, word) ||
           crn_json_printer_allow(printer, "a NaN or an infinity");
}

static bool print_every_cell(grid_printer *columns, const crn_shape *shape, size_t offset) {
    crn_emitter *emitter = columns->printer->emitter;
    crn_emit_open(emitter, '[', false);
    for (size_t cell = 0; cell < columns->count; cell++) {
        if (cell % columns->cells.width)
            crn_emit_comma(emitter);
        else
            crn_emit_item(emitter);
        if (!print_cell_word(columns, shape, word_of_cell(columns, shape, offset, cell)))
            return false;
    }
    crn_emit_close(emitter, ']');
    return true;
}

/* A line has the runs that start in one row. */
static bool print_runs(grid_printer *columns, const crn_shape *shape, size_t offset) {
    crn_emitter *emitter = columns->printer->emitter;
    crn_emit_open(emitter, '{', false);
    crn_emit_name(emitter, "runs");
    crn_emit_open(emitter, '[', false);
    for (size_t cell = 0, end, row = SIZE_MAX; cell < columns->count; cell = end) {
        if (cell / columns->cells.width == row)
            crn_emit_comma(emitter);
        else
            crn_emit_item(emitter);
        row = cell / columns->cells.width;
        end = end_of_run(columns, shape, offset, cell);
        crn_emit_scalar(emitter, CRN_U64, end - cell);
        crn_emit_comma(emitter);
        if (!print_cell_word(columns, shape, word_of_cell(columns, shape, offset, cell)))
            return false;
    }
    crn_emit_close(emitter, ']');
    crn_emit_close(emitter, '}');
    return true;
}

static bool print_column(grid_printer *columns, const crn_shape *shape, size_t offset) {
    size_t runs_left = columns->allows_runs ? columns->count / SHORTEST_MEAN_RUN : 0;
    size_t cell = 0;
    for (; runs_left && cell < columns->count; runs_left--)
        cell = end_of_run(columns, shape, offset, cell);
    crn_map_clear(&columns->by_word);
    return cell == columns->count ? print_runs(columns, shape, offset)
                                  : print_every_cell(columns, shape, offset);
}

static bool print_columns(grid_printer *columns, const crn_shape *shape, size_t offset);

static bool print_columns_of_parts(grid_printer *columns, const crn_shape *shape, size_t offset) {
    crn_emitter *emitter = columns->printer->emitter;
    crn_cell_parts part = crn_parts_of(columns->printer->package.schema, shape);
    crn_emit_open(emitter, part.type ? '{' : '[', false);
    while (crn_next_part(&part)) {
        if (!part.shape->packed_size && !part.shape->list_size)
            continue;
        if (part.type)
            crn_emit_name(emitter, part.type->fields[part.index].name);
        else
            crn_emit_item(emitter);
        if (!print_columns(columns, part.shape, offset + part.offset))
            return false;
    }
    crn_emit_close(emitter, part.type ? '}' : ']');
    return true;
}

static bool print_columns(grid_printer *columns, const crn_shape *shape, size_t offset) {
    crn_emitter *emitter = columns->printer->emitter;
    if (shape->kind < CRN_STRUCT)
        return print_column(columns, shape, offset);
    if (shape->kind != CRN_LIST)
        return print_columns_of_parts(columns, shape, offset);
    crn_emit_open(emitter, '{', false);
    crn_emit_name(emitter, "held");
    if (!print_column(columns, &crn_held_flag, offset))
        return false;
    crn_emit_name(emitter, "elements");
    if (!print_columns_of_parts(columns, shape, offset))
        return false;
    crn_emit_close(emitter, '}');
    return true;
}

static bool print_grid_cells(crn_json_printer *printer, const crn_grid *grid, const crn_shape *element) {
    const cairn_allocator *allocator = &printer->package.host->allocator;
    const uint64_t room_size = crn_grid_room(grid);
    if (!crn_json_printer_proceed(printer, room_size))
        return false;
    void *room = room_size < SIZE_MAX / 2 ? crn_allocate_array(allocator, (size_t)room_size, 1) : NULL;
    if (!room)
        return crn_fail_memory(printer->error);
    grid_printer columns = {.printer = printer,
                            .count = (size_t)grid->width * grid->height,
                            .cell_size = grid->cell_size,
                            .allows_runs = grid->in_planes && !printer->emitter->plain,
                            .palette_text = {.allocator = allocator},
                            .by_word = {.allocator = allocator}};
    crn_open_grid(grid, room, &columns.cells);
    columns.palette = (crn_emitter){.out = &columns.palette_text, .plain = printer->emitter->plain};
    start_palette(&columns);
    crn_emit_name(printer->emitter, "cells");
    bool done = print_columns(&columns, element, 0);
    crn_release(allocator, room);
    crn_emit_close(&columns.palette, ']');
    done = done && (!columns.palette_text.failed || crn_fail_memory(printer->error));
    if (done && columns.palette_count) {
        crn_emit_name(printer->emitter, "palette");
        printer->emitter->cost += columns.palette.cost;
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
    if (grid.stored.size && !print_grid_cells(printer, &grid, element))
        return false;
    if (!element->packed_size) {
        crn_emit_name(emitter, "rest");
        if (!crn_json_print_entries(printer, reader, element))
            return false;
    }
    crn_emit_close(emitter, '}');
    return true;
}
