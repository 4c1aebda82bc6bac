/* The timers, the rotation of autosaves, and handing storage's own state over. */
#include "fixture.h"

STORAGE_SUITE(autosave);

static void begin(cairn_storage_options options) {
    open_game(options);
    cr_assert(play_to(cairn, &game, 1));
}

/* How many saves end in that time. */
static int saves_in(int seconds) {
    const int before = heard.endings;
    for (int i = 0; i < seconds; i++)
        cairn_storage_update(storage, 1);
    return heard.endings - before;
}

Test(autosave, the_timer_fires_every_five_minutes_and_any_save_restarts_it) {
    begin((cairn_storage_options){0});
    cr_assert(saves_in(299) == 0 && saves_in(1) == 1);
    cr_assert_str_eq(folder_listing(), "autosave_20310517_083000_1.cairn ");
    cr_assert_str_eq(heard.slot, "autosave_20310517_083000_1");
    cr_assert_eq(saves_in(200), 0);
    save_at(2, "mine");
    cr_assert(saves_in(299) == 0 && saves_in(1) == 1);
    begin((cairn_storage_options){.autosave_interval = CAIRN_OFF});
    cr_assert_eq(saves_in(1000), 0);
}

Test(autosave, rotation_follows_the_sequence_when_the_clock_runs_backwards) {
    for (int turn = 1; turn <= 11; turn++) {
        open_game((cairn_storage_options){.format = formats[(size_t)turn % format_count]});
        clock_seconds -= 86400;
        autosave_at(turn);
    }
    cr_assert_str_eq(folder_listing(), "autosave_20310506_083000_11.cairn autosave_20310507_083000_10.cairn "
                                       "autosave_20310508_083000_9.cairn ");
    cairn_slot *latest = cairn_storage_latest(storage, &error);
    cr_assert_eq(turn_in(latest->name), 11);
    cairn_slot_free(latest);
}

Test(autosave, rotation_never_deletes_a_players_save_or_another_games) {
    open_game((cairn_storage_options){.game = "other"});
    autosave_at(1);
    open_game((cairn_storage_options){.game = "ours", .max_autosaves = 1});
    save_at(2, "autosave_20310517_083000_2");
    autosave_at(3);
    ASSERT_OK(cairn_storage_copy(storage, "autosave_20310517_083000_3", "autosave_copy", &error));
    autosave_at(4);
    ASSERT_OK(cairn_storage_rename(storage, "autosave_20310517_083000_4", "kept", &error));
    autosave_at(5);
    autosave_at(6);
    cr_assert_str_eq(folder_listing(), "autosave_20310517_083000_1.cairn autosave_20310517_083000_2.cairn "
                                       "autosave_20310517_083000_6.cairn autosave_copy.cairn kept.cairn ");
}

Test(autosave, a_dirty_mark_saves_after_a_quiet_time_or_at_last) {
    begin((cairn_storage_options){0});
    cairn_storage_mark_dirty(storage);
    cr_assert_eq(saves_in(4), 0);
    cairn_storage_mark_dirty(storage);
    cr_assert(saves_in(4) == 0 && saves_in(1) == 1 && saves_in(60) == 0);
    for (int second = 1; second <= 30; second++) {
        cairn_storage_mark_dirty(storage);
        cr_assert_eq(saves_in(1), second == 30);
    }
}

Test(autosave, a_dirty_game_whose_save_failed_is_tried_again_after_the_delay) {
    write_file(temp_path("saves"), "", 0);
    begin((cairn_storage_options){0});
    cairn_storage_mark_dirty(storage);
    cr_assert(saves_in(5) == 1 && heard.error.code == CAIRN_ERROR_IO);
    cr_assert_eq(run(NULL, "rm '%s'", temp_path("saves")), 0);
    cr_assert(saves_in(4) == 0 && saves_in(1) == 1 && heard.error.code == CAIRN_OK);
    cr_assert_eq(saves_in(60), 0);
}

Test(autosave, nothing_is_captured_or_restored_until_the_game_is_safe) {
    begin((cairn_storage_options){0});
    cairn_storage_set_safe(storage, false);
    cr_assert_eq(saves_in(1000), 0);
    cairn_storage_set_safe(storage, true);
    cr_assert_eq(saves_in(1), 1);

    cairn_storage_set_safe(storage, false);
    cairn_storage_request_save(storage, "slot");
    cr_assert(saves_in(10) == 0 && play_to(cairn, &game, 2));
    cairn_storage_set_safe(storage, true);
    cr_assert(saves_in(1) == 1 && play_to(cairn, &game, 3));

    cairn_storage_set_safe(storage, false);
    cairn_storage_request_load(storage, "slot");
    cr_assert(saves_in(10) == 0 && turn_of(&game) == 3);
    cairn_storage_set_safe(storage, true);
    cr_assert(saves_in(1) == 1 && turn_of(&game) == 2);
}

Test(autosave, shutdown_finishes_the_queue_and_saves_on_exit_if_asked) {
    begin((cairn_storage_options){0});
    cairn_storage_request_save(storage, "queued");
    ASSERT_OK(cairn_storage_shutdown(storage, &error));
    cr_assert_str_eq(folder_listing(), "queued.cairn ");
    begin((cairn_storage_options){.save_on_exit = true});
    cairn_storage_request_load(storage, "absent");
    ASSERT_FAILS(cairn_storage_shutdown(storage, &error), CAIRN_ERROR_NOT_FOUND, "no slot \"absent\"");
    cr_assert_str_eq(folder_listing(), "autosave_20310517_083000_2.cairn queued.cairn ");
}

static void (*held_task)(void *argument);
static void *held_argument;

static void hold_task(void *user, void (*task)(void *argument), void *argument) {
    (void)user;
    held_task = task;
    held_argument = argument;
}

Test(autosave, the_games_runner_does_the_writing_and_may_come_after_storage_is_gone) {
    begin((cairn_storage_options){.run_task = hold_task});
    cairn_storage_request_save(storage, "first");
    cr_assert(saves_in(3) == 0 && !cairn_storage_has(storage, "first"));
    cr_assert(cairn_storage_activity(storage) == CAIRN_ACTIVITY_WRITING &&
              cairn_storage_progress(storage) == 0);
    held_task(held_argument);
    cr_assert(cairn_storage_progress(storage) == 1 && heard.endings == 0 && saves_in(1) == 1);
    cairn_storage_request_save(storage, "second");
    cr_assert_eq(saves_in(1), 0);
    close_game();
    cr_assert_str_eq(folder_listing(), "first.cairn second.cairn ");
    held_task(held_argument);
}

Test(autosave, a_new_storage_takes_over_the_timers_the_ancestry_and_the_packages) {
    begin((cairn_storage_options){0});
    save_at(1, "before");
    cr_assert_eq(saves_in(290), 0);
    ASSERT_OK(cairn_capture(cairn, cairn_storage_packages(storage), ROOTS_OF(game),
                            &(cairn_save_options){.package = "cellar"}, &error));
    cairn_buffer state;
    ASSERT_OK(cairn_storage_get_state(storage, &state, &error));
    begin((cairn_storage_options){0});
    ASSERT_FAILS(cairn_storage_set_state(storage, state.data, state.size - 1, &error), CAIRN_ERROR_DAMAGED,
                 "cut short");
    ASSERT_OK(cairn_storage_set_state(storage, state.data, state.size, &error));
    cairn_buffer_free(&state);
    cr_assert(saves_in(9) == 0 && saves_in(1) == 1);
    cr_assert_str_eq(cairn_image_package(cairn_storage_packages(storage), 0), "cellar");
    cairn_slot_list list;
    ASSERT_OK(cairn_storage_list(storage, &list, &error));
    cr_assert_eq(list.slots[0]->details.game_time, 300);
    cr_assert_eq(cairn_slot_relation(list.slots[1], list.slots[0]), CAIRN_RELATION_ANCESTOR);
    cairn_slot_list_free(&list);
    cairn_storage_request_save(storage, NULL);
    ASSERT_FAILS(cairn_storage_get_state(storage, &state, &error), CAIRN_ERROR_CONFLICT, "not idle");
}

static void answer_at_once(void *module, const cairn_message *message) {
    if (cairn_message_is(message, CAIRN_TOPIC_COLLECT_STATES))
        cairn_bus_answer(module, message->request, message->module);
}

Test(autosave, a_title_screen_does_not_rotate_the_real_ones_away) {
    open_game((cairn_storage_options){0});
    autosave_at(1);
    for (int asked = 0; asked < 2; asked++) {
        Hero *nobody = NULL;
        cairn_bus *own = cairn_bus_create(cairn, &error);
        ASSERT_OK(cairn_bus_join(own, "hero", CAIRN_ROOT(Hero, nobody), asked ? answer_at_once : NULL, own,
                                 &error));
        const cairn_storage_options options = {
            .bus = own, .save_path = save_file(""), .synchronous = true, .save_on_exit = true};
        cairn_storage *title = cairn_storage_create(cairn, &options, &error);
        for (int i = 0; i < 5; i++)
            cairn_storage_update(title, 301);
        cairn_storage_request_autosave(title);
        ASSERT_FAILS(cairn_storage_flush(title, &error), CAIRN_ERROR_CANCELLED, "no game to autosave");
        cr_assert_eq(cairn_storage_shutdown(title, &error), !asked);
        cairn_storage_destroy(title);
        cairn_bus_destroy(own);
        cr_assert_str_eq(folder_listing(), "autosave_20310517_083000_1.cairn ");
    }
}
