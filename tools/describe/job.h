/* One run of cairn-describe, and the steps that it takes.
 *
 * The decisions are a C file of ordinary descriptions. The generator knows only its own few macros. For any
 * other it asks the preprocessor what the call expands to, which shows the members that it covers and the
 * types that it mentions. It then describes what is left, and compiles the result before it writes it. */
#ifndef DESCRIBE_JOB_H
#define DESCRIBE_JOB_H

#include "catalog.h"
#include "scan.h"

typedef struct Options {
    const char **headers;
    const char **types;
    const char **sources; /* to look for functions and variables in */
    const char **flags;
    const char *decisions;
    const char *output;
    const char *depfile;
    bool check;
} Options;

typedef struct Line {
    const char *text;
    unsigned origin; /* the line of the decision that it comes from, or 0 */
} Line;

typedef enum Rest {
    REST_UNDECIDED,
    REST_DESCRIBED,
    REST_SKIPPED
} Rest;

/* All the blocks that the decisions have for one name. */
typedef struct Block {
    Call *head;
    Call **lines;
    Call **rests;      /* CAIRN_REST and its like */
    Line *description; /* of a list of names that is no C type */
} Block;

/* A CAIRN_EVERY or a CAIRN_SKIP_EVERY. */
typedef struct Rule {
    const Call *call;
    CXType type;
    const char *typedef_name; /* if it is for that typedef, and not for all that share its type */
    const char *char_name;    /* see name_for_char */
    bool is_used;
} Rule;

static inline bool is_for_char_name(const Rule *rule, const char *char_name) {
    return !rule->char_name || !char_name || equal(rule->char_name, char_name);
}

/* What the generator cannot know, for all the members that have one type. */
typedef struct Question {
    const char *key;
    const char *text;
    const char **places;
    const char **for_all; /* lines to choose from */
    const char **for_one;
    bool is_ahead; /* it is behind a pointer that is undecided itself */
} Question;

typedef struct Job {
    Options options;
    Parser parser;
    Catalog catalog;
    Scan scan;
    const char *output_folder;   /* a full path */
    const char **added_includes; /* the headers that the decisions do not include */
    Block **name_lists;          /* for enums and flags that are no C type */
    Block *symbol_lists;
    Rule *rules;
    Type **queue; /* those that are reached */
    Type **ahead; /* those behind undecided pointers */
    bool looks_ahead;
    CXTranslationUnit *sources;
    const char **described_globals;
    Line *globals;
    Question *questions;
    unsigned errors;
} Job;

/* arguments.c. Returns false if there is nothing more to do, and then sets `status`. */
bool read_arguments(char **arguments, Options *options, int *status);

/* probe.c: parses the headers and expands each call. Returns a status. */
int read_sources(Job *job);
/* The type that is an argument of a rule or a symbol list. */
CXType type_argument(Job *job, const Call *call);

/* decisions.c: sorts the calls into blocks and rules. */
void take_decisions(Job *job);
Rest rest_of(const Block *block);
void reach(Job *job, Type *type);
/* Reaches what a call mentions. */
void reach_from(Job *job, const Call *call);
void complain(Job *job, unsigned line, const char *text);

/* members.c, names.c, symbols.c and globals.c */
void describe_record(Job *job, Type *type);
Line *describe_names(Job *job, const Type *type, const Block *block);
void describe_symbols(Job *job, const Block *block);
void describe_globals(Job *job, Call *call);

/* output.c. Returns a status. */
int deliver(Job *job);
/* Whether the output may be replaced; if not, it says why. */
bool may_write(const Job *job);

#endif
