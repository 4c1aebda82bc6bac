#include "document/fixture.h"

DOCUMENT_SUITE(diff);

Test(diff, values_go_by_object_and_property_and_tiles_by_cell) {
    const cairn_image *before = parse("type Cell\n light: u8\nend\n"
                                      "type Level\n tiles: grid Cell\nend\n"
                                      "type Rat\n gold: i32\n marks: array 1000000000 i32\nend\n"
                                      "root level=Level_1\n"
                                      "object Level_1\n tiles:{ 2x1\n '.'={}\n |..|\n }\nend\n"
                                      "object Rat_2\n gold=7\nend\n");
    ASSERT_TEXT(differences(before, EDITED(before, "Rat_2.gold", "8", "level.tiles[1,0].light", "4",
                                           "Rat_2.marks[70]", "2")),
                "~ level.tiles[1,0].light: 0 -> 4\n"
                "~ Rat_2.gold: 7 -> 8\n"
                "~ Rat_2.marks[70]: 0 -> 2\n");
}

#define RATS(default_hp) \
    "type Rat\n hp: i32 = " default_hp "\n gold: i32\nend\n" \
    "object Rat_1\nend\n" \
    "object Rat_2 from=Chief\nend\n" \
    "object Rat_3 type=Rat from=monsters:Giant\n hp=4\nend\n" \
    "object Chief type=Rat\n hp=30\nend\n"

Test(diff, it_compares_effective_values) {
    const cairn_image *rats = parse(RATS("10"));
    ASSERT_TEXT(differences(rats, EDITED(rats, "Rat_1.hp", "10")), "");
    ASSERT_TEXT(differences(rats, EDITED(rats, "Chief.hp", "31")),
                "~ Rat_2.hp: 30 -> 31\n~ Chief.hp: 30 -> 31\n");
    ASSERT_TEXT(differences(rats, parse(RATS("11"))), "~ Rat_1.hp: 10 -> 11\n");
    ASSERT_TEXT(differences(rats, EDITED(rats, "Rat_3.gold", "0")), "~ Rat_3.gold: (inherited) -> 0\n");
}

#define NEST \
    "type Rat\n hp: i32\nend\ntype Nest\n rats: list ref Rat\nend\nobject Rat_2\nend\nobject Rat_4\nend\n"

Test(diff, a_removal_from_a_list_is_one_line) {
    ASSERT_TEXT(
        differences(parse(NEST "object Nest_1\n rats=[Rat_2, Rat_3, Rat_4]\nend\nobject Rat_3\n hp=4\nend\n"),
                    parse(NEST "object Nest_1\n rats=[Rat_2, Rat_4]\nend\n")),
        "- Nest_1.rats[1]: Rat_3\n- Rat_3: {hp=4}\n");
}

#define MARKS(list) parse("type Rat\n marks: list i32\nend\nobject Rat_1\n marks=" list "\nend\n")

Test(diff, elements_that_repeat_or_have_no_equal_do_not_lead_a_list_astray) {
    ASSERT_TEXT(differences(MARKS("[7, 0, 1, 2, 0, 3, 8]"), MARKS("[0, 1, 2, 0, 3]")),
                "- Rat_1.marks[0]: 7\n- Rat_1.marks[6]: 8\n");
    ASSERT_TEXT(differences(MARKS("[7, 1, 2, 3]"), MARKS("[1, 2, 3, 9, 9]")),
                "- Rat_1.marks[0]: 7\n+ Rat_1.marks[3]: 9\n+ Rat_1.marks[4]: 9\n");
    ASSERT_TEXT(differences(MARKS("[7, 0, 8, 1, 6]"), MARKS("[1, 6, 0, 0]")),
                "- Rat_1.marks[0]: 7\n- Rat_1.marks[1]: 0\n- Rat_1.marks[2]: 8\n"
                "+ Rat_1.marks[2]: 0\n+ Rat_1.marks[3]: 0\n");
    ASSERT_TEXT(differences(MARKS("[7, 0, 8, 1]"), MARKS("[1, 0, 0]")),
                "- Rat_1.marks[0]: 7\n- Rat_1.marks[1]: 0\n- Rat_1.marks[2]: 8\n"
                "+ Rat_1.marks[1]: 0\n+ Rat_1.marks[2]: 0\n");
}

Test(diff, other_types_are_compared_by_name) {
    ASSERT_TEXT(
        differences(
            parse("enum State\n Idle Hunt\nend\n"
                  "type Rat\n state: State\n depth: i32\n light: u8\nend\n"
                  "object Rat_1\n state=Hunt\n depth=3\n light=9\nend\n"),
            parse("enum State\n Hunt Flee Idle\nend\n"
                  "type Rat\n state: State\n floor: i64 (was depth)\n light: u16\n mana: i32 = 2\nend\n"
                  "object Rat_1\n state=Hunt\n floor=3\n light=9\nend\n")),
        "+ Rat_1.mana: 2\n");
}

Test(diff, named_objects_pair_by_name) {
    ASSERT_TEXT(differences(parse("type Rat\nend\nobject Chief type=Rat serial=6\nend\n"),
                            parse("type Rat\nend\nobject Chief type=Rat serial=60\nend\n")),
                "");
}

Test(diff, slot_metadata_counts_only_when_asked_for) {
    const cairn_image *first =
        parse("package metadata\ntype Slot\n turn: i32\nend\nroot slot=Slot_1\nobject Slot_1\nend\n");
    const cairn_image *second = EDITED(first, "metadata:slot.turn", "2");
    ASSERT_TEXT(differences(first, second), "");
    reporting.package = "metadata";
    ASSERT_TEXT(differences(first, second), "~ metadata:slot.turn: 0 -> 2\n");
}

/* A build whose only type has these properties, and whose enum has these names. */
#define BUILD(properties, names) \
    parse("enum State\n" names "\nend\ntype Rat\n" properties \
          "\n state: State\nend\nroot rat=Rat_1\nobject Rat_1\nend\n")

Test(diff, compat_fails_on_changes_that_lose_data) {
    const cairn_image *older = BUILD("gold: i32\n depth: i32\n count: u8\n marks: array 9 i32", "Idle Hunt");
    const cairn_image *newer = BUILD("gold: i16\n count: i8\n marks: array 5 i32", "Idle");
    ASSERT_FAILS(cairn_image_compatible(older, newer, &reporting, &error), CAIRN_ERROR_CONFLICT,
                 "5 changes would lose data");
    ASSERT_REPORTED("B Rat.gold: changes from i32 to i16");
    ASSERT_REPORTED("B Rat.depth: is gone");
    ASSERT_REPORTED("B State.Hunt: is gone");
}

#define TWICE_USED(hp) \
    parse("type Rat\n hp: " hp \
          "\nend\ntype Nest\n king: Rat\n queen: Rat\n young: list Rat\nend\nobject Nest_1\nend\n")

Test(diff, compat_counts_a_change_once_however_often_its_type_is_used) {
    ASSERT_FAILS(cairn_image_compatible(TWICE_USED("i32"), TWICE_USED("i8"), &reporting, &error),
                 CAIRN_ERROR_CONFLICT, "1 change");
    cr_assert_null(strstr(strstr(report, "Rat.hp") + 1, "Rat.hp"), "%s", report);
}

Test(diff, compat_passes_renames_widenings_and_retirements) {
    const cairn_image *older = BUILD("gold: i32\n depth: i32\n speed: f32 = 1.5", "Idle Hunt");
    const cairn_image *newer =
        BUILD("(retired depth)\n gold: f64\n mana: i32\n pace: f32 (was speed)", "Chase (was Hunt) Idle");
    ASSERT_OK(cairn_image_compatible(older, newer, &reporting, &error));
    ASSERT_REPORTED("N Rat.speed: is renamed to pace");
    ASSERT_REPORTED("N Rat.depth: is retired");
}

Test(diff, compat_leaves_a_new_version_to_its_migration) {
    const cairn_image *older = BUILD("depth: i32", "Idle");
    const cairn_image *newer = BUILD("(version 1)", "Idle");
    ASSERT_OK(cairn_image_compatible(older, newer, NULL, &error));
    ASSERT_FAILS(cairn_image_compatible(newer, older, NULL, &error), CAIRN_ERROR_CONFLICT, "1 change");
}
