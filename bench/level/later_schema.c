/* The same structs as a later version of the game might describe them: reordered, renamed and widened, with
 * other defaults. */
#include "level/level.h"

typedef Level LaterLevel;
typedef Creature LaterCreature;
typedef Item LaterItem;

CAIRN_TYPE(LaterItem, .name = "Thing", .was = "Item", .defaults = &(const Item){.name = "thing", .count = 2})
    CAIRN_REF(owner, LaterCreature, .name = "holder", .was = "owner")
    CAIRN_PROP(durability)
    CAIRN_PROP(weight)
    CAIRN_PROP(charges, .wide = true)
    CAIRN_PROP(value, .name = "price", .was = "value")
    CAIRN_PROP(count)
    CAIRN_PROP(kind)
    CAIRN_PROP(name)
CAIRN_END

#define DESCRIBE_MEMBER(type, name) CAIRN_PROP(name)

CAIRN_TYPE(LaterCreature, .name = "Creature")
    CAIRN_LIST(items, item_count, CAIRN_OF_REF(LaterItem))
    CAIRN_REF(target, LaterCreature)
    CAIRN_REF(level, LaterLevel)
    CAIRN_STRUCT(pos, Point, .name = "position", .was = "pos")
    CAIRN_ENUM(state, State)
    CREATURE_NUMBERS(DESCRIBE_MEMBER)
    CAIRN_PROP(name)
CAIRN_END

CAIRN_TYPE(LaterLevel, .name = "Level")
    CAIRN_LIST(creatures, creature_count, CAIRN_OF_REF(LaterCreature))
    CAIRN_GRID(tiles, width, height, CAIRN_OF_STRUCT(Tile))
    CAIRN_PROP(depth)
    CAIRN_PROP(height)
    CAIRN_PROP(width)
    CAIRN_PROP(name)
CAIRN_END
