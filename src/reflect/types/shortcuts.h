/* The commonest members, listed ahead of time in the forms that the inner loops of a save and a load read. */
#ifndef CRN_TYPES_SHORTCUTS_H
#define CRN_TYPES_SHORTCUTS_H

#include "base/memory.h"

struct crn_class;

typedef enum crn_shortcut {
    CRN_SHORTCUT_NONE,
    CRN_SHORTCUT_WORD,    /* an i32, a u32 or an f32 */
    CRN_SHORTCUT_STRING,  /* owned */
    CRN_SHORTCUT_REF,     /* with no sentinels */
    CRN_SHORTCUT_REF_LIST /* of those, behind a pointer, with a count member that nothing else uses */
} crn_shortcut;

/* How a word is stored, as operands, so that one code without a branch serves all three kinds. */
typedef struct crn_word {
    uint32_t offset;
    uint8_t zigzag;      /* 1 for an i32 */
    uint8_t varint_mask; /* all ones, or 0 for an f32 */
    uint8_t fixed_size;  /* 4 for an f32 */
} crn_word;

/* 64 consecutive members. Each word is among `ones`, or among the four adjacent ones that start at a member
 * of `fours`; those may overlap. */
typedef struct crn_group {
    uint64_t others; /* a bit for each member that is no word */
    uint8_t four_count, one_count;
    uint8_t fours[32], ones[64];
} crn_group;

/* A ref, or a list of refs if it has a `length`. */
typedef struct crn_edge {
    size_t offset;
    const struct crn_class *target;
    const struct cairn_extent *length;
} crn_edge;

enum {
    CRN_MOST_PREFETCHES = 8, /* members of one kind in an object, or elements of one list */
    CRN_MOST_INNER_WORDS = 8 /* so that their mask is one byte */
};

/* The first few members of one kind. */
typedef struct crn_offsets {
    uint32_t count;
    uint32_t at[CRN_MOST_PREFETCHES];
} crn_offsets;

typedef struct crn_shortcuts {
    crn_word *words; /* by member */
    crn_group *groups;
    crn_edge *edges;
    uint32_t edge_count;
    bool only_words; /* the class is plain, and has from 1 to CRN_MOST_INNER_WORDS members, all words */
    crn_offsets strings, refs, lists;
} crn_shortcuts;

/* Sets the class's `shortcuts`, and each member's. False if out of memory. */
bool crn_find_shortcuts(crn_arena *arena, struct crn_class *type);

#endif
