#include "evolve/builds.h"

EVOLVE_SUITE(migration);

enum {
    CALM,
    ANGRY,
    ASLEEP
};
enum {
    OLD_HUGE = 1,
    OLD_FAST = 2,
    FAST = 1,
    HUGE_BODY = 4
};

CAIRN_ENUM_TYPE(Mood)
    CAIRN_NAME(CALM)
    CAIRN_NAME(ANGRY)
    CAIRN_NAME(ASLEEP)
CAIRN_END
CAIRN_FLAGS_TYPE(OldTraits, .name = "Traits")
    CAIRN_NAME(OLD_HUGE, .name = "Huge")
    CAIRN_NAME(OLD_FAST, .name = "Fast")
CAIRN_END
CAIRN_FLAGS_TYPE(Traits)
    CAIRN_NAME(FAST, .name = "Fast")
    CAIRN_NAME(HUGE_BODY, .name = "Huge")
CAIRN_END

typedef struct {
    uint8_t percent;
} OldLamp;
typedef struct OldHero {
    int hp, x, y, mood, count, width, height, *scores;
    unsigned traits;
    bool asleep;
    char *name;
    struct OldHero *pet;
    OldLamp lamp, pair[2], *lamps, *tiles;
} OldHero;

static const OldLamp old_lamp = {50};
static const OldHero old_hero = {.hp = 8};

CAIRN_TYPE(OldLamp, .name = "Lamp", .defaults = &old_lamp)
    CAIRN_PROP(percent)
CAIRN_END
CAIRN_TYPE(OldHero, .name = "Hero", .defaults = &old_hero)
    CAIRN_PROP(hp)
    CAIRN_PROP(x)
    CAIRN_PROP(y)
    CAIRN_ENUM(mood, Mood)
    CAIRN_FLAGS(traits, OldTraits)
    CAIRN_PROP(asleep)
    CAIRN_PROP(name)
    CAIRN_REF(pet, OldHero)
    CAIRN_STRUCT(lamp, OldLamp)
    CAIRN_ARRAY(pair, CAIRN_OF_STRUCT(OldLamp))
    CAIRN_LIST(lamps, count, CAIRN_OF_STRUCT(OldLamp))
    CAIRN_GRID(tiles, width, height, CAIRN_OF_STRUCT(OldLamp))
CAIRN_END

typedef struct {
    float level;
} Lamp;
typedef struct {
    int x, y, z;
} Place;
typedef struct Hero {
    int hp, mood, count, width, height, title_count;
    unsigned traits;
    Place place;
    char **titles;
    struct Hero *ally;
    Lamp lamp, pair[2], *lamps, *tiles;
} Hero;

static const Hero new_hero = {.hp = 500, .place = {.z = 1}};

static bool percent_to_level(cairn_migration *lamp, cairn_error *failure) {
    double percent = 0;
    if (cairn_migration_get_float(lamp, "percent", &percent) && percent > 100)
        return cairn_refuse(failure, "%d is no percentage", (int)percent);
    cairn_migration_remove(lamp, "percent");
    return cairn_migration_set_float(lamp, "level", percent / 100);
}

static bool hp_to_tenths(cairn_migration *hero, cairn_error *failure) {
    int64_t hp;
    bool asleep = false;
    (void)failure;
    if (cairn_migration_get_integer(hero, "hp", &hp))
        cairn_migration_set_integer(hero, "tenths", hp * 10);
    cairn_migration_remove(hero, "hp");
    if (cairn_migration_get_bool(hero, "asleep", &asleep) && asleep) {
        cairn_migration_set_string(hero, "mood", "ASLEEP");
        cairn_migration_set_integer(hero, "traits", FAST);
    }
    return cairn_migration_remove(hero, "asleep");
}

static bool gather_place(cairn_migration *hero, cairn_error *failure) {
    (void)failure;
    cairn_migration_move(hero, "tenths", "hp");
    cairn_migration_move(hero, "x", "place.x");
    cairn_migration_move(hero, "y", "place.y");
    cairn_migration_move(hero, "name", "titles[0]");
    return cairn_migration_move(hero, "pet", "ally");
}

CAIRN_TYPE(Lamp, .version = 1)
    CAIRN_PROP(level)
    CAIRN_MIGRATION(0, percent_to_level)
CAIRN_END
CAIRN_TYPE(Place)
    CAIRN_PROP(x)
    CAIRN_PROP(y)
    CAIRN_PROP(z)
CAIRN_END
CAIRN_TYPE(Hero, .version = 2, .defaults = &new_hero)
    CAIRN_PROP(hp)
    CAIRN_STRUCT(place, Place)
    CAIRN_ENUM(mood, Mood)
    CAIRN_FLAGS(traits, Traits)
    CAIRN_LIST(titles, title_count, CAIRN_OF_VALUE)
    CAIRN_REF(ally, Hero)
    CAIRN_STRUCT(lamp, Lamp)
    CAIRN_ARRAY(pair, CAIRN_OF_STRUCT(Lamp))
    CAIRN_LIST(lamps, count, CAIRN_OF_STRUCT(Lamp))
    CAIRN_GRID(tiles, width, height, CAIRN_OF_STRUCT(Lamp))
    CAIRN_MIGRATION(1, gather_place)
    CAIRN_MIGRATION(0, hp_to_tenths)
CAIRN_END

static OldHero dog = {.hp = 8, .asleep = true, .name = "Rex"};
static OldHero ada = {.hp = 3,
                      .x = 4,
                      .y = -5,
                      .mood = ANGRY,
                      .traits = OLD_HUGE | OLD_FAST | 64,
                      .name = "Ada",
                      .pet = &dog,
                      .lamp = {10},
                      .pair = {{0}, {20}},
                      .count = 2,
                      .lamps = (OldLamp[]){{50}, {30}},
                      .width = 3,
                      .height = 1,
                      .tiles = (OldLamp[]){{100}, {0}, {100}}};

static cairn_buffer old_save(void) {
    return save_as(CAIRN_FORMAT_TEXT, new_build(NULL), CAIRN_IN_PLACE(OldHero, ada));
}

static void assert_migrated(const Hero *hero) {
    cr_assert(hero->hp == 30 && hero->place.x == 4 && hero->place.y == -5 && hero->place.z == 1);
    cr_assert(hero->mood == ANGRY && hero->traits == (HUGE_BODY | FAST | 64));
    cr_assert_eq(hero->title_count, 1);
    cr_assert_str_eq(hero->titles[0], "Ada");
    cr_assert_eq(hero->ally->hp, 80, "a value that the file omits is its default there");
    cr_assert(hero->ally->mood == ASLEEP && hero->ally->traits == FAST && !hero->ally->ally);
    cr_assert(hero->lamp.level == 0.1F && hero->pair[0].level == 0 && hero->pair[1].level == 0.2F);
    cr_assert(hero->count == 2 && hero->lamps[0].level == 0.5F && hero->lamps[1].level == 0.3F);
    cr_assert(hero->tiles[0].level == 1 && hero->tiles[1].level == 0 && hero->tiles[2].level == 1);
}

Test(migration, steps_chain_and_reach_structs_wherever_they_are) {
    cairn_context *build = new_build(NULL);
    Hero *hero = NULL;
    ASSERT_OK(load_saved(build, old_save(), CAIRN_ROOT(Hero, hero), &reporting));
    assert_migrated(hero);
    cr_assert(strstr(report, "migrated Hero.\n") && strstr(report, "migrated Lamp.\n"), "%s", report);
    cr_assert(!strstr(report, "unknown") && !strstr(report, "converted"), "%s", report);
    const cairn_buffer saved = save_as(CAIRN_FORMAT_TEXT, build, CAIRN_ROOT(Hero, hero));
    cr_assert_not(mentions(saved, "tenths") || mentions(saved, "percent"));
    ASSERT_OK(load_saved(build, saved, CAIRN_ROOT(Hero, hero), NULL));
    assert_migrated(hero);
}

Test(migration, an_older_build_refuses_the_newer_file) {
    Lamp lamp = {1};
    OldLamp old = {0};
    ASSERT_FAILS(load_saved(new_build(NULL),
                            save_as(CAIRN_FORMAT_BINARY, new_build(NULL), CAIRN_IN_PLACE(Lamp, lamp)),
                            CAIRN_IN_PLACE(OldLamp, old), NULL),
                 CAIRN_ERROR_TOO_NEW, "version 1 of Lamp");
}

Test(migration, a_refusal_names_the_struct_and_changes_nothing) {
    Hero *hero = NULL;
    ada.lamps[1].percent = 200;
    ASSERT_FAILS(load_saved(new_build(NULL), old_save(), CAIRN_ROOT(Hero, hero), NULL), CAIRN_ERROR_REFUSED,
                 "Hero_1.lamps[1]: 200 is no percentage, in the migration of Lamp from version 0");
    cr_assert_null(hero);
}

/* One type, whose single step each test chooses. */
typedef struct {
    int hp, count, *scores;
    Place spot;
} Subject;
static void (*step)(cairn_migration *subject);

static bool run_step(cairn_migration *subject, cairn_error *failure) {
    (void)failure;
    step(subject);
    return true;
}

static const Subject usual_subject = {.hp = 99};

CAIRN_TYPE(Subject, .version = 2, .defaults = &usual_subject)
    CAIRN_PROP(hp, .was = "health")
    CAIRN_LIST(scores, count, CAIRN_OF_VALUE)
    CAIRN_STRUCT(spot, Place)
    CAIRN_MIGRATION(1, run_step)
CAIRN_END

static Subject subject;
static cairn_context *subject_build;

#define SUBJECT(types, values) \
    "type Subject\n" types "\nend\nroot subject=A\nobject A type=Subject\n" values "\nend\n"

static bool migrate(void (*chosen)(cairn_migration *), const char *text) {
    step = chosen;
    subject_build = subject_build ? subject_build : new_build(NULL);
    return load_saved(subject_build, text_of(text), CAIRN_IN_PLACE(Subject, subject),
                      &(cairn_load_options){.unknown = CAIRN_UNKNOWN_KEEP});
}

static void double_hp(cairn_migration *migration) {
    int64_t hp;
    if (cairn_migration_get_integer(migration, "hp", &hp))
        cairn_migration_set_integer(migration, "hp", hp * 2);
}

typedef Place Unversioned;

CAIRN_TYPE(Unversioned)
    CAIRN_MIGRATION(0, run_step)
CAIRN_END

Test(migration, a_step_without_a_higher_version_is_refused) {
    ASSERT_FAILS(cairn_register(new_build(NULL), CAIRN_TYPE_OF(Unversioned), &error), CAIRN_ERROR_DESCRIPTION,
                 "Unversioned has a migration that would never run");
}

Test(migration, a_missing_step_is_named) {
    ASSERT_FAILS(migrate(double_hp, SUBJECT("hp: i32", "")), CAIRN_ERROR_UNSUPPORTED,
                 "Subject has no migration from version 0 to 1");
}

Test(migration, a_property_goes_by_its_former_names_and_unknown_ones_stay) {
    ASSERT_OK(migrate(double_hp, SUBJECT("(version 1)\nhealth: u8\nmana: i32", "health=200\nmana=77")));
    cr_assert_eq(subject.hp, 400);
    cr_assert(
        mentions(save_as(CAIRN_FORMAT_TEXT, subject_build, CAIRN_IN_PLACE(Subject, subject)), "mana=77"));
}

Test(migration, a_value_of_the_wrong_kind_or_size_fails_the_load) {
    ASSERT_FAILS(migrate(double_hp, SUBJECT("(version 1)\nhp: string", "hp=\"many\"")), CAIRN_ERROR_TYPE,
                 "hp is not a whole number");
    ASSERT_FAILS(migrate(double_hp, SUBJECT("(version 1)\nhp: i32", "hp=2000000000")), CAIRN_ERROR_RANGE,
                 "4000000000");
}

Test(migration, what_an_archetype_gives_is_not_migrated_twice) {
    static const char data[] = "object Usual type=Subject\nhp=40\nend\n";
    subject_build = new_build(NULL);
    ASSERT_OK(cairn_register(subject_build, CAIRN_TYPE_OF(Subject), &error));
    ASSERT_OK(cairn_mount_memory(subject_build, "data", data, sizeof data - 1, NULL, &error));
    ASSERT_OK(migrate(double_hp, "type Subject\n(version 1)\nhp: i32\nend\nroot subject=A\n"
                                 "object A type=Subject from=data:Usual\nend\n"));
    cr_assert_eq(subject.hp, 40);
}

static void rework(cairn_migration *migration) {
    size_t length = 0;
    int64_t spot = 0;
    const char *name = NULL;
    cr_assert_not(cairn_migration_has(migration, "scores[3]") ||
                  cairn_migration_has(migration, "nothing.here"));
    if (cairn_migration_get_string(migration, "name", &name))
        cairn_migration_set_integer(migration, "scores[3]", (int64_t)strlen(name));
    cairn_migration_remove(migration, "scores[0]");
    cairn_migration_get_length(migration, "scores", &length);
    cairn_migration_get_integer(migration, "spot", &spot);
    cairn_migration_remove(migration, "spot");
    cairn_migration_set_integer(migration, "spot.x", spot);
    cairn_migration_set_integer(migration, "spot.y", (int64_t)length);
    cairn_migration_remove(migration, "hp");
}

Test(migration, lists_change_length_and_properties_change_shape) {
    ASSERT_OK(migrate(rework, SUBJECT("(version 1)\nhp: i32\nscores: list u8\nspot: i32\nname: string",
                                      "hp=1\nscores=[1,2,3]\nspot=7\nname=\"Grace\"")));
    cr_assert(subject.count == 3 && subject.scores[0] == 2 && subject.scores[1] == 3 &&
              subject.scores[2] == 5);
    cr_assert(subject.spot.x == 7 && subject.spot.y == 3);
    cr_assert_eq(subject.hp, 99, "a removed property takes this build's default");
}

#ifdef CAIRN_WITH_JANSSON
static bool from_json(cairn_migration *player, cairn_error *failure) {
    const char *hp = NULL;
    (void)failure;
    if (cairn_migration_get_string(player, "hp", &hp))
        cairn_migration_set_integer(player, "hp", strcmp(hp, "full") == 0 ? 100 : 1);
    cairn_migration_move(player, "stats.kills[1]", "kills");
    return cairn_migration_remove(player, "stats");
}

typedef struct {
    int hp, kills;
} Player;
CAIRN_TYPE(Player, .version = 1)
    CAIRN_PROP(hp)
    CAIRN_PROP(kills)
    CAIRN_MIGRATION(0, from_json)
CAIRN_END

Test(migration, plain_json_is_version_zero) {
    cairn_context *build = new_build(NULL);
    Player player = {0};
    ASSERT_OK(load_saved(
        build,
        text_of("{\"version\":\"1\",\"modules\":{\"player\":{\"hp\":\"full\",\"pet\":{\"name\":\"Rex\"},"
                "\"stats\":{\"kills\":[3,12]}},\"quests\":{\"rats\":\"done\"}}}"),
        CAIRN_IN_PLACE(Player, player), NULL));
    cr_assert(player.hp == 100 && player.kills == 12);
    const cairn_buffer saved = save_as(CAIRN_FORMAT_TEXT, build, CAIRN_IN_PLACE(Player, player));
    cr_assert(mentions(saved, "Rex") && mentions(saved, "rats") && !mentions(saved, "stats"), "%s",
              saved.data);
}
#endif

/* A build that has a hero's lamp as a root, and so knows lamps but not heroes. */
Test(migration, known_structs_inside_unknown_objects_are_migrated_and_kept) {
    cairn_context *build = new_build(NULL);
    OldLamp old = {25};
    Lamp lamp = {0};
    Hero *hero = NULL;
    ASSERT_OK(load_saved(build,
                         save_as(CAIRN_FORMAT_TEXT, new_build(NULL),
                                 CAIRN_ROOTS(CAIRN_NAMED_IN_PLACE("lamp", OldLamp, old),
                                             CAIRN_NAMED_IN_PLACE("hero", OldHero, ada))),
                         CAIRN_IN_PLACE(Lamp, lamp), NULL));
    cr_assert_eq(lamp.level, 0.25F);
    const cairn_buffer saved = save_as(CAIRN_FORMAT_TEXT, build, CAIRN_IN_PLACE(Lamp, lamp));
    cr_assert_eq(warning_count, 0, "%s", warnings[0].message);
    ASSERT_OK(load_saved(build, saved, CAIRN_NAMED_ROOT("hero", Hero, hero), NULL));
    assert_migrated(hero);
}

Test(migration, each_allocation_may_fail) {
    const cairn_buffer saved = save_as(CAIRN_FORMAT_BINARY, new_build(NULL), CAIRN_IN_PLACE(OldHero, ada));
    bool failed = true;
    for (size_t fail_at = 2; failed; fail_at++) {
        counting_heap heap = {.fail_at = fail_at};
        cairn_context *build =
            cairn_context_create(&(cairn_context_options){.allocator = counting_allocator(&heap)});
        Hero *hero = NULL;
        if (cairn_load_memory(build, saved.data, saved.size, CAIRN_ROOT(Hero, hero), NULL, &error))
            assert_migrated(hero);
        else
            cr_assert(!hero && error.code == CAIRN_ERROR_MEMORY, "%zu: %s", fail_at, error.message);
        failed = heap.calls >= fail_at;
        heap.fail_at = 0;
        ASSERT_OK(cairn_free(build, CAIRN_ROOT(Hero, hero), &error));
        cairn_context_destroy(build);
        cr_assert_eq(heap.live, 0, "allocation %zu", fail_at);
    }
}
