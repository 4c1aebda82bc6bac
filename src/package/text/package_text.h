/* Reading one package from text.
 *
 * Text whose blocks are in the printer's order is read in one pass, and its objects are found by the serials
 * in their names. Anything else, including any text with a problem, is indexed first: every block is located
 * and every object numbered, and then the blocks are read in the order that the binary form needs. */
#ifndef CRN_TEXT_PACKAGE_TEXT_H
#define CRN_TEXT_PACKAGE_TEXT_H

#include "package/text/parser.h"

/* ---- index.c ---- */

/* An object as the packageinfo and its own first line describe it. The spans may be null. */
typedef struct crn_heading {
    const char *text; /* the name, terminated; set by the index */
    crn_span name;
    crn_span type_name;
    crn_span from;
    const uint8_t *body; /* NULL until its block is seen */
    uint32_t serial;     /* 0 until known */
    uint32_t type;
    uint32_t parent;    /* the heading of a local archetype */
    bool complete;      /* its block has an end */
    bool states_serial; /* with `serial=`, which makes its name a given one whatever that looks like */
} crn_heading;

/* From the name to the end of the line. */
bool crn_take_heading(crn_parser *parser, crn_heading *heading);

/* The name to store for a heading whose type and serial are known; null if Cairn would make that very name.
 */
crn_span crn_given_name(const crn_schema *schema, const crn_heading *heading);

/* Takes the `highest=N` that may follow the word `packageinfo`, and raises `*highest` to it. */
bool crn_take_highest_serial(crn_parser *parser, uint32_t *highest);

/* Whether the cursor, at the start of a statement, is at the end of a package. */
bool crn_at_package_end(crn_parser *parser);

/* If an `enum`, `flags`, `type` or `facts` block starts here, passes it and adds its place to `blocks`. */
bool crn_note_type_block(crn_parser *parser, crn_buffer *blocks, bool *found);

typedef struct crn_text_index {
    crn_parser *parser;
    crn_buffer
        type_blocks; /* these three hold places in the text: a block's start, and what follows a keyword */
    crn_buffer imports;
    crn_buffer roots;
    crn_buffer headings;
    crn_dictionary by_name;
    uint32_t highest_serial; /* as the packageinfo states it, or 0 */
} crn_text_index;

/* Runs to the end of the package. Follow it with crn_index_free whatever happens. */
bool crn_index_package(crn_text_index *text_index, crn_parser *parser);
/* Gives each heading a serial of its own. It needs the parser's schema. */
bool crn_index_number_objects(crn_text_index *text_index);
void crn_index_free(crn_text_index *text_index);

static inline crn_heading *crn_heading_at(const crn_text_index *text_index, size_t index) {
    return &CRN_ITEMS(&text_index->headings, crn_heading)[index];
}

static inline uint32_t crn_heading_count(const crn_text_index *text_index) {
    return (uint32_t)CRN_LENGTH(&text_index->headings, crn_heading);
}

crn_name_list crn_names_of_objects(const crn_text_index *text_index);

/* ---- parse_packageinfo.c ---- */

typedef struct crn_package_reader {
    crn_parser *parser;
    const crn_input *input;
    crn_text_cache *cache;
    crn_writer writer;
    crn_span schema_bytes;
    crn_buffer objects;  /* of crn_object, by serial */
    crn_package listing; /* a view of `objects` that references are looked up in */
} crn_package_reader;

/* Makes `objects` searchable. */
bool crn_list_objects(crn_package_reader *reader);
/* Each buffer holds the places after the keyword `import` or `root`. */
bool crn_add_imports(crn_package_reader *reader, const crn_buffer *imports);
bool crn_add_roots(crn_package_reader *reader, const crn_buffer *roots);
/* Parses the blocks and leaves the result in the cache. `text` is what they span, or null. */
const crn_text_types *crn_read_types(crn_package_reader *reader, const crn_buffer *blocks, crn_span text);

/* ---- parse_printed.c and parse_package.c ---- */

/* Fails, with or without a problem, on whatever the printer would not have written there. */
bool crn_read_printed_package(crn_package_reader *reader);

/* Reads from the cursor to the end of the package, and adds it to the image. */
bool crn_read_package(crn_parser *parser, const crn_input *input, crn_text_cache *cache, cairn_image *image,
                      crn_span name);

/* ---- parse_file.c ---- */

/* The start of the closing line, and its hash and where that is; NULL if the text does not end with one. */
const uint8_t *crn_find_closing_line(const crn_parser *parser, uint64_t *hash, const uint8_t **digits);

/* Moves from the start of the text to that of a package's content. False if there is none of that name. */
bool crn_seek_package(crn_parser *parser, crn_span name);

#endif
