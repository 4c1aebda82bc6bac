/* A small game of two modules that point at each other. It needs no test framework. */
#ifndef TESTS_STORAGE_GAME_H
#define TESTS_STORAGE_GAME_H

#include <cairn/cairn.h>

typedef struct Hero Hero;

typedef struct Monster {
    char *name;
    int hp;
    Hero *prey;
} Monster;

struct Hero {
    int gold;
    int hp;
    Monster *foe;
};

#define WORLD_TILES 256

typedef struct World {
    int turn;
    Monster *boss;
    uint8_t tiles[WORLD_TILES];
} World;

CAIRN_DECLARE(Monster);
CAIRN_DECLARE(Hero);
CAIRN_DECLARE(World);

typedef struct small_game {
    Hero *hero;
    World world;
} small_game;

#define ROOTS_OF(game) CAIRN_ROOTS(CAIRN_ROOT(Hero, (game).hero), CAIRN_IN_PLACE(World, (game).world))

/* Makes every part of the state a function of `turn`, allocating as a load would if the game is empty. */
bool play_to(cairn_context *context, small_game *game, int turn);

/* The turn that the whole game is at, or -1 if its parts disagree. */
int turn_of(const small_game *game);

#endif
