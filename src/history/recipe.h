/* How the digest reads a struct: its members in order, with numbers that lie side by side merged into runs.
 * Every number becomes one 64-bit word, so the words are the same whatever the widths and the padding. */
#ifndef CRN_HISTORY_RECIPE_H
#define CRN_HISTORY_RECIPE_H

#include "base/wire.h"
#include "reflect/types/access.h"

enum {
    CRN_DIGEST_WORD = 8,
    CRN_LONGEST_RUN = 64 /* of an array that is read as a part of its struct */
};

typedef enum crn_reading {
    CRN_READ_MEMBER, /* anything but a plain number */
    CRN_READ_BOOL,
    CRN_READ_I8,
    CRN_READ_U8,
    CRN_READ_I16,
    CRN_READ_U16,
    CRN_READ_I32,
    CRN_READ_U32,
    CRN_READ_64
} crn_reading;

typedef struct crn_ingredient {
    crn_reading reading;
    size_t offset;
    size_t count;             /* of numbers */
    const crn_member *member; /* for CRN_READ_MEMBER */
} crn_ingredient;

typedef struct crn_recipe {
    const crn_ingredient *first;
    const crn_ingredient *end;
    size_t number_count;
    bool is_all_numbers;
    uint64_t name_hash;
} crn_recipe;

/* Recipes are made as they are needed, and last as long as the arena. */
typedef struct crn_cookbook {
    crn_arena *arena;
    const crn_recipe **by_class_id;
} crn_cookbook;

crn_reading crn_reading_of(const crn_node *node);

static inline size_t crn_size_of_reading(crn_reading reading) {
    static const uint8_t sizes[] = {
        [CRN_READ_BOOL] = 1, [CRN_READ_I8] = 1,  [CRN_READ_U8] = 1,  [CRN_READ_I16] = 2,
        [CRN_READ_U16] = 2,  [CRN_READ_I32] = 4, [CRN_READ_U32] = 4, [CRN_READ_64] = 8};
    return sizes[reading];
}

const crn_recipe *crn_make_recipe(crn_cookbook *book, const crn_class *type);

/* NULL if out of memory. */
CRN_INLINE const crn_recipe *crn_recipe_of(crn_cookbook *book, const crn_class *type) {
    return book->by_class_id[type->id] ? book->by_class_id[type->id] : crn_make_recipe(book, type);
}

/* Where numbers come from or words go, and how many bytes it is from each to the next. */
typedef struct crn_stride {
    size_t from;
    size_t to;
} crn_stride;

#define CRN_SPREAD(T, word) \
    for (size_t i = 0; i < count; i++) { \
        T number; \
        memcpy(&number, from + i * (stride.from ? stride.from : sizeof number), sizeof number); \
        crn_store_little(to + i * stride.to, (uint64_t)(word), CRN_DIGEST_WORD); \
    } \
    return

/* Writes `count` numbers as words. A `stride.from` of 0 is the size of one. */
CRN_INLINE void crn_spread_numbers(crn_reading reading, uint8_t *restrict to, const uint8_t *restrict from,
                                   size_t count, crn_stride stride) {
    switch (reading) {
    case CRN_READ_BOOL:
        CRN_SPREAD(uint8_t, number != 0);
    case CRN_READ_I8:
        CRN_SPREAD(uint8_t, crn_sign_extend(number, 8));
    case CRN_READ_U8:
        CRN_SPREAD(uint8_t, number);
    case CRN_READ_I16:
        CRN_SPREAD(int16_t, number);
    case CRN_READ_U16:
        CRN_SPREAD(uint16_t, number);
    case CRN_READ_I32:
        CRN_SPREAD(int32_t, number);
    case CRN_READ_U32:
        CRN_SPREAD(uint32_t, number);
    default:
        CRN_SPREAD(uint64_t, number);
    }
}

#endif
