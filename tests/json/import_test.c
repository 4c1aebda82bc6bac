#include "game.h"

#include <locale.h>
#include <stb_ds.h>

TestSuite(import, .init = start_game, .fini = end_game, .timeout = TEST_TIMEOUT);

Test(import, modules_fill_structs_by_name) {
    ASSERT_OK(load_json(
        "{'version': 3, 'modules': {"
        "'player': {'name': 'Ada', 'health': 7, 'maxHp': 12.0, 'gold': 1e3, 'status': ['asleep', 'Hasted'],"
        " 'seed': 18446744073709551615, 'score': 100000000000000000000, 'pos': {'y': 4}, 'stats': [1, 2, 3],"
        " 'bag': [{'name': 'sack', 'weight': 3, 'inside': {'name': 'gem'}}, null], 'wielded': null,"
        " 'notes': {'$met': [true]}},"
        "'level': {'tiles': [[{'terrain': 'Rock'}, {'terrain': 'deep_water', 'light': 9}],"
        " [{'terrain': 1}, {'terrain': 'Floor'}]]}}}",
        GAME));
    cr_assert_str_eq(player->name, "Ada");
    cr_assert(player->hp == 7 && player->max_hp == 12 && player->gold == 1000 &&
              player->status == (ASLEEP | HASTED));
    cr_assert(player->seed == UINT64_MAX && player->score == 1e20 && player->stats[2] == 3 &&
              player->pos.y == 4);
    cr_assert(player->bag_count == 2 && player->bag[0]->weight == 3 && !player->bag[1]);
    cr_assert_str_eq(player->bag[0]->inside->name, "gem");
    cr_assert(
        cairn_table_get(player->notes.as.table, cairn_string_value("$met"))->as.list->items[0].as.boolean);
    const Tile tiles[] = {{WALL, 0}, {DEEP_WATER, 9}, {FLOOR, 0}, {FLOOR, 0}};
    cr_assert(level->width == 2 && level->height == 2 && memcmp(level->tiles, tiles, sizeof tiles) == 0);
}

Test(import, what_is_left_out_takes_the_games_default) {
    ASSERT_OK(load_player("{'pos': {'y': 0}, 'stats': [5], 'bag': [{'weight': 0}, {}]}"));
    cr_assert(player->hp == 10 && player->speed == 1.5F && player->pos.x == 1 && player->pos.y == 0);
    cr_assert(player->bag[0]->weight == 0 && player->bag[1]->weight == 1);
    cr_assert(player->stats[0] == 5 && player->stats[1] == 8);
}

Test(import, what_the_game_lacks_is_written_back) {
    ASSERT_OK(load_json(
        "{'version': '1', 'author': 'Bo', 'modules': {'level': null, 'pet shop': {'cats': [1, 2.5]},"
        " 'player': {'mana': 5, 'hp': 3, 'HP': 4, '2nd-name': {'a': null}, 'cheats': 'on'}}}",
        GAME));
    cr_assert_eq(player->hp, 3);
    const char *saved = saved_json(GAME);
    static const char *const kept[] = {"'mana':5", "'HP':4", "'_2nd_name':{'a':null}",
                                       "'pet_shop':{'cats':[1,2.5]}", "'envelope':{'author':'Bo'}"};
    for (size_t i = 0; i < sizeof kept / sizeof *kept; i++)
        cr_assert(strstr(saved, kept[i]), "no %s in %s", kept[i], saved);
    cr_assert_null(strstr(saved, "'on'"));
}

Test(import, a_wrong_value_gives_its_path_and_changes_nothing) {
    static const struct {
        const char *state;
        cairn_code code;
        const char *message;
    } cases[] = {
        {"{'hp': 'lots'}", CAIRN_ERROR_TYPE,
         "modules.player.hp: expected a whole number, found the string \"lots\""},
        {"{'hp': 1.5}", CAIRN_ERROR_TYPE, "modules.player.hp: expected a whole number, found 1.5"},
        {"{'hp': null}", CAIRN_ERROR_TYPE, "modules.player.hp: expected a whole number, found null"},
        {"{'name': 5}", CAIRN_ERROR_TYPE, "modules.player.name: expected a string, found 5"},
        {"{'pos': [1, 2]}", CAIRN_ERROR_TYPE, "modules.player.pos: expected an object, found an array"},
        {"{'bag': [{}, {'inside': {'weight': 256}}]}", CAIRN_ERROR_RANGE,
         "modules.player.bag[1].inside.weight: 256 does not fit in u8"},
        {"{'seed': -1}", CAIRN_ERROR_RANGE, "modules.player.seed: -1 does not fit in u64"},
        {"{'speed': 1e39}", CAIRN_ERROR_RANGE, "modules.player.speed: 1e39 does not fit in f32"},
        {"{'stats': [1, 2, 3, 4]}", CAIRN_ERROR_RANGE, "modules.player.stats: 4 elements do not fit"},
        {"{'status': ['Asleap']}", CAIRN_ERROR_UNKNOWN, "(did you mean \"Asleep\"?)"},
        {"{'wielded': {}}", CAIRN_ERROR_TYPE, "modules.player.wielded: expected null"},
        {"{'level': {'tiles': [[{}], []]}}", CAIRN_ERROR_TYPE,
         "tiles[1]: expected a row as long as the first"},
        {"{'maxHp': 1, 'MAX-HP': 2}", CAIRN_ERROR_SYNTAX, "gives the property max_hp a second time"},
        {"[1]", CAIRN_ERROR_TYPE, "modules.player: expected an object, found an array"}};
    ASSERT_OK(load_player("{'hp': 3}"));
    const Player *before = player;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ASSERT_FAILS(load_player(cases[i].state), cases[i].code, cases[i].message);
        cr_assert(player == before && player->hp == 3);
    }
}

Test(import, broken_json_gives_a_line_and_a_column) {
    static const struct {
        const char *text;
        uint32_t line, column;
        const char *message;
    } cases[] = {{"{\n 'a': 123456789012345678901 2}", 2, 29, "'}' expected near a number"},
                 {"{\r\n 'é': [1,]}", 2, 10, "unexpected token"},
                 {"\xEF\xBB\xBF{'a': 01}", 1, 7, "\"01\" is not a JSON number"},
                 {"{'a' 1,\n 'b': 1.}", 1, 6, "':' expected"},
                 {"{'a': 1,\n 'a': 2}", 2, 4, "duplicate object key"},
                 {"{'a':\n None}", 2, 5, "invalid token near 'None'"},
                 {"[[1],\n [2", 2, 3, "the file may be cut short"},
                 {"{}\n{}", 2, 1, "end of file expected"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ASSERT_FAILS(load_json(cases[i].text, DATA), CAIRN_ERROR_SYNTAX, cases[i].message);
        cr_assert(error.line == cases[i].line && error.column == cases[i].column, "%s", error.message);
    }
    ASSERT_FAILS(load_json("{'a':\n [1e400]}", DATA), CAIRN_ERROR_RANGE, "save.json:2:3");
}

Test(import, a_save_with_no_version_is_refused) {
    ASSERT_FAILS(load_json("{'modules': {'level': null, 'player': {}}}", GAME), CAIRN_ERROR_SYNTAX,
                 "has no \"version\"");
    ASSERT_FAILS(load_json("{'version': null, 'modules': {'player': {}}}", CAIRN_ROOT(Player, player)),
                 CAIRN_ERROR_SYNTAX, "has no \"version\"");
    ASSERT_FAILS(load_json("{'version': 1, 'player': {}}", GAME), CAIRN_ERROR_SYNTAX, "\"modules\"");
    cr_assert_null(player);
}

Test(import, a_document_or_a_lone_module_fills_a_lone_struct) {
    ASSERT_OK(load_json("{'version': 1, 'modules': {'hero': {'gold': 3}}}", CAIRN_ROOT(Player, player)));
    cr_assert_eq(player->gold, 3);
    ASSERT_OK(load_json("{'name': 'Bo', 'gold': 4}", CAIRN_ROOT(Player, player)));
    cr_assert(player->gold == 4 && player->hp == 10);
}

typedef struct Shop {
    struct {
        char *key;
        int value;
    } * prices;
    int stock[3];
} Shop;

CAIRN_ENUM_TYPE(Ground)
    CAIRN_NAME(WALL)
    CAIRN_NAME(FLOOR)
    CAIRN_NAME(DEEP_WATER)
CAIRN_END

CAIRN_TYPE(Shop, .defaults = &(const Shop){.stock = {5, 5, 5}})
    CAIRN_STB_STRING_MAP(prices, CAIRN_OF_VALUE)
    CAIRN_ENUM_ARRAY(stock, Ground, CAIRN_OF_VALUE)
CAIRN_END

Test(import, an_object_fills_a_map) {
    Shop *shop = NULL;
    ASSERT_OK(
        load_json("{'prices': {'axe': 30, 'old rope': 2}, 'stock': {'FLOOR': 1}}", CAIRN_ROOT(Shop, shop)));
    cr_assert(shlen(shop->prices) == 2 && shget(shop->prices, "old rope") == 2);
    cr_assert(shop->stock[FLOOR] == 1 && shop->stock[WALL] == 5);
    ASSERT_OK(cairn_free(context, CAIRN_ROOT(Shop, shop), &error));
}

static int depth_reached;
CAIRN_GLOBAL(depth_reached, CAIRN_OF_VALUE)

Test(import, a_module_may_be_a_described_global) {
    ASSERT_OK(
        load_json("{'version': 1, 'modules': {'depth_reached': 12}}", CAIRN_GLOBAL_ROOT(depth_reached)));
    cr_assert_eq(depth_reached, 12);
}

static const char *through_plain(const char *text) {
    write_json(temp_path("in.json"), text);
    cairn_image *image = cairn_image_read_file(context, temp_path("in.json"), NULL, &error);
    ASSERT_OK(image);
    const char *plain = plain_json(image);
    cairn_image_destroy(image);
    ASSERT_OK(plain);
    return plain;
}

Test(import, a_document_comes_back_as_it_was_in_any_locale) {
    static const char *const documents[] = {
        "{'z':1,'a':[2.0,-0.0,1e-7,0.1,9223372036854775807],'':{},'$id':'x','$$':[],'n':null,'\\u0001':'"
        "a\\u0000\\n'}",
        "[123456789012345680000,-999999999999999900000,10000000000000000000,1e21,1.5e18]",
        "{'version':'0.1','game':'g','timestamp':'2031-05-17T08:30:00Z','gameTime':1.5,'modules':{'b':[1],'a'"
        ":null}}",
        "{'modules':{'a':1}}",
        "'text'",
        "-5",
        "null",
        "true",
        "[]"};
    (void)setlocale(LC_ALL, "de_DE.UTF-8");
    for (size_t i = 0; i < sizeof documents / sizeof *documents; i++) {
        const char *again = through_plain(documents[i]);
        cr_assert_str_eq(again, documents[i]);
    }
    cr_assert_eq(warning.code, CAIRN_OK, "%s", warning.message);
    const char *marked = through_plain("\xEF\xBB\xBF\r\n\t{ 'a' : 1E2 }\r\n");
    cr_assert_str_eq(marked, "{'a':100.0}");
}

Test(import, a_whole_number_that_loses_digits_gets_a_warning) {
    ASSERT_OK(load_json("[1,\n 18446744073709551615]", DATA));
    cr_assert_eq(data.as.list->items[1].as.real, 18446744073709551616.0);
    cr_assert(warning.line == 2 && strstr(warning.message, "is read as the float"), "%s", warning.message);
}

Test(import, a_time_of_another_type_gets_a_warning) {
    ASSERT_OK(
        load_json("{'version': 1, 'timestamp': 1700000000, 'modules': {'level': null, 'player': {}}}", GAME));
    cr_assert(strstr(warning.message, "timestamp: expected a string, found 1700000000"), "%s",
              warning.message);
}

static bool load_nested(size_t depth) {
    static char text[200001];
    memset(text, '[', depth);
    memset(text + depth, ']', depth);
    text[2 * depth] = '\0';
    return load_json(text, DATA);
}

Test(import, depth_and_memory_are_limited) {
    ASSERT_OK(load_nested(256));
    ASSERT_FAILS(load_nested(257), CAIRN_ERROR_LIMIT, "nested more than 256 deep");
    ASSERT_FAILS(load_nested(100000), CAIRN_ERROR_LIMIT, "nested more than 256 deep");
    cairn_context *small = cairn_context_create(&(cairn_context_options){.limits.memory_bytes = 1000});
    ASSERT_FAILS(cairn_image_read_memory(small, "[{},{},{},{},{}]", 16, NULL, &error), CAIRN_ERROR_LIMIT,
                 "1000 bytes of memory");
    cairn_context_destroy(small);
}

Test(import, each_failed_allocation_is_reported_and_leaks_nothing) {
    const char *path = temp_path("save.json");
    write_json(path, "{'version': 1, 'x': 0, 'modules': {'a b': [{}], 'level': {'tiles': [[{'terrain': "
                     "'Floor', 'y': []}]]},"
                     " 'player': {'new key': 1, 'bag': [{'name': 'a'}]}}}");
    for (size_t step = 1, done = 0; !done; step++) {
        counting_heap heap = {0};
        cairn_context *failing =
            cairn_context_create(&(cairn_context_options){.allocator = counting_allocator(&heap)});
        heap.fail_at = heap.calls + step;
        done = cairn_load_file(failing, path, GAME, NULL, &error);
        heap.fail_at = 0;
        cr_assert(done ? player->bag_count == 1 : error.code == CAIRN_ERROR_MEMORY && !player, "%s",
                  error.message);
        ASSERT_OK(!done || cairn_free(failing, GAME, &error));
        cairn_context_destroy(failing);
        cr_assert_eq(heap.live, 0);
    }
}
