/* What game.h cannot say about its structs. cairn-describe adds the rest, and writes types.c. */
#include "game.h"

static const Creature default_creature = {.glyph = "?", .hp = 1, .max_hp = 1, .speed = ACTION_COST};

CAIRN_EVERY(char[], CAIRN_OF_VALUE)
CAIRN_EVERY(Item **, CAIRN_OF_STB_ARRAY(CAIRN_OF_REF(Item)))
CAIRN_EVERY(Creature **, CAIRN_OF_STB_ARRAY(CAIRN_OF_REF(Creature)))
CAIRN_EVERY(Floor **, CAIRN_OF_STB_ARRAY(CAIRN_OF_REF(Floor)))
CAIRN_EVERY(const Creature *, CAIRN_OF_REF(Creature))
CAIRN_EVERY(Terrain *, CAIRN_OF_STB_ARRAY(CAIRN_OF_STRUCT(Terrain)))
CAIRN_EVERY(Floor *, CAIRN_OF_REF(Floor))
CAIRN_EVERY(Level *, CAIRN_OF_REF(Level))
CAIRN_EVERY(Stairs *, CAIRN_OF_REF(Stairs))

/* What a creature has gained or lost is `always` saved. The rest follows its class in the data files. */
CAIRN_TYPE(Creature, .defaults = &default_creature)
    CAIRN_PROP(hp, .always = true)
    CAIRN_PROP(gold, .always = true)
    CAIRN_STB_ARRAY(items, CAIRN_OF_REF(Item), .always = true)
    CAIRN_WEAK(target, Creature)
    CAIRN_REST
CAIRN_END

/* A tile is saved by its terrain's name, since the rows depend on which mods are on. */
CAIRN_TABLE(terrains, Terrain, terrains, terrain_count, name)

CAIRN_TYPE(Tile)
    CAIRN_INDEX(terrain, terrains)
    CAIRN_REST
CAIRN_END

CAIRN_TYPE(Level)
    CAIRN_TILES(tiles, CAIRN_OF_STRUCT(Tile))
    CAIRN_REST
CAIRN_END

/* The data files spell these as words. */
CAIRN_ENUM_TYPE(Colour)
    CAIRN_NAME(WHITE, .name = "White")
    CAIRN_NAME(RED, .name = "Red")
    CAIRN_NAME(GREEN, .name = "Green")
    CAIRN_NAME(YELLOW, .name = "Yellow")
    CAIRN_NAME(BLUE, .name = "Blue")
    CAIRN_NAME(MAGENTA, .name = "Magenta")
    CAIRN_NAME(CYAN, .name = "Cyan")
    CAIRN_REST
CAIRN_END

CAIRN_ENUM_TYPE(ItemKind)
    CAIRN_NAME(TREASURE, .name = "Treasure")
    CAIRN_NAME(POTION, .name = "Potion")
    CAIRN_NAME(WEAPON, .name = "Weapon")
    CAIRN_NAME(ARMOUR, .name = "Armour")
    CAIRN_REST
CAIRN_END
