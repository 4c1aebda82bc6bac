/* A roguelike's levels, each beside the player's map of it. A level has separately allocated rows of wide
 * cells. Every cell owns three bytes of flags, and a few have a monster or a heap of treasure. */
#ifndef BENCH_CAVES_CAVES_H
#define BENCH_CAVES_CAVES_H

#include "bench.h"

CAIRN_BEGIN_C

enum {
    FLAG_BYTES = 3,
    TREASURE_TYPE_COUNT = 400
};

typedef struct TreasureType {
    char name[16];
} TreasureType;

extern TreasureType treasure_types[TREASURE_TYPE_COUNT];

typedef struct Treasure {
    struct Treasure *under;
    const TreasureType *type;
    int16_t plus;
    uint8_t number;
} Treasure;

typedef struct CaveCell {
    uint8_t feature;
    uint8_t *flags;
    int glow;
    int16_t monster;
    Treasure *heap;
} CaveCell;

typedef struct Cavern {
    struct Cavern *next;
    int columns, rows;
    CaveCell **cells;
} Cavern;

/* The values that every cell has. Each fits in a byte. */
#define CELL_PLANES(X) X(feature) X(flags[0]) X(flags[1]) X(flags[2]) X(glow)

/* All zero, with every cell's flags allocated. */
Cavern *new_cavern(int columns, int rows);

CAIRN_END_C

#endif
