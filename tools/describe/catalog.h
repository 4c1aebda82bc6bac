/* What the headers declare, and the one identifier by which Cairn's macros know each struct, union and enum.
 */
#ifndef DESCRIBE_CATALOG_H
#define DESCRIBE_CATALOG_H

#include "parser.h"

typedef struct Type {
    CXCursor cursor; /* its definition, if it has one */
    unsigned hash;
    const char *tag;
    const char *name;       /* NULL if nothing can refer to it */
    const char *saved_name; /* when `name` had to differ from the tag */
    const char *meaning;    /* of `name`, if the output must make it a typedef */
    bool is_unnamed;        /* `name` is made from that of a member or variable */
    bool is_name_settled;   /* a decision has used it */
    bool is_elsewhere;      /* another file describes it */
    bool is_reached;
    bool is_flags;
    struct Block *block; /* the decisions about it */
    struct Line *lines;  /* its description */
} Type;

typedef struct Catalog {
    Type **types;          /* in the order of the headers */
    CXCursor *addressable; /* functions and variables */
    CXCursor *constants;   /* of enums, and macros with no parameters */
    struct {
        const char *key;
        CXCursor value;
    } * ordinary; /* all that a typedef's name could clash with */
} Catalog;

Catalog catalog_of(CXTranslationUnit unit);

/* A null cursor if there is none. */
CXCursor find_ordinary(Catalog *catalog, const char *name);

/* Each returns NULL if there is no such struct, union or enum. */
Type *type_of(const Catalog *catalog, CXType type);
Type *find_record(Catalog *catalog, const char *name);
Type *find_enum(Catalog *catalog, const char *name);

/* What an array of `char` or a pointer to one calls its `char`, given the `words` that declare it: "char", or
 * a typedef or macro such as `boolean`, which is a sign that it is no text. NULL for any other type. */
const char *name_for_char(Catalog *catalog, CXType type, const char *words);

bool is_enum(const Type *type);
bool is_union(const Type *type);
bool is_complete(const Type *type);

#endif
