/* The part of a save or a load that needs nothing of the game, and so can run on the worker. */
#ifndef CRN_STORAGE_JOBS_H
#define CRN_STORAGE_JOBS_H

#include "storage/backups.h"
#include "storage/reading.h"
#include "storage/worker.h"

/* While a task runs, all of this is the worker's. */
typedef struct crn_job {
    const crn_settings *settings;
    crn_good_files *good_files;
    crn_slot_name slot;
    crn_opened file;
    cairn_error error;
    cairn_error warning; /* about tidying up after a save that succeeded */
} crn_job;

/* The argument of both functions is a crn_job.
 *
 * Writes `file` to the slot. It picks the sequence, and the name if this is an autosave, and completes
 * `file.info` with them. */
void crn_write_job(void *argument, crn_worker *worker);

/* Fills `file` if the slot is a sound one that storage wrote. For any other it leaves `file` empty and
 * reports nothing: those may need the game's types or warnings, so the game's thread reads them itself. */
void crn_read_job(void *argument, crn_worker *worker);

#endif
