/* What a save remembers of the names that it has written, so that the next pointer to the same table entry or
 * into the same array is written without looking up any text. */
#ifndef CRN_LIVE_ENCODE_MEMO_H
#define CRN_LIVE_ENCODE_MEMO_H

#include "reflect/walk/walk.h"

enum {
    CRN_KNOWN_KEY_BITS = 11,
    CRN_KNOWN_KEYS = 1 << CRN_KNOWN_KEY_BITS,
    CRN_KNOWN_ARRAYS = 8
};

typedef struct crn_known_key {
    const uint8_t *address;
    const crn_names *names;
    uint32_t index;
} crn_known_key;

typedef struct crn_known_array {
    crn_element_run run;
    const crn_class *type; /* that the pointers are declared with */
    uint8_t head[16];      /* of a reference to any element: all but the number */
    size_t head_size;
} crn_known_array;

/* All zero is empty. */
typedef struct crn_memo {
    crn_known_key *keys;                      /* each in one of a pair of places; NULL until there is one */
    crn_known_array arrays[CRN_KNOWN_ARRAYS]; /* by class id */
    uint32_t name_count;                      /* it holds no later index than this */
} crn_memo;

CRN_INLINE size_t crn_place_of_key(const uint8_t *address) {
    return (size_t)((uint64_t)(uintptr_t)address * 0x9E3779B97F4A7C15U >> (64 - CRN_KNOWN_KEY_BITS));
}

/* 0 if it is not known. */
CRN_INLINE uint32_t crn_recall_key(const crn_memo *memo, const crn_names *names, const uint8_t *address) {
    if (!memo->keys)
        return 0;
    const size_t place = crn_place_of_key(address);
    const crn_known_key *known = &memo->keys[place ^ (memo->keys[place].address != address)];
    return known->address == address && known->names == names ? known->index : 0;
}

#endif
