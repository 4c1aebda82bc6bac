/* The parts of a package that come before its objects, as both the one-pass and the indexed reader take them.
 */
#include "package/text/package_text.h"

bool crn_list_objects(crn_package_reader *reader) {
    crn_package *listing = &reader->listing;
    const uint32_t count = (uint32_t)CRN_LENGTH(&reader->objects, crn_object);
    if (!crn_parse_check_room(reader->parser, &reader->objects, 0))
        return false;
    listing->objects = CRN_ITEMS(&reader->objects, crn_object);
    listing->object_count = count;
    listing->schema = reader->parser->scope.schema;
    const uint32_t first = count ? listing->objects[0].serial : 0;
    const uint32_t range = count ? listing->objects[count - 1].serial - first + 1 : 1;
    listing->consecutive = range == count;
    /* Without this table the search is binary, which is only slower. */
    listing->by_serial =
        range != count && range / 4 < count ? CRN_NEW(&listing->arena, uint32_t, range) : NULL;
    for (uint32_t i = 0; listing->by_serial && i < count; i++)
        listing->by_serial[listing->objects[i].serial - first] = i + 1;
    return true;
}

static bool take_import(crn_parser *parser) {
    const crn_span name = crn_take_target(parser);
    crn_ref ref;
    parser->at = name.data;
    if (!memchr(name.data, ':', name.size))
        return crn_parse_expected(parser, "package:Object");
    return crn_take_reference(parser, &ref) && crn_expect_line_end(parser);
}

bool crn_add_imports(crn_package_reader *reader, const crn_buffer *imports) {
    for (size_t i = 0; i < CRN_LENGTH(imports, const uint8_t *); i++) {
        reader->parser->at = CRN_ITEMS(imports, const uint8_t *)[i];
        if (!take_import(reader->parser) && !crn_parser_recover(reader->parser))
            return false;
    }
    return true;
}

static bool take_root(crn_parser *parser, crn_dictionary *seen) {
    crn_span name;
    crn_ref ref;
    if (!crn_take_name(parser, &name, "the name of a root") || !crn_expect(parser, '='))
        return false;
    if (!crn_is_short_name(name))
        return crn_parse_fail(parser, name.data, CAIRN_ERROR_SYNTAX, "a root's name must have under %d bytes",
                              CAIRN_NAME_SIZE);
    if (seen && crn_dictionary_get(seen, name) != CRN_ABSENT)
        return crn_parse_fail(parser, name.data, CAIRN_ERROR_SYNTAX, "the root %.*s is repeated",
                              CRN_SHOW(name));
    if (seen && !crn_dictionary_put(seen, name, 0))
        return crn_parse_out_of_memory(parser);
    if (crn_skip_blanks(parser) == '@')
        return crn_parse_expected(parser, "the name of an object, or null");
    if (!crn_take_reference(parser, &ref))
        return false;
    crn_writer_add_root(parser->writer, name, ref);
    return crn_expect_line_end(parser);
}

bool crn_add_roots(crn_package_reader *reader, const crn_buffer *roots) {
    crn_dictionary seen = {.allocator = roots->allocator};
    const size_t count = CRN_LENGTH(roots, const uint8_t *);
    bool done = true;
    for (size_t i = 0; done && i < count; i++) {
        reader->parser->at = CRN_ITEMS(roots, const uint8_t *)[i];
        done = take_root(reader->parser, count > 1 ? &seen : NULL) || crn_parser_recover(reader->parser);
    }
    crn_dictionary_free(&seen);
    return done;
}

const crn_text_types *crn_read_types(crn_package_reader *reader, const crn_buffer *blocks, crn_span text) {
    crn_parser *parser = reader->parser;
    crn_text_types *types = crn_text_types_new(reader->cache->allocator);
    if (!types) {
        (void)crn_parse_out_of_memory(parser);
        return NULL;
    }
    /* Problems name what the types hold, so they are kept even when they are wrong, but then never found. */
    crn_text_cache_add(reader->cache, types);
    if (!crn_parse_types(parser, blocks, types) ||
        !crn_text_types_plan(types, crn_problem_at(parser, parser->at)))
        return NULL;
    if (!parser->drop_unknown)
        crn_put(&types->text, text.data, text.size);
    return types;
}
