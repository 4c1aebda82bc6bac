/* The game in a page. page/game.ts calls the functions here, and those that answer do so in JSON, which lasts
 * until the next call. Nothing here knows of IndexedDB: the saves go through save.c, as in a terminal. */
#include "save.h"

#include <emscripten/em_macros.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static Game game;
static SaveSettings settings = {.data = DUNGEON_DATA};
static bool has_unsaved_turns;

/* What the page was last given to list. It names a file by its index in `files`. */
static cairn_slot_list listed;
static const cairn_slot **files;

/* ---- JSON, in stb_ds arrays. Each value ends in a comma, which a closing bracket takes back. ---- */

static char *reply;

static void put(char **json, const char *text) {
    if ((text[0] == ']' || text[0] == '}') && arrlen(*json) && arrlast(*json) == ',')
        (void)arrpop(*json);
    for (; *text; text++)
        arrput(*json, *text);
}

static void put_string(char **json, const char *text) {
    arrput(*json, '"');
    for (; *text; text++) {
        char escape[8];
        if ((uint8_t)*text >= ' ' && *text != '"' && *text != '\\') {
            arrput(*json, *text);
        } else {
            (void)snprintf(escape, sizeof escape, "\\u%04x", (unsigned)*text);
            put(json, escape);
        }
    }
    put(json, "\",");
}

static void put_text(const char *key, const char *text) {
    put_string(&reply, key);
    arrlast(reply) = ':';
    put_string(&reply, text);
}

static void put_number(const char *key, int64_t number) {
    char text[64];
    (void)snprintf(text, sizeof text, "\"%s\":%" PRId64 ",", key, number);
    put(&reply, text);
}

static void put_flag(const char *key, bool flag) {
    char text[64];
    (void)snprintf(text, sizeof text, "\"%s\":%s,", key, flag ? "true" : "false");
    put(&reply, text);
}

static void begin_reply(const char *bracket) {
    arrfree(reply);
    put(&reply, bracket);
}

static const char *end_reply(const char *bracket) {
    put(&reply, bracket);
    arrput(reply, '\0');
    return reply;
}

/* ---- Notices ---- */

static char *notices;

static void add_notice(Game *played, bool is_problem, const char *text) {
    char **json = played->display;
    put(json, is_problem ? "{\"isProblem\":true," : "{\"isProblem\":false,");
    put(json, "\"text\":");
    put_string(json, text);
    put(json, "},");
}

static bool report(bool is_done, const cairn_error *error) {
    if (!is_done)
        add_notice(&game, true, error->message);
    return is_done;
}

static void on_message(void *user, const cairn_message *message) {
    (void)user;
    if (cairn_message_is(message, CAIRN_TOPIC_COLLECT_STATES) ||
        cairn_message_is(message, CAIRN_TOPIC_LOAD_COMPLETE))
        has_unsaved_turns = false;
    else if (cairn_message_is(message, CAIRN_TOPIC_SAVE_FAILED))
        has_unsaved_turns = true;
}

/* Gives storage its turn, and the page what there is to tell. */
EMSCRIPTEN_KEEPALIVE const char *page_update(double seconds) {
    if (game.storage)
        cairn_storage_update(game.storage, seconds);
    arrput(notices, '\0');
    begin_reply("{\"notices\":[");
    put(&reply, notices);
    put(&reply, "],");
    arrfree(notices);
    put_flag("isBusy", game.storage && cairn_storage_activity(game.storage) != CAIRN_ACTIVITY_IDLE);
    return end_reply("}");
}

/* ---- Starting and playing ---- */

EMSCRIPTEN_KEEPALIVE bool page_open(const char *mod) {
    cairn_error error;
    game.notify = add_notice;
    game.display = &notices;
    if (mod[0])
        arrput(settings.mods, mod);
    const bool is_open = open_game(&game, &settings, &error) &&
                         cairn_bus_subscribe(game.bus, "storage:*", on_message, NULL, &error);
    arrfree(settings.mods);
    if (is_open)
        (void)report(cairn_last_commit(&error) != CAIRN_COMMIT_FAILED, &error);
    return report(is_open, &error);
}

/* Loads the newest save that is intact, if there is one. */
EMSCRIPTEN_KEEPALIVE bool page_continue(void) {
    cairn_error error;
    cairn_slot *latest = cairn_storage_latest(game.storage, &error);
    const bool is_loaded = latest && cairn_storage_load(game.storage, latest->name, NULL);
    (void)report(latest || error.code == CAIRN_ERROR_NOT_FOUND, &error);
    cairn_slot_free(latest);
    return is_loaded;
}

/* For a page that may never be shown again. */
EMSCRIPTEN_KEEPALIVE void page_suspend(void) {
    if (has_unsaved_turns)
        cairn_storage_request_autosave(game.storage);
    (void)finish_requests(&game);
}

EMSCRIPTEN_KEEPALIVE void page_resume(void) {
    cairn_storage_check_slot(game.storage);
}

EMSCRIPTEN_KEEPALIVE bool page_new_game(double seed) {
    cairn_error error;
    page_suspend();
    free_world(&game);
    game.world = (World){.random = (uint64_t)seed};
    game.journal = (Journal){0};
    return report(cairn_storage_new_game(game.storage, &error) && begin_life(&game, &error) &&
                      start_history(&game, &error),
                  &error);
}

static void note_change(void) {
    has_unsaved_turns = true;
    cairn_storage_mark_dirty(game.storage);
}

/* Returns false if the game cannot go on. */
EMSCRIPTEN_KEEPALIVE bool page_key(int key) {
    cairn_error error;
    const uint64_t turn = game.world.turn;
    if (act_on_key(&game, key) && !report(end_turn(&game, &error), &error))
        return false;
    if (game.world.turn != turn)
        note_change();
    return true;
}

static void put_cells(void) {
    static Picture picture;
    take_picture(&game, &picture);
    put(&reply, "\"cells\":[");
    for (int y = 0; y < MAP_HEIGHT; y++)
        for (int x = 0; x < MAP_WIDTH; x++) {
            const Cell cell = picture.cells[y][x];
            if (cell.layer == UNSEEN)
                continue;
            put(&reply, "{");
            put_number("x", x);
            put_number("y", y);
            put_number("layer", cell.layer);
            put_text("glyph", cell.glyph);
            put_number("colour", cell.colour);
            put_flag("isLit", cell.is_lit);
            put(&reply, "},");
        }
    put(&reply, "],");
}

static bool is_on(const Stairs *stairs) {
    return stairs && distance(stairs->at, game.player->at) == 0;
}

EMSCRIPTEN_KEEPALIVE const char *page_view(void) {
    const Creature *player = game.player;
    const Level *level = game.world.level;
    const cairn_history_info history = cairn_history_get_info(game.history);
    begin_reply("{");
    put_text("floor", level->floor->name);
    put_number("colour", level->floor->colour);
    put_number("width", MAP_WIDTH);
    put_number("height", MAP_HEIGHT);
    put_number("x", player->at.x);
    put_number("y", player->at.y);
    put_number("hp", player->hp);
    put_number("maxHp", player->max_hp);
    put_number("gold", player->gold);
    put_number("hit", power_of(player, WEAPON));
    put_number("armour", power_of(player, ARMOUR));
    put_number("potions", count_potions(player));
    put_number("turn", (int64_t)game.world.turn);
    put_flag("isOnStairs", is_on(level->up) || is_on(level->down));
    put_flag("canUndo", history.current > history.oldest);
    put_flag("canRedo", history.current < history.newest);
    put_cells();
    put(&reply, "\"journal\":[");
    for (int i = 0; i < JOURNAL_LINES; i++)
        put_string(&reply, game.journal.lines[i]);
    put(&reply, "]");
    return end_reply("}");
}

/* ---- The console ---- */

static const char *reply_with(bool is_done, const char *text, const cairn_error *error) {
    begin_reply("{");
    put_flag("isProblem", !is_done);
    put_text("text", is_done ? text : error->message);
    return end_reply("}");
}

static bool take_digest(char text[17], cairn_error *error) {
    uint64_t digest = 0;
    const bool is_taken = digest_game(&game, &digest, error);
    (void)snprintf(text, 17, "%016" PRIx64, digest);
    return is_taken;
}

EMSCRIPTEN_KEEPALIVE const char *page_digest(void) {
    cairn_error error;
    char digest[17];
    return reply_with(take_digest(digest, &error), digest, &error);
}

EMSCRIPTEN_KEEPALIVE const char *page_command(const char *line, bool is_completion) {
    cairn_error error;
    cairn_buffer answer = {0};
    char before[17];
    char after[17];
    (void)take_digest(before, &error);
    const bool is_done = (is_completion ? complete_command : run_command)(&game, line, &answer, &error);
    const char *json = reply_with(is_done, answer.data ? (const char *)answer.data : "", &error);
    cairn_buffer_free(&answer);
    if (take_digest(after, &error) && strcmp(before, after) != 0)
        note_change();
    return json;
}

/* ---- Slots ---- */

/* Leaves the object open. */
static void put_file(const cairn_slot *file) {
    put(&reply, "{");
    put_number("index", arrlen(files));
    arrput(files, file);
    put_text("name", file->name);
    put_text("timestamp", file->timestamp);
    put_text("description", file->details.description);
    put_text("problem", file->problem);
    put_text("device", file->device);
    put_text("conflictOf", file->conflict_of);
    const double seconds = file->details.game_time;
    put_number("seconds", seconds > 0 && seconds < INT32_MAX ? (int64_t)seconds : 0);
    put_flag("isAutosave", file->is_autosave);
    put_flag("isReadable", file->is_readable);
    put_flag("isFromThisDevice", file->is_from_this_device);
}

/* The slots, or with a name the backups of that slot. */
EMSCRIPTEN_KEEPALIVE const char *page_list(const char *slot) {
    cairn_error error;
    cairn_slot_list_free(&listed);
    arrfree(files);
    (void)report(slot[0] ? cairn_storage_list_backups(game.storage, slot, &listed, &error)
                         : cairn_storage_list(game.storage, &listed, &error),
                 &error);
    begin_reply("[");
    for (size_t i = 0; i < listed.count; i++) {
        put_file(listed.slots[i]);
        put(&reply, "\"conflicts\":[");
        for (size_t side = 0; side < listed.slots[i]->conflict_count; side++) {
            put_file(listed.slots[i]->conflicts[side]);
            put(&reply, "},");
        }
        put(&reply, "]},");
    }
    return end_reply("]");
}

EMSCRIPTEN_KEEPALIVE const char *page_name_slot(const char *text) {
    char name[CAIRN_SLOT_NAME_SIZE];
    cairn_slot_name_from_text(name, text);
    begin_reply("{");
    put_text("name", name);
    put_flag("isTaken", cairn_storage_has(game.storage, name));
    return end_reply("}");
}

EMSCRIPTEN_KEEPALIVE void page_save(const char *slot) {
    request_save(&game, slot);
}

/* At once, so that the next key goes to the loaded game. */
EMSCRIPTEN_KEEPALIVE bool page_load(const char *slot) {
    return cairn_storage_load(game.storage, slot, NULL);
}

EMSCRIPTEN_KEEPALIVE bool page_load_file(int file) {
    return cairn_storage_load_file(game.storage, files[file], NULL);
}

EMSCRIPTEN_KEEPALIVE bool page_restore(int backup) {
    cairn_error error;
    return report(cairn_storage_restore_backup(game.storage, files[backup], &error), &error) &&
           page_load(files[backup]->name);
}

/* The result is the newest save, and for autosaves has a name of its own. */
EMSCRIPTEN_KEEPALIVE bool page_settle(int slot, int winner) {
    cairn_error error;
    return report(cairn_storage_settle(game.storage, files[slot], files[winner], &error), &error) &&
           page_continue();
}

EMSCRIPTEN_KEEPALIVE bool page_delete(const char *slot) {
    cairn_error error;
    return report(cairn_storage_delete(game.storage, slot, &error), &error);
}

EMSCRIPTEN_KEEPALIVE bool page_download(int file) {
    cairn_error error;
    return report(cairn_storage_download(game.storage, files[file], &error), &error);
}

EMSCRIPTEN_KEEPALIVE bool page_upload(void) {
    cairn_error error;
    return report(cairn_storage_upload(game.storage, &error), &error);
}
