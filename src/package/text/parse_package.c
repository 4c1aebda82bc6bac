/* A package from text in any order, with every problem named. */
#include <stdlib.h>

#include "package/image/index_names.h"
#include "package/image/schema_codec.h"
#include "package/text/package_text.h"

typedef struct indexed_package {
    crn_package_reader *reader;
    crn_parser *parser;
    crn_text_index text_index;
    crn_buffer schema_bytes;
    crn_buffer order; /* for each heading, its serial above its index */
} indexed_package;

static bool choose_schema(indexed_package *in) {
    crn_parser *parser = in->parser;
    const crn_input *input = in->reader->input;
    if (in->text_index.type_blocks.size || !crn_heading_count(&in->text_index)) {
        const crn_text_types *types =
            crn_read_types(in->reader, &in->text_index.type_blocks, (crn_span){NULL, 0});
        if (types)
            in->reader->schema_bytes = crn_buffer_span(&types->bytes);
        return types != NULL;
    }
    cairn_error *error = crn_problem_at(parser, crn_heading_at(&in->text_index, 0)->name.data);
    parser->scope.schema = input->game_types ? input->game_types(input->user, error) : NULL;
    if (!parser->scope.schema || !parser->scope.schema->type_count)
        return crn_fail(error, CAIRN_ERROR_UNKNOWN,
                        "the file declares no types, so they must come from the game (cairn_register) or "
                        "from one of its saves");
    crn_put_schema(&in->schema_bytes, parser->scope.schema);
    in->reader->schema_bytes = crn_buffer_span(&in->schema_bytes);
    return crn_parse_check_room(parser, &in->schema_bytes, 0);
}

static bool is_import(crn_span name) {
    return name.size && memchr(name.data, ':', name.size);
}

static uint32_t type_called(const crn_parser *parser, const char *name) {
    return name ? crn_schema_find_type(parser->scope.schema, crn_span_of(name)) : CRN_NONE;
}

/* Finds the type as far as the heading itself tells, and a local archetype. */
static bool resolve_heading(indexed_package *in, crn_heading *heading) {
    crn_parser *parser = in->parser;
    const crn_input *input = in->reader->input;
    const crn_name_list types = crn_names_of_types(parser->scope.schema);
    const crn_name_list objects = crn_names_of_objects(&in->text_index);
    if (!heading->body)
        return crn_parse_fail(parser, heading->name.data, CAIRN_ERROR_NOT_FOUND,
                              "the packageinfo lists this object, but no \"object\" block has its name");
    if (heading->from.size)
        heading->type = CRN_NONE;
    if (heading->type_name.size &&
        (heading->type = crn_need_name(parser, &types, heading->type_name, NULL)) == CRN_NONE)
        return false;
    if (heading->from.size && !is_import(heading->from))
        return (heading->parent = crn_need_name(parser, &objects, heading->from, NULL)) != CRN_NONE;
    if (!heading->from.size || heading->type != CRN_NONE)
        return true;
    heading->type =
        type_called(parser, input->type_of_import ? input->type_of_import(input->user, heading->from) : NULL);
    return heading->type != CRN_NONE ||
           crn_parse_fail(
               parser, heading->from.data, CAIRN_ERROR_NOT_FOUND,
               "the archetype \"%.*s\" is not mounted, so this object's type is not known without type=",
               CRN_SHOW(heading->from));
}

/* A root's object needs no type= if the game says what it expects there. */
static void type_root(indexed_package *in, const uint8_t *place) {
    crn_parser *parser = in->parser;
    const crn_input *input = in->reader->input;
    const crn_name_list objects = crn_names_of_objects(&in->text_index);
    parser->at = place;
    const crn_span root = crn_take_word(parser);
    const uint32_t index =
        crn_accept(parser, '=') ? crn_find_name(parser, &objects, crn_take_target(parser)) : CRN_NONE;
    crn_heading *heading = index == CRN_NONE ? NULL : crn_heading_at(&in->text_index, index);
    if (heading && heading->type == CRN_NONE && !heading->from.size && crn_at_line_end(parser))
        heading->type = type_called(parser, input->type_of_root(input->user, root));
}

static bool inherit_type(indexed_package *in, crn_heading *heading) {
    const crn_type *types = in->parser->scope.schema->types;
    const uint32_t inherited =
        heading->parent == CRN_NONE ? CRN_NONE : crn_heading_at(&in->text_index, heading->parent)->type;
    if (heading->type == CRN_NONE)
        heading->type = inherited;
    if (heading->type == CRN_NONE && heading->complete && !heading->from.size)
        return crn_parse_fail(in->parser, heading->name.data, CAIRN_ERROR_TYPE,
                              "this object needs type= or from=");
    return inherited == CRN_NONE || inherited == heading->type ||
           crn_parse_fail(in->parser, heading->from.data, CAIRN_ERROR_TYPE,
                          "this is a %s, but its archetype %.*s is a %s", types[heading->type].name,
                          CRN_SHOW(heading->from), types[inherited].name);
}

static bool report_cycle(indexed_package *in, crn_heading *heading) {
    cairn_error *error = crn_problem_at(in->parser, heading->from.data);
    in->parser->object = heading->name;
    crn_error_set(error, CAIRN_ERROR_TYPE, "its archetypes form a cycle: %s", heading->text);
    const crn_heading *at = heading;
    for (int shown = 0; shown < 8 && (!shown || at != heading); shown++)
        crn_error_append_reason(error, " from %s", (at = crn_heading_at(&in->text_index, at->parent))->text);
    heading->parent = CRN_NONE;
    return crn_parser_recover(in->parser);
}

/* Climbs each chain of archetypes to where an earlier one passed, then hands the type down it. */
static bool follow_archetypes(indexed_package *in) {
    const uint32_t count = crn_heading_count(&in->text_index);
    uint32_t *stamps = CRN_NEW(&in->parser->arena, uint32_t, count);
    uint32_t *chain = CRN_NEW(&in->parser->arena, uint32_t, count);
    if (!stamps || !chain)
        return crn_parse_out_of_memory(in->parser);
    for (uint32_t start = 0; start < count; start++) {
        uint32_t length = 0;
        uint32_t at = start;
        for (; at != CRN_NONE && !stamps[at]; at = crn_heading_at(&in->text_index, at)->parent) {
            stamps[at] = start + 1;
            chain[length++] = at;
        }
        if (at != CRN_NONE && stamps[at] == start + 1 &&
            !report_cycle(in, crn_heading_at(&in->text_index, at)))
            return false;
        while (length) {
            crn_heading *heading = crn_heading_at(&in->text_index, chain[--length]);
            in->parser->object = heading->name;
            if (!inherit_type(in, heading) && !crn_parser_recover(in->parser))
                return false;
        }
    }
    return true;
}

static bool resolve_types(indexed_package *in) {
    for (uint32_t i = 0; i < crn_heading_count(&in->text_index); i++) {
        crn_heading *heading = crn_heading_at(&in->text_index, i);
        in->parser->object = heading->name;
        if (!resolve_heading(in, heading))
            heading->complete = false;
        if (!crn_parser_recover(in->parser))
            return false;
    }
    for (size_t i = 0;
         in->reader->input->type_of_root && i < CRN_LENGTH(&in->text_index.roots, const uint8_t *); i++)
        type_root(in, CRN_ITEMS(&in->text_index.roots, const uint8_t *)[i]);
    return crn_parser_recover(in->parser) && follow_archetypes(in);
}

static int compare_words(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

static const crn_heading *heading_in_order(const indexed_package *in, uint32_t place) {
    return crn_heading_at(&in->text_index, (uint32_t)CRN_ITEMS(&in->order, uint64_t)[place]);
}

static bool order_objects(indexed_package *in) {
    const uint32_t count = crn_heading_count(&in->text_index);
    uint64_t *order = crn_extend(&in->order, count * sizeof(uint64_t));
    if (!order)
        return crn_parse_out_of_memory(in->parser);
    for (uint32_t i = 0; i < count; i++)
        order[i] = (uint64_t)crn_heading_at(&in->text_index, i)->serial << 32 | i;
    qsort(order, count, sizeof *order, compare_words);
    for (uint32_t i = 0; i < count; i++)
        crn_put(&in->reader->objects,
                &(crn_object){heading_in_order(in, i)->serial, heading_in_order(in, i)->type},
                sizeof(crn_object));
    in->parser->object = (crn_span){NULL, 0};
    return crn_list_objects(in->reader);
}

static bool find_object(void *user, crn_span name, crn_ref *ref, cairn_error *error) {
    const crn_text_index *text_index = user;
    const crn_name_list objects = crn_names_of_objects(text_index);
    const uint32_t index = crn_need_name(text_index->parser, &objects, name, NULL);
    if (index == CRN_NONE) {
        error->code = error->code == CAIRN_ERROR_UNKNOWN ? CAIRN_ERROR_NOT_FOUND : error->code;
        return false;
    }
    *ref = (crn_ref){CRN_REF_LOCAL, crn_heading_at(text_index, index)->serial, {NULL, 0}};
    return true;
}

static bool read_object(indexed_package *in, const crn_heading *heading) {
    crn_parser *parser = in->parser;
    parser->object = heading->name;
    if (!heading->complete || heading->type == CRN_NONE)
        return true;
    crn_extras extras = {.name = crn_given_name(parser->scope.schema, heading)};
    if (heading->from.size) {
        parser->at = heading->from.data;
        if (!crn_take_reference(parser, &extras.archetype))
            return false;
    }
    parser->at = heading->body;
    if (!crn_parse_body(parser, &parser->writer->records, heading->type))
        return false;
    crn_writer_end_object(parser->writer, (crn_object){heading->serial, heading->type}, &extras);
    return true;
}

static bool read_indexed(indexed_package *in) {
    crn_parser *parser = in->parser;
    if (!crn_index_package(&in->text_index, parser))
        return false;
    const uint8_t *after = parser->at;
    crn_writer_raise_serial(parser->writer, in->text_index.highest_serial);
    parser->scope.find_name = find_object;
    parser->scope.user = &in->text_index;
    if (!choose_schema(in) || !crn_index_number_objects(&in->text_index) || !resolve_types(in) ||
        !order_objects(in) || !crn_add_imports(in->reader, &in->text_index.imports) ||
        !crn_add_roots(in->reader, &in->text_index.roots))
        return false;
    for (uint32_t i = 0; i < crn_heading_count(&in->text_index); i++)
        if (!read_object(in, heading_in_order(in, i)) && !crn_parser_recover(parser))
            return false;
    parser->object = (crn_span){NULL, 0};
    parser->at = after;
    return true;
}

static bool add_package(crn_package_reader *reader, cairn_image *image, crn_span name) {
    if (!crn_parser_is_clean(reader->parser))
        return true;
    cairn_error *error = crn_problem_at(reader->parser, reader->parser->at);
    crn_span bytes;
    crn_blob *blob =
        reader->parser->saw_name
            ? crn_writer_finish_spelled(&reader->writer, &image->host, reader->schema_bytes, &bytes, error)
            : crn_writer_finish(&reader->writer, reader->schema_bytes, &bytes, error);
    const bool done = blob && crn_image_put(image, name, CRN_SECTION_PACKAGE, bytes, blob, error);
    crn_blob_release(blob);
    return done;
}

static bool read_in_any_order(crn_package_reader *reader, cairn_image *image, crn_span name) {
    const crn_buffer empty = {.allocator = reader->objects.allocator};
    indexed_package in = {.reader = reader, .parser = reader->parser, .schema_bytes = empty, .order = empty};
    reader->parser->plans = NULL;
    crn_writer_reset(&reader->writer);
    crn_buffer_clear(&reader->objects);
    const bool done = read_indexed(&in) && add_package(reader, image, name);
    crn_index_free(&in.text_index);
    crn_buffer_free(&in.schema_bytes);
    crn_buffer_free(&in.order);
    return done;
}

bool crn_read_package(crn_parser *parser, const crn_input *input, crn_text_cache *cache, cairn_image *image,
                      crn_span name) {
    const cairn_allocator *allocator = parser->arena.allocator;
    crn_package_reader reader = {
        .parser = parser,
        .input = input,
        .cache = cache,
        .objects = {.allocator = allocator},
        .listing = {.by_name = {.allocator = allocator}, .arena = {.allocator = allocator}}};
    crn_writer_init(&reader.writer, allocator);
    parser->writer = &reader.writer;
    parser->scope = (crn_text_scope){.host = parser->scope.host, .package = &reader.listing};
    crn_dictionary_free(&parser->aliases);
    const uint8_t *start = parser->at;
    const size_t most_problems = parser->most_problems;
    const bool attempted = crn_parser_is_clean(parser);
    parser->most_problems = 1;
    bool done = attempted && crn_read_printed_package(&reader);
    parser->most_problems = most_problems;
    if (done) {
        done = add_package(&reader, image, name);
    } else if (!attempted || crn_parser_forget(parser)) {
        parser->at = start;
        done = read_in_any_order(&reader, image, name);
    }
    parser->writer = NULL;
    parser->scope = (crn_text_scope){.host = parser->scope.host};
    crn_writer_free(&reader.writer);
    crn_buffer_free(&reader.objects);
    crn_dictionary_free(&reader.listing.by_name);
    crn_arena_free(&reader.listing.arena);
    return done;
}
