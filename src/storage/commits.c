/* In a browser, a change to the folder is in memory at once and in the store a little later. A request that
 * has made one waits here for its message. Elsewhere nothing ever does. */
#include "base/error.h"
#include "storage/storage.h"

void crn_free_request(cairn_storage *storage, crn_request *request) {
    cairn_slot_free(request->written);
    crn_roster_free(&request->roster, &storage->settings.host.allocator);
    crn_release(&storage->settings.host.allocator, request);
}

void crn_await_commit(cairn_storage *storage, crn_request *request, crn_job *job) {
    request->next = NULL;
    request->ticket = job->ticket;
    request->written = job->file.info;
    job->file.info = NULL;
    crn_request **end = &storage->committing;
    while (*end)
        end = &(*end)->next;
    *end = request;
}

static void warn_of_undoing(cairn_storage *storage, const char *path, const cairn_error *cause) {
    cairn_error warning;
    crn_error_set(crn_error_clear(&warning), cause->code, "a change was not kept: %s", cause->reason);
    crn_error_in_file(&warning, path);
    crn_storage_warn(storage, &warning);
}

static void hear_of_change(cairn_storage *storage) {
    cairn_error error;
    const cairn_commit commit = crn_store_commit(storage->change, crn_error_clear(&error));
    if (commit != CAIRN_COMMIT_PENDING)
        storage->change = 0;
    if (commit == CAIRN_COMMIT_FAILED) {
        crn_watch_slot_as_it_is(storage, storage->watch.slot);
        warn_of_undoing(storage, storage->settings.save_path, &error);
    }
}

/* One ticket is enough, since a change that is still pending takes all later ones with it if it fails. */
void crn_follow_change(cairn_storage *storage, crn_ticket ticket) {
    if (!ticket)
        return;
    hear_of_change(storage);
    storage->change = ticket;
}

static void end_in_failure(cairn_storage *storage, const crn_request *request, cairn_error *error) {
    crn_error_in_file(error, request->written->path);
    if (request->was_dirty)
        crn_mark_dirty(&storage->timers);
    if (error->code != CAIRN_ERROR_NOT_DURABLE) {
        crn_watch_slot_as_it_is(storage, storage->watch.slot);
        if (request->has_returned_true)
            warn_of_undoing(storage, request->written->path, error);
    }
    crn_announce(storage, request, NULL, error);
}

void crn_hear_of_commits(cairn_storage *storage, cairn_error *outcome) {
    storage->callbacks++;
    while (storage->committing) {
        crn_request *request = storage->committing;
        cairn_error error;
        if (crn_store_commit(request->ticket, crn_error_clear(&error)) == CAIRN_COMMIT_PENDING) {
            if (!storage->is_closing)
                break;
            crn_error_set(&error, CAIRN_ERROR_NOT_DURABLE,
                          "storage was destroyed before the browser had answered; the save may yet be kept");
        }
        storage->committing = request->next;
        if (error.code == CAIRN_OK)
            crn_announce(storage, request, request->written, &error);
        else
            end_in_failure(storage, request, &error);
        if (outcome->code == CAIRN_OK)
            *outcome = error;
        crn_free_request(storage, request);
    }
    if (storage->change)
        hear_of_change(storage);
    storage->callbacks--;
}
