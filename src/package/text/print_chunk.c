/* Chunks: raw bytes, or a legend and a line for each row. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/text.h"
#include "package/text/printer.h"

enum {
    SYMBOL_COUNT = sizeof CRN_CELL_SYMBOLS - 1
};

void crn_print_cell(crn_printer *printer, const crn_shape *element, const uint8_t *cell, crn_keys keys) {
    crn_buffer value = {.allocator = printer->out->allocator};
    const crn_reader outer = printer->in;
    bool valid = crn_cell_unpack(printer->scope.schema, element, cell, keys, &value);
    printer->out->failed |= value.failed;
    if (valid && !value.failed) {
        printer->in = crn_reader_of(crn_buffer_span(&value));
        crn_print_value(printer, element);
        valid = !printer->in.failed;
    }
    printer->in = outer;
    if (!valid)
        crn_reader_fail(&printer->in);
    crn_buffer_free(&value);
}

void crn_print_raw(crn_printer *printer, const crn_grid *grid) {
    crn_buffer *out = printer->out;
    crn_put_text(out, grid->in_planes ? "planes " : "raw ");
    crn_put_unsigned(out, grid->stored.size);
    crn_put_byte(out, ' ');
    crn_print_hash(out, crn_hash(grid->stored));
    crn_put_byte(out, 0);
    crn_put(out, grid->stored.data, grid->stored.size);
    if (!grid->key_count)
        return;
    crn_print_new_line(printer);
    crn_reader keys = crn_reader_of(grid->keys);
    for (uint32_t i = 0; i < grid->key_count; i++) {
        crn_put_text(out, i ? ", " : "keys=[");
        crn_put_key(out, crn_take_string(&keys));
    }
    crn_put_byte(out, ']');
}

/* One of the different cells of a chunk. */
typedef struct legend_entry {
    uint64_t symbol; /* its characters' places in CRN_CELL_SYMBOLS, as one number */
    const uint8_t *cell;
} legend_entry;

typedef struct legend {
    const crn_shape *element;
    size_t cell_size;
    crn_buffer entries;
    crn_dictionary by_cell;
    size_t symbol_size;
} legend;

/* Stops early once there are more than `most`. False if out of memory. */
static bool list_cells(legend *key, crn_span cells, size_t most) {
    for (size_t at = 0; at < cells.size && key->by_cell.count <= most; at += key->cell_size) {
        const crn_span cell = {cells.data + at, key->cell_size};
        if (crn_dictionary_get(&key->by_cell, cell) != CRN_ABSENT)
            continue;
        crn_put(&key->entries, &(legend_entry){UINT64_MAX, cell.data}, sizeof(legend_entry));
        if (key->entries.failed || !crn_dictionary_put(&key->by_cell, cell, 0))
            return false;
    }
    return true;
}

/* For a cell with nothing but its first number set: that number, or the initial of its name. Else UINT64_MAX.
 */
static CRN_COLD CRN_NOINLINE uint64_t natural_symbol(const crn_schema *schema, const legend *key,
                                                     const uint8_t *cell) {
    const crn_shape *first = key->element;
    while (first->kind == CRN_STRUCT)
        first = schema->types[first->detail].fields[0].shape;
    if (!first->packed_size || first->kind > CRN_U64)
        return UINT64_MAX;
    for (size_t i = first->packed_size; i < key->cell_size; i++)
        if (cell[i])
            return UINT64_MAX;
    const uint64_t word = crn_load_packed(cell, first->kind);
    const crn_enum *names =
        first->kind != CRN_BOOL && first->detail != CRN_NONE ? &schema->enums[first->detail] : NULL;
    const size_t index = names ? crn_map_get(&names->by_value, word) : CRN_ABSENT;
    if (index == CRN_ABSENT)
        return word < SYMBOL_COUNT ? word : UINT64_MAX;
    const char *name = names->names[index].name;
    const char *last_word = strrchr(name, '_');
    const char *const symbols = CRN_CELL_SYMBOLS;
    const char *found = memchr(symbols, last_word ? last_word[1] : name[0], SYMBOL_COUNT);
    return found ? (uint64_t)(found - symbols) : UINT64_MAX;
}

static int compare_symbols(const void *a, const void *b) {
    const uint64_t first = ((const legend_entry *)a)->symbol;
    const uint64_t second = ((const legend_entry *)b)->symbol;
    return (first > second) - (first < second);
}

/* A symbol follows from its cell as far as collisions allow, so that changing one tile leaves the other rows
 * as they were. Afterwards the entries are in the symbols' order, and `by_cell` leads to them. */
static CRN_COLD CRN_NOINLINE bool choose_symbols(const crn_schema *schema, legend *key) {
    legend_entry *entries = CRN_ITEMS(&key->entries, legend_entry);
    const size_t count = CRN_LENGTH(&key->entries, legend_entry);
    uint64_t room = SYMBOL_COUNT;
    for (key->symbol_size = 1; count > (key->symbol_size == 1 ? room : room / 2); key->symbol_size++)
        room *= SYMBOL_COUNT;
    crn_map taken = {.allocator = key->entries.allocator};
    if (!count || !crn_map_reserve(&taken, count))
        return !count;
    const bool starts_flat =
        key->element->kind != CRN_STRUCT || schema->types[key->element->detail].fields[0].shape->packed_size;
    for (size_t i = 0; starts_flat && key->symbol_size == 1 && i < count; i++) {
        const uint64_t symbol = natural_symbol(schema, key, entries[i].cell);
        if (symbol != UINT64_MAX && crn_map_get(&taken, symbol) == CRN_ABSENT)
            crn_map_put(&taken, entries[i].symbol = symbol, 0);
    }
    for (size_t i = 0; i < count; i++) {
        for (uint64_t seed = 0; entries[i].symbol == UINT64_MAX; seed++) {
            const uint64_t symbol = crn_hash_seeded((crn_span){entries[i].cell, key->cell_size}, seed) % room;
            if (crn_map_get(&taken, symbol) == CRN_ABSENT)
                crn_map_put(&taken, entries[i].symbol = symbol, 0);
        }
    }
    crn_map_free(&taken);
    qsort(entries, count, sizeof *entries, compare_symbols);
    bool done = true;
    for (size_t i = 0; done && i < count; i++)
        done = crn_dictionary_put(&key->by_cell, (crn_span){entries[i].cell, key->cell_size}, i);
    return done;
}

static void print_symbol(crn_buffer *out, const legend *key, size_t entry) {
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): each cell has an entry */
    uint64_t symbol = CRN_ITEMS(&key->entries, legend_entry)[entry].symbol;
    for (size_t i = 0; i < key->symbol_size; i++, symbol /= SYMBOL_COUNT)
        crn_put_byte(out, (uint8_t)CRN_CELL_SYMBOLS[symbol % SYMBOL_COUNT]);
}

static void print_symbol_rows(crn_printer *printer, const legend *key, const crn_cells *grid) {
    crn_buffer *out = printer->out;
    for (size_t i = 0; i < CRN_LENGTH(&key->entries, legend_entry); i++) {
        crn_print_new_line(printer);
        crn_put_byte(out, '\'');
        print_symbol(out, key, i);
        crn_put_text(out, "'=");
        crn_print_cell(printer, key->element, CRN_ITEMS(&key->entries, legend_entry)[i].cell, grid->keys);
    }
    crn_span cell = {grid->bytes.data, key->cell_size};
    for (uint32_t y = 0; y < grid->height; y++) {
        crn_print_new_line(printer);
        crn_put_byte(out, '|');
        for (uint32_t x = 0; x < grid->width; x++, cell.data += cell.size)
            print_symbol(out, key, crn_dictionary_get(&key->by_cell, cell));
        crn_put_byte(out, '|');
    }
}

static void print_value_rows(crn_printer *printer, const crn_shape *element, const crn_cells *grid) {
    const uint8_t *cell = grid->bytes.data;
    for (uint32_t y = 0; y < grid->height; y++) {
        crn_print_new_line(printer);
        for (uint32_t x = 0; x < grid->width; x++, cell += element->packed_size) {
            crn_put_text(printer->out, x ? ", " : "[");
            crn_print_cell(printer, element, cell, grid->keys);
        }
        crn_put_byte(printer->out, ']');
    }
}

static void print_rows(crn_printer *printer, const crn_shape *element, const crn_cells *grid) {
    const cairn_allocator *allocator = printer->out->allocator;
    legend key = {element,
                  crn_cell_size(printer->scope.schema, element),
                  {.allocator = allocator},
                  {.allocator = allocator},
                  0};
    /* A legend would only hide numbers that vary freely, such as heights. */
    const size_t most = element->kind <= CRN_F64 ? SYMBOL_COUNT : SIZE_MAX;
    const bool listed = list_cells(&key, grid->bytes, most);
    if (listed && key.by_cell.count > most)
        print_value_rows(printer, element, grid);
    else if (listed && choose_symbols(printer->scope.schema, &key))
        print_symbol_rows(printer, &key, grid);
    else
        printer->out->failed = true;
    crn_buffer_free(&key.entries);
    crn_dictionary_free(&key.by_cell);
}

static void expand_into_rows(crn_printer *printer, const crn_shape *element, const crn_grid *grid) {
    const crn_host *host = printer->scope.host;
    const uint64_t size = crn_grid_room(grid);
    if (size > host->limits.memory_bytes - printer->expanded || size > SIZE_MAX / 2) {
        crn_error_set(printer->error, CAIRN_ERROR_LIMIT,
                      "as rows, its chunks need more than the %" PRIu64 " bytes of memory allowed",
                      host->limits.memory_bytes);
        return;
    }
    printer->expanded += size;
    void *room = crn_allocate_array(&host->allocator, (size_t)size, 1);
    crn_cells cells;
    if (!room)
        printer->out->failed = true;
    else if (crn_open_grid(grid, room, &cells))
        print_rows(printer, element, &cells);
    else
        crn_reader_fail(&printer->in);
    crn_release(&host->allocator, room);
}

void crn_print_chunk(crn_printer *printer, const crn_shape *shape) {
    crn_buffer *out = printer->out;
    const crn_grid grid = crn_take_grid(&printer->in, crn_cell_size(printer->scope.schema, shape->element));
    if (grid.is_null) {
        crn_put_text(out, "null");
        return;
    }
    crn_put_text(out, ":{ ");
    crn_put_unsigned(out, grid.width);
    crn_put_byte(out, 'x');
    crn_put_unsigned(out, grid.height);
    printer->indent += 2;
    if (grid.stored.size && printer->rows) {
        expand_into_rows(printer, shape->element, &grid);
    } else if (grid.stored.size) {
        crn_put_byte(out, ' ');
        crn_print_raw(printer, &grid);
    }
    crn_put_byte(out, '\n');
    if (!shape->element->packed_size)
        crn_print_cell_entries(printer, shape, &grid);
    printer->indent -= 2;
    for (uint32_t i = 0; i < printer->indent; i++)
        crn_put_byte(out, ' ');
    crn_put_byte(out, '}');
}
