/* A class flattened to one list of leaves, which is what the inner loops of a save and a load read.
 *
 * The list starts with the members, in their order. An embedded struct or a small array is opened up: its
 * parts come later in the same list, with offsets from the start of the class. Whatever needs a callback or
 * an allocation of more than one block stays one leaf, for the general code.
 *
 * A number of any width, a bitfield included, is some bits of a *window*: eight bytes of the struct, read as
 * one word. So one code with no branch compares, reads or writes them all. */
#ifndef CRN_TYPES_LEAVES_H
#define CRN_TYPES_LEAVES_H

#include "base/compiler.h"
#include "base/memory.h"

struct crn_class;
struct crn_node;

enum {
    CRN_GROUP_SIZE = 64, /* so that a set of a group's leaves is one word */
    CRN_WINDOW_SIZE = 8
};

typedef enum crn_leaf_kind {
    CRN_LEAF_NUMBER,       /* a bool, an integer or a float, with a window */
    CRN_LEAF_LOOSE_NUMBER, /* the same with none, in a class of under eight bytes */
    CRN_LEAF_TEXT,         /* in place */
    CRN_LEAF_KEY,          /* a pointer to a table's entry or a symbol */
    CRN_LEAF_POINTER,      /* a ref or a weak pointer to a struct, with no sentinels */
    CRN_LEAF_STRUCT,
    CRN_LEAF_ARRAY,
    /* Only a member is one of these. */
    CRN_LEAF_STRING,   /* owned */
    CRN_LEAF_REF_LIST, /* behind a pointer, with a count member that nothing else uses */
    CRN_LEAF_MANAGED_TEXT,
    CRN_LEAF_SMART_POINTER,
    CRN_LEAF_POINTER_VECTOR, /* a managed array of any length, of smart or plain pointers to structs */
    CRN_LEAF_INERT,          /* for the general code, unless its bytes are those of its baseline */
    CRN_LEAF_OTHER
} crn_leaf_kind;

typedef struct crn_window {
    uint64_t bits; /* 0 if there is no window */
    uint32_t offset;
    uint8_t shift; /* of the lowest bit */
    uint8_t spare; /* 64 less the number's width, even if it has no window */
} crn_window;

typedef struct crn_leaf {
    /* Unless the leaf is unsettled, it equals its baseline just when these bits do. */
    crn_window window;
    /* How a number is stored, as operands. */
    uint64_t most_positive; /* where it lies in its window */
    uint64_t to_top;  /* the factor that takes it from there to the top of a word, and out by its sign bit */
    uint64_t largest; /* as it is stored: after zigzag, and in at most eight bytes */
    uint8_t zigzag;   /* 1 if it is signed */
    uint8_t varint_mask; /* all ones, or 0 for a float */
    uint8_t fixed_size;  /* of a float */
    uint8_t kind;        /* a crn_leaf_kind */
    uint32_t offset;
    const struct crn_node *node;
    const struct crn_leaf_group *parts; /* of a struct or an array */
} crn_leaf;

/* Up to CRN_GROUP_SIZE members, or all the parts of a leaf. Each set has a bit for each of them. */
typedef struct crn_leaf_group {
    const crn_leaf *leaves;
    uint32_t count;
    uint32_t compared;   /* none from here on has a window; even, so it may be one more than `count` */
    uint32_t mask_size;  /* the bytes that the group has of its struct's mask */
    bool is_few_numbers; /* parts with a mask of one byte, all numbers that their windows settle */
    uint64_t mask_bits;  /* a set of all the bits in those */
    uint64_t all;
    uint64_t numbers;   /* that are CRN_LEAF_NUMBER */
    uint64_t pointers;  /* that are CRN_LEAF_POINTER; only in a plan */
    uint64_t unsettled; /* those that may have to be written although their windows do not differ */
    uint64_t unsettled_by_defaults; /* the same if the baseline is the class's defaults */
    uint64_t arms;
    uint64_t tagged_arms; /* that no callback selects */
    uint64_t owning_arms;
    uint64_t when_vacant;
} crn_leaf_group;

/* The test of an arm's tag against its one value. */
typedef struct crn_guard {
    crn_window tag; /* none if the arm needs crn_arm_is_active */
    uint64_t wanted;
    const uint8_t *blank; /* as large as the class, with the arm's baseline in its place */
} crn_guard;

typedef struct crn_leaves {
    const crn_leaf *all;
    uint32_t count;
    uint32_t depth;               /* the levels that lie below the members, at least 1 */
    const crn_leaf_group *groups; /* of the members */
    const crn_guard *guards;      /* by member, if the class has arms */
    bool is_one_pass;    /* it has one group, and no callback but `vacant` says what a struct holds */
    bool has_blank_arms; /* all are tagged, and zero both in the defaults and when they are new */
    size_t room; /* the most that a struct's mask and leaves take in a file, apart from those that vary */
} crn_leaves;

/* The most that one number, index or reference takes in the inner loop, with what it may write beyond. */
#define CRN_LEAF_ROOM ((size_t)40)

CRN_INLINE uint64_t crn_window_word(const uint8_t *value, const crn_window *window) {
    uint64_t word;
    memcpy(&word, value + window->offset, sizeof word);
    return word;
}

CRN_INLINE bool crn_window_differs(const crn_window *window, const uint8_t *value, const uint8_t *base) {
    return ((crn_window_word(value, window) ^ crn_window_word(base, window)) & window->bits) != 0;
}

/* Those of `set` that come before the first that is not among `kept`. */
CRN_INLINE uint64_t crn_leading_run(uint64_t set, uint64_t kept) {
    const uint64_t others = set & ~kept;
    return set & (others ^ (others - 1)) & kept;
}

/* A set of the first `count`, which is at most 64. */
CRN_INLINE uint64_t crn_first_bits(unsigned count) {
    return count ? UINT64_MAX >> (64 - count) : 0;
}

/* Counts one more leaf into a group. */
static inline void crn_grow_group(crn_leaf_group *group) {
    group->all = crn_first_bits(++group->count);
    group->mask_size = (group->count + 7) / 8;
    group->mask_bits = crn_first_bits(8 * group->mask_size);
}

/* An empty struct still has a mask of one byte. */
#define CRN_EMPTY_GROUP ((crn_leaf_group){.mask_size = 1, .mask_bits = UINT8_MAX})

/* Sets the `leaves` of a class that has its defaults and its traits. `zeros` is as large as the class. False
 * if out of memory. */
bool crn_list_leaves(crn_arena *arena, struct crn_class *type, const uint8_t *zeros);

#endif
