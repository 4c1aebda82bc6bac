/* Writes indented JSON text. It streams through the host's allocator, where Jansson would need the whole
 * tree in memory of its own. */
#ifndef CRN_JSON_EMITTER_H
#define CRN_JSON_EMITTER_H

#include "package/json/cost.h"
#include "reflect/schema/schema.h"

/* Start from `{.out = ...}`. */
typedef struct crn_emitter {
    crn_buffer *out;
    uint32_t depth;
    uint32_t line_depth; /* of the outermost container that is kept on one line, or 0 */
    bool empty;          /* nothing is in the innermost container yet */
    bool plain;          /* numbers as JavaScript writes them, however large */
    bool is_draft;       /* it is only compared, so it need not be valid or whole */
    uint32_t deepest;
    uint64_t cost; /* at least what reading it costs, but for the lengths of its strings */
} crn_emitter;

void crn_emit_open(crn_emitter *emitter, char bracket, bool on_one_line);
void crn_emit_close(crn_emitter *emitter, char bracket);

/* One of these goes before each value in a container. A key must pass crn_json_is_key. */
void crn_emit_item(crn_emitter *emitter);
void crn_emit_comma(crn_emitter *emitter); /* between two numbers, with no space */
void crn_emit_key(crn_emitter *emitter, crn_span key);
void crn_emit_name(crn_emitter *emitter, const char *key);
/* Doubles a leading dollar sign, which sets the key apart from Cairn's own. */
void crn_emit_escaped_key(crn_emitter *emitter, crn_span key);

/* `null` for a null span, and {"$string": hex} for one that is not UTF-8. */
void crn_emit_string(crn_emitter *emitter, crn_span text);
void crn_emit_hex(crn_emitter *emitter, const char *key, crn_span bytes);

/* A bool or a number; one that crn_json_is_exact denies is quoted. */
void crn_emit_scalar(crn_emitter *emitter, crn_kind kind, uint64_t word);
/* The same, but an enum by its name and flags as an array of names. */
void crn_emit_named_scalar(crn_emitter *emitter, const crn_schema *schema, const crn_shape *shape,
                           uint64_t word);

/* Writes a double in CRN_NUMBER_ROOM bytes, and returns the size. From 2^63 to 1e21 it has no exponent: such
 * a whole number still reads back as a float, and was most likely imported so. */
size_t crn_json_store_like_javascript(uint8_t *out, uint64_t bits);

/* Whether a reader that holds numbers as doubles keeps this one. */
bool crn_json_is_exact(crn_kind kind, uint64_t word);
/* Jansson takes no NUL in a key. */
bool crn_json_is_key(crn_span text);

#endif
