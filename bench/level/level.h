/* A level of 32-bit members: tiles, creatures that point at the level and at each other, and items
 * that point at their owners. Three properties in ten differ from their defaults. */
#ifndef BENCH_LEVEL_LEVEL_H
#define BENCH_LEVEL_LEVEL_H

#include "bench.h"

CAIRN_BEGIN_C

typedef struct Tile {
    uint8_t terrain, flags, light, variant;
} Tile;

typedef struct Point {
    int32_t x, y;
} Point;

/* The plain values, listed once for the structs, the descriptions, the digest and each engine. */
/* clang-format off */
#define CREATURE_NUMBERS(X) \
    X(int32_t, hp) X(int32_t, max_hp) X(int32_t, rank) X(int32_t, xp) X(int32_t, strength) \
    X(int32_t, dexterity) X(int32_t, sight) X(uint32_t, flags) X(float, speed) X(float, evasion)
#define ITEM_NUMBERS(X) \
    X(int32_t, count) X(int32_t, value) X(int32_t, charges) X(float, weight) X(float, durability)
/* clang-format on */
#define DECLARE_MEMBER(type, name) type name;

typedef struct Item {
    char *name;
    int32_t kind;
    ITEM_NUMBERS(DECLARE_MEMBER)
    struct Creature *owner;
} Item;

typedef struct Creature {
    char *name;
    CREATURE_NUMBERS(DECLARE_MEMBER)
    int32_t state;
    Point pos;
    int32_t item_count;
    struct Level *level;
    struct Creature *target;
    Item **items;
} Creature;

typedef struct Level {
    char *name;
    int32_t width, height, depth;
    int32_t creature_count;
    Tile *tiles;
    Creature **creatures;
} Level;

CAIRN_DECLARE(Level);
CAIRN_DECLARE(LaterLevel);

typedef struct Recipe {
    int32_t side;
    int32_t objects;
    bool changes_everything;
    bool long_names;
    bool noisy_tiles;
} Recipe;

Level *generate_level(Recipe recipe);
void free_level(void *game);

/* Covers every value, and where each pointer leads. */
uint64_t digest_level(const void *game);

/* For each creature, the index of its target or -1. The caller frees it. */
int32_t *index_targets(const Level *level);

CAIRN_END_C

#endif
