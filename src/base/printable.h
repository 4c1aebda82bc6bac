/* UTF-8, and making any bytes safe to print. It allocates nothing, so errors can use it. */
#ifndef CRN_BASE_PRINTABLE_H
#define CRN_BASE_PRINTABLE_H

#include "base/span.h"

/* The length of the character that starts `text`, or 0 if that is not UTF-8. */
size_t crn_decode_utf8(crn_span text, uint32_t *point);
bool crn_is_utf8(crn_span text);

/* The length of the character that starts `text`, or 0 if it is a control character or is not UTF-8. */
size_t crn_printable_length(crn_span text);

/* Copies as much as fits, with a NUL, writing what is not printable as \xNN. */
void crn_copy_printable(char *out, size_t room, crn_span text);

/* Writes \xNN, with no NUL. */
void crn_spell_byte(char out[4], uint8_t byte);

#endif
