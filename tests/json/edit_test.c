/* An edit of JSON changes only the bytes of its value. */
#include "game.h"

#include <cairn/document.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef HAS_TOOL

TestSuite(edit, .init = start_game, .fini = end_game, .timeout = TEST_TIMEOUT);

#define SAVE temp_path("save.json")

static bool set(const char *path, const char *value) {
    return cairn_edit_file(context, SAVE, path, value, NULL, &error);
}

/* `before` and `after` are the text around the value. */
static void check_edit(const char *before, const char *old, const char *after, const char *path,
                       const char *value, const char *written) {
    char text[512];
    (void)snprintf(text, sizeof text, "%s%s%s", before, old, after);
    write_json(SAVE, text);
    ASSERT_OK(set(path, value));
    (void)snprintf(text, sizeof text, "%s%s%s", before, written, after);
    write_json(temp_path("expected"), text);
    char *edited = read_file(SAVE, NULL);
    char *expected = read_file(temp_path("expected"), NULL);
    cr_assert_str_eq(edited, expected);
    free(edited);
    free(expected);
}

Test(edit, the_rest_of_plain_json_stays_byte_for_byte) {
    check_edit("{'gold':", "1", ",'seed':12345678901234567891,'f':1.50E+1,'n':NaN,'s':'\\/'}", "data.gold",
               "99", "99");
    check_edit("\xEF\xBB\xBF# version 3\r\n{ // ]\r\n 'a': [1, /* '2 */ ", "-inf", "# }\r\n]}\r\n// end",
               "data.a[1]", "two words", "'two words'");
    check_edit("{'\\u00e9\\'': {'a': 1}, '\\u00e8': {'$ref': ", "1.#INF", "}}", "data.\xC3\xA8[\"$ref\"]",
               "null", "null");
    check_edit("{'a': ", "{'b': [1]}", ", 'c': [2]}", "data.a", "true", "true");
    check_edit(" ", "5", "\n", "data", "6.5", "6.5");
}

Test(edit, a_closing_nul_stays) {
    write_file(SAVE, "[1]\0", 4);
    ASSERT_OK(set("data[0]", "2"));
    size_t size;
    char *edited = read_file(SAVE, &size);
    cr_assert(size == 4 && memcmp(edited, "[2]\0", 4) == 0);
    free(edited);
}

Test(edit, an_envelope_keeps_its_own_names_and_types) {
    check_edit("{'modules': {'a': 1, 'pet shop': {'cats': ", "1", "}}, 'version': 3, 'by': 'Bo'}",
               "pet_shop.cats", "2", "2");
    check_edit("{'by': ", "'Bo'", ", 'version': 3, 'modules': {'a': 1}}", "envelope.by", "Al", "'Al'");
    check_edit("{'version': 3, 'gameTime': ", "1", ", 'modules': {}}", "metadata:metadata.game_time", "2.5",
               "2.5");
}

Test(edit, a_number_beyond_63_bits_is_written_as_it_was_typed) {
    check_edit("{'seed': ", "12345678901234567891", "}", "data.seed", "12345678901234567892",
               "12345678901234567892");
}

Test(edit, what_plain_json_cannot_hold_is_refused) {
    write_json(SAVE, "{'a': 1, 'b': {}}");
    ASSERT_FAILS(set("data.a", "nan"), CAIRN_ERROR_TYPE, "cannot hold a NaN");
    ASSERT_FAILS(set("data.a", "data.b"), CAIRN_ERROR_TYPE, "cannot hold a shared");
}

static void save_own_json(cairn_save_options options) {
    ASSERT_OK(load_json(
        "{'version': 1, 'modules': {'level': {'tiles': [[{'terrain': 'Floor'}, {'terrain': 'Wall'}]]},"
        " 'player': {'gold': 7, 'bag': [{'name': 'axe'}, {'name': 'gem'}]}}}",
        GAME));
    options.format = CAIRN_FORMAT_JSON;
    ASSERT_OK(cairn_save_file(context, SAVE, GAME, &options, &error));
}

static bool load_strictly(void) {
    return cairn_load_file(context, SAVE, GAME,
                           &(cairn_load_options){.free_old = true, .refuse_edited = true}, &error);
}

Test(edit, own_json_keeps_a_checksum_that_holds) {
    save_own_json((cairn_save_options){0});
    cr_assert_eq(run(NULL, "sed -i 's/$/\\r/' %s", SAVE), 0);
    ASSERT_OK(set("player.gold", "0"));
    ASSERT_OK(set("player.gold", "8"));
    ASSERT_OK(set("player.bag[0].inside", "player.bag[1]"));
    ASSERT_OK(set("player.bag[1]", "null"));
    ASSERT_OK(set("level.tiles[0,0].terrain", "DeepWater"));
    ASSERT_OK(load_strictly());
    cr_assert(player->gold == 8 && !player->bag[1] && level->tiles[0].terrain == DEEP_WATER);
    cr_assert_str_eq(player->bag[0]->inside->name, "gem");
    cr_assert_eq(warning.code, CAIRN_OK, "%s", warning.message);
    cr_assert_eq(run(NULL, "grep -qv '\r$' %s", SAVE), 1);
}

Test(edit, own_json_keeps_comments_and_still_tells_of_them) {
    save_own_json((cairn_save_options){0});
    cr_assert_eq(run(NULL, "sed -i 's|\"gold\": 7,|\"gold\":7, // rich|; /\"max_hp\": 10,/d' %s", SAVE), 0);
    ASSERT_OK(set("player.gold", "8"));
    ASSERT_OK(set("player.max_hp", "30"));
    cr_assert_eq(run(NULL, "grep -q '\"gold\":8, // rich' %s", SAVE), 0);
    ASSERT_FAILS(load_strictly(), CAIRN_ERROR_DAMAGED, "edited");
    ASSERT_OK(cairn_load_file(context, SAVE, GAME, &(cairn_load_options){.free_old = true}, &error));
    cr_assert(player->gold == 8 && player->max_hp == 30);
}

Test(edit, own_json_that_was_rearranged_is_written_anew_with_a_warning) {
    save_own_json((cairn_save_options){0});
    cr_assert_eq(
        run(NULL,
            "cd %s && jq '.packages.main.objects = [.modules.player.bag[0]] | .modules.player.bag[0] |= "
            "{\"$ref\": .[\"$id\"]}' save.json > moved && mv moved save.json",
            temp_path(".")),
        0);
    ASSERT_OK(set("player.bag[0].weight", "9"));
    cr_assert_not_null(strstr(warning.message, "written anew"), "%s", warning.message);
    ASSERT_OK(load_strictly());
    cr_assert_eq(player->bag[0]->weight, 9);
}

#ifdef CAIRN_WITH_ZSTD
Test(edit, compressed_json_is_edited_inside_its_container) {
    save_own_json((cairn_save_options){.compression = 1});
    ASSERT_OK(set("player.gold", "8"));
    ASSERT_OK(load_strictly());
    cr_assert(player->gold == 8 && warning.code == CAIRN_OK);
}
#endif

#endif
