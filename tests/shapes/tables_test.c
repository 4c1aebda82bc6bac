/* What is saved by name: entries of data tables, functions and globals. */
#include <stdio.h>

#include "shapes/harness.h"

SUITE(tables);

typedef struct Kind {
    const char *name;
    char *nickname;
    int weight;
    int tries;
    bool identified;
} Kind;

static Kind kinds[] = {
    {.name = "potion", .weight = 4}, {0}, {.name = "wand of \"death\"", .weight = 7}, {.name = "null"}};

typedef struct Ego {
    const struct Ego *next;
    int group;
    int level;
} Ego;

static const Ego slaying = {NULL, 2, 5};
static const Ego egos = {&slaying, 2, 1};

static const void *next_ego(const void *ego) {
    return ego ? ((const Ego *)ego)->next : &egos;
}

static const char *key_of_ego(const void *entry, char *scratch) {
    const Ego *ego = entry;
    (void)snprintf(scratch, CAIRN_TABLE_KEY_SIZE, "%d:%d", ego->group, ego->level);
    return scratch;
}

CAIRN_TABLE(kinds, Kind, kinds, COUNT(kinds), name)
CAIRN_CUSTOM_TABLE(egos, Ego, next_ego, key_of_ego)

typedef struct Keys {
    Kind *kinds[4];
    const Ego *ego;
} Keys;

CAIRN_TYPE(Keys)
    CAIRN_ARRAY(kinds, CAIRN_OF_KEY(kinds))
    CAIRN_KEY(ego, egos)
CAIRN_END

static void build_keys(void *object) {
    *(Keys *)object = (Keys){{&kinds[2], NULL, &kinds[0], &kinds[3]}, &slaying};
}

static void check_keys(void *object) {
    const Keys *it = object;
    cr_assert(it->kinds[0] == &kinds[2] && !it->kinds[1] && it->kinds[2] == &kinds[0]);
    cr_assert(it->kinds[3] == &kinds[3] && it->ego == &slaying);
}

Test(tables, a_pointer_into_an_array_or_a_list_is_saved_by_key) {
    EXERCISE(Keys, build_keys, check_keys, "kinds[2]", "potion", "null");
}

Test(tables, a_key_follows_its_entry_to_another_place) {
    Keys it = {{&kinds[0]}, NULL};
    cairn_buffer saved = saved_as(CAIRN_IN_PLACE(Keys, it), CAIRN_FORMAT_BINARY);
    kinds[1] = kinds[0];
    kinds[0].name = "potions";
    ASSERT_OK(load_buffer(saved, CAIRN_IN_PLACE(Keys, it), NULL));
    cr_assert_eq(it.kinds[0], &kinds[1]);
    kinds[1].name = NULL;
    ASSERT_FAILS(load_buffer(saved, CAIRN_IN_PLACE(Keys, it), NULL), CAIRN_ERROR_UNKNOWN,
                 "did you mean \"potions\"");
    ASSERT_FAILS(save_over_file(CAIRN_IN_PLACE(Keys, it), NULL), CAIRN_ERROR_POINTER,
                 "it.kinds[0]: it points at something that kinds does not list");
    cairn_buffer_free(&saved);
}

typedef struct Knowledge {
    int turn;
} Knowledge;

CAIRN_TYPE(Kind)
    CAIRN_PROP(nickname)
    CAIRN_PROP(tries)
    CAIRN_PROP(identified)
CAIRN_END

CAIRN_TYPE(Knowledge)
    CAIRN_PROP(turn)
    CAIRN_TABLE_STATE(kinds, kinds, Kind)
CAIRN_END

static void build_knowledge(void *object) {
    ((Knowledge *)object)->turn = 3;
    kinds[0].identified = true;
    kinds[2].nickname = strdup("ouch");
    kinds[2].tries = 2;
}

static void check_knowledge(void *object) {
    cr_assert(((Knowledge *)object)->turn == 3 && kinds[0].identified && !kinds[2].identified);
    cr_assert(kinds[2].tries == 2 && strcmp(kinds[2].nickname, "ouch") == 0 && !kinds[3].tries);
    cr_assert(kinds[0].weight == 4 && kinds[2].weight == 7);
}

Test(tables, the_mutable_members_of_a_table_are_saved_by_key) {
    EXERCISE(Knowledge, build_knowledge, check_knowledge, "kinds[potion].identified", "true", "false", true);
}

Test(tables, what_the_last_game_learned_does_not_leak_into_a_loaded_one) {
    Knowledge it = {0};
    cairn_buffer fresh = saved_as(CAIRN_IN_PLACE(Knowledge, it), CAIRN_FORMAT_TEXT);
    build_knowledge(&it);
    ASSERT_OK(load_buffer(fresh, CAIRN_IN_PLACE(Knowledge, it), &(cairn_load_options){.free_old = true}));
    cr_assert(!it.turn && !kinds[0].identified && !kinds[2].nickname && kinds[2].weight == 7);
    cairn_buffer_free(&fresh);
}

static int calls;

static void chase(void) {
    calls += 1;
}

static void flee(void) {
    calls += 10;
}

static void format_disk(void) {
    calls += 100;
}

static const int run_frames[2] = {1, 2};
static const int die_frames[1] = {3};

typedef struct Brain {
    void (*think)(void);
    void (*pain[2])(void);
    const int *frames;
    cairn_type spawns;
} Brain;

CAIRN_SYMBOLS(behaviours, void (*)(void))
    CAIRN_ADDRESS(chase)
    CAIRN_ADDRESS(&flee, .was = "run_away")
CAIRN_END

CAIRN_SYMBOLS(animations, const int *)
    CAIRN_ADDRESS(run_frames)
    CAIRN_ADDRESS(die_frames)
CAIRN_END

CAIRN_TYPE(Brain, .defaults = &(const Brain){.pain = {flee, flee}})
    CAIRN_SYMBOL(think, behaviours)
    CAIRN_ARRAY(pain, CAIRN_OF_SYMBOL(behaviours))
    CAIRN_SYMBOL(frames, animations)
    CAIRN_TYPE_REF(spawns)
CAIRN_END

static void build_brain(void *object) {
    *(Brain *)object = (Brain){chase, {NULL, flee}, die_frames, CAIRN_TYPE_OF(Brain)};
}

static void check_brain(void *object) {
    const Brain *it = object;
    cr_assert(it->think == chase && !it->pain[0] && it->pain[1] == flee && it->frames == die_frames);
    cr_assert(it->spawns == CAIRN_TYPE_OF(Brain) && calls == 0);
}

Test(tables, functions_and_globals_are_saved_by_name) {
    EXERCISE(Brain, build_brain, check_brain, "think", "chase", "flee");
}

Test(tables, an_unlisted_function_fails_the_save) {
    const Brain it = {.pain = {chase, format_disk}};
    ASSERT_FAILS(save_over_file(CAIRN_IN_PLACE(Brain, it), NULL), CAIRN_ERROR_POINTER,
                 "it.pain[1]: it points at something that behaviours does not list");
}

Test(tables, a_file_reaches_only_the_names_listed_for_each_property) {
    Brain it;
    Brain loaded = {0};
    build_brain(&it);
    ASSERT_OK(cairn_audit(context, CAIRN_TYPE_OF(Keys), NULL, NULL, &error));
    const char *const edits[][2] = {
        {"think=chase", "think=format_disk"},      {"think=chase", "think=system"},
        {"think=chase", "think=die_frames"},       {"think=chase", "think=\"0x401000\""},
        {"think=chase", "think=\"../../bin/sh\""}, {"frames=die_frames", "frames=chase"},
        {"spawns=Brain", "spawns=Keys"},           {"spawns=Brain", "spawns=behaviours"}};
    for (size_t i = 0; i < COUNT(edits); i++)
        ASSERT_FAILS(
            load_edited(CAIRN_IN_PLACE(Brain, it), edits[i][0], edits[i][1], CAIRN_IN_PLACE(Brain, loaded)),
            CAIRN_ERROR_UNKNOWN, "no ");
    cr_assert(!loaded.think && calls == 0);
    ASSERT_OK(load_edited(CAIRN_IN_PLACE(Brain, it), "think=chase", "think=run_away",
                          CAIRN_IN_PLACE(Brain, loaded)));
    cr_assert(loaded.think == flee && calls == 0);
}

typedef struct Animal {
    const char *cry;
    char *title;
    const void *sprite;
    int species;
    int hp;
    int speed;
} Animal;

static Animal bestiary[] = {{"squeak", NULL, "rat.png", 0, 3, 12},
                            {"roar", "the Red", "dragon.png", 1, 90, 9}};

static const void *entry_of(const void *beast) {
    const size_t species = (size_t)((const Animal *)beast)->species;
    return species < COUNT(bestiary) ? &bestiary[species] : NULL;
}

CAIRN_TYPE(Animal, .baseline = entry_of)
    CAIRN_PROP(cry, .strings = CAIRN_STRINGS_BORROWED)
    CAIRN_PROP(title)
    CAIRN_SKIP(sprite)
    CAIRN_PROP(hp)
    CAIRN_PROP(speed)
    CAIRN_PROP(species, .always = true)
CAIRN_END

typedef struct Zoo {
    Animal caged[2];
    Animal *loose;
    Animal *herd;
    int herd_size;
} Zoo;

CAIRN_TYPE(Zoo)
    CAIRN_ARRAY(caged, CAIRN_OF_STRUCT(Animal))
    CAIRN_REF(loose, Animal)
    CAIRN_LIST(herd, herd_size, CAIRN_OF_STRUCT(Animal), .chunk = true)
CAIRN_END

static void build_zoo(void *object) {
    *(Zoo *)object = (Zoo){{bestiary[0], {"?", NULL, NULL, 7, 1, 0}},
                           NEW(Animal, {"roar", strdup("the Red"), NULL, 1, 0, 9}),
                           NEW(Animal, bestiary[0]),
                           1};
}

static void check_zoo(void *object) {
    const Zoo *it = object;
    cr_assert(it->caged[0].hp == 3 && it->caged[0].speed == 12 && strcmp(it->caged[0].cry, "squeak") == 0);
    cr_assert(it->caged[1].species == 7 && it->caged[1].hp == 1 && it->caged[1].speed == 0);
    cr_assert(it->loose->hp == 0 && it->loose->speed == 9 && strcmp(it->loose->cry, "roar") == 0);
    cr_assert(it->loose->title != bestiary[1].title && strcmp(it->loose->title, "the Red") == 0);
    cr_assert(it->herd_size == 1 && it->herd[0].hp == 3 && strcmp(it->herd[0].cry, "squeak") == 0);
}

Test(tables, an_instance_starts_as_a_copy_of_its_entry) {
    EXERCISE(Zoo, build_zoo, check_zoo, "loose.speed", "9", "10");
}

Test(tables, a_change_to_an_entry_reaches_what_its_instances_had_not_changed) {
    Animal rat = bestiary[0];
    rat.hp = 1;
    cairn_buffer saved = saved_as(CAIRN_IN_PLACE(Animal, rat), CAIRN_FORMAT_TEXT);
    bestiary[0].hp = 5;
    bestiary[0].speed = 15;
    ASSERT_OK(load_buffer(saved, CAIRN_IN_PLACE(Animal, rat), NULL));
    cr_assert(rat.hp == 1 && rat.speed == 15);
    cairn_buffer_free(&saved);
}
