#include "storage/settings.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/browser.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/system.h"

static bool require(bool holds, const char *option, const char *rule, cairn_error *error) {
    return holds || crn_fail(error, CAIRN_ERROR_ARGUMENT, "the option %s must be %s", option, rule);
}

bool crn_check_autosave_interval(double seconds, cairn_error *error) {
    return require(seconds >= 0 || seconds == CAIRN_OFF, "autosave_interval", "positive or CAIRN_OFF", error);
}

static bool check_ranges(const cairn_storage_options *options, cairn_error *error) {
    const size_t path_size = crn_span_of(options->save_path).size;
    return require(!options->save_path || (path_size && path_size < CAIRN_PATH_SIZE), "save_path",
                   "from 1 to 1023 bytes long", error) &&
           crn_check_autosave_interval(options->autosave_interval, error) &&
           require(options->playthroughs >= 0, "playthroughs", "positive", error) &&
           require(crn_span_of(options->device).size < CRN_LABEL_ROOM, "device", "under 128 bytes long",
                   error) &&
           require(options->max_autosaves >= 0, "max_autosaves", "positive", error) &&
           require(options->backups >= CAIRN_OFF, "backups", "positive or CAIRN_OFF", error) &&
           require(options->dirty_delay >= 0, "dirty_delay", "positive", error) &&
           require(options->collect_timeout >= 0, "collect_timeout", "positive", error) &&
           require((unsigned)options->format <= CAIRN_FORMAT_JSON || options->format == CAIRN_FORMAT_TEXT,
                   "format", "a cairn_format", error) &&
           require((unsigned)options->chunks <= CAIRN_CHUNKS_ROWS, "chunks", "a cairn_chunks", error);
}

/* Writing an empty file to memory finds a missing library or a bad level now, and not at the first save. */
static bool check_writable(const crn_settings *settings, cairn_context *context, cairn_error *error) {
    const cairn_save_options options = crn_write_options(settings);
    cairn_image *empty = cairn_image_create(context, error);
    cairn_buffer written = {0};
    const bool writable = empty && cairn_image_write_memory(empty, &written, &options, error);
    cairn_buffer_free(&written);
    cairn_image_destroy(empty);
    return writable;
}

static const char *copy_setting(char *room, size_t size, const char *text) {
    (void)snprintf(room, size, "%s", text ? text : "");
    return text ? room : NULL;
}

/* Only a hash of the facts is shown, since saves get passed around. Two accounts are two devices. */
static void name_this_device(char device[CRN_LABEL_ROOM]) {
    char facts[2 * CAIRN_PATH_SIZE];
    const char *system = crn_describe_machine(facts, CAIRN_PATH_SIZE);
    const size_t used = strlen(facts);
    if (!crn_user_data_folder(facts + used, sizeof facts - used))
        facts[used] = '\0';
    if (used)
        (void)snprintf(device, CRN_LABEL_ROOM, "%s-%08" PRIx32, system,
                       (uint32_t)crn_hash(crn_span_of(facts)));
}

/* Each tab works on its own copy of the folder, as each of two computers does, and so is a device. */
static void name_this_tab(crn_settings *settings, const char *given, uint32_t tab) {
    if (!given || !given[0])
        (void)snprintf(settings->device, CRN_LABEL_ROOM, "Browser tab %" PRIu32, tab);
    else if (tab > 1)
        (void)snprintf(settings->device, CRN_LABEL_ROOM, "Tab %" PRIu32 " of %s", tab, given);
    else
        (void)snprintf(settings->device, CRN_LABEL_ROOM, "%s", given);
    settings->options.synced = true;
}

/* All the games of a site have one store and one working directory, and must not share their slots. */
static bool keep_games_apart(crn_settings *settings, cairn_error *error) {
    char game[CAIRN_SLOT_NAME_SIZE];
    char path[CAIRN_PATH_SIZE];
    if (!settings->game[0] || settings->save_path[0] == '/')
        return true;
    cairn_slot_name_from_text(game, settings->game);
    const int size = snprintf(path, sizeof path, "/games/%s/%s", game, settings->save_path);
    memcpy(settings->save_path, path, sizeof path);
    return require(size < CAIRN_PATH_SIZE, "save_path", "shorter in a browser", error);
}

static void fill_defaults(cairn_storage_options *options) {
    if (options->autosave_interval == 0)
        options->autosave_interval = CRN_DEFAULT_AUTOSAVE_INTERVAL;
    if (!options->max_autosaves)
        options->max_autosaves = 3;
    if (options->backups <= 0)
        options->backups = options->backups == CAIRN_OFF ? 0 : 3;
    if (options->dirty_delay == 0)
        options->dirty_delay = 5;
    if (options->collect_timeout == 0)
        options->collect_timeout = 5;
#ifdef CAIRN_WITHOUT_TEXT
    if (!options->format)
        options->format = CAIRN_FORMAT_BINARY;
#endif
}

bool crn_settings_init(crn_settings *settings, cairn_context *context, const cairn_storage_options *given,
                       cairn_error *error) {
    cairn_storage_options *options = &settings->options;
    *options = given ? *given : (cairn_storage_options){0};
    settings->host = *crn_context_host(context);
    settings->host.warn = NULL;
    if (!check_ranges(options, error) || !check_writable(settings, context, error))
        return false;
    options->game = copy_setting(settings->game, sizeof settings->game, options->game);
    options->game_version =
        copy_setting(settings->game_version, sizeof settings->game_version, options->game_version);
    options->save_path = copy_setting(settings->save_path, sizeof settings->save_path,
                                      options->save_path ? options->save_path : "data/saves/");
    char *path = settings->save_path;
    for (size_t size = strlen(path); size > 1 && path[size - 1] == '/' && path[size - 2] != ':'; size--)
        path[size - 1] = '\0';
    if (options->key)
        options->key = memcpy(settings->key, options->key, CAIRN_KEY_SIZE);
    if (options->allocator) {
        settings->loading_allocator = *options->allocator;
        options->allocator = &settings->loading_allocator;
    }
    const uint32_t tab = crn_store_attach();
    if (tab)
        name_this_tab(settings, options->device, tab);
    else if (!copy_setting(settings->device, sizeof settings->device, options->device))
        name_this_device(settings->device);
    else if (settings->device[0])
        options->synced = true;
    options->device = settings->device;
    fill_defaults(options);
    return !tab || keep_games_apart(settings, error);
}

cairn_save_options crn_write_options(const crn_settings *settings) {
    const cairn_storage_options *options = &settings->options;
    return (cairn_save_options){.format = options->format,
                                .chunks = options->chunks,
                                .game = options->game,
                                .game_version = options->game_version ? options->game_version : "",
                                .compression = options->compression,
                                .key = options->key,
                                .follow_link = true};
}

cairn_context *crn_private_context(const crn_host *host, cairn_error *error) {
    cairn_context *context = cairn_context_create(&(cairn_context_options){
        .allocator = host->allocator, .files = &host->files, .limits = host->limits});
    if (!context)
        (void)crn_fail_memory(error);
    return context;
}
