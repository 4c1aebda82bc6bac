/* Unknown data and migrations in long lists and arrays: right values, in memory that suits the data. */
#include <stdlib.h>

#include "evolve/builds.h"

EVOLVE_SUITE(proportion);

enum {
    UNITS = 2000,
    STATS = 15,
    MOST_TIMES_THE_DATA = 12
};

typedef struct {
    int stats[STATS];
    int mana;
} Unit, ModUnit, NextUnit;
typedef struct {
    Unit *units;
    int count;
    Unit pool[UNITS];
    Unit *leader;
    int *focus;
    int weather;
} Army, ModArmy, ArmyOfModUnits, BareArmy, NextArmy, ArmyOfNextUnits;

static bool shift_mana(cairn_migration *unit, cairn_error *refusal) {
    (void)refusal;
    return cairn_migration_move(unit, "mana", "power");
}

static bool disband_first(cairn_migration *army, cairn_error *refusal) {
    (void)refusal;
    return cairn_migration_remove(army, "units[0]") && cairn_migration_move(army, "units", "troops");
}

CAIRN_TYPE(Unit)
    CAIRN_ARRAY(stats, CAIRN_OF_VALUE)
CAIRN_END
CAIRN_TYPE(ModUnit, .name = "Unit")
    CAIRN_ARRAY(stats, CAIRN_OF_VALUE)
    CAIRN_PROP(mana)
CAIRN_END
CAIRN_TYPE(NextUnit, .name = "Unit", .version = 1)
    CAIRN_ARRAY(stats, CAIRN_OF_VALUE)
    CAIRN_PROP(mana, .name = "power")
    CAIRN_MIGRATION(0, shift_mana)
CAIRN_END

#define HOLDS(U, ...) \
    CAIRN_LIST(units, count, CAIRN_OF_STRUCT(U), __VA_ARGS__) \
    CAIRN_ARRAY(pool, CAIRN_OF_STRUCT(U)) \
    CAIRN_WEAK(leader, U) \
    CAIRN_INNER(focus)

CAIRN_TYPE(ModArmy, .name = "Army")
    HOLDS(ModUnit, .name = "units")
    CAIRN_PROP(weather)
CAIRN_END
CAIRN_TYPE(ArmyOfModUnits, .name = "Army")
    HOLDS(ModUnit, .name = "units")
CAIRN_END
CAIRN_TYPE(Army)
    HOLDS(Unit, .name = "units")
    CAIRN_PROP(weather)
CAIRN_END
CAIRN_TYPE(BareArmy, .name = "Army")
    CAIRN_PROP(weather)
CAIRN_END
CAIRN_TYPE(ArmyOfNextUnits, .name = "Army")
    HOLDS(NextUnit, .name = "units")
    CAIRN_PROP(weather)
CAIRN_END
CAIRN_TYPE(NextArmy, .name = "Army", .version = 1)
    HOLDS(ModUnit, .name = "troops")
    CAIRN_PROP(weather)
    CAIRN_MIGRATION(0, disband_first)
CAIRN_END

static size_t used, peak;

static void *allocate_measured(void *user, size_t size) {
    max_align_t *block = malloc(sizeof *block + size);
    (void)user;
    cr_assert_not_null(block);
    memcpy(block, &size, sizeof size);
    used += size;
    peak = used > peak ? used : peak;
    return block + 1;
}

static void release_measured(void *user, void *bytes) {
    max_align_t *block = (max_align_t *)bytes - 1;
    size_t size;
    (void)user;
    memcpy(&size, block, sizeof size);
    used -= size;
    free(block);
}

static Army *army;

static cairn_root army_as(cairn_type type) {
    cairn_root root = CAIRN_ROOT(Army, army);
    root.type = type;
    return root;
}

static cairn_buffer first_save(void) {
    static Unit units[UNITS];
    static Army first = {
        .units = units, .count = UNITS, .leader = &units[5], .focus = &units[7].mana, .weather = 3};
    for (int i = 0; i < UNITS; i++) {
        for (int stat = 0; stat < STATS; stat++)
            units[i].stats[stat] = first.pool[i].stats[stat] = 1 + (i + stat) % 50;
        units[i].stats[0] = units[i].mana = first.pool[i].mana = i + 1;
    }
    army = &first;
    return save_as(CAIRN_FORMAT_BINARY, new_build(NULL), army_as(CAIRN_TYPE_OF(ModArmy)));
}

/* Loads and saves in the build that has `between`, and loads the result in the one that has `after`. */
static void pass_through(cairn_type between, void (*play)(void), cairn_type after) {
    cairn_context *build = cairn_context_create(
        &(cairn_context_options){.allocator = {allocate_measured, release_measured, NULL}});
    const cairn_buffer first = first_save();
    ASSERT_OK(cairn_register(build, between, &error));
    const size_t idle = peak = used;
    cairn_buffer saved;
    ASSERT_OK(load_saved(build, first, army_as(between), NULL));
    if (play)
        play();
    ASSERT_OK(cairn_save_memory(build, &saved, army_as(between),
                                &(cairn_save_options){.format = CAIRN_FORMAT_BINARY}, &error));
    cr_expect_lt(peak - idle, MOST_TIMES_THE_DATA * 2 * sizeof army->pool, "%zu times",
                 (peak - idle) / (2 * sizeof army->pool));
    ASSERT_OK(load_saved(new_build(NULL), saved, army_as(after), NULL));
    cairn_buffer_free(&saved);
    cairn_context_destroy(build);
}

static void assert_army_lacks(int disbanded) {
    cr_assert(army->weather == 3 && army->count == UNITS - disbanded);
    for (int i = 0; i < army->count; i++)
        cr_assert(army->units[i].mana == i + 1 + disbanded && army->units[i].stats[0] == i + 1 + disbanded &&
                  army->pool[i].mana == i + 1);
}

static void assert_pointers_hold(void) {
    cr_assert(army->leader->mana == 6 && *army->focus == 8);
}

Test(proportion, an_unknown_int_beside_the_lists) {
    pass_through(CAIRN_TYPE_OF(ArmyOfModUnits), NULL, CAIRN_TYPE_OF(ModArmy));
    assert_army_lacks(0);
    assert_pointers_hold();
}

Test(proportion, an_unknown_int_in_each_element) {
    pass_through(CAIRN_TYPE_OF(Army), NULL, CAIRN_TYPE_OF(ModArmy));
    assert_army_lacks(0);
    assert_pointers_hold();
}

static void remove_first_unit(void) {
    army->units++;
    army->count--;
}

Test(proportion, unknown_values_stay_with_their_elements_when_one_is_removed) {
    pass_through(CAIRN_TYPE_OF(Army), remove_first_unit, CAIRN_TYPE_OF(ModArmy));
    assert_army_lacks(1);
}

Test(proportion, lists_that_are_unknown_as_a_whole) {
    pass_through(CAIRN_TYPE_OF(BareArmy), NULL, CAIRN_TYPE_OF(ModArmy));
    assert_army_lacks(0);
    assert_pointers_hold();
}

Test(proportion, a_migration_of_each_element_which_pointers_follow) {
    pass_through(CAIRN_TYPE_OF(ArmyOfNextUnits), NULL, CAIRN_TYPE_OF(ArmyOfNextUnits));
    assert_army_lacks(0);
    assert_pointers_hold();
}

Test(proportion, a_migration_that_shortens_and_moves_a_list_which_pointers_follow) {
    pass_through(CAIRN_TYPE_OF(NextArmy), NULL, CAIRN_TYPE_OF(NextArmy));
    assert_army_lacks(1);
    assert_pointers_hold();
}
