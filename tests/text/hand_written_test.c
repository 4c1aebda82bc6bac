/* Files as people type them. */
#include "text/fixture.h"

TEXT_SUITE(hand_written);

static const char clean[] = "# The first cave.\n"
                            "root cave=Start\n"
                            "object Start type=Cave\n"
                            "  width=4\n"
                            "  height=2\n"
                            "  tiles:{\n"
                            "    '#'=1\n"
                            "    ' '=0\n"
                            "    '≈'=2\n"
                            "    |####|\n"
                            "    |# ≈#|  # a pond\n"
                            "  }\n"
                            "  beasts=[Wolf, Élan]\n"
                            "end\n"
                            "object Wolf type=Beast\n"
                            "  name=\"grey # wolf\"\n"
                            "  hp=7\n"
                            "  speed=1.5\n"
                            "  mood=Angry\n"
                            "  pos.x=3\n"
                            "  prey=Élan\n"
                            "end\n"
                            "object Élan from=Wolf\n"
                            "  name=\"élan\"\n"
                            "  prey=null\n"
                            "end\n";

static bool loads(const char *text) {
    Cave *cave = NULL;
    const bool done = cairn_load_memory(cairn, text, strlen(text), CAIRN_ROOT(Cave, cave), NULL, &error);
    if (done)
        cairn_free(cairn, CAIRN_ROOT(Cave, cave), NULL);
    return done;
}

Test(hand_written, takes_its_types_from_the_game) {
    Cave *cave = NULL;
    ASSERT_OK(cairn_load_memory(cairn, clean, strlen(clean), CAIRN_ROOT(Cave, cave), NULL, &error));
    cr_assert_arr_eq(cave->tiles, "\1\1\1\1\1\0\2\1", 8);
    cr_assert_eq(cave->beast_count, 2);
    const Beast *elk = cave->beasts[1];
    cr_assert_eq(cave->beasts[0]->prey, elk);
    cr_assert_str_eq(cave->beasts[0]->name, "grey # wolf");
    cr_assert_str_eq(elk->name, "élan");
    cr_assert(elk->hp == 7 && elk->speed == 1.5F && elk->mood == Angry && elk->pos.x == 3 && !elk->prey);
    cr_assert_str_empty(warnings);
    cairn_free(cairn, CAIRN_ROOT(Cave, cave), NULL);
}

Test(hand_written, a_root_gives_its_object_a_type) {
    ASSERT_OK(loads(replaced(clean, " type=Cave", "")));
}

Test(hand_written, an_imported_archetype_gives_its_type) {
    const char *cub = "object Cub from=wild:Wolf\n hp=2\nend\n";
    ASSERT_FAILS(reads(cub), CAIRN_ERROR_NOT_FOUND, "1:17: Cub: the archetype \"wild:Wolf\" is not mounted");
    ASSERT_OK(cairn_mount_memory(cairn, "wild", clean, strlen(clean), NULL, &error));
    ASSERT_HAS(tidied(cub), "object Cub type=Beast from=wild:Wolf\n  hp=2\n");
}

Test(hand_written, names_may_end_in_the_same_number) {
    const char *text = "object wolf_1 type=Beast\n hp=1\nend\nobject elk_1 type=Beast\n hp=2\nend\n";
    ASSERT_OK(cairn_mount_memory(cairn, "wild", text, strlen(text), NULL, &error));
    const Beast *elk = cairn_data_find(cairn, "wild:elk_1", CAIRN_TYPE_OF(Beast), &error);
    ASSERT_OK(elk);
    cr_assert_eq(elk->hp, 2);
    ASSERT_HAS(tidied(tidied(text)), "elk_1 type=Beast serial=2\n");
}

Test(hand_written, a_string_left_open_is_named) {
    ASSERT_FAILS(reads(replaced(clean, "wolf\"", "wolf ")), CAIRN_ERROR_SYNTAX,
                 "16:8: Wolf.name: this string is not closed");
}

Test(hand_written, variants_read_as_the_clean_file) {
    static const char *const changes[][2] = {
        {"# The first", "\xEF\xBB\xBF# The first"},
        {"\n", "\r\n"},
        {"\n", "  \n\n\t\n"},
        {"\n", " # note\n"},
        {"\n  ", "\n\t"},
        {"\n  ", "\n"},
        {"\n", ",\n"},
        {"=", " = "},
        {"Élan]", "Élan,]"},
        {"[Wolf, Élan]", "[\n Wolf\n Élan\n ]"},
        {"null\nend\n", "null\nend"},
        {"object ", "OBJECT "},
        {"end\n", "End\n"},
        {"type=Beast", "Type=BEAST"},
        {"from=Wolf", "FROM=wolf"},
        {"mood=Angry", "Mood=angry"},
        {"null", "NULL"},
        {"hp=7", "health=+7"},
        {"hp=7", "hp=0x7\n  mana=[1,\n 2]"},
        {"Angry", "Cross"},
        {"type=Beast", "type=Monster"},
        {"1.5", "15E-1"},
        {"pos.x=3", "pos={ x=3, }"},
        {"tiles:{", "tiles = :{ 4 x 2"},
        {"|####|", "[1, 1, 1, 1]"},
    };
    const char *expected = tidied(clean);
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++)
        cr_assert_str_eq(tidied(replaced_everywhere(clean, changes[i][0], changes[i][1])), expected,
                         "change %zu", i);
    cr_assert_str_empty(warnings);
}

Test(hand_written, a_save_with_crlf_and_a_bom_is_not_called_edited) {
    const char *text = every_feature();
    cr_assert_str_eq(tidied(replaced(replaced_everywhere(text, "\n", "\r\n"), "cairn",
                                     "\xEF\xBB\xBF"
                                     "cairn")),
                     text);
    cr_assert_str_empty(warnings);
}

Test(hand_written, each_slip_is_named_once_with_its_place) {
    static const char *const slips[][3] = {
        {"1.5", "1,5", "18:10: Wolf.speed: this number has a decimal comma"},
        {"hp=7", "hp=1,000", "17:7: Wolf.hp: this whole number has a comma"},
        {"hp=7", "hp=7.5", "17:6: Wolf.hp: expected a whole number (i32), but found 7.5"},
        {"hp=7", "hp=3000000000", "17:6: Wolf.hp: 3000000000 is out of range for i32"},
        {"1.5", "1e39", "18:9: Wolf.speed: 1e39 is out of range for f32"},
        {"hp=7", "hp=−7", "17:6: Wolf.hp: expected a whole number, but found a typographic minus"},
        {"hp=7",
         "hp=\xC2\xA0"
         "7",
         "17:6: Wolf.hp: expected a whole number, but found a no-break space"},
        {"hp=7", "hp: 7", "17:5: Wolf.hp: expected \"=\", but found \":\""},
        {"hp=7", "hp=7 // hurt",
         "17:8: Wolf: expected the end of the line, but found \"//\"; a comment starts with #"},
        {"\"élan\"", "“élan”", "24:8: Élan.name: expected text in double quotes, but found a curly quote"},
        {"\"élan\"", "\"élan”", "24:13: Élan.name: a curly quote does not close a string"},
        {"\"élan\"", "elk", "24:8: Élan.name: expected text in double quotes, but found \"elk\""},
        {"\"élan\"", "\"\xE9lan\"", "24:9: Élan.name: this text is not UTF-8"},
        {"\"élan\"", "\"C:\\saves\"", "24:8: Élan.name: this string has an escape other than"},
        {"  mood", "  HP=8\n  mood",
         "19:3: Wolf.HP: this property is repeated; it is already set on line 17"},
        {"pos.x=3", "pos={x=1}\n  pos.x=3",
         "21:3: Wolf.pos.x: this property is repeated; it is already set on line 20"},
        {"  hp=7\n", "<<<<<<< HEAD\n  hp=7\n", "17:1: Wolf: this is a git conflict marker"},
        {"speed=", "sped=", "18:3: Wolf: Beast has no property \"sped\" (did you mean \"speed\"?)"},
        {"Angry", "Angy", "19:8: Wolf.mood: Mood has no name \"Angy\" (did you mean \"Angry\"?)"},
        {"type=Beast", "type=Baest", "15:18: Wolf: no type \"Baest\" (did you mean \"Beast\"?)"},
        {"[Wolf,", "[Wolff,", "13:11: Start.beasts[0]: no object \"Wolff\" (did you mean \"Wolf\"?)"},
        {"from=Wolf", "from=Wolv", "23:18: Élan: no object \"Wolv\" (did you mean \"Wolf\"?)"},
        {"prey=Élan", "prey=Start", "21:8: Wolf.prey: expected a Beast, but Start is a Cave"},
        {"type=Beast", "type=Beast from=Élan",
         "15:29: Wolf: its archetypes form a cycle: Wolf from Élan from Wolf"},
        {"type=Beast", "type=Beast from=Start",
         "15:29: Wolf: this is a Beast, but its archetype Start is a Cave"},
        {" type=Beast", "", "15:8: Wolf: this object needs type= or from="},
        {"null\nend\n", "null\nend\nobject Wolf type=Beast\nend\n",
         "27:8: the name Wolf is used twice; its first use is on line 15"},
        {"null\nend\n", "null\nend\nobjet Cub\n hp=1\nend\n",
         "27:1: expected a line that starts with object"},
        {"Élan\nend\n", "Élan\n", "15:1: Wolf: this block has no \"end\" line"},
        {"Élan]", "Élan", "13:10: Start.beasts: this \"[\" is never closed"},
        {"|####|", "|##x#|", "10:8: Start.tiles: the legend has no symbol 'x'"},
        {"≈#|", "≈|", "11:5: Start.tiles: this row has 3 cells, but the chunk is 4 wide"},
    };
    for (size_t i = 0; i < sizeof slips / sizeof *slips; i++) {
        cr_expect_not(reads(replaced(clean, slips[i][0], slips[i][1])), "%s", slips[i][2]);
        cr_expect_eq(strstr(error.message, slips[i][2]), error.message, "got: %s\nnot: %s", error.message,
                     slips[i][2]);
        cr_expect_str_empty(warnings, "%s", warnings);
        warnings[0] = '\0';
    }
}

Test(hand_written, what_lies_past_a_short_file_does_not_make_it_another_encoding) {
    for (size_t size = 1; size < 4; size++) {
        cr_assert_null(cairn_image_read_memory(cairn, "a\0b\0c\0d\0", size, NULL, &error));
        cr_assert_null(strstr(error.message, "UTF-16"), "%s", error.message);
    }
}

Test(hand_written, other_encodings_are_named) {
    ASSERT_FAILS(cairn_image_read_memory(cairn, "\xFF\xFE#\0\n\0", 6, NULL, &error), CAIRN_ERROR_SYNTAX,
                 "UTF-16");
    ASSERT_FAILS(cairn_image_read_memory(cairn, "\0#\0\n", 4, NULL, &error), CAIRN_ERROR_SYNTAX, "UTF-16");
    ASSERT_FAILS(reads(replaced_everywhere(clean, "\n", "\r")), CAIRN_ERROR_SYNTAX, "lone carriage return");
    ASSERT_FAILS(reads("\x89PNG\r\n"), CAIRN_ERROR_DAMAGED, "not a Cairn file");
    ASSERT_FAILS(reads(""), CAIRN_ERROR_DAMAGED, "empty");
}

Test(hand_written, a_conflict_in_the_closing_line_is_named) {
    const char *text = replaced(every_feature(), "end cairn",
                                "<<<<<<< HEAD\nend cairn 0123456789abcdef\n=======\n>>>>>>> b\n#");
    ASSERT_FAILS(reads(text), CAIRN_ERROR_SYNTAX, "git conflict marker");
}

Test(hand_written, all_problems_come_in_one_run_in_order) {
    const char *text =
        replaced(replaced(replaced(clean, "width", "widht"), "1.5", "fast"), "from=Wolf", "from=Fox");
    write_file(temp_path("cave.cairn"), text, strlen(text));
    ASSERT_FAILS(cairn_image_read_file(cairn, temp_path("cave.cairn"), NULL, &error), CAIRN_ERROR_UNKNOWN,
                 "cave.cairn:4:3: Start");
    ASSERT_HAS(warnings, "cave.cairn:18:9: Wolf.speed");
    ASSERT_HAS(strchr(warnings, '\n'), "cave.cairn:23:18: Élan");
}

Test(hand_written, problems_stop_at_the_limit) {
    const char *text = "object A type=Beast\nLINES\nend\n";
    for (int i = 0; i < 30; i++)
        text = replaced(text, "LINES", "what=1\nLINES");
    cr_assert_not(reads(text));
    int count = 1;
    for (const char *line = warnings; (line = strchr(line, '\n')) != NULL; line++)
        count++;
    cr_assert_eq(count, 20);
}

Test(hand_written, unknown_properties_can_be_dropped) {
    const char *text = replaced(clean, "hp=7", "hp=7\n wings={left=1,\n right=2}");
    cairn_image *image = cairn_image_read_memory(
        cairn, text, strlen(text), &(cairn_load_options){.unknown = CAIRN_UNKNOWN_DROP}, &error);
    ASSERT_OK(image);
    cr_assert(cairn_image_get_info(image).hand_written);
    cairn_image_destroy(image);
}

Test(hand_written, an_error_found_while_loading_has_its_line) {
    const char *text =
        "type Beast\n hp: i64\nend\nroot wolf=Wolf\nobject Wolf type=Beast\n\n  hp = 3000000000\nend\n";
    Beast *wolf = NULL;
    ASSERT_FAILS(cairn_load_memory(cairn, text, strlen(text), CAIRN_ROOT(Beast, wolf), NULL, &error),
                 CAIRN_ERROR_RANGE, "7:8: Wolf.hp");
}
