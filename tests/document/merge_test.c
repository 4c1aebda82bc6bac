#include <stdio.h>

#include "document/fixture.h"

DOCUMENT_SUITE(merge);

static cairn_image *merged(const cairn_image *ours, const cairn_image *theirs) {
    return keep(cairn_image_merge(CAVE(NULL), ours, theirs, &reporting, &error));
}

static const char *conflicts(const cairn_image *ours, const cairn_image *theirs) {
    report[0] = '\0';
    ASSERT_FAILS(cairn_image_merge(CAVE(NULL), ours, theirs, &reporting, &error), CAIRN_ERROR_CONFLICT,
                 "conflict");
    return report;
}

#define FIFTH "object Creature_5 type=Creature\n  pos.x=5\nend"

Test(merge, objects_that_both_sides_added_stay_distinct) {
    const cairn_image *result = merged(CAVE("Creature_5]", "Creature_5, Creature_7]", "object Chief",
                                            "object Creature_7\n name=\"rat\"\nend\nobject Chief"),
                                       CAVE("Creature_5]", "Creature_5, Creature_7]", "object Chief",
                                            "object Creature_7\n name=\"bat\"\nend\nobject Chief", "pos.x=5",
                                            "target=Creature_7\n home=main:Creature_7"));
    ASSERT_VALUE(result, "level.creatures",
                 "[Creature_2, Creature_3, Creature_4, Creature_5, Creature_7, Creature_8]");
    ASSERT_VALUE(result, "Creature_7.name", "\"rat\"");
    ASSERT_VALUE(result, "Creature_5.target.name", "\"bat\"");
    ASSERT_VALUE(result, "Creature_5.home.name", "\"bat\"");
}

Test(merge, conflicts_are_listed_by_path_and_can_be_settled) {
    const cairn_image *ours =
        EDITED(CAVE(NULL), "player.gold", "1", "level.tiles[1,1].light", "1", "player.hp", "2");
    const cairn_image *theirs = EDITED(CAVE(NULL), "player.gold", "2", "level.tiles[1,1].light", "2");
    ASSERT_TEXT(
        conflicts(ours, theirs),
        "C level.tiles[1,1].light: ours has 1, theirs has 2\nC player.gold: ours has 1, theirs has 2\n");
    reporting.prefer = CAIRN_PREFER_THEIRS;
    ASSERT_TEXT(differences(theirs, merged(ours, theirs)), "~ player.hp: 10 -> 2\n");
}

Test(merge, a_removed_object_conflicts_with_a_change_or_a_new_reference) {
    const cairn_image *ours = CAVE(", Creature_5]", "]", FIFTH, "");
    ASSERT_TEXT(differences(ours, merged(ours, EDITED(CAVE(NULL), "player.hp", "3"))),
                "~ player.hp: 10 -> 3\n");
    ASSERT_TEXT(conflicts(ours, EDITED(CAVE(NULL), "Creature_5.hp", "3")),
                "C Creature_5: ours removed it, theirs changed it\n");
    ASSERT_TEXT(conflicts(ours, EDITED(CAVE(NULL), "player.target", "Creature_5")),
                "C Creature_5: ours removed it, theirs refers to it\n");
}

Test(merge, two_reorderings_of_one_list_conflict) {
    conflicts(EDITED(CAVE(NULL), "level.creatures", "[Creature_3, Creature_4, Creature_2, Creature_5]"),
              EDITED(CAVE(NULL), "level.creatures", "[Creature_3, Creature_4, Creature_5, Creature_2]"));
    ASSERT_REPORTED("C level.creatures[0]: both sides moved");
}

Test(merge, references_into_a_list_follow_their_elements) {
    const cairn_image *result =
        merged(CAVE("{name=\"rope\"}, ", "", "loot[1]", "loot[0]", "{name=\"key\"}",
                    "{name=\"key\"}, {name=\"gem\"}"),
               CAVE("{name=\"key\"}", "{name=\"key\"}, {name=\"map\"}, {}", "pos.x=5",
                    "holding=Level_1.loot[3]", "  hp=4\n", "  holding=Level_1.loot[2]\n"));
    ASSERT_VALUE(result, "player.holding.name", "\"lamp\"");
    ASSERT_VALUE(result, "Creature_4.holding.name", "\"key\"");
    ASSERT_VALUE(result, "Creature_5.holding.name", "\"map\"");
}

Test(merge, a_result_that_points_at_a_removed_element_is_refused) {
    const cairn_image *ours = CAVE("{name=\"rope\"}, ", "", "loot[1]", "loot[0]");
    ASSERT_FAILS(cairn_image_merge(CAVE(NULL), ours,
                                   EDITED(CAVE(NULL), "Creature_5.holding", "Level_1.loot[0]"), NULL, &error),
                 CAIRN_ERROR_POINTER, "once merged");
}

Test(merge, a_change_to_an_archetype_and_one_to_its_heir_do_not_conflict) {
    const cairn_image *result = merged(EDITED(CAVE(NULL), "Chief.hp", "31", "Creature_3.pos.x", "1"),
                                       EDITED(CAVE(NULL), "Creature_3.hp", "2"));
    ASSERT_VALUE(result, "Creature_3.hp", "2");
    ASSERT_VALUE(EDITED(result, "Chief.pos.y", "9"), "Creature_3.pos", "{x=1, y=9}");
}

Test(merge, each_side_may_add_types_properties_and_names) {
    const cairn_image *result =
        merged(CAVE("Wander Hunt", "Wander Hunt Flee", "pos.x=5", "state=Flee\n mana=5", "gold: i32",
                    "gold: i32\n mana: i32 = 2"),
               CAVE("Wander Hunt", "Wander Hunt Sing", "  hp=30", "  state=Sing\n hp=30", "light: u8",
                    "light: u16", "light=9", "light=300", "type Level",
                    "type Trap\n depth: i32 = 4\nend\nroot trap=Trap_9\nobject Trap_9\nend\ntype Level"));
    ASSERT_VALUE(result, "Creature_5.state", "Flee");
    ASSERT_VALUE(result, "Creature_3.state", "Sing");
    ASSERT_VALUE(result, "Creature_5.mana", "5");
    ASSERT_VALUE(result, "player.mana", "2");
    ASSERT_VALUE(result, "level.tiles[1,1].light", "300");
    ASSERT_VALUE(result, "level.tiles[2,1].decal", "moss");
    ASSERT_VALUE(result, "trap.depth", "4");
}

Test(merge, it_keeps_our_metadata_and_merges_each_package) {
    const cairn_image *base =
        parse("package metadata\ntype Slot\n turn: i32\nend\nroot slot=Slot_1\nobject Slot_1\nend\n"
              "package cave\ntype Level\n depth: i32\nend\nroot level=Level_1\nobject Level_1\nend\n");
    const cairn_image *result = keep(
        cairn_image_merge(base, EDITED(base, "metadata:slot.turn", "1"),
                          EDITED(base, "metadata:slot.turn", "2", "cave:level.depth", "3"), NULL, &error));
    ASSERT_VALUE(result, "metadata:slot.turn", "1");
    ASSERT_VALUE(result, "cave:level.depth", "3");
}

Test(merge, random_edits_of_different_values_give_what_making_them_all_gives) {
    static const char *const paths[] = {"player.gold",
                                        "player.pos.x",
                                        "player.pos.y",
                                        "player.marks[5].x",
                                        "player.marks[77].y",
                                        "player.resist[Fire]",
                                        "player.resist[Cold]",
                                        "Creature_3.slots[0].count",
                                        "Creature_3.slots[1].count",
                                        "Creature_4.pos.x",
                                        "Creature_4.pos.y",
                                        "Creature_4.slots[3].count",
                                        "Chief.slots[0].count",
                                        "level.loot[0].count",
                                        "level.loot[2].count",
                                        "Creature_5.name",
                                        "level.tiles[1,1].light",
                                        "level.tiles[1,1].terrain",
                                        "level.tiles[3,2].light",
                                        "level.depth"};
    const cairn_image *base = CAVE(NULL);
    uint64_t seed = 6;
    for (int round = 0; round < 60; round++) {
        cairn_image *sides[3] = {EDITED(base, NULL), EDITED(base, NULL), EDITED(base, NULL)};
        for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
            const uint64_t makers = next_random(&seed) % 5;
            char value[8];
            (void)snprintf(value, sizeof value, "%d", (int)(next_random(&seed) % 4));
            for (int side = 0; side < 3; side++)
                if (side == 2 ? makers & 3 : makers >> side & 1)
                    ASSERT_OK(cairn_image_set(sides[side], paths[i], value, NULL, &error));
        }
        ASSERT_TEXT(differences(sides[2], merged(sides[0], sides[1])), "");
    }
}

static void append_item(char *list, size_t room, int number) {
    const size_t used = strlen(list);
    (void)snprintf(list + used, room - used, "{count=%d},", number);
}

static const cairn_image *with_slots(const char *items) {
    char list[1024];
    (void)snprintf(list, sizeof list, "[%s]", items);
    return EDITED(CAVE(NULL), "player.slots", list);
}

Test(merge, random_insertions_and_removals_are_all_kept) {
    uint64_t seed = 7;
    for (int round = 0; round < 60; round++) {
        char lists[4][1000] = {"", "", "", ""}; /* base, ours, theirs, expected */
        for (int place = 0; place < 8; place++) {
            const uint64_t choice = next_random(&seed) % 7;
            for (int list = 0; list < 4; list++) {
                append_item(lists[list], sizeof *lists, 10 + place);
                if ((choice == 0 || choice == 2) && (list == 1 || list == 3))
                    append_item(lists[list], sizeof *lists, 50 + place);
                if ((choice == 1 || choice == 2) && list >= 2)
                    append_item(lists[list], sizeof *lists, 100 + place);
                if (choice >= 3 && choice <= 5 && (list == 0 || list == (int)choice - 3))
                    append_item(lists[list], sizeof *lists, 150 + place);
            }
        }
        const cairn_image *result = keep(cairn_image_merge(with_slots(lists[0]), with_slots(lists[1]),
                                                           with_slots(lists[2]), &reporting, &error));
        ASSERT_TEXT(value_at(result, "player.slots"), value_at(with_slots(lists[3]), "player.slots"));
    }
}

#define LOOT(...) EDITED(CAVE(NULL), "player.holding", "null", "level.loot", __VA_ARGS__)

static const cairn_image *merged_loot(const char *base, const char *ours, const char *theirs) {
    report[0] = '\0';
    return keep(cairn_image_merge(LOOT(base), LOOT(ours), LOOT(theirs), &reporting, &error));
}

static void assert_loot_conflicts(const char *base, const char *ours, const char *theirs) {
    report[0] = '\0';
    ASSERT_FAILS(cairn_image_merge(LOOT(base), LOOT(ours), LOOT(theirs), &reporting, &error),
                 CAIRN_ERROR_CONFLICT, "conflict");
}

Test(merge, an_edit_follows_its_element_when_the_list_shifts_or_is_sorted) {
    const char *base = "[{name=\"potion\"}, {name=\"arrow\", count=10}]";
    const char *theirs = "[{name=\"potion\"}, {name=\"arrow\", count=5}]";
    ASSERT_VALUE(merged_loot(base, "[{name=\"arrow\", count=10}, {name=\"gem\"}]", theirs), "level.loot",
                 "[{name=\"arrow\", count=5}, {name=\"gem\", count=1}]");
    ASSERT_VALUE(merged_loot(base, "[{name=\"arrow\", count=10}, {name=\"potion\", count=2}]", theirs),
                 "level.loot", "[{name=\"arrow\", count=5}, {name=\"potion\", count=2}]");
}

Test(merge, an_edit_never_passes_to_what_took_its_elements_place) {
    assert_loot_conflicts("[{name=\"potion\"}]", "[{name=\"gem\"}]", "[{name=\"potion\", count=2}]");
    ASSERT_TEXT(report,
                "C level.loot[0]: ours has {name=\"gem\", count=1}, theirs has {name=\"potion\", count=2}\n");
    reporting.prefer = CAIRN_PREFER_THEIRS;
    ASSERT_VALUE(merged_loot("[{name=\"potion\"}]", "[{name=\"gem\"}]", "[{name=\"potion\", count=2}]"),
                 "level.loot", "[{name=\"potion\", count=2}]");
}

Test(merge, an_edit_to_one_of_several_equal_elements_conflicts_with_the_removal_of_one) {
    assert_loot_conflicts("[{}, {}]", "[{}]", "[{count=2}, {}]");
    assert_loot_conflicts("[{}, {}]", "[{}]", "[{}, {count=2}]");
    ASSERT_VALUE(merged_loot("[{}, {}]", "[{}, {}, {}]", "[{count=2}, {}]"), "level.loot[0].count", "2");
}

/* One object, of a type with the given properties. */
static const cairn_image *shop(const char *properties, const char *values) {
    char text[1024];
    (void)snprintf(text, sizeof text,
                   "type Ware\n name: string\n wear: i32\nend\ntype Kill\n key: string\n value: i32\nend\n"
                   "type Shop\n%s\nend\nroot shop=Shop_1\nobject Shop_1\n%s\nend\n",
                   properties, values);
    return parse(text);
}

static cairn_image *merge_shops(const char *properties, const char *base, const char *ours,
                                const char *theirs) {
    report[0] = '\0';
    return cairn_image_merge(shop(properties, base), shop(properties, ours), shop(properties, theirs),
                             &reporting, &error);
}

Test(merge, a_map_goes_by_its_keys) {
    const char *map = "kills: list Kill\n kills_default: list Kill";
    const char *base = "kills=[{key=\"rat\"}]";
    const char *ours = "kills=[{key=\"orc\", value=1}, {key=\"rat\"}]";
    ASSERT_VALUE(keep(merge_shops(map, base, ours, "kills=[{key=\"bat\"}, {key=\"orc\", value=1}]")),
                 "shop.kills", "[{key=\"orc\", value=1}, {key=\"bat\", value=0}]");
    cr_assert_null(merge_shops(map, base, ours, "kills=[{key=\"rat\"}, {key=\"orc\", value=2}]"));
    ASSERT_REPORTED("C shop.kills[0]: ours has {key=\"orc\", value=1}, theirs has {key=\"orc\", value=2}");
}

Test(merge, an_edit_does_not_pass_to_what_was_shifted_into_a_slot_of_an_array) {
    cr_assert_null(merge_shops("shelf: array 2 Ware", "shelf=[{name=\"potion\"}, {name=\"arrow\"}]",
                               "shelf=[{name=\"arrow\"}, {name=\"gem\"}]",
                               "shelf=[{name=\"potion\"}, {name=\"arrow\", wear=5}]"));
    ASSERT_REPORTED("C shop.shelf[1]: ");
}

Test(merge, a_count_that_would_no_longer_be_its_lists_length_conflicts) {
    const char *counted = "count: i32\n prices: list i32";
    cr_assert_null(merge_shops(counted, "", "count=1\nprices=[1]", "count=1\nprices=[2]"));
    ASSERT_REPORTED("C shop.count: on both sides it goes with the length of prices, which would become 2");
    reporting.prefer = CAIRN_PREFER_OURS;
    ASSERT_VALUE(keep(merge_shops(counted, "", "count=1\nprices=[1]", "count=1\nprices=[2]")), "shop",
                 "{count=2, prices=[1, 2]}");
}

Test(merge, parallel_lists_that_would_fall_out_of_step_conflict) {
    const char *parallel = "xs: list i32\n ys: list i32";
    cr_assert_null(merge_shops(parallel, "", "xs=[1]\nys=[7]", "xs=[2]\nys=[7]"));
    reporting.prefer = CAIRN_PREFER_THEIRS;
    ASSERT_VALUE(keep(merge_shops(parallel, "", "xs=[1]\nys=[7]", "xs=[2]\nys=[7]")), "shop",
                 "{xs=[2], ys=[7]}");
}

Test(merge, a_set_that_keeps_its_size_is_not_taken_for_counters) {
    cr_assert_null(merge_shops("seen: list i32", "seen=[1, 3]", "seen=[3, 4]", "seen=[1, 4]"));
    ASSERT_VALUE(keep(merge_shops("seen: list i32", "seen=[0, 0]", "seen=[3, 0]", "seen=[0, 4]")),
                 "shop.seen", "[3, 4]");
}
