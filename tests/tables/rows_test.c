/* The state of a table whose rows are added, removed, renamed and reordered. */
#include "tables/patching.h"

PATCH_SUITE(rows);

typedef struct Fish {
    const char *name;
    int quota;
    char *nickname;
    const char *old_name;
} Fish;

static Fish fish[4];
static size_t fish_count;

static const char *former_name(const void *row, size_t index) {
    return index == 0 ? ((const Fish *)row)->old_name : NULL;
}

CAIRN_TABLE(fish, Fish, fish, fish_count, name, .former_key = former_name,
            .renamed = CAIRN_RENAMED({"elver", "glass eel"}, {"glass eel", "eel"}))

CAIRN_TYPE(Fish)
    CAIRN_PROP(quota)
    CAIRN_PROP(nickname)
CAIRN_END

typedef struct Sea {
    const Fish *prize;
} Sea;

CAIRN_TYPE(Sea)
    CAIRN_KEY(prize, fish)
    CAIRN_TABLE_STATE(quotas, fish, Fish)
CAIRN_END

static Sea sea;

#define SEA CAIRN_IN_PLACE(Sea, sea)
#define ROW(key, number) \
    { .name = (key), .quota = (number) }
#define LOAD_DATA(...) load_data((const Fish[]){__VA_ARGS__}, COUNT(((const Fish[]){__VA_ARGS__})))
#define START(...) \
    do { \
        LOAD_DATA(__VA_ARGS__); \
        ASSERT_OK(cairn_set_baseline(context, SEA, &error)); \
    } while (0)

static void load_data(const Fish *rows, size_t count) {
    restart();
    memcpy(fish, rows, count * sizeof *rows);
    fish_count = count;
    sea.prize = NULL;
}

Test(rows, a_new_row_gets_its_baseline_and_the_others_follow_their_keys) {
    FOR_EACH_FORMAT {
        START(ROW("cod", 50), ROW("eel", 1), ROW("ray", 7));
        fish[1].quota = 0;
        save(SEA);
        cr_assert_not(file_says("cod"));
        START(ROW("pike", 30), ROW("eel", 2), ROW("ray", 7), ROW("cod", 60));
        fish[0].quota = fish[2].quota = 3;
        ASSERT_OK(load(SEA, NULL));
        cr_assert(fish[0].quota == 30 && fish[1].quota == 0 && fish[2].quota == 7 && fish[3].quota == 60);
        ASSERT_SAYS(report, "the baseline of Sea.quotas has changed");
        cr_assert_str_empty(warnings);
    }
}

Test(rows, reordering_the_rows_is_no_change_to_the_baseline) {
    START(ROW("cod", 50), ROW("eel", 1));
    save(SEA);
    START(ROW("eel", 1), {0}, ROW("cod", 50));
    ASSERT_OK(load(SEA, NULL));
    cr_assert_str_empty(report);
}

Test(rows, with_no_baseline_a_new_row_gets_defaults_and_a_warning) {
    FOR_EACH_FORMAT {
        LOAD_DATA(ROW("cod", 50), ROW("eel", 0));
        save(SEA);
        ASSERT_OK(load(SEA, NULL));
        cr_assert(!*report && !*warnings);
        LOAD_DATA(ROW("cod", 50), ROW("eel", 1), ROW("pike", 30));
        ASSERT_OK(load(SEA, NULL));
        cr_assert(fish[0].quota == 50 && fish[1].quota == 0 && fish[2].quota == 0);
        cr_assert_str_eq(report, "\"pike\" of fish is not in the file, and takes its type's defaults\n");
        ASSERT_SAYS(warnings, "first \"pike\"); cairn_set_baseline would");
    }
}

Test(rows, a_game_that_adopts_a_baseline_tells_new_rows_from_blank_ones) {
    LOAD_DATA(ROW("cod", 50), ROW("eel", 0));
    save(SEA);
    START(ROW("cod", 60), ROW("eel", 1), ROW("pike", 30));
    ASSERT_OK(load(SEA, NULL));
    cr_assert(fish[0].quota == 50 && fish[1].quota == 0 && fish[2].quota == 30);
    cr_assert_str_empty(warnings);
}

Test(rows, a_table_that_has_outgrown_its_baseline_is_saved_whole) {
    START(ROW("cod", 50));
    fish[fish_count++] = (Fish)ROW("eel", 0);
    save(SEA);
    START(ROW("cod", 50), ROW("eel", 1));
    ASSERT_OK(load(SEA, NULL));
    cr_assert(fish[0].quota == 50 && fish[1].quota == 0);
}

Test(rows, a_baseline_has_its_own_copy_of_each_string) {
    START({.name = "cod", .nickname = strdup("old one")});
    free(fish[0].nickname);
    fish[0].nickname = strdup("old one");
    save(SEA);
    cr_assert_not(file_says("old one"));
    fish[0].nickname[0] = 'b';
    ASSERT_OK(load(SEA, &(cairn_load_options){.free_old = true}));
    cr_assert_str_eq(fish[0].nickname, "old one");
    ASSERT_OK(cairn_free(context, SEA, &error));
}

Test(rows, a_renamed_row_keeps_its_state_and_what_points_at_it) {
    FOR_EACH_FORMAT {
        LOAD_DATA(ROW("elver", 4), ROW("cod", 9));
        sea.prize = fish;
        save(SEA);
        LOAD_DATA({.name = "Atlantic cod", .old_name = "cod"}, ROW("eel", 0));
        ASSERT_OK(load(SEA, NULL));
        cr_assert(fish[0].quota == 9 && fish[1].quota == 4 && sea.prize == &fish[1]);
        cr_assert_str_eq(report, "\"eel\" of fish was \"elver\"\n\"Atlantic cod\" of fish was \"cod\"\n");
    }
}

Test(rows, a_former_key_that_a_row_has_again_is_that_rows) {
    LOAD_DATA(ROW("elver", 4), ROW("eel", 9));
    save(SEA);
    LOAD_DATA(ROW("eel", 0), ROW("elver", 0));
    ASSERT_OK(load(SEA, NULL));
    cr_assert(fish[0].quota == 9 && fish[1].quota == 4);
}

Test(rows, of_two_rows_that_became_one_the_one_with_its_key_counts) {
    LOAD_DATA(ROW("elver", 4), ROW("eel", 9));
    save(SEA);
    LOAD_DATA(ROW("eel", 0));
    ASSERT_OK(load(SEA, NULL));
    cr_assert_eq(fish[0].quota, 9);
    ASSERT_SAYS(report, "drops what it had for \"elver\"");
}

Test(rows, a_removed_row_is_refused_only_on_request) {
    LOAD_DATA(ROW("cod", 4), ROW("eel", 9));
    save(SEA);
    LOAD_DATA(ROW("cod", 0));
    ASSERT_FAILS(load(SEA, &(cairn_load_options){.unknown = CAIRN_UNKNOWN_REJECT}), CAIRN_ERROR_UNKNOWN,
                 "no \"eel\" in fish");
    ASSERT_OK(load(SEA, &(cairn_load_options){.unknown = CAIRN_UNKNOWN_DROP}));
    cr_assert_str_eq(report, "fish no longer has \"eel\"\n");
    save(SEA);
    cr_assert(fish[0].quota == 4 && !file_says("eel"));
}

typedef Fish Based;

static const Fish catalogue[] = {ROW("cod", 50), ROW("eel", 1), ROW("pike", 30)};

static const void *as_in_catalogue(const void *row) {
    const uintptr_t offset = (uintptr_t)row - (uintptr_t)fish;
    return offset < sizeof catalogue ? &catalogue[offset / sizeof(Fish)] : NULL;
}

CAIRN_TYPE(Based, .baseline = as_in_catalogue)
    CAIRN_PROP(quota)
CAIRN_END

typedef Sea BasedSea;

CAIRN_TYPE(BasedSea)
    CAIRN_TABLE_STATE(quotas, fish, Based)
CAIRN_END

Test(rows, a_types_own_baseline_serves_a_new_row_too) {
    load_data(catalogue, 2);
    fish[1].quota = 0;
    save(CAIRN_IN_PLACE(BasedSea, sea));
    load_data(catalogue, 3);
    ASSERT_OK(load(CAIRN_IN_PLACE(BasedSea, sea), NULL));
    cr_assert(fish[0].quota == 50 && fish[1].quota == 0 && fish[2].quota == 30);
    cr_assert_str_empty(warnings);
}

typedef struct Tool {
    struct Tool *next;
    int sort;
    const char *name;
} Tool;

typedef struct Wear {
    int uses;
} Wear;

static Tool tools[4];
static Tool *first_tool;
static Wear wear[4];

CAIRN_TABLE_BY(tools, Tool, tools, COUNT(tools),
               row->sort ? CAIRN_KEY_FORMAT("%d:%s", row->sort, row->name) : NULL,
               .renamed = CAIRN_RENAMED({"2:net", "2:trawl"}))
CAIRN_LINKED_TABLE(tool_ring, Tool, first_tool, next, row->name)
CAIRN_PARALLEL_TABLE(wear, Wear, wear, tools)

CAIRN_TYPE(Wear)
    CAIRN_PROP(uses)
CAIRN_END

typedef struct Boat {
    Tool *in_array;
    Tool *in_ring;
    Wear *worst;
} Boat;

CAIRN_TYPE(Boat)
    CAIRN_KEY(in_array, tools)
    CAIRN_KEY(in_ring, tool_ring)
    CAIRN_KEY(worst, wear)
    CAIRN_TABLE_STATE(wear, wear, Wear)
CAIRN_END

Test(rows, linked_composite_sparse_and_parallel_tables_take_a_line_each) {
    Boat boat = {&tools[2], &tools[3], &wear[2]};
    memcpy(tools, (Tool[]){{0}, {NULL, 1, "net"}, {&tools[3], 2, "net"}, {&tools[2], 1, "rod"}},
           sizeof tools);
    memcpy(wear, (Wear[]){{99}, {1}, {2}, {3}}, sizeof wear);
    first_tool = &tools[2];
    save(CAIRN_IN_PLACE(Boat, boat));
    memcpy(tools, (Tool[]){{&tools[1], 2, "trawl"}, {NULL, 1, "rod"}, {0}, {NULL, 1, "net"}}, sizeof tools);
    memset(wear, 0, sizeof wear);
    first_tool = tools;
    ASSERT_OK(load(CAIRN_IN_PLACE(Boat, boat), NULL));
    cr_assert(boat.in_array == &tools[0] && boat.in_ring == &tools[1] && boat.worst == &wear[0]);
    cr_assert(wear[0].uses == 2 && wear[1].uses == 3 && wear[2].uses == 0 && wear[3].uses == 1);
}

enum {
    WORM,
    FLY,
    SPOON,
    BAITS
};
enum {
    NEW_SPOON,
    NEW_GRUB,
    UNLISTED,
    NEW_LARVA,
    NEW_FLY,
    NEW_BAITS
};

static Wear old_baits[BAITS];
static Wear new_baits[NEW_BAITS];
static bool baits_are_patched;

/* The same enum, as either release has it. Neither names the row at position 2. */
CAIRN_ENUM_TYPE(Lure)
    if (baits_are_patched) {
        CAIRN_NAME(NEW_SPOON, .name = "SPOON")
        CAIRN_NAME(NEW_GRUB, .name = "GRUB")
        CAIRN_NAME(NEW_LARVA, .name = "LARVA", .was = "MAGGOT WORM")
        CAIRN_NAME(NEW_FLY, .name = "FLY")
        CAIRN_NAME(NEW_BAITS, .name = "BAITS")
    } else {
        CAIRN_NAME(WORM)
        CAIRN_NAME(FLY)
        CAIRN_NAME(BAITS)
    }
CAIRN_END

CAIRN_ENUM_TABLE(baits, Wear, baits_are_patched ? &new_baits[0] : &old_baits[0],
                 baits_are_patched ? COUNT(new_baits) : COUNT(old_baits), Lure)

typedef struct Rod {
    Wear *bait;
} Rod;

CAIRN_TYPE(Rod)
    CAIRN_KEY(bait, baits)
    CAIRN_TABLE_STATE(baits, baits, Wear)
CAIRN_END

Test(rows, an_enum_gives_its_table_keys_and_former_keys) {
    FOR_EACH_FORMAT {
        baits_are_patched = false;
        memcpy(old_baits, (Wear[]){{1}, {2}, {3}}, sizeof old_baits);
        Rod rod = {&old_baits[WORM]};
        save(CAIRN_IN_PLACE(Rod, rod));
        cr_assert(file_says("WORM") && !file_says("BAITS"));

        baits_are_patched = true;
        restart();
        memset(new_baits, 7, sizeof new_baits);
        ASSERT_OK(load(CAIRN_IN_PLACE(Rod, rod), NULL));
        cr_assert(rod.bait == &new_baits[NEW_LARVA]);
        cr_assert_arr_eq(new_baits, ((Wear[]){{0}, {0}, {3}, {1}, {2}}), sizeof new_baits);
    }
}

CAIRN_FLAGS_TYPE(Knots)
    CAIRN_NAME(FLY)
CAIRN_END

CAIRN_PARALLEL_TABLE(beside_enum, Wear, old_baits, Lure)
CAIRN_ENUM_TABLE(by_table, Wear, old_baits, BAITS, fish)
CAIRN_ENUM_TABLE(by_flags, Wear, old_baits, BAITS, Knots)

typedef Rod RodBesideEnum;
typedef Rod RodByTable;
typedef Rod RodByFlags;

CAIRN_TYPE(RodBesideEnum)
    CAIRN_KEY(bait, beside_enum)
CAIRN_END

CAIRN_TYPE(RodByTable)
    CAIRN_KEY(bait, by_table)
CAIRN_END

CAIRN_TYPE(RodByFlags)
    CAIRN_KEY(bait, by_flags)
CAIRN_END

Test(rows, keys_from_the_wrong_source_are_refused_with_the_macro_to_write) {
    ASSERT_FAILS(cairn_register(context, CAIRN_TYPE_OF(RodBesideEnum), &error), CAIRN_ERROR_DESCRIPTION,
                 "beside_enum takes its keys from Lure, which is an enum. Write CAIRN_ENUM_TABLE");
    ASSERT_FAILS(cairn_register(context, CAIRN_TYPE_OF(RodByTable), &error), CAIRN_ERROR_DESCRIPTION,
                 "fish, which is a table. Write CAIRN_PARALLEL_TABLE");
    ASSERT_FAILS(cairn_register(context, CAIRN_TYPE_OF(RodByFlags), &error), CAIRN_ERROR_DESCRIPTION,
                 "Knots, which is neither a table nor a plain enum");
}
