#include "package/image/grid.h"

enum {
    /* A small map of flat cells is copied in less time than it takes to look for its runs. */
    SMALLEST_FLAT_PLANES = 16384,
    SMALLEST_PLANES = 256
};

crn_grid crn_take_grid(crn_reader *reader, uint32_t cell_size) {
    const crn_grid null_grid = {.is_null = true, .cell_size = cell_size};
    const uint64_t head = crn_take_varint(reader);
    if (!head)
        return null_grid;
    const uint64_t width = head - 1;
    const uint64_t height = crn_take_varint(reader);
    const uint64_t palette_head = crn_take_varint(reader);
    if (width > UINT32_MAX || height > UINT32_MAX || width * height > UINT32_MAX ||
        palette_head > CRN_PLANES_FOLLOW + CRN_LARGEST_PALETTE)
        crn_reader_fail(reader);
    crn_grid grid = {.in_planes = palette_head >= CRN_PLANES_FOLLOW,
                     .width = (uint32_t)width,
                     .height = (uint32_t)height,
                     .cell_size = cell_size,
                     .key_count = (uint32_t)(palette_head % CRN_PLANES_FOLLOW),
                     .keys = {reader->at, 0}};
    for (uint32_t i = 0; i < grid.key_count && !reader->failed; i++)
        if (!crn_take_string(reader).data)
            crn_reader_fail(reader);
    grid.keys.size = (size_t)(reader->at - grid.keys.data);
    if (grid.in_planes)
        grid.stored = crn_take_string(reader);
    else
        grid.stored =
            (crn_span){crn_take(reader, crn_expanded_size(&grid)), (size_t)crn_expanded_size(&grid)};
    if (grid.in_planes && (!grid.stored.size || !crn_expanded_size(&grid)))
        crn_reader_fail(reader);
    return reader->failed ? null_grid : grid;
}

uint64_t crn_grid_room(const crn_grid *grid) {
    return (uint64_t)grid->key_count * sizeof(crn_span) + (grid->in_planes ? crn_expanded_size(grid) : 0);
}

bool crn_open_grid(const crn_grid *grid, void *room, crn_cells *cells) {
    crn_span *names = room;
    crn_reader keys = crn_reader_of(grid->keys);
    for (uint32_t i = 0; i < grid->key_count; i++)
        names[i] = crn_take_string(&keys);
    *cells = (crn_cells){grid->width, grid->height, {names, grid->key_count}, grid->stored};
    if (!grid->in_planes)
        return true;
    uint8_t *bytes = (uint8_t *)(names + grid->key_count);
    cells->bytes = (crn_span){bytes, (size_t)crn_expanded_size(grid)};
    return crn_expand_planes(grid->stored, grid->width * grid->height, grid->cell_size, bytes);
}

/* Finds planes by rising offset, in time that is linear for all of them together. */
typedef struct plane_finder {
    const crn_grid *grid;
    crn_reader planes;
    size_t next_offset;
} plane_finder;

static crn_plane find_plane(plane_finder *finder, size_t offset) {
    const crn_grid *grid = finder->grid;
    const uint32_t count = grid->width * grid->height;
    if (!grid->in_planes)
        return crn_plane_of_cells(grid->stored.data + offset, count, grid->cell_size);
    for (; finder->next_offset < offset; finder->next_offset++)
        crn_take_string(&finder->planes);
    finder->next_offset++;
    return crn_take_plane(&finder->planes, count);
}

void crn_find_held_flags(const crn_schema *schema, const crn_shape *element, const crn_grid *grid,
                         crn_plane *flags) {
    plane_finder finder = {grid, crn_reader_of(grid->stored), 0};
    if (element->kind == CRN_LIST) {
        flags[0] = find_plane(&finder, 0);
        return;
    }
    for (crn_cell_parts part = crn_parts_of(schema, element); crn_next_part(&part);)
        if (part.shape->list_size)
            flags[part.index] = find_plane(&finder, part.offset);
}

static bool column_is_valid(void *user, crn_kind kind, size_t offset) {
    plane_finder *finder = user;
    if (kind != CRN_BOOL && kind != CRN_KEY)
        return true;
    crn_plane low = find_plane(finder, offset);
    const crn_plane zeros = {.count = low.count, .end = low.count};
    crn_plane high = kind == CRN_KEY ? find_plane(finder, offset + 1) : zeros;
    const uint32_t largest = kind == CRN_KEY ? finder->grid->key_count : 1;
    for (uint32_t cell = 0; cell < low.count; cell = low.end < high.end ? low.end : high.end)
        if (crn_plane_at(&low, cell) + 256U * crn_plane_at(&high, cell) > largest)
            return false;
    return true;
}

bool crn_grid_is_valid(const crn_schema *schema, const crn_shape *element, const crn_grid *grid) {
    if (!grid->stored.size)
        return true;
    if (grid->in_planes && !crn_planes_fit(grid->stored, grid->width * grid->height, grid->cell_size))
        return false;
    plane_finder finder = {grid, crn_reader_of(grid->stored), 0};
    return crn_visit_columns(schema, element, column_is_valid, &finder);
}

void crn_put_null_grid(crn_buffer *out) {
    crn_put_varint(out, 0);
}

static void put_grid_head(crn_buffer *out, const crn_cells *cells, crn_cell_storage storage) {
    crn_put_varint(out, (uint64_t)cells->width + 1);
    crn_put_varint(out, cells->height);
    crn_put_varint(out, cells->keys.count + (storage == CRN_STORED_AS_PLANES ? CRN_PLANES_FOLLOW : 0U));
    for (uint32_t i = 0; i < cells->keys.count; i++)
        crn_put_string(out, cells->keys.names[i]);
}

void crn_put_stored_grid(crn_buffer *out, const crn_cells *cells, crn_cell_storage storage) {
    put_grid_head(out, cells, storage);
    if (storage == CRN_STORED_AS_PLANES)
        crn_put_varint(out, (uint64_t)cells->bytes.size + 1);
    crn_put(out, cells->bytes.data, cells->bytes.size);
}

/* Leaves nothing in the output unless the planes are smaller than the cells. */
static bool try_planes(crn_buffer *out, const crn_cells *cells) {
    const uint32_t count = cells->width * cells->height;
    const size_t start = out->size;
    put_grid_head(out, cells, CRN_STORED_AS_PLANES);
    const size_t position = out->size;
    crn_put_byte(out, 0);
    crn_put_planes(out, cells->bytes.data, count, cells->bytes.size / count);
    if (out->failed)
        return true;
    const size_t size = out->size - position - 1;
    if (size >= cells->bytes.size) {
        out->size = start;
        return false;
    }
    crn_patch_varint(out, position, (uint64_t)size + 1);
    return true;
}

void crn_put_grid(crn_buffer *out, const crn_shape *element, const crn_cells *cells) {
    const size_t smallest = element->packed_size ? SMALLEST_FLAT_PLANES : SMALLEST_PLANES;
    if (cells->bytes.size < smallest || !try_planes(out, cells))
        crn_put_stored_grid(out, cells, CRN_STORED_AS_CELLS);
}
