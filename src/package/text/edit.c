/* Finding the text of one value by its path, to give an error its line or to change the value in place. */
#include "package/text/chunk.h"
#include "package/text/package_text.h"
#include "package/text/printer.h"
#include "reflect/schema/path_syntax.h"

typedef struct editor {
    crn_parser parser; /* over the source */
    crn_parser steps;  /* over the path */
    crn_package package;
    const uint8_t *nearest; /* the closest thing to the value that has been seen */
    size_t nearest_depth;
    /* The rest is for a change only. Changes are made in the order of the text. */
    crn_buffer *out;
    crn_span value;
    const uint8_t *copied;
    const char *newline;
    bool placed;
    /* Not called by name, so that a game that only loads does not link it. */
    bool (*change_cell)(struct editor *edit, crn_chunk *chunk, size_t index, const uint8_t *step);
} editor;

static bool accept_any_name(void *user, crn_span name, crn_ref *ref, cairn_error *error) {
    (void)user;
    (void)name;
    (void)error;
    *ref = (crn_ref){CRN_REF_LOCAL, 1, {NULL, 0}};
    return true;
}

static void note_nearest(editor *edit, const uint8_t *at, const uint8_t *step) {
    const size_t depth = (size_t)(step - edit->steps.start);
    if (depth <= edit->nearest_depth)
        return;
    edit->nearest = at;
    edit->nearest_depth = depth;
}

/* Copies the source up to `start` and drops it up to `end`; the caller appends what goes there. */
static void cut(editor *edit, const uint8_t *start, const uint8_t *end) {
    if (start > edit->copied)
        crn_put(edit->out, edit->copied, (size_t)(start - edit->copied));
    edit->copied = end;
}

static const uint8_t *indent_start(const editor *edit, const uint8_t *at) {
    while (at > edit->parser.start && crn_is_blank(at[-1]))
        at--;
    return at;
}

static bool starts_line(const editor *edit, const uint8_t *at) {
    at = indent_start(edit, at);
    return at == edit->parser.start || at[-1] == '\n';
}

static void put_new_value(editor *edit, bool with_equals) {
    if (with_equals && !(edit->value.size && edit->value.data[0] == ':'))
        crn_put_byte(edit->out, '=');
    crn_put(edit->out, edit->value.data, edit->value.size);
    edit->placed = true;
}

/* Writes the rest of the path, from `step`, and the value. */
static void put_statement(editor *edit, const uint8_t *step) {
    step += *step == '.';
    crn_put(edit->out, step, (size_t)(edit->steps.end - step));
    put_new_value(edit, true);
}

/* Drops the statement from `start` to the cursor, and its line if nothing else is on it. */
static void remove_statement(editor *edit, const uint8_t *start) {
    crn_parser *parser = &edit->parser;
    const uint8_t *end = parser->at;
    crn_accept(parser, ',');
    const bool alone =
        starts_line(edit, start) && crn_skip_blanks(parser) == '\n' && parser->at < parser->end;
    crn_skip_blanks(parser);
    cut(edit, alone ? indent_start(edit, start) : start, parser->at + alone);
    parser->at = end;
}

static bool same_map_key(const editor *edit, uint64_t written, uint64_t wanted) {
    return crn_span_equal(CRN_ITEMS(&edit->parser.map_keys, crn_span)[written],
                          CRN_ITEMS(&edit->steps.map_keys, crn_span)[wanted]);
}

static bool at_step(const crn_parser *parser) {
    return crn_peek(parser) == '.' || crn_peek(parser) == '[';
}

static bool visit_value(editor *edit, const crn_shape *shape, const uint8_t *step);

/* Passes one statement, and visits it if its path and the one wanted, from `step` on, do not part. */
static bool visit_statement(editor *edit, const crn_shape *shape, const crn_grid *grid, const uint8_t *step) {
    crn_parser *parser = &edit->parser;
    crn_parser *steps = &edit->steps;
    const uint8_t *start = parser->at;
    bool same = true;
    steps->at = step;
    do {
        const crn_shape *wanted_shape = shape;
        const bool in_map = shape->kind == CRN_MAP;
        uint64_t written = 0;
        uint64_t wanted = 0;
        if (!crn_take_step(parser, &shape, grid, &written) ||
            !crn_take_step(steps, &wanted_shape, grid, &wanted))
            return false;
        same = shape && (in_map ? same_map_key(edit, written, wanted) : written == wanted);
        if (same)
            note_nearest(edit, start, steps->at);
        grid = NULL;
    } while (same && at_step(parser) && at_step(steps));
    if (same && !at_step(parser)) {
        const uint8_t *path_end = parser->at;
        const bool had_equals = crn_accept(parser, '=');
        crn_skip_blanks(parser);
        if (had_equals || at_step(steps) || !edit->out || edit->placed) {
            if (!edit->out || !edit->placed || at_step(steps))
                return visit_value(edit, shape, steps->at);
        } else {
            const bool done = crn_skip_value_text(parser);
            cut(edit, path_end, parser->at);
            put_new_value(edit, true);
            return done;
        }
    }
    parser->at = start;
    if (!crn_skip_value_text(parser))
        return false;
    if (same && edit->out && edit->placed) {
        remove_statement(edit, start);
    } else if (same && edit->out) {
        cut(edit, start, parser->at);
        put_statement(edit, step);
    }
    return true;
}

/* Adds a line above the one that `closer` is alone on, indented as `model` is or else a little more. */
static void add_line(editor *edit, const uint8_t *closer, const uint8_t *model, const uint8_t *step) {
    const bool follow = model && starts_line(edit, model);
    const crn_span indent = follow ? crn_span_between(indent_start(edit, model), model)
                                   : crn_span_between(indent_start(edit, closer), closer);
    cut(edit, indent_start(edit, closer), indent_start(edit, closer));
    crn_put(edit->out, indent.data, indent.size);
    crn_put_text(edit->out, follow ? "" : "  ");
    put_statement(edit, step);
    crn_put_text(edit->out, edit->newline);
}

/* From after an opening brace, or after a chunk's cells, to after the closing one. */
static bool visit_braces(editor *edit, const crn_shape *shape, const crn_grid *grid, const uint8_t *step) {
    crn_parser *parser = &edit->parser;
    const uint8_t *opening = parser->at - 1;
    const uint8_t *last = NULL;
    const uint8_t *last_end = parser->at;
    for (size_t count = 0; crn_next_item(parser, opening, '}', &count); last_end = parser->at) {
        last = parser->at;
        if (!visit_statement(edit, shape, grid, step))
            return false;
    }
    if (!crn_parser_is_clean(parser) || !edit->out || edit->placed)
        return crn_parser_is_clean(parser);
    if (starts_line(edit, parser->at - 1)) {
        add_line(edit, parser->at - 1, last, step);
    } else {
        cut(edit, last_end, last_end);
        crn_put_text(edit->out, last ? ", " : grid ? edit->newline : "");
        put_statement(edit, step);
    }
    return true;
}

/* From an opening bracket to after the closing one. */
static bool visit_items(editor *edit, const crn_shape *element, uint64_t wanted, const uint8_t *step) {
    crn_parser *parser = &edit->parser;
    const uint8_t *opening = parser->at++;
    for (size_t count = 0; crn_next_item(parser, opening, ']', &count);)
        if (count - 1 == wanted ? !visit_value(edit, element, step) : !crn_skip_value_text(parser))
            return false;
    return crn_parser_is_clean(parser);
}

static crn_printer printer_for(const editor *edit, cairn_error *error) {
    return (crn_printer){.scope = edit->parser.scope,
                         .out = edit->out,
                         .depth_left = edit->parser.scope.host->limits.depth,
                         .indent = 4,
                         .one_line = true,
                         .error = error};
}

/* A symbol for `cell`: the legend's own, or else one that is added to it above the first row. */
static bool find_symbol(editor *edit, const crn_chunk *chunk, const uint8_t *cell, crn_buffer *symbol) {
    for (size_t i = 0; i < CRN_LENGTH(&chunk->symbols, crn_span); i++) {
        const crn_span known = CRN_ITEMS(&chunk->symbols, crn_span)[i];
        if (memcmp(chunk->meanings.data + i * chunk->cell_size, cell, chunk->cell_size) == 0 &&
            known.data < CRN_ITEMS(&chunk->rows, const uint8_t *)[0]) {
            crn_put(symbol, known.data, known.size);
            return true;
        }
    }
    const size_t choices = sizeof CRN_CELL_SYMBOLS - 1;
    for (size_t number = 0; number <= chunk->by_symbol.count && !symbol->failed; number++) {
        symbol->size = 0;
        for (size_t i = 0, rest = number; i < chunk->symbol_length; i++, rest /= choices)
            crn_put_byte(symbol, (uint8_t)CRN_CELL_SYMBOLS[rest % choices]);
        if (crn_dictionary_get(&chunk->by_symbol, crn_buffer_span(symbol)) != CRN_ABSENT)
            continue;
        const uint8_t *row = CRN_ITEMS(&chunk->rows, const uint8_t *)[0];
        crn_printer printer = printer_for(edit, crn_problem_at(&edit->parser, row));
        cut(edit, row, row);
        crn_put_format(edit->out, "'%s'=", crn_buffer_text(symbol));
        crn_print_cell(&printer, chunk->element, cell, crn_palette_keys(&chunk->palette));
        crn_put_text(edit->out, edit->newline);
        crn_put(edit->out, indent_start(edit, row), (size_t)(row - indent_start(edit, row)));
        return true;
    }
    return false;
}

static void rewrite_row(editor *edit, const crn_chunk *chunk, size_t index) {
    crn_parser *parser = &edit->parser;
    const size_t x = index % chunk->head.width;
    const uint8_t *first = chunk->cells.data + (index - x) * chunk->cell_size;
    const uint8_t *row = CRN_ITEMS(&chunk->rows, const uint8_t *)[index / chunk->head.width];
    crn_printer printer = printer_for(edit, crn_problem_at(parser, row));
    crn_buffer symbol = {.allocator = edit->out->allocator};
    parser->at = row + 1;
    if (*row == '[') {
        for (size_t count = 0; crn_next_item(parser, row, ']', &count) && count <= x;)
            crn_skip_value_text(parser);
        const uint8_t *start = parser->at;
        crn_skip_value_text(parser);
        cut(edit, start, parser->at);
        crn_print_cell(&printer, chunk->element, first + x * chunk->cell_size,
                       crn_palette_keys(&chunk->palette));
    } else if (find_symbol(edit, chunk, first + x * chunk->cell_size, &symbol)) {
        for (size_t i = 0; i < x; i++)
            crn_chunk_take_symbol(parser, chunk);
        const crn_span old = crn_chunk_take_symbol(parser, chunk);
        cut(edit, old.data, parser->at);
        crn_put(edit->out, symbol.data, symbol.size);
    } else {
        /* The legend is full, so this one row is spelled as values. */
        cut(edit, row, (const uint8_t *)memchr(row + 1, '|', (size_t)(parser->end - row - 1)) + 1);
        for (size_t i = 0; i < chunk->head.width; i++) {
            crn_put_text(edit->out, i ? ", " : "[");
            crn_print_cell(&printer, chunk->element, first + i * chunk->cell_size,
                           crn_palette_keys(&chunk->palette));
        }
        crn_put_byte(edit->out, ']');
    }
    edit->out->failed |= symbol.failed;
    crn_buffer_free(&symbol);
}

static void rewrite_raw(editor *edit, crn_chunk *chunk) {
    crn_buffer_clear(&chunk->value);
    if (!crn_chunk_put_cells(&edit->parser, chunk, &chunk->value))
        return;
    crn_reader written = crn_reader_of(crn_buffer_span(&chunk->value));
    const crn_grid grid = crn_take_grid(&written, (uint32_t)chunk->cell_size);
    crn_printer printer = printer_for(edit, crn_problem_at(&edit->parser, chunk->opening));
    cut(edit, chunk->head.raw_start, chunk->cells_end);
    crn_print_raw(&printer, &grid);
}

/* Sets the part of a cell that `step` leads to. Leaves `placed` false if the cell cannot hold it. */
static bool change_cell(editor *edit, crn_chunk *chunk, size_t index, const uint8_t *step) {
    crn_parser *parser = &edit->parser;
    crn_buffer text = {.allocator = edit->out->allocator};
    const bool whole = step == edit->steps.end;
    crn_put_text(&text, whole ? "" : "{");
    crn_put(&text, step, (size_t)(edit->steps.end - step));
    crn_put_text(&text, whole ? "" : "=");
    crn_put(&text, edit->value.data, edit->value.size);
    crn_put_text(&text, whole ? "" : "}");

    crn_buffer_clear(&chunk->value);
    const bool done = crn_parse_check_room(parser, &text, 0) &&
                      (!chunk->head.raw.data || crn_chunk_expand(parser, chunk)) &&
                      crn_text_parse_value(&parser->scope, &chunk->value, crn_buffer_span(&text),
                                           chunk->element, crn_problem_at(parser, chunk->opening));
    crn_buffer_free(&text);
    if (!done)
        return false;
    uint8_t *cell = chunk->cells.data + index * chunk->cell_size;
    crn_reader value = crn_reader_of(crn_buffer_span(&chunk->value));
    const crn_cell_packer packer = crn_chunk_packer(parser, chunk);
    crn_buffer_clear(&chunk->blank);
    crn_put(&chunk->blank, cell, chunk->cell_size);
    if (!crn_parse_check_room(parser, &chunk->blank, 0))
        return false;
    if (whole)
        crn_cell_clear(&packer, chunk->element, cell);
    edit->placed = crn_cell_pack(&packer, chunk->element, &value, cell);
    if (whole && !edit->placed && chunk->element->kind == CRN_STRUCT)
        return crn_parse_fail(parser, chunk->opening, CAIRN_ERROR_TYPE,
                              "set this cell's properties one at a time");
    /* A list that has lost its usual length leaves the cell. */
    const bool has_changed = edit->placed || memcmp(chunk->blank.data, cell, chunk->cell_size) != 0;
    if (has_changed && chunk->head.raw.data)
        rewrite_raw(edit, chunk);
    else if (has_changed)
        rewrite_row(edit, chunk, index);
    return crn_chunk_check_palette(parser, chunk) && crn_parser_is_clean(parser);
}

static bool visit_cell(editor *edit, crn_chunk *chunk, const crn_shape *shape, const uint8_t *step) {
    crn_parser *parser = &edit->parser;
    const crn_grid grid = {.width = chunk->head.width, .height = chunk->head.height};
    const crn_shape *element = shape;
    uint64_t index = 0;
    edit->steps.at = step;
    if (!crn_take_step(&edit->steps, &element, &grid, &index))
        return false;
    if (chunk->rows.size)
        note_nearest(edit, CRN_ITEMS(&chunk->rows, const uint8_t *)[index / grid.width], edit->steps.at - 1);
    if (edit->out && chunk->cell_size && !edit->change_cell(edit, chunk, (size_t)index, edit->steps.at))
        return false;
    parser->at = chunk->cells_end;
    crn_accept(parser, ',');
    /* Once the flat part is set, no entry has the same path. A whole cell's entries go with its old value. */
    return visit_braces(edit, shape, &grid, step);
}

static bool visit_chunk(editor *edit, const crn_shape *shape, const uint8_t *step) {
    crn_chunk chunk;
    const bool done =
        crn_chunk_read(&edit->parser, &chunk, shape->element) && visit_cell(edit, &chunk, shape, step);
    crn_chunk_free(&chunk);
    return done;
}

/* Passes the value at the cursor, which the path has reached with `step` to go. */
static bool visit_value(editor *edit, const crn_shape *shape, const uint8_t *step) {
    crn_parser *parser = &edit->parser;
    const uint8_t *start = parser->at;
    note_nearest(edit, start, step + 1);
    if (step != edit->steps.end && crn_peek(parser) == ':')
        return visit_chunk(edit, shape, step);
    if (step != edit->steps.end && crn_accept_exactly(parser, "{"))
        return visit_braces(edit, shape, NULL, step);
    if (step != edit->steps.end && crn_peek(parser) == '[') {
        uint64_t index = 0;
        edit->steps.at = step;
        return crn_take_step(&edit->steps, &shape, NULL, &index) &&
               visit_items(edit, shape, index, edit->steps.at);
    }
    if (!crn_skip_value_text(parser))
        return false;
    if (step == edit->steps.end && edit->out) {
        cut(edit, start, parser->at);
        put_new_value(edit, false);
    }
    return true;
}

static bool visit_body(editor *edit, uint32_t type) {
    crn_parser *parser = &edit->parser;
    const crn_shape shape = {.kind = CRN_STRUCT, .detail = type};
    const uint8_t *last = NULL;
    while (crn_skip_space(parser)) {
        const uint8_t *start = parser->at;
        if (crn_accept_end(parser)) {
            if (edit->out && !edit->placed)
                add_line(edit, start, last, edit->steps.start);
            return true;
        }
        last = start;
        if (!visit_statement(edit, &shape, NULL, edit->steps.start))
            return false;
        crn_accept(parser, ',');
    }
    return false;
}

/* The place of `name` after the keyword in one of the `root` or `import` lines, or NULL. */
static const uint8_t *find_link(crn_parser *parser, const crn_buffer *places, crn_span name) {
    for (size_t i = 0; i < CRN_LENGTH(places, const uint8_t *); i++) {
        parser->at = CRN_ITEMS(places, const uint8_t *)[i];
        const crn_span written = crn_take_target(parser);
        if (crn_span_equal(written, name))
            return written.data;
    }
    return NULL;
}

static bool visit_object(editor *edit, crn_span name) {
    crn_parser *parser = &edit->parser;
    const uint32_t index = crn_package_find(&edit->package, name);
    crn_text_index text_index;
    crn_heading found = {0};
    const bool indexed_package =
        crn_index_package(&text_index, parser) && crn_index_number_objects(&text_index);
    for (uint32_t i = 0; indexed_package && index != CRN_NONE && i < crn_heading_count(&text_index); i++)
        if (crn_heading_at(&text_index, i)->serial == edit->package.objects[index].serial)
            found = *crn_heading_at(&text_index, i);
    edit->nearest = found.body ? found.name.data : find_link(parser, &text_index.roots, name);
    if (!edit->nearest)
        edit->nearest = find_link(parser, &text_index.imports, name);
    crn_index_free(&text_index);
    if (!found.body)
        return crn_parse_fail(parser, parser->start, CAIRN_ERROR_NOT_FOUND, "no object \"%.*s\"",
                              CRN_SHOW(name));
    if (edit->steps.start == edit->steps.end)
        return crn_parse_fail(parser, found.name.data, CAIRN_ERROR_ARGUMENT, "the path names no property");
    parser->at = found.body;
    return visit_body(edit, edit->package.objects[index].type);
}

/* The closing line keeps telling whether the file was edited by other means. */
static void copy_rest(editor *edit, size_t text_start) {
    const crn_parser *parser = &edit->parser;
    crn_buffer *out = edit->out;
    uint64_t stored = 0;
    const uint8_t *digits = NULL;
    const uint8_t *closing = crn_find_closing_line(parser, &stored, &digits);
    const crn_span before = crn_span_between(parser->start, closing ? closing : parser->start);
    const bool exact = closing && crn_hash(before) == stored;
    if (exact || (closing && crn_hash_without_returns(before) == stored)) {
        cut(edit, closing, closing);
        const crn_span after = {crn_buffer_span(out).data + (out->failed ? 0 : text_start),
                                out->failed ? 0 : out->size - text_start};
        const uint64_t hash = exact ? crn_hash(after) : crn_hash_without_returns(after);
        cut(edit, digits, digits + 16);
        crn_print_hash(out, hash);
    }
    cut(edit, parser->end, parser->end);
}

static bool run_edit(editor *edit, const cairn_image *image, const char *package, crn_span object,
                     crn_span path, cairn_error *error) {
    const crn_section *section = crn_image_need(image, package, error);
    if (!section)
        return false;
    if (!crn_package_open(&edit->package, &image->host, section->bytes, NULL, error)) {
        crn_package_close(&edit->package);
        return false;
    }
    const crn_text_scope scope = {
        .host = &image->host, .schema = edit->package.schema, .find_name = accept_any_name};
    crn_parser_init(&edit->parser, &scope, crn_without_byte_order_mark(image->source));
    crn_parser_init(&edit->steps, &scope, path);
    edit->parser.drop_unknown = true;
    edit->copied = image->source.data;
    const size_t text_start = edit->out ? edit->out->size + (size_t)(edit->parser.start - edit->copied) : 0;
    const bool found =
        crn_seek_package(&edit->parser, crn_span_of(section->name)) && visit_object(edit, object);
    if (found && edit->out)
        copy_rest(edit, text_start);
    const bool done = crn_parser_finish(&edit->steps, NULL, error) && crn_parser_is_clean(&edit->parser);
    cairn_error spare;
    crn_parser_finish(&edit->parser, image->file, error->code == CAIRN_OK ? error : crn_error_clear(&spare));
    crn_package_close(&edit->package);
    return done && (found || crn_fail(error, CAIRN_ERROR_NOT_FOUND, "no object \"%.*s\"", CRN_SHOW(object)));
}

void crn_text_locate(const cairn_image *image, const char *package, cairn_error *error) {
    crn_span path = crn_span_of(error->path);
    const crn_span object = crn_path_take_start(&path);
    if (!image->source.data || !object.size || error->line)
        return;
    editor edit = {0};
    cairn_error ignored;
    run_edit(&edit, image, package, object, path, crn_error_clear(&ignored));
    if (edit.nearest)
        crn_error_at_place(error, edit.parser.start, edit.nearest);
}

bool crn_text_edit(const cairn_image *image, const char *package, crn_span object, crn_span path,
                   crn_span value, crn_buffer *out, cairn_error *error) {
    if (!image->source.data)
        return crn_fail(error, CAIRN_ERROR_ARGUMENT, "the image was not read from text");
    const uint8_t *newline = memchr(image->source.data, '\n', image->source.size);
    editor edit = {.out = out,
                   .value = value,
                   .change_cell = change_cell,
                   .newline = newline && newline > image->source.data && newline[-1] == '\r' ? "\r\n" : "\n"};
    return run_edit(&edit, image, package, object, path, error) && (!out->failed || crn_fail_memory(error));
}
