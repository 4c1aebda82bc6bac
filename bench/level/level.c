#include "level/level.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

static char *copy_text(const char *text) {
    const size_t size = strlen(text) + 1;
    return memcpy(allocate(size), text, size);
}

typedef struct Generator {
    uint64_t state;
    Recipe recipe;
    Level *level;
} Generator;

static bool changes(Generator *dice) {
    return draw(&dice->state, 10) < 3 || dice->recipe.changes_everything;
}

static void maybe(Generator *dice, int32_t *value, int32_t lowest, int32_t range) {
    if (changes(dice))
        *value = lowest + draw(&dice->state, range);
}

static void maybe_fraction(Generator *dice, float *value, int32_t lowest, int32_t range, float divisor) {
    if (changes(dice))
        *value = (float)(lowest + draw(&dice->state, range)) / divisor;
}

static char *draw_name(Generator *dice, const char *usual, const char *const stems[4]) {
    char name[256];
    if (!changes(dice) && !dice->recipe.long_names)
        return copy_text(usual);
    const char *stem = stems[draw(&dice->state, 4)];
    (void)snprintf(name, sizeof name, "%s_%0*d", stem, dice->recipe.long_names ? 200 : 1,
                   draw(&dice->state, 10000));
    return copy_text(name);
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
    const int32_t width = 4 + draw(&dice->state, 9);
    const int32_t height = 4 + draw(&dice->state, 9);
    const int32_t x0 = left + 8 - draw(&dice->state, width < 8 ? width : 8);
    const int32_t y0 = top + 8 - draw(&dice->state, height < 8 ? height : 8);
    const uint8_t seen = (uint8_t)draw(&dice->state, 2);
    const uint8_t light = (uint8_t)(64 * draw(&dice->state, 4));
    for (int32_t y = y0; y < y0 + height && y < top + 16; y++)
        for (int32_t x = x0; x < x0 + width && x < left + 16; x++)
            set_tile(dice->level, x, y,
                     (Tile){2, seen, light,
                            (uint8_t)(draw(&dice->state, 8) == 0 ? 1 + draw(&dice->state, 3) : 0)});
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
    creature->pos.x = draw(&dice->state, dice->level->width);
    creature->pos.y = draw(&dice->state, dice->level->height);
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
    Creature *owner = item->owner = dice->level->creatures[draw(&dice->state, dice->level->creature_count)];
    Item **items = realloc(owner->items, ((size_t)owner->item_count + 1) * sizeof(Item *));
    if (!items)
        abort();
    owner->items = items;
    owner->items[owner->item_count++] = item;
}

Level *generate_level(Recipe recipe) {
    const size_t tile_count = (size_t)recipe.side * (size_t)recipe.side;
    const int32_t creature_count = recipe.objects / 3;
    Level *level = allocate(sizeof *level);
    *level = (Level){copy_text("TestLevel"),
                     recipe.side,
                     recipe.side,
                     3,
                     creature_count,
                     allocate(tile_count * sizeof(Tile)),
                     allocate_zeroed((size_t)creature_count, sizeof(Creature *))};
    Generator dice = {42, recipe, level};
    for (size_t i = 0; i < tile_count; i++)
        level->tiles[i] = (Tile){1, 0, 0, 0};
    for (int32_t top = 0; top < recipe.side; top += 16)
        for (int32_t left = 0; left < recipe.side; left += 16)
            dig_room(&dice, left, top);
    for (size_t i = 0; recipe.noisy_tiles && i < tile_count * sizeof(Tile); i++)
        ((uint8_t *)level->tiles)[i] = (uint8_t)draw(&dice.state, 256);
    for (int32_t i = 0; i < creature_count; i++)
        level->creatures[i] = draw_creature(&dice);
    for (int32_t i = 0; i < creature_count; i++)
        if (changes(&dice))
            level->creatures[i]->target = level->creatures[draw(&dice.state, creature_count)];
    for (int32_t i = creature_count; creature_count && i < recipe.objects; i++)
        draw_item(&dice);
    return level;
}

void free_level(void *game) {
    Level *level = game;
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

static uint64_t hash_tiles(const Level *level) {
    return mix_bytes(0, level->tiles, (size_t)level->width * (size_t)level->height * sizeof(Tile));
}

#define MIX_MEMBER(type, name) MIX(object->name)

static uint64_t digest_item(const Item *object, const Creature *owner, uint64_t digest) {
    MIX_TEXT(object->name)
    MIX(object->kind)
    ITEM_NUMBERS(MIX_MEMBER)
    return digest + (object->owner == owner);
}

uint64_t digest_level(const void *game) {
    const Level *level = game;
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

/* The sides of S, M and L are in no proportion to their objects, so each size has a generator. */
static Level *generate_scaled(Recipe usual, size_t objects) {
    Recipe recipe = {.side = usual.side, .objects = (int32_t)objects};
    while ((int64_t)recipe.side * recipe.side * usual.objects <
           (int64_t)usual.side * usual.side * recipe.objects)
        recipe.side++;
    return generate_level(recipe);
}

static void *generate_small(size_t objects) {
    return generate_scaled((Recipe){.side = 50, .objects = 45}, objects);
}

static void *generate_medium(size_t objects) {
    return generate_scaled((Recipe){.side = 256, .objects = 10000}, objects);
}

static void *generate_large(size_t objects) {
    return generate_scaled((Recipe){.side = 1024, .objects = 1000000}, objects);
}

#define ANY_LEVEL \
    .peers_of = "level", .digest = digest_level, .release = free_level, .type = cairn_type_of_Level

BENCH_WORKLOAD(small, .name = "S", .about = "a level of 50 x 50 tiles and 45 objects", .size = 45,
               .rounds = 101, .batch = 50, .generate = generate_small, ANY_LEVEL)
BENCH_WORKLOAD(medium, .name = "M", .about = "a level of 256 x 256 tiles and 10,000 objects", .size = 10000,
               .rounds = 31, .batch = 1, .generate = generate_medium, ANY_LEVEL)
BENCH_WORKLOAD(large, .name = "L", .about = "a level of 1024 x 1024 tiles and 1,000,000 objects",
               .size = 1000000, .rounds = 5, .generate = generate_large, ANY_LEVEL)
