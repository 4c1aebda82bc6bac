/* A game with a mod, and the same game without it. */
#include <stdlib.h>

#include "evolve/builds.h"

EVOLVE_SUITE(unknown);

enum {
    IDLE,
    HUNT,
    CHARMED
};
enum {
    FIRE,
    ICE
};

typedef struct Spell Spell;
typedef struct ModCreature ModCreature;
typedef struct {
    int x, y, z;
} ModPoint;
typedef struct {
    uint8_t terrain, moisture;
    Spell *trap;
} ModTile;
typedef struct {
    uint8_t light;
    int16_t heat;
} ModGlow;
struct Spell {
    int power;
    Spell *next;
    ModCreature *summoned, *caster;
    ModPoint *aim;
};
struct ModCreature {
    int hp, mana, state;
    ModPoint pos;
    Spell *spell;
    ModCreature *rival;
};
typedef struct {
    int count, steps, width, height;
    ModCreature **creatures;
    ModPoint *trail, corners[2], wards[2];
    ModTile *tiles;
    ModGlow glow[2][3];
} ModLevel;

static const ModCreature mod_creature = {.hp = 10, .mana = 5};
static const ModGlow mod_glow = {.heat = 20};

CAIRN_ENUM_TYPE(ModState, .name = "State")
    CAIRN_NAME(IDLE)
    CAIRN_NAME(HUNT)
    CAIRN_NAME(CHARMED)
CAIRN_END
CAIRN_ENUM_TYPE(State)
    CAIRN_NAME(IDLE)
    CAIRN_NAME(HUNT)
CAIRN_END
CAIRN_ENUM_TYPE(Element)
    CAIRN_NAME(FIRE)
    CAIRN_NAME(ICE)
CAIRN_END

CAIRN_TYPE(ModPoint, .name = "Point")
    CAIRN_PROP(z)
    CAIRN_PROP(x)
    CAIRN_PROP(y)
CAIRN_END
CAIRN_TYPE(Spell)
    CAIRN_PROP(power)
    CAIRN_REF(next, Spell)
    CAIRN_REF(summoned, ModCreature)
    CAIRN_WEAK(caster, ModCreature)
    CAIRN_WEAK(aim, ModPoint)
CAIRN_END
CAIRN_TYPE(ModTile, .name = "Tile")
    CAIRN_PROP(moisture)
    CAIRN_PROP(terrain)
    CAIRN_REF(trap, Spell)
CAIRN_END
CAIRN_TYPE(ModGlow, .name = "Glow", .defaults = &mod_glow)
    CAIRN_PROP(light)
    CAIRN_PROP(heat)
CAIRN_END
CAIRN_TYPE(ModCreature, .name = "Creature", .defaults = &mod_creature)
    CAIRN_PROP(mana)
    CAIRN_PROP(hp)
    CAIRN_ENUM(state, ModState)
    CAIRN_STRUCT(pos, ModPoint)
    CAIRN_REF(spell, Spell)
    CAIRN_WEAK(rival, ModCreature)
CAIRN_END
CAIRN_TYPE(ModLevel, .name = "Level")
    CAIRN_LIST(creatures, count, CAIRN_OF_REF(ModCreature))
    CAIRN_LIST(trail, steps, CAIRN_OF_STRUCT(ModPoint))
    CAIRN_ARRAY(corners, CAIRN_OF_STRUCT(ModPoint))
    CAIRN_ENUM_ARRAY(wards, Element, CAIRN_OF_STRUCT(ModPoint))
    CAIRN_GRID(tiles, width, height, CAIRN_OF_STRUCT(ModTile))
    CAIRN_TILES(glow, CAIRN_OF_STRUCT(ModGlow))
CAIRN_END

typedef struct {
    int x, y;
} Point;
typedef struct {
    uint8_t terrain;
} Tile;
typedef struct {
    uint8_t light;
} Glow;
typedef struct Creature {
    int hp, state;
    Point pos;
    struct Creature *rival;
} Creature;
typedef struct {
    int count, steps, width, height;
    Creature **creatures;
    Point *trail, corners[2], wards[2];
    Tile *tiles;
    Glow glow[2][3];
} Level;

CAIRN_TYPE(Point)
    CAIRN_PROP(x)
    CAIRN_PROP(y)
CAIRN_END
CAIRN_TYPE(Tile)
    CAIRN_PROP(terrain)
CAIRN_END
CAIRN_TYPE(Glow)
    CAIRN_PROP(light)
CAIRN_END
CAIRN_TYPE(Creature)
    CAIRN_PROP(hp)
    CAIRN_ENUM(state, State)
    CAIRN_STRUCT(pos, Point)
    CAIRN_WEAK(rival, Creature)
CAIRN_END
CAIRN_TYPE(Level)
    CAIRN_LIST(creatures, count, CAIRN_OF_REF(Creature))
    CAIRN_LIST(trail, steps, CAIRN_OF_STRUCT(Point))
    CAIRN_ARRAY(corners, CAIRN_OF_STRUCT(Point))
    CAIRN_ENUM_ARRAY(wards, Element, CAIRN_OF_STRUCT(Point))
    CAIRN_GRID(tiles, width, height, CAIRN_OF_STRUCT(Tile))
    CAIRN_TILES(glow, CAIRN_OF_STRUCT(Glow))
CAIRN_END

typedef struct {
    int hp;
} Stoic;
CAIRN_TYPE(Stoic, .name = "Creature")
    CAIRN_PROP(hp)
    CAIRN_RETIRED("spell")
CAIRN_END

/* Only a spell reaches the imp, and only a root of the mod's reaches the book. */
static ModCreature wizard, goblin, imp;
static ModPoint trail[3] = {{1, 2, 3}, {4, 5, 0}, {0, 0, 9}};
static Spell echo = {.power = 2, .summoned = &imp, .caster = &goblin, .aim = &trail[2]};
static Spell bolt = {.power = 1, .next = &echo, .caster = &wizard};
static Spell snare = {.power = 3, .next = &snare};
static Spell book = {.power = 4, .next = &bolt};
static ModCreature wizard = {.hp = 7, .mana = 77, .pos = {1, 2, 3}, .spell = &bolt};
static ModCreature goblin = {.hp = 10, .mana = 0, .state = HUNT, .rival = &imp};
static ModCreature imp = {.hp = 3, .mana = 5, .state = CHARMED, .pos = {0, 0, 8}, .rival = &wizard};
static ModLevel modded = {2,
                          3,
                          2,
                          2,
                          (ModCreature *[]){&wizard, &goblin},
                          trail,
                          .corners = {[1] = {0, 0, 6}},
                          .wards = {[ICE] = {0, 0, 4}},
                          .tiles = (ModTile[]){{1, 0, NULL}, {2, 9, NULL}, {0, 0, &snare}, {3, 1, NULL}},
                          .glow = {[1][2] = {0, -5}}};
static ModLevel *mod_level = &modded;
static Spell *mod_book = &book;

#define MOD_ROOTS(level, book) \
    CAIRN_ROOTS(CAIRN_NAMED_ROOT("level", ModLevel, level), CAIRN_NAMED_ROOT("book", Spell, book))
#define PLAIN_ROOT(level) CAIRN_NAMED_ROOT("level", Level, level)

static cairn_context *plain;
static Level *level;
static ModLevel *again;
static Spell *book_again;

static cairn_buffer modded_save(cairn_format format) {
    return save_as(format, new_build(NULL), MOD_ROOTS(mod_level, mod_book));
}

static void turn_mod_off(void) {
    plain = new_build(NULL);
    ASSERT_OK(load_saved(plain, modded_save(CAIRN_FORMAT_BINARY), PLAIN_ROOT(level), NULL));
}

static cairn_buffer plain_save(void) {
    return save_as(CAIRN_FORMAT_TEXT, plain, PLAIN_ROOT(level));
}

static void turn_mod_on(cairn_buffer saved) {
    ASSERT_OK(load_saved(new_build(NULL), saved, MOD_ROOTS(again, book_again), NULL));
}

static void assert_nothing_lost(void) {
    cr_assert_eq(
        cairn_compare(new_build(NULL), MOD_ROOTS(mod_level, mod_book), MOD_ROOTS(again, book_again), &error),
        CAIRN_EQUAL, "%s", error.message);
}

Test(unknown, saving_without_a_mod_loses_nothing_however_often) {
    for (cairn_format format = CAIRN_FORMAT_TEXT; format <= CAIRN_FORMAT_BINARY; format++) {
        cairn_buffer saved = modded_save(format);
        for (int round = 0; round < 3; round++) {
            const cairn_buffer before = saved;
            plain = new_build(NULL);
            ASSERT_OK(load_saved(plain, saved, PLAIN_ROOT(level), NULL));
            cr_assert_null(level->creatures[1]->rival);
            saved = save_as(format, plain, PLAIN_ROOT(level));
            cr_assert(round == 0 ||
                      (saved.size == before.size && memcmp(saved.data, before.data, saved.size) == 0));
            turn_mod_on(saved);
            assert_nothing_lost();
        }
    }
    cr_assert_eq(warning_count, 0, "%s", warnings[0].message);
}

Test(unknown, the_games_changes_and_the_mods_data_meet) {
    turn_mod_off();
    Creature born = {.hp = 1};
    level->creatures = (Creature *[]){&born, level->creatures[1], level->creatures[0]};
    level->count = 3;
    level->creatures[2]->pos.x = 50;
    level->creatures[1]->rival = &born;
    level->tiles[1].terrain = 8;
    turn_mod_on(plain_save());
    cr_assert_eq(again->creatures[0]->mana, 5, "a new creature has the mod's default");
    cr_assert_eq(again->creatures[1]->mana, 0);
    cr_assert_eq(again->creatures[1]->rival, again->creatures[0]);
    cr_assert(again->creatures[2]->mana == 77 && again->creatures[2]->pos.x == 50 &&
              again->creatures[2]->pos.z == 3);
    cr_assert(again->tiles[1].terrain == 8 && again->tiles[1].moisture == 9);
    cr_assert_eq(book_again->next->next->summoned->rival, again->creatures[2]);
}

Test(unknown, references_to_what_the_game_dropped_become_null) {
    turn_mod_off();
    level->count = 1;
    level->steps = 2;
    turn_mod_on(plain_save());
    const Spell *second = again->creatures[0]->spell->next;
    cr_assert_eq(second->power, 2);
    cr_assert_null(second->caster);
    cr_assert_null(second->aim);
}

Test(unknown, it_follows_an_object_into_another_package) {
    turn_mod_off();
    Level *first = level;
    ASSERT_OK(load_saved(plain, modded_save(CAIRN_FORMAT_BINARY), PLAIN_ROOT(level), NULL));
    level->creatures = (Creature *[]){level->creatures[0], first->creatures[0]};
    turn_mod_on(plain_save());
    cr_assert_neq(again->creatures[0]->spell, again->creatures[1]->spell);
    for (int i = 0; i < 2; i++) {
        cr_assert_eq(again->creatures[i]->mana, 77);
        cr_assert_eq(again->creatures[i]->spell->caster, again->creatures[i]);
        cr_assert_eq(again->creatures[i]->spell->next->summoned->state, CHARMED);
    }
}

Test(unknown, roots_survive_a_root_that_is_built_anew) {
    turn_mod_off();
    Level rebuilt = {0};
    cairn_forget(plain, level);
    level = &rebuilt;
    turn_mod_on(plain_save());
    cr_assert_eq(book_again->next->next->summoned->hp, 3);
    cr_assert_not(
        mentions(save_as(CAIRN_FORMAT_TEXT, plain, CAIRN_NAMED_ROOT("other", Level, level)), "book"));
    cairn_forget_all(plain);
    cr_assert_not(mentions(plain_save(), "book"));
}

Test(unknown, forgetting_an_object_or_loading_over_it_drops_its_data) {
    turn_mod_off();
    cairn_forget(plain, level->creatures[0]);
    cr_assert_not(mentions(plain_save(), "mana=77"));
    Level empty = {0};
    const cairn_buffer clean =
        save_as(CAIRN_FORMAT_TEXT, new_build(NULL), CAIRN_NAMED_IN_PLACE("level", Level, empty));
    ASSERT_OK(load_saved(plain, clean, CAIRN_NAMED_IN_PLACE("level", Level, *level), NULL));
    /* Only the highest serial, and so the closing hash, may tell of what went before. */
    const char *resaved = (const char *)plain_save().data;
    const char *expected = (const char *)clean.data;
    const size_t types_size = (size_t)(strstr(expected, "packageinfo") - expected);
    cr_assert_eq(strncmp(resaved, expected, types_size), 0);
    resaved = strchr(resaved + types_size, '\n');
    expected = strchr(expected + types_size, '\n');
    cr_assert_eq(strlen(resaved), strlen(expected));
    cr_assert_eq(strncmp(resaved, expected, (size_t)(strstr(expected, "\nend cairn") - expected)), 0);
}

Test(unknown, a_load_can_drop_or_reject_it) {
    const cairn_buffer saved = modded_save(CAIRN_FORMAT_TEXT);
    plain = new_build(NULL);
    ASSERT_FAILS(
        load_saved(plain, saved, PLAIN_ROOT(level), &(cairn_load_options){.unknown = CAIRN_UNKNOWN_REJECT}),
        CAIRN_ERROR_UNKNOWN, "book");
    ASSERT_OK(
        load_saved(plain, saved, PLAIN_ROOT(level), &(cairn_load_options){.unknown = CAIRN_UNKNOWN_DROP}));
    cr_assert_not(mentions(plain_save(), "mana"));
}

Test(unknown, a_retired_property_goes_with_all_that_only_it_reached) {
    Stoic *stoic = NULL;
    plain = new_build(NULL);
    ASSERT_OK(load_saved(plain,
                         save_as(CAIRN_FORMAT_TEXT, new_build(NULL), CAIRN_IN_PLACE(ModCreature, wizard)),
                         CAIRN_ROOT(Stoic, stoic), NULL));
    const cairn_buffer saved = save_as(CAIRN_FORMAT_TEXT, plain, CAIRN_ROOT(Stoic, stoic));
    cr_assert(mentions(saved, "mana=77"));
    cr_assert_not(mentions(saved, "spell:") || mentions(saved, "object Spell"));
}

Test(unknown, a_property_typed_into_a_save_is_still_there_after_the_next) {
    Creature *creature = NULL;
    plain = new_build(NULL);
    ASSERT_OK(load_saved(
        plain,
        text_of("cairn 1\ntype Creature\n hp: i32\n mod_mana: i32 = 0\nend\nroot creature=Creature_1\n"
                "object Creature_1 type=Creature\n mod_mana=77\nend\nend cairn 0000000000000000\n"),
        CAIRN_ROOT(Creature, creature), NULL));
    cr_assert(mentions(save_as(CAIRN_FORMAT_TEXT, plain, CAIRN_ROOT(Creature, creature)), "mod_mana=77"));
}

Test(unknown, quickloading_does_not_grow_memory) {
    static counting_heap heap;
    const cairn_buffer saved = modded_save(CAIRN_FORMAT_BINARY);
    long settled = 0;
    plain = new_build(&heap);
    for (int round = 0; round < 20; round++) {
        ASSERT_OK(cairn_load_memory(plain, saved.data, saved.size, PLAIN_ROOT(level),
                                    &(cairn_load_options){.free_old = true}, &error));
        settled = round == 2 ? heap.live : settled;
    }
    cr_assert_eq(heap.live, settled);
    ASSERT_OK(cairn_free(plain, PLAIN_ROOT(level), &error));
}

Test(unknown, each_allocation_may_fail) {
    const cairn_buffer saved = modded_save(CAIRN_FORMAT_BINARY);
    bool failed = true;
    for (size_t fail_at = 2; failed; fail_at++) {
        counting_heap heap = {.fail_at = fail_at};
        cairn_context *build =
            cairn_context_create(&(cairn_context_options){.allocator = counting_allocator(&heap)});
        cairn_buffer resaved = {0};
        const bool loaded = cairn_load_memory(build, saved.data, saved.size, PLAIN_ROOT(level), NULL, &error);
        cr_assert(loaded || (!level && error.code == CAIRN_ERROR_MEMORY), "%zu: %s", fail_at, error.message);
        const cairn_save_options binary = {.format = CAIRN_FORMAT_BINARY};
        if (loaded && !cairn_save_memory(build, &resaved, PLAIN_ROOT(level), &binary, &error)) {
            cr_assert_eq(error.code, CAIRN_ERROR_MEMORY, "%zu: %s", fail_at, error.message);
            ASSERT_OK(cairn_save_memory(build, &resaved, PLAIN_ROOT(level), &binary, &error));
        }
        failed = heap.calls >= fail_at;
        heap.fail_at = 0;
        if (loaded) {
            ASSERT_OK(cairn_load_memory(build, resaved.data, resaved.size, MOD_ROOTS(again, book_again), NULL,
                                        &error));
            cr_assert_eq(
                cairn_compare(build, MOD_ROOTS(mod_level, mod_book), MOD_ROOTS(again, book_again), &error),
                CAIRN_EQUAL, "%zu: %s", fail_at, error.message);
            ASSERT_OK(cairn_free(build, MOD_ROOTS(again, book_again), &error));
            ASSERT_OK(cairn_free(build, PLAIN_ROOT(level), &error));
        }
        cairn_buffer_free(&resaved);
        cairn_context_destroy(build);
        cr_assert_eq(heap.live, 0, "allocation %zu", fail_at);
    }
}
