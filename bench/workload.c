#include "workload.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static const Creature default_creature = {.name = "goblin",
                                          .hp = 10,
                                          .max_hp = 10,
                                          .rank = 1,
                                          .strength = 5,
                                          .dexterity = 5,
                                          .sight = 8,
                                          .speed = 1,
                                          .evasion = 0.05F};
static const Item default_item = {.name = "item", .count = 1, .weight = 1, .durability = 1};

enum {
    Idle,
    Wander,
    Hunt,
    Flee,
    Sleep
};
enum {
    Misc,
    Weapon,
    Armour,
    Potion,
    Scroll,
    Ring,
    Food,
    Gold
};

CAIRN_ENUM_TYPE(State)
    CAIRN_NAME(Idle)
    CAIRN_NAME(Wander)
    CAIRN_NAME(Hunt)
    CAIRN_NAME(Flee)
    CAIRN_NAME(Sleep)
CAIRN_END

CAIRN_ENUM_TYPE(Kind)
    CAIRN_NAME(Misc)
    CAIRN_NAME(Weapon)
    CAIRN_NAME(Armour)
    CAIRN_NAME(Potion)
    CAIRN_NAME(Scroll)
    CAIRN_NAME(Ring)
    CAIRN_NAME(Food)
    CAIRN_NAME(Gold)
CAIRN_END

#define DESCRIBE_MEMBER(type, name) CAIRN_PROP(name)

CAIRN_TYPE(Tile)
    CAIRN_PROP(terrain)
    CAIRN_PROP(flags)
    CAIRN_PROP(light)
    CAIRN_PROP(variant)
CAIRN_END

CAIRN_TYPE(Point)
    CAIRN_PROP(x)
    CAIRN_PROP(y)
CAIRN_END

CAIRN_TYPE(Item, .defaults = &default_item)
    CAIRN_PROP(name)
    CAIRN_ENUM(kind, Kind)
    ITEM_NUMBERS(DESCRIBE_MEMBER)
    CAIRN_REF(owner, Creature)
CAIRN_END

CAIRN_TYPE(Creature, .defaults = &default_creature)
    CAIRN_PROP(name)
    CREATURE_NUMBERS(DESCRIBE_MEMBER)
    CAIRN_ENUM(state, State)
    CAIRN_STRUCT(pos, Point)
    CAIRN_REF(level, Level)
    CAIRN_REF(target, Creature)
    CAIRN_LIST(items, item_count, CAIRN_OF_REF(Item))
CAIRN_END

CAIRN_TYPE(Level)
    CAIRN_PROP(name)
    CAIRN_PROP(width)
    CAIRN_PROP(height)
    CAIRN_PROP(depth)
    CAIRN_GRID(tiles, width, height, CAIRN_OF_STRUCT(Tile))
    CAIRN_LIST(creatures, creature_count, CAIRN_OF_REF(Creature))
CAIRN_END

static void *checked(void *block) {
    if (!block) {
        (void)fputs("out of memory\n", stderr);
        exit(1);
    }
    return block;
}

void *allocate(size_t size) {
    return checked(malloc(size ? size : 1));
}

typedef struct Generator {
    uint64_t state;
    Recipe recipe;
    Level *level;
} Generator;

/* splitmix64, reduced to below `limit`. */
static int32_t draw(Generator *dice, int32_t limit) {
    uint64_t mixed = dice->state += 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9U;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EBU;
    return (int32_t)((mixed ^ mixed >> 31) % (uint64_t)limit);
}

static bool changes(Generator *dice) {
    return draw(dice, 10) < 3 || dice->recipe.changes_everything;
}

static void maybe(Generator *dice, int32_t *value, int32_t lowest, int32_t range) {
    if (changes(dice))
        *value = lowest + draw(dice, range);
}

static void maybe_fraction(Generator *dice, float *value, int32_t lowest, int32_t range, float divisor) {
    if (changes(dice))
        *value = (float)(lowest + draw(dice, range)) / divisor;
}

static char *draw_name(Generator *dice, const char *usual, const char *const stems[4]) {
    char name[256];
    if (!changes(dice) && !dice->recipe.long_names)
        return checked(strdup(usual));
    const char *stem = stems[draw(dice, 4)];
    (void)snprintf(name, sizeof name, "%s_%0*d", stem, dice->recipe.long_names ? 200 : 1, draw(dice, 10000));
    return checked(strdup(name));
}

static void set_tile(const Level *level, int32_t x, int32_t y, Tile tile) {
    if (x < level->width && y < level->height)
        level->tiles[y * level->width + x] = tile;
}

static void dig_room(Generator *dice, int32_t left, int32_t top) {
    for (int32_t k = 0; k < 16; k++) {
        set_tile(dice->level, left + k, top + 8, (Tile){3, 0, 0, 0});
        set_tile(dice->level, left + 8, top + k, (Tile){3, 0, 0, 0});
    }
    const int32_t width = 4 + draw(dice, 9);
    const int32_t height = 4 + draw(dice, 9);
    const int32_t x0 = left + 8 - draw(dice, width < 8 ? width : 8);
    const int32_t y0 = top + 8 - draw(dice, height < 8 ? height : 8);
    const uint8_t seen = (uint8_t)draw(dice, 2);
    const uint8_t light = (uint8_t)(64 * draw(dice, 4));
    for (int32_t y = y0; y < y0 + height && y < top + 16; y++)
        for (int32_t x = x0; x < x0 + width && x < left + 16; x++)
            set_tile(dice->level, x, y,
                     (Tile){2, seen, light, (uint8_t)(draw(dice, 8) == 0 ? 1 + draw(dice, 3) : 0)});
}

static Creature *draw_creature(Generator *dice) {
    static const char *const stems[] = {"orc", "kobold", "skeleton", "cave_troll"};
    Creature *creature = allocate(sizeof *creature);
    int32_t flags = 0;
    *creature = default_creature;
    creature->name = draw_name(dice, default_creature.name, stems);
    maybe(dice, &creature->hp, 11, 190);
    maybe(dice, &creature->max_hp, 11, 190);
    maybe(dice, &creature->rank, 2, 29);
    maybe(dice, &creature->xp, 1, 100000);
    maybe(dice, &creature->strength, 6, 20);
    maybe(dice, &creature->dexterity, 6, 20);
    maybe(dice, &creature->sight, 9, 8);
    maybe(dice, &flags, 1, 65535);
    maybe_fraction(dice, &creature->speed, 101, 200, 100);
    maybe_fraction(dice, &creature->evasion, 0, 1 << 24, 1 << 24);
    maybe(dice, &creature->state, 1, 4);
    creature->flags = (uint32_t)flags;
    creature->pos.x = draw(dice, dice->level->width);
    creature->pos.y = draw(dice, dice->level->height);
    creature->level = dice->level;
    return creature;
}

static void draw_item(Generator *dice) {
    static const char *const stems[] = {"sword", "potion", "scroll", "chain_mail"};
    Item *item = allocate(sizeof *item);
    *item = default_item;
    item->name = draw_name(dice, default_item.name, stems);
    maybe(dice, &item->kind, 1, 7);
    maybe(dice, &item->count, 2, 98);
    maybe(dice, &item->value, 1, 5000);
    maybe(dice, &item->charges, 1, 20);
    maybe_fraction(dice, &item->weight, 101, 2000, 100);
    maybe_fraction(dice, &item->durability, 0, 1 << 24, 1 << 24);
    Creature *owner = item->owner = dice->level->creatures[draw(dice, dice->level->creature_count)];
    owner->items = checked(realloc(owner->items, ((size_t)owner->item_count + 1) * sizeof(Item *)));
    owner->items[owner->item_count++] = item;
}

Level *generate_level(Recipe recipe) {
    const size_t tile_count = (size_t)recipe.side * (size_t)recipe.side;
    const int32_t creature_count = recipe.objects / 3;
    Level *level = allocate(sizeof *level);
    *level = (Level){checked(strdup("TestLevel")),
                     recipe.side,
                     recipe.side,
                     3,
                     creature_count,
                     allocate(tile_count * sizeof(Tile)),
                     checked(calloc((size_t)creature_count, sizeof(Creature *)))};
    Generator dice = {42, recipe, level};
    for (size_t i = 0; i < tile_count; i++)
        level->tiles[i] = (Tile){1, 0, 0, 0};
    for (int32_t top = 0; top < recipe.side; top += 16)
        for (int32_t left = 0; left < recipe.side; left += 16)
            dig_room(&dice, left, top);
    for (size_t i = 0; recipe.noisy_tiles && i < tile_count * sizeof(Tile); i++)
        ((uint8_t *)level->tiles)[i] = (uint8_t)draw(&dice, 256);
    for (int32_t i = 0; i < creature_count; i++)
        level->creatures[i] = draw_creature(&dice);
    for (int32_t i = 0; i < creature_count; i++)
        if (changes(&dice))
            level->creatures[i]->target = level->creatures[draw(&dice, creature_count)];
    for (int32_t i = creature_count; creature_count && i < recipe.objects; i++)
        draw_item(&dice);
    return level;
}

void free_level(Level *level) {
    for (int32_t c = 0; c < level->creature_count; c++) {
        Creature *creature = level->creatures[c];
        for (int32_t i = 0; i < creature->item_count; i++) {
            free(creature->items[i]->name);
            free(creature->items[i]);
        }
        free(creature->items);
        free(creature->name);
        free(creature);
    }
    free(level->creatures);
    free(level->tiles);
    free(level->name);
    free(level);
}

uint64_t hash_tiles(const Level *level) {
    return XXH3_64bits(level->tiles, (size_t)level->width * (size_t)level->height * sizeof(Tile));
}

#define MIX(value) digest = XXH3_64bits_withSeed(&(value), sizeof(value), digest);
#define MIX_TEXT(text) digest = XXH3_64bits_withSeed(text, strlen(text), digest);
#define MIX_MEMBER(type, name) MIX(object->name)

static uint64_t digest_item(const Item *object, const Creature *owner, uint64_t digest) {
    MIX_TEXT(object->name)
    MIX(object->kind)
    ITEM_NUMBERS(MIX_MEMBER)
    return digest + (object->owner == owner);
}

uint64_t digest_level(const Level *level) {
    uint64_t digest = hash_tiles(level) + (uint64_t)level->depth;
    MIX_TEXT(level->name)
    for (int32_t c = 0; c < level->creature_count; c++) {
        const Creature *object = level->creatures[c];
        MIX_TEXT(object->name)
        CREATURE_NUMBERS(MIX_MEMBER)
        MIX(object->state)
        MIX(object->pos)
        digest += object->level == level;
        if (object->target)
            MIX(object->target->pos)
        for (int32_t i = 0; i < object->item_count; i++)
            digest = digest_item(object->items[i], object, digest);
    }
    return digest;
}

typedef struct Place {
    uintptr_t address;
    int32_t index;
} Place;

static int compare_places(const void *a, const void *b) {
    return (((const Place *)a)->address > ((const Place *)b)->address) -
           (((const Place *)a)->address < ((const Place *)b)->address);
}

int32_t *index_targets(const Level *level) {
    const size_t count = (size_t)level->creature_count;
    Place *places = allocate(count * sizeof *places);
    int32_t *indices = allocate(count * sizeof *indices);
    for (size_t i = 0; i < count; i++)
        places[i] = (Place){(uintptr_t)level->creatures[i], (int32_t)i};
    qsort(places, count, sizeof *places, compare_places);
    for (size_t i = 0; i < count; i++) {
        const Place *target = bsearch(&(Place){(uintptr_t)level->creatures[i]->target, 0}, places, count,
                                      sizeof *places, compare_places);
        indices[i] = target ? target->index : -1;
    }
    free(places);
    return indices;
}
