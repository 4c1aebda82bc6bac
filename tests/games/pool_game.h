/* A roguelike in the old manner: global roots, a pool of monsters, data tables, and a grid with a block for
 * each row, whose cells own an array of flags and a pile of items. */
#ifndef TESTS_GAMES_POOL_GAME_H
#define TESTS_GAMES_POOL_GAME_H

#include <cairn/cairn.h>

CAIRN_BEGIN_C

#define POOL_CELL_FLAG_BYTES 3

typedef struct PoolRace {
    const char *name;
    int hp;
    int kills; /* changes in play */
} PoolRace;

typedef struct PoolKind {
    const char *name;
    int cost;
    bool identified; /* changes in play */
} PoolKind;

typedef struct PoolItem {
    const PoolKind *kind;
    struct PoolItem *next;
    struct PoolItem *previous;
    int number;
} PoolItem;

typedef struct PoolCell {
    uint8_t *flags;
    PoolItem *pile;
    int16_t light;
    uint8_t feature;
} PoolCell;

typedef struct PoolMonster {
    const PoolRace *race; /* NULL in a free slot */
    PoolCell *cell;
    struct PoolMonster *rival;
    int hp;
    uint32_t generation;
} PoolMonster;

typedef struct PoolCave {
    PoolCell **rows;
    PoolMonster *monsters;
    PoolCell **landmarks;
    int width;
    int height;
    uint32_t monster_slots;
    uint32_t landmark_count;
} PoolCave;

typedef struct PoolPlayer {
    PoolItem *pack;
    PoolMonster *target;
    int x;
    int y;
    int gold;
    char name[16];
} PoolPlayer;

extern PoolCave *pool_cave;
extern PoolPlayer pool_player;

/* Starts a game with about that many cells, and that many landmarks: pointers into the grid. There must be no
 * game in progress. */
void pool_game_generate(size_t cells, size_t interior_references, uint64_t seed);
void pool_game_play(unsigned turns);
uint64_t pool_game_digest(void);
/* Frees the game with free(), and leaves none in progress. */
void pool_game_free(void);
/* A group of all the game's globals. */
cairn_root pool_game_roots(void);

CAIRN_END_C

#endif
