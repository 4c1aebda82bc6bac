/* The queue of saves and loads, and the timers that add autosaves to it. Only the first request is ever in
 * progress, and only `finish` takes one off the queue, which is why each ends in exactly one message. */
#include <math.h>

#include "base/error.h"
#include "storage/storage.h"

/* A game that never goes quiet is still saved after this many delays. */
#define MOST_DIRTY_DELAYS 6
/* Ends the recursion of a handler that keeps retrying a request that cannot be queued. */
#define DEEPEST_CALLBACKS 8

typedef enum pace {
    IN_THE_BACKGROUND, /* do what needs no waiting */
    RIGHT_NOW          /* wait for the worker, take the game as safe, and give silent modules no time */
} pace;

/* Sets `error`, which need not be clear, and announces a failure itself. */
static uint64_t enqueue_request(cairn_storage *storage, crn_request_kind kind, const char *slot, void *data,
                                cairn_error *error) {
    const cairn_allocator *allocator = &storage->settings.host.allocator;
    crn_request made = {
        .number = ++storage->last_number, .kind = kind, .data = data, .stage = CAIRN_ACTIVITY_WAITING};
    const bool is_valid =
        crn_slot_name_of(&made.slot, slot, crn_error_clear(error)) &&
        (!storage->is_closing || crn_fail(error, CAIRN_ERROR_CANCELLED, "storage is being destroyed")) &&
        (kind == CRN_REQUEST_LOAD || crn_roster_take(&made.roster, storage->bus, allocator, error));
    crn_request *request = is_valid ? crn_allocate(allocator, sizeof *request) : NULL;
    if (!request) {
        (void)crn_fail_memory(error); /* unless there is an error already */
        crn_roster_free(&made.roster, allocator);
        if (storage->callbacks >= DEEPEST_CALLBACKS)
            return 0;
        crn_announce(storage, &made, NULL, error);
        return made.number;
    }
    *request = made;
    *(storage->last ? &storage->last->next : &storage->first) = request;
    storage->last = request;
    return made.number;
}

/* Ends the first request. Its error goes to `outcome` too, unless that has one already. */
static void finish(cairn_storage *storage, pace speed, cairn_error *outcome) {
    crn_request *request = storage->first;
    crn_job job = storage->job;
    const cairn_error error = storage->error.code != CAIRN_OK ? storage->error : job.error;
    const bool is_complete = error.code == CAIRN_OK || job.error.code == CAIRN_ERROR_NOT_DURABLE;
    storage->first = request->next;
    storage->last = request->next ? storage->last : NULL;
    storage->job = (crn_job){0};
    crn_error_clear(&storage->error);
    if (error.code != CAIRN_OK && request->was_dirty)
        cairn_storage_mark_dirty(storage);
    if (outcome->code == CAIRN_OK)
        *outcome = error;
    if (request->is_in_batch)
        crn_end_batch(storage);
    crn_storage_warn(storage, &job.warning);
    if (is_complete && !request->file)
        crn_warn_of_conflicts(storage, job.file.info);
    /* A cancelled one is of a slot that has been deleted, or of a game that has ended. */
    if (is_complete && request->kind == CRN_REQUEST_SAVE && !request->cancellation)
        crn_watch_slot(storage, &job.slot, job.file.info->ancestry);
    const bool used_backup = is_complete && job.used_backup;
    if (is_complete && job.ticket) {
        request->has_returned_true = speed == RIGHT_NOW;
        crn_await_commit(storage, request, &job);
    } else {
        crn_announce(storage, request, is_complete ? job.file.info : NULL,
                     used_backup ? &job.warning : &error);
        crn_free_request(storage, request);
    }
    crn_opened_close(&job.file);
}

static void restart_timers(cairn_storage *storage, crn_request *request) {
    request->was_dirty |= storage->timers.is_dirty;
    storage->timers = (crn_timers){.game_time = storage->timers.game_time};
}

/* Returns whether the worker has taken it. */
static bool offer_job(cairn_storage *storage, crn_work work, pace speed) {
    if (speed == IN_THE_BACKGROUND && !storage->settings.options.synchronous)
        storage->worker = crn_worker_start(&storage->settings, work, &storage->job);
    return storage->worker != NULL;
}

void crn_wait_for_worker(cairn_storage *storage) {
    if (storage->worker)
        crn_worker_finish(storage->worker);
    storage->worker = NULL;
}

static bool job_is_done(cairn_storage *storage, pace speed) {
    if (storage->worker && speed == IN_THE_BACKGROUND && !crn_worker_is_done(storage->worker))
        return false;
    crn_wait_for_worker(storage);
    return true;
}

static void prepare_job(cairn_storage *storage) {
    storage->job =
        (crn_job){.settings = &storage->settings, .history = &storage->history, .slot = storage->first->slot};
}

static bool may_touch_game(const cairn_storage *storage, pace speed) {
    return storage->is_safe || speed == RIGHT_NOW;
}

static bool is_cancelled(cairn_storage *storage) {
    const char *reason = storage->first->cancellation;
    if (reason)
        crn_error_set(&storage->error, CAIRN_ERROR_CANCELLED, "%s", reason);
    return reason != NULL;
}

/* These two take the first request as far as it can go, and return whether it has ended. */
static bool advance_save(cairn_storage *storage, pace speed) {
    crn_request *request = storage->first;
    if (request->stage == CAIRN_ACTIVITY_WRITING)
        return job_is_done(storage, speed);
    if (request->stage == CAIRN_ACTIVITY_WAITING && !is_cancelled(storage)) {
        if (!may_touch_game(storage, speed))
            return false;
        crn_collect_begin(storage);
    }
    const bool time_is_up =
        speed == RIGHT_NOW || request->waited >= storage->settings.options.collect_timeout;
    if (is_cancelled(storage) || !crn_collect_is_complete(storage, time_is_up) ||
        !may_touch_game(storage, speed))
        return storage->error.code != CAIRN_OK;
    prepare_job(storage);
    restart_timers(storage, request);
    request->stage = CAIRN_ACTIVITY_WRITING;
    if (!crn_collect_capture(storage))
        return true;
    request->is_in_batch = true;
    crn_begin_batch(storage);
    if (offer_job(storage, crn_write_job, speed))
        return false;
    crn_write_job(&storage->job, NULL);
    return true;
}

static bool advance_load(cairn_storage *storage, pace speed) {
    if (storage->first->stage == CAIRN_ACTIVITY_WAITING && !is_cancelled(storage)) {
        storage->first->stage = CAIRN_ACTIVITY_READING;
        prepare_job(storage);
        if (offer_job(storage, crn_read_job, speed))
            return false;
    }
    if (!job_is_done(storage, speed) || !may_touch_game(storage, speed))
        return false;
    if (!is_cancelled(storage) && storage->job.error.code == CAIRN_OK)
        (void)crn_restore_slot(storage);
    return true;
}

/* Works on the requests up to `last_number`, so that a handler that asks again cannot keep it going. */
static void advance_requests(cairn_storage *storage, uint64_t last_number, pace speed, cairn_error *outcome) {
    storage->callbacks++;
    while (storage->first && storage->first->number <= last_number &&
           (speed == RIGHT_NOW || !storage->committing) &&
           (storage->first->kind == CRN_REQUEST_LOAD ? advance_load : advance_save)(storage, speed))
        finish(storage, speed, outcome);
    storage->callbacks--;
}

void crn_cancel_requests(cairn_storage *storage, const char *reason) {
    for (crn_request *request = storage->first; request; request = request->next)
        request->cancellation = reason;
}

void crn_end_requests(cairn_storage *storage) {
    cairn_error announced;
    storage->is_closing = true;
    crn_cancel_requests(storage, "storage was destroyed first");
    advance_requests(storage, storage->last_number, RIGHT_NOW, crn_error_clear(&announced));
    crn_hear_of_commits(storage, &announced);
}

/* ---- Now ---- */

static bool run_now(cairn_storage *storage, crn_request_kind kind, const char *slot, const char *file,
                    cairn_error *error) {
    cairn_error spare;
    cairn_error earlier;
    error = crn_error_begin(error, &spare);
    if (!crn_check_not_nested(storage, error))
        return false;
    crn_hear_of_commits(storage, crn_error_clear(&earlier));
    const uint64_t number = enqueue_request(storage, kind, slot, NULL, error);
    if (error->code != CAIRN_OK)
        return false;
    storage->last->file = file;
    advance_requests(storage, number - 1, RIGHT_NOW, crn_error_clear(&earlier));
    advance_requests(storage, number, RIGHT_NOW, error);
    return error->code == CAIRN_OK;
}

bool cairn_storage_save(cairn_storage *storage, const char *slot, cairn_error *error) {
    return run_now(storage, CRN_REQUEST_SAVE, slot, NULL, error);
}

bool cairn_storage_load(cairn_storage *storage, const char *slot, cairn_error *error) {
    return run_now(storage, CRN_REQUEST_LOAD, slot, NULL, error);
}

bool cairn_storage_load_file(cairn_storage *storage, const cairn_slot *file, cairn_error *error) {
    return run_now(storage, CRN_REQUEST_LOAD, file->name[0] ? file->name : NULL, file->path, error);
}

bool cairn_storage_flush(cairn_storage *storage, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    if (!crn_check_not_nested(storage, error))
        return false;
    crn_hear_of_commits(storage, error);
    advance_requests(storage, storage->last_number, RIGHT_NOW, error);
    return error->code == CAIRN_OK;
}

bool cairn_storage_shutdown(cairn_storage *storage, cairn_error *error) {
    const bool flushed = cairn_storage_flush(storage, error);
    const bool saved = !storage->settings.options.save_on_exit || crn_bus_is_empty(storage->bus) ||
                       run_now(storage, CRN_REQUEST_AUTOSAVE, "autosave", NULL, flushed ? error : NULL);
    return flushed && saved;
}

/* ---- From frame to frame ---- */

static uint64_t request_later(cairn_storage *storage, crn_request_kind kind, const char *slot, void *data) {
    cairn_error announced;
    return enqueue_request(storage, kind, slot, data, &announced);
}

void crn_on_request(void *storage, const cairn_message *message) {
    const bool is_load = cairn_message_is(message, CAIRN_TOPIC_REQUEST_LOAD);
    (void)request_later(storage, is_load ? CRN_REQUEST_LOAD : CRN_REQUEST_SAVE, message->slot, message->data);
}

uint64_t cairn_storage_request_save(cairn_storage *storage, const char *slot) {
    return request_later(storage, CRN_REQUEST_SAVE, slot, NULL);
}

uint64_t cairn_storage_request_load(cairn_storage *storage, const char *slot) {
    return request_later(storage, CRN_REQUEST_LOAD, slot, NULL);
}

uint64_t cairn_storage_request_autosave(cairn_storage *storage) {
    return request_later(storage, CRN_REQUEST_AUTOSAVE, "autosave", NULL);
}

void cairn_storage_set_safe(cairn_storage *storage, bool safe) {
    storage->is_safe = safe;
}

bool cairn_storage_set_autosave_interval(cairn_storage *storage, double seconds, cairn_error *error) {
    cairn_error spare;
    if (!crn_check_autosave_interval(seconds, crn_error_begin(error, &spare)))
        return false;
    storage->autosave_interval = seconds != 0 ? seconds : CRN_DEFAULT_AUTOSAVE_INTERVAL;
    return true;
}

void cairn_storage_mark_dirty(cairn_storage *storage) {
    crn_mark_dirty(&storage->timers);
}

static bool autosave_is_due(const cairn_storage *storage) {
    const crn_timers *timers = &storage->timers;
    const cairn_storage_options *options = &storage->settings.options;
    if (storage->autosave_interval > 0 && timers->since_save >= storage->autosave_interval)
        return true;
    return timers->is_dirty && (timers->since_last_mark >= options->dirty_delay ||
                                timers->since_first_mark >= MOST_DIRTY_DELAYS * options->dirty_delay);
}

static void start_autosave(cairn_storage *storage) {
    const bool was_dirty = storage->timers.is_dirty;
    /* Before the request, so that one that fails is tried again after a delay and not at every frame. */
    storage->timers = (crn_timers){.game_time = storage->timers.game_time};
    if (crn_bus_is_empty(storage->bus))
        return;
    const uint64_t number = cairn_storage_request_autosave(storage);
    if (storage->first && storage->first->number == number)
        storage->first->was_dirty = was_dirty;
    else if (was_dirty)
        cairn_storage_mark_dirty(storage);
}

void cairn_storage_update(cairn_storage *storage, double seconds) {
    if (storage->callbacks)
        return;
    crn_timers *timers = &storage->timers;
    seconds = seconds > 0 && seconds < HUGE_VAL ? seconds : 0;
    timers->game_time += seconds;
    timers->since_save += seconds;
    timers->since_first_mark += seconds;
    timers->since_last_mark += seconds;
    if (storage->first && storage->first->stage == CAIRN_ACTIVITY_COLLECTING)
        storage->first->waited += seconds;
    cairn_error announced;
    crn_hear_of_commits(storage, crn_error_clear(&announced));
    crn_watch_update(storage, seconds);
    if (storage->take_uploads && crn_is_idle(storage))
        storage->take_uploads(storage);
    if (!storage->first && storage->is_safe && autosave_is_due(storage))
        start_autosave(storage);
    advance_requests(storage, storage->last_number, IN_THE_BACKGROUND, crn_error_clear(&announced));
}

cairn_activity cairn_storage_activity(const cairn_storage *storage) {
    if (crn_is_committing(storage))
        return CAIRN_ACTIVITY_WRITING;
    return storage->first ? storage->first->stage : CAIRN_ACTIVITY_IDLE;
}

double cairn_storage_progress(const cairn_storage *storage) {
    const cairn_activity activity = cairn_storage_activity(storage);
    if (storage->worker)
        return crn_worker_progress(storage->worker);
    return activity == CAIRN_ACTIVITY_WAITING || activity == CAIRN_ACTIVITY_COLLECTING ? 0 : 1;
}
