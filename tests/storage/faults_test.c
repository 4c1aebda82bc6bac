/* Failing disks, power cuts and failing allocations, at every step. */
#include "base/system.h"
#include "fixture.h"
#include "model_disk.h"

STORAGE_SUITE(faults);

static model_disk disk;
static model_disk before;

/* Leaves a slot at turn 4 with three backups, and three autosaves, the newest at turn 4 too. */
static void fill_disk(cairn_format format, cairn_allocator allocator) {
    disk = (model_disk){0};
    const cairn_files files = files_of(&disk);
    open_context((cairn_context_options){.files = &files, .allocator = allocator});
    open_game((cairn_storage_options){.save_path = "model-disk", .format = format});
    for (int turn = 1; turn <= 4; turn++) {
        save_at(turn, "slot");
        autosave_at(turn);
    }
    disk.calls = 0;
    before = disk;
}

static int latest_turn(void) {
    cairn_slot *latest = cairn_storage_latest(storage, &error);
    ASSERT_OK(latest);
    const int turn = turn_in(latest->name);
    cr_assert_not(heard.used_backup);
    cairn_slot_free(latest);
    return turn;
}

/* Saves turn 5 to the slot or as an autosave, and returns the code that was published. */
static cairn_code try_to_save(bool as_autosave) {
    heard = (storage_record){0};
    (void)(as_autosave ? cairn_storage_request_autosave(storage)
                       : cairn_storage_request_save(storage, "slot"));
    cairn_storage_update(storage, 0);
    cr_assert(heard.endings == 1 && disk.open_files == 0);
    const bool is_in_place = heard.error.code == CAIRN_OK || heard.error.code == CAIRN_ERROR_NOT_DURABLE;
    cr_assert_not_null(strstr(heard.topics, is_in_place ? "save_complete" : "save_failed"));
    if (heard.error.code != CAIRN_OK && as_autosave)
        cr_assert(keeps_files_of(&disk, &before));
    if (!is_in_place)
        cr_assert(keeps_files_of(&disk, &before));
    return heard.error.code;
}

static void rewind_disk(size_t fail_at, bool keeps_failing) {
    disk = before;
    disk.fail_at = fail_at;
    disk.keeps_failing = keeps_failing;
    cr_assert(play_to(cairn, &game, 5));
}

Test(faults, a_failure_of_any_file_operation_keeps_the_earlier_saves_and_is_published) {
    for (int as_autosave = 0; as_autosave < 2; as_autosave++) {
        fill_disk(as_autosave ? CAIRN_FORMAT_BINARY : CAIRN_FORMAT_TEXT, (cairn_allocator){0});
        int failures = 0;
        for (size_t step = 1, calls = 1; step <= calls; step++) {
            rewind_disk(step, false);
            const cairn_code code = try_to_save(as_autosave);
            const storage_record save = heard;
            calls = disk.calls < step ? 0 : step + 1;
            disk.fail_at = 0;
            if (code == CAIRN_ERROR_IO) {
                failures++;
                cr_assert_not_null(strstr(save.error.message, "No space left"), "%s", save.error.message);
                cr_assert(keeps_files_of(&before, &disk), "step %zu leaves a file behind", step);
            } else {
                cr_assert_eq(turn_in(save.slot), 5, "step %zu: %s", step, save.error.message);
            }
        }
        cr_assert_geq(failures, 6);
    }
}

Test(faults, a_power_cut_at_any_step_leaves_the_old_save_or_the_new) {
    for (int variant = 0; variant < 4; variant++) {
        const bool as_autosave = variant & 1;
        fill_disk(CAIRN_FORMAT_BINARY, (cairn_allocator){0});
        int turn = 4;
        for (size_t step = 1, calls = 1; step <= calls; step++) {
            rewind_disk(step, true);
            const bool was_told_saved = try_to_save(as_autosave) == CAIRN_OK;
            calls = disk.calls < step ? 0 : step + 1;
            disk.fail_at = 0;
            cut_power(&disk, variant & 2);
            turn = as_autosave ? latest_turn() : turn_in("slot");
            cr_assert(!heard.used_backup && (turn == 5 || (turn == 4 && !was_told_saved)), "step %zu", step);
            save_at(6, "slot");
        }
        cr_assert_eq(turn, 5);
    }
}

Test(faults, a_file_that_a_scanner_holds_is_waited_for_but_not_for_ever) {
    fill_disk(CAIRN_FORMAT_TEXT, (cairn_allocator){0});
    rewind_disk(0, false);
    disk.busy_renames = SIZE_MAX;
    for (int attempt = 0; attempt < 5; attempt++)
        cr_assert_eq(try_to_save(false), CAIRN_ERROR_IO);
    cr_assert(disk.waited > 5 * 1000 && disk.waited < 5 * 5000 && keeps_files_of(&before, &disk));
    disk.busy_renames = 4;
    cr_assert(try_to_save(false) == CAIRN_OK && turn_in("slot") == 5);
}

Test(faults, a_failure_of_any_file_operation_in_a_load_is_never_silent) {
    fill_disk(CAIRN_FORMAT_TEXT, (cairn_allocator){0});
    for (size_t step = 1; step == 1 || disk.calls >= step - 1; step++) {
        rewind_disk(step, false);
        const bool loaded = cairn_storage_load(storage, "slot", &error);
        cr_assert_eq(turn_of(&game), !loaded ? 5 : heard.used_backup ? 3 : 4);
        cr_assert(disk.open_files == 0 && keeps_files_of(&disk, &before));
    }
}

Test(faults, a_folder_that_another_program_never_unlocks_fails_the_save_and_not_the_load) {
    cairn_files files = *cairn_system_files();
    files.wait = files_of(&disk).wait;
    files.user = &disk;
    open_context((cairn_context_options){.files = &files});
    open_game((cairn_storage_options){0});
    save_at(1, "slot");
    crn_folder_lock lock;
    cr_assert_eq(crn_folder_try_lock(&lock, temp_path("saves")), CRN_LOCK_TAKEN);
    ASSERT_FAILS(cairn_storage_save(storage, "slot", &error), CAIRN_ERROR_CONFLICT, "another program");
    cr_assert_eq(turn_in("slot"), 1);
    crn_folder_unlock(&lock);
    save_at(2, "slot");
}

static counting_heap heap;

static void with_each_allocation_failing(void (*attempt)(void)) {
    fill_disk(CAIRN_FORMAT_BINARY, counting_allocator(&heap));
    for (size_t step = 1, calls = 1; step <= calls; step++) {
        rewind_disk(0, false);
        heap.calls = 0;
        heap.fail_at = step;
        attempt();
        calls = heap.calls < step ? 0 : step + 1;
        heap.fail_at = 0;
    }
    close_game();
    cr_assert_eq(heap.live, 0);
}

static void attempt_save(void) {
    const cairn_code code = try_to_save(false);
    cr_assert(code == CAIRN_OK || code == CAIRN_ERROR_MEMORY, "%s", heard.error.message);
    const counting_heap counted = heap;
    heap.fail_at = 0;
    cr_assert_eq(turn_in("slot"), code == CAIRN_OK ? 5 : 4);
    heap.calls = counted.calls;
}

static void attempt_load(void) {
    heard = (storage_record){0};
    const bool loaded = cairn_storage_load(storage, "slot", &error);
    cr_assert(loaded || error.code == CAIRN_ERROR_MEMORY, "%s", error.message);
    cr_assert(turn_of(&game) == (loaded ? 4 : 5) && heard.endings == 1 && !heard.used_backup);
}

static void attempt_the_rest(void) {
    cairn_slot_list list = {0};
    cairn_buffer state = {0};
    cairn_buffer text = {0};
    cairn_storage *second =
        cairn_storage_create(cairn, &(cairn_storage_options){.roots = ROOTS_OF(game)}, &error);
    const bool done = second && cairn_storage_list(storage, &list, &error) &&
                      cairn_storage_get_state(storage, &state, &error) &&
                      cairn_storage_set_state(second, state.data, state.size, &error) &&
                      cairn_storage_copy(storage, "slot", "copy", &error) &&
                      cairn_storage_dump(storage, "copy", &text, &error);
    cr_assert(done ? list.count == 4 : strstr(error.message, "memory") != NULL, "%s", error.message);
    cairn_buffer_free(&text);
    cairn_buffer_free(&state);
    cairn_slot_list_free(&list);
    cairn_storage_destroy(second);
}

Test(faults, a_save_survives_the_failure_of_any_allocation) {
    with_each_allocation_failing(attempt_save);
}

Test(faults, a_load_survives_the_failure_of_any_allocation) {
    with_each_allocation_failing(attempt_load);
}

Test(faults, the_other_calls_survive_the_failure_of_any_allocation) {
    with_each_allocation_failing(attempt_the_rest);
}
