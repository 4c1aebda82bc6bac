/* The checks for development: each warns once of its mistake, and none of a sound game. */
#include "support/support.h"

#include <stb_ds.h>
#include <stdio.h>
#include <stdlib.h>

static cairn_context *cairn;
static char warnings[4096];
static int warning_count;

static void note_warning(void *user, const cairn_error *warning) {
    (void)user;
    const size_t used = strlen(warnings);
    (void)snprintf(warnings + used, sizeof warnings - used, "%s\n", warning->message);
    warning_count++;
}

static void create_context(void) {
    cairn = cairn_context_create(
        &(cairn_context_options){.checks = cairn_development_checks, .warn = note_warning});
}

static void destroy_context(void) {
    cairn_context_destroy(cairn);
}

TestSuite(development, .init = create_context, .fini = destroy_context, .timeout = TEST_TIMEOUT);

static void save_twice(cairn_root root) {
    for (int i = 0; i < 2; i++)
        ASSERT_OK(cairn_save_file(cairn, temp_path("save"), root, NULL, &error));
}

static void assert_warned(int count, const char *text) {
    cr_assert(warning_count == count && strstr(warnings, text), "expected %d, with \"%s\", and got:\n%s",
              count, text, warnings);
}

typedef struct Gem {
    int64_t carats, cut, clarity;
} Gem;

CAIRN_TYPE(Gem)
    CAIRN_PROP(carats)
    CAIRN_PROP(cut)
    CAIRN_PROP(clarity)
CAIRN_END

typedef struct Casket {
    bool locked;
    Gem *gem, *favourite;
    Gem spare;
    char *label;
    const char *maker;
    struct {
        char *key;
        int value;
    } * prices;
} Casket;

CAIRN_TYPE(Casket)
    CAIRN_PROP(locked)
    CAIRN_REF(gem, Gem)
    CAIRN_WEAK(favourite, Gem)
    CAIRN_STRUCT(spare, Gem)
    CAIRN_PROP(label)
    CAIRN_PROP(maker, .strings = CAIRN_STRINGS_BORROWED)
    CAIRN_STB_STRING_MAP(prices, CAIRN_OF_VALUE)
CAIRN_END

Test(development, a_sound_game_gets_no_warning) {
    Casket casket = {.gem = calloc(1, sizeof(Gem)), .label = strdup("mine"), .maker = "a literal"};
    casket.favourite = casket.gem;
    shput(casket.prices, "opal", 3);
    save_twice(CAIRN_IN_PLACE(Casket, casket));
    free(casket.gem);
    casket.gem = casket.favourite = &casket.spare;
    save_twice(CAIRN_IN_PLACE(Casket, casket));
    free(casket.label);
    shfree(casket.prices);
    Casket *loaded = NULL;
    ASSERT_OK(cairn_load_file(cairn, temp_path("save"), CAIRN_ROOT(Casket, loaded), NULL, &error));
    save_twice(CAIRN_ROOT(Casket, loaded));
    ASSERT_OK(cairn_free(cairn, CAIRN_ROOT(Casket, loaded), &error));
    assert_warned(0, "");
}

Test(development, a_weak_pointer_that_is_saved_as_null) {
    Gem lost = {0};
    Casket casket = {.favourite = &lost};
    save_twice(CAIRN_IN_PLACE(Casket, casket));
    assert_warned(1, "Casket.favourite: this weak pointer was saved as null");
}

Test(development, they_are_off_unless_asked_for) {
    destroy_context();
    cairn = cairn_context_create(&(cairn_context_options){.warn = note_warning});
    Gem lost = {0};
    Casket casket = {.favourite = &lost, .label = "a literal"};
    save_twice(CAIRN_IN_PLACE(Casket, casket));
    assert_warned(0, "");
}

#ifdef __GLIBC__
Test(development, a_ref_to_several_elements) {
    const size_t counts[] = {3, 100000};
    for (int i = 0; i < 2; i++) {
        cairn_forget_types(cairn);
        Casket casket = {.gem = calloc(counts[i], sizeof(Gem))};
        save_twice(CAIRN_IN_PLACE(Casket, casket));
        free(casket.gem);
        assert_warned(i + 1, "Casket.gem: its block has room for several elements");
    }
}

Test(development, a_pointer_into_the_games_own_pool_is_left_in_peace) {
    uint64_t seed = 1;
    Gem *pool = malloc(400 * sizeof(Gem));
    for (size_t i = 0; i < 400; i++)
        pool[i] = (Gem){(int64_t)next_random(&seed), (int64_t)(next_random(&seed) % 99999), (int64_t)i * 16};
    for (size_t i = 1; i < 400; i += 7) {
        Casket casket = {.gem = pool + i};
        cairn_image *image = cairn_image_create(cairn, &error);
        ASSERT_OK(cairn_capture(cairn, image, CAIRN_IN_PLACE(Casket, casket), NULL, &error));
        cairn_image_destroy(image);
    }
    free(pool);
    assert_warned(0, "");
}

Test(development, owned_memory_that_is_not_on_the_heap) {
    static Gem set = {.cut = 1};
    static Gem zeroed[2000];
    Gem *const globals[] = {&set, &zeroed[1999]};
    for (int i = 0; i < 2; i++) {
        cairn_forget_types(cairn);
        Casket casket = {.gem = globals[i]};
        save_twice(CAIRN_IN_PLACE(Casket, casket));
        assert_warned(i + 1, "Casket.gem: its target is not on the heap but a global");
    }
    Casket casket = {.label = "a literal"};
    save_twice(CAIRN_IN_PLACE(Casket, casket));
    assert_warned(3, "Casket.label: this string is owned, but is not on the heap");
}
#endif

typedef struct Trail {
    int *scent, *current;
} Trail;

CAIRN_TYPE(Trail)
    CAIRN_FIELD(scent, CAIRN_OF_LIST(CAIRN_CONSTANT(2), CAIRN_OF_VALUE))
    CAIRN_FIELD(current, CAIRN_OF_LIST(CAIRN_CONSTANT(2), CAIRN_OF_VALUE))
CAIRN_END

Test(development, an_array_with_two_owners) {
    Trail trail = {calloc(2, sizeof(int)), calloc(2, sizeof(int))};
    save_twice(CAIRN_IN_PLACE(Trail, trail));
    assert_warned(0, "");
    free(trail.current);
    trail.current = trail.scent;
    save_twice(CAIRN_IN_PLACE(Trail, trail));
    free(trail.scent);
    assert_warned(1, "Trail.current: it shares its array with Trail.scent");
}

typedef struct Breed {
    const char *name;
    int speed, kills, sightings;
} Breed;

typedef struct Herb {
    char name[12];
    int picked;
} Herb;

static Breed breeds[] = {{"bat", 2, 0, 0}};
static Herb herbs[] = {{"rue", 0}, {"sage", 1}};
CAIRN_TABLE(known_breeds, Breed, breeds, 1, name)
CAIRN_TABLE(known_herbs, Herb, herbs, 2, name)

CAIRN_TYPE(Breed)
    CAIRN_SKIP(speed)
    CAIRN_PROP(kills)
CAIRN_END

CAIRN_TYPE(Herb)
    CAIRN_PROP(picked)
CAIRN_END

typedef struct Diary {
    int day, forgotten, mood;
} Diary;

CAIRN_TYPE(Diary)
    CAIRN_PROP(day)
    CAIRN_PROP(mood)
    CAIRN_TABLE_STATE(lore, known_breeds, Breed)
    CAIRN_TABLE_STATE(herbal, known_herbs, Herb)
CAIRN_END

Test(development, a_forgotten_member_in_table_state_too) {
    Diary diary = {0};
    save_twice(CAIRN_IN_PLACE(Diary, diary));
    assert_warned(2, "Diary: a member may have been forgotten: no property or skip accounts for 4 bytes at "
                     "offset 4, after day");
    assert_warned(2, "after kills. Describe it, or write CAIRN_SKIP if play never changes it");
}

typedef struct Before {
    int health, level, luck, mana;
    char title[8];
    int gold_count;
} Before;

typedef struct After {
    int hp, level, gold, faith;
    bool won;
} After;

CAIRN_TYPE(Before, .name = "Knight")
    CAIRN_PROP(health)
    CAIRN_PROP(level)
    CAIRN_PROP(luck)
    CAIRN_PROP(mana)
    CAIRN_PROP(title)
    CAIRN_PROP(gold_count)
CAIRN_END

CAIRN_TYPE(After, .name = "Knight")
    CAIRN_PROP(hp)
    CAIRN_PROP(level)
    CAIRN_PROP(gold)
    CAIRN_PROP(faith, .was = "mana")
    CAIRN_PROP(won)
    CAIRN_RETIRED("luck")
CAIRN_END

Test(development, a_rename_is_told_by_its_name_or_its_place) {
    Before before = {0};
    save_twice(CAIRN_IN_PLACE(Before, before));
    cairn_forget_types(cairn);
    After after = {0};
    for (int i = 0; i < 2; i++)
        ASSERT_OK(cairn_load_file(cairn, temp_path("save"), CAIRN_IN_PLACE(After, after), NULL, &error));
    assert_warned(2, "Knight.hp: the file lacks it and has the unknown property health, which looks like a "
                     "rename. Write .was = \"health\"");
    assert_warned(2, "Knight.gold: the file lacks it and has the unknown property gold_count");
}

typedef struct Wand {
    int sort, kind, charges, fuse;
    union {
        int range, turns;
    } as;
} Wand;

CAIRN_TYPE(Wand)
    CAIRN_PROP(sort)
    CAIRN_PROP(kind, .name = "wood", .tag = CAIRN_IS(sort, 1))
    CAIRN_PROP(kind, .tag = CAIRN_OTHERWISE(sort))
    CAIRN_PROP(charges, .tag = CAIRN_IS(sort, 1))
    CAIRN_PROP(charges, .name = "uses", .tag = CAIRN_IS(sort, 2))
    CAIRN_PROP(fuse, .tag = CAIRN_IS(sort, 2))
    CAIRN_PROP(as.range, .tag = CAIRN_IS(sort, 1))
    CAIRN_PROP(as.turns, .tag = CAIRN_IS(sort, 2))
CAIRN_END

Test(development, an_integer_with_several_meanings_needs_one_for_the_other_tags) {
    Wand wand = {0};
    save_twice(CAIRN_IN_PLACE(Wand, wand));
    assert_warned(1, "Wand.charges: its integer has 2 meanings, and is not saved when the tag selects none");
}
