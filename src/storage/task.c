#include "storage/task.h"

#include "base/memory.h"
#include "base/thread.h"

typedef enum task_state {
    PENDING,
    RUNNING,
    DONE
} task_state;

/* The starter and the runner each hold the task, since a game's runner may get to it after storage is gone.
 */
struct crn_task {
    cairn_allocator allocator;
    crn_work work;
    void *argument;
    bool has_thread;
    crn_thread thread;
    crn_monitor monitor; /* guards what follows */
    task_state state;
    int holders;
    double progress;
};

static void let_go(crn_task *task) {
    crn_monitor_enter(&task->monitor);
    const bool was_last = --task->holders == 0;
    crn_monitor_leave(&task->monitor);
    if (!was_last)
        return;
    const cairn_allocator allocator = task->allocator;
    crn_monitor_destroy(&task->monitor);
    crn_release(&allocator, task);
}

static void work_unless_begun(crn_task *task) {
    crn_monitor_enter(&task->monitor);
    if (task->state == PENDING) {
        task->state = RUNNING;
        crn_monitor_leave(&task->monitor);
        task->work(task->argument, task);
        crn_monitor_enter(&task->monitor);
        task->state = DONE;
        crn_monitor_notify(&task->monitor);
    }
    crn_monitor_leave(&task->monitor);
}

static void run(void *task) {
    work_unless_begun(task);
    let_go(task);
}

crn_task *crn_task_start(const crn_settings *settings, crn_work work, void *argument) {
    const cairn_storage_options *options = &settings->options;
    const cairn_allocator *allocator = &settings->host.allocator;
    crn_task *task = crn_allocate(allocator, sizeof *task);
    if (!task)
        return NULL;
    *task = (crn_task){.allocator = *allocator,
                       .work = work,
                       .argument = argument,
                       .has_thread = !options->run_task,
                       .holders = 2};
    if (crn_monitor_init(&task->monitor)) {
        if (options->run_task)
            options->run_task(options->user, run, task);
        if (options->run_task || crn_thread_start(&task->thread, run, task))
            return task;
        crn_monitor_destroy(&task->monitor);
    }
    crn_release(allocator, task);
    return NULL;
}

bool crn_task_is_done(crn_task *task) {
    crn_monitor_enter(&task->monitor);
    const bool done = task->state == DONE;
    crn_monitor_leave(&task->monitor);
    return done;
}

void crn_task_finish(crn_task *task) {
    work_unless_begun(task);
    crn_monitor_enter(&task->monitor);
    while (task->state != DONE)
        crn_monitor_wait(&task->monitor);
    crn_monitor_leave(&task->monitor);
    if (task->has_thread)
        crn_thread_join(&task->thread);
    let_go(task);
}

void crn_task_set_progress(crn_task *task, double fraction) {
    if (!task)
        return;
    crn_monitor_enter(&task->monitor);
    task->progress = fraction;
    crn_monitor_leave(&task->monitor);
}

double crn_task_progress(crn_task *task) {
    if (!task)
        return 0;
    crn_monitor_enter(&task->monitor);
    const double fraction = task->state == DONE ? 1 : task->progress;
    crn_monitor_leave(&task->monitor);
    return fraction;
}
