/* The example in docs/porting.md, built from the page itself. */
#include "describe/workshop.h"

TestSuite(porting, .timeout = TEST_TIMEOUT);

/* Each C block starts with the name of its file. */
#define EXTRACT \
    "awk '/^```/ { file = \"\"; opens = /c$/; next } opens { file = $2; opens = 0 } file { print > file }' " \
    "\"$SOURCE/docs/porting.md\""

Test(porting, an_old_save_is_imported_once_and_then_survives_a_reordered_table) {
    expect(0, "", EXTRACT " && grep '^cairn-describe ' \"$SOURCE/docs/porting.md\" | sh && echo 7 >game.sav");
    put("main.c",
        "#include \"save.c\"\n"
        "#include <stdlib.h>\n"
        "struct race races[2] = {{\"bat\", 2, 0}, {\"orc\", 1, 0}};\n"
        "struct player player;\n"
        "struct monster *monsters;\n"
        "unsigned char map[20][60];\n"
        "bool old_load(const char *path) {\n"
        "    FILE *file = fopen(path, \"r\");\n"
        "    monsters = malloc(sizeof *monsters);\n"
        "    *monsters = (struct monster){.race = &races[1], .flags = AFRAID};\n"
        "    player.nemesis = 1, races[1].kills = 3, map[4][5] = 9;\n"
        "    return fscanf(file, \"%d\", &player.depth) == 1 && fclose(file) == 0;\n"
        "}\n"
        "static void warn(void *user, const cairn_error *warning) {\n"
        "    (void)user, printf(\"%s \", warning->message);\n"
        "}\n"
        "int main(int count, char **arguments) {\n"
        "    cairn = cairn_context_create(\n"
        "        &(cairn_context_options){.checks = cairn_development_checks, .warn = warn});\n"
        "    if (count > 1 && arguments)\n"
        "        races[0].name = \"orc\", races[1].name = \"bat\";\n"
        "    printf(\"[\");\n"
        "    if (load_game())\n"
        "        printf(\"%d %s %s %d %u %d\", player.depth, monsters->race->name,\n"
        "               races[player.nemesis].name, monsters->race->kills, monsters->flags, map[4][5]);\n"
        "    printf(\"]\");\n"
        "    cairn_context_destroy(cairn);\n"
        "}\n");
    play("[7 orc orc 3 2 9]");
    expect(0, "[7 orc orc 3 2 9]", "test ! -e game.sav && ./game reordered");
    expect(0, "[]", "echo 1 >game.sav && echo damaged >game.cairn && ./game");
}
