#include "fixture.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"

cairn_context *cairn;
cairn_bus *bus;
cairn_storage *storage;
small_game game;
int64_t clock_seconds = 1936773000; /* 2031-05-17T08:30:00Z */
storage_record heard;

const cairn_format formats[] = {CAIRN_FORMAT_TEXT, CAIRN_FORMAT_BINARY,
#ifdef CAIRN_WITH_JANSSON
                                CAIRN_FORMAT_JSON
#endif
};
const size_t format_count = sizeof formats / sizeof formats[0];

static void record_warning(void *user, const cairn_error *warning) {
    (void)user;
    heard.warnings++;
    heard.warning = *warning;
}

static void record_message(void *user, const cairn_message *message) {
    (void)user;
    const size_t used = strlen(heard.topics);
    (void)snprintf(heard.topics + used, sizeof heard.topics - used, "%s ", strchr(message->topic, ':') + 1);
    if (!strstr(message->topic, "_complete") && !strstr(message->topic, "_failed"))
        return;
    const cairn_slot *info = message->info;
    heard.endings++;
    heard.error = message->error ? *message->error : (cairn_error){0};
    heard.was_edited = info && info->is_edited;
    heard.used_backup = info && info->is_backup;
    (void)snprintf(heard.slot, sizeof heard.slot, "%s", message->slot);
    (void)snprintf(heard.timestamp, sizeof heard.timestamp, "%s", info ? info->timestamp : "");
    (void)snprintf(heard.version, sizeof heard.version, "%s", info ? info->game_version : "");
}

static int64_t read_clock(void *user) {
    (void)user;
    return clock_seconds;
}

static int refuse_sync(void *user, cairn_file *file) {
    (void)user, (void)file;
    return ENOTSUP;
}

static int refuse_folder_sync(void *user, const char *path) {
    (void)user, (void)path;
    return ENOTSUP;
}

cairn_files files_that_do_not_sync(void) {
    cairn_files files = *cairn_system_files();
    files.sync = refuse_sync;
    files.sync_directory = refuse_folder_sync;
    return files;
}

void open_context(cairn_context_options options) {
    close_game();
    options.warn = record_warning;
    cairn = cairn_context_create(&options);
    ASSERT_OK(bus = cairn_bus_create(cairn, &error));
}

void open_game(cairn_storage_options options) {
    if (!cairn)
        open_context((cairn_context_options){0});
    const cairn_root roots = ROOTS_OF(game);
    options.roots = options.bus ? options.roots : roots;
    options.bus = bus;
    options.save_path = options.save_path ? options.save_path : temp_path("saves");
    options.free_old = true;
    options.synchronous = !options.run_task;
    options.handler = record_message;
    options.now = read_clock;
    cairn_storage_destroy(storage);
    ASSERT_OK(storage = cairn_storage_create(cairn, &options, &error));
    heard = (storage_record){0};
}

void close_game(void) {
    cairn_storage_destroy(storage);
    cairn_bus_destroy(bus);
    if (cairn && !cairn_free(cairn, ROOTS_OF(game), &error))
        abort();
    cairn_context_destroy(cairn);
    storage = NULL;
    bus = NULL;
    cairn = NULL;
}

void save_at(int turn, const char *slot) {
    cr_assert(play_to(cairn, &game, turn));
    ASSERT_OK(cairn_storage_save(storage, slot, &error));
}

void autosave_at(int turn) {
    cr_assert(play_to(cairn, &game, turn));
    cairn_storage_request_autosave(storage);
    ASSERT_OK(cairn_storage_flush(storage, &error));
}

int turn_in(const char *slot) {
    ASSERT_OK(cairn_storage_load(storage, slot, &error));
    return turn_of(&game);
}

const char *save_file(const char *name) {
    char relative[256];
    (void)snprintf(relative, sizeof relative, "saves/%s", name);
    return temp_path(relative);
}

const char *folder_listing(void) {
    const char *listing = NULL;
    (void)run(&listing, "LC_ALL=C ls -A '%s' | tr '\\n' ' '", temp_path("saves"));
    return listing;
}

void flip_byte(const char *path, size_t offset) {
    size_t size;
    char *bytes = read_file(path, &size);
    bytes[offset < size ? offset : size - 1] ^= 0x40;
    write_file(path, bytes, size);
    free(bytes);
}

void cut_in_half(const char *path) {
    size_t size;
    char *bytes = read_file(path, &size);
    write_file(path, bytes, size / 2);
    free(bytes);
}

void edit_file(const char *path, const char *from, const char *to) {
    size_t size;
    char *bytes = read_file(path, &size);
    const size_t length = strlen(from);
    size_t at = 0;
    while (at + length <= size && memcmp(bytes + at, from, length) != 0)
        at++;
    cr_assert(at + length <= size && strlen(to) == length, "cannot replace %s in %s", from, path);
    memcpy(bytes + at, to, length);
    write_file(path, bytes, size);
    free(bytes);
}

void reseal_text(const char *path) {
    size_t size;
    char *bytes = read_file(path, &size);
    const size_t closing = size - strlen("end cairn 0123456789abcdef\n");
    (void)snprintf(bytes + closing, size + 1 - closing, "end cairn %016" PRIx64 "\n",
                   crn_hash((crn_span){(const uint8_t *)bytes, closing}));
    write_file(path, bytes, size);
    free(bytes);
}
