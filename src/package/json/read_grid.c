/* Grids: columns with a palette, as Cairn writes them, or an array of rows, as games do. */
#include "package/json/reader.h"

#include <inttypes.h>

#include "package/json/blank_cell.h"

#ifdef CAIRN_WITH_JANSSON

typedef struct json_column {
    const json_t *numbers;
    bool has_runs; /* each value comes after the number of cells that have it */
    const crn_shape *shape;
    size_t offset;
} json_column;

typedef struct grid_reader {
    crn_json_reader *reader;
    const crn_shape *element;
    uint32_t width, height;
    size_t count, cell_size;
    uint8_t *cells;
    bool has_rows;
    json_t *palette;
    crn_buffer columns;
    crn_map looked_up; /* a column and an index in the palette, to a place in `words` */
    crn_buffer words;
    crn_palette keys;
} grid_reader;

static bool read_scalar(grid_reader *in, json_t *node, const crn_shape *shape, uint64_t *word) {
    if (shape->kind != CRN_KEY)
        return crn_json_read_scalar(in->reader, node, shape, word);
    crn_span key;
    if (!crn_json_read_text(in->reader, node, &key) || !crn_json_charge(in->reader, key.size))
        return false;
    *word = crn_palette_number(&in->keys, key);
    return crn_palette_check(&in->keys, in->reader->error);
}

static bool look_up(grid_reader *in, size_t column_index, const json_t *node, uint64_t *word) {
    uint32_t index;
    if (!crn_json_read_unsigned(in->reader, node, &index))
        return false;
    const uint64_t key = (uint64_t)column_index << 32 | index;
    const size_t known = crn_map_get(&in->looked_up, key);
    if (known != CRN_ABSENT) {
        *word = CRN_ITEMS(&in->words, uint64_t)[known];
        return true;
    }
    json_t *name = json_array_get(in->palette, index);
    if (!name)
        return crn_fail(in->reader->error, CAIRN_ERROR_RANGE, "the palette has no entry %" PRIu32, index);
    if (!crn_json_charge(in->reader, json_array_size(name) + json_string_length(name)) ||
        !read_scalar(in, name, CRN_ITEMS(&in->columns, json_column)[column_index].shape, word))
        return false;
    crn_put(&in->words, word, sizeof *word);
    return (!in->words.failed && crn_map_put(&in->looked_up, key, CRN_LENGTH(&in->words, uint64_t) - 1)) ||
           crn_fail_memory(in->reader->error);
}

/* The member of a struct's JSON that gives a field. An import may have it under another key. */
static json_t *member_for(const grid_reader *in, json_t *node, uint32_t type, uint32_t field) {
    const char *key;
    json_t *member;
    if (!in->reader->keys)
        return json_object_get(node, in->reader->schema->types[type].fields[field].name);
    json_object_foreach(node, key, member) {
        if (crn_dictionary_get(&in->reader->keys[type], crn_span_of(key)) == field)
            return member;
    }
    return NULL;
}

typedef bool (*leaf_visitor)(grid_reader *in, json_t *node, const crn_shape *shape, size_t offset);

static bool visit_leaves(grid_reader *in, json_t *node, const crn_shape *shape, size_t offset,
                         leaf_visitor visit);

static bool visit_leaves_of_parts(grid_reader *in, json_t *node, const crn_shape *shape, size_t offset,
                                  leaf_visitor visit) {
    crn_cell_parts part = crn_parts_of(in->reader->schema, shape);
    const crn_type *type = part.type;
    if (node && (type ? !json_is_object(node) : !json_is_array(node) || json_array_size(node) > part.count))
        return crn_json_wrong(in->reader, node, type ? "an object" : "an array that fits the cell's");
    while (crn_next_part(&part)) {
        if (!crn_json_charge(in->reader, 1 + json_object_size(node)))
            return false;
        if (!part.shape->packed_size && !part.shape->list_size)
            continue;
        json_t *child =
            type ? member_for(in, node, shape->detail, part.index) : json_array_get(node, part.index);
        if (!visit_leaves(in, child, part.shape, offset + part.offset, visit))
            return type ? crn_json_failed_in(in->reader, type->fields[part.index].name)
                        : crn_json_failed_at(in->reader, part.index);
    }
    return true;
}

/* Visits the scalars of a cell, with NULL for each that the JSON lacks. Rows leave their lists to entries. */
static bool visit_leaves(grid_reader *in, json_t *node, const crn_shape *shape, size_t offset,
                         leaf_visitor visit) {
    if (in->has_rows && node && !(node = crn_json_adapt(in->reader, node, shape)))
        return false;
    if (shape->kind < CRN_STRUCT)
        return visit(in, node, shape, offset);
    if (shape->kind != CRN_LIST)
        return visit_leaves_of_parts(in, node, shape, offset, visit);
    if (in->has_rows || !node)
        return true;
    if (!visit(in, json_object_get(node, "held"), &crn_held_flag, offset))
        return crn_json_failed_in(in->reader, "held");
    return visit_leaves_of_parts(in, json_object_get(node, "elements"), shape, offset, visit) ||
           crn_json_failed_in(in->reader, "elements");
}

static bool count_cells_of_runs(grid_reader *in, const json_t *runs, uint64_t *count) {
    if (json_array_size(runs) % 2)
        return crn_json_wrong(in->reader, runs, "a length and a value for each run");
    *count = 0;
    for (size_t i = 0; i < json_array_size(runs); i += 2) {
        uint32_t length;
        if (!crn_json_read_unsigned(in->reader, json_array_get(runs, i), &length))
            return crn_json_failed_at(in->reader, i);
        *count += length;
    }
    return true;
}

static bool add_column(grid_reader *in, json_t *node, const crn_shape *shape, size_t offset) {
    const json_t *runs = json_object_get(node, "runs");
    const json_column column = {runs ? runs : node, runs != NULL, shape, offset};
    if (!json_is_array(column.numbers))
        return crn_json_wrong(in->reader, column.numbers, "an array with a number for each cell");
    uint64_t count = json_array_size(column.numbers);
    if (runs && !count_cells_of_runs(in, runs, &count))
        return crn_json_failed_in(in->reader, "runs");
    if (count != in->count)
        return crn_fail(in->reader->error, CAIRN_ERROR_RANGE, "there are %" PRIu64 " numbers for %zu cells",
                        count, in->count);
    crn_put(&in->columns, &column, sizeof column);
    return !in->columns.failed || crn_fail_memory(in->reader->error);
}

static bool make_cells(grid_reader *in) {
    if (!crn_json_charge(in->reader, (uint64_t)in->count * in->cell_size))
        return false;
    in->cells = crn_allocate_array(&in->reader->host->allocator, in->count, in->cell_size);
    return in->cells || crn_fail_memory(in->reader->error);
}

static bool failed_in_cell(const grid_reader *in, size_t cell) {
    crn_error_prepend_path(in->reader->error, "[%zu,%zu]", cell % in->width, cell / in->width);
    return false;
}

static bool read_column(grid_reader *in, size_t index) {
    const json_column column = CRN_ITEMS(&in->columns, json_column)[index];
    const crn_kind kind = column.shape->kind;
    const bool is_named = kind == CRN_KEY || (crn_is_integer(kind) && column.shape->detail != CRN_NONE);
    for (size_t cell = 0, next = 0; cell < in->count;) {
        uint32_t length = 1;
        if (column.has_runs)
            crn_json_read_unsigned(in->reader, json_array_get(column.numbers, next++), &length);
        json_t *number = json_array_get(column.numbers, next++);
        uint64_t word;
        if (!(is_named && in->palette ? look_up(in, index, number, &word)
                                      : read_scalar(in, number, column.shape, &word)))
            return failed_in_cell(in, cell);
        for (size_t i = 0; word && i < length; i++)
            crn_store_packed(in->cells + (cell + i) * in->cell_size + column.offset, kind, word);
        cell += length;
    }
    return true;
}

static bool read_columns(grid_reader *in, json_t *node) {
    if (!visit_leaves(in, node, in->element, 0, add_column))
        return crn_json_failed_in(in->reader, "cells");
    bool done = make_cells(in);
    for (size_t i = 0; done && i < CRN_LENGTH(&in->columns, json_column); i++)
        done = read_column(in, i);
    return done;
}

static bool set_size(grid_reader *in, uint64_t width, uint64_t height) {
    if (width > UINT32_MAX || height > UINT32_MAX || width * height > UINT32_MAX)
        return crn_fail(in->reader->error, CAIRN_ERROR_RANGE, "a grid holds fewer than 2^32 cells");
    in->width = (uint32_t)width;
    in->height = (uint32_t)height;
    in->count = (size_t)(width * height);
    return true;
}

static bool put_grid(grid_reader *in) {
    const crn_span bytes = {in->cells, in->count * in->cell_size};
    crn_palette_renumber(&in->keys, in->reader->schema, in->element, in->cells, bytes.size);
    if (!crn_palette_check(&in->keys, in->reader->error))
        return false;
    crn_put_grid(&in->reader->out, in->element,
                 &(crn_cells){in->width, in->height, crn_palette_keys(&in->keys), bytes});
    return true;
}

static bool read_described(grid_reader *in, json_t *node) {
    uint32_t width;
    uint32_t height;
    json_t *rest = json_object_get(node, "rest");
    in->palette = json_object_get(node, "palette");
    if (!crn_json_read_unsigned(in->reader, json_object_get(node, "width"), &width))
        return crn_json_failed_in(in->reader, "width");
    if (!crn_json_read_unsigned(in->reader, json_object_get(node, "height"), &height))
        return crn_json_failed_in(in->reader, "height");
    if (rest && (!json_is_object(rest) || (in->element->packed_size && json_object_size(rest))))
        return crn_json_wrong(in->reader, rest, "only what cells cannot hold, by index") ||
               crn_json_failed_in(in->reader, "rest");
    if (!set_size(in, width, height) ||
        (in->count && in->cell_size && !read_columns(in, json_object_get(node, "cells"))))
        return false;
    if (!put_grid(in))
        return false;
    return in->element->packed_size || crn_json_read_entries(in->reader, rest, in->element, in->count);
}

static bool pack_leaf(grid_reader *in, json_t *node, const crn_shape *shape, size_t offset) {
    uint64_t word = 0;
    if (!node)
        return true;
    if (!read_scalar(in, node, shape, &word))
        return false;
    crn_store_packed(in->cells + offset, shape->kind, word);
    return true;
}

static bool start_from_defaults(grid_reader *in) {
    const crn_json_reader *reader = in->reader;
    const crn_json_blank blank = {reader->game, reader->schema, &in->keys, &reader->host->allocator};
    if (!in->count || !in->cell_size)
        return true;
    if (!crn_json_fill_blank(&blank, in->element, in->cells))
        return crn_fail_memory(reader->error);
    for (size_t cell = 1; cell < in->count; cell++)
        memcpy(in->cells + cell * in->cell_size, in->cells, in->cell_size);
    return true;
}

static json_t *cell_at(const grid_reader *in, const json_t *rows, size_t cell) {
    return json_array_get(json_array_get(rows, cell / in->width), cell % in->width);
}

static bool read_rows(grid_reader *in, const json_t *rows) {
    const size_t width = json_array_size(json_array_get(rows, 0));
    const crn_json_baseline unknown = crn_json_baseline_of(CRN_JSON_UNKNOWN);
    for (size_t y = 0; y < json_array_size(rows); y++) {
        const json_t *row = json_array_get(rows, y);
        if (!json_is_array(row) || json_array_size(row) != width)
            return crn_json_wrong(in->reader, row, "a row as long as the first") ||
                   crn_json_failed_at(in->reader, y);
    }
    if (!set_size(in, width, json_array_size(rows)) || !make_cells(in) || !start_from_defaults(in))
        return false;
    for (size_t cell = 0; in->cell_size && cell < in->count; cell++)
        if (!visit_leaves(in, cell_at(in, rows, cell), in->element, cell * in->cell_size, pack_leaf))
            return failed_in_cell(in, cell);
    if (!put_grid(in))
        return false;
    if (in->element->packed_size)
        return true;
    crn_put_varint(&in->reader->out, in->count);
    for (size_t cell = 0; cell < in->count; cell++) {
        json_t *node = crn_json_adapt(in->reader, cell_at(in, rows, cell), in->element);
        if (!node)
            return failed_in_cell(in, cell);
        crn_put_varint(&in->reader->out, 0);
        if (!(in->cell_size && in->element->kind == CRN_STRUCT
                  ? crn_json_read_struct(in->reader, node, in->element->detail, unknown, CRN_JSON_CELL)
                  : crn_json_read_value(in->reader, node, in->element, unknown)))
            return failed_in_cell(in, cell);
    }
    return true;
}

bool crn_json_read_grid(crn_json_reader *reader, json_t *node, const crn_shape *element) {
    const cairn_allocator *allocator = &reader->host->allocator;
    grid_reader in = {.reader = reader,
                      .element = element,
                      .has_rows = json_is_array(node) && reader->keys,
                      .cell_size = crn_cell_size(reader->schema, element),
                      .columns = {.allocator = allocator},
                      .looked_up = {.allocator = allocator},
                      .words = {.allocator = allocator},
                      .keys = crn_palette_empty(allocator)};
    bool done = true;
    if (json_is_null(node))
        crn_put_null_grid(&reader->out);
    else if (in.has_rows)
        done = read_rows(&in, node);
    else
        done = json_is_object(node) ? read_described(&in, node) : crn_json_wrong(reader, node, "a grid");
    crn_release(allocator, in.cells);
    crn_buffer_free(&in.columns);
    crn_map_free(&in.looked_up);
    crn_buffer_free(&in.words);
    crn_palette_free(&in.keys);
    return done;
}

#endif
