/* Background saves and loads, for ThreadSanitizer. */
#include "base/thread.h"
#include "plain.h"

#define FOLDER "storage_threads.saves"

static _Thread_local bool is_game_thread;

/* A file layer that holds the worker at its first write, and counts what the game's thread does. */
static struct {
    crn_monitor monitor;
    bool is_closed;
    bool worker_is_held;
    int calls_on_game_thread;
} gate;

static int gated_write(void *user, cairn_file *file, const uint8_t *bytes, size_t size, size_t *moved) {
    crn_monitor_enter(&gate.monitor);
    while (gate.is_closed) {
        gate.worker_is_held = true;
        crn_monitor_notify(&gate.monitor);
        crn_monitor_wait(&gate.monitor);
    }
    crn_monitor_leave(&gate.monitor);
    return cairn_system_files()->write(user, file, bytes, size, moved);
}

static int counted_open(void *user, const char *path, cairn_open_mode mode, cairn_file **file) {
    if (is_game_thread)
        gate.calls_on_game_thread++;
    return cairn_system_files()->open(user, path, mode, file);
}

static void set_gate(bool is_closed) {
    crn_monitor_enter(&gate.monitor);
    gate.is_closed = is_closed;
    gate.worker_is_held = false;
    crn_monitor_notify(&gate.monitor);
    crn_monitor_leave(&gate.monitor);
}

static void wait_until_held(void) {
    crn_monitor_enter(&gate.monitor);
    while (!gate.worker_is_held)
        crn_monitor_wait(&gate.monitor);
    crn_monitor_leave(&gate.monitor);
}

typedef struct player {
    cairn_context *cairn;
    cairn_storage *storage;
    small_game game;
    char endings[64]; /* S and L for complete, s and l for failed */
    crn_thread runner;
} player;

static void note_ending(void *user, const cairn_message *message) {
    player *self = user;
    const char *const topics[] = {CAIRN_TOPIC_SAVE_COMPLETE, CAIRN_TOPIC_LOAD_COMPLETE,
                                  CAIRN_TOPIC_SAVE_FAILED, CAIRN_TOPIC_LOAD_FAILED};
    CHECK(is_game_thread);
    for (int i = 0; i < 4; i++)
        if (cairn_message_is(message, topics[i]))
            self->endings[strlen(self->endings)] = "SLsl"[i];
}

static void open_storage(player *self, cairn_storage_options options) {
    const cairn_root roots = ROOTS_OF(self->game);
    options.roots = roots;
    options.save_path = FOLDER;
    options.free_old = true;
    options.handler = note_ending;
    options.user = self;
    self->storage = cairn_storage_create(self->cairn, &options, NULL);
    CHECK(self->storage);
}

static void begin(player *self, cairn_storage_options options) {
    cairn_files files = *cairn_system_files();
    files.open = counted_open;
    files.write = gated_write;
    *self = (player){.cairn = cairn_context_create(&(cairn_context_options){.files = &files})};
    open_storage(self, options);
    delete_all_slots(self->storage);
    CHECK(play_to(self->cairn, &self->game, 1));
}

static void end(player *self) {
    delete_all_slots(self->storage);
    cairn_storage_destroy(self->storage);
    CHECK(cairn_free(self->cairn, ROOTS_OF(self->game), &error));
    cairn_context_destroy(self->cairn);
}

static void run_until_idle(player *self) {
    while (cairn_storage_activity(self->storage) != CAIRN_ACTIVITY_IDLE) {
        cairn_storage_update(self->storage, 0);
        const double progress = cairn_storage_progress(self->storage);
        CHECK(progress >= 0 && progress <= 1);
        cairn_system_files()->wait(NULL, 1);
    }
}

static void the_game_changes_while_its_snapshot_is_written(cairn_storage_options options) {
    player self;
    begin(&self, options);
    gate.calls_on_game_thread = 0;
    set_gate(true);
    cairn_storage_request_save(self.storage, "slot");
    cairn_storage_update(self.storage, 0);
    wait_until_held();
    cairn_storage_update(self.storage, 0);
    CHECK(cairn_storage_activity(self.storage) == CAIRN_ACTIVITY_WRITING && !self.endings[0]);
    CHECK(cairn_storage_progress(self.storage) < 1);
    set_gate(false);
    for (int turn = 2; !self.endings[0]; turn++) {
        CHECK(cairn_free(self.cairn, ROOTS_OF(self.game), &error) && play_to(self.cairn, &self.game, turn));
        CHECK(cairn_capture(self.cairn, cairn_storage_packages(self.storage), ROOTS_OF(self.game),
                            &(cairn_save_options){.package = "level"}, &error));
        cairn_storage_update(self.storage, 0);
    }
    cairn_storage_request_load(self.storage, "slot");
    run_until_idle(&self);
    CHECK(!strcmp(self.endings, "SL") && turn_of(&self.game) == 1);
    CHECK(!cairn_image_has(cairn_storage_packages(self.storage), "level"));
    CHECK(gate.calls_on_game_thread == 0);
    end(&self);
}

static void requests_made_during_a_save_follow_it_in_order(void) {
    player self;
    begin(&self, (cairn_storage_options){0});
    set_gate(true);
    cairn_storage_request_save(self.storage, "first");
    cairn_storage_update(self.storage, 0);
    wait_until_held();
    cairn_storage_request_save(self.storage, "second");
    cairn_storage_request_load(self.storage, "first");
    cairn_storage_request_load(self.storage, "absent");
    CHECK(play_to(self.cairn, &self.game, 2));
    CHECK(!cairn_storage_has(self.storage, "first"));
    set_gate(false);
    run_until_idle(&self);
    CHECK(!strcmp(self.endings, "SSLl") && turn_of(&self.game) == 1);
    CHECK(cairn_storage_load(self.storage, "second", &error) && turn_of(&self.game) == 2);
    end(&self);
}

static void destroying_finishes_the_write_and_cancels_the_rest(void) {
    player self;
    begin(&self, (cairn_storage_options){0});
    cairn_storage_request_save(self.storage, "written");
    cairn_storage_update(self.storage, 0);
    cairn_storage_request_save(self.storage, "queued");
    cairn_storage_request_load(self.storage, "written");
    CHECK(cairn_free(self.cairn, ROOTS_OF(self.game), &error));
    cairn_storage_destroy(self.storage);
    CHECK(!strcmp(self.endings, "Ssl"));
    open_storage(&self, (cairn_storage_options){0});
    CHECK(!cairn_storage_has(self.storage, "queued"));
    CHECK(cairn_storage_load(self.storage, "written", &error) && turn_of(&self.game) == 1);
    end(&self);
}

static void run_on_own_thread(void *user, void (*task)(void *argument), void *argument) {
    CHECK(crn_thread_start(&((player *)user)->runner, task, argument));
}

static void a_flush_and_the_games_runner_race_for_a_task(void) {
    player self;
    begin(&self, (cairn_storage_options){.run_task = run_on_own_thread, .format = CAIRN_FORMAT_BINARY});
    for (int turn = 0; turn < 20; turn++) {
        CHECK(play_to(self.cairn, &self.game, turn));
        cairn_storage_request_save(self.storage, "slot");
        cairn_storage_update(self.storage, 0);
        cairn_system_files()->wait(NULL, (uint32_t)turn % 2);
        CHECK(cairn_storage_flush(self.storage, &error));
        CHECK(cairn_storage_load(self.storage, "slot", &error) && turn_of(&self.game) == turn);
        crn_thread_join(&self.runner);
    }
    end(&self);
}

static void save_many_times(void *user) {
    player *self = user;
    is_game_thread = true;
    for (int turn = 0; turn < 10; turn++) {
        CHECK(play_to(self->cairn, &self->game, turn));
        cairn_storage_request_save(self->storage, "shared");
        cairn_storage_request_autosave(self->storage);
        cairn_storage_request_load(self->storage, "shared");
        run_until_idle(self);
        CHECK(turn_of(&self->game) >= 0);
    }
}

static void two_games_on_two_threads_share_a_folder(void) {
    player players[2];
    for (int i = 0; i < 2; i++) {
        players[i] = (player){.cairn = cairn_context_create(NULL)};
        open_storage(&players[i], (cairn_storage_options){0});
        CHECK(crn_thread_start(&players[i].runner, save_many_times, &players[i]));
    }
    for (int i = 0; i < 2; i++) {
        crn_thread_join(&players[i].runner);
        CHECK(strlen(players[i].endings) == 30 && !strpbrk(players[i].endings, "sl"));
    }
    cairn_slot_list list;
    CHECK(cairn_storage_list(players[0].storage, &list, &error));
    CHECK(list.count == 4 && list.slots[0]->sequence == 40);
    cairn_slot_list_free(&list);
    end(&players[0]);
    end(&players[1]);
}

int main(void) {
    is_game_thread = true;
    CHECK(crn_monitor_init(&gate.monitor));
    the_game_changes_while_its_snapshot_is_written((cairn_storage_options){.format = CAIRN_FORMAT_TEXT});
    the_game_changes_while_its_snapshot_is_written((cairn_storage_options){.format = CAIRN_FORMAT_BINARY});
#ifdef CAIRN_WITH_JANSSON
    the_game_changes_while_its_snapshot_is_written((cairn_storage_options){.format = CAIRN_FORMAT_JSON});
#endif
#if defined(CAIRN_WITH_ZSTD) && defined(CAIRN_WITH_SODIUM)
    static const uint8_t key[CAIRN_KEY_SIZE] = {1};
    the_game_changes_while_its_snapshot_is_written((cairn_storage_options){.compression = 1, .key = key});
#endif
    requests_made_during_a_save_follow_it_in_order();
    destroying_finishes_the_write_and_cancels_the_rest();
    a_flush_and_the_games_runner_race_for_a_task();
    two_games_on_two_threads_share_a_folder();
    crn_monitor_destroy(&gate.monitor);
    return 0;
}
