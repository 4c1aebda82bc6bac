/* How one value is spelled. Text files, the tool, the console and migrations all print and read through here,
 * so whatever one of them prints, the others take back as the same value. */
#ifndef CRN_SCHEMA_SPELLING_H
#define CRN_SCHEMA_SPELLING_H

#include "reflect/schema/schema.h"

/* ---- Printing ---- */

/* A dynamic list or table that lies deeper than this is shown by its name. */
#define CRN_DEEPEST_EXPANSION 64U

/* A bool or a number; by its name, or as `Asleep|Huge|0x100`, if it has `names`. */
void crn_put_word(crn_buffer *out, crn_kind kind, const crn_enum *names, uint64_t word);

/* Takes a word of flags apart. Start from `{names, kind, word}`. */
typedef struct crn_flag_splitter {
    const crn_enum *names;
    crn_kind kind;
    uint64_t rest; /* at the end, the bits that have no name */
    uint32_t next;
} crn_flag_splitter;

/* NULL after the last. */
const char *crn_next_flag(crn_flag_splitter *flags);

/* A string, bytes, a key or a link; any may be null. */
void crn_put_stringlike(crn_buffer *out, crn_kind kind, crn_span text);
void crn_put_key(crn_buffer *out, crn_span key);
/* Writes a name in quotes if it is one of some words, in any letter case. */
void crn_put_unless_word(crn_buffer *out, crn_span name, const char *words);

/* Puts `&` before the object's name that runs from `start`, if a dynamic value would read it as a literal. */
void crn_mark_dynamic_target(crn_buffer *out, size_t start);

/* ---- Reading ---- */

/* The bits that a flag has in a word of this kind. C may give a constant in the top bit another sign than the
 * word that holds it. */
uint64_t crn_flag_mask(crn_kind kind, uint64_t mask);

/* Whoever reads decides how loosely a name may be written. `find` reports a name that it does not know. */
typedef struct crn_name_source {
    bool is_flags;
    bool (*find)(void *user, crn_span name, uint64_t *value);
    void *user;
} crn_name_source;

typedef enum crn_word_result {
    CRN_WORD_OK,
    CRN_WORD_MALFORMED,
    CRN_WORD_OUT_OF_RANGE,
    CRN_WORD_UNKNOWN_NAME
} crn_word_result;

/* Reads all of `*text` as a bool or a number, and after a failure narrows it to the part at fault. `names` is
 * NULL unless it is an enum or flags. */
crn_word_result crn_read_word(crn_span *text, crn_kind kind, const crn_name_source *names, uint64_t *word);

/* The kind of a dynamic value that is spelled so: CRN_BOOL, CRN_I64 or CRN_F64, or else CRN_DYNAMIC. A whole
 * number is CRN_I64 however large it is, so that it is refused and not rounded. */
crn_kind crn_kind_of_literal(crn_span text);

/* Whether text that a person gave for a whole value of this kind is that very text, with its quotes left off.
 * A dynamic value's may still turn out to be an object's name. */
bool crn_is_bare_text(crn_kind kind, crn_span text);

#endif
