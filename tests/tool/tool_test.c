#include <stdio.h>
#include <stdlib.h>

#include "tool/shell.h"

TestSuite(tool, .timeout = TEST_TIMEOUT);

Test(tool, wrong_usage_exits_2_with_the_nearest_name) {
    expect(0, "cairn " CAIRN_VERSION "\n", "cairn --version");
    expect(0, "--prefer ours|theirs", "cairn merge --help");
    expect(2, "no command", "cairn");
    expect(2, "did you mean \"merge\"", "cairn mrege a b c");
    expect(2, "did you mean \"--chunks\"", "cairn convert cave out --to text --chunk rows");
    expect(2, "did you mean \"binary\"", "cairn convert cave out --to bianry");
    expect(2, "--to is required", "cairn convert cave out");
    expect(2, "too few arguments", "cairn get cave");
    expect(2, "one argument too many", "cairn set cave player.name two words");
    expect(2, "from 1 to 64", "cairn image cave level.tiles -o out --scale 0");
    expect(1, "", "test -e out");
}

Test(tool, bad_input_exits_1_on_standard_error_and_changes_nothing) {
    expect(1, "cairn: missing: ", "cairn info missing 2>&1 >/dev/null");
    expect(1, "did you mean \"gold\"", "cairn set cave player.glod 1");
    expect(1, "did you mean \"main\"", "cairn cat cave --package mian");
    expect(1, "cairn: bad:61:", "sed 's/gold = 7/gold = x/' cave > bad; cairn set bad player.hp 1");
    expect(0, "", "cmp cave \"$SOURCE/tests/tool/cave.cairn\"");
}

Test(tool, the_manual_and_the_completion_have_every_command_and_option) {
    expect(0, "13\n",
           "commands=$(cairn --help | sed -n 's/^  cairn \\([a-z-]*\\).*/\\1/p'); "
           "for word in $commands $(for c in $commands; do cairn $c --help; done | sed -n 's/^  "
           "\\(--[a-z-]*\\).*/\\1/p'); do "
           "  for file in tools/cairn/cairn.1 tools/cairn/cairn.bash docs/tool.md; do "
           "    tr -d '\\\\' < \"$SOURCE/$file\" | grep -q -e \"$word\" || { echo \"$file lacks $word\"; "
           "exit 1; }; "
           "  done; "
           "done; echo $commands | wc -w");
    need_program("bash");
    expect(0, "binary\n",
           "bash -c '. \"$SOURCE/tools/cairn/cairn.bash\"; COMP_WORDS=(cairn convert --to b); COMP_CWORD=3; "
           "_cairn; echo \"${COMPREPLY[@]}\"'");
}

Test(tool, a_dash_is_a_standard_stream) {
    cr_assert_str_eq(
        expect(0, "",
               "cairn convert - - --to binary < cave | cairn set - player.hp -5 | cairn get - player.hp"),
        "-5\n");
    expect(1, "only once", "cairn diff - - < cave");
}

Test(tool, each_command_works_from_the_file_alone) {
    expect(0, "",
           "cairn convert cave binary --to binary && cairn diff cave binary && cairn compat cave binary");
    expect(0, "binary: ok\n", "cairn check binary");
    expect(0, "         1    .tiles\n", "cairn info binary");
    expect(0, "object Creature_3 type=Creature from=Chief\n", "cairn cat binary");
    expect(0, "\"root player\" -> \"Creature_2\"", "cairn graph binary");
    expect(1, "~ player.gold: 7 -> 8\n", "cairn set binary player.gold 8; cairn diff cave binary");
    expect(1, "breaking: Creature.gold",
           "sed 's/gold: i32/gold: i8/' cave > narrow; cairn compat cave narrow");
    expect(1, "cut short", "head -c $(($(wc -c < binary) - 3)) binary > cut; cairn check cut");
    expect(0, "lost: Chief: ", "cairn salvage cut kept && cairn check kept");
    expect(0, "", "cairn image binary level.tiles -o tiles.png --scale 3");
    char *png = read_file(temp_path("tiles.png"), NULL);
    cr_assert_eq(memcmp(png, "\x89PNG\r\n\x1A\n\0\0\0\rIHDR\0\0\0\x0C\0\0\0\x09", 24), 0);
    free(png);
}

Test(tool, editors_variants_read_alike_and_set_keeps_them) {
    expect(0, "",
           "variant() { printf '\\357\\273\\277'; sed 's/^  /\\t/; s/^object/OBJECT/; s/$/\\r/' $1; }; "
           "variant cave > windows && cairn diff cave windows && cairn set windows player.gold 4242 && "
           "sed 's/gold = 7 /gold = 4242 /' cave > expected && variant expected | cmp - windows");
}

Test(tool, set_keeps_a_symbolic_link_and_the_permissions) {
    expect(0, "9\n-rw-------",
           "chmod 600 cave && ln -s cave link && cairn set link player.hp 9 && test -L link && cairn get "
           "cave player.hp && ls -l cave");
}

Test(tool, a_terminal_gets_colour_but_no_control_character_from_a_save) {
    if (run(NULL, "script -qec true /dev/null < /dev/null") != 0)
        cr_skip_test("util-linux's script is not installed");
    expect(0, "", "cairn convert cave odd --to binary && cairn set odd player.name '\"\\x1b[2J\\xc2\\x9b\"'");
    const char *output =
        expect(1, "\\x1b[2J\\xc2\\x9b",
               "script -qec 'cairn cat odd; cairn get odd player.name; cairn convert odd - --to json; "
               "cairn convert odd - --to text; cairn convert odd - --to binary' /dev/null < /dev/null");
    cr_assert(!strchr(output, '\033') && !strstr(output, "\xC2\x9B") &&
                  strstr(output, "not written to a terminal"),
              "%s", output);
    expect(1, "\033[33m~ player.name", "script -qec 'cairn diff cave odd' /dev/null < /dev/null");
    cr_assert_null(strchr(expect(1, "~ player.name", "cairn diff cave odd"), '\033'));
}

#if defined(CAIRN_WITH_ZSTD) && defined(CAIRN_WITH_SODIUM)
Test(tool, set_keeps_compression_and_encryption) {
    expect(0, "", "printf '%064d\\r\\n' 7 > key; printf '%032d' 7 > other");
    for (int binary = 0; binary < 2; binary++) {
        expect(0, "",
               binary ? "cairn convert cave secret --to binary --compress --encrypt --key-file key"
                      : "cairn convert cave secret --to text --compress=9 --encrypt --key-file key");
        expect(1, "--key-file", "cairn get secret player.gold");
        expect(1, "the key is wrong", "cairn set secret player.gold 1 --key-file other");
        expect(0,
               binary ? "binary, format 1, compressed, encrypted" : "text, format 1, compressed, encrypted",
               "cairn set secret player.gold 8 --key-file key && cairn info secret --key-file key");
        expect(1, "~ player.gold: 7 -> 8\n", "cairn diff cave secret --key-file key");
    }
    expect(1, "not encrypted", "cairn check cave --key-file key");
}
#endif

#ifdef CAIRN_WITH_JANSSON
Test(tool, plain_json_merges_to_plain_json) {
    cr_assert_str_eq(expect(0, "",
                            "echo '[1, 1]' > base; echo '[2, 1]' > ours; echo '[1, 3]' | cairn merge base "
                            "ours - -o - --plain | tr -d ' \\n'"),
                     "[2,3]");
}

Test(tool, diff_names_the_changed_values_of_real_json_saves) {
    if (run(NULL, "test -d '" SOURCE_DIR "/../shared/data/json-saves'") != 0)
        cr_skip_test("the sample saves are not here");
    expect(1, "\n~ data.coins: ",
           "cd \"$SOURCE/../shared/data/json-saves\"; cairn diff CleanStart.json AtFirstPrestige.json");
}
#endif

typedef struct Node {
    char *name;
    int64_t number;
    double real;
    uint8_t tiles[3][5];
    struct Node *edges[3];
} Node;

CAIRN_TYPE(Node)
    CAIRN_PROP(name)
    CAIRN_PROP(number)
    CAIRN_PROP(real)
    CAIRN_TILES(tiles, CAIRN_OF_VALUE)
    CAIRN_ARRAY(edges, CAIRN_OF_REF(Node))
CAIRN_END

Test(tool, random_graphs_go_from_binary_to_text_and_back_exactly) {
    static Node nodes[200];
    static char names[200][8];
    uint64_t seed = 6;
    for (int round = 0; round < 6; round++) {
        for (size_t i = 0; i < 200; i++) {
            const uint64_t words[2] = {next_random(&seed), next_random(&seed)};
            nodes[i] = (Node){.name = words[0] % 4 ? memcpy(names[i], words, 7) : NULL,
                              .number = (int64_t)(words[1] >> words[0] % 64)};
            memcpy(&nodes[i].real, &words[1], sizeof(double));
            memcpy(nodes[i].tiles, words, words[0] % 16);
            for (size_t edge = 0; edge < 3; edge++)
                nodes[i].edges[edge] =
                    !edge || next_random(&seed) % 2 ? &nodes[next_random(&seed) % 200] : NULL;
        }
        Node *root = nodes;
        cairn_context *context = cairn_context_create(NULL);
        ASSERT_OK(cairn_save_file(context, temp_path("graph"), CAIRN_ROOT(Node, root),
                                  &(cairn_save_options){.format = CAIRN_FORMAT_BINARY}, &error));
        cairn_context_destroy(context);
        expect(0, "",
               "for chunks in raw rows; do cairn convert graph - --to text --chunks $chunks | cairn convert "
               "- - --to binary | cmp - graph || exit 1; done");
    }
}

#ifdef HAS_DUNGEON
Test(tool, the_dungeon_sees_an_edit_in_each_encoding) {
#ifdef CAIRN_WITH_JANSSON
    const char *const formats[] = {"text", "binary", "json"};
#else
    const char *const formats[] = {"text", "binary"};
#endif
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        char commands[256];
        (void)snprintf(commands, sizeof commands,
                       "dungeon --saves . --seed 1 --bot 100 --save slot --format %s", formats[i]);
        expect(0, "", commands);
        expect(0, "", "cairn set slot.cairn player.gold 4242 && cairn check slot.cairn --strict");
        cr_assert_str_eq(expect(0, "", "dungeon --saves . --load slot --console 'get player.gold'"),
                         "4242\n");
    }
}

Test(tool, a_dungeon_save_goes_from_binary_to_text_and_back_exactly) {
    expect(0, "",
           "dungeon --saves . --seed 2 --bot 500 --save slot --format binary && for chunks in raw rows; do "
           "cairn convert slot.cairn - --to text --chunks $chunks | cairn convert - - --to binary | cmp - "
           "slot.cairn || exit 1; done");
}
#endif

Test(tool, a_data_file_takes_its_types_from_a_save) {
    expect(1, "--types SAVE",
           "printf 'object Rat type=Creature\\n  hp=4 # weak\\nend\\n' > rats; cairn check rats");
    expect(0, "rats: ok\n", "cairn convert cave save --to binary && cairn check rats --types save");
    expect(0, "\"goblin\"\n", "cairn get rats Rat.name --types save");
    expect(0, "hp=5 # weak\n", "cp rats old && cairn set rats Rat.hp 5 --types save && cat rats");
    expect(1, "~ Rat.hp: 4 -> 5\n", "cairn diff old rats --types save");
    expect(1, "typo:2:3: Rat: Creature has no property \"hpp\"",
           "sed s/hp/hpp/ rats > typo; cairn check typo --types save");
    expect(1, "its roots can reach", "sed s/Creature/Zone/ rats > zone; cairn check zone --types save");
    expect(1, "cairn: missing: ", "cairn check rats --types missing");
}
