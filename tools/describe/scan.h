/* Finds the macro calls and #include lines in a file of decisions. The rest is C that is copied as it is. */
#ifndef DESCRIBE_SCAN_H
#define DESCRIBE_SCAN_H

#include "text.h"

typedef struct Call {
    const char *name;
    const char **arguments;
    const char *text;      /* from the name to the closing parenthesis */
    const char *commented; /* the same, with the comments above and beside it */
    const char *start;     /* of `commented`, in the file */
    const char *end;
    unsigned first_line; /* of `start` */
    unsigned line;       /* of the name */
    unsigned last_line;
    const char *expansion;   /* with no spaces; NULL if #if leaves the call out */
    const char *replacement; /* what the output has in its place; NULL for the call itself */
} Call;

typedef struct Scan {
    const char *text;
    Call *calls;          /* an `#include "path"` is one too, with the name "#include" */
    const char *opening;  /* the end of the directives that the file starts with */
    unsigned broken_line; /* of a call that is never closed */
} Scan;

Scan scan_text(const char *text);

/* CAIRN_TYPE and its like, up to CAIRN_END. */
bool opens_block(const Call *call);

unsigned line_at(const char *text, const char *position);

#endif
