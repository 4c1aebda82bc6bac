/* Two computers on one folder, as if it synced at once, and playthroughs that share it. */
#include <stdio.h>

#include "fixture.h"

/* The fixture's storage is the desktop's. */
static struct {
    cairn_context *context;
    cairn_storage *storage;
    small_game game;
} laptop;

static void close_both(void) {
    cairn_storage_destroy(laptop.storage);
    if (laptop.context)
        cairn_free(laptop.context, ROOTS_OF(laptop.game), NULL);
    cairn_context_destroy(laptop.context);
    close_game();
}

TestSuite(devices, .fini = close_both, .timeout = TEST_TIMEOUT);

static int64_t next_day(void *user) {
    (void)user;
    return clock_seconds + 86400;
}

/* Both have loaded turn 1 of "hero". */
static void start_on_both(const char *desktop_id, const char *laptop_id) {
    open_game((cairn_storage_options){.device = desktop_id});
    save_at(1, "hero");
    laptop.context = cairn_context_create(NULL);
    const cairn_storage_options options = {.roots = ROOTS_OF(laptop.game),
                                           .save_path = temp_path("saves"),
                                           .device = laptop_id,
                                           .free_old = true,
                                           .now = next_day};
    ASSERT_OK(laptop.storage = cairn_storage_create(laptop.context, &options, &error));
    ASSERT_OK(cairn_storage_load(laptop.storage, "hero", &error));
}

/* A NULL slot is an autosave. */
static void laptop_saves(int turn, const char *slot) {
    cr_assert(play_to(laptop.context, &laptop.game, turn));
    cairn_storage_update(laptop.storage, 60);
    (void)(slot ? cairn_storage_request_save(laptop.storage, slot)
                : cairn_storage_request_autosave(laptop.storage));
    ASSERT_OK(cairn_storage_flush(laptop.storage, &error));
}

static cairn_slot *info_of(const char *slot) {
    cairn_slot *info =
        slot ? cairn_storage_info(storage, slot, &error) : cairn_storage_latest(storage, &error);
    ASSERT_OK(info);
    return info;
}

static size_t conflicts_of(const char *slot) {
    cairn_slot *info = info_of(slot);
    const size_t count = info->conflict_count;
    cairn_slot_free(info);
    return count;
}

Test(devices, progress_that_this_game_never_loaded_is_kept_shown_and_settled) {
    start_on_both("desktop", "laptop");
    laptop_saves(20, "hero");
    for (int turn = 2; turn <= 7; turn++)
        save_at(turn, "hero");
    cr_assert(heard.warning.code == CAIRN_ERROR_CONFLICT && strstr(heard.warning.message, "from laptop"));
    cairn_slot *slot = info_of("hero");
    cr_assert(slot->conflict_count == 1 && slot->is_from_this_device);
    const cairn_slot *side = slot->conflicts[0];
    cr_assert(!strcmp(side->device, "laptop") && !side->is_from_this_device && side->details.game_time == 60);
    cr_assert_str_eq(side->timestamp, "2031-05-18T08:30:00Z");

    ASSERT_OK(cairn_storage_settle(storage, slot, side, &error));
    cairn_slot *result = info_of("hero");
    cr_assert(!result->conflict_count && result->is_settled && turn_of(&game) == 7 && turn_in("hero") == 20);
    cr_assert_eq(cairn_slot_relation(result, slot), CAIRN_RELATION_DESCENDANT);
    cr_assert_eq(cairn_slot_relation(result, side), CAIRN_RELATION_DESCENDANT);
    ASSERT_FAILS(cairn_storage_settle(storage, result, result, &error), CAIRN_ERROR_ARGUMENT, "no conflict");
    ASSERT_FAILS(cairn_storage_settle(storage, slot, slot, &error), CAIRN_ERROR_CONFLICT, "changed since");
    cairn_slot_free(result);
    cairn_slot_free(slot);
}

Test(devices, the_running_game_goes_on_after_its_side_wins) {
    start_on_both("desktop", "laptop");
    laptop_saves(20, "hero");
    save_at(2, "hero");
    cairn_slot *slot = info_of("hero");
    ASSERT_OK(cairn_storage_settle(storage, slot, slot, &error));
    cairn_slot_free(slot);
    heard.warnings = 0;
    save_at(3, "hero");
    cr_assert(!conflicts_of("hero") && !heard.warnings);
}

Test(devices, looking_at_the_other_side_and_saving_settles_nothing) {
    start_on_both("desktop", "laptop");
    laptop_saves(20, "hero");
    save_at(2, "hero");
    cairn_slot *slot = info_of("hero");
    ASSERT_OK(cairn_storage_load_file(storage, slot->conflicts[0], &error));
    cairn_slot_free(slot);
    save_at(21, "hero");
    slot = info_of("hero");
    ASSERT_OK(slot->conflict_count == 1 && cairn_storage_load_file(storage, slot->conflicts[0], &error));
    cr_assert_eq(turn_of(&game), 2);
    cairn_slot_free(slot);
}

Test(devices, taking_turns_and_going_back_make_no_conflict) {
    start_on_both("desktop", "laptop");
    laptop_saves(2, "hero");
    cr_assert_eq(turn_in("hero"), 2);
    save_at(3, "checkpoint");
    for (int life = 0; life < 5; life++) {
        save_at(4, "hero");
        autosave_at(5);
        cr_assert_eq(turn_in("checkpoint"), 3);
    }
    cr_assert(!conflicts_of("hero") && !conflicts_of(NULL));
    cr_assert_eq(heard.warnings, 0, "%s", heard.warning.message);
}

Test(devices, a_slot_with_no_device_is_judged_by_ancestry_alone) {
    start_on_both("", "");
    laptop_saves(2, "hero");
    cr_assert_eq(turn_in("hero"), 2);
    save_at(3, "hero");
    cr_assert_eq(conflicts_of("hero"), 0);
    laptop_saves(20, "hero");
    cr_assert_eq(conflicts_of("hero"), 1);
}

Test(devices, the_default_id_lasts_and_leaves_no_file) {
    for (int turn = 1; turn <= 2; turn++) {
        open_game((cairn_storage_options){0});
        save_at(turn, "hero");
    }
    cairn_slot *slot = info_of("hero");
    cr_assert(slot->device[0] && slot->is_from_this_device && !slot->conflict_count);
    cr_assert_str_eq(folder_listing(), "hero.cairn hero.cairn.1.bak ");
    cairn_slot_free(slot);
}

Test(devices, another_devices_autosave_is_not_rotated_away_until_it_is_settled) {
    start_on_both("desktop", "laptop");
    laptop_saves(20, NULL);
    for (int turn = 2; turn <= 7; turn++)
        autosave_at(turn);
    cairn_slot *newest = info_of(NULL);
    cr_assert_eq(newest->conflict_count, 1);
    char name[CAIRN_SLOT_NAME_SIZE];
    (void)snprintf(name, sizeof name, "%s", newest->conflicts[0]->name);
    ASSERT_OK(cairn_storage_settle(storage, newest, newest, &error));
    cairn_slot_free(newest);
    autosave_at(8);
    cr_assert(!conflicts_of(NULL) && !cairn_storage_has(storage, name));
}

Test(devices, a_sync_tools_own_copy_is_a_conflict) {
    const char *const names[] = {"hero.sync-conflict-20310517-083000-ABCDEFG",
                                 "hero (Ann's conflicted copy 2031-05-17)"};
    start_on_both("", "");
    for (size_t i = 0; i < 2; i++) {
        ASSERT_OK(cairn_storage_load(laptop.storage, "hero", &error));
        laptop_saves(20, names[i]);
        save_at(2, "hero");
        cairn_slot *slot = info_of("hero");
        cairn_slot *copy = info_of(names[i]);
        cr_assert(slot->conflict_count == 1 && !strcmp(copy->conflict_of, "hero"));
        ASSERT_OK(cairn_storage_settle(storage, slot, copy, &error));
        cr_assert(turn_in("hero") == 20 && !conflicts_of("hero") && !cairn_storage_has(storage, names[i]));
        cairn_slot_free(copy);
        cairn_slot_free(slot);
    }
}

Test(devices, a_running_game_hears_once_that_its_slot_has_changed) {
    start_on_both("desktop", "laptop");
    heard = (storage_record){0};
    cairn_storage_update(storage, 6);
    cr_assert_str_eq(heard.topics, "");
    laptop_saves(2, "hero");
    cairn_storage_update(storage, 6);
    cairn_storage_update(storage, 6);
    cr_assert_str_eq(heard.topics, "slot_changed ");
    ASSERT_OK(cairn_storage_delete(laptop.storage, "hero", &error));
    cairn_storage_check_slot(storage);
    cairn_storage_check_slot(storage);
    cr_assert_str_eq(heard.topics, "slot_changed slot_changed ");
}

static int batches;
static bool is_in_batch;

static void note_batch(void *user, cairn_batch_edge edge) {
    (void)user;
    cr_assert_eq(is_in_batch, edge == CAIRN_BATCH_END);
    is_in_batch = edge == CAIRN_BATCH_BEGIN;
    batches += is_in_batch;
}

static int open_in_batch(void *user, const char *path, cairn_open_mode mode, cairn_file **file) {
    cr_assert(mode == CAIRN_OPEN_READ || is_in_batch, "%s", path);
    return cairn_system_files()->open(user, path, mode, file);
}

static int rename_in_batch(void *user, const char *from, const char *to) {
    cr_assert(is_in_batch, "%s", to);
    return cairn_system_files()->rename(user, from, to);
}

static int remove_in_batch(void *user, const char *path) {
    cr_assert(is_in_batch, "%s", path);
    return cairn_system_files()->remove(user, path);
}

Test(devices, hooks_bracket_every_change_to_the_folder) {
    cairn_files files = files_that_do_not_sync();
    files.open = open_in_batch;
    files.rename = rename_in_batch;
    files.remove = remove_in_batch;
    open_context((cairn_context_options){.files = &files});
    open_game(
        (cairn_storage_options){.write_batch = note_batch, .synced = true, .backups = 1, .max_autosaves = 1});
    for (int turn = 1; turn <= 3; turn++) {
        save_at(turn, "hero");
        autosave_at(turn);
    }
    cairn_slot_list backups;
    ASSERT_OK(turn_in("hero") == 3 && cairn_storage_list_backups(storage, "hero", &backups, &error));
    ASSERT_OK(cairn_storage_restore_backup(storage, backups.slots[0], &error));
    cairn_slot_list_free(&backups);
    ASSERT_OK(cairn_storage_copy(storage, "hero", "twin", &error) &&
              cairn_storage_rename(storage, "hero", "old", &error));
    ASSERT_OK(cairn_storage_delete(storage, "old", &error));
    cr_assert(batches == 10 && !is_in_batch, "%d", batches);
}

Test(devices, autosaves_rotate_within_each_of_the_last_playthroughs) {
    open_game((cairn_storage_options){.playthroughs = 2, .max_autosaves = 2});
    for (int first = 100; first <= 300; first += 100) {
        ASSERT_OK(cairn_storage_new_game(storage, &error));
        for (int turn = first; turn < first + 4; turn++)
            autosave_at(turn);
    }
    const int kept[] = {303, 302, 203, 202};
    cairn_slot_list list;
    ASSERT_OK(cairn_storage_list(storage, &list, &error));
    cr_assert_eq(list.count, 4);
    for (size_t i = 0; i < list.count; i++)
        cr_assert(turn_in(list.slots[i]->name) == kept[i] && !list.slots[i]->conflict_count);
    cairn_slot_list_free(&list);
}
