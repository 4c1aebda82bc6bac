/* Tables and existing arrays in the places where games keep them. */
#include "tables/bestiary.h"

TestSuite(shapes, .fini = end_hunt, .timeout = TEST_TIMEOUT);

static Door *gates;
static size_t gate_count;
static int *tallies;
static Door *nearest;

static size_t count_gates(const cairn_scope *scope) {
    (void)scope;
    return gate_count;
}

CAIRN_GLOBAL(gates, CAIRN_OF_EXISTING(CAIRN_OF_LIST(CAIRN_COMPUTED(count_gates), CAIRN_OF_STRUCT(Door))))
CAIRN_GLOBAL(tallies, CAIRN_OF_EXISTING(CAIRN_OF_ARRAY_BY(breeds, CAIRN_OF_VALUE)))
CAIRN_GLOBAL(nearest, CAIRN_OF_WEAK(Door))

#define GLOBALS CAIRN_ROOTS(CAIRN_GLOBAL_ROOT(nearest), CAIRN_GLOBAL_ROOT(gates), CAIRN_GLOBAL_ROOT(tallies))

static void load_globals(const char *names) {
    static int storage[3];
    start_hunt(names);
    gates = doors;
    gate_count = COUNT(doors);
    tallies = storage;
    storage[0] = storage[1] = storage[2] = 7;
    nearest = NULL;
    ASSERT_OK(cairn_set_baseline(context, GLOBALS, &error));
}

Test(shapes, existing_arrays_may_be_globals) {
    FOR_EACH_FORMAT {
        load_globals("rat orc");
        gates[2].lock = 0;
        tallies[1] = 0;
        nearest = &gates[2];
        save(GLOBALS);
        load_globals("orc wyrm rat");
        ASSERT_OK(load(GLOBALS, &(cairn_load_options){.free_old = true}));
        cr_assert(gates == doors && nearest == &doors[2] && doors[2].lock == 0 && doors[1].lock == 9);
        cr_assert(tallies[0] == 0 && tallies[1] == 7 && tallies[2] == 7);
    }
}

typedef struct Ledger {
    Door *doors;
    int door_count;
    int *tallies;
} Ledger;

CAIRN_TYPE(Ledger)
    CAIRN_EXISTING(doors, door_count, CAIRN_OF_STRUCT(Door))
    CAIRN_FIELD(tallies, CAIRN_OF_EXISTING(CAIRN_OF_ARRAY_BY(breeds, CAIRN_OF_VALUE)))
    CAIRN_TABLE_STATE(lore, breeds, Breed)
CAIRN_END

#define LEDGER(ledger) CAIRN_NAMED_IN_PLACE("ledger", Ledger, ledger)

Test(shapes, the_root_may_be_built_anew_for_each_call) {
    int counts[2] = {7, 7};
    Ledger roots[3];
    for (size_t i = 0; i < COUNT(roots); i++)
        roots[i] = (Ledger){doors, COUNT(doors), counts};
    start_hunt("rat orc");
    doors[0].paint = 123;
    ASSERT_OK(cairn_set_baseline(context, LEDGER(roots[0]), &error));
    counts[1] = doors[1].lock = 0;
    save(LEDGER(roots[1]));
    cr_assert_not(file_says("123"));
    counts[0] = counts[1] = doors[0].lock = doors[1].lock = 1;
    ASSERT_OK(load(LEDGER(roots[2]), NULL));
    cr_assert(counts[0] == 7 && counts[1] == 0 && doors[0].lock == 9 && doors[1].lock == 0);
    ASSERT_OK(cairn_forget_baseline(context, LEDGER(roots[1]), &error));
    save(LEDGER(roots[0]));
    cr_assert(file_says("123"));
}

Test(shapes, an_array_is_never_saved_against_another_ones_baseline_by_chance) {
    int counts[3][2] = {{1, 1}, {2, 2}, {0, 0}};
    Ledger ledgers[3] = {{.tallies = counts[0]}, {.tallies = counts[1]}, {.tallies = counts[2]}};
    start_hunt("rat orc");
    ASSERT_OK(cairn_set_baseline(context, LEDGER(ledgers[0]), &error));
    ASSERT_OK(cairn_set_baseline(context, LEDGER(ledgers[1]), &error));
    ASSERT_FAILS(cairn_save_file(context, save_path(), LEDGER(ledgers[2]), NULL, &error),
                 CAIRN_ERROR_ARGUMENT, "tallies: it has no baseline, although others");
}

typedef struct Feuds {
    int8_t fixed[4][4];
    int **grudges;
    uint8_t hates[4][1];
    int **seasons;
    int season_count;
} Feuds;

CAIRN_TYPE(Feuds)
    CAIRN_ARRAY_BY(fixed, breeds, CAIRN_OF_ARRAY_BY(breeds, CAIRN_OF_VALUE))
    CAIRN_ARRAY_BY(grudges, breeds, CAIRN_OF_ARRAY_BY(breeds, CAIRN_OF_VALUE))
    CAIRN_ARRAY_BY(hates, breeds, CAIRN_OF_BITSET_BY(breeds, 0))
    CAIRN_LIST(seasons, season_count, CAIRN_OF_ARRAY_BY(breeds, CAIRN_OF_VALUE))
CAIRN_END

static Feuds feuds;

#define FEUDS CAIRN_IN_PLACE(Feuds, feuds)

static void save_feuds(void) {
    start_hunt("rat orc");
    feuds = (Feuds){.fixed = {{0, 5}},
                    .grudges = (int *[]){NULL, (int[]){3, 0}},
                    .hates = {{0x02}},
                    .seasons = (int *[]){(int[]){0, 0}, NULL, (int[]){0, 8}},
                    .season_count = 3};
    save(FEUDS);
    feuds = (Feuds){0};
}

static void assert_loads_feuds(void) {
    start_hunt("orc wyrm rat");
    ASSERT_OK(load(FEUDS, NULL));
    cr_assert(feuds.fixed[2][0] == 5 && !feuds.fixed[0][1] && feuds.hates[2][0] == 0x01);
    cr_assert(feuds.grudges[0][2] == 3 && !feuds.grudges[1] && !feuds.grudges[2]);
    cr_assert(!feuds.seasons[0][2] && !feuds.seasons[1] && feuds.seasons[2][0] == 8);
    ASSERT_OK(cairn_free(context, FEUDS, &error));
}

Test(shapes, a_table_may_index_both_sides_of_a_matrix) {
    FOR_EACH_FORMAT {
        save_feuds();
        assert_loads_feuds();
    }
}

Test(shapes, a_matrix_keeps_the_row_and_the_column_of_what_was_removed) {
    save_feuds();
    start_hunt("rat");
    ASSERT_OK(load(FEUDS, NULL));
    save(FEUDS);
    ASSERT_OK(cairn_free(context, FEUDS, &error));
    assert_loads_feuds();
}

Test(shapes, any_allocation_may_fail) {
    start_hunt("rat wyrm orc");
    ASSERT_OK(cairn_set_baseline(context, HUNTER, &error));
    breeds[1].kills = breeds[2].kills = doors[1].lock = 3;
    hunter.met = calloc(3, sizeof *hunter.met);
    save(HUNTER);
    for (size_t fail_at = 1;; fail_at++) {
        counting_heap heap = {0};
        cairn_buffer saved = {0};
        start_hunt("orc rat");
        restart_with(&heap);
        heap.fail_at = heap.calls + fail_at;
        const bool loaded = cairn_set_baseline(context, HUNTER, &error) && load(HUNTER, NULL);
        cr_assert(breeds[0].kills == (loaded ? 3 : 0) && doors[1].lock == (loaded ? 3 : 9));
        const bool done = loaded && cairn_save_memory(context, &saved, HUNTER, NULL, &error);
        cr_assert(done ? strstr((const char *)saved.data, "wyrm") != NULL : error.code == CAIRN_ERROR_MEMORY,
                  "%s", error.message);
        const bool is_last = heap.calls < heap.fail_at;
        heap.fail_at = 0;
        cairn_buffer_free(&saved);
        ASSERT_OK(cairn_free(context, HUNTER, &error));
        quit();
        cr_assert_eq(heap.live, 0);
        if (is_last)
            break;
    }
}
