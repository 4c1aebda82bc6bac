/* Every path and value must give one answer in the console, in the tool and in a migration. */
#include <cairn/document.h>
#include <cairn/inspect.h>
#include <cairn/migrate.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/support.h"

enum {
    FIRE,
    COLD,
    ACID
};
enum {
    WET = 1,
    LIT = 2,
    STEAMING = WET | LIT,
    HUGE_SIZE = 0x80,
    DOOMED = INT_MIN
};

CAIRN_ENUM_TYPE(Harm)
    CAIRN_NAME(FIRE)
    CAIRN_NAME(COLD, .was = "FROST")
    CAIRN_NAME(ACID)
CAIRN_END

CAIRN_FLAGS_TYPE(Condition)
    CAIRN_NAME(WET)
    CAIRN_NAME(LIT)
    CAIRN_NAME(STEAMING)
    CAIRN_NAME(HUGE_SIZE)
    CAIRN_NAME(DOOMED)
CAIRN_END

typedef struct Corner {
    int32_t x, y;
} Corner;

CAIRN_TYPE(Corner)
    CAIRN_PROP(x)
    CAIRN_PROP(y)
CAIRN_END

typedef struct Familiar {
    int32_t age;
} Familiar;

CAIRN_TYPE(Familiar)
    CAIRN_PROP(age)
CAIRN_END

typedef struct Sample {
    int32_t health;
    uint8_t level;
    float speed;
    bool awake;
    char *title;
    int harm;
    uint32_t state;
    int32_t signed_state;
    int8_t small_state;
    uint32_t calm;
    uint8_t immune[1];
    uint8_t frail[1];
    int32_t wounds[3];
    int32_t wound_count;
    int32_t *omens;
    size_t omen_count;
    int32_t resist[4]; /* one more than Harm names */
    Corner corners[2];
    uint8_t tiles[2][3];
    int32_t *scores;
    size_t score_count;
    cairn_value data;
    cairn_value note;
    Familiar *pet;
    Familiar *spare;
    cairn_link home;
} Sample;

typedef Sample LaterSample;

#define SAMPLE_PROPERTIES \
    CAIRN_PROP(health, .was = "hits") \
    CAIRN_PROP(level) \
    CAIRN_PROP(speed) \
    CAIRN_PROP(awake) \
    CAIRN_PROP(title) \
    CAIRN_ENUM(harm, Harm) \
    CAIRN_FLAGS(state, Condition) \
    CAIRN_FLAGS(signed_state, Condition) \
    CAIRN_FLAGS(small_state, Condition) \
    CAIRN_FLAGS(calm, Condition) \
    CAIRN_BITSET(immune, Harm) \
    CAIRN_BITSET(frail, Harm) \
    CAIRN_LIST(wounds, wound_count, CAIRN_OF_VALUE) \
    CAIRN_LIST(omens, omen_count, CAIRN_OF_VALUE) \
    CAIRN_ENUM_ARRAY(resist, Harm, CAIRN_OF_VALUE) \
    CAIRN_ARRAY(corners, CAIRN_OF_STRUCT(Corner)) \
    CAIRN_TILES(tiles, CAIRN_OF_VALUE) \
    CAIRN_LIST(scores, score_count, CAIRN_OF_VALUE) \
    CAIRN_DYNAMIC(data) \
    CAIRN_DYNAMIC(note) \
    CAIRN_REF(pet, Familiar) \
    CAIRN_REF(spare, Familiar) \
    CAIRN_LINK(home)

static void (*migration_step)(cairn_migration *);

static bool run_migration_step(cairn_migration *migration, cairn_error *refusal) {
    (void)refusal;
    migration_step(migration);
    return true;
}

CAIRN_TYPE(Sample)
    SAMPLE_PROPERTIES
CAIRN_END

CAIRN_TYPE(LaterSample, .name = "Sample", .version = 1)
    SAMPLE_PROPERTIES
    CAIRN_MIGRATION(0, run_migration_step)
CAIRN_END

static cairn_context *context;
static Sample hero;
static cairn_image *image;

#define ROOTS CAIRN_IN_PLACE(Sample, hero)

static cairn_value make_data(void) {
    cairn_table *table = cairn_table_create(context, NULL);
    cairn_list *list = cairn_list_create(context, NULL);
    ASSERT_OK(cairn_list_push(context, list, cairn_integer_value(10), &error));
    ASSERT_OK(cairn_list_push(context, list, cairn_string_value("ten"), &error));
    ASSERT_OK(cairn_table_set(context, table, cairn_string_value("coins"), cairn_integer_value(4), &error));
    ASSERT_OK(
        cairn_table_set(context, table, cairn_string_value("two words"), cairn_list_value(list), &error));
    ASSERT_OK(cairn_table_set(context, table, cairn_integer_value(3), cairn_integer_value(33), &error));
    table->tag = cairn_integer_value(77);
    return cairn_table_value(table);
}

static Familiar *make_familiar(const char *name, int32_t age) {
    Familiar *familiar = cairn_new(context, CAIRN_TYPE_OF(Familiar), NULL);
    familiar->age = age;
    ASSERT_OK(cairn_set_name(context, CAIRN_TYPE_OF(Familiar), familiar, name, &error));
    return familiar;
}

static void start(void) {
    context = cairn_context_create(NULL);
    hero = (Sample){.health = 12,
                    .speed = 1.5F,
                    .harm = COLD,
                    .state = WET | 64 | (uint32_t)DOOMED,
                    .signed_state = WET | LIT,
                    .small_state = INT8_MIN,
                    .immune = {1 << COLD | 1 << ACID},
                    .resist = {7, 8, 0, 9},
                    .corners = {{1, 2}, {3, 4}},
                    .tiles = {{1, 2, 3}, {4, 5, 6}},
                    .scores = calloc(2, sizeof(int32_t)),
                    .score_count = 2,
                    .data = make_data(),
                    .pet = make_familiar("Rex", 5),
                    .spare = make_familiar("Tom", 6),
                    .home = {"main", "Tom"}};
    hero.scores[1] = 21;
    image = cairn_image_create(context, &error);
    ASSERT_OK(cairn_capture(context, image, ROOTS, NULL, &error));
}

static void finish(void) {
    cairn_image_destroy(image);
    ASSERT_OK(cairn_free(context, ROOTS, &error));
    cairn_context_destroy(context);
}

TestSuite(agreement, .init = start, .fini = finish, .timeout = TEST_TIMEOUT);

#define REFUSED "(refused)"

static const char *from_hero(const char *path) {
    static char whole[100];
    (void)snprintf(whole, sizeof whole, "hero.%s", path);
    return whole;
}

static void expect_answer(const char *who, const char *path, bool found, cairn_buffer *answer,
                          const char *expected) {
    const char *text = found ? (const char *)answer->data : REFUSED;
    cr_expect_str_eq(text, expected, "%s: %s gives %s, not %s. %s", path, who, text, expected, error.message);
    cairn_buffer_free(answer);
}

static void expect_in_both(const char *path, const char *expected) {
    cairn_buffer answer;
    expect_answer("the console", path, cairn_get(context, ROOTS, path, &answer, &error), &answer, expected);
    expect_answer("the tool", path, cairn_image_get(image, path, &answer, NULL, &error), &answer, expected);
}

/* Loads the image as a later version, whose migration is `step`. Free the result if there is one. */
static bool migrate(void (*step)(cairn_migration *), cairn_context *later, LaterSample *loaded) {
    migration_step = step;
    *loaded = (LaterSample){0};
    return cairn_restore(later, image, CAIRN_NAMED_IN_PLACE("hero", LaterSample, *loaded), NULL, &error);
}

static void free_migrated(cairn_context *later, LaterSample *loaded) {
    ASSERT_OK(cairn_free(later, CAIRN_IN_PLACE(LaterSample, *loaded), &error));
    cairn_context_destroy(later);
}

/* A migration reads those that start with a digit as integers, and the rest as names. */
static const struct {
    const char *path;
    const char *value;
} readings[] = {
    {"health", "12"},
    {"HEALTH", "12"},
    {"hits", "12"},
    {"Hits", "12"},
    {"health \r\n", "12"},
    {"helth", REFUSED},
    {"health.x", REFUSED},
    {"health[0]", REFUSED},
    {"harm", "COLD"},
    {"state", "WET|DOOMED|0x40"},
    {"signed_state", "STEAMING"},
    {"small_state", "HUGE_SIZE"},
    {"calm", "0"},
    {"immune[1]", "ACID"},
    {"immune[2]", REFUSED},
    {"resist[COLD]", "8"},
    {"resist[cold]", "8"},
    {"resist.COLD", "8"},
    {"resist[FROST]", "8"},
    {"resist[ \"COLD\" ]", "8"},
    {"resist[1]", "8"},
    {"resist[acid]", "0"},
    {"resist[3]", "9"},
    {"resist[\"3\"]", "9"},
    {"resist[4]", REFUSED},
    {"resist[POISON]", REFUSED},
    {"corners[1].y", "4"},
    {"corners[1,0].y", "4"},
    {"corners[1,1].y", REFUSED},
    {"corners[2].y", REFUSED},
    {"corners[x]", REFUSED},
    {"corners[0][x]", REFUSED},
    {"tiles[2,1]", "6"},
    {"tiles[2]", "3"},
    {"tiles[4]", "5"},
    {"tiles[6]", REFUSED},
    {"tiles[3,0]", REFUSED},
    {"tiles[0,2]", REFUSED},
    {"scores[0]", "0"},
    {"scores[1]", "21"},
    {"scores[2]", REFUSED},
    {"scores[4294967297]", REFUSED},
    {"data.coins", "4"},
    {"data[coins]", "4"},
    {"data.COINS", REFUSED},
    {"data[3]", "33"},
    {"data[4]", REFUSED},
    {"data.tag", "77"},
    {"data[\"tag\"]", REFUSED},
    {"data.entries[2].value", "33"},
    {"data[\"two words\"][0]", "10"},
    {"data[\"two words\"].items[0]", "10"},
    {"data[\"two words\"][2]", REFUSED},
    {"note.x", REFUSED},
};

static void read_every_path(cairn_migration *migration) {
    for (size_t i = 0; i < sizeof readings / sizeof *readings; i++) {
        const char *expected = readings[i].value;
        const char *text = REFUSED;
        char digits[24];
        int64_t number;
        if (expected[0] > '9') {
            cairn_migration_get_string(migration, readings[i].path, &text);
        } else if (cairn_migration_get_integer(migration, readings[i].path, &number)) {
            (void)snprintf(digits, sizeof digits, "%" PRId64, number);
            text = digits;
        }
        cr_expect_str_eq(text, expected, "%s: a migration gives %s, not %s", readings[i].path, text,
                         expected);
    }
}

Test(agreement, a_path_leads_to_one_value) {
    for (size_t i = 0; i < sizeof readings / sizeof *readings; i++)
        expect_in_both(from_hero(readings[i].path), readings[i].value);
    cairn_context *later = cairn_context_create(NULL);
    LaterSample loaded;
    ASSERT_OK(migrate(read_every_path, later, &loaded));
    free_migrated(later, &loaded);
}

Test(agreement, paths_start_and_cross_references_alike) {
    const char *const ages[] = {" hero.spare.age", "HERO.spare.age", "main:hero.spare.age",
                                "Tom.age",         "tom.age",        "hero.home.age"};
    for (size_t i = 0; i < sizeof ages / sizeof *ages; i++)
        expect_in_both(ages[i], "6");
    expect_in_both("caves:Tom.age", REFUSED);
}

Test(agreement, only_a_list_behind_a_pointer_is_null_and_not_empty) {
    expect_in_both("hero.frail", "[]");
    expect_in_both("hero.wounds", "[]");
    expect_in_both("hero.omens", "null");
}

Test(agreement, whole_values_are_spelled_alike) {
    expect_in_both("hero.immune", "[COLD, ACID]");
    expect_in_both("hero.resist", "{[FIRE]=7, [COLD]=8, [ACID]=0, [\"3\"]=9}");
    expect_in_both("hero.corners", "[{x=1, y=2}, {x=3, y=4}]");
    expect_in_both("hero.scores", "[0, 21]");
    expect_in_both("hero.data", "{coins=4, [\"two words\"]=[10, \"ten\"], [3]=33}");
    expect_in_both("hero.pet", "Rex");
    expect_in_both("Rex", "{age=5}");
    expect_in_both("hero.home", "main:Tom");
}

Test(agreement, a_missing_property_keeps_the_codes_of_release_1) {
    cairn_buffer answer;
    ASSERT_FAILS(cairn_get(context, ROOTS, "hero.helth", &answer, &error), CAIRN_ERROR_UNKNOWN,
                 "\"health\"?");
    ASSERT_FAILS(cairn_image_get(image, "hero.helth", &answer, NULL, &error), CAIRN_ERROR_NOT_FOUND,
                 "\"health\"?");
}

static const struct {
    const char *path;
    const char *typed;
    const char *value;
} settings[] = {
    {"health", "-0x10", "-16"},
    {"health", " +7 ", "7"},
    {"health", "2147483648", REFUSED},
    {"health", "1.5", REFUSED},
    {"health", "1,000", REFUSED},
    {"level", "255", "255"},
    {"level", "256", REFUSED},
    {"level", "-1", REFUSED},
    {"speed", "3", "3.0"},
    {"speed", "-INF", "-inf"},
    {"speed", "1e39", REFUSED},
    {"awake", "TRUE", "true"},
    {"awake", "0", "false"},
    {"awake", "2", REFUSED},
    {"title", "the Bold", "\"the Bold\""},
    {"title", "\"a\\tb\"", "\"a\\tb\""},
    {"title", "NULL", "\"NULL\""},
    {"title", "null", "null"},
    {"title", "\"open", REFUSED},
    {"harm", "acid", "ACID"},
    {"harm", "frost", "COLD"},
    {"harm", "7", "7"},
    {"harm", "FIRE|COLD", REFUSED},
    {"harm", "POISON", REFUSED},
    {"state", "lit | 0x100", "LIT|0x100"},
    {"state", "WET|LIT", "STEAMING"},
    {"state", "DOOMED|256", "DOOMED|0x100"},
    {"state", "0", "0"},
    {"state", "WET|", REFUSED},
    {"state", "0x100000000", REFUSED},
    {"signed_state", "DOOMED|WET", "WET|DOOMED"},
    {"small_state", "HUGE_SIZE|LIT", "LIT|HUGE_SIZE"},
    {"small_state", "DOOMED", REFUSED},
    {"immune", "[fire, 2]", "[FIRE, ACID]"},
    {"resist[acid]", "5", "5"},
    {"resist[0]", "6", "6"},
    {"resist[POISON]", "5", REFUSED},
    {"tiles[4]", "50", "50"},
    {"note", "-9223372036854775808", "-9223372036854775808"},
    {"note", "99999999999999999999", REFUSED},
    {"note", "1e20", "1e20"},
    {"note", "1e999", REFUSED},
    {"note", "1,000", REFUSED},
    {"note", "[1, 2]", REFUSED},
    {"note", "False", "false"},
    {"note", "b\"\\x00\"", "b\"\\x00\""},
    {"note", "2nd floor", "\"2nd floor\""},
    {"note", "bare", "\"bare\""},
    {"note", "&bare", REFUSED},
    {"note", "Rex", "Rex"},
    {"note", "\"Rex\"", "\"Rex\""},
    {"note", "null", "null"},
    {"home", "caves:Stairs", "caves:Stairs"},
    {"home", "Stairs", REFUSED},
    {"home", "NULL", "null"},
    {"note", "&Rex", "Rex"},
    {"pet", "hero.spare", "Tom"},
    {"pet", "hero", REFUSED},
    {"pet", "NULL", "null"},
    {"pet", "&Rex", "Rex"},
};

Test(agreement, a_typed_value_means_one_thing) {
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        const char *path = from_hero(settings[i].path);
        const char *typed = settings[i].typed;
        const bool is_valid = strcmp(settings[i].value, REFUSED) != 0;
        cr_expect_eq(cairn_set(context, ROOTS, path, typed, &error), is_valid, "console: %s=%s. %s", path,
                     typed, error.message);
        cr_expect_eq(cairn_image_set(image, path, typed, NULL, &error), is_valid, "tool: %s=%s. %s", path,
                     typed, error.message);
        if (is_valid)
            expect_in_both(path, settings[i].value);
    }
}

static void set_by_text(cairn_migration *migration) {
    cairn_migration_set_string(migration, "state", "DOOMED | 0x100");
    cairn_migration_set_string(migration, "small_state", "HUGE_SIZE|LIT");
    cairn_migration_set_integer(migration, "resist[0]", 70);
    cairn_migration_set_integer(migration, "resist[FROST]", 80);
    cairn_migration_set_integer(migration, "resist.ACID", 90);
    cairn_migration_remove(migration, "HEALTH");
}

Test(agreement, a_migration_writes_through_the_same_steps_but_only_in_the_exact_case) {
    cairn_context *later = cairn_context_create(NULL);
    LaterSample loaded;
    ASSERT_OK(migrate(set_by_text, later, &loaded));
    cr_assert_eq(loaded.state, (uint32_t)DOOMED | 0x100);
    cr_assert_eq(loaded.small_state, INT8_MIN | LIT);
    cr_assert(loaded.resist[FIRE] == 70 && loaded.resist[COLD] == 80 && loaded.resist[ACID] == 90);
    cr_assert_eq(loaded.health, 12);
    free_migrated(later, &loaded);
}

Test(agreement, a_search_for_a_name_that_runs_out_of_memory_says_so) {
    counting_heap heap = {0};
    const cairn_allocator allocator = counting_allocator(&heap);
    cairn_context *starved = cairn_context_create(&(cairn_context_options){.allocator = allocator});
    ASSERT_OK(cairn_set_name(starved, CAIRN_TYPE_OF(Familiar), hero.spare, "Tom", &error));
    cairn_buffer value;
    ASSERT_OK(cairn_get(starved, ROOTS, "Tom.age", &value, &error));
    cairn_buffer_free(&value);
    bool has_failed = true;
    for (size_t nth = 1; has_failed; nth++) {
        heap.fail_at = heap.calls + nth;
        const bool found = cairn_get(starved, ROOTS, "Tom.age", &value, &error);
        has_failed = heap.calls >= heap.fail_at;
        cr_assert(found ? error.code == CAIRN_OK && strcmp((char *)value.data, "6") == 0
                        : error.code == CAIRN_ERROR_MEMORY,
                  "%zu: %s", nth, error.message);
        cairn_buffer_free(&value);
    }
    cairn_context_destroy(starved);
}

typedef struct Confused {
    int harm;
} Confused;

CAIRN_ENUM_TYPE(TwiceNamed)
    CAIRN_NAME(FIRE)
    CAIRN_NAME(COLD, .was = "FIRE")
CAIRN_END

CAIRN_TYPE(Confused)
    CAIRN_ENUM(harm, TwiceNamed)
CAIRN_END

Test(agreement, a_name_cannot_stand_for_two_values) {
    ASSERT_FAILS(cairn_register(context, CAIRN_TYPE_OF(Confused), &error), CAIRN_ERROR_DESCRIPTION,
                 "\"FIRE\" twice");
}
