/* The parser's life, and what it finds wrong. Lines and columns are worked out only for a problem. */
#include <inttypes.h>

#include "package/text/parser.h"

void crn_parser_init(crn_parser *parser, const crn_text_scope *scope, crn_span text) {
    const cairn_allocator *allocator = &scope->host->allocator;
    memset(parser, 0, offsetof(crn_parser, problem));
    parser->start = parser->at = text.data ? text.data : (const uint8_t *)"";
    parser->end = parser->start + text.size;
    parser->scope = *scope;
    parser->depth_left = scope->host->limits.depth;
    parser->nodes.allocator = parser->scratch.allocator = parser->map_keys.allocator = allocator;
    parser->map_key_numbers.allocator = parser->aliases.allocator = allocator;
    parser->arena.allocator = parser->problems.allocator = allocator;
    parser->most_problems = 1;
    parser->problem.at = parser->start;
    crn_error_clear(&parser->problem.error);
}

uint32_t crn_line_of(const crn_parser *parser, const uint8_t *at) {
    cairn_error place;
    crn_error_at_place(crn_error_clear(&place), parser->start, at);
    return place.line;
}

void crn_error_at_place(cairn_error *error, const uint8_t *start, const uint8_t *at) {
    uint32_t line = 1;
    for (const uint8_t *newline; (newline = memchr(start, '\n', (size_t)(at - start))) != NULL;
         start = newline + 1)
        line += line < UINT32_MAX;
    uint32_t column = 1;
    for (; start < at; start++)
        column += (*start & 0xC0) != 0x80;
    crn_error_at_line(error, line, column);
}

cairn_error *crn_problem_at(crn_parser *parser, const uint8_t *at) {
    if (parser->problem.error.code == CAIRN_OK)
        parser->problem.at = at;
    return &parser->problem.error;
}

static void name_object(crn_parser *parser) {
    if (parser->object.size)
        crn_error_prepend_path(&parser->problem.error, "%.*s", CRN_SHOW(parser->object));
}

bool crn_parser_recover(crn_parser *parser) {
    const cairn_code code = parser->problem.error.code;
    size_t place = CRN_LENGTH(&parser->problems, crn_problem);
    if (code == CAIRN_OK || parser->stopped)
        return !parser->stopped;
    parser->stopped = code == CAIRN_ERROR_MEMORY || code == CAIRN_ERROR_LIMIT ||
                      code == CAIRN_ERROR_DAMAGED || place + 1 >= parser->most_problems ||
                      !CRN_PUSH(&parser->problems, crn_problem);
    if (parser->stopped)
        return false;
    name_object(parser);
    crn_problem *problems = CRN_ITEMS(&parser->problems, crn_problem);
    for (; place && problems[place - 1].at > parser->problem.at; place--)
        problems[place] = problems[place - 1];
    problems[place] = parser->problem;
    crn_error_clear(&parser->problem.error);
    return true;
}

bool crn_parser_forget(crn_parser *parser) {
    if (parser->problem.error.code == CAIRN_ERROR_MEMORY)
        return false;
    crn_error_clear(&parser->problem.error);
    crn_buffer_clear(&parser->problems);
    crn_buffer_clear(&parser->nodes);
    crn_dictionary_free(&parser->aliases);
    parser->object = (crn_span){NULL, 0};
    parser->depth_left = parser->scope.host->limits.depth;
    parser->stopped = parser->in_defaults = false;
    return true;
}

static void hand_over(const crn_parser *parser, crn_problem *problem, const char *file, cairn_error *error) {
    if (file && problem->error.code != CAIRN_ERROR_MEMORY)
        crn_error_at_place(&problem->error, parser->start, problem->at);
    crn_error_in_file(&problem->error, file);
    if (error->code == CAIRN_OK)
        *error = problem->error;
    else
        crn_warn(parser->scope.host, &problem->error);
}

bool crn_parser_finish(crn_parser *parser, const char *file, cairn_error *error) {
    const bool clean = crn_parser_is_clean(parser);
    bool pending = parser->problem.error.code != CAIRN_OK;
    if (pending)
        name_object(parser);
    for (size_t i = 0; i < CRN_LENGTH(&parser->problems, crn_problem); i++) {
        crn_problem *problem = &CRN_ITEMS(&parser->problems, crn_problem)[i];
        if (pending && parser->problem.at < problem->at) {
            hand_over(parser, &parser->problem, file, error);
            pending = false;
        }
        hand_over(parser, problem, file, error);
    }
    if (pending)
        hand_over(parser, &parser->problem, file, error);
    crn_buffer_free(&parser->nodes);
    crn_buffer_free(&parser->scratch);
    crn_buffer_free(&parser->map_keys);
    crn_buffer_free(&parser->problems);
    crn_dictionary_free(&parser->map_key_numbers);
    crn_dictionary_free(&parser->aliases);
    crn_arena_free(&parser->arena);
    return clean;
}

bool crn_parse_too_deep(crn_parser *parser) {
    return crn_fail_depth(crn_problem_at(parser, parser->at), parser->scope.host->limits.depth);
}

bool crn_parse_check_room(crn_parser *parser, const crn_buffer *buffer, uint64_t more) {
    const uint64_t limit = parser->scope.host->limits.memory_bytes;
    if (buffer->failed)
        return crn_parse_out_of_memory(parser);
    return (more <= limit && buffer->size <= limit - more && more < SIZE_MAX / 2) ||
           crn_parse_fail(parser, parser->at, CAIRN_ERROR_LIMIT,
                          "the text needs more than the %" PRIu64 " bytes of memory allowed", limit);
}
