#include "c_game.h"

#include <stb_ds.h>

CAIRN_TYPE(Spot)
    CAIRN_PROP(x)
    CAIRN_PROP(y)
CAIRN_END

CAIRN_TYPE(Loot)
    CAIRN_PROP(name)
CAIRN_END

CAIRN_TYPE(Hero)
    CAIRN_PROP(name)
    CAIRN_STRUCT(spot, Spot)
    CAIRN_LIST(bag, bag_count, CAIRN_OF_REF(Loot))
    CAIRN_WEAK(wielded, Loot)
    CAIRN_STB_MAP(skills, CAIRN_OF_VALUE, CAIRN_OF_VALUE)
CAIRN_END

float skill_of(Hero *hero, int32_t key) {
    return hmget(hero->skills, key);
}
