/* Other people's JSON, through the cairn command. */
#include "game.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef HAS_TOOL

#define TOOL PROGRAM_DIR "/cairn"
#define SAMPLES SOURCE_DIR "/../shared/data/"

TestSuite(tool, .timeout = TEST_TIMEOUT);

static void need_samples(void) {
    if (access(SAMPLES "json-saves", R_OK) != 0)
        cr_skip_test("the sample files are absent");
}

/* Jansson keeps the order of keys, and integers apart from floats. */
static char *normalized(const char *path) {
    json_t *tree = json_load_file(path, JSON_ALLOW_NUL, NULL);
    cr_assert_not_null(tree, "%s", path);
    char *text = json_dumps(tree, JSON_COMPACT);
    json_decref(tree);
    return text;
}

static void check_round_trip(const char *path) {
    const char *output;
    const int status = run(&output,
                           "cd %s && " TOOL " convert %s a --to binary && " TOOL
                           " convert a b --to text && " TOOL " convert b c --to json --plain",
                           temp_path("."), path);
    cr_assert_eq(status, 0, "%s", output);
    char *before = normalized(path);
    char *after = normalized(temp_path("c"));
    cr_assert(strcmp(before, after) == 0, "%s came back changed", path);
    free(before);
    free(after);
}

Test(tool, json_to_binary_to_text_to_plain_json_keeps_values_and_their_order) {
    const char *path = temp_path("own.json");
    write_json(path, "{'z': [1, 1.0, {}, [], null], 'a b': {'$id': '\\u00e9\\u0000'}, '': -0.0}");
    check_round_trip(path);
}

Test(tool, real_saves_and_maps_come_back_equal) {
    static const char *const files[] = {
        SAMPLES "json-saves/AtFirstPrestige.json",   SAMPLES "json-saves/AtFirstTranscend.json",
        SAMPLES "json-saves/CleanStart.json",        SAMPLES "ldtk/Entities.ldtk",
        SAMPLES "ldtk/Typical_TopDown_example.ldtk", SAMPLES "ldtk/WorldMap_GridVania_layout.ldtk"};
    need_samples();
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        check_round_trip(files[i]);
}

Test(tool, diff_names_the_values_that_changed_between_real_saves) {
    static const char *const paths[] = {SAMPLES "json-saves/AtFirstPrestige.json",
                                        SAMPLES "json-saves/AtFirstTranscend.json"};
    const char *output;
    const char *key;
    json_t *value;
    need_samples();
    const int status = run(&output, TOOL " diff %s %s", paths[0], paths[1]);
    cr_assert_eq(status, 1, "%s", output);
    json_t *before = json_load_file(paths[0], 0, NULL);
    json_t *after = json_load_file(paths[1], 0, NULL);
    json_object_foreach(before, key, value) {
        char path[128];
        const int size = snprintf(path, sizeof path, "data.%s", key);
        bool named = false;
        for (const char *at = output; (at = strstr(at, path)); at += size)
            named |= strchr(" :.[", at[size]) != NULL;
        cr_assert_eq(named, !json_equal(value, json_object_get(after, key)), "%s in %s", path, output);
    }
    json_decref(before);
    json_decref(after);
}

#endif
