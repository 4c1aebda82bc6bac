/* Names and quoted text. Nothing here depends on the locale. */
#ifndef CRN_BASE_TEXT_H
#define CRN_BASE_TEXT_H

#include <cairn/error.h>

#include "base/buffer.h"
#include "base/printable.h"

#define CRN_BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* The text after the mark, if it starts with one. */
crn_span crn_without_byte_order_mark(crn_span text);

/* "UTF-16" or "UTF-32" if a file starts as that does, and otherwise NULL. */
const char *crn_wide_encoding(crn_span file);

#define CRN_WRONG_ENCODING "the file is %s; save it as UTF-8"

/* Writes a double-quoted string with the escapes \" \\ \n \r \t and \xNN. */
void crn_put_quoted(crn_buffer *out, crn_span text);

/* Writes what is not printable as \xNN. */
void crn_put_printable(crn_buffer *out, crn_span text);

/* Undoes crn_put_quoted for the string that starts `text`. Returns the bytes consumed, or 0 if it is not
 * closed or has a bad escape. */
size_t crn_unquote(crn_buffer *out, crn_span text);

static inline bool crn_is_digit(uint8_t byte) {
    return byte >= '0' && byte <= '9';
}

static inline bool crn_is_name_byte(uint8_t byte) {
    return ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') || crn_is_digit(byte) || byte == '_' ||
           byte >= 0x80;
}

/* The value of a hexadecimal digit, or -1. */
int crn_hex_digit(uint8_t byte);

/* Letters, digits, underscores and printable characters beyond ASCII, not starting with a digit. */
bool crn_is_identifier(crn_span text);

/* The last identifier of a C expression that is not inside brackets: "levels" in `game->levels[i]`. */
crn_span crn_implied_name(const char *expression);

/* Ignores the case of ASCII letters. */
bool crn_equal_folded(crn_span a, crn_span b);

/* Takes the next word from a list separated by spaces or commas, which may be NULL. */
bool crn_next_word(const char **list, crn_span *word);
bool crn_has_word(const char *list, crn_span word);

/* Finds the candidate nearest to a name that was not found. Start from `{.wanted = name}`. */
typedef struct crn_nearest {
    crn_span wanted;
    crn_span best;
    size_t distance;
} crn_nearest;

void crn_nearest_offer(crn_nearest *nearest, crn_span candidate);
/* Adds ` (did you mean "x"?)` to the error if a candidate was near enough. */
void crn_nearest_suggest(const crn_nearest *nearest, cairn_error *error);

#endif
