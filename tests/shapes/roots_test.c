/* Globals as roots, loading in place, and the options of a save and a load. */
#include "shapes/harness.h"

SUITE(roots);

typedef struct Creature {
    struct Creature *leader;
    struct Creature *next;
    char *name;
    const char *sprite;
    int hp;
    int poison;
} Creature;

static char events[32];

static void note(char event) {
    events[strlen(events)] = event;
}

static bool validate_creature(const void *object, cairn_error *failure) {
    const Creature *creature = object;
    note('v');
    return !creature->leader || creature->leader->hp >= 0 || cairn_refuse(failure, "its leader is dead");
}

static void wake_creature(void *object, void *user) {
    note('p');
    if (user)
        ((Creature *)object)->sprite = user;
}

CAIRN_TYPE(Creature, .defaults = &(const Creature){.sprite = "default.png", .hp = 10},
           .validate = validate_creature, .post_load = wake_creature)
    CAIRN_REF(leader, Creature)
    CAIRN_REF(next, Creature)
    CAIRN_PROP(name)
    CAIRN_SKIP(sprite)
    CAIRN_PROP(hp)
    CAIRN_PROP(poison)
CAIRN_END

static Creature player;
static Creature *monsters;
static Creature *quickslots[2];
static char *epitaph;
static uint64_t seed;

CAIRN_GLOBAL(quickslots, CAIRN_OF_ARRAY(CAIRN_OF_REF(Creature)))
CAIRN_GLOBAL(epitaph, CAIRN_OF_VALUE)
CAIRN_GLOBAL(seed, CAIRN_OF_VALUE)

#define PLAYER CAIRN_IN_PLACE(Creature, player)
#define GAME \
    CAIRN_ROOTS(CAIRN_ROOT(Creature, monsters), PLAYER, \
                CAIRN_ROOTS(CAIRN_GLOBAL_ROOT(quickslots), CAIRN_GLOBAL_ROOT(epitaph)), \
                CAIRN_GLOBAL_ROOT(seed))

static void start_game(void) {
    player = (Creature){.name = strdup("Ada"), .sprite = "ada.png", .hp = 10};
    monsters = NEW(Creature, {.leader = &player, .hp = 3});
    monsters->next = NEW(Creature, {.leader = monsters, .name = strdup("imp"), .hp = 4});
    quickslots[0] = &player;
    quickslots[1] = monsters->next;
    epitaph = strdup("none yet");
    seed = UINT64_MAX - 1;
}

static void check_game(void) {
    cr_assert(strcmp(player.name, "Ada") == 0 && player.hp == 10 && strcmp(player.sprite, "ada.png") == 0);
    cr_assert(monsters->leader == &player && monsters->next->leader == monsters && monsters->next->hp == 4);
    cr_assert(quickslots[0] == &player && quickslots[1] == monsters->next && seed == UINT64_MAX - 1);
    cr_assert_str_eq(epitaph, "none yet");
}

static void end_game(void) {
    ASSERT_OK(cairn_free(context, GAME, &error));
    cr_assert(!monsters && !player.name && !quickslots[0] && !epitaph && !seed);
}

static const cairn_format formats[] = {
    CAIRN_FORMAT_BINARY,
    CAIRN_FORMAT_TEXT,
#ifdef CAIRN_WITH_JANSSON
    CAIRN_FORMAT_JSON,
#endif
};

Test(roots, globals_load_in_place_and_are_targets_like_heap_objects) {
    for (size_t i = 0; i < COUNT(formats); i++) {
        start_game();
        cairn_buffer saved = saved_as(GAME, formats[i]);
        end_game();
        ASSERT_OK(load_buffer(saved, GAME, NULL));
        check_game();
        cr_assert_str_eq(monsters->sprite, "default.png");
        end_game();
        cairn_buffer_free(&saved);
    }
}

typedef struct Level {
    Creature hero;
    Creature *pack;
} Level;

CAIRN_TYPE(Level)
    CAIRN_STRUCT(hero, Creature)
    CAIRN_REF(pack, Creature)
CAIRN_END

static void build_level(void *object) {
    Level *it = object;
    it->hero.hp = 7;
    it->pack = NEW(Creature, {.leader = &it->hero});
    it->pack->next = NEW(Creature, {.leader = it->pack});
}

static void check_level(void *object) {
    const Level *it = object;
    memset(events, 0, sizeof events);
    cr_assert(it->pack->leader == &it->hero && it->hero.hp == 7 && it->pack->next->leader == it->pack);
}

Test(roots, one_property_points_at_the_player_or_at_the_heap) {
    EXERCISE(Level, build_level, check_level, "pack.leader.hp", "7", "8");
}

Test(roots, failing_each_allocation_leaves_every_global_alone) {
    start_game();
    cairn_buffer saved = saved_as(GAME, CAIRN_FORMAT_BINARY);
    const Creature *before = monsters;
    counting_heap heap = {0};
    const cairn_allocator allocator = counting_allocator(&heap);
    for (heap.fail_at = 1;
         !load_buffer(saved, GAME, &(cairn_load_options){.allocator = &allocator, .free_old = true});
         heap.fail_at++) {
        cr_assert(error.code == CAIRN_ERROR_MEMORY && heap.live == 0 && monsters == before);
        check_game();
        heap.calls = 0;
    }
    cr_assert_eq(heap.fail_at, 6);
    check_game();
    end_game();
    cairn_buffer_free(&saved);
}

Test(roots, a_replace_resets_what_the_file_omits_and_a_patch_leaves_it) {
    start_game();
    cairn_buffer saved = saved_as(GAME, CAIRN_FORMAT_TEXT);
    cr_assert_null(strstr((char *)saved.data, "poison="));
    player.poison = 5;
    player.name[0] = 'E';
    Creature *pet = player.next = NEW(Creature, {.leader = &player, .hp = 2});
    ASSERT_OK(load_buffer(saved, GAME, &(cairn_load_options){.mode = CAIRN_LOAD_PATCH, .free_old = true}));
    check_game();
    cr_assert(player.poison == 5 && player.next == pet && pet->hp == 2);
    ASSERT_OK(load_buffer(saved, GAME, &(cairn_load_options){.free_old = true}));
    check_game();
    cr_assert(player.poison == 0 && !player.next);
    end_game();
    cairn_buffer_free(&saved);
}

Test(roots, a_patch_leaves_whole_each_root_that_the_file_lacks) {
    start_game();
    Creature *const first = monsters;
    const char *const name = player.name;
    Creature *pet = player.next = NEW(Creature, {.leader = &player, .hp = 2});
    ASSERT_OK(transfer(
        CAIRN_GLOBAL_ROOT(epitaph), NULL, GAME,
        &(cairn_load_options){.mode = CAIRN_LOAD_PATCH, .default_missing_roots = true, .free_old = true}));
    cr_assert(player.name == name && player.next == pet && pet->hp == 2 && monsters == first);
    check_game();
    end_game();
}

Test(roots, a_bound_object_is_loaded_at_its_live_address) {
    start_game();
    Creature *imp = monsters->next;
    ASSERT_OK(cairn_set_name(context, CAIRN_TYPE_OF(Creature), imp, "Imp", &error));
    cairn_buffer saved = saved_as(GAME, CAIRN_FORMAT_BINARY);
    imp->hp = 0;
    imp->sprite = "imp.png";
    cairn_binding binding = {"Imp", CAIRN_TYPE_OF(Creature), imp};
    const cairn_load_options options = {.bindings = &binding, .binding_count = 1, .free_old = true};
    ASSERT_OK(load_buffer(saved, GAME, &options));
    check_game();
    cr_assert(monsters->next == imp && strcmp(imp->sprite, "imp.png") == 0 && strcmp(imp->name, "imp") == 0);
    binding.object = "Ump";
    ASSERT_FAILS(load_buffer(saved, GAME, &options), CAIRN_ERROR_NOT_FOUND, "no object \"Ump\" to bind");
    binding.object = "player";
    ASSERT_FAILS(load_buffer(saved, GAME, &options), CAIRN_ERROR_CONFLICT, "two places");
    binding.object = "seed";
    ASSERT_FAILS(load_buffer(saved, GAME, &options), CAIRN_ERROR_TYPE, "not a Creature");
    check_game();
    end_game();
    cairn_buffer_free(&saved);
}

static bool refuse_weak_players(void *user, cairn_error *failure) {
    (void)user;
    note('V');
    return player.hp >= 10 || cairn_refuse(failure, "only %d hp", player.hp);
}

static void dispose_of_old_game(void *user) {
    (void)user;
    note('D');
    cr_assert_eq(player.poison, 99);
    free(monsters->next->name);
    free(monsters->next);
    free(monsters);
    free(player.name);
    free(epitaph);
}

Test(roots, validators_then_disposal_then_post_load_callbacks_run) {
    start_game();
    cairn_buffer saved = saved_as(GAME, CAIRN_FORMAT_BINARY);
    player.poison = 99;
    ASSERT_OK(load_buffer(saved, GAME,
                          &(cairn_load_options){.validate = refuse_weak_players,
                                                .dispose = dispose_of_old_game,
                                                .user = "ada.png"}));
    cr_assert_str_eq(events, "vvvVDppp");
    cr_assert(player.poison == 0 && strcmp(monsters->sprite, "ada.png") == 0);
    check_game();
    end_game();
    cairn_buffer_free(&saved);
}

Test(roots, a_refusal_by_a_validator_undoes_the_load) {
    start_game();
    const Creature *before = monsters;
    const int hit_points[] = {-1, 9};
    const char *const messages[] = {"its leader is dead", "only 9 hp"};
    for (size_t i = 0; i < 2; i++) {
        player.hp = hit_points[i];
        cairn_buffer saved = saved_as(GAME, CAIRN_FORMAT_BINARY);
        player.hp = 10;
        ASSERT_FAILS(load_buffer(saved, GAME,
                                 &(cairn_load_options){.validate = refuse_weak_players,
                                                       .dispose = dispose_of_old_game}),
                     CAIRN_ERROR_REFUSED, messages[i]);
        cr_assert(monsters == before && !strpbrk(events, "Dp"));
        check_game();
        cairn_buffer_free(&saved);
    }
    end_game();
}

Test(roots, some_roots_can_be_saved_or_loaded_alone) {
    start_game();
    cairn_buffer all = saved_as(GAME, CAIRN_FORMAT_BINARY);
    cairn_buffer some = saved_as(CAIRN_ROOTS(PLAYER, CAIRN_GLOBAL_ROOT(seed)), CAIRN_FORMAT_BINARY);
    ASSERT_FAILS(load_buffer(some, GAME, NULL), CAIRN_ERROR_NOT_FOUND, "no root \"monsters\"");
    seed = 0;
    ASSERT_OK(
        load_buffer(all, CAIRN_GLOBAL_ROOT(seed), &(cairn_load_options){.unknown = CAIRN_UNKNOWN_DROP}));
    check_game();
    ASSERT_OK(
        load_buffer(some, GAME, &(cairn_load_options){.default_missing_roots = true, .free_old = true}));
    cr_assert(monsters->hp == 10 && !monsters->next && !epitaph && !quickslots[0] && seed == UINT64_MAX - 1);
    end_game();
    cairn_buffer_free(&all);
    cairn_buffer_free(&some);
}

Test(roots, a_pointer_root_can_aim_inside_another_root) {
    Level *level = NEW(Level, {.pack = NULL});
    Creature *hero = &level->hero;
    build_level(level);
    const cairn_root roots = CAIRN_ROOTS(CAIRN_ROOT(Creature, hero), CAIRN_ROOT(Level, level));
    ASSERT_OK(transfer(roots, NULL, roots, &(cairn_load_options){.free_old = true}));
    check_level(level);
    cr_assert_eq(hero, &level->hero);
    ASSERT_OK(cairn_free(context, roots, &error));
}

static bool is_not_an_imp(void *user, cairn_type type, const void *object) {
    (void)user;
    return type != CAIRN_TYPE_OF(Creature) || !((const Creature *)object)->name;
}

static bool is_not_called(void *user, cairn_type type, const char *property) {
    (void)type;
    return strcmp(property, user) != 0;
}

Test(roots, a_filter_leaves_out_objects_and_properties) {
    start_game();
    const cairn_save_options filter = {
        .keep_object = is_not_an_imp, .keep_property = is_not_called, .user = "hp"};
    ASSERT_OK(transfer(GAME, &filter, GAME, &(cairn_load_options){.free_old = true}));
    cr_assert(!monsters->next && !quickslots[1] && monsters->hp == 10 && monsters->leader == &player);
    cr_assert_str_eq(player.name, "Ada");
    end_game();
}

typedef struct Log {
    int *lines;
    int count;
    int cells[1][2];
} Log;

CAIRN_TYPE(Log)
    CAIRN_LIST(lines, count, CAIRN_OF_VALUE)
    CAIRN_PROP(count)
    CAIRN_TILES(cells, CAIRN_OF_VALUE)
CAIRN_END

Test(roots, a_filter_cannot_part_a_list_from_its_count) {
    Log log = {(int[]){1}, 1, {{2, 3}}};
    cairn_save_options filter = {.keep_property = is_not_called, .user = "lines"};
    ASSERT_FAILS(save_over_file(CAIRN_IN_PLACE(Log, log), &filter), CAIRN_ERROR_ARGUMENT,
                 "keeps Log.count, which cannot be loaded without lines");
    filter.user = "count";
    ASSERT_FAILS(save_over_file(CAIRN_IN_PLACE(Log, log), &filter), CAIRN_ERROR_ARGUMENT, "keeps Log.lines");
    filter.user = "cells";
    ASSERT_OK(transfer(CAIRN_IN_PLACE(Log, log), &filter, CAIRN_IN_PLACE(Log, log), NULL));
    cr_assert(log.lines[0] == 1 && log.cells[0][1] == 0);
    free(log.lines);
}

Test(roots, compare_names_the_first_difference) {
    start_game();
    Creature *copy = NULL;
    ASSERT_OK(cairn_clone(context, CAIRN_ROOT(Creature, monsters), CAIRN_ROOT(Creature, copy), &error));
    copy->next->sprite = "skipped";
    cr_assert_eq(cairn_compare(context, CAIRN_ROOT(Creature, monsters), CAIRN_ROOT(Creature, copy), NULL),
                 CAIRN_EQUAL);
    copy->next->poison = 1;
    cr_assert_eq(cairn_compare(context, CAIRN_ROOT(Creature, monsters), CAIRN_ROOT(Creature, copy), &error),
                 CAIRN_DIFFERENT);
    cr_assert_not_null(strstr(error.path, "poison"), "%s", error.message);
    ASSERT_OK(cairn_free(context, CAIRN_ROOT(Creature, copy), &error));
    end_game();
}
