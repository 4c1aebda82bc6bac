/* The debug command. */
#ifndef CRN_INSPECT_COMMAND_H
#define CRN_INSPECT_COMMAND_H

#include "reflect/inspect/cursor.h"

typedef struct crn_console {
    crn_inspector inspector;
    cairn_root roots;
    /* Saving and loading belong to the layers above, which supply these. */
    bool (*round_trip)(struct crn_console *console);
    bool (*digest)(struct crn_console *console);
    bool (*last_change)(struct crn_console *console, crn_span path);
} crn_console;

typedef enum crn_argument {
    CRN_TAKES_NOTHING,
    CRN_TAKES_TYPE,
    CRN_TAKES_PATH
} crn_argument;

typedef struct crn_verb {
    const char *name;
    const char *usage;
    const char *purpose;
    crn_argument argument;
    bool (*run)(crn_console *console, crn_span argument);
} crn_verb;

/* NULL past the last. */
const crn_verb *crn_verb_at(size_t index);

/* Splits off the first word of a line. */
crn_span crn_take_verb(crn_span *line);

bool crn_run_command(crn_console *console, crn_span line);

#endif
