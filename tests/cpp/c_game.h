/* A game as C has it. patches_test.cpp has the same game with containers. */
#ifndef TESTS_CPP_C_GAME_H
#define TESTS_CPP_C_GAME_H

#include <cairn/cairn.h>

CAIRN_BEGIN_C

typedef struct Spot {
    int32_t x, y;
} Spot;

typedef struct Loot {
    char name[12];
} Loot;

typedef struct Skill {
    int32_t key;
    float value;
} Skill;

typedef struct Hero {
    char *name;
    Spot spot;
    Loot **bag;
    int32_t bag_count;
    Loot *wielded;
    Skill *skills;
} Hero;

float skill_of(Hero *hero, int32_t key);

CAIRN_END_C

#endif
