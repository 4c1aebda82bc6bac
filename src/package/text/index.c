/* The first look at a package that may have been typed by hand: where its blocks are and what its objects are
 * called. */
#include <inttypes.h>

#include "package/text/package_text.h"
#include "reflect/schema/path_syntax.h"

static bool take_attribute(crn_parser *parser, crn_heading *heading) {
    const crn_span word = crn_take_word(parser);
    const bool is_type = crn_is_keyword(word, "type");
    const bool is_from = crn_is_keyword(word, "from");
    if (!is_type && !is_from && !crn_is_keyword(word, "serial")) {
        parser->at = word.data;
        return crn_parse_expected(parser, "type=, from= or the end of the line");
    }
    if (is_type ? heading->type_name.size : is_from ? heading->from.size : heading->serial)
        return crn_parse_fail(parser, word.data, CAIRN_ERROR_SYNTAX, "%.*s= is repeated", CRN_SHOW(word));
    if (!crn_expect(parser, '='))
        return false;
    if (is_type)
        return crn_take_name(parser, &heading->type_name, "the name of a type");
    if (is_from)
        return (heading->from = crn_take_target(parser)).size ||
               crn_parse_expected(parser, "the name of an object");
    uint64_t serial = 0;
    const bool done = crn_take_unsigned(parser, CRN_LARGEST_SERIAL, &serial, "a serial");
    heading->serial = done ? (uint32_t)serial : 0;
    heading->states_serial = heading->serial != 0;
    return done;
}

bool crn_take_heading(crn_parser *parser, crn_heading *heading) {
    *heading = (crn_heading){.type = CRN_NONE, .parent = CRN_NONE};
    if (!crn_take_name(parser, &heading->name, "the name of an object"))
        return false;
    for (crn_accept(parser, ','); !crn_at_line_end(parser); crn_accept(parser, ','))
        if (!take_attribute(parser, heading))
            return false;
    return true;
}

bool crn_at_package_end(crn_parser *parser) {
    const uint8_t *start = parser->at;
    const crn_span word = crn_take_word(parser);
    /* Without a blank after it, "package" could be the start of "packageinfo" in a file that is read in part.
     */
    const bool found = crn_is_blank(crn_peek(parser)) &&
                       (crn_is_keyword(word, "package") || crn_is_keyword(word, "section") ||
                        (crn_is_keyword(word, "end") && crn_accept_keyword(parser, "cairn")));
    parser->at = start;
    return found;
}

static bool note_place(crn_parser *parser, crn_buffer *places, const uint8_t *place) {
    crn_put(places, (const void *)&place, sizeof place);
    return crn_parse_check_room(parser, places, 0);
}

bool crn_note_type_block(crn_parser *parser, crn_buffer *blocks, bool *found) {
    const uint8_t *start = parser->at;
    const bool is_type = crn_accept_keyword(parser, "type");
    *found = is_type || crn_accept_keyword(parser, "enum") || crn_accept_keyword(parser, "flags") ||
             crn_accept_keyword(parser, "facts");
    if (!*found)
        return true;
    crn_skip_line(parser);
    return crn_skip_block(parser, start, !is_type) && note_place(parser, blocks, start);
}

static bool merge_heading(crn_parser *parser, crn_heading *known, const crn_heading *other) {
    if (!known->body == !other->body)
        return crn_parse_fail(parser, other->name.data, CAIRN_ERROR_SYNTAX,
                              "the name %.*s is used twice; its first use is on line %" PRIu32,
                              CRN_SHOW(other->name), crn_line_of(parser, known->name.data));
    if (known->type_name.size && other->type_name.size &&
        !crn_equal_folded(known->type_name, other->type_name))
        return crn_parse_fail(parser, other->type_name.data, CAIRN_ERROR_TYPE,
                              "%.*s has the type %.*s on line %" PRIu32, CRN_SHOW(other->name),
                              CRN_SHOW(known->type_name), crn_line_of(parser, known->name.data));
    const crn_heading listed = known->body ? *other : *known;
    if (other->body) {
        const char *text = known->text;
        *known = *other;
        known->text = text;
    }
    known->type_name = known->type_name.size ? known->type_name : listed.type_name;
    known->from = known->from.size ? known->from : listed.from;
    known->serial = known->serial ? known->serial : listed.serial;
    known->states_serial = known->serial != 0;
    return true;
}

static bool add_heading(crn_text_index *text_index, crn_heading *heading) {
    crn_parser *parser = text_index->parser;
    const size_t known = crn_dictionary_get(&text_index->by_name, heading->name);
    if (known != CRN_ABSENT)
        return merge_heading(parser, crn_heading_at(text_index, known), heading);
    heading->text = crn_arena_text(&parser->arena, heading->name);
    crn_put(&text_index->headings, heading, sizeof *heading);
    if (!crn_parse_check_room(parser, &text_index->headings, 0))
        return false;
    return (heading->text &&
            crn_dictionary_put(&text_index->by_name, heading->name, crn_heading_count(text_index) - 1)) ||
           crn_parse_out_of_memory(parser);
}

static bool index_object(crn_text_index *text_index, const uint8_t *start) {
    crn_parser *parser = text_index->parser;
    crn_heading heading;
    if (!crn_take_heading(parser, &heading) && !crn_parser_recover(parser))
        return false;
    const bool understood = crn_at_line_end(parser);
    crn_skip_line(parser);
    heading.body = parser->at;
    parser->object = heading.name;
    heading.complete = crn_skip_block(parser, start, false) && understood;
    if (!crn_parser_recover(parser))
        return false;
    parser->object = (crn_span){NULL, 0};
    return !crn_is_identifier(heading.name) || add_heading(text_index, &heading);
}

/* Notes a `root` or `import` line, if that is what starts here. */
static bool index_link(crn_text_index *text_index, bool *found) {
    crn_parser *parser = text_index->parser;
    const bool is_root = crn_accept_keyword(parser, "root");
    *found = is_root || crn_accept_keyword(parser, "import");
    if (!*found)
        return true;
    const uint8_t *place = parser->at;
    crn_skip_line(parser);
    return note_place(parser, is_root ? &text_index->roots : &text_index->imports, place);
}

bool crn_take_highest_serial(crn_parser *parser, uint32_t *highest) {
    uint64_t stated = 0;
    if (crn_at_line_end(parser) || !crn_accept_keyword(parser, "highest"))
        return true;
    if (!crn_expect(parser, '=') || !crn_take_unsigned(parser, CRN_LARGEST_SERIAL, &stated, "a serial"))
        return false;
    if (stated > *highest)
        *highest = (uint32_t)stated;
    return true;
}

static bool index_packageinfo(crn_text_index *text_index, const uint8_t *start) {
    crn_parser *parser = text_index->parser;
    const bool understood =
        crn_take_highest_serial(parser, &text_index->highest_serial) && crn_expect_line_end(parser);
    if (!understood && !crn_parser_skip_problem(parser, start))
        return false;
    while (crn_skip_space(parser) && !crn_at_block_start(parser)) {
        const uint8_t *line = parser->at;
        crn_heading heading;
        bool is_link = false;
        if (crn_accept_end(parser))
            return true;
        if (index_link(text_index, &is_link) &&
            (is_link || (crn_take_heading(parser, &heading) && add_heading(text_index, &heading))))
            continue;
        if (!crn_parser_skip_problem(parser, line))
            return false;
    }
    return crn_parse_fail(parser, start, CAIRN_ERROR_SYNTAX, "this block has no \"end\" line");
}

/* Reports a line that starts nothing, and passes all up to the next block, since it may have meant to be one.
 */
static bool index_stray_line(crn_text_index *text_index) {
    crn_parser *parser = text_index->parser;
    const uint8_t *start = parser->at;
    crn_nearest nearest = {.wanted = crn_take_word(parser)};
    const char *keywords = "object type enum flags packageinfo package root import";
    for (crn_span keyword; nearest.wanted.size && crn_next_word(&keywords, &keyword);)
        crn_nearest_offer(&nearest, keyword);
    parser->at = start;
    crn_parse_expected(parser, "a line that starts with object, type, enum, root or package");
    crn_nearest_suggest(&nearest, &parser->problem.error);
    if (!crn_parser_recover(parser))
        return false;
    while (!crn_accept_end(parser) && crn_skip_statement(parser) && crn_skip_space(parser) &&
           !crn_at_block_start(parser)) {
    }
    return true;
}

static bool index_statement(crn_text_index *text_index) {
    crn_parser *parser = text_index->parser;
    const uint8_t *start = parser->at;
    bool found = false;
    if (crn_accept_keyword(parser, "object"))
        return index_object(text_index, start);
    if (crn_accept_keyword(parser, "packageinfo"))
        return index_packageinfo(text_index, start);
    if (!crn_note_type_block(parser, &text_index->type_blocks, &found) ||
        (!found && !index_link(text_index, &found)))
        return false;
    return found || index_stray_line(text_index);
}

bool crn_index_package(crn_text_index *text_index, crn_parser *parser) {
    const crn_buffer empty = {.allocator = parser->arena.allocator};
    *text_index = (crn_text_index){parser, empty, empty, empty, empty, {.allocator = empty.allocator}, 0};
    while (crn_skip_space(parser) && !crn_at_package_end(parser)) {
        index_statement(text_index);
        if (!crn_parser_recover(parser))
            return false;
    }
    return true;
}

void crn_index_free(crn_text_index *text_index) {
    crn_buffer_free(&text_index->type_blocks);
    crn_buffer_free(&text_index->imports);
    crn_buffer_free(&text_index->roots);
    crn_buffer_free(&text_index->headings);
    crn_dictionary_free(&text_index->by_name);
}

crn_name_list crn_names_of_objects(const crn_text_index *text_index) {
    return (crn_name_list){"object", text_index->headings.data,     sizeof(crn_heading),
                           0,        crn_heading_count(text_index), &text_index->by_name,
                           NULL};
}

crn_span crn_given_name(const crn_schema *schema, const crn_heading *heading) {
    const bool is_made = !heading->states_serial &&
                         crn_is_made_name(heading->name, schema->types[heading->type].name, heading->serial);
    return is_made || !crn_is_object_name(heading->name) ? (crn_span){NULL, 0} : heading->name;
}

/* Whether the number in the name is meant as a serial: the name is reserved, or starts with the heading's
 * type. `heading->type` is the one that the name suggests. */
static bool asks_for_serial(crn_parser *parser, const crn_heading *heading) {
    const crn_name_list types = crn_names_of_types(parser->scope.schema);
    if (crn_is_reserved_name(heading->name))
        return true;
    return heading->type != CRN_NONE &&
           crn_span_is(crn_stem_of(heading->name), parser->scope.schema->types[heading->type].name) &&
           (!heading->type_name.size || crn_find_name(parser, &types, heading->type_name) == heading->type);
}

/* Leaves the heading with the serial that it asks for, or with none if that is taken. */
static bool claim_serial(crn_text_index *text_index, crn_map *taken, uint32_t index) {
    crn_parser *parser = text_index->parser;
    crn_heading *heading = crn_heading_at(text_index, index);
    const uint32_t suffix = crn_serial_of_name(heading->name);
    const crn_name_list types = crn_names_of_types(parser->scope.schema);
    heading->type = suffix ? crn_find_name(parser, &types, crn_stem_of(heading->name)) : CRN_NONE;
    if (!crn_is_object_name(heading->name) && !crn_is_reserved_name(heading->name) &&
        heading->type == CRN_NONE)
        return crn_parse_fail(parser, heading->name.data, CAIRN_ERROR_SYNTAX,
                              "an object's name must have under %d bytes, and cannot be \"null\"",
                              CAIRN_NAME_SIZE);
    if (!heading->serial && suffix <= CRN_LARGEST_SERIAL && asks_for_serial(parser, heading))
        heading->serial = suffix;
    if (crn_map_get(taken, heading->serial) == CRN_ABSENT)
        return !heading->serial || crn_map_put(taken, heading->serial, index) ||
               crn_parse_out_of_memory(parser);
    heading->serial = 0;
    return true;
}

bool crn_index_number_objects(crn_text_index *text_index) {
    crn_map taken = {.allocator = text_index->headings.allocator};
    const uint32_t count = crn_heading_count(text_index);
    uint32_t next = text_index->highest_serial;
    bool done = true;
    for (uint32_t i = 0; done && i < count; i++) {
        claim_serial(text_index, &taken, i);
        done = crn_parser_recover(text_index->parser);
        next = crn_heading_at(text_index, i)->serial > next ? crn_heading_at(text_index, i)->serial : next;
    }
    for (uint32_t i = 0; done && i < count; i++) {
        crn_heading *heading = crn_heading_at(text_index, i);
        while (!heading->serial) {
            next = next % CRN_LARGEST_SERIAL + 1;
            heading->serial = crn_map_get(&taken, next) == CRN_ABSENT ? next : 0;
        }
    }
    crn_map_free(&taken);
    return done;
}
