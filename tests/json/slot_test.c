#include "game.h"

#include <cairn/migrate.h>
#include <cairn/storage.h>
#include <stdlib.h>

/* The JSON saves had a clock, "HH:MM", the money in gold pieces with a fraction, and the gate as an array. */
typedef struct Town {
    int minutes;
    int64_t treasury; /* in coppers */
    Point gate;
} Town;

CAIRN_DECLARE(Point);

static bool town_from_json(cairn_migration *old, cairn_error *problem) {
    const char *clock = "00:00";
    char *rest;
    double gold = 0;
    int64_t gate[2] = {0};
    cairn_migration_get_string(old, "clock", &clock);
    cairn_migration_get_float(old, "treasury", &gold);
    cairn_migration_get_integer(old, "gate[0]", &gate[0]);
    cairn_migration_get_integer(old, "gate[1]", &gate[1]);
    const long hours = strtol(clock, &rest, 10);
    if (*rest != ':')
        return cairn_refuse(problem, "the clock is not HH:MM");
    cairn_migration_set_integer(old, "minutes", hours * 60 + strtol(rest + 1, NULL, 10));
    cairn_migration_set_integer(old, "treasury", (int64_t)(gold * 100));
    cairn_migration_remove(old, "clock");
    cairn_migration_remove(old, "gate");
    cairn_migration_set_integer(old, "gate.x", gate[0]);
    return cairn_migration_set_integer(old, "gate.y", gate[1]);
}

CAIRN_TYPE(Town, .version = 1)
    CAIRN_PROP(minutes)
    CAIRN_PROP(treasury)
    CAIRN_STRUCT(gate, Point)
    CAIRN_MIGRATION(0, town_from_json)
CAIRN_END

static Town town;
static cairn_storage *storage;

static void start(void) {
    start_game();
    const cairn_storage_options options = {.roots = CAIRN_ROOTS(GAME, CAIRN_IN_PLACE(Town, town)),
                                           .game = "caves",
                                           .game_version = "2.0",
                                           .free_old = true,
                                           .save_path = temp_path("."),
                                           .format = CAIRN_FORMAT_JSON};
    storage = cairn_storage_create(context, &options, &error);
    ASSERT_OK(storage);
}

static void finish(void) {
    cairn_storage_destroy(storage);
    end_game();
}

TestSuite(slot, .init = start, .fini = finish, .timeout = TEST_TIMEOUT);

static const char old_save[] =
    "\xEF\xBB\xBF{\r\n"
    "  'version': '0.1.0', 'game': 'caves', 'timestamp': '2031-05-17T08:30:00Z', 'gameTime': 3600.5,\r\n"
    "  'modules': {\r\n"
    "    'player': {'name': 'Ada', 'health': 7, 'bag': [{'name': 'rope'}]},\r\n"
    "    'level': {'tiles': [[{'terrain': 'Floor'}, {'terrain': 'Wall'}]]},\r\n"
    "    'town': {'clock': '02:15', 'treasury': 12.5, 'gate': [3, 4]},\r\n"
    "    'weather': {'rain': true}\r\n"
    "  }\r\n"
    "}\r\n";

static void check_old_game(void) {
    cr_assert(player->hp == 7 && player->max_hp == 10 && level->width == 2 &&
              level->tiles[0].terrain == FLOOR);
    cr_assert_str_eq(player->bag[0]->name, "rope");
    cr_assert(town.minutes == 135 && town.treasury == 1250 && town.gate.x == 3 && town.gate.y == 4);
}

Test(slot, a_hand_written_save_loads_into_structs_and_migrates) {
    write_json(temp_path("hero.cairn"), old_save);
    cairn_slot *slot = cairn_storage_info(storage, "hero", &error);
    ASSERT_OK(slot);
    cr_assert_str_eq(slot->timestamp, "2031-05-17T08:30:00Z");
    cr_assert_str_eq(slot->game_version, "0.1.0");
    cr_assert_eq(slot->details.game_time, 3600.5);
    cairn_slot_free(slot);
    ASSERT_OK(cairn_storage_load(storage, "hero", &error));
    check_old_game();

    ASSERT_OK(cairn_storage_save(storage, "hero", &error));
    ASSERT_OK(cairn_storage_load(storage, "hero", &error));
    check_old_game();
    char *text = read_file(temp_path("hero.cairn"), NULL);
    static const char *const parts[] = {"\n  \"version\": \"2.0\"", "\n  \"game\": \"caves\"",
                                        "\n  \"timestamp\": \"2",   "\n  \"gameTime\": 3600.5",
                                        "\n  \"modules\": {",       "\"rain\": true"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        cr_assert(strstr(text, parts[i]), "no %s in %s", parts[i], text);
    free(text);
}

Test(slot, a_bad_save_is_refused_and_nothing_is_half_loaded) {
    static const char *const cases[][2] = {
        {"{'modules': {'player': {'hp': 1}}}", "\"version\""},
        {"{'player': {'hp': 1}}", "\"version\""},
        {"{'version': '1', 'game': 'chess', 'modules': {'player': {'hp': 1}}}", "chess"},
        {"{'version': '1', 'modules': {'player': {'hp': 1}, 'level': {'tiles': 5}}}",
         "modules.level.tiles: expected"},
        {"{'version': '1', 'modules': {'player': {'hp': 1},\n 'level' {}}}", "bad.cairn:2:10"}};
    write_json(temp_path("hero.cairn"), old_save);
    ASSERT_OK(cairn_storage_load(storage, "hero", &error));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_json(temp_path("bad.cairn"), cases[i][0]);
        cr_assert_not(cairn_storage_load(storage, "bad", &error), "%s", cases[i][0]);
        cr_assert(strstr(error.message, cases[i][1]), "%s", error.message);
        check_old_game();
    }
}

Test(slot, metadata_is_read_without_what_follows_it) {
    ASSERT_OK(cairn_storage_save(storage, "hero", &error));
    char *text = read_file(temp_path("hero.cairn"), NULL);
    const size_t head = (size_t)(strstr(text, "\"modules\"") - text);
    cr_assert_lt(head, 4096);
    write_file(temp_path("head"), text, head);
    free(text);
    cairn_slot *slot = cairn_storage_info_of_file(storage, temp_path("head"), &error);
    ASSERT_OK(slot);
    cr_assert_str_eq(slot->game_version, "2.0");
    cr_assert_eq(slot->sequence, 1);
    cairn_slot_free(slot);
}
