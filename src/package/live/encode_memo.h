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
    uint32_t index;   /* in the name table */
    uint32_t turn;    /* in which it had that index */
    uint32_t place;   /* among the names that the writer's draft knows */
    uint32_t listing; /* of the table, in which the address had that name */
} crn_known_key;

/* These last from save to save, with the writer. All zero is empty. */
typedef struct crn_known_keys {
    crn_known_key *keys; /* each in one of a pair of places; NULL until there is one */
    uint32_t turn;       /* goes up whenever indices may change */
    uint32_t era;        /* the draft's */
    uint32_t count;      /* of the places that are taken */
    uint32_t fetched_in; /* the last operation that had them prefetched */
} crn_known_keys;

typedef struct crn_known_array {
    crn_element_run run;
    const crn_class *type; /* that the pointers are declared with */
    uint8_t head[16];      /* of a reference to any element: all but the number */
    size_t head_size;
} crn_known_array;

/* All zero is empty. */
typedef struct crn_memo {
    crn_known_keys known;
    crn_known_array arrays[CRN_KNOWN_ARRAYS]; /* by class id */
    uint32_t name_count;                      /* it holds no later index than this */
} crn_memo;

CRN_INLINE size_t crn_place_of_key(const uint8_t *address) {
    return (size_t)((uint64_t)(uintptr_t)address * 0x9E3779B97F4A7C15U >> (64 - CRN_KNOWN_KEY_BITS));
}

/* 0 if it is not known. */
CRN_INLINE uint32_t crn_recall_key(const crn_memo *memo, const crn_names *names, const uint8_t *address) {
    const crn_known_key *keys = memo->known.keys;
    if (!keys)
        return 0;
    const size_t place = crn_place_of_key(address);
    const crn_known_key *known = &keys[place ^ (keys[place].address != address)];
    return known->address == address && known->names == names && known->turn == memo->known.turn
               ? known->index
               : 0;
}

#endif
