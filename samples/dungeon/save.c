#include "save.h"

#include <cairn/inspect.h>
#include <inttypes.h>
#include <stdio.h>

#define PLAYER_ROOT(game) CAIRN_NAMED_ROOT("player", Creature, (game)->player)
#define WORLD_ROOT(game) CAIRN_NAMED_IN_PLACE("world", World, (game)->world)
#define JOURNAL_ROOT(game) CAIRN_NAMED_IN_PLACE("journal", Journal, (game)->journal)
#define ALL_ROOTS(game) CAIRN_ROOTS(PLAYER_ROOT(game), WORLD_ROOT(game), JOURNAL_ROOT(game))

/* ---- Slots ---- */

/* A module answers when it is ready to be saved, and may refuse a load, which then changes nothing. */
static void on_world_message(void *user, const cairn_message *message) {
    Game *game = user;
    if (cairn_message_is(message, CAIRN_TOPIC_COLLECT_STATES))
        cairn_bus_answer(game->bus, message->request, message->module);
    else if (cairn_message_is(message, CAIRN_TOPIC_VALIDATE_STATE))
        check_world(game, message->refusal);
}

static void tell_of_slot(Game *game, const char *done, const char *slot) {
    char text[CAIRN_SLOT_NAME_SIZE + 16];
    (void)snprintf(text, sizeof text, "%s %s.", done, slot);
    game->notify(game, false, text);
}

static void on_result(void *user, const cairn_message *message) {
    Game *game = user;
    if (cairn_message_is(message, CAIRN_TOPIC_SAVE_COMPLETE)) {
        tell_of_slot(game, "Saved", message->slot);
    } else if (cairn_message_is(message, CAIRN_TOPIC_LOAD_COMPLETE)) {
        tell_of_slot(game, "Loaded", message->slot);
    } else if (cairn_message_is(message, CAIRN_TOPIC_UPLOAD_COMPLETE)) {
        tell_of_slot(game, "Brought back", message->slot);
    } else if (cairn_message_is(message, CAIRN_TOPIC_SAVE_FAILED) ||
               cairn_message_is(message, CAIRN_TOPIC_LOAD_FAILED) ||
               cairn_message_is(message, CAIRN_TOPIC_UPLOAD_FAILED)) {
        game->failed = true;
        game->notify(game, true, message->error->message);
    } else if (cairn_message_is(message, CAIRN_TOPIC_SLOT_CHANGED)) {
        game->notify(game, true, "This game's slot was changed from elsewhere. See the menu of slots.");
    }
}

static void on_loaded(void *user, const cairn_message *message) {
    Game *game = user;
    cairn_error error;
    (void)message;
    if (!start_history(game, &error))
        game->notify(game, true, error.message);
}

static void on_warning(void *user, const cairn_error *warning) {
    Game *game = user;
    char text[sizeof warning->message + 16];
    (void)snprintf(text, sizeof text, "warning: %s", warning->message);
    const bool has_menu = game->display != NULL;
    if (warning->code == CAIRN_ERROR_CONFLICT && has_menu)
        game->notify(game, true, "Other progress is kept as a conflict. The menu of slots can settle it.");
    else
        game->notify(game, true, text);
}

/* What the slot menu shows without loading the game. */
static void describe_slot(void *user, const char *slot, cairn_slot_details *details) {
    Game *game = user;
    (void)slot;
    (void)snprintf(game->description, sizeof game->description, "%s, %" PRId32 " hp, %" PRId32 " gold",
                   game->world.level->floor->name, game->player->hp, game->player->gold);
    details->description = game->description;
}

void request_save(Game *game, const char *slot) {
    cairn_bus_publish(game->bus, &(cairn_message){.topic = CAIRN_TOPIC_REQUEST_SAVE, .slot = slot});
}

void request_load(Game *game, const char *slot) {
    cairn_bus_publish(game->bus, &(cairn_message){.topic = CAIRN_TOPIC_REQUEST_LOAD, .slot = slot});
}

bool finish_requests(Game *game) {
    return cairn_storage_flush(game->storage, NULL) && !game->failed;
}

/* ---- Starting and stopping ---- */

static bool data_path(char path[CAIRN_PATH_SIZE], const char *folder, const char *name, const char *ending,
                      cairn_error *error) {
    const int length = snprintf(path, CAIRN_PATH_SIZE, "%s/%s.%s", folder, name, ending);
    return (length > 0 && length < CAIRN_PATH_SIZE) ||
           cairn_refuse(error, "the data folder's path is too long");
}

static bool mount_data(Game *game, const char *folder, cairn_error *error) {
    static const char *const packages[] = {"items", "creatures", "caves"}; /* each uses those before it */
    if (!cairn_register(game->cairn, CAIRN_TYPE_OF(Zone), error))
        return false;
    for (size_t i = 0; i < sizeof packages / sizeof *packages; i++) {
        char path[CAIRN_PATH_SIZE];
        if (!data_path(path, folder, packages[i], "cairn", error) ||
            !cairn_mount_file(game->cairn, packages[i], path, NULL, error))
            return false;
    }
    game->zone = cairn_data_find(game->cairn, "caves:GoblinCaves", CAIRN_TYPE_OF(Zone), error);
    return game->zone && check_zone(game, error);
}

static bool mount_mods(Game *game, const SaveSettings *settings, cairn_error *error) {
    for (ptrdiff_t i = 0; i < arrlen(settings->mods); i++)
        if (!add_mod(game, settings->data, settings->mods[i], error))
            return false;
    return allow_missing_mods(game, error);
}

static bool read_config(Game *game, const SaveSettings *settings, cairn_storage_options *options,
                        char save_path[CAIRN_PATH_SIZE], cairn_error *error) {
    char path[CAIRN_PATH_SIZE];
    if (settings->config)
        return cairn_storage_read_config(game->cairn, settings->config, options, save_path, error);
    /* The game runs on the defaults without that file, and in a build that cannot read JSON. */
    return data_path(path, settings->data, "storage", "json", error) &&
           (cairn_storage_read_config(game->cairn, path, options, save_path, error) ||
            error->code == CAIRN_ERROR_NOT_FOUND || error->code == CAIRN_ERROR_UNSUPPORTED);
}

static bool start_storage(Game *game, const SaveSettings *settings, cairn_error *error) {
    char save_path[CAIRN_PATH_SIZE];
    cairn_storage_options options = {.bus = game->bus,
                                     .game = "dungeon",
                                     .game_version = CAIRN_VERSION,
                                     .free_old = true,
                                     .playthroughs = 3,
                                     .describe = describe_slot,
                                     .user = game};
    if (!read_config(game, settings, &options, save_path, error))
        return false;
    if (settings->saves)
        options.save_path = settings->saves;
    if (settings->format)
        options.format = *settings->format;
    game->storage = cairn_storage_create(game->cairn, &options, error);
    return game->storage != NULL;
}

bool open_game(Game *game, const SaveSettings *settings, cairn_error *error) {
    game->cairn = cairn_context_create(&(cairn_context_options){.warn = on_warning, .user = game});
    if (!game->cairn)
        return cairn_refuse(error, "out of memory");
    game->bus = cairn_bus_create(game->cairn, error);
    /* The player and the world point at each other's creatures, and come back doing so. */
    return game->bus && cairn_bus_join(game->bus, "player", PLAYER_ROOT(game), NULL, NULL, error) &&
           cairn_bus_join(game->bus, "world", WORLD_ROOT(game), on_world_message, game, error) &&
           cairn_bus_join(game->bus, "journal", JOURNAL_ROOT(game), NULL, NULL, error) &&
           cairn_bus_subscribe(game->bus, "storage:*", on_result, game, error) &&
           cairn_bus_subscribe(game->bus, CAIRN_TOPIC_LOAD_COMPLETE, on_loaded, game, error) &&
           open_history(game, ALL_ROOTS(game), error) && mount_data(game, settings->data, error) &&
           mount_mods(game, settings, error) && start_storage(game, settings, error);
}

void close_game(Game *game) {
    if (game->storage)
        free_world(game);
    cairn_history_destroy(game->history);
    cairn_storage_destroy(game->storage);
    cairn_bus_destroy(game->bus);
    cairn_context_destroy(game->cairn);
    arrfree(game->mods);
}

/* ---- Levels. Every save carries their packages along as bytes, without capturing them again. ---- */

void name_package(char name[CAIRN_NAME_SIZE], int32_t depth) {
    (void)snprintf(name, CAIRN_NAME_SIZE, "level_%" PRId32, depth);
}

bool unload_level(Game *game, Level *level, cairn_error *error) {
    char package[CAIRN_NAME_SIZE];
    name_package(package, level->depth);
    if (!cairn_capture(game->cairn, cairn_storage_packages(game->storage), CAIRN_ROOT(Level, level),
                       &(cairn_save_options){.package = package}, error))
        return false;
    free_level(game, level);
    return true;
}

Level *load_level(Game *game, const char *package, cairn_error *error) {
    Level *level = NULL;
    if (cairn_restore(game->cairn, cairn_storage_packages(game->storage), CAIRN_ROOT(Level, level),
                      &(cairn_load_options){.package = package}, error) &&
        check_level(game, level, error))
        return level;
    free_level(game, level);
    return NULL;
}

bool has_package(Game *game, const char *package) {
    return cairn_image_has(cairn_storage_packages(game->storage), package);
}

void drop_package(Game *game, const char *package) {
    cairn_image_remove(cairn_storage_packages(game->storage), package);
}

void free_level(Game *game, Level *level) {
    cairn_free(game->cairn, CAIRN_ROOT(Level, level), NULL);
}

void free_world(Game *game) {
    cairn_free(game->cairn, CAIRN_ROOTS(PLAYER_ROOT(game), CAIRN_ROOT(Level, game->world.level)), NULL);
    for (int32_t depth = 1; depth <= arrlen(game->zone->floors); depth++) {
        char package[CAIRN_NAME_SIZE];
        name_package(package, depth);
        drop_package(game, package);
    }
}

/* ---- The console ---- */

bool run_command(Game *game, const char *line, cairn_buffer *answer, cairn_error *error) {
    cairn_buffer before = {0};
    bool done = cairn_save_memory(game->cairn, &before, ALL_ROOTS(game),
                                  &(cairn_save_options){.format = CAIRN_FORMAT_BINARY}, error) &&
                cairn_command(game->cairn, ALL_ROOTS(game), line, answer, error);
    if (done && !check_world(game, error)) {
        done = false;
        cairn_buffer_free(answer);
        cairn_load_memory(game->cairn, before.data, before.size, ALL_ROOTS(game),
                          &(cairn_load_options){.free_old = true}, NULL);
    }
    cairn_buffer_free(&before);
    return done;
}

bool complete_command(Game *game, const char *line, cairn_buffer *candidates, cairn_error *error) {
    return cairn_complete(game->cairn, ALL_ROOTS(game), line, candidates, error);
}
