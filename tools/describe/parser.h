/* libclang, with results as plain text and arrays. */
#ifndef DESCRIBE_PARSER_H
#define DESCRIBE_PARSER_H

#include <clang-c/Index.h>

#include "text.h"

typedef struct Parser {
    CXIndex index;
    const char **flags; /* the game's */
    CXTranslationUnit *units;
} Parser;

typedef enum Reading {
    READ_DECLARATIONS,
    READ_EVERYTHING
} Reading;

typedef struct Diagnostic {
    const char *text;
    const char *place;
    unsigned line; /* in the file that was parsed; 0 if it is elsewhere */
    bool is_fatal;
} Diagnostic;

/* Cairn's own headers, which the build puts into the program. The last has no name. */
typedef struct BuiltInHeader {
    const char *name;
    const unsigned char *bytes;
    size_t size;
} BuiltInHeader;
extern const BuiltInHeader built_in_headers[];
#define BUILT_IN_FOLDER "/cairn-describe"

/* `text`, unless it is NULL, stands in for the file. Returns NULL, and says why, if libclang gives up. */
CXTranslationUnit parse(Parser *parser, const char *path, const char *text, Reading reading);
void close_parser(Parser *parser);

Diagnostic *errors_in(CXTranslationUnit unit);
const char **files_read(const Parser *parser);

CXCursor *children_of(CXCursor cursor);
CXCursor *fields_of(CXCursor record);

/* Empty for what has no name. */
const char *name_of(CXCursor cursor);
const char *spelling_of(CXType type);
const char *place_of(CXCursor cursor);
bool is_from_system(CXCursor cursor);
/* The source from the start of a declaration up to its name, or after the name of a macro. */
const char *text_before_name(CXCursor declaration);
const char *body_of(CXCursor macro);
/* The string that a variable is initialized with, or NULL. */
const char *string_in(CXCursor variable);

/* Takes one typedef, `struct` keyword or the like off a type, and returns false if there is none left. */
bool unwrap(CXType *type);
/* Both keep the typedefs of the result. */
CXType element_of(CXType array);
CXType target_of(CXType pointer);

enum CXTypeKind kind_of(CXType type);
bool is_array(CXType type);
bool is_plain_char(CXType type);
bool is_integer(CXType type);
bool is_function(CXType type);

/* The same text for the same type, whatever its typedefs. The loose one leaves out `const` as well. */
const char *exact_key(CXType type);
const char *loose_key(CXType type);

#endif
