/* What the files that parse text share.
 *
 * A function that fails leaves one problem in the parser and returns false; its callers add their part of the
 * path. Whoever can find a place to go on from calls crn_parser_recover. The problems are given their lines
 * and handed over, in the order of the file, by crn_parser_finish. */
#ifndef CRN_TEXT_PARSER_H
#define CRN_TEXT_PARSER_H

#include "base/error.h"
#include "base/text.h"
#include "package/image/writer.h"
#include "package/text/text.h"
#include "package/text/types.h"

typedef struct crn_problem {
    const uint8_t *at;
    cairn_error error;
} crn_problem;

typedef struct crn_parser {
    const uint8_t *start;
    const uint8_t *at;
    const uint8_t *end;
    crn_text_scope scope;
    const crn_text_type *plans; /* set only while names like Creature_3 are sure to hold their serials */
    crn_writer *writer;         /* takes imports, when a file is read */
    crn_span object;            /* the name of what is being parsed, for problems */
    uint32_t depth_left;
    bool in_defaults;
    bool drop_unknown;
    bool saw_raw;
    bool saw_rows;
    bool saw_name; /* a key, a sentinel or a path, which belongs in the name table */
    crn_buffer nodes;
    crn_buffer scratch;
    crn_buffer map_keys; /* of crn_span */
    crn_dictionary map_key_numbers;
    crn_dictionary aliases;
    crn_arena arena;
    size_t most_problems;
    bool stopped; /* no more problems are taken */
    crn_buffer problems;
    crn_problem problem;
} crn_parser;

/* ---- problems.c ---- */

void crn_parser_init(crn_parser *parser, const crn_text_scope *scope, crn_span text);
/* Frees the parser. The first problem goes to `error` and the rest to the host; with a NULL `file` they get
 * no line. Returns whether there was none. */
bool crn_parser_finish(crn_parser *parser, const char *file, cairn_error *error);

/* Returns where to put a problem at that place, unless there is one already. */
cairn_error *crn_problem_at(crn_parser *parser, const uint8_t *at);
#define crn_parse_fail(parser, at, ...) crn_fail(crn_problem_at(parser, at), __VA_ARGS__)
#define crn_parse_out_of_memory(parser) crn_fail_memory(crn_problem_at(parser, (parser)->at))

/* Always fails. */
bool crn_parse_too_deep(crn_parser *parser);
/* Fails if a buffer has run out of memory or over the limit. */
bool crn_parse_check_room(crn_parser *parser, const crn_buffer *buffer, uint64_t more);

/* Puts the problem aside, and returns whether to look for more. */
bool crn_parser_recover(crn_parser *parser);
static inline bool crn_parser_is_clean(const crn_parser *parser) {
    return !parser->problems.size && parser->problem.error.code == CAIRN_OK;
}
/* Drops the problems so far, for a second attempt. False if one of them is lack of memory. */
bool crn_parser_forget(crn_parser *parser);

uint32_t crn_line_of(const crn_parser *parser, const uint8_t *at);
void crn_error_at_place(cairn_error *error, const uint8_t *start, const uint8_t *at);

/* ---- scan.c ---- */

/* The byte at the cursor, or a newline at the end. */
CRN_INLINE uint8_t crn_peek(const crn_parser *parser) {
    return parser->at < parser->end ? *parser->at : '\n';
}

CRN_INLINE bool crn_is_blank(uint8_t byte) {
    return byte == ' ' || byte == '\t' || byte == '\r';
}

/* Stays on the line. Returns the next byte. */
CRN_INLINE uint8_t crn_skip_blanks(crn_parser *parser) {
    while (crn_is_blank(crn_peek(parser)))
        parser->at++;
    return crn_peek(parser);
}

/* Takes a byte that is not a newline, after any blanks. */
CRN_INLINE bool crn_accept(crn_parser *parser, uint8_t byte) {
    const bool found = crn_skip_blanks(parser) == byte;
    parser->at += found;
    return found;
}

CRN_INLINE bool crn_looks_at(const crn_parser *parser, const char *text) {
    return (size_t)(parser->end - parser->at) >= strlen(text) && memcmp(parser->at, text, strlen(text)) == 0;
}

CRN_INLINE bool crn_accept_exactly(crn_parser *parser, const char *text) {
    const bool found = crn_looks_at(parser, text);
    parser->at += found ? strlen(text) : 0;
    return found;
}

static inline crn_span crn_span_between(const uint8_t *start, const uint8_t *end) {
    return (crn_span){start, (size_t)(end - start)};
}

static inline bool crn_is_keyword(crn_span word, const char *keyword) {
    return crn_equal_folded(word, crn_span_of(keyword));
}

/* Passes blanks, comments and newlines. Returns whether any text is left. */
bool crn_skip_space(crn_parser *parser);
void crn_skip_line(crn_parser *parser);
bool crn_at_line_end(crn_parser *parser);
/* Always fails, naming the editor's slip at the cursor if it sees one. */
bool crn_parse_expected(crn_parser *parser, const char *what);
/* Allows a trailing comma. */
bool crn_expect_line_end(crn_parser *parser);
bool crn_expect(crn_parser *parser, uint8_t byte);

/* Name bytes after any blanks; there may be none. */
crn_span crn_take_word(crn_parser *parser);
bool crn_accept_keyword(crn_parser *parser, const char *keyword);
/* An identifier, which may be in quotes. `what` is for the message. */
bool crn_take_name(crn_parser *parser, crn_span *name, const char *what);
/* A name or `package:Name`; there may be none. */
crn_span crn_take_target(crn_parser *parser);
/* What may be a number. */
crn_span crn_take_number_text(crn_parser *parser);
bool crn_take_unsigned(crn_parser *parser, uint64_t largest, uint64_t *value, const char *what);
bool crn_take_hash(crn_parser *parser, uint64_t *hash);
/* The text lasts until the next call. */
bool crn_take_quoted(crn_parser *parser, crn_span *text);

bool crn_at_conflict_marker(const crn_parser *parser);
/* Takes the word `end` if nothing else is on its line. */
bool crn_accept_end(crn_parser *parser);
/* Whether the line starts a block or a package, as it cannot inside a block. */
bool crn_at_block_start(crn_parser *parser);

/* What follows `:{` in a chunk, up to the end of its bytes if it is raw. */
typedef struct crn_chunk_head {
    bool sized;
    uint32_t width;
    uint32_t height;
    bool in_planes;
    const uint8_t *raw_start; /* the word `raw` or `planes` */
    crn_span raw;             /* null for rows */
} crn_chunk_head;

bool crn_take_chunk_head(crn_parser *parser, crn_chunk_head *head);

/* These need no types, and fail only on a damaged raw chunk. They stop after the last byte that counts. */
bool crn_skip_statement(crn_parser *parser);
bool crn_skip_value_text(crn_parser *parser);
/* From the end of a block's first line, which starts at `start`, to after its `end`. */
bool crn_skip_block(crn_parser *parser, const uint8_t *start, bool holds_bare_names);
/* Does crn_parser_recover, and then moves to the end of the statement that begins at `start`. */
bool crn_parser_skip_problem(crn_parser *parser, const uint8_t *start);

/* ---- names.c ---- */

/* Names among which one is looked for in any letter case, or by a former name. */
typedef struct crn_name_list {
    const char *noun;
    const void *items; /* structs that start with `const char *name` */
    size_t item_size;
    size_t was_offset; /* of their former names, or 0 */
    uint32_t count;
    const crn_dictionary *exact;
    const char *retired; /* a list of words, or NULL */
} crn_name_list;

crn_name_list crn_names_of_types(const crn_schema *schema);
crn_name_list crn_names_of_enums(const crn_schema *schema);
crn_name_list crn_names_of_fields(const crn_type *type);
crn_name_list crn_names_of_values(const crn_enum *names);

/* An index is CRN_NONE if there is no such name. crn_need_name then fails with the nearest; `owner` may be
 * NULL. */
uint32_t crn_find_name(crn_parser *parser, const crn_name_list *names, crn_span name);
bool crn_is_retired(crn_parser *parser, const crn_name_list *names, crn_span name);
uint32_t crn_need_name(crn_parser *parser, const crn_name_list *names, crn_span name, const char *owner);

/* ---- parse_scalar.c, parse_block.c, parse_chunk.c. Each appends the binary form of what it takes. ---- */

bool crn_parse_value(crn_parser *parser, crn_buffer *out, const crn_shape *shape);
bool crn_parse_composite(crn_parser *parser, crn_buffer *out, const crn_shape *shape);
bool crn_parse_chunk(crn_parser *parser, crn_buffer *out, const crn_shape *shape);
/* The lines of an object, and its `end`. */
bool crn_parse_body(crn_parser *parser, crn_buffer *out, uint32_t type);
/* The lines `[x,y]...=value` of a chunk, and its closing brace. */
bool crn_parse_cell_entries(crn_parser *parser, crn_buffer *out, const crn_shape *shape, const crn_grid *grid,
                            const uint8_t *opening);

/* A key in quotes or bare, or null. The text lasts until the next call. */
bool crn_take_key(crn_parser *parser, crn_span *key);
bool crn_take_reference(crn_parser *parser, crn_ref *ref);

/* Takes one step of a path into `*shape`, and leaves there the shape of that part. `*key` is the number of a
 * field or an element, or one that stands for a map's name. `grid` is NULL except inside a chunk. A step to a
 * property that is to be dropped succeeds with a NULL shape. */
bool crn_take_step(crn_parser *parser, const crn_shape **shape, const crn_grid *grid, uint64_t *key);

/* Moves to the next item before `closer`, or past the closer. Start `*count` at 0. False at the end, and on a
 * problem. `opening` is the bracket. */
bool crn_next_item(crn_parser *parser, const uint8_t *opening, uint8_t closer, size_t *count);

/* ---- parse_types.c ---- */

/* `blocks` holds where each `enum`, `flags` or `type` block starts. Fills `types->schema`, which becomes the
 * parser's, and `types->bytes`. */
bool crn_parse_types(crn_parser *parser, const crn_buffer *blocks, crn_text_types *types);

#endif
