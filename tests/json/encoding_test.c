/* Cairn's own JSON, as other programs query and edit it. */
#include "game.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>

static json_t *file;

static void start(void) {
    start_game();
    ASSERT_OK(load_json("{'version': 1, 'modules': {'player': {'name': 'Ada', 'gold': 5, 'status': 6, 'bag': "
                        "[{'name': 'axe'}]},"
                        " 'level': {'tiles': [[{'terrain': 'Floor', 'light': 3}, {'terrain': 'Wall'}, "
                        "{'terrain': 'Floor'}]]}}}",
                        GAME));
    player->level = level;
    player->wielded = player->bag[0];
    level->visitor = player;
}

static void finish(void) {
    json_decref(file);
    end_game();
}

TestSuite(encoding, .init = start, .fini = finish, .timeout = TEST_TIMEOUT);

/* The node at a path of keys with dots between them. */
static json_t *query(const char *path) {
    json_t *node = file;
    for (size_t size; *path; path += size + (path[size] == '.')) {
        size = strcspn(path, ".");
        node = json_is_array(node) ? json_array_get(node, strtoul(path, NULL, 10))
                                   : json_object_getn(node, path, size);
    }
    return node;
}

static void save(void) {
    json_decref(file);
    ASSERT_OK(cairn_save_file(
        context, temp_path("game.json"), GAME,
        &(cairn_save_options){.format = CAIRN_FORMAT_JSON, .game = "caves", .game_version = "1.2"}, &error));
    file = json_load_file(temp_path("game.json"), 0, NULL);
    cr_assert_not_null(file);
}

static void expect(const char *path, const char *wanted) {
    char *found = json_dumps(query(path), JSON_COMPACT | JSON_ENCODE_ANY);
    cr_assert(found && strcmp(found, wanted) == 0, "%s is %s", path, found ? found : "missing");
    free(found);
}

static void set(const char *object, const char *key, const char *value) {
    cr_assert_eq(json_object_set_new(query(object), key, json_loads(value, JSON_DECODE_ANY, NULL)), 0);
}

static void reverse_keys(json_t *node) {
    const size_t count = json_object_size(node);
    char **keys = calloc(count + 1, sizeof *keys);
    size_t left = 0;
    for (size_t i = 0; i < json_array_size(node); i++)
        reverse_keys(json_array_get(node, i));
    for (void *at = json_object_iter(node); at; at = json_object_iter_next(node, at))
        keys[left++] = strdup(json_object_iter_key(at));
    while (left--) {
        json_t *value = json_incref(json_object_get(node, keys[left]));
        reverse_keys(value);
        json_object_del(node, keys[left]);
        json_object_set_new(node, keys[left], value);
        free(keys[left]);
    }
    free(keys);
}

/* With the keys in another order, which must not matter. */
static bool load_edited(void) {
    reverse_keys(file);
    cr_assert_eq(json_dump_file(file, temp_path("edited.json"), 0), 0);
    return cairn_load_file(context, temp_path("edited.json"), GAME, &(cairn_load_options){.free_old = true},
                           &error);
}

Test(encoding, a_query_finds_values_even_at_their_defaults) {
    save();
    expect("version", "\"1.2\"");
    expect("game", "\"caves\"");
    expect("modules.player.gold", "5");
    expect("modules.player.hp", "10");
    expect("modules.player.pos", "{\"x\":1,\"y\":2}");
    expect("modules.player.stats", "[8,8,8]");
    expect("modules.player.status", "[\"Hasted\",2]");
    expect("modules.player.bag.0.weight", "1");
    expect("modules.level.tiles", "{\"width\":3,\"height\":1,\"cells\":{\"terrain\":[0,1,0],\"light\":[3,0,0]"
                                  "},\"palette\":[\"Floor\",\"Wall\"]}");
    cr_assert(json_equal(query("modules.player.wielded.$ref"), query("modules.player.bag.0.$id")));
    cr_assert(json_equal(query("modules.level.visitor.$ref"), query("modules.player.$id")));
}

Test(encoding, what_json_has_no_spelling_for_survives) {
    player->seed = (1ULL << 53) + 1;
    player->score = -NAN;
    player->speed = INFINITY;
    player->name[1] = '\xff';
    save();
    expect("modules.player.seed", "\"9007199254740993\"");
    ASSERT_OK(load_edited());
    cr_assert(player->seed == (1ULL << 53) + 1 && isnan(player->score) && signbit(player->score) &&
              isinf(player->speed));
    cr_assert_str_eq(player->name, "A\xff\x61");
}

Test(encoding, edits_load) {
    save();
    set("modules.player", "hp", "99");
    set("modules.player.pos", "y", "0");
    set("modules.player", "notes", "{\"seen\": [1]}");
    set("modules.player.bag.0", "inside", "{\"name\": \"gem\"}");
    set("modules.level.tiles", "palette", "[\"DeepWater\", \"Wall\"]");
    json_object_del(query("modules.player"), "gold");
    ASSERT_OK(load_edited());
    cr_assert(player->hp == 99 && player->gold == 0 && player->pos.x == 1 && player->pos.y == 0);
    cr_assert(player->wielded == player->bag[0] && player->level == level && level->visitor == player);
    cr_assert_str_eq(player->wielded->inside->name, "gem");
    cr_assert_eq(level->tiles[2].terrain, DEEP_WATER);
    cr_assert_eq(cairn_table_get(player->notes.as.table, cairn_string_value("seen"))->as.list->count, 1);
}

Test(encoding, a_wrong_edit_names_its_place_and_cause) {
    static const struct {
        const char *object, *key, *value;
        cairn_code code;
        const char *message;
    } cases[] = {
        {"modules.player", "hp", "\"lots\"", CAIRN_ERROR_TYPE, ".hp: expected a whole number"},
        {"modules.player", "glod", "1", CAIRN_ERROR_UNKNOWN, "(did you mean \"gold\"?)"},
        {"modules.player", "level", "{\"$ref\": \"Level_999\"}", CAIRN_ERROR_POINTER, "does not declare"},
        {"modules.player.level", "width", "1", CAIRN_ERROR_TYPE, ".level: a reference has no properties"},
        {"modules.level.tiles", "width", "4", CAIRN_ERROR_RANGE,
         ".tiles.cells.light: there are 3 numbers for 4 cells"},
        {"modules.level.tiles", "palette", "[\"Floor\"]", CAIRN_ERROR_RANGE,
         ".tiles[1,0]: the palette has no entry 1"},
        {"packages.main.types.Item.properties", "weight", "\"byte\"", CAIRN_ERROR_TYPE,
         "Item.weight: expected a type"},
        {"", "version", "null", CAIRN_ERROR_SYNTAX, "has no \"version\""},
        {"", "$cairn", "3", CAIRN_ERROR_TOO_NEW, "revision 3"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        save();
        set(cases[i].object, cases[i].key, cases[i].value);
        ASSERT_FAILS(load_edited(), cases[i].code, cases[i].message);
        cr_assert_eq(player->gold, 5);
    }
    save();
    json_array_append(query("modules.player.bag"), query("modules.player.bag.0"));
    ASSERT_FAILS(load_edited(), CAIRN_ERROR_SYNTAX, "remove the \"$id\" of a copy");
}

Test(encoding, a_long_chain_does_not_nest) {
    for (Item *item = player->wielded; player->max_hp < 5000; player->max_hp++)
        item = item->inside = cairn_new(context, CAIRN_TYPE_OF(Item), &error);
    save();
    ASSERT_OK(load_edited());
    int length = 10;
    for (const Item *item = player->wielded; item->inside; item = item->inside)
        length++;
    cr_assert_eq(length, 5000);
}

static const char *capture_as_plain(void) {
    cairn_image *image = cairn_image_create(context, &error);
    ASSERT_OK(cairn_capture(context, image, GAME, NULL, &error));
    const char *text = plain_json(image);
    cairn_image_destroy(image);
    return text;
}

Test(encoding, plain_json_refuses_what_it_cannot_hold_and_imports_again) {
    ASSERT_FAILS(capture_as_plain(), CAIRN_ERROR_TYPE,
                 "level.visitor: plain JSON cannot hold a shared or cyclic reference");
    level->visitor = NULL;
    player->level = NULL;
    player->wielded = NULL;
    player->score = NAN;
    ASSERT_FAILS(capture_as_plain(), CAIRN_ERROR_TYPE, "player.score: plain JSON cannot hold a NaN");
    player->score = 0.25;
    const char *text = capture_as_plain();
    ASSERT_OK(text);
    cr_assert_null(strchr(text, '$'), "%s", text);
    Level *new_level = NULL;
    Player *new_player = NULL;
    const cairn_root again = CAIRN_ROOTS(CAIRN_NAMED_ROOT("level", Level, new_level),
                                         CAIRN_NAMED_ROOT("player", Player, new_player));
    ASSERT_OK(load_json(text, again));
    ASSERT_OK(cairn_compare(context, GAME, again, &error) == CAIRN_EQUAL);
    ASSERT_OK(cairn_free(context, again, &error));
}
