/* Folders as players have them: with links, marks, permissions and other files. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fixture.h"

STORAGE_SUITE(folders);

static mode_t mode_of(const char *path) {
    struct stat status;
    cr_assert_eq(lstat(path, &status), 0, "%s", path);
    return status.st_mode;
}

static void save_through_a_link_into(const char *folder, bool synced) {
    char target[CAIRN_PATH_SIZE];
    (void)snprintf(target, sizeof target, "%s/hero.cairn", folder);
    cr_assert_eq(run(NULL, "rm -rf '%s' && mkdir '%s'", temp_path("saves"), temp_path("saves")), 0);
    cr_assert_eq(symlink(target, save_file("slot.cairn")), 0);
    open_game((cairn_storage_options){.synced = synced});
    save_at(1, "slot"); /* whose link leads nowhere yet */
    save_at(2, "slot");
    cr_assert(S_ISLNK(mode_of(save_file("slot.cairn"))) && S_ISREG(mode_of(save_file("slot.cairn.1.bak"))));
    cr_assert_null(strstr(folder_listing(), ".tmp"));
    const char *found = NULL;
    cr_assert_eq(run(&found, "cd '%s' && cd '%s' && grep -ac gold=1002 * && rm hero.cairn",
                     temp_path("saves"), folder),
                 0);
    cr_assert_str_eq(found, "1\n");
}

Test(folders, a_slot_that_is_a_link_stays_one) {
    cr_assert_eq(mkdir(temp_path("cloud"), 0777), 0);
    save_through_a_link_into("../cloud", false);
    save_through_a_link_into("../cloud", true);
}

Test(folders, a_link_may_lead_to_another_file_system) {
    char folder[] = "/dev/shm/cairn-test-XXXXXX";
    if (!mkdtemp(folder))
        cr_skip_test("there is no second file system to write to");
    save_through_a_link_into(folder, false);
    cr_assert_eq(rmdir(folder), 0);
}

Test(folders, a_read_only_slot_is_neither_replaced_nor_deleted) {
    open_game((cairn_storage_options){.max_autosaves = 1});
    autosave_at(1);
    save_at(1, "slot");
    cr_assert_eq(run(NULL, "chmod a-w '%s'/*", temp_path("saves")), 0);
    cr_assert(play_to(cairn, &game, 2));
    ASSERT_FAILS(cairn_storage_save(storage, "slot", &error), CAIRN_ERROR_IO, "read-only");
    ASSERT_FAILS(cairn_storage_delete(storage, "slot", &error), CAIRN_ERROR_IO, "read-only");
    autosave_at(2);
    cr_assert_str_eq(folder_listing(),
                     "autosave_20310517_083000_1.cairn autosave_20310517_083000_3.cairn slot.cairn ");
    cr_assert_eq(turn_in("slot"), 1);
}

Test(folders, a_file_system_that_cannot_sync_still_saves_and_rotates) {
    const cairn_files files = files_that_do_not_sync();
    open_context((cairn_context_options){.files = &files});
    open_game((cairn_storage_options){.backups = 1, .max_autosaves = 1});
    for (int turn = 1; turn <= 3; turn++) {
        save_at(turn, "slot");
        autosave_at(turn);
    }
    cr_assert_str_eq(folder_listing(), "autosave_20310517_083000_6.cairn slot.cairn slot.cairn.2.bak ");
    cr_assert(turn_in("slot") == 3 && !heard.warnings);
}

Test(folders, backups_and_copies_are_as_private_as_the_slot) {
    umask(022);
    open_game((cairn_storage_options){.synced = true});
    save_at(1, "slot");
    cr_assert_eq(chmod(save_file("slot.cairn"), 0600), 0);
    save_at(2, "slot");
    cut_in_half(save_file("slot.cairn"));
    save_at(3, "slot");
    ASSERT_OK(cairn_storage_copy(storage, "slot", "twin", &error));
    const char *modes = NULL;
    (void)run(&modes, "stat -c %%a '%s'/* | tr '\\n' ' '", temp_path("saves"));
    cr_assert_str_eq(modes, "600 600 600 600 600 ", "%s in %s", modes, folder_listing());
}

Test(folders, a_file_with_none_of_the_games_roots_and_no_metadata_is_no_slot) {
    for (size_t i = 0; i < format_count; i++) {
        open_game((cairn_storage_options){0});
        save_at(1, "slot");
        Monster pet = {.hp = 4};
        const cairn_save_options options = {.format = formats[i]};
        ASSERT_OK(
            cairn_save_file(cairn, save_file("pet.cairn"), CAIRN_IN_PLACE(Monster, pet), &options, &error));
        ASSERT_OK(
            cairn_save_settings(cairn, save_file("settings.cairn"), CAIRN_IN_PLACE(Monster, pet), &error));
        cairn_slot_list list;
        ASSERT_OK(cairn_storage_list(storage, &list, &error));
        cr_assert(list.count == 1 && !cairn_storage_has(storage, "pet") &&
                  !cairn_storage_has(storage, "settings"));
        cairn_slot_list_free(&list);
        cr_assert(!cairn_storage_load(storage, "pet", &error) && strstr(error.message, "not a saved game"),
                  "%s", error.message);
        cr_assert(!cairn_storage_load(storage, "settings", &error) && turn_of(&game) == 1);
    }
    ASSERT_OK(cairn_save_file(cairn, save_file("by_hand.cairn"), ROOTS_OF(game), NULL, &error));
    cr_assert(cairn_storage_has(storage, "by_hand") && turn_in("by_hand") == 1);
}

/* ---- Layers of the game's own ---- */

static size_t bytes_read;

static int counted_read(void *user, cairn_file *file, uint8_t *bytes, size_t size, size_t *moved) {
    const int problem = cairn_system_files()->read(user, file, bytes, size, moved);
    bytes_read += *moved;
    return problem;
}

#ifdef CAIRN_WITH_JANSSON
static void write_large_json(const char *name, const char *before, const char *after) {
    FILE *file = fopen(save_file(name), "w");
    cr_assert_not_null(file);
    (void)fprintf(file, "{%s\"modules\": {\"hero\": {\"gold\": 7}%100000s}%s}", before, "", after);
    cr_assert_eq(fclose(file), 0);
}

Test(folders, only_the_start_of_plain_json_is_read_if_it_tells) {
    cairn_files files = *cairn_system_files();
    files.read = counted_read;
    open_context((cairn_context_options){.files = &files});
    open_game((cairn_storage_options){0});
    save_at(1, "slot");
    write_large_json("early.cairn", "\"version\": 1, \"timestamp\": \"2020-01-02T03:04:05Z\", ", "");
    write_large_json("late.cairn", "\"version\": 1, ", ", \"timestamp\": \"2021-01-02T03:04:05Z\"");
    bytes_read = 0;
    save_at(2, "slot");
    cairn_slot *early = cairn_storage_info(storage, "early", &error);
    cr_assert_lt(bytes_read, 20000);
    cairn_slot *late = cairn_storage_info(storage, "late", &error);
    ASSERT_OK(early && late);
    cr_assert(!strncmp(early->timestamp, "2020", 4) && !strncmp(late->timestamp, "2021", 4));
    cairn_slot_free(early);
    cairn_slot_free(late);
}
#endif

/* A layer from before the optional calls: a copy of the system's, with paths and handles of its own. */
static const char *real_path(const char *path) {
    return temp_path(path + strlen("card:/"));
}

static int card_open(void *user, const char *path, cairn_open_mode mode, cairn_file **file) {
    cairn_file *inner = NULL;
    const int problem = cairn_system_files()->open(user, real_path(path), mode, &inner);
    *file =
        problem ? NULL : (cairn_file *)memcpy(malloc(sizeof(void *)), (const void *)&inner, sizeof(void *));
    return problem;
}

static cairn_file *inner_file(cairn_file *file) {
    return *(cairn_file **)(void *)file;
}

static int card_size(void *user, cairn_file *file, uint64_t *size) {
    return cairn_system_files()->size(user, inner_file(file), size);
}

static int card_read(void *user, cairn_file *file, uint8_t *bytes, size_t size, size_t *moved) {
    return counted_read(user, inner_file(file), bytes, size, moved);
}

static int card_write(void *user, cairn_file *file, const uint8_t *bytes, size_t size, size_t *moved) {
    return cairn_system_files()->write(user, inner_file(file), bytes, size, moved);
}

static int card_close(void *user, cairn_file *file) {
    const int problem = cairn_system_files()->close(user, inner_file(file));
    free(file);
    return problem;
}

static int card_rename(void *user, const char *from, const char *to) {
    return cairn_system_files()->rename(user, real_path(from), real_path(to));
}

static int card_remove(void *user, const char *path) {
    return cairn_system_files()->remove(user, real_path(path));
}

static int card_make_directory(void *user, const char *path) {
    return cairn_system_files()->make_directory(user, real_path(path));
}

static int card_list(void *user, const char *path, void (*found)(void *, const char *), void *state) {
    return cairn_system_files()->list(user, real_path(path), found, state);
}

Test(folders, a_layer_with_its_own_paths_inherits_no_call_that_would_miss_them) {
    cairn_files files = files_that_do_not_sync();
    files.open = card_open;
    files.size = card_size;
    files.read = card_read;
    files.write = card_write;
    files.close = card_close;
    files.rename = card_rename;
    files.remove = card_remove;
    files.make_directory = card_make_directory;
    files.list = card_list;
    open_context((cairn_context_options){.files = &files});
    open_game((cairn_storage_options){.save_path = "card:/saves", .backups = 1});
    for (int turn = 1; turn <= 3; turn++)
        save_at(turn, "slot");
    cr_assert_str_eq(folder_listing(), "slot.cairn slot.cairn.2.bak ");
    cr_assert_eq(turn_in("slot"), 3);
    bytes_read = 0;
    cairn_storage_update(storage, 60);
    cr_assert_eq(bytes_read, 0, "nor is it read when the game has not asked");
}
