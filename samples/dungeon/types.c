/* All that Cairn knows of the game's structs. */
#include "game.h"

static const Creature default_creature = {.glyph = "?", .hp = 1, .max_hp = 1, .speed = ACTION_COST};

CAIRN_ENUM_TYPE(Colour)
    CAIRN_NAME(WHITE, .name = "White")
    CAIRN_NAME(RED, .name = "Red")
    CAIRN_NAME(GREEN, .name = "Green")
    CAIRN_NAME(YELLOW, .name = "Yellow")
    CAIRN_NAME(BLUE, .name = "Blue")
    CAIRN_NAME(MAGENTA, .name = "Magenta")
    CAIRN_NAME(CYAN, .name = "Cyan")
CAIRN_END

CAIRN_ENUM_TYPE(Terrain)
    CAIRN_NAME(ROCK, .name = "Rock")
    CAIRN_NAME(GROUND, .name = "Ground")
    CAIRN_NAME(MOSS, .name = "Moss")
CAIRN_END

CAIRN_ENUM_TYPE(ItemKind)
    CAIRN_NAME(TREASURE, .name = "Treasure")
    CAIRN_NAME(POTION, .name = "Potion")
    CAIRN_NAME(WEAPON, .name = "Weapon")
    CAIRN_NAME(ARMOUR, .name = "Armour")
CAIRN_END

CAIRN_TYPE(Point)
    CAIRN_PROP(x)
    CAIRN_PROP(y)
CAIRN_END

CAIRN_TYPE(Tile)
    CAIRN_ENUM(terrain, Terrain)
    CAIRN_PROP(seen)
CAIRN_END

CAIRN_TYPE(Item)
    CAIRN_PROP(name)
    CAIRN_PROP(glyph)
    CAIRN_ENUM(colour, Colour)
    CAIRN_ENUM(kind, ItemKind)
    CAIRN_PROP(power)
    CAIRN_STRUCT(at, Point)
CAIRN_END

/* What a creature has gained or lost is `always` saved. The rest follows its class in the data files. */
CAIRN_TYPE(Creature, .defaults = &default_creature)
    CAIRN_PROP(name)
    CAIRN_PROP(glyph)
    CAIRN_ENUM(colour, Colour)
    CAIRN_PROP(hp, .always = true)
    CAIRN_PROP(max_hp)
    CAIRN_PROP(attack)
    CAIRN_PROP(speed)
    CAIRN_PROP(energy)
    CAIRN_PROP(gold, .always = true)
    CAIRN_STRUCT(at, Point)
    CAIRN_WEAK(target, Creature)
    CAIRN_STB_ARRAY(items, CAIRN_OF_REF(Item), .always = true)
CAIRN_END

CAIRN_TYPE(Floor)
    CAIRN_PROP(name)
    CAIRN_ENUM(colour, Colour)
    CAIRN_PROP(rooms)
    CAIRN_PROP(creature_count)
    CAIRN_PROP(item_count)
    CAIRN_STRUCT(stairs, Point)
    CAIRN_STB_ARRAY(creatures, CAIRN_OF_REF(Creature))
    CAIRN_REF(guardian, Creature)
    CAIRN_STB_ARRAY(items, CAIRN_OF_REF(Item))
CAIRN_END

CAIRN_TYPE(Zone)
    CAIRN_REF(hero, Creature)
    CAIRN_STRUCT(entrance, Point)
    CAIRN_STB_ARRAY(floors, CAIRN_OF_REF(Floor))
CAIRN_END

CAIRN_TYPE(Stairs)
    CAIRN_STRUCT(at, Point)
    CAIRN_LINK(to)
CAIRN_END

CAIRN_TYPE(Level)
    CAIRN_REF(floor, Floor)
    CAIRN_PROP(depth)
    CAIRN_REF(up, Stairs)
    CAIRN_REF(down, Stairs)
    CAIRN_STB_ARRAY(creatures, CAIRN_OF_REF(Creature))
    CAIRN_STB_ARRAY(items, CAIRN_OF_REF(Item))
    CAIRN_TILES(tiles, CAIRN_OF_STRUCT(Tile))
CAIRN_END

CAIRN_TYPE(World)
    CAIRN_REF(level, Level)
    CAIRN_PROP(random)
    CAIRN_PROP(turn)
    CAIRN_PROP(bot_is_climbing)
CAIRN_END

CAIRN_TYPE(Journal)
    CAIRN_PROP(deaths)
    CAIRN_PROP(kills)
    CAIRN_PROP(finds)
    CAIRN_PROP(descents)
    CAIRN_PROP(ascents)
    CAIRN_ARRAY(lines, CAIRN_OF_VALUE)
CAIRN_END
