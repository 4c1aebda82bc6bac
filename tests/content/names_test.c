/* Enum names, flags, symbols and types that a build lacks. */
#include "content/rules.h"

PATCH_SUITE(names);

static bool has_mod;

enum {
    LAVA,
    GRASS,
    SAND,
    SLIME
};
CAIRN_ENUM_TYPE(ModSoil, .name = "Soil")
    CAIRN_NAME(LAVA)
    CAIRN_NAME(GRASS)
    CAIRN_NAME(SAND)
    CAIRN_NAME(SLIME)
CAIRN_END

enum {
    PLAIN_SAND,
    PLAIN_GRASS
};
CAIRN_ENUM_TYPE(Soil)
    CAIRN_NAME(PLAIN_SAND, .name = "SAND")
    CAIRN_NAME(PLAIN_GRASS, .name = "GRASS")
CAIRN_END

CAIRN_FLAGS_TYPE(ModMood, .name = "Mood")
    CAIRN_NAME(1, .name = "CURSED")
    CAIRN_NAME(2, .name = "CALM")
    CAIRN_NAME(4, .name = "ODD")
CAIRN_END

CAIRN_FLAGS_TYPE(Mood)
    CAIRN_NAME(1, .name = "CALM")
    CAIRN_NAME(2, .name = "ODD")
CAIRN_END

static int idle(void) {
    return 1;
}

static int haunt(void) {
    return 2;
}

typedef int (*Habit)(void);
CAIRN_SYMBOLS(habits, Habit)
    CAIRN_ADDRESS(idle)
    if (has_mod) {
        CAIRN_ADDRESS(haunt)
    }
CAIRN_END

typedef struct Gate {
    int width;
} Gate, Wheat, Mandrake;

static Gate gates[2];
CAIRN_SYMBOLS(places, Gate *)
    CAIRN_ADDRESS(&gates[0], .name = "nowhere")
    if (has_mod) {
        CAIRN_ADDRESS(&gates[1], .name = "limbo")
    }
CAIRN_END

typedef struct Plot {
    uint8_t soil;
    uint8_t below;
    uint8_t tiles[2][2];
    uint8_t mood;
    uint8_t seen[1];
    uint8_t tested[1];
    int yield[4];
    Habit habit;
    Gate *exit;
    cairn_type crop;
} Plot, ModPlot;

#define PLOT_PROPERTIES(SoilNames, MoodNames) \
    CAIRN_ENUM(soil, SoilNames) \
    CAIRN_ENUM(below, SoilNames) \
    CAIRN_TILES(tiles, CAIRN_OF_ENUM(SoilNames)) \
    CAIRN_FLAGS(mood, MoodNames) \
    CAIRN_BITSET(seen, SoilNames) \
    CAIRN_BITSET_BY(tested, SoilNames, 0) \
    CAIRN_ENUM_ARRAY(yield, SoilNames, CAIRN_OF_VALUE) \
    CAIRN_SYMBOL(habit, habits) \
    CAIRN_FIELD(exit, CAIRN_OF_WEAK(Gate), .sentinels = CAIRN_SYMBOLS_OF(places)) \
    CAIRN_TYPE_REF(crop)

CAIRN_TYPE(Gate)
    CAIRN_PROP(width)
CAIRN_END

CAIRN_TYPE(Wheat)
    CAIRN_PROP(width)
CAIRN_END

CAIRN_TYPE(Mandrake)
    CAIRN_PROP(width)
CAIRN_END

CAIRN_TYPE(ModPlot, .name = "Plot")
    PLOT_PROPERTIES(ModSoil, ModMood)
CAIRN_END

CAIRN_TYPE(Plot)
    PLOT_PROPERTIES(Soil, Mood)
CAIRN_END

static Plot plot;
#define PLOT CAIRN_IN_PLACE(Plot, plot)
#define MOD_PLOT CAIRN_IN_PLACE(ModPlot, plot)

static Plot modded_plot(void) {
    return (Plot){.soil = SLIME,
                  .below = LAVA,
                  .tiles = {{GRASS, LAVA}, {SLIME, SAND}},
                  .mood = 1 | 2,
                  .seen = {1 << SLIME | 1 << SAND},
                  .tested = {1 << LAVA | 1 << SAND},
                  .yield = {0, 5, 6, 7},
                  .habit = haunt,
                  .exit = &gates[1],
                  .crop = CAIRN_TYPE_OF(Mandrake)};
}

static void start(bool with_mod) {
    restart();
    has_mod = with_mod;
    plot = (Plot){0};
    ASSERT_OK(cairn_register(context, CAIRN_TYPE_OF(Wheat), &error));
    ASSERT_OK(!with_mod || cairn_register(context, CAIRN_TYPE_OF(Mandrake), &error));
}

static void save_modded_plot(void) {
    start(true);
    plot = modded_plot();
    save(MOD_PLOT);
    start(false);
}

static void assert_plot_returns(Plot expected) {
    start(true);
    ASSERT_OK(load(MOD_PLOT, NULL));
    cr_assert(plot.soil == expected.soil && plot.below == expected.below && plot.mood == expected.mood);
    cr_assert(plot.seen[0] == expected.seen[0] && plot.tested[0] == expected.tested[0]);
    cr_assert(plot.habit == expected.habit && plot.exit == expected.exit && plot.crop == expected.crop);
    cr_assert_arr_eq(plot.tiles, expected.tiles, sizeof plot.tiles);
    cr_assert_arr_eq(plot.yield, expected.yield, sizeof plot.yield);
}

static void give_placeholders(void) {
    stand_in("Soil", "GRASS");
    stand_in("Mood", "ODD");
    stand_in("habits", "idle");
    stand_in("places", "nowhere");
    stand_in("types", "Wheat");
}

Test(names, all_that_is_missing_is_listed_even_what_the_file_omits) {
    FOR_EACH_FORMAT {
        save_modded_plot();
        cr_assert_str_eq(missing_in_file(PLOT),
                         "Soil:SLIME! Soil:LAVA! Mood:CURSED! habits:haunt! places:limbo! types:Mandrake!");
        ASSERT_FAILS(load(PLOT, NULL), CAIRN_ERROR_UNKNOWN,
                     "also missing: \"LAVA\" in Soil, \"CURSED\" in Mood, \"haunt\" in habits, \"limbo\" in "
                     "places, \"Mandrake\" in types");
    }
}

Test(names, a_name_that_the_save_does_not_use_is_not_missing) {
    start(true);
    plot = (Plot){.soil = SAND, .below = SAND, .tiles = {{GRASS, GRASS}, {SAND, SAND}}, .mood = 4};
    save(MOD_PLOT);
    start(false);
    cr_assert_str_empty(missing_in_file(PLOT));
    ASSERT_OK(load(PLOT, NULL));
}

Test(names, an_array_with_spare_elements_loads_once_names_have_moved_into_them) {
    start(false);
    plot.yield[PLAIN_SAND] = 6;
    save(PLOT);
    start(true);
    ASSERT_OK(load(MOD_PLOT, NULL));
    cr_assert_arr_eq(plot.yield, ((int[4]){[SAND] = 6}), sizeof plot.yield);
}

Test(names, each_has_a_placeholder_and_returns) {
    FOR_EACH_FORMAT {
        save_modded_plot();
        for (int session = 0; session < 2; session++) {
            start(false);
            give_placeholders();
            ASSERT_OK(load(PLOT, NULL));
            cr_assert(plot.soil == PLAIN_GRASS && plot.below == PLAIN_GRASS &&
                      plot.tiles[1][0] == PLAIN_GRASS);
            cr_assert(plot.mood == (1 | 2) && plot.seen[0] == 3 && plot.tested[0] == 1 << PLAIN_SAND);
            cr_assert(plot.yield[PLAIN_GRASS] == 5 && plot.yield[PLAIN_SAND] == 6);
            cr_assert(plot.habit == idle && plot.exit == &gates[0] && plot.crop == CAIRN_TYPE_OF(Wheat));
            save(PLOT);
        }
        assert_plot_returns(modded_plot());
    }
}

Test(names, each_may_be_null_meanwhile) {
    FOR_EACH_FORMAT {
        save_modded_plot();
        stand_in(NULL, NULL);
        ASSERT_OK(load(PLOT, NULL));
        cr_assert(!plot.soil && plot.mood == 1 && plot.seen[0] == 1 << PLAIN_SAND && !plot.habit &&
                  !plot.exit && !plot.crop);
        save(PLOT);
        assert_plot_returns(modded_plot());
    }
}

Test(names, a_placeholder_that_the_game_clears_is_gone) {
    save_modded_plot();
    give_placeholders();
    ASSERT_OK(load(PLOT, NULL));
    plot.soil = PLAIN_SAND;
    plot.mood = 1;
    plot.seen[0] = 1 << PLAIN_SAND;
    plot.habit = NULL;
    plot.exit = NULL;
    save(PLOT);
    Plot expected = modded_plot();
    expected.soil = SAND;
    expected.mood = 2;
    expected.seen[0] = 1 << SAND;
    expected.habit = NULL;
    expected.exit = NULL;
    assert_plot_returns(expected);
}

Test(names, null_and_a_renaming_are_for_good) {
    FOR_EACH_FORMAT {
        save_modded_plot();
        if_missing(NULL, NULL, CAIRN_REMEDY_NULL, NULL);
        if_missing("Soil", "LAVA", CAIRN_REMEDY_RENAME, "GRASS");
        ASSERT_OK(load(PLOT, NULL));
        save(PLOT);
        assert_plot_returns((Plot){.soil = SAND,
                                   .below = GRASS,
                                   .tiles = {{GRASS, GRASS}, {SAND, SAND}},
                                   .mood = 2,
                                   .seen = {1 << SAND},
                                   .tested = {1 << GRASS | 1 << SAND},
                                   .yield = {0, 5, 6, 0}});
    }
}
