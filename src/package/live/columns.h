/* The inner loops that saving and loading a grid share. Each works on one part of every cell of a stretch:
 * some cells that lie next to each other in the game's memory, few enough to stay in the cache. */
#ifndef CRN_LIVE_COLUMNS_H
#define CRN_LIVE_COLUMNS_H

#include "reflect/types/access.h"

enum {
    CRN_LONGEST_STRETCH = 1024,
    CRN_RECENT_CELL_BITS = 7
};

/* Runs `step(size)` with the usual sizes as constants, so that its copies are single moves. */
#define CRN_WITH_CONSTANT_SIZE(size, step) \
    do { \
        switch (size) { \
        case 1: \
            step(1); \
            break; \
        case 2: \
            step(2); \
            break; \
        case 3: \
            step(3); \
            break; \
        case 4: \
            step(4); \
            break; \
        case 8: \
            step(8); \
            break; \
        default: \
            step(size); \
        } \
    } while (0)

/* The length of the stretch that starts at a cell, and does not reach `end`. */
static inline size_t crn_stretch_length(const crn_view *view, size_t start, size_t end) {
    const size_t run = crn_view_run(view);
    size_t length = run - start % run;
    if (length > end - start)
        length = end - start;
    return length < CRN_LONGEST_STRETCH ? length : CRN_LONGEST_STRETCH;
}

CRN_INLINE void crn_copy_small(uint8_t *to, const uint8_t *from, size_t size) {
#define COPY(constant) memcpy(to, from, constant)
    CRN_WITH_CONSTANT_SIZE(size, COPY);
#undef COPY
}

CRN_INLINE bool crn_equal_small(const uint8_t *a, const uint8_t *b, size_t size) {
    bool equal = false;
#define COMPARE(constant) equal = memcmp(a, b, constant) == 0
    CRN_WITH_CONSTANT_SIZE(size, COMPARE);
#undef COMPARE
    return equal;
}

void crn_copy_column(uint8_t *to, size_t to_stride, const uint8_t *from, size_t from_stride, size_t size,
                     size_t count);

/* Where in a stretch some values were last seen, each plus one. Start from zeros. */
typedef struct crn_recent_cells {
    uint16_t places[1 << CRN_RECENT_CELL_BITS];
} crn_recent_cells;

/* An earlier cell whose `size` bytes are those of the one at `index`, or else `index`. */
CRN_INLINE size_t crn_recall_cell(crn_recent_cells *recent, const uint8_t *first, size_t stride, size_t size,
                                  size_t index) {
    const uint8_t *value = first + index * stride;
    uint64_t word = 0;
    crn_copy_small((uint8_t *)&word, value, size < sizeof word ? size : sizeof word);
    uint16_t *place = &recent->places[(word * 0x9E3779B97F4A7C15U) >> (64 - CRN_RECENT_CELL_BITS)];
    if (*place && crn_equal_small(first + (*place - 1U) * stride, value, size))
        return *place - 1U;
    *place = (uint16_t)(index + 1);
    return index;
}

/* Whether a value that is all zero bytes needs no callback, check or allocation to be saved or loaded. */
bool crn_is_plain_when_zero(const crn_node *node);

#endif
