/* What went wrong, where, and why. */
#ifndef CAIRN_ERROR_H
#define CAIRN_ERROR_H

#include <cairn/api.h>

CAIRN_BEGIN_C

/* Codes keep their numbers; new ones are added at the end. */
#define CAIRN_I_CODES(X) \
    X(CAIRN_OK, "no error") \
    X(CAIRN_ERROR_MEMORY, "out of memory") \
    X(CAIRN_ERROR_ARGUMENT, "invalid argument") \
    X(CAIRN_ERROR_DESCRIPTION, "invalid type description") \
    X(CAIRN_ERROR_IO, "file operation failed") \
    X(CAIRN_ERROR_NOT_FOUND, "not found") \
    X(CAIRN_ERROR_DAMAGED, "damaged file") \
    X(CAIRN_ERROR_SYNTAX, "syntax error") \
    X(CAIRN_ERROR_TOO_NEW, "written by a newer version") \
    X(CAIRN_ERROR_TYPE, "wrong type") \
    X(CAIRN_ERROR_RANGE, "value out of range") \
    X(CAIRN_ERROR_POINTER, "pointer cannot be saved or resolved") \
    X(CAIRN_ERROR_UNKNOWN, "unknown name") \
    X(CAIRN_ERROR_LIMIT, "limit exceeded") \
    X(CAIRN_ERROR_REFUSED, "refused by the game") \
    X(CAIRN_ERROR_UNSUPPORTED, "not in this build") \
    X(CAIRN_ERROR_KEY, "wrong or missing encryption key") \
    X(CAIRN_ERROR_OTHER_GAME, "saved by another game") \
    X(CAIRN_ERROR_CONFLICT, "conflict") \
    X(CAIRN_ERROR_TIMEOUT, "no answer in time") \
    X(CAIRN_ERROR_CANCELLED, "cancelled") \
    X(CAIRN_ERROR_NOT_DURABLE, "replaced, durability unknown")

#define CAIRN_I_CODE(name, text) name,
typedef enum cairn_code {
    CAIRN_I_CODES(CAIRN_I_CODE)
} cairn_code;

/* An error or a warning. It owns nothing and may be copied. Its texts are UTF-8 with control characters
 * escaped, so they are safe to print. */
typedef struct cairn_error {
    cairn_code code;
    uint32_t line;      /* from 1; 0 when the place is not in a text file */
    uint32_t column;    /* from 1, in characters */
    uint64_t offset;    /* the byte in a binary file; 0 when unknown */
    char file[256];     /* empty for memory */
    char path[256];     /* the object and property, such as Creature_3.breed */
    char reason[512];   /* the cause alone */
    char message[1088]; /* all of the above in one line */
} cairn_error;

/* A static description of a code. Any thread. */
CAIRN_API const char *cairn_code_text(cairn_code code);

/* For the game's callbacks: fills `error` with CAIRN_ERROR_REFUSED and a printf-style reason, and returns
 * false. Any thread. */
CAIRN_API bool cairn_refuse(cairn_error *error, const char *format, ...) CAIRN_I_PRINTF(2, 3);

CAIRN_END_C

#endif
