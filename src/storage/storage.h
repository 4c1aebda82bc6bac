/* The storage module's state. A request goes through the queue in requests.c, then through collect.c and the
 * write job, or through the read job and restore.c. In a browser a save then waits in commits.c. */
#ifndef CRN_STORAGE_STORAGE_H
#define CRN_STORAGE_STORAGE_H

#include "storage/ancestry.h"
#include "storage/jobs.h"
#include "storage/roster.h"

typedef enum crn_request_kind {
    CRN_REQUEST_SAVE,
    CRN_REQUEST_AUTOSAVE,
    CRN_REQUEST_LOAD,
    CRN_REQUEST_UPLOAD /* never queued: it only waits for its commit */
} crn_request_kind;

typedef struct crn_request {
    struct crn_request *next;
    uint64_t number;
    crn_request_kind kind;
    crn_slot_name slot;
    const char *file; /* of a load: the one file to read, for a call that waits; or NULL */
    void *data;
    cairn_activity stage;
    const char *cancellation; /* why it must not go on, or NULL */
    bool is_in_batch;
    bool was_dirty;    /* the mark to put back if the save fails */
    crn_roster roster; /* of a save */
    double waited;     /* for its modules' answers */

    /* While it waits for a browser to commit it. */
    crn_ticket ticket;
    cairn_slot *written;
    bool has_returned_true;
} crn_request;

/* In the seconds that cairn_storage_update is given. */
typedef struct crn_timers {
    double game_time;
    double since_save;
    bool is_dirty;
    double since_first_mark;
    double since_last_mark;
} crn_timers;

static inline void crn_mark_dirty(crn_timers *timers) {
    timers->since_first_mark = timers->is_dirty ? timers->since_first_mark : 0;
    timers->since_last_mark = 0;
    timers->is_dirty = true;
}

/* The slot that the game last loaded or saved, as it was then. */
typedef struct crn_watch {
    crn_slot_name slot; /* empty if there is none */
    crn_stretch tip;
    bool is_gone;
    double since_look;
} crn_watch;

struct cairn_storage {
    crn_settings settings;
    cairn_context *context;
    cairn_bus *bus;           /* the game's, or else one of its own */
    crn_buffer subscriptions; /* that it must end */
    cairn_image *packages;
    crn_ancestry ancestry;
    crn_timers timers;
    double autosave_interval;
    crn_watch watch;
    unsigned batches; /* how many groups of writes have begun and not ended */
    bool is_safe;
    bool is_closing;
    unsigned callbacks; /* how many calls that may run the game's callbacks are on the stack */

    crn_request *first; /* the one in progress */
    crn_request *last;
    uint64_t last_number;
    cairn_error error; /* of the first request; the job has its own */
    crn_job job;
    crn_worker *worker;  /* NULL unless the worker has the job */
    crn_history history; /* the worker's while it has a job */

    crn_request *committing; /* those that are written, and that a browser has yet to commit */
    crn_ticket change;       /* the same for a change that was no request, such as a deletion */
    void (*take_uploads)(cairn_storage *storage); /* NULL until one is asked for, so that few games link it */
};

static inline bool crn_is_committing(const cairn_storage *storage) {
    return storage->committing || storage->change;
}

static inline bool crn_is_idle(const cairn_storage *storage) {
    return !storage->first && !crn_is_committing(storage);
}

/* messages.c */
cairn_message crn_message_about(const crn_request *request, const char *topic);
void crn_send(cairn_storage *storage, const cairn_message *message);
/* Sends a request's last message: that it is complete, or with a NULL `info` that it failed. */
void crn_announce(cairn_storage *storage, const crn_request *request, const cairn_slot *info,
                  const cairn_error *error);
/* Sends one of the three topics of a load to each module. */
void crn_tell_modules(cairn_storage *storage, const crn_request *request, const crn_roster *roster,
                      const cairn_slot *info, const char *topic);
/* The same for CAIRN_TOPIC_VALIDATE_STATE, up to the first that refuses. */
bool crn_ask_modules(cairn_storage *storage, const crn_request *request, const crn_roster *roster,
                     const cairn_slot *info, cairn_error *error);
void crn_log(const cairn_storage *storage, const char *format, ...) CAIRN_I_PRINTF(2, 3);
void crn_storage_warn(cairn_storage *storage, const cairn_error *warning);
/* Tells the player of a slot's conflicts, if it has any. */
void crn_warn_of_conflicts(cairn_storage *storage, const cairn_slot *slot);
/* These nest, and the game hears only of the outermost. */
void crn_begin_batch(cairn_storage *storage);
void crn_end_batch(cairn_storage *storage);
/* Fails inside a callback. */
bool crn_check_not_nested(const cairn_storage *storage, cairn_error *error);

/* requests.c */
void crn_on_request(void *storage, const cairn_message *message);
/* Returns with the job done, if the worker has it. Its result is still sent by the next update. */
void crn_wait_for_worker(cairn_storage *storage);
/* Has all requests fail when their turn comes, unless they are being written. `reason` is static. */
void crn_cancel_requests(cairn_storage *storage, const char *reason);
void crn_end_requests(cairn_storage *storage);

/* commits.c */
void crn_free_request(cairn_storage *storage, crn_request *request);
/* Takes over a request that is in no queue, and the metadata of what its job wrote. */
void crn_await_commit(cairn_storage *storage, crn_request *request, crn_job *job);
/* Has a warning given if that change fails. */
void crn_follow_change(cairn_storage *storage, crn_ticket ticket);
/* Ends the requests that the browser has answered. The first error goes to `outcome`, unless that has one. */
void crn_hear_of_commits(cairn_storage *storage, cairn_error *outcome);

/* rewrite.c. Writes the save at `path` to the slot that the job names. The caller closes the job's file. */
bool crn_rewrite_file(cairn_storage *storage, const char *path, crn_job *job, cairn_error *error);

/* collect.c. Each works on the first request, and fails it by setting the storage's error. */
void crn_on_answer(void *user, const cairn_message *message);
void crn_collect_begin(cairn_storage *storage);
/* Whether every module has answered. If some have not and time is up, the error names them. */
bool crn_collect_is_complete(cairn_storage *storage, bool time_is_up);
/* Leaves the snapshot in the job. */
bool crn_collect_capture(cairn_storage *storage);

/* restore.c. Loads the job's file, or else reads the slot, and leaves the metadata in the job. */
bool crn_restore_slot(cairn_storage *storage);
/* Reads what a load of the slot would take, or just `file` if that is set, and checks it as far as can be
 * done without loading. If that is a backup, `warning` says why. On success the caller closes `opened`. */
bool crn_find_loadable(cairn_storage *storage, const crn_slot_name *slot, const char *file,
                       crn_opened *opened, cairn_error *warning, cairn_error *error);

/* watch.c. Watches a slot that now holds the save with that ancestry. */
void crn_watch_slot(cairn_storage *storage, const crn_slot_name *slot, const char *ancestry);
/* Watches it with whatever it holds, or nothing if that cannot be read. */
void crn_watch_slot_as_it_is(cairn_storage *storage, crn_slot_name slot);
void crn_watch_update(cairn_storage *storage, double seconds);

#endif
