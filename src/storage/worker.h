/* One piece of work away from the game's thread, on a thread of its own or on the game's task runner. */
#ifndef CRN_STORAGE_WORKER_H
#define CRN_STORAGE_WORKER_H

#include "storage/settings.h"

typedef struct crn_worker crn_worker;

/* `task` is NULL when the work is run directly. */
typedef void (*crn_work)(void *argument, crn_worker *worker);

/* Returns NULL if the system has no memory or thread to spare; the work has then not been run. */
crn_worker *crn_worker_start(const crn_settings *settings, crn_work work, void *argument);

bool crn_worker_is_done(crn_worker *worker);
/* Returns once the work is done, doing it here if nobody has begun, and frees the task. */
void crn_worker_finish(crn_worker *worker);

/* Both take NULL. Any thread. */
void crn_worker_set_progress(crn_worker *worker, double fraction);
double crn_worker_progress(crn_worker *worker);

#endif
