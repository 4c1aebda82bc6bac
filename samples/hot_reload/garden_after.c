/* The same module after an edit: members are added, moved, renamed and widened. */
#include <stdio.h>

#include "module.h"

typedef struct Plant {
    int leaves;
    double centimetres;
} Plant;

typedef struct Garden {
    Plant *watered;
    Plant plants[3];
    long long day;
} Garden;

static const Plant seedling = {.leaves = 2};

CAIRN_TYPE(Plant, .defaults = &seedling)
    CAIRN_PROP(leaves)
    CAIRN_PROP(centimetres, .was = "height")
CAIRN_END

CAIRN_TYPE(Garden)
    CAIRN_REF(watered, Plant)
    CAIRN_ARRAY(plants, CAIRN_OF_STRUCT(Plant))
    CAIRN_PROP(day)
CAIRN_END

static Garden garden;

static cairn_root root(void) {
    return CAIRN_IN_PLACE(Garden, garden);
}

static void play_turn(void) {
    Plant *plant = garden.watered ? garden.watered : &garden.plants[0];
    plant->centimetres += 0.5;
    plant->leaves++;
    printf("day %lld: plant %d is %.1f cm high and has %d leaves\n", ++garden.day,
           (int)(plant - garden.plants), plant->centimetres, plant->leaves);
}

const game_module exported_module = {"garden", root, play_turn};
