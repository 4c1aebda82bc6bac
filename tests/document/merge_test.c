#include <stdio.h>

#include "document/fixture.h"

DOCUMENT_SUITE(merge);

#define TYPES \
    "type Point\n x: i32\n y: i32\nend\n" \
    "type Tile\n terrain: u8\n light: u8\nend\n" \
    "type Item\n name: string = \"item\"\n count: u8 = 1\nend\n" \
    "type Creature\n name: string\n hp: i32 = 10\n gold: i32\n pos: Point\n slots: list Item\n" \
    " marks: array 1000000000 Point\n resist: map i32\n target: weak Creature\n holding: weak Item\n home: " \
    "link\nend\n" \
    "type Level\n depth: i32\n tiles: grid Tile\n creatures: list ref Creature\n loot: list Item\nend\n"

/* A level with a player and the creatures in `list`. `others` has the objects of those that are not the
 * player. */
#define LEVEL(list, others) \
    parse(TYPES "root level=Level_1\nroot player=Creature_2\n" \
                "object Level_1\n tiles:{ 2x2\n '.'={}\n |..|\n |..|\n }\n creatures=[" list "]\nend\n" \
                "object Creature_2\nend\n" others)
#define RAT(number) "object Creature_" #number "\nend\n"

static cairn_image *merged(const cairn_image *base, const cairn_image *ours, const cairn_image *theirs) {
    report[0] = '\0';
    return keep(cairn_image_merge(base, ours, theirs, &reporting, &error));
}

static const char *conflicts(const cairn_image *base, const cairn_image *ours, const cairn_image *theirs) {
    report[0] = '\0';
    ASSERT_FAILS(cairn_image_merge(base, ours, theirs, &reporting, &error), CAIRN_ERROR_CONFLICT, "conflict");
    return report;
}

Test(merge, objects_that_both_sides_added_stay_distinct) {
    const cairn_image *grown = LEVEL("Creature_2, Creature_3", RAT(3));
    const cairn_image *result = merged(LEVEL("Creature_2", ""), EDITED(grown, "Creature_3.name", "rat"),
                                       EDITED(grown, "Creature_3.name", "bat", "player.target", "Creature_3",
                                              "player.home", "main:Creature_3"));
    ASSERT_VALUE(result, "level.creatures", "[Creature_2, Creature_3, Creature_4]");
    ASSERT_VALUE(result, "Creature_3.name", "\"rat\"");
    ASSERT_VALUE(result, "player.target.name", "\"bat\"");
    ASSERT_VALUE(result, "player.home.name", "\"bat\"");
}

Test(merge, conflicts_are_listed_by_path_and_can_be_settled) {
    const cairn_image *base = LEVEL("", "");
    const cairn_image *ours =
        EDITED(base, "player.gold", "1", "level.tiles[1,1].light", "1", "player.hp", "2");
    const cairn_image *theirs = EDITED(base, "player.gold", "2", "level.tiles[1,1].light", "2");
    ASSERT_TEXT(
        conflicts(base, ours, theirs),
        "C level.tiles[1,1].light: ours has 1, theirs has 2\nC player.gold: ours has 1, theirs has 2\n");
    reporting.prefer = CAIRN_PREFER_THEIRS;
    ASSERT_TEXT(differences(theirs, merged(base, ours, theirs)), "~ player.hp: 10 -> 2\n");
}

Test(merge, a_removed_object_conflicts_with_a_change_or_a_new_reference) {
    const cairn_image *base = LEVEL("Creature_3", RAT(3));
    const cairn_image *ours = LEVEL("", "");
    ASSERT_TEXT(differences(ours, merged(base, ours, EDITED(base, "player.hp", "3"))),
                "~ player.hp: 10 -> 3\n");
    ASSERT_TEXT(conflicts(base, ours, EDITED(base, "Creature_3.hp", "3")),
                "C Creature_3: ours removed it, theirs changed it\n");
    ASSERT_TEXT(conflicts(base, ours, EDITED(base, "player.target", "Creature_3")),
                "C Creature_3: ours removed it, theirs refers to it\n");
}

Test(merge, two_reorderings_of_one_list_conflict) {
    const cairn_image *base = LEVEL("Creature_2, Creature_3, Creature_4, Creature_5", RAT(3) RAT(4) RAT(5));
    conflicts(base, EDITED(base, "level.creatures", "[Creature_3, Creature_4, Creature_2, Creature_5]"),
              EDITED(base, "level.creatures", "[Creature_3, Creature_4, Creature_5, Creature_2]"));
    ASSERT_REPORTED("C level.creatures[0]: both sides moved");
}

Test(merge, references_into_a_list_follow_their_elements) {
    const cairn_image *empty = LEVEL("Creature_3, Creature_4", RAT(3) RAT(4));
    const cairn_image *base =
        EDITED(empty, "level.loot", "[{name=\"rope\"}, {name=\"lamp\"}, {name=\"key\"}]", "player.holding",
               "Level_1.loot[1]");
    const cairn_image *ours = EDITED(empty, "level.loot", "[{name=\"lamp\"}, {name=\"key\"}, {name=\"gem\"}]",
                                     "player.holding", "Level_1.loot[0]");
    const cairn_image *theirs =
        EDITED(base, "level.loot", "[{name=\"rope\"}, {name=\"lamp\"}, {name=\"key\"}, {name=\"map\"}, {}]",
               "Creature_3.holding", "Level_1.loot[2]", "Creature_4.holding", "Level_1.loot[3]");
    const cairn_image *result = merged(base, ours, theirs);
    ASSERT_VALUE(result, "player.holding.name", "\"lamp\"");
    ASSERT_VALUE(result, "Creature_3.holding.name", "\"key\"");
    ASSERT_VALUE(result, "Creature_4.holding.name", "\"map\"");
}

Test(merge, a_result_that_points_at_a_removed_element_is_refused) {
    const cairn_image *base = EDITED(LEVEL("", ""), "level.loot", "[{name=\"rope\"}, {name=\"lamp\"}]");
    ASSERT_FAILS(cairn_image_merge(base, EDITED(base, "level.loot", "[{name=\"lamp\"}]"),
                                   EDITED(base, "player.holding", "Level_1.loot[0]"), NULL, &error),
                 CAIRN_ERROR_POINTER, "once merged");
}

Test(merge, a_change_to_an_archetype_and_one_to_its_heir_do_not_conflict) {
    const cairn_image *base =
        LEVEL("Creature_3", "object Creature_3 from=Chief\nend\nobject Chief type=Creature\n hp=30\nend\n");
    const cairn_image *result = merged(base, EDITED(base, "Chief.hp", "31", "Creature_3.pos.x", "1"),
                                       EDITED(base, "Creature_3.hp", "2"));
    ASSERT_VALUE(result, "Creature_3.hp", "2");
    ASSERT_VALUE(EDITED(result, "Chief.pos.y", "9"), "Creature_3.pos", "{x=1, y=9}");
}

Test(merge, each_side_may_add_types_properties_and_names) {
    const cairn_image *base =
        parse("enum State\n Idle\nend\n"
              "type Tile\n light: u8\n decal: key decals\nend\n"
              "type Rat\n state: State\n seen: grid Tile\nend\n"
              "object Rat_1\nend\n"
              "object Rat_2\n seen:{ 2x1\n '.'={light=9}\n '~'={decal=moss}\n |.~|\n }\nend\n");
    const cairn_image *ours =
        parse("enum State\n Idle Flee\nend\n"
              "type Tile\n light: u8\n decal: key decals\nend\n"
              "type Rat\n state: State\n seen: grid Tile\n mana: i32 = 2\nend\n"
              "object Rat_1\n state=Flee\n mana=5\nend\n"
              "object Rat_2\n seen:{ 2x1\n '.'={light=9}\n '~'={decal=moss}\n |.~|\n }\nend\n");
    const cairn_image *theirs =
        parse("enum State\n Idle Sing\nend\n"
              "type Tile\n light: u16\n decal: key decals\nend\n"
              "type Rat\n state: State\n seen: grid Tile\nend\n"
              "type Trap\n depth: i32 = 4\nend\n"
              "root trap=Trap_9\n"
              "object Rat_1\nend\n"
              "object Rat_2\n state=Sing\n seen:{ 2x1\n '.'={light=300}\n '~'={decal=moss}\n |.~|\n }\nend\n"
              "object Trap_9\nend\n");
    const cairn_image *result = merged(base, ours, theirs);
    ASSERT_VALUE(result, "Rat_1.state", "Flee");
    ASSERT_VALUE(result, "Rat_2.state", "Sing");
    ASSERT_VALUE(result, "Rat_1.mana", "5");
    ASSERT_VALUE(result, "Rat_2.mana", "2");
    ASSERT_VALUE(result, "Rat_2.seen[0,0].light", "300");
    ASSERT_VALUE(result, "Rat_2.seen[1,0].decal", "moss");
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
                                        "level.tiles[0,1].light",
                                        "level.depth"};
    const cairn_image *base =
        EDITED(LEVEL("Creature_3, Creature_4, Creature_5",
                     "object Creature_3 from=Chief\nend\n"
                     "object Creature_4 type=Creature from=monsters:Orc\nend\n"
                     "object Creature_5\nend\n"
                     "object Chief type=Creature\n slots=[{name=\"club\"}, {name=\"bone\"}]\nend\n"),
               "level.loot", "[{name=\"rope\"}, {name=\"lamp\"}, {name=\"key\"}]");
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
        ASSERT_TEXT(differences(sides[2], merged(base, sides[0], sides[1])), "");
    }
}

static void append_item(char *list, size_t room, int number) {
    const size_t used = strlen(list);
    (void)snprintf(list + used, room - used, "{count=%d},", number);
}

static const cairn_image *with_slots(const char *items) {
    char list[1024];
    (void)snprintf(list, sizeof list, "[%s]", items);
    return EDITED(LEVEL("", ""), "player.slots", list);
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

#define LOOT(...) EDITED(LEVEL("", ""), "level.loot", __VA_ARGS__)

static const cairn_image *merged_loot(const char *base, const char *ours, const char *theirs) {
    return merged(LOOT(base), LOOT(ours), LOOT(theirs));
}

static void assert_loot_conflicts(const char *base, const char *ours, const char *theirs) {
    conflicts(LOOT(base), LOOT(ours), LOOT(theirs));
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
