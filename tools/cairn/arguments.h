/* The command line. */
#ifndef TOOL_ARGUMENTS_H
#define TOOL_ARGUMENTS_H

#include <cairn/cairn.h>

typedef enum status {
    STATUS_OK,
    STATUS_FAILED, /* bad input, a difference or a conflict */
    STATUS_USAGE
} status;

typedef enum flag {
    FLAG_OUTPUT,
    FLAG_TO,
    FLAG_CHUNKS,
    FLAG_COMPRESS,
    FLAG_ENCRYPT,
    FLAG_PLAIN,
    FLAG_PREFER,
    FLAG_SCALE,
    FLAG_STRICT,
    FLAG_BY_PLACE,
    FLAG_FIRST,
    FLAG_PACKAGE,
    FLAG_KEY_FILE,
    FLAG_TYPES,
    FLAG_GIT,
    FLAG_PATTERN,
    FLAG_COUNT
} flag;

#define WITH(flag) (1U << (flag))

typedef struct session session;

typedef struct command {
    const char *name;
    const char *operands;
    const char *summary;
    const char *details;
    unsigned flags;
    unsigned required;
    status (*run)(session *tool);
} command;

/* Ends with an entry that has no name. */
extern const command commands[];

typedef struct arguments {
    const command *command; /* NULL when there is nothing more to do */
    const char *program;    /* as it was run */
    const char *operands[3];
    const char *values[FLAG_COUNT]; /* NULL for a flag that is not given */
    /* For a flag that takes a number, that; for one that takes one of several words, its place among them. */
    int numbers[FLAG_COUNT];
} arguments;

/* Prints the help, the version or what is wrong, if that is what the line calls for. */
status parse_arguments(arguments *parsed, int count, char **words);

/* Prints what is wrong and where to find help, and returns STATUS_USAGE. `about` may be NULL. */
status usage_error(const command *about, const char *problem, const char *subject);

#endif
