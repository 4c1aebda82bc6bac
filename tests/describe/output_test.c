/* What cairn-describe writes. */
#include "describe/workshop.h"

TestSuite(output, .timeout = TEST_TIMEOUT);

Test(output, what_the_types_say_needs_no_decision) {
    put("game.h", "#include <stdbool.h>\n"
                  "#include <stddef.h>\n"
                  "enum mood { CALM, ANGRY = 5 };\n"
                  "struct spot { short x, y; };\n"
                  "struct trap { int depth; };\n"
                  "void trap(void);\n"
                  "typedef struct {\n"
                  "    bool won; double time; size_t turns; enum mood mood;\n"
                  "    unsigned cursed : 1, : 2; enum mood was : 4;\n"
                  "    struct spot path[3][2]; struct trap pit; unsigned char seen[4];\n"
                  "    struct { int x; enum { NEAR, FAR } range; } home;\n"
                  "    struct { int gold; };\n"
                  "    struct { float weight; } slots[2];\n"
                  "} Game;\n");
    cr_assert_str_empty(expect(0, "", DESCRIBE));
    const char *text = generated();
    assert_has(text, "typedef struct spot spot;\n");
    assert_has(text, "CAIRN_ENUM_TYPE(mood)\n    CAIRN_NAME(CALM)\n    CAIRN_NAME(ANGRY)\nCAIRN_END\n");
    assert_has(text, "CAIRN_TYPE(struct_trap, .name = \"trap\")\n");
    assert_has(text, "CAIRN_TYPE(Game)\n"
                     "    CAIRN_PROP(won)\n"
                     "    CAIRN_PROP(time)\n"
                     "    CAIRN_PROP(turns, .wide = true)\n"
                     "    CAIRN_ENUM(mood, mood)\n"
                     "    CAIRN_BITS(cursed)\n"
                     "    CAIRN_ENUM_BITS(was, mood)\n"
                     "    CAIRN_ARRAY(path, CAIRN_OF_ARRAY(CAIRN_OF_STRUCT(spot)))\n"
                     "    CAIRN_STRUCT(pit, struct_trap)\n"
                     "    CAIRN_ARRAY(seen, CAIRN_OF_VALUE)\n"
                     "    CAIRN_PROP(home.x)\n"
                     "    CAIRN_ENUM(home.range, Game_home_range)\n"
                     "    CAIRN_PROP(gold)\n"
                     "    CAIRN_ARRAY(slots, CAIRN_OF_STRUCT(Game_slots))\n"
                     "CAIRN_END\n");
    expect(0, "", "mv types.c first.c && " DESCRIBE " && cmp types.c first.c");
}

Test(output, a_new_member_is_saved_even_where_padding_was) {
    put("game.h", "typedef struct Game { signed char level; int gold; } Game;\n");
    expect(0, "", DESCRIBE " && " DESCRIBE " --check");
    put("game.h", "typedef struct Game { signed char level; _Bool won; int gold; } Game;\n");
    expect(1, "should have: CAIRN_PROP(won)", DESCRIBE " --check");
    assert_lacks(generated(), "won");
    expect(0, "", DESCRIBE " && " DESCRIBE " --check");
    put("main.c", "#include <cairn/cairn.h>\n"
                  "#include <stdio.h>\n"
                  "#include \"game.h\"\n"
                  "CAIRN_DECLARE(Game);\n"
                  "int main(void) {\n"
                  "    cairn_context *cairn = cairn_context_create(NULL);\n"
                  "    Game saved = {1, true, 2}, loaded = {0};\n"
                  "    cairn_save_file(cairn, \"save\", CAIRN_IN_PLACE(Game, saved), NULL, NULL);\n"
                  "    cairn_load_file(cairn, \"save\", CAIRN_IN_PLACE(Game, loaded), NULL, NULL);\n"
                  "    printf(\"won %d\", loaded.won);\n"
                  "    cairn_context_destroy(cairn);\n"
                  "}\n");
    play("won 1");
}

Test(output, decisions_take_their_members_places) {
    put("game.h", "typedef int quark;\n"
                  "struct race { const char *name; void *picture; };\n"
                  "struct item { int weight; };\n"
                  "extern struct race races[2];\n"
                  "typedef struct Game {\n"
                  "    int hp; const struct race *race; struct race *foes[2]; struct race *odd;\n"
                  "    struct item *items; int count; quark note; int plain; int sort;\n"
                  "    union { int coins; char *text; } as; void *window; struct { int x, y; } at;\n"
                  "} Game;\n");
    put("decisions.c", "#include \"game.h\"\n"
                       "#define ALWAYS(member) CAIRN_PROP(member, .always = true)\n"
                       "static const item default_item = {1};\n"
                       "extern const cairn_codec quarks;\n"
                       "CAIRN_TABLE(races, struct race, races, 2, name)\n"
                       "CAIRN_EVERY(struct race *, CAIRN_OF_KEY(races), .required = true)\n"
                       "CAIRN_EVERY(quark, CAIRN_OF_CODEC(&quarks))\n"
                       "CAIRN_SKIP_EVERY(void *)\n"
                       "CAIRN_TYPE(item, .defaults = &default_item) CAIRN_REST CAIRN_END\n"
                       "CAIRN_TYPE(Game)\n"
                       "    CAIRN_RETIRED(\"mana\")\n"
                       "    ALWAYS(at.y)\n"
                       "    CAIRN_LIST(items, count, CAIRN_OF_STRUCT(item))\n"
                       "#if 0\n"
                       "    CAIRN_SKIP(plain)\n"
                       "#endif\n"
                       "    CAIRN_PROP(hp, .was = \"health, )\") /* renamed */\n"
                       "    CAIRN_PROP(as.coins, .tag = CAIRN_IS(sort, 1))\n"
                       "    CAIRN_SKIP(as.text)\n"
                       "    CAIRN_REST\n"
                       "CAIRN_END\n"
                       "CAIRN_TYPE(Game) CAIRN_SKIP(odd) CAIRN_END\n");
    cr_assert_str_empty(expect(0, "", DESCRIBE_DECIDED));
    const char *text = generated();
    assert_has(text, "CAIRN_TYPE(Game)\n"
                     "    CAIRN_PROP(hp, .was = \"health, )\") /* renamed */\n"
                     "    CAIRN_KEY(race, races, .required = true)\n"
                     "    CAIRN_ARRAY(foes, CAIRN_OF_KEY(races), .required = true)\n"
                     "    CAIRN_SKIP(odd)\n"
                     "    CAIRN_LIST(items, count, CAIRN_OF_STRUCT(item))\n"
                     "    CAIRN_CODEC(note, &quarks)\n"
                     "    CAIRN_PROP(plain)\n"
                     "    CAIRN_PROP(sort)\n"
                     "    CAIRN_PROP(as.coins, .tag = CAIRN_IS(sort, 1))\n"
                     "    CAIRN_SKIP(as.text)\n"
                     "    CAIRN_SKIP(window)\n"
                     "    CAIRN_PROP(at.x)\n"
                     "    ALWAYS(at.y)\n"
                     "    CAIRN_RETIRED(\"mana\")\n"
                     "CAIRN_END\n");
    assert_has(text, "CAIRN_TYPE(item, .defaults = &default_item)\n    CAIRN_PROP(weight)\n");
    assert_lacks(text, "CAIRN_TYPE(race");
}

Test(output, names_and_symbols_are_listed_from_the_headers) {
    put("game.h",
        "#define IS_HEADER\n"
        "#define IS_WET 1\n"
        "#define IS_HOT 2\n"
        "#define IS_ANY 3\n"
        "enum marks { SEEN = 1, LIT = 2 };\n"
        "enum arm { FIRST_BLADE, SWORD = FIRST_BLADE, AXE, ARM_COUNT };\n"
        "typedef struct Game { int state, marks; enum arm arm; void (*think)(struct Game *); } Game;\n"
        "void idle(Game *), never_defined(Game *), other(int);\n");
    put("ai.c", "#include \"game.h\"\n"
                "void idle(Game *game) { (void)game; }\n"
                "void hunt(Game *game) { (void)game; }\n"
                "static void hidden(Game *game) { (void)game; }\n");
    put("decisions.c", "CAIRN_FLAGS_TYPE(State) CAIRN_SKIP(IS_ANY) CAIRN_REST_NAMED(IS_) CAIRN_END\n"
                       "CAIRN_ENUM_TYPE(arm) CAIRN_NAME(SWORD) CAIRN_SKIP(ARM_COUNT) CAIRN_REST CAIRN_END\n"
                       "CAIRN_SYMBOLS(thoughts, void (*)(Game *)) CAIRN_REST CAIRN_END\n"
                       "CAIRN_TYPE(Game) CAIRN_FLAGS(state, State) CAIRN_FLAGS(marks, marks)\n"
                       "    CAIRN_SYMBOL(think, thoughts) CAIRN_REST CAIRN_END\n");
    cr_assert_str_empty(expect(0, "", DESCRIBE_DECIDED " --scan ai.c"));
    const char *text = generated();
    assert_has(text, "CAIRN_FLAGS_TYPE(State)\n    CAIRN_NAME(IS_WET)\n    CAIRN_NAME(IS_HOT)\nCAIRN_END");
    assert_has(text, "CAIRN_FLAGS_TYPE(marks)\n    CAIRN_NAME(SEEN)\n");
    assert_has(text,
               "(arm)\n    CAIRN_NAME(SWORD)\n    CAIRN_NAME(FIRST_BLADE)\n    CAIRN_NAME(AXE)\nCAIRN_END");
    assert_has(text, "*))\n    CAIRN_ADDRESS(idle)\n    CAIRN_ADDRESS(hunt)\n");
    assert_lacks(text, "never_defined");
    assert_lacks(text, "hidden");
}

Test(output, two_names_for_one_value_get_a_warning) {
    put("game.h", "typedef struct Game { enum arm { FIRST_BLADE, SWORD = FIRST_BLADE } arm; } Game;\n");
    expect(0, "game.h:1: warning: SWORD has the value of FIRST_BLADE", DESCRIBE);
}

Test(output, global_variables_become_one_root) {
    put("game.h", "typedef struct Game { int hp; } Game;\n"
                  "extern Game player, *leader;\n"
                  "extern struct { int depth; } dungeon;\n"
                  "extern short map[2][3];\n"
                  "extern char title[8];\n");
    put("decisions.c", "CAIRN_EVERY(Game *, CAIRN_OF_REF(Game))\n"
                       "CAIRN_GLOBAL(title, CAIRN_OF_VALUE)\n"
                       "CAIRN_GLOBALS(everything, player, leader, dungeon, map, title)\n");
    expect(0, "", DESCRIBE_DECIDED);
    put("main.c",
        "#include <cairn/cairn.h>\n"
        "#include <stdio.h>\n"
        "#include \"game.h\"\n"
        "Game player = {7}, *leader = &player;\n"
        "__typeof__(dungeon) dungeon = {3};\n"
        "short map[2][3] = {{0}, {0, 0, 5}};\n"
        "char title[8] = \"Deep\";\n"
        "cairn_root everything(void);\n"
        "int main(void) {\n"
        "    cairn_context *cairn = cairn_context_create(NULL);\n"
        "    cairn_save_file(cairn, \"save\", everything(), NULL, NULL);\n"
        "    player.hp = dungeon.depth = map[1][2] = title[0] = 0;\n"
        "    leader = NULL;\n"
        "    cairn_load_file(cairn, \"save\", everything(), NULL, NULL);\n"
        "    printf(\"%d %d %d %d %s\", player.hp, leader == &player, dungeon.depth, map[1][2], title);\n"
        "    cairn_context_destroy(cairn);\n"
        "}\n");
    play("7 1 3 5 Deep");
}

Test(output, a_type_may_be_described_elsewhere_or_in_part) {
    put("game.h", "typedef struct { void *bits; } Map;\n"
                  "typedef struct Game { Map map; int kills; void *window; unsigned dirty : 1; } Game;\n");
    put("decisions.c",
        "CAIRN_ELSEWHERE(Map)\n"
        "CAIRN_TYPE(Game) CAIRN_STRUCT(map, Map) CAIRN_PROP(kills) CAIRN_SKIP_REST CAIRN_END\n");
    expect(0, "", DESCRIBE_DECIDED);
    assert_has(generated(), "CAIRN_PROP(kills)\n    CAIRN_SKIP(window)\n    CAIRN_SKIP_BITS(dirty)\n");
    assert_lacks(generated(), "CAIRN_TYPE(Map");
}

Test(output, includes_still_work_from_another_folder) {
    expect(0, "", "mkdir made");
    put("game.h", "typedef struct Game { int hp[SIZE]; } Game;\n");
    put("decisions.c", "#include \"game.h\"\n");
    expect(0, "#include \"../game.h\"",
           "cairn-describe game.h -t Game -d decisions.c -o made/types.c -- -DSIZE=2 && cat made/types.c");
}

Test(output, line_endings_and_a_byte_order_mark_change_nothing) {
    put("game.h", "typedef struct Game { int hp; } Game;\n");
    put("decisions.c", "CAIRN_TYPE(Game)\n    CAIRN_REST\nCAIRN_END\n");
    expect(0, "", DESCRIBE_DECIDED " && sed 's/$/\r/' types.c >windows.c && mv windows.c types.c");
    put("decisions.c", "\xEF\xBB\xBF"
                       "CAIRN_TYPE (Game)\r\n\tCAIRN_REST;\r\n\r\nCAIRN_END");
    expect(1, "should have: CAIRN_TYPE (Game)", DESCRIBE_DECIDED " --check");
    put("decisions.c", "\xEF\xBB\xBF"
                       "CAIRN_TYPE(Game)\r\n\tCAIRN_REST;\r\n\r\nCAIRN_END");
    expect(0, "", DESCRIBE_DECIDED " --check");
}
