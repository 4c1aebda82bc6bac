/* Saves that come from outside the folder. */
#include <stdio.h>

#include "fixture.h"

STORAGE_SUITE(import);

/* Makes a save at a turn, and moves it out of the folder. The paths of an odd and an even turn both last. */
static char *save_elsewhere(int turn, const char *name) {
    static char paths[2][CAIRN_PATH_SIZE];
    char *path = paths[turn % 2];
    (void)snprintf(path, sizeof *paths, "%s", temp_path(name));
    save_at(turn, "leaving");
    cr_assert_eq(rename(save_file("leaving.cairn"), path), 0);
    return path;
}

static void import_as(const char *path, const char *slot, const char *expected) {
    cairn_slot *imported = cairn_storage_import(storage, path, slot, &error);
    cr_assert_not_null(imported, "%s", error.message);
    cr_assert_str_eq(imported->name, expected);
    cairn_slot_free(imported);
}

Test(import, a_file_becomes_the_newest_slot_under_a_name_that_is_free) {
    for (size_t i = 0; i < format_count; i++) {
        char name[CAIRN_SLOT_NAME_SIZE];
        (void)snprintf(name, sizeof name, "hero (%zu)", i + 2);
        open_game((cairn_storage_options){.format = formats[i]});
        const char *path = save_elsewhere(5, "hero.cairn.2.bak");
        open_game((cairn_storage_options){0});
        save_at(9, "hero");
        import_as(path, NULL, name);
        cr_assert_eq(turn_of(&game), 9);
        cairn_slot *latest = cairn_storage_latest(storage, &error);
        cr_assert_str_eq(latest->name, name);
        cairn_slot_free(latest);
        cr_assert_eq(turn_in(name), 5);
        cr_assert_eq(turn_in("hero"), 9);
    }
}

Test(import, what_a_named_slot_had_is_kept) {
    open_game((cairn_storage_options){0});
    const char *path = save_elsewhere(5, "old.cairn");
    save_at(9, "hero");
    import_as(path, "hero", "hero");
    cr_assert_eq(turn_in("hero"), 5);
    cairn_slot_list backups;
    ASSERT_OK(cairn_storage_list_backups(storage, "hero", &backups, &error));
    cr_assert_eq(backups.count, 1);
    ASSERT_OK(cairn_storage_load_file(storage, backups.slots[0], &error));
    cr_assert_eq(turn_of(&game), 9);
    cairn_slot_list_free(&backups);
}

Test(import, an_autosave_that_was_brought_back_does_not_rotate_away) {
    open_game((cairn_storage_options){0});
    autosave_at(1);
    char name[CAIRN_SLOT_NAME_SIZE];
    char file[CAIRN_SLOT_NAME_SIZE + 8];
    (void)snprintf(name, sizeof name, "%s", heard.slot);
    (void)snprintf(file, sizeof file, "%s.cairn", name);
    const char *path = temp_path(file);
    cr_assert_eq(rename(save_file(file), path), 0);
    import_as(path, NULL, name);
    for (int turn = 2; turn < 8; turn++)
        autosave_at(turn);
    cr_assert_eq(turn_in(name), 1);
}

Test(import, a_plain_save_of_the_games_roots_is_taken) {
    open_game((cairn_storage_options){0});
    cr_assert(play_to(cairn, &game, 4));
    const char *path = temp_path("plain.cairn");
    ASSERT_OK(cairn_save_file(cairn, path, ROOTS_OF(game), NULL, &error));
    cr_assert(play_to(cairn, &game, 6));
    import_as(path, NULL, "plain");
    cr_assert_eq(turn_in("plain"), 4);
}

Test(import, a_file_that_would_not_load_changes_nothing) {
    open_game((cairn_storage_options){.game = "theirs"});
    const char *foreign = save_elsewhere(1, "foreign.cairn");
    open_game((cairn_storage_options){.game = "ours"});
    const char *cut = save_elsewhere(2, "cut.cairn");
    cut_in_half(cut);
    save_at(3, "hero");
    const char *const paths[] = {foreign, cut, "no such file", NULL};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        cr_assert_null(cairn_storage_import(storage, paths[i], "hero", &error));
        cr_assert_str_eq(error.file, paths[i] ? paths[i] : "");
        cr_assert_str_eq(folder_listing(), "hero.cairn ");
    }
    cr_assert_eq(turn_in("hero"), 3);
}

Test(import, outside_a_browser_all_is_committed_and_nothing_can_be_downloaded) {
    open_game((cairn_storage_options){0});
    save_at(1, "hero");
    cr_assert_eq(cairn_last_commit(&error), CAIRN_COMMIT_DONE);
    cairn_slot *slot = cairn_storage_info(storage, "hero", &error);
    ASSERT_FAILS(cairn_storage_download(storage, slot, &error), CAIRN_ERROR_UNSUPPORTED, "browser");
    ASSERT_FAILS(cairn_storage_upload(storage, &error), CAIRN_ERROR_UNSUPPORTED, "browser");
    cairn_slot_free(slot);
}
