/* The `enum`, `flags`, `type` and `facts` blocks. They may mention each other in any order, so they are read
 * in three passes: their names, their members, and, once the schema is finished, their defaults. */
#include "base/number.h"
#include "package/image/schema_codec.h"
#include "package/text/parser.h"

typedef struct type_block {
    const uint8_t *start;
    const uint8_t *body;
    crn_enum *names; /* one of these two is set, or neither for a `facts` block */
    crn_type *type;
    const uint8_t **defaults; /* for each field, where its default is, or NULL */
} type_block;

typedef struct type_parser {
    crn_parser *parser;
    crn_schema *schema;
    crn_buffer members;
    crn_buffer defaults;
    crn_buffer words;
} type_parser;

/* What the remarks in parentheses may set; NULL for what they may not. */
typedef struct parsed_notes {
    const char **was;
    uint32_t *field_flags;
    crn_type *type;
    crn_facts *facts;
} parsed_notes;

static const void *keep_items(type_parser *in, const crn_buffer *items) {
    void *copy = items->failed ? NULL : crn_arena_array(&in->schema->arena, 1, items->size + 1);
    if (!copy)
        (void)crn_parse_out_of_memory(in->parser);
    else if (items->size)
        memcpy(copy, items->data, items->size);
    return copy;
}

static bool take_kept_name(type_parser *in, const char **kept, const char *what) {
    crn_span name;
    if (!crn_take_name(in->parser, &name, what))
        return false;
    *kept = crn_arena_text(&in->schema->arena, name);
    return *kept || crn_parse_out_of_memory(in->parser);
}

static bool take_former_names(type_parser *in, const char **list) {
    if (*list)
        return crn_parse_fail(in->parser, in->parser->at, CAIRN_ERROR_SYNTAX,
                              "this note is repeated; list the names after one keyword");
    crn_buffer_clear(&in->words);
    do {
        crn_span name;
        if (!crn_take_name(in->parser, &name, "a name"))
            return false;
        crn_put_text(&in->words, in->words.size ? " " : "");
        crn_put(&in->words, name.data, name.size);
    } while (crn_is_name_byte(crn_skip_blanks(in->parser)));
    return (*list = keep_items(in, &in->words)) != NULL;
}

static bool take_type_index(type_parser *in, uint32_t *index) {
    const crn_name_list types = crn_names_of_types(in->schema);
    crn_span name;
    return crn_take_name(in->parser, &name, "the name of a type") &&
           (*index = crn_need_name(in->parser, &types, name, NULL)) != CRN_NONE;
}

static bool take_type_note(type_parser *in, crn_type *type) {
    crn_parser *parser = in->parser;
    if (crn_accept_keyword(parser, "retired"))
        return take_former_names(in, &type->retired);
    if (crn_accept_keyword(parser, "base"))
        return take_type_index(in, &type->base);
    if (crn_accept_keyword(parser, "instanced")) {
        type->flags |= CRN_TYPE_INSTANCED;
        return true;
    }
    uint64_t version = 0;
    if (!crn_accept_keyword(parser, "version"))
        return crn_parse_expected(parser, "version, base, instanced, was or retired");
    const bool done = crn_take_unsigned(parser, UINT32_MAX, &version, "a version");
    type->version = (uint32_t)version;
    return done;
}

/* A word, a number or a string. The text lasts until the next call. */
static bool take_word_or_string(crn_parser *parser, crn_span *text, const char *what) {
    if (crn_skip_blanks(parser) != '"') {
        *text = crn_take_word(parser);
        return text->size || crn_parse_expected(parser, what);
    }
    const uint8_t *start = parser->at;
    if (!crn_take_quoted(parser, text))
        return false;
    if (text->size && memchr(text->data, 0, text->size))
        return crn_parse_fail(parser, start, CAIRN_ERROR_SYNTAX, "%s cannot hold a NUL", what);
    return true;
}

/* Takes a fact's name and its `=`, or else nothing. */
static bool accept_fact_name(crn_parser *parser, crn_span *spelling) {
    crn_skip_blanks(parser);
    const uint8_t *start = parser->at;
    while (crn_is_name_byte(crn_peek(parser)) || crn_peek(parser) == '.')
        parser->at++;
    *spelling = crn_span_between(start, parser->at);
    if (spelling->size && crn_accept(parser, '='))
        return true;
    parser->at = start;
    return false;
}

static bool take_fact_value(type_parser *in, crn_facts *facts, crn_span spelling) {
    crn_parser *parser = in->parser;
    crn_span value;
    if (!take_word_or_string(parser, &value, "a fact's value"))
        return false;
    if (!crn_facts_set_spelled(&in->schema->arena, facts, spelling, value))
        return crn_parse_out_of_memory(parser);
    return crn_facts_check(facts, crn_problem_at(parser, spelling.data));
}

static bool take_note(type_parser *in, parsed_notes target) {
    crn_parser *parser = in->parser;
    crn_span spelling;
    if (target.facts && accept_fact_name(parser, &spelling))
        return take_fact_value(in, target.facts, spelling);
    if (!target.was)
        return crn_parse_expected(parser, "a fact such as name=value");
    if (crn_accept_keyword(parser, "was"))
        return take_former_names(in, target.was);
    if (target.type)
        return take_type_note(in, target.type);
    if (!target.field_flags)
        return crn_parse_expected(parser, "was");
    if (crn_accept_keyword(parser, "follows"))
        *target.field_flags |= CRN_FIELD_FOLLOWS;
    else if (crn_accept_keyword(parser, "always"))
        *target.field_flags |= CRN_FIELD_ALWAYS;
    else if (crn_accept_keyword(parser, "conditional"))
        *target.field_flags |= CRN_FIELD_CONDITIONAL;
    else
        return crn_parse_expected(parser, "follows, always, conditional or was");
    return true;
}

static bool take_notes(type_parser *in, parsed_notes target) {
    if (!crn_accept(in->parser, '('))
        return true;
    do {
        if (!take_note(in, target))
            return false;
    } while (crn_accept(in->parser, ',') && crn_skip_blanks(in->parser) != ')');
    return crn_expect(in->parser, ')');
}

static bool take_enum_value(crn_parser *parser, uint64_t *value) {
    if (crn_skip_blanks(parser) != '-')
        return crn_take_unsigned(parser, UINT64_MAX, value, "a whole number");
    parser->at++;
    const bool done = crn_take_unsigned(parser, (uint64_t)1 << 63, value, "a whole number");
    *value = 0 - *value;
    return done;
}

static bool take_enum_names(type_parser *in, crn_enum *names) {
    crn_parser *parser = in->parser;
    while (crn_skip_space(parser) && !crn_accept_end(parser)) {
        do {
            crn_enum_name *name = CRN_PUSH(&in->members, crn_enum_name);
            if (!name)
                return crn_parse_out_of_memory(parser);
            names->names = CRN_ITEMS(&in->members, crn_enum_name);
            *name = (crn_enum_name){.value = crn_implied_value(names, names->count)};
            if (!take_kept_name(in, &name->name, "a name") ||
                (crn_accept(parser, '=') && !take_enum_value(parser, &name->value)) ||
                !take_notes(in, (parsed_notes){.was = &name->was}))
                return false;
            names->count++;
            crn_accept(parser, ',');
        } while (!crn_at_line_end(parser));
    }
    return (names->names = (crn_enum_name *)keep_items(in, &in->members)) != NULL;
}

static crn_kind kind_in_any_case(crn_span word) {
    for (crn_kind kind = CRN_BOOL; kind < CRN_KIND_COUNT; kind++)
        if (kind != CRN_STRUCT && crn_is_keyword(word, crn_kind_name(kind)))
            return kind;
    return CRN_KIND_COUNT;
}

static bool no_such_type(type_parser *in, crn_span name) {
    crn_nearest nearest = {.wanted = name};
    for (crn_kind kind = CRN_BOOL; kind < CRN_KIND_COUNT; kind++)
        crn_nearest_offer(&nearest, crn_span_of(crn_kind_name(kind)));
    for (uint32_t i = 0; i < in->schema->type_count; i++)
        crn_nearest_offer(&nearest, crn_span_of(in->schema->types[i].name));
    for (uint32_t i = 0; i < in->schema->enum_count; i++)
        crn_nearest_offer(&nearest, crn_span_of(in->schema->enums[i].name));
    cairn_error *error = crn_problem_at(in->parser, name.data);
    crn_error_set(error, CAIRN_ERROR_UNKNOWN, "no type \"%.*s\"", CRN_SHOW(name));
    crn_nearest_suggest(&nearest, error);
    return false;
}

static bool take_named_shape(type_parser *in, crn_span name, crn_shape *shape) {
    crn_parser *parser = in->parser;
    const crn_name_list types = crn_names_of_types(in->schema);
    const crn_name_list enums = crn_names_of_enums(in->schema);
    shape->kind = CRN_STRUCT;
    if (crn_schema_find_enum(in->schema, name) == CRN_NONE &&
        (shape->detail = crn_find_name(parser, &types, name)) != CRN_NONE)
        return true;
    if ((shape->detail = crn_find_name(parser, &enums, name)) == CRN_NONE)
        return no_such_type(in, name);
    shape->kind = in->schema->enums[shape->detail].is_flags ? CRN_U32 : CRN_I32;
    if (!crn_accept_keyword(parser, "as"))
        return true;
    const crn_span width = crn_take_word(parser);
    if (crn_is_integer(shape->kind = kind_in_any_case(width)))
        return true;
    parser->at = width.data;
    return crn_parse_expected(parser, "an integer type such as u8");
}

static bool take_target_type(type_parser *in, crn_shape *shape) {
    const crn_span word = crn_take_word(in->parser);
    if (crn_span_is(word, "any") || (crn_is_keyword(word, "any") && !crn_schema_declares(in->schema, word)))
        return true;
    in->parser->at = word.data;
    return take_type_index(in, &shape->detail);
}

static bool take_shape_level(type_parser *in, crn_shape *shape) {
    crn_parser *parser = in->parser;
    const bool quoted = crn_skip_blanks(parser) == '"';
    crn_span word;
    if (!crn_take_name(parser, &word, "a type"))
        return false;
    shape->detail = CRN_NONE;
    shape->kind = quoted                                  ? CRN_KIND_COUNT
                  : crn_schema_declares(in->schema, word) ? crn_kind_of_word(word)
                                                          : kind_in_any_case(word);
    if (shape->kind == CRN_KIND_COUNT)
        return take_named_shape(in, word, shape);
    if (shape->kind == CRN_KEY)
        return take_kept_name(in, &shape->table, "the name of a table");
    if (crn_is_reference(shape->kind))
        return take_target_type(in, shape);
    uint64_t length = CRN_NONE;
    const bool done =
        shape->kind != CRN_ARRAY || crn_take_unsigned(parser, UINT32_MAX, &length, "an array's length");
    shape->detail = (uint32_t)length;
    return done;
}

static bool take_shape(type_parser *in, crn_shape **place) {
    for (uint32_t depth = 0; depth < in->parser->depth_left; depth++) {
        crn_shape *shape = *place = CRN_NEW(&in->schema->arena, crn_shape, 1);
        if (!shape)
            return crn_parse_out_of_memory(in->parser);
        if (!take_shape_level(in, shape))
            return false;
        if (!crn_is_sequence(shape->kind))
            return true;
        place = &shape->element;
    }
    return crn_parse_too_deep(in->parser);
}

static bool take_field_definition(type_parser *in) {
    crn_parser *parser = in->parser;
    crn_field field = {0};
    const uint8_t *value = NULL;
    if (!take_kept_name(in, &field.name, "the name of a property") || !crn_expect(parser, ':') ||
        !take_shape(in, &field.shape))
        return false;
    if (crn_accept(parser, '=')) {
        crn_skip_blanks(parser);
        value = parser->at;
        if (!crn_skip_value_text(parser))
            return false;
    }
    if (parser->end - parser->at > 1 && parser->at[0] == ',' && crn_is_digit(parser->at[1]))
        return crn_parse_fail(parser, parser->at, CAIRN_ERROR_SYNTAX,
                              "this number has a decimal comma; write a point, as in 1.5");
    if (!take_notes(in,
                    (parsed_notes){.was = &field.was, .field_flags = &field.flags, .facts = &field.facts}))
        return false;
    crn_put(&in->members, &field, sizeof field);
    crn_put(&in->defaults, (const void *)&value, sizeof value);
    return true;
}

static bool take_field_definitions(type_parser *in, type_block *place) {
    crn_parser *parser = in->parser;
    crn_type *type = place->type;
    crn_buffer_clear(&in->defaults);
    while (crn_skip_space(parser) && !crn_accept_end(parser)) {
        const uint8_t *start = parser->at;
        const bool taken =
            *start == '('
                ? take_notes(in, (parsed_notes){.was = &type->was, .type = type, .facts = &type->facts})
                : take_field_definition(in);
        if (!(taken && crn_expect_line_end(parser)) && !crn_parser_skip_problem(parser, start))
            return false;
    }
    type->fields = (crn_field *)keep_items(in, &in->members);
    type->field_count = type->fields ? (uint32_t)CRN_LENGTH(&in->members, crn_field) : 0;
    place->defaults = (const uint8_t **)keep_items(in, &in->defaults);
    return type->fields && place->defaults;
}

static bool take_fact_subject(type_parser *in) {
    crn_parser *parser = in->parser;
    const char *sort = NULL;
    crn_span name;
    if (!take_kept_name(in, &sort, "a word such as root") || !take_word_or_string(parser, &name, "a name"))
        return false;
    const char *kept_name = crn_arena_text(&in->schema->arena, name);
    crn_facts *facts = kept_name ? crn_schema_add_subject(in->schema, sort, kept_name) : NULL;
    if (!facts && in->schema->subject_count == CRN_MOST_SUBJECTS)
        return crn_parse_fail(parser, parser->at, CAIRN_ERROR_LIMIT,
                              "facts are stated of more than %d things", CRN_MOST_SUBJECTS);
    if (!facts)
        return crn_parse_out_of_memory(parser);
    return take_notes(in, (parsed_notes){.facts = facts}) && crn_expect_line_end(parser);
}

static bool take_fact_subjects(type_parser *in) {
    crn_parser *parser = in->parser;
    parser->object = (crn_span){NULL, 0};
    while (crn_skip_space(parser) && !crn_accept_end(parser)) {
        const uint8_t *start = parser->at;
        if (!take_fact_subject(in) && !crn_parser_skip_problem(parser, start))
            return false;
    }
    return true;
}

/* NULL for a `facts` block. */
static const char *name_of_type_block(const type_block *place) {
    if (place->type)
        return place->type->name;
    return place->names ? place->names->name : NULL;
}

static bool declare_type_block(type_parser *in, type_block *place) {
    crn_parser *parser = in->parser;
    crn_schema *schema = in->schema;
    parser->at = place->start;
    const crn_span keyword = crn_take_word(parser);
    const char *name = NULL;
    place->body = parser->at;
    if (crn_is_keyword(keyword, "facts"))
        return true;
    if (!take_kept_name(in, &name, "a name"))
        return false;
    if (crn_schema_declares(schema, crn_span_of(name)))
        return crn_parse_fail(parser, place->start, CAIRN_ERROR_SYNTAX, "%s is declared twice", name);
    place->body = parser->at;
    bool added;
    if (crn_is_keyword(keyword, "type")) {
        *(place->type = &schema->types[schema->type_count]) = (crn_type){.name = name, .base = CRN_NONE};
        added = crn_dictionary_put(&schema->type_by_name, crn_span_of(name), schema->type_count++);
    } else {
        *(place->names = &schema->enums[schema->enum_count]) =
            (crn_enum){.name = name, .is_flags = crn_is_keyword(keyword, "flags")};
        added = crn_dictionary_put(&schema->enum_by_name, crn_span_of(name), schema->enum_count++);
    }
    return added || crn_parse_out_of_memory(parser);
}

static bool take_members(type_parser *in, type_block *place) {
    in->parser->at = place->body;
    if (!name_of_type_block(place))
        return take_fact_subjects(in);
    in->parser->object = crn_span_of(name_of_type_block(place));
    crn_buffer_clear(&in->members);
    return (place->type ? take_field_definitions(in, place) : take_enum_names(in, place->names)) ||
           crn_parser_recover(in->parser);
}

static bool finish_schema(type_parser *in, const type_block *blocks, size_t count) {
    crn_parser *parser = in->parser;
    parser->object = (crn_span){NULL, 0};
    crn_dictionary_free(&parser->aliases);
    if (crn_schema_finish(in->schema, parser->depth_left,
                          crn_problem_at(parser, count ? blocks[0].start : parser->at)))
        return true;
    for (size_t i = 0; i < count; i++)
        if (name_of_type_block(&blocks[i]) &&
            strcmp(name_of_type_block(&blocks[i]), parser->problem.error.path) == 0)
            parser->problem.at = blocks[i].start;
    return false;
}

static bool take_defaults(type_parser *in, const type_block *place) {
    crn_parser *parser = in->parser;
    crn_type *type = place->type;
    crn_buffer *out = &in->members;
    parser->object = crn_span_of(type->name);
    crn_buffer_clear(out);
    for (size_t i = 0; i < crn_mask_size(type->field_count); i++)
        crn_put_byte(out, 0);
    for (uint32_t i = 0; i < type->field_count && !out->failed; i++) {
        if (!place->defaults[i])
            continue;
        parser->at = place->defaults[i];
        out->data[i / 8] |= (uint8_t)(1 << i % 8);
        if (crn_parse_value(parser, out, type->fields[i].shape) &&
            (crn_skip_blanks(parser) == '(' || crn_expect_line_end(parser)))
            continue;
        crn_error_prepend_path(&parser->problem.error, ".%s", type->fields[i].name);
        if (!crn_parser_recover(parser))
            return false;
    }
    type->defaults = (crn_span){keep_items(in, out), out->size};
    return type->defaults.data != NULL;
}

static bool take_all(type_parser *in, const crn_buffer *starts) {
    crn_parser *parser = in->parser;
    crn_schema *schema = in->schema;
    const size_t count = CRN_LENGTH(starts, const uint8_t *);
    const size_t known_problems = parser->problems.size;
    if (!crn_parse_check_room(parser, starts,
                              (uint64_t)count * (sizeof(type_block) + sizeof(crn_type) + sizeof(crn_enum))))
        return false;
    type_block *blocks = CRN_NEW(&parser->arena, type_block, count);
    schema->types = CRN_NEW(&schema->arena, crn_type, count);
    schema->enums = CRN_NEW(&schema->arena, crn_enum, count);
    schema->type_by_name.allocator = schema->enum_by_name.allocator = schema->arena.allocator;
    bool done = (blocks && schema->types && schema->enums) || crn_parse_out_of_memory(parser);
    for (size_t i = 0; done && i < count; i++) {
        blocks[i].start = CRN_ITEMS(starts, const uint8_t *)[i];
        done = declare_type_block(in, &blocks[i]);
    }
    for (size_t i = 0; done && i < count; i++)
        done = take_members(in, &blocks[i]);
    if (!done || parser->problems.size != known_problems || !finish_schema(in, blocks, count))
        return false;
    parser->in_defaults = true;
    parser->depth_left--;
    for (size_t i = 0; done && i < count; i++)
        done = !blocks[i].type || take_defaults(in, &blocks[i]);
    parser->depth_left++;
    parser->in_defaults = false;
    return done;
}

bool crn_parse_types(crn_parser *parser, const crn_buffer *blocks, crn_text_types *types) {
    const crn_buffer empty = {.allocator = parser->arena.allocator};
    type_parser in = {parser, &types->schema, empty, empty, empty};
    const uint8_t *resume = parser->at;
    parser->scope.schema = &types->schema;
    const bool done = take_all(&in, blocks);
    if (done) {
        crn_put_schema(&types->bytes, &types->schema);
        parser->object = (crn_span){NULL, 0};
    }
    parser->at = resume;
    crn_buffer_free(&in.members);
    crn_buffer_free(&in.defaults);
    crn_buffer_free(&in.words);
    return done && crn_parse_check_room(parser, &types->bytes, 0);
}
