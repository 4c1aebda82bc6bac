/* A game's saves as text, under version control and in an editor. */
#include <stdlib.h>

#include "text/fixture.h"

static uint8_t tiles[256];
static Beast beasts[3] = {{.name = "wolf", .hp = 7}, {.name = "elk", .hp = 20}, {.name = "bat", .hp = 1}};
static Beast *members[3] = {&beasts[0], &beasts[1]};
static Cave cave = {16, 16, tiles, members, 2};

static void fill_cave(void) {
    set_up();
    for (size_t i = 0; i < sizeof tiles; i++)
        tiles[i] = (uint8_t)i;
}

TestSuite(saves, .init = fill_cave, .fini = tear_down, .timeout = TEST_TIMEOUT);

static const char *cave_as_rows(void) {
    return (const char *)saved_as_text(CAIRN_IN_PLACE(Cave, cave), CAIRN_CHUNKS_ROWS).data;
}

/* The lines that differ, without the closing one. */
static const char *difference(const char *before, const char *after) {
    const char *output;
    write_file(temp_path("before"), before, strlen(before));
    write_file(temp_path("after"), after, strlen(after));
    run(&output, "diff '%s' '%s' | grep '^[<>] .' | grep -v 'end cairn'", temp_path("before"),
        temp_path("after"));
    return output;
}

Test(saves, one_edit_changes_one_line) {
    const char *before = cave_as_rows();
    beasts[1].hp = 19;
    cr_assert_str_eq(difference(before, cave_as_rows()), "<   hp=20\n>   hp=19\n");
}

Test(saves, one_changed_tile_changes_one_row) {
    for (size_t i = 0; i < sizeof tiles; i++)
        tiles[i] = (uint8_t)(i % 4);
    const char *before = cave_as_rows();
    tiles[0] = 3;
    cr_assert_str_eq(difference(before, cave_as_rows()),
                     "<     |0123012301230123|\n>     |3123012301230123|\n");
}

Test(saves, adding_an_object_renames_no_other) {
    const char *before = cave_as_rows();
    members[2] = members[0];
    members[0] = &beasts[2];
    cave.beast_count = 3;
    const char *after = cave_as_rows();
    cr_assert_str_eq(difference(before, after),
                     ">   Beast_4 type=Beast\n"
                     "<   beasts=[Beast_2, Beast_3]\n"
                     ">   beasts=[Beast_4, Beast_3, Beast_2]\n"
                     "> object Beast_4 type=Beast\n>   name=\"bat\"\n>   hp=1\n>   speed=0.0\n> end\n");
}

Test(saves, every_byte_value_survives_a_checkout_that_converts_newlines) {
    const char *output;
    if (run(NULL, "git --version") != 0)
        cr_skip_test("git is missing");
    const cairn_buffer raw = saved_as_text(CAIRN_IN_PLACE(Cave, cave), CAIRN_CHUNKS_RAW);
    write_file(temp_path("raw.cairn"), raw.data, raw.size);
    write_file(temp_path("rows.cairn"), cave_as_rows(), strlen(cave_as_rows()));
    cr_assert_eq(run(&output,
                     "cd '%s' && unset GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE && git init -q . && git config "
                     "core.autocrlf true && "
                     "git config core.safecrlf false && git add . && rm *.cairn && git checkout -q -- . && "
                     "grep -q '\r' rows.cairn",
                     temp_path("")),
                 0, "%s", output);
    for (int rows = 0; rows < 2; rows++) {
        Cave *loaded = NULL;
        ASSERT_OK(cairn_load_file(cairn, temp_path(rows ? "rows.cairn" : "raw.cairn"),
                                  CAIRN_ROOT(Cave, loaded), NULL, &error));
        cr_assert_arr_eq(loaded->tiles, tiles, sizeof tiles);
        cairn_free(cairn, CAIRN_ROOT(Cave, loaded), NULL);
    }
    cr_assert_str_empty(warnings);
}

Test(saves, a_raw_chunk_with_converted_newlines_names_the_cause) {
    const cairn_buffer raw = saved_as_text(CAIRN_IN_PLACE(Cave, cave), CAIRN_CHUNKS_RAW);
    uint8_t *copy = malloc(2 * raw.size);
    size_t size = 0;
    for (size_t i = 0; i < raw.size; copy[size++] = raw.data[i++])
        if (raw.data[i] == '\n')
            copy[size++] = '\r';
    ASSERT_FAILS(cairn_image_read_memory(cairn, copy, size, NULL, &error), CAIRN_ERROR_DAMAGED,
                 "newline conversion");
    free(copy);
}

Test(saves, a_save_with_a_property_added_by_hand_loads) {
    const char *text = replaced(cave_as_rows(), "type Beast\n", "type Beast\n  mod_mana: i32 = 0\n");
    text = replaced(text, "  hp=20\n", "  hp=20\n  mod_mana=77\n");
    Cave *loaded = NULL;
    ASSERT_OK(cairn_load_memory(cairn, text, strlen(text), CAIRN_ROOT(Cave, loaded), NULL, &error));
    ASSERT_HAS(warnings, "edited or damaged");
    cr_assert_eq(loaded->beasts[1]->hp, 20);
    ASSERT_HAS(tidied(text), "object Beast_3 type=Beast\n  mod_mana=77\n");
    cairn_free(cairn, CAIRN_ROOT(Cave, loaded), NULL);
}

static void note_progress(void *user, double fraction) {
    double *seen = user;
    cr_assert(fraction >= seen[0] && fraction <= 1);
    seen[0] = fraction;
    seen[1]++;
}

Test(saves, a_large_file_is_streamed_with_progress) {
    static Beast chain[10000];
    for (size_t i = 0; i + 1 < sizeof chain / sizeof *chain; i++)
        chain[i] = (Beast){.hp = (int32_t)i, .prey = &chain[i + 1]};
    Beast *first = chain;
    double seen[2] = {0, 0};
    ASSERT_OK(cairn_save_file(cairn, temp_path("chain.cairn"), CAIRN_ROOT(Beast, first),
                              &(cairn_save_options){.progress = note_progress, .user = seen}, &error));
    cr_assert(seen[0] == 1 && seen[1] > 5);
    char *streamed = read_file(temp_path("chain.cairn"), NULL);
    cr_assert_eq(
        strcmp(streamed, (const char *)saved_as_text(CAIRN_ROOT(Beast, first), CAIRN_CHUNKS_RAW).data), 0);
    cr_assert_eq(strcmp(streamed, tidied(streamed)), 0);
    cr_assert_str_empty(warnings);
    free(streamed);
}
