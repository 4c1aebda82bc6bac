/* The part of a save or a load that needs nothing of the game, and so can run on the worker. */
#ifndef CRN_STORAGE_JOBS_H
#define CRN_STORAGE_JOBS_H

#include "storage/backups.h"
#include "storage/reading.h"
#include "storage/worker.h"

/* While a task runs, all of this is the worker's. */
typedef struct crn_job {
    const crn_settings *settings;
    crn_history *history;
    crn_slot_name slot;
    crn_opened file;
    /* `file` is an earlier save, written again to settle a conflict or restore a backup. Its types may not be
     * this build's, so nothing is judged old by them and deleted. */
    bool is_rewrite;
    bool used_backup;     /* in place of the slot's own file, and `warning` says why */
    bool knows_conflicts; /* of the file that was read first */
    crn_ticket ticket;    /* of what was written */
    cairn_error error;
    cairn_error warning; /* about tidying up after a save that succeeded */
} crn_job;

/* The argument of both functions is a crn_job.
 *
 * Writes `file` to the slot. It picks the sequence, and the name if this is an autosave, and completes
 * `file.info` with them and with its conflicts. */
void crn_write_job(void *argument, crn_worker *worker);

/* Fills `file` if the slot is a sound one that storage wrote. For any other it leaves `file` empty and
 * reports only that it is busy: those may need the game's types or warnings, so the game's thread reads them
 * itself. */
void crn_read_job(void *argument, crn_worker *worker);

/* Gives `file.info` the slot's conflicts, and `slot` its spelling in the folder. A save or a load has
 * succeeded whatever comes of this. */
void crn_note_conflicts(crn_job *job);

#endif
