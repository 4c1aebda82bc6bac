/* What cairn-describe asks, and what it refuses. */
#include "describe/workshop.h"

TestSuite(decisions, .timeout = TEST_TIMEOUT);

Test(decisions, each_unknown_is_listed_with_its_place_and_nothing_is_written) {
    put("game.h", "#include <time.h>\n"
                  "struct item { struct item *next; int *uses; };\n"
                  "typedef struct Game {\n"
                  "    struct item *pack;\n"
                  "    char name[8];\n"
                  "    enum sort { COINS } sort; union { int coins; float weight; } as;\n"
                  "    const int limit;\n"
                  "    struct tm when;\n"
                  "    struct { int x; } at; int at_x;\n"
                  "    int count, steps[];\n"
                  "} Game;\n");
    const char *said =
        expect(1, "7 decisions to make, about 9 members, and 1 more that may follow", DESCRIBE);
    assert_has(said, "game.h:4: Game.pack: `struct item *`: what does it point at?");
    assert_has(said, "game.h:5: Game.name: `char[]`: is it text?");
    assert_has(said, "game.h:6: Game.as.weight: when does the union hold this?");
    assert_has(said, "CAIRN_PROP(as.weight, .tag = CAIRN_IS(sort, VALUE))");
    assert_has(said, "game.h:7: Game.limit");
    assert_has(said, "game.h:8: Game.when");
    assert_has(said, "game.h:9: Game.at.x: another member has the name");
    assert_has(said, "CAIRN_TRAILING(steps, CAIRN_MEMBER(count), CAIRN_OF_VALUE)");
    assert_has(said, "point at?\ngame.h:2: item.next");
    assert_has(said, "lead to them.\n\ngame.h:2: item.uses");
    expect(1, "", "test -e types.c");
}

Test(decisions, the_proposed_lines_work_as_they_are_pasted) {
    put("game.h",
        "struct race { const char *name; };\n"
        "extern struct race races[3];\n"
        "struct item { struct item *next; char name[4]; };\n"
        "typedef struct Game {\n"
        "    struct item *pack[2]; char name[8], *note; const char *title; struct race *race;\n"
        "    int *scores, score_count; void (*think)(int); struct { int x; } *extra; void *window;\n"
        "} Game;\n");
    expect(1, "", DESCRIBE " 2>asked");
    /* The first of each, and then the last for one member. */
    expect(0, "", "grep -A1 '^  Paste one' asked | grep '^    ' >decisions.c; " DESCRIBE_DECIDED);
    assert_has(generated(), "CAIRN_ARRAY(pack, CAIRN_OF_REF(item))");
    expect(0, "", "grep -B1 '^$' asked | grep '^    CAIRN_TYPE(Game)' >decisions.c; " DESCRIBE_DECIDED);
    assert_has(generated(), "CAIRN_SKIP(pack)");
    expect(0, "",
           "sed -i '/SKIP(race)/d; /SKIP(scores)/d' decisions.c; "
           "grep -e 'OF_KEY(races)' -e 'MEMBER(score_count), CAIRN_OF_VALUE' asked "
           ">>decisions.c; " DESCRIBE_DECIDED);
    assert_has(generated(), "CAIRN_KEY(race, races)");
}

Test(decisions, grids_and_exceptions_are_among_the_proposals) {
    put("game.h", "#define boolean char\n"
                  "enum { WIDTH = 3, HEIGHT = 2 };\n"
                  "struct imp { boolean seen[4]; };\n"
                  "typedef struct Game { char ink[3], name[8]; short **scent; struct imp *foe; } Game;\n");
    const char *said = expect(1, "", DESCRIBE " 2>&1 | tee asked; exit 1");
    assert_lacks(said, "CAIRN_TABLE");
    assert_has(said, "for all of its kind:\n    CAIRN_EVERY(boolean[], CAIRN_OF_ARRAY(CAIRN_OF_VALUE))");
    expect(
        0, "",
        "grep -e 'EVERY(char.*text' -e '(ink.*small numbers' -e 'EVERY.*rows lie in one block' -e 'WEAK(foe' "
        "-e 'EVERY(boolean.*small' asked >decisions.c; " DESCRIBE_DECIDED);
    assert_has(generated(), "CAIRN_ARRAY(ink, CAIRN_OF_VALUE)\n    CAIRN_PROP(name)\n"
                            "    CAIRN_FIELD(scent, CAIRN_OF_ROWS(CAIRN_GRID_ROWS_IN_BLOCK, ");
    assert_has(generated(), "CAIRN_WEAK(foe, imp)");
}

Test(decisions, a_rule_for_owned_strings_leaves_constant_ones_open) {
    put("game.h", "typedef struct Game { char *note; const char *title; } Game;\n");
    put("decisions.c", "CAIRN_EVERY(char *, CAIRN_OF_VALUE)\n");
    assert_lacks(expect(1, "Game.title", DESCRIBE_DECIDED), "Game.note");
}

Test(decisions, a_rule_for_text_leaves_a_char_of_another_name_open) {
    put("game.h",
        "#define boolean char\n"
        "typedef char coord;\n"
        "typedef struct Game { char name[8], *note; boolean seen[4], *feats; coord at[2]; } Game;\n");
    put("decisions.c", "CAIRN_EVERY(char[], CAIRN_OF_VALUE) CAIRN_EVERY(char *, CAIRN_OF_VALUE)\n");
    const char *said = expect(1, "3 decisions to make, about 3 members.", DESCRIBE_DECIDED);
    assert_has(said, "Game.feats: `boolean *`");
    assert_has(said, "Game.at: `coord[]`");
    expect(0, "",
           DESCRIBE_DECIDED " 2>&1 | grep -e 'EVERY.*small numbers' -e 'SKIP_EVERY(boolean \\*)' >more; "
                            "cat more >>decisions.c; " DESCRIBE_DECIDED);
    assert_has(generated(), "CAIRN_PROP(name)\n    CAIRN_PROP(note)\n    CAIRN_ARRAY(seen, CAIRN_OF_VALUE)\n"
                            "    CAIRN_SKIP(feats)\n    CAIRN_ARRAY(at, CAIRN_OF_VALUE)");
}

Test(decisions, tables_and_what_they_index_are_decisions) {
    put("game.h", "struct race { const char *name; int kills; };\n"
                  "struct light { int radius; };\n"
                  "extern struct race races[3];\n"
                  "extern struct light lights[2];\n"
                  "typedef short race_id;\n"
                  "enum stat { MIGHT, WITS, STATS };\n"
                  "struct door { int open; };\n"
                  "typedef struct Game {\n"
                  "    race_id quarry, foes[2], pet : 4; int seen[3], stats[STATS]; unsigned char met[1];\n"
                  "    struct door *doors; int door_count; struct light *lamp;\n"
                  "} Game;\n");
    put("decisions.c", "CAIRN_TABLE_BY(races, struct race, races, 3, row->name)\n"
                       "CAIRN_EVERY(race_id, CAIRN_OF_INDEX(races))\n"
                       "CAIRN_TYPE(race) CAIRN_PROP(kills) CAIRN_SKIP_REST CAIRN_END\n"
                       "CAIRN_TYPE(Game)\n"
                       "    CAIRN_ARRAY_BY(seen, races, CAIRN_OF_VALUE)\n"
                       "    CAIRN_ARRAY_BY(stats, stat, CAIRN_OF_VALUE)\n"
                       "    CAIRN_BITSET_BY(met, races, 0)\n"
                       "    CAIRN_EXISTING(doors, door_count, CAIRN_OF_STRUCT(door))\n"
                       "    CAIRN_TABLE_STATE(lore, races, race)\n"
                       "    CAIRN_REST\n"
                       "CAIRN_END\n");
    expect(0, "", DESCRIBE_DECIDED " 2>&1 | grep NAMELESS >more; cat more >>decisions.c; " DESCRIBE_DECIDED);
    const char *types = generated();
    assert_has(types, "CAIRN_INDEX(quarry, races)\n    CAIRN_ARRAY(foes, CAIRN_OF_INDEX(races))\n"
                      "    CAIRN_INDEX_BITS(pet, races)");
    assert_has(types, "CAIRN_KEY(lamp, lights)");
    assert_has(types, "CAIRN_NAME(WITS)");
    assert_lacks(types, "PROP(door_count)");
    put("main.c", "#include \"game.h\"\n#include <cairn/cairn.h>\n#include <stdio.h>\n"
                  "struct race races[3] = {{\"bat\", 0}, {\"orc\", 7}, {\"imp\", 0}};\n"
                  "struct light lights[2];\n"
                  "CAIRN_DECLARE(Game);\n"
                  "int main(void) {\n"
                  "    cairn_context *cairn = cairn_context_create(NULL);\n"
                  "    Game game = {.quarry = 1, .pet = 1, .seen = {0, 5}}, loaded = {0};\n"
                  "    cairn_error error;\n"
                  "    cairn_save_file(cairn, \"save\", CAIRN_IN_PLACE(Game, game), NULL, &error);\n"
                  "    races[1].name = \"imp\", races[2].name = \"orc\";\n"
                  "    if (!cairn_load_file(cairn, \"save\", CAIRN_IN_PLACE(Game, loaded), NULL, &error))\n"
                  "        puts(error.message);\n"
                  "    printf(\"%d %d %d %d\", loaded.quarry, loaded.pet, loaded.seen[2], races[2].kills);\n"
                  "    cairn_context_destroy(cairn);\n"
                  "}\n");
    play("2 2 5 7");
}

Test(decisions, a_table_that_an_enum_indexes_has_that_enum_listed) {
    put("game.h", "enum glow { TORCH, FLARE, GLOWS };\n"
                  "extern struct light { int radius; } lights[GLOWS];\n"
                  "typedef struct Game { const struct light *lamp; } Game;\n");
    expect(0, "", DESCRIBE " 2>&1 | grep ENUM_TABLE >decisions.c; " DESCRIBE_DECIDED);
    put("main.c", "#include \"game.h\"\n#include <cairn/cairn.h>\n"
                  "struct light lights[GLOWS];\n"
                  "CAIRN_DECLARE(Game);\n"
                  "int main(void) {\n"
                  "    cairn_context *cairn = cairn_context_create(NULL);\n"
                  "    Game game = {&lights[FLARE]};\n"
                  "    cairn_save_file(cairn, \"save\", CAIRN_IN_PLACE(Game, game), NULL, NULL);\n"
                  "    cairn_context_destroy(cairn);\n"
                  "}\n");
    play("");
    expect(0, "FLARE", "grep lamp save");
}

Test(decisions, a_new_arm_is_a_new_decision) {
    put("game.h", "typedef struct Game { int sort; union { int coins; float weight; }; } Game;\n");
    put("decisions.c", "CAIRN_TYPE(Game) CAIRN_PROP(coins, .tag = CAIRN_IS(sort, 1)) CAIRN_REST CAIRN_END\n");
    assert_lacks(expect(1, "Game.weight: when", DESCRIBE_DECIDED), "Game.coins");
}

Test(decisions, skipping_a_union_answers_for_the_arms_that_have_no_line) {
    put("game.h",
        "typedef struct Game { int sort; union { int coins; float weight; void *any; } as; } Game;\n");
    put("decisions.c",
        "CAIRN_TYPE(Game) CAIRN_PROP(as.coins, .tag = CAIRN_IS(sort, 1)) CAIRN_REST CAIRN_END\n");
    expect(0, "",
           DESCRIBE_DECIDED " 2>&1 | grep 'has no line' >more; cat more >>decisions.c; " DESCRIBE_DECIDED);
    assert_has(generated(), "CAIRN_PROP(as.coins, .tag = CAIRN_IS(sort, 1))\n    CAIRN_SKIP(as)");
}

Test(decisions, a_wrong_one_is_an_error_at_its_line) {
    static const struct {
        const char *decisions;
        const char *error;
    } cases[] = {
        {"CAIRN_TYPE(Game)\nCAIRN_SKIP(mana)\nCAIRN_REST CAIRN_END", ":2: error: Game has no member mana"},
        {"CAIRN_TYPE(Game)\nCAIRN_SKIP(at.z)\nCAIRN_REST CAIRN_END", ":2: error: Game has no member at.z"},
        {"\nCAIRN_TYPE(Gone) CAIRN_REST CAIRN_END", ":2: error: the headers have no struct Gone"},
        {"\nCAIRN_EVERY(Gone *, CAIRN_OF_VALUE)", "decisions.c:2: error:"},
        {"CAIRN_TYPE(Game) CAIRN_REST\n\nCAIRN_BYTES(hp) CAIRN_END", "decisions.c:3: error:"},
        {"\nCAIRN_EVERY(int, CAIRN_OF_BYTES)", "decisions.c:2: error:"},
        {"CAIRN_TYPE(Game) CAIRN_PROP(hp) CAIRN_END", "Game.at.x: its type's block does not list it"},
        {"CAIRN_TYPE(Game) CAIRN_REST", ":1: error: this block lacks its CAIRN_END"},
        {"\nCAIRN_TYPE(Game CAIRN_REST", ":2: error: this parenthesis is never closed"},
        {"CAIRN_EVERY(int, CAIRN_OF_VALUE)\nCAIRN_SKIP_EVERY(int)", ":2: error: line 1 has decided"},
        {"CAIRN_GLOBALS(all, gone)", ":1: error: the headers have no variable gone"},
    };
    put("game.h", "typedef struct Game { int hp; struct { int x; } at; } Game;\n");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        put("decisions.c", cases[i].decisions);
        expect(1, cases[i].error, DESCRIBE_DECIDED);
    }
    expect(1, "", "test -e types.c");
}

Test(decisions, no_run_overwrites_one) {
    put("game.h", "typedef struct Game { int hp; } Game;\n");
    put("decisions.c", "CAIRN_TYPE(Game) CAIRN_PROP(hp, .was = \"health\") CAIRN_END\n");
    expect(2, "did not write it", "cairn-describe game.h -d decisions.c -o decisions.c");
    expect(0, "", DESCRIBE_DECIDED);
    expect(2, "would be lost without --decisions", DESCRIBE);
    assert_has(generated(), "health");
}

Test(decisions, other_trouble_has_its_own_status) {
    expect(2, "cannot read game.h", DESCRIBE);
    put("game.h", "#include \"lost.h\"\n");
    expect(2, "game.h:1: error: 'lost.h' file not found", DESCRIBE);
    expect(2, "flags go after --", DESCRIBE " -Iinclude");
    expect(2, "--decisions needs a value", DESCRIBE " --decisions");
    put("game.h", "struct Game;\n");
    expect(1, "do not define a struct Game", DESCRIBE);
}
