/* A game with pointers into every sort of place that can stop being saved. */
#ifndef TESTS_LOADABLE_WORLD_H
#define TESTS_LOADABLE_WORLD_H

#include "support/support.h"

enum {
    SLOTS = 3,
    SHELVES = 3,
    CELLS = 4
};

enum {
    BARE,
    PACKED,
    ARMED
};

typedef struct Item {
    int id;
    char *name;
} Item;

typedef struct Pack {
    Item label;
    Item *items;
    size_t count;
} Pack;

typedef struct Monster {
    bool is_dragon;
    int id;
    struct Monster *next, *target;
    Item *wish;
    int *watched;
    int form;
    union {
        Pack pack;
        Item weapon;
    } gear;
    bool is_trader;
    union {
        Pack wares, loot;
    } goods;
} Monster;

typedef struct Dragon {
    Monster monster;
    Item hoard[2];
} Dragon;

/* It is vacant when it has nobody. */
typedef struct Quest {
    Monster *giver;
    Item *reward;
    Pack supplies;
} Quest;

typedef struct Grudge {
    Item *trophy;
    Item token;
} Grudge;

typedef struct Cell {
    uint8_t ground;
    Monster *occupant;
} Cell;

typedef struct World {
    Monster **monsters;
    Quest quests[SLOTS];
    Pack shelves[SHELVES];
    int shelf_count;
    struct {
        Monster *key;
        Grudge value;
    } * grudges;
    struct {
        Item *key;
        int value;
    } * prices;
    struct {
        Monster *key;
        int value;
    } * pets;
    Cell cells[1][CELLS];
} World;

CAIRN_DECLARE(Item);
CAIRN_DECLARE(Monster);
CAIRN_DECLARE(World);

/* What a save leaves out: monsters whose id is a multiple of a number, and one property of any type. */
typedef struct save_filter {
    int divisor;
    const char *property;
} save_filter;

bool keeps_object(void *user, cairn_type type, const void *object);
bool keeps_property(void *user, cairn_type type, const char *property);

/* transcript.c: all that should survive such a save, worked out without Cairn. The caller frees it. */
char *transcript_of(const World *world, save_filter filter);

#endif
