/* A shop-keeping game: bitfields, unions whose tag is a bitfield, and containers of an stb_ds that has its
 * own allocator and hash function. */
#include <stdio.h>
#include <string.h>

#include "games/game.h"

/* Blocks start after a header, so mixing these with malloc and free is caught. */
static void *tagged_reallocate(void *block, size_t size) {
    max_align_t *header = realloc(block ? (max_align_t *)block - 1 : NULL, sizeof *header + size);
    if (!header)
        abort();
    return header + 1;
}

static void tagged_free(void *block) {
    free(block ? (max_align_t *)block - 1 : NULL);
}

#define STBDS_REALLOC(context, block, size) tagged_reallocate(block, size)
#define STBDS_FREE(context, block) tagged_free(block)
#if SIZE_MAX > UINT32_MAX
#define STBDS_SIPHASH_2_4
#endif
#ifndef __clang_analyzer__ /* which cannot follow a struct that is hashed as bytes */
#define STB_DS_IMPLEMENTATION
#endif
#include <stb_ds.h>

typedef enum Sort {
    ROCK,
    SWORD,
    AXE,
    SCROLL,
    BAG,
    SORTS
} Sort;

typedef struct Thing {
    unsigned sort : 3;
    unsigned cursed : 1;
    signed int enchantment : 5;
    unsigned erosion : 2;
    bool known : 1;
    unsigned age : 20;
    union {
        struct Weapon {
            int16_t dice;
            int16_t sides;
        } weapon;
        char *label;
        struct Thing **contents;
    } as;
} Thing;

typedef struct Weapon Weapon;

typedef struct Spot {
    int16_t x;
    int16_t y;
} Spot;

typedef struct Shop {
    struct {
        Spot key;
        Thing *value;
    } * floor;
    struct {
        char *key;
        int value;
    } * debts;
    uint64_t dice;
} Shop;

static Shop *shop;

CAIRN_ENUM_TYPE(Sort)
    CAIRN_NAME(ROCK)
    CAIRN_NAME(SWORD)
    CAIRN_NAME(AXE)
    CAIRN_NAME(SCROLL)
    CAIRN_NAME(BAG)
CAIRN_END

CAIRN_TYPE(Weapon)
    CAIRN_PROP(dice)
    CAIRN_PROP(sides)
CAIRN_END

CAIRN_TYPE(Thing)
    CAIRN_ENUM_BITS(sort, Sort)
    CAIRN_BITS(cursed)
    CAIRN_BITS(enchantment)
    CAIRN_BITS(erosion)
    CAIRN_BITS(known)
    CAIRN_BITS(age)
    CAIRN_STRUCT(as.weapon, Weapon, .tag = CAIRN_IS(sort, SWORD, AXE))
    CAIRN_PROP(as.label, .tag = CAIRN_IS(sort, SCROLL))
    CAIRN_STB_ARRAY(as.contents, CAIRN_OF_REF(Thing), .tag = CAIRN_IS(sort, BAG))
CAIRN_END

CAIRN_TYPE(Spot)
    CAIRN_PROP(x)
    CAIRN_PROP(y)
CAIRN_END

CAIRN_TYPE(Shop)
    CAIRN_STB_MAP(floor, CAIRN_OF_STRUCT(Spot), CAIRN_OF_REF(Thing))
    CAIRN_STB_STRING_MAP(debts, CAIRN_OF_VALUE)
    CAIRN_PROP(dice)
CAIRN_END

static cairn_root roots(void) {
    static cairn_root root;
    root = CAIRN_ROOT(Shop, shop);
    return cairn_roots(&root, 1);
}

static unsigned roll(size_t limit) {
    return game_roll(&shop->dice, limit);
}

static Thing *new_thing(void) {
    Thing *thing = game_zeroed(1, sizeof *thing);
    thing->sort = roll(SORTS);
    thing->cursed = !roll(5);
    thing->enchantment = (int)roll(32) - 16;
    if (thing->sort == SWORD || thing->sort == AXE) {
        thing->as.weapon.dice = (int16_t)(1 + roll(3));
        thing->as.weapon.sides = (int16_t)(4 + roll(8));
    } else if (thing->sort == SCROLL) {
        thing->as.label = game_zeroed(16, 1);
        (void)snprintf(thing->as.label, 16, "ZELGO %u", roll(1000));
    }
    return thing;
}

static void free_thing(Thing *thing) {
    if (thing->sort == SCROLL)
        free(thing->as.label);
    for (ptrdiff_t i = 0; thing->sort == BAG && i < arrlen(thing->as.contents); i++)
        free_thing(thing->as.contents[i]);
    if (thing->sort == BAG)
        arrfree(thing->as.contents);
    free(thing);
}

/* Which entry a deletion moves, and so which one is picked later, depends on the map's order. */
static void sell_something(void) {
    char customer[16];
    (void)snprintf(customer, sizeof customer, "guest %u", roll(40));
    const size_t index = roll(hmlenu(shop->floor));
    const Spot spot = shop->floor[index].key;
    Thing *thing = shop->floor[index].value;
    const int debt = shget(shop->debts, customer) + 20 + thing->enchantment;
    if (debt > 60)
        (void)shdel(shop->debts, customer);
    else
        shput(shop->debts, customer, debt);
    (void)hmdel(shop->floor, spot);
    free_thing(thing);
}

static void play(unsigned turns) {
    for (; turns; turns--) {
        Spot spot = {(int16_t)((int)roll(12) - 6), 0};
        spot.y = (int16_t)((int)roll(12) - 6);
        Thing *there = hmget(shop->floor, spot);
        if (there && there->sort != BAG) {
            there->age += 4099;
            there->erosion++;
            there->known = !there->cursed;
        } else {
            Thing *thing = new_thing();
            if (there)
                arrput(there->as.contents, thing);
            else
                hmput(shop->floor, spot, thing);
        }
        if (!roll(4))
            sell_something();
    }
}

static void start(void) {
    shop = game_zeroed(1, sizeof *shop);
    shop->dice = 1987;
    sh_new_strdup(shop->debts);
    shdefault(shop->debts, -5);
}

static uint64_t mix_thing(uint64_t sum, const Thing *thing) {
    const int bits[] = {thing->sort,    thing->cursed, thing->enchantment,
                        thing->erosion, thing->known,  thing->age};
    for (size_t i = 0; i < sizeof bits / sizeof *bits; i++)
        sum = game_mix(sum, (uint64_t)bits[i]);
    if (thing->sort == SWORD || thing->sort == AXE)
        sum = game_mix(game_mix(sum, (uint64_t)thing->as.weapon.dice), (uint64_t)thing->as.weapon.sides);
    for (ptrdiff_t i = 0; thing->sort == BAG && i < arrlen(thing->as.contents); i++)
        sum = mix_thing(sum, thing->as.contents[i]);
    return game_mix_text(sum, thing->sort == SCROLL ? thing->as.label : NULL);
}

static uint64_t digest(void) {
    uint64_t sum = shop->dice;
    for (ptrdiff_t i = 0; i < hmlen(shop->floor); i++) {
        const Spot spot = shop->floor[i].key;
        sum = mix_thing(game_mix(game_mix(sum, (uint64_t)spot.x), (uint64_t)spot.y), shop->floor[i].value);
    }
    for (ptrdiff_t i = 0; i < shlen(shop->debts); i++)
        sum = game_mix(game_mix_text(sum, shop->debts[i].key), (uint64_t)shop->debts[i].value);
    return sum;
}

static void free_state(void) {
    for (ptrdiff_t i = 0; i < hmlen(shop->floor); i++)
        free_thing(shop->floor[i].value);
    hmfree(shop->floor);
    shfree(shop->debts);
    free(shop);
    shop = NULL;
}

const test_game the_game = {start, play, digest, free_state, roots};
