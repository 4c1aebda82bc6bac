/* Integers, arrays and bitsets that a table or an enum indexes, and lists whose length the game decides. */
#include <stb_ds.h>

#include "tables/patching.h"

PATCH_SUITE(indexed);

typedef struct Recipe {
    const char *name;
} Recipe;

static Recipe recipes[12];
static size_t recipe_count;
CAIRN_TABLE(recipes, Recipe, recipes, recipe_count, name)

#define USE_RECIPES(...) use_recipes((const Recipe[]){__VA_ARGS__}, COUNT(((const Recipe[]){__VA_ARGS__})))

static void use_recipes(const Recipe *rows, size_t count) {
    memcpy(recipes, rows, count * sizeof *rows);
    recipe_count = count;
}

static void first_data(void) {
    USE_RECIPES({"soup"}, {"apple pie"}, {NULL}, {"12"});
}

/* Soup goes from 0 to 9, pie from 1 to 3, and "12" from 3 to 0. */
static void patched_data(void) {
    USE_RECIPES({"12"}, {"stew"}, {NULL}, {"apple pie"}, {"a"}, {"b"}, {"c"}, {"d"}, {"e"}, {"soup"});
}

static size_t count_recipes_and_one(const cairn_scope *scope) {
    (void)scope;
    return recipe_count + 1;
}

typedef struct Dish {
    int16_t recipe;
    int16_t heat;
} Dish;

CAIRN_TYPE(Dish)
    CAIRN_INDEX(recipe, recipes)
    CAIRN_PROP(heat)
CAIRN_END

typedef struct Choices {
    int favourite, none, unused;
    uint8_t counted_from_one, zero_is_none;
    unsigned packed : 5;
    unsigned beside : 3;
    uint16_t menu[2];
    Dish dish;
    Dish table[1][3];
    uint8_t floor[2][2];
} Choices;

CAIRN_TYPE(Choices)
    CAIRN_INDEX(favourite, recipes)
    CAIRN_INDEX(none, recipes)
    CAIRN_INDEX(unused, recipes)
    CAIRN_FIELD(counted_from_one, CAIRN_OF_INDEX_FROM(recipes, 1))
    CAIRN_FIELD(zero_is_none, CAIRN_OF_INDEX_FROM(recipes, 1))
    CAIRN_INDEX_BITS(packed, recipes)
    CAIRN_SKIP_BITS(beside)
    CAIRN_ARRAY(menu, CAIRN_OF_INDEX(recipes))
    CAIRN_STRUCT(dish, Dish)
    CAIRN_TILES(table, CAIRN_OF_STRUCT(Dish))
    CAIRN_TILES(floor, CAIRN_OF_INDEX(recipes))
CAIRN_END

static const Choices chosen = {
    0, -1, 2, 2, 0, 1, 0, {0, 3}, {0, 0}, {{{0, 1}, {1, 2}, {-1, 3}}}, {{0, 1}, {3, 255}}};

static void assert_patched_choices(const Choices *it) {
    cr_assert(it->favourite == 9 && it->none == -1 && it->unused == 2);
    cr_assert(it->counted_from_one == 4 && it->zero_is_none == 0 && it->packed == 3 && it->beside == 5);
    cr_assert(it->menu[0] == 9 && it->menu[1] == 0 && it->dish.recipe == 9);
    cr_assert(it->table[0][0].recipe == 9 && it->table[0][1].recipe == 3 && it->table[0][2].recipe == -1);
    cr_assert(it->floor[0][0] == 9 && it->floor[0][1] == 3 && it->floor[1][0] == 0 && it->floor[1][1] == 255);
}

Test(indexed, an_index_follows_its_row_even_when_it_equals_its_default) {
    FOR_EACH_FORMAT {
        Choices it = chosen;
        first_data();
        save(CAIRN_IN_PLACE(Choices, it));
        patched_data();
        it = (Choices){.beside = 5};
        ASSERT_OK(load(CAIRN_IN_PLACE(Choices, it), NULL));
        assert_patched_choices(&it);
    }
}

Test(indexed, an_index_never_comes_to_mean_another_row) {
    Choices it = chosen;
    first_data();
    save(CAIRN_IN_PLACE(Choices, it));
    recipes[2].name = "stew";
    ASSERT_FAILS(load(CAIRN_IN_PLACE(Choices, it), NULL), CAIRN_ERROR_UNKNOWN, "no \"#2\" in recipes");
    first_data();
    recipes[0].name = "broth";
    ASSERT_FAILS(load(CAIRN_IN_PLACE(Choices, it), NULL), CAIRN_ERROR_UNKNOWN, "no \"soup\" in recipes");
}

typedef struct Cook {
    bool *knows;
    Dish *best;
    int times[10];
    int record[10];
    uint8_t tried[2];
    uint32_t *burnt;
    int *counted;
    size_t count;
    int *computed;
    int *stretchy;
    int *absent;
} Cook;

CAIRN_TYPE(Cook, .defaults = &(const Cook){.record = {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1}})
    CAIRN_ARRAY_BY(knows, recipes, CAIRN_OF_VALUE)
    CAIRN_ARRAY_BY(best, recipes, CAIRN_OF_STRUCT(Dish))
    CAIRN_ARRAY_BY(times, recipes, CAIRN_OF_VALUE)
    CAIRN_ARRAY_BY(record, recipes, CAIRN_OF_VALUE)
    CAIRN_BITSET_BY(tried, recipes, 0)
    CAIRN_BITSET_BY(burnt, recipes, 0)
    CAIRN_FIELD(counted, CAIRN_OF_BY_NAME(recipes, CAIRN_OF_LIST(CAIRN_MEMBER(count), CAIRN_OF_VALUE)))
    CAIRN_FIELD(computed, CAIRN_OF_BY_NAME(
                              recipes, CAIRN_OF_LIST(CAIRN_COMPUTED(count_recipes_and_one), CAIRN_OF_VALUE)))
    CAIRN_FIELD(stretchy, CAIRN_OF_BY_NAME(recipes, CAIRN_OF_STB_ARRAY(CAIRN_OF_VALUE)))
    CAIRN_ARRAY_BY(absent, recipes, CAIRN_OF_VALUE)
CAIRN_END

static void save_cook(void) {
    Cook cook = {.knows = (bool[]){true, false, false, false},
                 .best = (Dish[]){{1, 70}, {-1, 0}, {-1, 0}, {-1, 0}},
                 .times = {5, 6, 7},
                 .record = {0, 3, -1, -1, -1, -1, -1, -1, -1, -1},
                 .tried = {0x03},
                 .burnt = (uint32_t[]){0x01},
                 .counted = (int[]){1, 2, 0, 0},
                 .count = 4,
                 .computed = (int[]){1, 2, 0, 0, 0}};
    arrput(cook.stretchy, 8);
    first_data();
    save(CAIRN_IN_PLACE(Cook, cook));
    arrfree(cook.stretchy);
}

Test(indexed, arrays_and_bitsets_follow_their_rows_and_grow_with_the_table) {
    FOR_EACH_FORMAT {
        Cook cook = {0};
        save_cook();
        patched_data();
        ASSERT_OK(load(CAIRN_IN_PLACE(Cook, cook), NULL));
        cr_assert(cook.knows[9] && !cook.knows[0] && !cook.knows[8]);
        cr_assert(cook.best[9].recipe == 3 && cook.best[9].heat == 70 && cook.best[0].recipe == -1);
        cr_assert(cook.times[9] == 5 && cook.times[3] == 6 && cook.times[2] == 7 && !cook.times[0]);
        cr_assert(cook.record[9] == 0 && cook.record[3] == 3 && cook.record[0] == -1 && cook.record[1] == -1);
        cr_assert(cook.tried[0] == 0x08 && cook.tried[1] == 0x02 && cook.burnt[0] == 0x200);
        cr_assert(cook.count == 10 && cook.counted[9] == 1 && cook.counted[3] == 2);
        cr_assert(cook.computed[9] == 1 && cook.computed[10] == 0);
        cr_assert(arrlen(cook.stretchy) == 10 && cook.stretchy[9] == 8 && !cook.absent);
        ASSERT_OK(cairn_free(context, CAIRN_IN_PLACE(Cook, cook), &error));
    }
}

Test(indexed, a_row_beyond_a_fixed_array_is_an_error) {
    Cook cook = {0};
    save_cook();
    USE_RECIPES({"12"}, {"apple pie"}, {0}, {0}, {0}, {0}, {0}, {0}, {0}, {0}, {"soup"});
    ASSERT_FAILS(load(CAIRN_IN_PLACE(Cook, cook), NULL), CAIRN_ERROR_RANGE,
                 "times: \"soup\" is out of range for 10");
}

typedef struct Plain {
    int favourite;
    bool *knows;
    size_t count;
    uint8_t tried[2];
} Plain, Named;

CAIRN_TYPE(Plain)
    CAIRN_PROP(favourite)
    CAIRN_LIST(knows, count, CAIRN_OF_VALUE)
    CAIRN_BYTES(tried)
CAIRN_END

CAIRN_TYPE(Named, .name = "Plain")
    CAIRN_INDEX(favourite, recipes)
    CAIRN_ARRAY_BY(knows, recipes, CAIRN_OF_VALUE)
    CAIRN_BITSET(tried, recipes)
CAIRN_END

Test(indexed, what_was_saved_by_position_loads_by_position) {
    Plain it = {1, (bool[]){false, true}, 2, {0x02}};
    save(CAIRN_IN_PLACE(Plain, it));
    restart();
    first_data();
    it = (Plain){0};
    ASSERT_OK(load(CAIRN_IN_PLACE(Named, it), NULL));
    cr_assert(it.favourite == 1 && it.knows[1] && !it.knows[3] && it.tried[0] == 0x02);
    ASSERT_SAYS(report, "Plain.favourite was saved as i32");
    free(it.knows);
}

CAIRN_ENUM_TYPE(OldSpice, .name = "Spice")
    CAIRN_NAME(1, .name = "SALT")
    CAIRN_NAME(2, .name = "MACE")
CAIRN_END

CAIRN_ENUM_TYPE(Spice)
    CAIRN_NAME(1, .name = "MACE")
    CAIRN_NAME(9, .name = "SALT")
CAIRN_END

typedef struct Rack {
    uint8_t fresh[2];
    uint8_t *ground;
    int *grams;
} Rack, OldRack, ListedRack;

CAIRN_TYPE(OldRack, .name = "Rack")
    CAIRN_BITSET_BY(fresh, OldSpice, 1)
    CAIRN_BITSET_BY(ground, OldSpice, 1)
    CAIRN_ARRAY_BY(grams, OldSpice, CAIRN_OF_VALUE)
CAIRN_END

CAIRN_TYPE(ListedRack, .name = "Rack")
    CAIRN_BITSET(fresh, OldSpice)
CAIRN_END

CAIRN_TYPE(Rack)
    CAIRN_BITSET_BY(fresh, Spice, 1)
    CAIRN_BITSET_BY(ground, Spice, 1)
    CAIRN_ARRAY_BY(grams, Spice, CAIRN_OF_VALUE)
CAIRN_END

Test(indexed, an_enum_indexes_what_is_behind_a_pointer_and_bits_counted_from_one) {
    FOR_EACH_FORMAT {
        Rack rack = {{0x01}, (uint8_t[]){0x02}, (int[]){0, 30, 4}};
        save(CAIRN_IN_PLACE(OldRack, rack));
        restart();
        ASSERT_OK(load(CAIRN_IN_PLACE(Rack, rack), NULL));
        cr_assert(rack.fresh[0] == 0 && rack.fresh[1] == 0x01 && rack.ground[0] == 0x01 &&
                  rack.ground[1] == 0);
        cr_assert(rack.grams[9] == 30 && rack.grams[1] == 4);
        ASSERT_OK(cairn_free(context, CAIRN_IN_PLACE(Rack, rack), &error));
    }
}

Test(indexed, a_list_of_flags_becomes_a_bitset_by_name) {
    Rack rack = {{0x02}, NULL, NULL};
    save(CAIRN_IN_PLACE(ListedRack, rack));
    restart();
    ASSERT_OK(load(CAIRN_IN_PLACE(Rack, rack), NULL));
    cr_assert(rack.fresh[0] == 0 && rack.fresh[1] == 0x01);
}

typedef struct Shelf {
    char *label;
    int weight;
} Shelf;

CAIRN_TYPE(Shelf, .defaults = &(const Shelf){"spare", 3})
    CAIRN_PROP(label)
    CAIRN_PROP(weight)
CAIRN_END

typedef struct Larder {
    Shelf *shelves;
    Shelf *top;
    int *bins;
    int *jars;
    int jar_count;
} Larder, LargerLarder;

static size_t shelf_count;
static size_t most_jars;

static size_t count_shelves(const cairn_scope *scope) {
    (void)scope;
    return shelf_count;
}

static size_t count_room_for_jars(const cairn_scope *scope) {
    (void)scope;
    return most_jars;
}

CAIRN_TYPE(Larder)
    CAIRN_FIELD(shelves, CAIRN_OF_LIST(CAIRN_COMPUTED(count_shelves), CAIRN_OF_STRUCT(Shelf)))
    CAIRN_WEAK(top, Shelf)
    CAIRN_FIELD(bins, CAIRN_OF_LIST(CAIRN_CONSTANT(2), CAIRN_OF_VALUE))
    CAIRN_LIST(jars, jar_count, CAIRN_OF_VALUE, .capacity = CAIRN_COMPUTED(count_room_for_jars))
CAIRN_END

CAIRN_TYPE(LargerLarder, .name = "Larder")
    CAIRN_FIELD(shelves, CAIRN_OF_LIST(CAIRN_COMPUTED(count_shelves), CAIRN_OF_STRUCT(Shelf)))
    CAIRN_WEAK(top, Shelf)
    CAIRN_FIELD(bins, CAIRN_OF_LIST(CAIRN_CONSTANT(4), CAIRN_OF_VALUE))
    CAIRN_LIST(jars, jar_count, CAIRN_OF_VALUE, .capacity = CAIRN_COMPUTED(count_room_for_jars))
CAIRN_END

static void save_larder(void) {
    Shelf shelves[] = {{"low", 1}, {"high", 2}};
    Larder larder = {shelves, &shelves[1], (int[]){4, 5}, (int[]){6, 7}, 2};
    shelf_count = most_jars = 2;
    save(CAIRN_IN_PLACE(Larder, larder));
    restart();
}

Test(indexed, a_list_whose_length_the_game_decides_grows_with_defaults) {
    FOR_EACH_FORMAT {
        Larder larder = {0};
        save_larder();
        shelf_count = 5;
        most_jars = 100;
        ASSERT_OK(load(CAIRN_IN_PLACE(LargerLarder, larder), NULL));
        cr_assert(larder.top == &larder.shelves[1] && larder.top->weight == 2 &&
                  larder.shelves[4].weight == 3);
        cr_assert_str_eq(larder.shelves[4].label, "spare");
        cr_assert(larder.bins[1] == 5 && larder.bins[3] == 0);
        cr_assert(larder.jar_count == 2 && larder.jars[1] == 7 && larder.jars[99] == 0);
        cr_assert_str_eq(report, "Larder.shelves has grown, and its new elements take their defaults\n"
                                 "Larder.bins has grown, and its new elements take their defaults\n");
        ASSERT_OK(cairn_free(context, CAIRN_IN_PLACE(LargerLarder, larder), &error));
    }
}

Test(indexed, a_list_never_loses_elements_to_a_length_or_a_capacity) {
    Larder larder = {0};
    save_larder();
    most_jars = 1;
    ASSERT_FAILS(load(CAIRN_IN_PLACE(Larder, larder), NULL), CAIRN_ERROR_RANGE,
                 "jars: it has 2 elements where its capacity says 1");
    shelf_count = 1;
    ASSERT_FAILS(load(CAIRN_IN_PLACE(Larder, larder), NULL), CAIRN_ERROR_RANGE,
                 "shelves: it has 2 elements where its length says 1");
}
