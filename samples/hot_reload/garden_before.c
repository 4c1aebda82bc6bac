/* A game module as it was first written. */
#include <stdio.h>

#include "module.h"

typedef struct Plant {
    short height;
} Plant;

typedef struct Garden {
    int day;
    Plant plants[3];
    Plant *watered;
} Garden;

CAIRN_TYPE(Plant)
    CAIRN_PROP(height)
CAIRN_END

CAIRN_TYPE(Garden)
    CAIRN_PROP(day)
    CAIRN_ARRAY(plants, CAIRN_OF_STRUCT(Plant))
    CAIRN_REF(watered, Plant)
CAIRN_END

static Garden garden;

static cairn_root root(void) {
    return CAIRN_IN_PLACE(Garden, garden);
}

static void play_turn(void) {
    garden.watered = &garden.plants[++garden.day % 2];
    garden.watered->height++;
    printf("day %d: plant %d is %d high\n", garden.day, (int)(garden.watered - garden.plants),
           garden.watered->height);
}

const game_module exported_module = {"garden", root, play_turn};
