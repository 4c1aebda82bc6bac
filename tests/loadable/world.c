#include "world.h"

#include <stb_ds.h>

CAIRN_TYPE(Item)
    CAIRN_PROP(id)
    CAIRN_PROP(name)
CAIRN_END

CAIRN_TYPE(Pack)
    CAIRN_STRUCT(label, Item)
    CAIRN_LIST(items, count, CAIRN_OF_STRUCT(Item))
CAIRN_END

CAIRN_TYPE(Dragon)
    CAIRN_BASE(monster, Monster)
    CAIRN_ARRAY(hoard, CAIRN_OF_STRUCT(Item))
CAIRN_END

static cairn_type type_of_monster(const void *object) {
    return ((const Monster *)object)->is_dragon ? CAIRN_TYPE_OF(Dragon) : CAIRN_TYPE_OF(Monster);
}

static bool trades(const cairn_scope *scope) {
    return ((const Monster *)scope->owner)->is_trader;
}

static bool robs(const cairn_scope *scope) {
    return !trades(scope);
}

CAIRN_TYPE(Monster, .real_type = type_of_monster)
    CAIRN_PROP(is_dragon)
    CAIRN_PROP(id)
    CAIRN_REF(next, Monster)
    CAIRN_WEAK(target, Monster)
    CAIRN_WEAK(wish, Item)
    CAIRN_INNER(watched)
    CAIRN_PROP(form)
    CAIRN_STRUCT(gear.pack, Pack, .name = "pack", .tag = CAIRN_IS(form, PACKED))
    CAIRN_STRUCT(gear.weapon, Item, .name = "weapon", .tag = CAIRN_IS(form, ARMED))
    CAIRN_PROP(is_trader)
    CAIRN_STRUCT(goods.wares, Pack, .name = "wares", .when = trades)
    CAIRN_STRUCT(goods.loot, Pack, .name = "loot", .when = robs)
    CAIRN_SUBTYPE(Dragon)
CAIRN_END

static bool has_no_giver(const void *object) {
    return !((const Quest *)object)->giver;
}

CAIRN_TYPE(Quest, .vacant = has_no_giver)
    CAIRN_WEAK(giver, Monster)
    CAIRN_REF(reward, Item)
    CAIRN_STRUCT(supplies, Pack)
CAIRN_END

CAIRN_TYPE(Grudge)
    CAIRN_REF(trophy, Item)
    CAIRN_STRUCT(token, Item)
CAIRN_END

CAIRN_TYPE(Cell)
    CAIRN_PROP(ground)
    CAIRN_WEAK(occupant, Monster)
CAIRN_END

CAIRN_TYPE(World)
    CAIRN_STB_ARRAY(monsters, CAIRN_OF_REF(Monster))
    CAIRN_ARRAY(quests, CAIRN_OF_STRUCT(Quest))
    CAIRN_LIST(shelves, shelf_count, CAIRN_OF_STRUCT(Pack))
    CAIRN_STB_MAP(grudges, CAIRN_OF_WEAK(Monster), CAIRN_OF_STRUCT(Grudge))
    CAIRN_STB_MAP(prices, CAIRN_OF_WEAK(Item), CAIRN_OF_VALUE)
    CAIRN_STB_MAP(pets, CAIRN_OF_REF(Monster), CAIRN_OF_VALUE)
    CAIRN_TILES(cells, CAIRN_OF_STRUCT(Cell))
CAIRN_END

bool keeps_object(void *user, cairn_type type, const void *object) {
    const save_filter *filter = user;
    return type == CAIRN_TYPE_OF(Item) || !filter->divisor || ((const Monster *)object)->id % filter->divisor;
}

bool keeps_property(void *user, cairn_type type, const char *property) {
    const save_filter *filter = user;
    (void)type;
    return !filter->property || strcmp(property, filter->property) != 0;
}
