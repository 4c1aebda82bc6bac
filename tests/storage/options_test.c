/* Options in code and in storage.json, and the user's folder. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "fixture.h"

STORAGE_SUITE(options);

static bool create_with(cairn_storage_options options) {
    open_context((cairn_context_options){0});
    storage = cairn_storage_create(cairn, &options, &error);
    return storage != NULL;
}

Test(options, a_value_out_of_range_is_named) {
    ASSERT_FAILS(create_with((cairn_storage_options){.autosave_interval = NAN}), CAIRN_ERROR_ARGUMENT,
                 "autosave_interval");
    ASSERT_FAILS(create_with((cairn_storage_options){.max_autosaves = -1}), CAIRN_ERROR_ARGUMENT,
                 "max_autosaves");
    ASSERT_FAILS(create_with((cairn_storage_options){.save_path = ""}), CAIRN_ERROR_ARGUMENT, "save_path");
}

Test(options, what_the_build_lacks_is_named_at_creation) {
#ifdef CAIRN_WITH_ZSTD
    ASSERT_FAILS(create_with((cairn_storage_options){.compression = 99}), CAIRN_ERROR_ARGUMENT,
                 "level is 99");
#else
    ASSERT_FAILS(create_with((cairn_storage_options){.compression = 1}), CAIRN_ERROR_UNSUPPORTED, "zstd");
#endif
#ifndef CAIRN_WITH_SODIUM
    static const uint8_t key[CAIRN_KEY_SIZE];
    ASSERT_FAILS(create_with((cairn_storage_options){.key = key}), CAIRN_ERROR_UNSUPPORTED, "libsodium");
#endif
#ifndef CAIRN_WITH_JANSSON
    ASSERT_FAILS(create_with((cairn_storage_options){.format = CAIRN_FORMAT_JSON}), CAIRN_ERROR_UNSUPPORTED,
                 "Jansson");
#endif
}

static char logged[2048];

static void keep_line(void *user, const char *line) {
    (void)user;
    (void)snprintf(logged, sizeof logged, "%s", line);
}

Test(options, the_folder_is_made_at_the_first_save_and_each_outcome_is_logged) {
    open_game((cairn_storage_options){.save_path = temp_path("saves/a/b//"), .log = keep_line});
    cr_assert_not(cairn_storage_load(storage, "slot", &error));
    cr_assert_not_null(strstr(logged, "could not load \"slot\""));
    cr_assert_neq(run(NULL, "test -e '%s'", temp_path("saves")), 0);
    save_at(1, "slot");
    cr_assert_str_eq(logged + strlen("saved "), save_file("a/b/slot.cairn"));
    open_game((cairn_storage_options){.save_path = save_file("a/b/slot.cairn/c")});
    ASSERT_FAILS(cairn_storage_save(storage, "slot", &error), CAIRN_ERROR_IO, "cannot make the folder");
}

#ifdef __linux__
Test(options, the_users_folder_follows_xdg) {
    char path[CAIRN_PATH_SIZE];
    cr_assert(!setenv("HOME", "/home/ann", 1) && !setenv("XDG_DATA_HOME", "/data", 1));
    ASSERT_OK(cairn_user_save_path("caves", path, &error));
    cr_assert_str_eq(path, "/data/caves/saves");
    cr_assert(!setenv("XDG_DATA_HOME", "relative", 1));
    ASSERT_OK(cairn_user_save_path("caves", path, &error));
    cr_assert_str_eq(path, "/home/ann/.local/share/caves/saves");
    ASSERT_FAILS(cairn_user_save_path("../caves", path, &error), CAIRN_ERROR_ARGUMENT, "path separator");
    cr_assert(!unsetenv("HOME"));
    ASSERT_FAILS(cairn_user_save_path("caves", path, &error), CAIRN_ERROR_NOT_FOUND, "HOME");
}
#endif

#ifdef CAIRN_WITH_JANSSON
static cairn_storage_options config;
static char save_path[CAIRN_PATH_SIZE];

static bool read_config(const char *text) {
    open_context((cairn_context_options){0});
    write_file(temp_path("storage.json"), text, strlen(text));
    config = (cairn_storage_options){.game = "caves", .max_autosaves = 7};
    return cairn_storage_read_config(cairn, temp_path("storage.json"), &config, save_path, &error);
}

Test(options, the_shipped_file_has_the_defaults) {
    char *text = read_file(SOURCE_DIR "/data/storage.json", NULL);
    ASSERT_OK(read_config(text));
    free(text);
    cr_assert_str_eq(config.save_path, "data/saves/");
    cr_assert(config.autosave_interval == 300 && config.max_autosaves == 3 && config.backups == 3);
    cr_assert(config.dirty_delay == 5 && config.collect_timeout == 5 && config.format == CAIRN_FORMAT_TEXT);
}

Test(options, a_file_sets_what_it_names_however_an_editor_saved_it) {
    ASSERT_OK(read_config(
        "\xEF\xBB\xBF{\r\n\t\"AutosaveInterval\": 0, \"backups\": 0.0, \"format\": \"Binary\",\r\n"
        "\"chunks\": \"rows\", \"compression\": 3, \"saveOnExit\": true, \"dirtyDelay\": 0.5}"));
    cr_assert(config.autosave_interval == CAIRN_OFF && config.backups == CAIRN_OFF &&
              config.dirty_delay == 0.5);
    cr_assert(config.format == CAIRN_FORMAT_BINARY && config.chunks == CAIRN_CHUNKS_ROWS);
    cr_assert(config.compression == 3 && config.save_on_exit && !config.synchronous);
    cr_assert(config.max_autosaves == 7 && !config.save_path && !strcmp(config.game, "caves"));
}

Test(options, a_bad_file_names_its_fault_and_changes_nothing) {
    const char *const cases[][2] = {
        {"{\"maxAutoSaves\": 2, \"autoSaveInterval\": -5}", "autoSaveInterval: must be a number of seconds"},
        {"{\"autoSaveInterval\": \"300\"}", "not \"300\""},
        {"{\"maxAutoSaves\": 0}", "maxAutoSaves: must be a whole number from 1, not 0"},
        {"{\"maxAutoSaves\": 2.5}", "not 2.5"},
        {"{\"backups\": 1e30}", "backups: must be"},
        {"{\"format\": \"xml\"}", "\"text\", \"binary\" or \"json\", not \"xml\""},
        {"{\"saveOnExit\": 1}", "true or false"},
        {"{\"savePath\": \"C:\\new\"}", "savePath: must be"},
        {"{\"savePath\": null}", "savePath: must be"},
        {"{\"maxAutoSave\": 2}", "did you mean \"maxAutoSaves\""},
        {"{\"backups\": 1, \"Backups\": 2}", "given twice"},
        {"{\n  \"backups\": 1,\n}", "storage.json:3:1"},
        {"[]", "one object"},
        {"\xFF\xFE{", "in UTF-8"}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        cr_assert_not(read_config(cases[i][0]), "%s", cases[i][0]);
        cr_assert(strstr(error.message, cases[i][1]) && strstr(error.file, "storage.json"), "%s",
                  error.message);
        cr_assert(config.max_autosaves == 7 && !config.save_path);
    }
}
#endif
