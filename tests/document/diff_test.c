#include "document/fixture.h"

DOCUMENT_SUITE(diff);

Test(diff, values_go_by_object_and_property_and_tiles_by_cell) {
    const cairn_image *cave = CAVE(NULL);
    ASSERT_TEXT(differences(cave, EDITED(cave, "player.gold", "8", "level.tiles[2,1].light", "4",
                                         "Creature_5.marks[70].x", "2")),
                "~ level.tiles[2,1].light: 0 -> 4\n"
                "~ player.gold: 7 -> 8\n"
                "~ Creature_5.marks[70].x: 0 -> 2\n");
}

Test(diff, it_compares_effective_values) {
    const cairn_image *cave = CAVE(NULL);
    ASSERT_TEXT(differences(cave, EDITED(cave, "player.hp", "10")), "");
    ASSERT_TEXT(differences(cave, EDITED(cave, "Chief.hp", "31")),
                "~ Creature_3.hp: 30 -> 31\n~ Chief.hp: 30 -> 31\n");
    ASSERT_TEXT(differences(cave, CAVE("hp: i32 = 10", "hp: i32 = 11")),
                "~ player.hp: 10 -> 11\n~ Creature_5.hp: 10 -> 11\n");
    ASSERT_TEXT(differences(cave, EDITED(cave, "Creature_4.gold", "0")),
                "~ Creature_4.gold: (inherited) -> 0\n");
}

Test(diff, a_removal_from_a_list_is_one_line) {
    ASSERT_TEXT(
        differences(CAVE(NULL), CAVE("Creature_3, Creature_4, ", "Creature_3, ",
                                     "object Creature_4 type=Creature from=monsters:Orc\n  hp=4\nend", "")),
        "- level.creatures[2]: Creature_4\n- Creature_4: {hp=4, ...}\n");
}

Test(diff, other_types_are_compared_by_name) {
    ASSERT_TEXT(
        differences(CAVE(NULL), CAVE("Idle Wander", "Wander=1 Idle=7 Flee=0", "state: State",
                                     "state: State = Idle", "Hunt", "Hunt=2", "light: u8", "light: u16",
                                     "depth: i32", "floor: i64 (was depth)\n  mana: i32 = 2")),
        "+ level.mana: 2\n");
}

Test(diff, named_objects_pair_by_name) {
    ASSERT_TEXT(differences(CAVE(NULL), CAVE("serial=6", "serial=60")), "");
}

Test(diff, slot_metadata_counts_only_when_asked_for) {
    const cairn_image *first =
        parse("package metadata\ntype Slot\n turn: i32\nend\nroot slot=Slot_1\nobject Slot_1\nend\n");
    const cairn_image *second = EDITED(first, "metadata:slot.turn", "2");
    ASSERT_TEXT(differences(first, second), "");
    reporting.package = "metadata";
    ASSERT_TEXT(differences(first, second), "~ metadata:slot.turn: 0 -> 2\n");
}

Test(diff, compat_fails_on_changes_that_lose_data) {
    const cairn_image *newer = CAVE("gold: i32", "gold: i16", "depth: i32\n", "", "Wander Hunt", "Wander",
                                    "count: u8", "count: i8", "array 1000000000", "array 5");
    ASSERT_FAILS(cairn_image_compatible(CAVE(NULL), newer, &reporting, &error), CAIRN_ERROR_CONFLICT,
                 "5 changes would lose data");
    ASSERT_REPORTED("B Creature.gold: changes from i32 to i16");
    ASSERT_REPORTED("B Level.depth: is gone");
    ASSERT_REPORTED("B State.Hunt: is gone");
}

Test(diff, compat_passes_renames_widenings_and_retirements) {
    const cairn_image *newer =
        CAVE("gold: i32", "gold: f64", "  depth: i32\n", "  (retired depth)\n  mana: i32\n", "Wander Hunt",
             "Chase (was Hunt) Wander", "speed: f32 = 1.5", "pace: f32 (was speed)");
    ASSERT_OK(cairn_image_compatible(CAVE(NULL), newer, &reporting, &error));
    ASSERT_REPORTED("N Creature.speed: is renamed to pace");
    ASSERT_REPORTED("N Level.depth: is retired");
}

Test(diff, compat_leaves_a_new_version_to_its_migration) {
    const cairn_image *newer = CAVE("  depth: i32\n", "  (version 1)\n");
    ASSERT_OK(cairn_image_compatible(CAVE(NULL), newer, NULL, &error));
    ASSERT_FAILS(cairn_image_compatible(newer, CAVE(NULL), NULL, &error), CAIRN_ERROR_CONFLICT, "1 change");
}
