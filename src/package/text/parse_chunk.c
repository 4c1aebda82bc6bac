/* Chunks, in both spellings. */
#include "package/text/chunk.h"

#include <inttypes.h>

#include "base/error.h"

void crn_chunk_free(crn_chunk *chunk) {
    crn_buffer_free(&chunk->cells);
    crn_buffer_free(&chunk->rows);
    crn_buffer_free(&chunk->symbols);
    crn_buffer_free(&chunk->meanings);
    crn_buffer_free(&chunk->blank);
    crn_buffer_free(&chunk->value);
    crn_dictionary_free(&chunk->by_symbol);
    crn_palette_free(&chunk->palette);
}

bool crn_chunk_check_palette(crn_parser *parser, const crn_chunk *chunk) {
    cairn_error error;
    if (crn_palette_check(&chunk->palette, crn_error_clear(&error)))
        return true;
    return error.code == CAIRN_ERROR_MEMORY
               ? crn_parse_out_of_memory(parser)
               : crn_parse_fail(parser, chunk->opening, error.code, "%s", error.reason);
}

crn_cell_packer crn_chunk_packer(const crn_parser *parser, crn_chunk *chunk) {
    return (crn_cell_packer){parser->scope.schema, &chunk->palette,
                             parser->in_defaults ? CRN_CELL_FROM_ZERO : CRN_CELL_FROM_DEFAULTS};
}

static bool make_blank_cell(crn_parser *parser, crn_chunk *chunk) {
    uint8_t *cell = crn_extend(&chunk->blank, chunk->cell_size);
    if (!cell)
        return crn_parse_out_of_memory(parser);
    const crn_cell_packer packer = crn_chunk_packer(parser, chunk);
    crn_cell_clear(&packer, chunk->element, cell);
    return true;
}

bool crn_chunk_take_cell(crn_parser *parser, crn_chunk *chunk, crn_buffer *cells) {
    const uint8_t *start = parser->at;
    if (!chunk->cell_size)
        return crn_parse_fail(parser, start, CAIRN_ERROR_TYPE,
                              "these cells have nothing flat to put in rows; write [x,y]=value");
    crn_buffer_clear(&chunk->value);
    if ((!chunk->blank.size && !make_blank_cell(parser, chunk)) ||
        !crn_parse_value(parser, &chunk->value, chunk->element))
        return false;
    crn_put(cells, chunk->blank.data, chunk->cell_size);
    if (!crn_parse_check_room(parser, &chunk->value, 0) || !crn_parse_check_room(parser, cells, 0))
        return false;
    crn_reader value = crn_reader_of(crn_buffer_span(&chunk->value));
    const crn_cell_packer packer = crn_chunk_packer(parser, chunk);
    if (!crn_cell_pack(&packer, chunk->element, &value, cells->data + cells->size - chunk->cell_size))
        return crn_parse_fail(parser, start, CAIRN_ERROR_TYPE,
                              "rows hold only numbers, names, keys and lists of the usual length; write the "
                              "rest after them, as [x,y].name=value");
    return crn_chunk_check_palette(parser, chunk);
}

static void skip_character(crn_parser *parser) {
    do
        parser->at++;
    while ((crn_peek(parser) & 0xC0) == 0x80);
}

static CRN_COLD CRN_NOINLINE bool take_legend_line(crn_parser *parser, crn_chunk *chunk) {
    const uint8_t *start = ++parser->at;
    size_t length = 0;
    for (; crn_peek(parser) != '\n' && crn_peek(parser) != '|' && (!length || crn_peek(parser) != '\'');
         length++)
        skip_character(parser);
    const crn_span symbol = crn_span_between(start, parser->at);
    if (!length || !crn_accept_exactly(parser, "'"))
        return crn_parse_fail(parser, start - 1, CAIRN_ERROR_SYNTAX,
                              "expected a symbol other than | in single quotes, such as '#'");
    if (chunk->symbol_length && length != chunk->symbol_length)
        return crn_parse_fail(parser, start, CAIRN_ERROR_SYNTAX,
                              "a legend's symbols must all be equally long");
    if (crn_dictionary_get(&chunk->by_symbol, symbol) != CRN_ABSENT)
        return crn_parse_fail(parser, start, CAIRN_ERROR_SYNTAX,
                              "the symbol '%.*s' is repeated in the legend", CRN_SHOW(symbol));
    chunk->symbol_length = length;
    crn_put(&chunk->symbols, &symbol, sizeof symbol);
    if (chunk->symbols.failed || !crn_dictionary_put(&chunk->by_symbol, symbol, chunk->by_symbol.count))
        return crn_parse_out_of_memory(parser);
    if (!crn_expect(parser, '='))
        return false;
    crn_skip_blanks(parser);
    return crn_chunk_take_cell(parser, chunk, &chunk->meanings);
}

crn_span crn_chunk_take_symbol(crn_parser *parser, const crn_chunk *chunk) {
    const uint8_t *start = parser->at;
    size_t length = 0;
    do
        skip_character(parser);
    while (++length < chunk->symbol_length && crn_peek(parser) != '|' && crn_peek(parser) != '\n');
    return crn_span_between(start, parser->at);
}

static bool take_symbols(crn_parser *parser, crn_chunk *chunk) {
    crn_span previous = {NULL, 0};
    size_t index = CRN_ABSENT;
    for (parser->at++; !crn_accept_exactly(parser, "|");) {
        if (crn_peek(parser) == '\n' || crn_peek(parser) == '\r')
            return crn_parse_expected(parser, "the \"|\" that ends the row");
        const crn_span symbol = crn_chunk_take_symbol(parser, chunk);
        if (!crn_span_equal(symbol, previous))
            index = crn_dictionary_get(&chunk->by_symbol, previous = symbol);
        if (index == CRN_ABSENT)
            return crn_parse_fail(parser, symbol.data, CAIRN_ERROR_UNKNOWN, "the legend has no symbol '%.*s'",
                                  CRN_SHOW(symbol));
        crn_put(&chunk->cells, chunk->meanings.data + index * chunk->cell_size, chunk->cell_size);
        if (!crn_parse_check_room(parser, &chunk->cells, 0))
            return false;
    }
    return true;
}

static bool take_values(crn_parser *parser, crn_chunk *chunk) {
    const uint8_t *opening = parser->at++;
    for (size_t count = 0; crn_next_item(parser, opening, ']', &count);)
        if (!crn_chunk_take_cell(parser, chunk, &chunk->cells))
            return false;
    return parser->problem.error.code == CAIRN_OK;
}

static bool take_row(crn_parser *parser, crn_chunk *chunk) {
    const uint8_t *start = parser->at;
    const size_t before = chunk->cells.size;
    if (*start == '|' ? !take_symbols(parser, chunk) : !take_values(parser, chunk))
        return false;
    const size_t width = chunk->cell_size ? (chunk->cells.size - before) / chunk->cell_size : 0;
    if (!chunk->head.sized && !chunk->rows.size)
        chunk->head.width = (uint32_t)width;
    crn_put(&chunk->rows, (const void *)&start, sizeof start);
    if (width != chunk->head.width)
        return crn_parse_fail(parser, start, CAIRN_ERROR_RANGE,
                              "this row has %zu cells, but the chunk is %" PRIu32 " wide", width,
                              chunk->head.width);
    return crn_parse_check_room(parser, &chunk->rows, 0);
}

/* `[3,4]` is a row of values unless a path or a value follows it. */
static bool at_cell_entry(const crn_parser *parser) {
    const uint8_t *at = parser->at + 1;
    while (at < parser->end && (crn_is_digit(*at) || *at == ',' || crn_is_blank(*at)))
        at++;
    if (at == parser->end || *at != ']')
        return false;
    for (at++; at < parser->end && crn_is_blank(*at);)
        at++;
    return at < parser->end && (*at == '.' || *at == '[' || *at == '=' || *at == ':');
}

static CRN_COLD CRN_NOINLINE bool take_rows(crn_parser *parser, crn_chunk *chunk) {
    while (crn_skip_space(parser) && !crn_at_conflict_marker(parser)) {
        const uint8_t first = *parser->at;
        if (first != '\'' && first != '|' && (first != '[' || at_cell_entry(parser)))
            break;
        if (first == '\'' ? !take_legend_line(parser, chunk) : !take_row(parser, chunk))
            return false;
        chunk->cells_end = parser->at;
        if (crn_skip_blanks(parser) != '}' && !crn_expect_line_end(parser))
            return false;
    }
    if (crn_peek(parser) != '}' && crn_peek(parser) != '[')
        return crn_parse_expected(parser, "a legend line such as '#'=Wall, a row between bars, or \"}\"");
    const size_t height = CRN_LENGTH(&chunk->rows, const uint8_t *);
    if (!chunk->head.sized)
        chunk->head.height = (uint32_t)height;
    parser->saw_rows |= height && !parser->in_defaults;
    return height == chunk->head.height || (!height && (!chunk->head.width || !chunk->cell_size)) ||
           crn_parse_fail(parser, chunk->opening, CAIRN_ERROR_RANGE,
                          "the chunk has %zu rows, but its size says %" PRIu32, height, chunk->head.height);
}

static bool take_keys(crn_parser *parser, crn_chunk *chunk) {
    crn_skip_space(parser);
    if (!crn_accept_keyword(parser, "keys"))
        return true;
    if (!crn_expect(parser, '=') || !crn_expect(parser, '['))
        return false;
    const uint8_t *opening = parser->at - 1;
    for (size_t count = 0; crn_next_item(parser, opening, ']', &count);) {
        crn_span key;
        if (!crn_take_key(parser, &key))
            return false;
        crn_palette_append(&chunk->palette, key);
    }
    chunk->cells_end = parser->at;
    return parser->problem.error.code == CAIRN_OK && crn_chunk_check_palette(parser, chunk);
}

bool crn_chunk_read(crn_parser *parser, crn_chunk *chunk, const crn_shape *element) {
    const cairn_allocator *allocator = parser->arena.allocator;
    const crn_buffer empty = {.allocator = allocator};
    *chunk = (crn_chunk){.element = element,
                         .cell_size = crn_cell_size(parser->scope.schema, element),
                         .cells = empty,
                         .palette = crn_palette_empty(allocator),
                         .rows = empty,
                         .symbols = empty,
                         .meanings = empty,
                         .by_symbol = {.allocator = allocator},
                         .blank = empty,
                         .value = empty};
    if (!crn_accept_exactly(parser, ":{"))
        return crn_parse_expected(parser, "a chunk, which starts with \":{\", or null");
    chunk->opening = parser->at - 1;
    if (!crn_take_chunk_head(parser, &chunk->head))
        return false;
    chunk->cells_end = parser->at;
    if (!chunk->head.raw.data)
        crn_accept(parser, ',');
    if (!chunk->head.raw.data && crn_peek(parser) != '}' && !crn_at_line_end(parser))
        return crn_parse_expected(parser, "a size such as 50x20, or the end of the line");
    if (chunk->head.raw.data ? !take_keys(parser, chunk) : !take_rows(parser, chunk))
        return false;
    const uint64_t count = (uint64_t)chunk->head.width * chunk->head.height;
    if (count > UINT32_MAX)
        return crn_parse_fail(parser, chunk->opening, CAIRN_ERROR_RANGE,
                              "a chunk holds at most %" PRIu32 " cells", UINT32_MAX);
    if (!chunk->head.raw.data)
        return true;
    parser->saw_raw = true;
    if (chunk->head.in_planes)
        return crn_planes_fit(chunk->head.raw, (uint32_t)count, chunk->cell_size) ||
               crn_parse_fail(
                   parser, chunk->opening, CAIRN_ERROR_TYPE,
                   "the chunk's planes are not those of %" PRIu64
                   " cells of %zu bytes; to change its size or its type by hand, convert it to rows first",
                   count, chunk->cell_size);
    return chunk->head.raw.size == count * chunk->cell_size ||
           crn_parse_fail(parser, chunk->opening, CAIRN_ERROR_TYPE,
                          "the chunk's %zu bytes are not %" PRIu64
                          " cells of %zu bytes; to change its size or its type by "
                          "hand, convert it to rows first",
                          chunk->head.raw.size, count, chunk->cell_size);
}

bool crn_chunk_expand(crn_parser *parser, crn_chunk *chunk) {
    const uint32_t count = chunk->head.width * chunk->head.height;
    const uint64_t size = (uint64_t)count * chunk->cell_size;
    if (!crn_parse_check_room(parser, &chunk->cells, size))
        return false;
    uint8_t *cells = crn_extend(&chunk->cells, (size_t)size);
    if (!cells)
        return crn_parse_out_of_memory(parser);
    if (!chunk->head.in_planes) {
        memcpy(cells, chunk->head.raw.data, (size_t)size);
        return true;
    }
    memset(cells, 0, (size_t)size);
    return crn_expand_planes(chunk->head.raw, count, chunk->cell_size, cells);
}

static crn_cells cells_of_chunk(const crn_chunk *chunk, crn_span bytes) {
    return (crn_cells){chunk->head.width, chunk->head.height, crn_palette_keys(&chunk->palette), bytes};
}

bool crn_chunk_put_cells(crn_parser *parser, crn_chunk *chunk, crn_buffer *out) {
    if (!crn_palette_renumber(&chunk->palette, parser->scope.schema, chunk->element, chunk->cells.data,
                              chunk->cells.size))
        return crn_parse_fail(parser, chunk->opening, CAIRN_ERROR_DAMAGED, "the chunk's cells are malformed");
    if (!crn_chunk_check_palette(parser, chunk) || !crn_parse_check_room(parser, out, chunk->cells.size))
        return false;
    const crn_cells cells = cells_of_chunk(chunk, crn_buffer_span(&chunk->cells));
    crn_put_grid(out, chunk->element, &cells);
    return crn_parse_check_room(parser, out, 0);
}

static bool put_raw_cells(crn_parser *parser, const crn_chunk *chunk, crn_buffer *out) {
    if (!crn_parse_check_room(parser, out, chunk->head.raw.size))
        return false;
    const crn_cells cells = cells_of_chunk(chunk, chunk->head.raw);
    crn_put_stored_grid(out, &cells, chunk->head.in_planes ? CRN_STORED_AS_PLANES : CRN_STORED_AS_CELLS);
    return true;
}

static bool write_chunk(crn_parser *parser, crn_buffer *out, crn_chunk *chunk, const crn_shape *shape) {
    if (!(chunk->head.raw.data ? put_raw_cells(parser, chunk, out) : crn_chunk_put_cells(parser, chunk, out)))
        return false;
    const crn_grid grid = {.width = chunk->head.width, .height = chunk->head.height};
    if (!shape->element->packed_size)
        return crn_parse_cell_entries(parser, out, shape, &grid, chunk->opening);
    crn_skip_space(parser);
    return crn_expect(parser, '}');
}

bool crn_parse_chunk(crn_parser *parser, crn_buffer *out, const crn_shape *shape) {
    /* Chunks can nest as deep as any value, and one is too large to be on the stack at every level. */
    crn_chunk *chunk = crn_allocate(parser->arena.allocator, sizeof *chunk);
    if (!chunk)
        return crn_parse_out_of_memory(parser);
    const bool done = crn_chunk_read(parser, chunk, shape->element) && write_chunk(parser, out, chunk, shape);
    crn_chunk_free(chunk);
    crn_release(parser->arena.allocator, chunk);
    return done;
}
