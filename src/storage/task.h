/* One piece of work away from the game's thread, on a thread of its own or on the game's task runner. */
#ifndef CRN_STORAGE_TASK_H
#define CRN_STORAGE_TASK_H

#include "storage/settings.h"

typedef struct crn_task crn_task;

/* `task` is NULL when the work is run directly. */
typedef void (*crn_work)(void *argument, crn_task *task);

/* Returns NULL if the system has no memory or thread to spare; the work has then not been run. */
crn_task *crn_task_start(const crn_settings *settings, crn_work work, void *argument);

bool crn_task_is_done(crn_task *task);
/* Returns once the work is done, doing it here if nobody has begun, and frees the task. */
void crn_task_finish(crn_task *task);

/* Both take NULL. Any thread. */
void crn_task_set_progress(crn_task *task, double fraction);
double crn_task_progress(crn_task *task);

#endif
