#include <stdio.h>
#include <stdlib.h>

#include "document/fixture.h"

DOCUMENT_SUITE(edit);

/* A value of every kind, for the tests that go through them all. The others have files of their own. */
static const char cave_text[] =
    "enum State\n Idle Wander Hunt\nend\n"
    "enum Terrain\n Floor Wall Water\nend\n"
    "type Point\n x: i32\n y: i32 = 1\nend\n"
    "type Tile\n terrain: Terrain as u8\n light: u8\n decal: key decals\nend\n"
    "type Item\n name: string = \"item\"\n count: u8 = 1\nend\n"
    "type Creature\n name: string\n hp: i32 = 10\n gold: i32\n speed: f32\n state: State\n pos: Point\n"
    " slots: list Item\n marks: array 1000000000 Point\n resist: map i32\n"
    " level: ref Level\n target: weak Creature\n holding: weak Item\n home: link\nend\n"
    "type Level\n depth: i32\n tiles: grid Tile\n creatures: list ref Creature\n loot: list Item\nend\n"
    "root level=Level_1\n"
    "root player=Creature_2\n"
    "object Level_1\n"
    " tiles:{ 4x3\n"
    " '#'={terrain=Wall}\n '.'={terrain=Floor, light=9}\n '~'={terrain=Water, decal=moss}\n"
    " |####|\n"
    " |#.~#|\n"
    " |####|\n"
    " }\n"
    " creatures=[Creature_2, Creature_3, Creature_4, Creature_5]\n"
    " loot=[{name=\"rope\"}, {name=\"lamp\"}, {name=\"key\"}]\n"
    "end\n"
    "object Creature_2\n name=\"Ada\"\n gold=7\n level=Level_1\n holding=Level_1.loot[1]\nend\n"
    "object Creature_3 from=Chief\n slots[1].count=3\n target=Creature_2\nend\n"
    "object Creature_4 type=Creature from=monsters:Orc\n hp=4\nend\n"
    "object Creature_5\n home=main:Chief\nend\n"
    "object Chief type=Creature\n hp=30\n slots=[{name=\"club\"}, {name=\"bone\"}]\nend\n";

Test(edit, get_applies_defaults_archetypes_and_patches) {
    const cairn_image *cave = parse(cave_text);
    ASSERT_VALUE(cave, "player.gold", "7");
    ASSERT_VALUE(cave, "player.hp", "10");
    ASSERT_VALUE(cave, "player.state", "Idle");
    ASSERT_VALUE(cave, "Creature_3.hp", "30");
    ASSERT_VALUE(cave, "Creature_3.slots", "[{name=\"club\", count=1}, {name=\"bone\", count=3}]");
    ASSERT_VALUE(cave, "player.marks[999999999].x", "0");
    ASSERT_VALUE(cave, "level.tiles[2,1]", "{terrain=Water, light=0, decal=moss}");
    ASSERT_VALUE(cave, "PLAYER.Gold", "7");
}

Test(edit, paths_go_through_references_and_links) {
    const cairn_image *cave = parse(cave_text);
    ASSERT_VALUE(cave, "player.level.creatures[1].target.name", "\"Ada\"");
    ASSERT_VALUE(cave, "player.holding", "Level_1.loot[1]");
    ASSERT_VALUE(cave, "main:player.holding.name", "\"lamp\"");
    ASSERT_VALUE(cave, "Creature_5.home.hp", "30");
}

Test(edit, get_says_when_a_value_is_in_the_games_data) {
    const cairn_image *cave = parse(cave_text);
    cairn_buffer value;
    ASSERT_VALUE(cave, "Creature_4", "{hp=4, ...}");
    ASSERT_FAILS(cairn_image_get(cave, "Creature_4.pos.x", &value, NULL, &error), CAIRN_ERROR_NOT_FOUND,
                 "Creature_4.pos.x: the value is not in the file: it comes from the archetype monsters:Orc");
}

Test(edit, a_wrong_path_or_value_names_the_cause_and_changes_nothing) {
    static const char *const cases[][3] = {
        {"playr.gold", "1", "did you mean \"player\""},
        {"player.glod", "1", "player: Creature has no property \"glod\" (did you mean \"gold\"?)"},
        {"Level_2.depth", "1", "did you mean \"Creature_2\""},
        {"mian:player.gold", "1", "did you mean \"main\""},
        {"level.creatures[4].hp", "1", "level.creatures: it has no element 4: its length is 4"},
        {"level.tiles[4,0].light", "1", "outside its 4 x 3"},
        {"player.target.hp", "1", "player.target: it is null"},
        {"player.gold.x", "1", "i32, which has no parts"},
        {"player..gold", "1", "expected .name"},
        {"player", "1", "whole object"},
        {"player.state", "Hnut", "did you mean \"Hunt\""},
        {"level.loot[0].count", "256", "level.loot[0].count: "},
        {"player.speed", "1,5", "player.speed: "},
        {"player.level", "Chief", "Level"},
        {"player.holding", "Level_1.loot[3]", "Level_1.loot[3], past the end of that list"},
        {"level.loot", "[]", "Level_1.loot[1], past the end of that list"},
        {"Chief.slots", "[]", "element 1 of an inherited list of 0"},
    };
    cairn_image *cave = parse(cave_text);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cr_expect_not(cairn_image_set(cave, cases[i][0], cases[i][1], NULL, &error), "%s", cases[i][0]);
        cr_expect_not_null(strstr(error.message, cases[i][2]), "%s", error.message);
    }
    ASSERT_TEXT(differences(parse(cave_text), cave), "");
}

#define RAT_THAT(values) \
    "type Item\nend\ntype Rat\n name: string\n loot: list Item\n holding: weak Item\n eyeing: weak " \
    "Item\nend\n" \
    "object Rat_1\n loot=[{}]\n" values "\nend\n"

Test(edit, check_allows_what_a_game_can_point_at) {
    ASSERT_OK(cairn_image_check(parse(RAT_THAT("holding=Rat_1.name[2]")), &reporting, &error));
    ASSERT_TEXT(report, "");
    ASSERT_OK(cairn_image_check(parse(RAT_THAT("holding=Rat_1.loot[1]")), &reporting, &error));
    ASSERT_TEXT(report, "N Rat_1: it points at Rat_1.loot[1], past the end of that list\n");
}

Test(edit, a_broken_file_can_be_repaired_a_value_at_a_time) {
    const cairn_image *broken = parse(RAT_THAT("holding=Rat_1.lot[0]\n eyeing=Rat_1.loot[9,9]"));
    ASSERT_FAILS(cairn_image_check(broken, NULL, &error), CAIRN_ERROR_POINTER, "did you mean \"loot\"");
    ASSERT_OK(
        cairn_image_check(EDITED(broken, "Rat_1.holding", "null", "Rat_1.eyeing", "null"), NULL, &error));
}

/* Each is a path, a value, and how `get` spells it. */
static const char *const edits[][3] = {
    {"player.gold", "4242", "4242"},
    {"player.hp", "-3", "-3"},
    {"player.name", "Zo\xC3\xAB # two", "\"Zo\xC3\xAB # two\""},
    {"player.name", "null", "null"},
    {"player.speed", "-0.0", "-0.0"},
    {"player.state", "hunt", "Hunt"},
    {"Creature_5.pos", "{x=2, y=8}", "{x=2, y=8}"},
    {"player.marks[123456789].y", "6", "6"},
    {"player.resist[\"two words\"]", "4", "4"},
    {"player.holding.count", "2", "2"},
    {"player.target", "monsters:Troll", "monsters:Troll"},
    {"player.home", "depths:Stairs", "depths:Stairs"},
    {"Creature_3.slots[0].name", "axe", "\"axe\""},
    {"Creature_4.slots[2].count", "9", "9"},
    {"level.creatures", "[Chief]", "[Chief]"},
    {"level.tiles[0,0].decal", "blood", "blood"},
    {"level.tiles[2,1]", "{light=3}", "{terrain=Floor, light=3, decal=null}"},
};

Test(edit, every_encoding_takes_the_same_edits) {
    for (size_t i = 0; i < sizeof edits / sizeof *edits; i++) {
        const cairn_image *expected = EDITED(parse(cave_text), edits[i][0], edits[i][1]);
        ASSERT_VALUE(expected, edits[i][0], edits[i][2]);
        for (cairn_format format = CAIRN_FORMAT_TEXT; format <= LAST_FORMAT; format++) {
            const cairn_buffer before = written(parse(cave_text), format);
            cairn_buffer after;
            ASSERT_OK(cairn_edit_memory(context, before.data, before.size, edits[i][0], edits[i][1], &after,
                                        NULL, &error));
            const cairn_image *read = keep(cairn_image_read_memory(
                context, after.data, after.size, &(cairn_load_options){.refuse_edited = true}, &error));
            cairn_buffer_free(&after);
            cr_assert_eq(cairn_image_get_info(read).format, format);
            ASSERT_TEXT(differences(expected, read), "");
        }
    }
}

Test(edit, an_edit_leaves_the_rest_following_the_archetype) {
    const cairn_image *cave =
        EDITED(parse(cave_text), "Creature_3.slots[0].count", "2", "Chief.slots[0].name", "mace");
    ASSERT_VALUE(cave, "Creature_3.slots[0]", "{name=\"mace\", count=2}");
}

Test(edit, an_edited_chunk_converts_to_text_and_back_exactly) {
    const cairn_buffer binary =
        written(EDITED(parse(cave_text), "level.tiles[0,0].decal", "blood"), CAIRN_FORMAT_BINARY);
    const cairn_image *read = keep(cairn_image_read_memory(context, binary.data, binary.size, NULL, &error));
    const cairn_buffer again =
        written(parse((const char *)written(read, CAIRN_FORMAT_TEXT).data), CAIRN_FORMAT_BINARY);
    cr_assert(again.size == binary.size && memcmp(again.data, binary.data, binary.size) == 0);
}

Test(edit, a_file_keeps_its_comments_and_layout) {
    const char *text =
        "# Typed by hand.\ntype Rat\n\tgold: i32\nend\n\nobject Rat_1\n  gold = 7     # hard won\nend\n";
    write_file(temp_path("rat"), text, strlen(text));
    ASSERT_OK(cairn_edit_file(context, temp_path("rat"), "Rat_1.gold", "4242", NULL, &error));
    char *after = read_file(temp_path("rat"), NULL);
    ASSERT_TEXT(
        after,
        "# Typed by hand.\ntype Rat\n\tgold: i32\nend\n\nobject Rat_1\n  gold = 4242     # hard won\nend\n");
    free(after);
}

Test(edit, a_chunk_is_drawn_by_terrain_or_by_one_property) {
    const cairn_image *cave = parse(cave_text);
    cairn_picture picture;
    ASSERT_OK(cairn_image_draw(cave, "level.tiles", &picture, NULL, &error));
    const uint8_t *pixels = picture.pixels.data;
    cr_assert(picture.width == 4 && picture.height == 3 && picture.pixels.size == 36);
    cr_assert(!memcmp(pixels, pixels + 33, 3) && memcmp(pixels, pixels + 15, 3) != 0 &&
              memcmp(pixels + 15, pixels + 18, 3) != 0);
    cairn_buffer_free(&picture.pixels);
    ASSERT_OK(cairn_image_draw(cave, "player.level.tiles.light", &picture, NULL, &error));
    for (size_t i = 0; i < 36; i++)
        cr_assert_eq(picture.pixels.data[i], i / 3 == 5 ? 255 : 0);
    cairn_buffer_free(&picture.pixels);
    ASSERT_FAILS(cairn_image_draw(cave, "level.loot", &picture, NULL, &error), CAIRN_ERROR_TYPE,
                 "not a chunk");
}

Test(edit, a_graph_has_references_links_and_archetypes) {
    const cairn_image *rats = parse("type Rat\n young: list ref Rat\n home: link\nend\n"
                                    "object Rat_1\n young=[null, Rat_2]\n home=caves:Stairs\nend\n"
                                    "object Rat_2 from=Chief\nend\n"
                                    "object Chief type=Rat\nend\n");
    cairn_buffer dot;
    ASSERT_OK(cairn_image_graph(rats, &dot, NULL, &error));
    (void)snprintf(report, sizeof report, "%s", dot.data);
    cairn_buffer_free(&dot);
    ASSERT_REPORTED("\"Rat_1\" -> \"caves:Stairs\" [label=\"home\", style=dotted];");
    ASSERT_REPORTED("\"Rat_1\" -> \"Rat_2\" [label=\"young[1]\"];");
    ASSERT_REPORTED("\"Rat_2\" -> \"Chief\" [label=\"from\", arrowhead=empty];");
}

Test(edit, a_flat_property_that_is_always_written_stays_in_its_cell) {
    const cairn_image *level = parse("type Tile\n light: u8 (always)\n note: string\nend\n"
                                     "type Level\n tiles: grid Tile\nend\n"
                                     "object Level_1\n tiles:{ 2x1\n '.'={light=9}\n |..|\n }\nend\n");
    const char *text =
        (const char *)written(EDITED(level, "Level_1.tiles[1,0].note", "here"), CAIRN_FORMAT_TEXT).data;
    cr_assert(strstr(text, "[1,0].note=\"here\"") && !strstr(text, "[1,0].light"), "%s", text);
    ASSERT_VALUE(parse(text), "Level_1.tiles[1,0].light", "9");
}
