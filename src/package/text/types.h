/* A schema made ready for text: its two encoded forms, and each name laid out to be copied or compared a word
 * at a time. Making one costs as much as a small save, so a cache keeps the last few. */
#ifndef CRN_TEXT_TYPES_H
#define CRN_TEXT_TYPES_H

#include "base/host.h"
#include "reflect/schema/schema.h"

/* Every span in a plan is followed by this many zeros. */
#define CRN_LABEL_PADDING ((size_t)16)

/* The values that are common enough to have a short path of their own. */
typedef enum crn_text_shortcut {
    CRN_TEXT_SHORTCUT_INTEGER, /* with no enum */
    CRN_TEXT_SHORTCUT_F32,
    CRN_TEXT_SHORTCUT_REFERENCE,
    /* Only for reading. */
    CRN_TEXT_SHORTCUT_STRUCT,
    CRN_TEXT_SHORTCUT_NAME, /* of an enum */
    CRN_TEXT_SHORTCUT_STRING,
    CRN_TEXT_SHORTCUT_REFERENCE_LIST,
    CRN_TEXT_SHORTCUT_NONE
} crn_text_shortcut;

typedef struct crn_text_field {
    uint64_t head; /* the label's first eight bytes, and which of them count */
    uint64_t head_mask;
    crn_span label; /* `hp=`, `pos.` for a struct, or `tiles:` for a chunk */
    const crn_shape *shape;
    crn_text_shortcut shortcut;
} crn_text_field;

typedef struct crn_text_type {
    crn_span stem; /* `Creature_` */
    crn_span tail; /* ` type=Creature` */
    uint32_t field_count;
    crn_text_field *fields;
} crn_text_type;

typedef struct crn_text_types {
    crn_schema schema;
    crn_buffer bytes; /* the binary form */
    crn_buffer text;  /* the `enum` and `type` blocks */
    bool printed;     /* `text` is what the printer gives, and not just something that parses to `bytes` */
    crn_text_type *plans;
} crn_text_types;

/* NULL if out of memory. `allocator` must outlive the result. */
crn_text_types *crn_text_types_new(const cairn_allocator *allocator);
/* Fills in `plans` from the finished schema. */
bool crn_text_types_plan(crn_text_types *types, cairn_error *error);
/* Ignores NULL. */
void crn_text_types_free(crn_text_types *types);

/* Start from `{.allocator = ...}`. It belongs to one thread at a time. */
typedef struct crn_text_cache {
    const cairn_allocator *allocator;
    crn_text_types *entries[4];
    size_t oldest;
} crn_text_cache;

/* Takes over `types`, which lasts until the next call at least. */
void crn_text_cache_add(crn_text_cache *cache, crn_text_types *types);
void crn_text_cache_free(crn_text_cache *cache);

/* The words that start a line outside any block, or in the packageinfo. */
#define CRN_LINE_KEYWORDS "object type enum flags packageinfo package section root import end game cairn"

/* The kind that a word spells exactly, or CRN_KIND_COUNT. */
crn_kind crn_kind_of_word(crn_span word);

/* The value of an enum's name when the text gives none. */
static inline uint64_t crn_implied_value(const crn_enum *names, uint32_t index) {
    if (!index)
        return names->is_flags;
    return names->is_flags ? names->names[index - 1].value * 2 : names->names[index - 1].value + 1;
}

#endif
