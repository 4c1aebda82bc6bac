#include "storage/worker.h"

#include "base/memory.h"
#include "base/thread.h"

typedef enum task_state {
    WORK_PENDING,
    RUNNING,
    WORK_DONE
} task_state;

/* The starter and the runner each hold the task, since a game's runner may get to it after storage is gone.
 */
struct crn_worker {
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

static void let_go(crn_worker *worker) {
    crn_monitor_enter(&worker->monitor);
    const bool was_last = --worker->holders == 0;
    crn_monitor_leave(&worker->monitor);
    if (!was_last)
        return;
    const cairn_allocator allocator = worker->allocator;
    crn_monitor_destroy(&worker->monitor);
    crn_release(&allocator, worker);
}

static void work_unless_begun(crn_worker *worker) {
    crn_monitor_enter(&worker->monitor);
    if (worker->state == WORK_PENDING) {
        worker->state = RUNNING;
        crn_monitor_leave(&worker->monitor);
        worker->work(worker->argument, worker);
        crn_monitor_enter(&worker->monitor);
        worker->state = WORK_DONE;
        crn_monitor_notify(&worker->monitor);
    }
    crn_monitor_leave(&worker->monitor);
}

static void run_work(void *worker) {
    work_unless_begun(worker);
    let_go(worker);
}

crn_worker *crn_worker_start(const crn_settings *settings, crn_work work, void *argument) {
    const cairn_storage_options *options = &settings->options;
    const cairn_allocator *allocator = &settings->host.allocator;
    crn_worker *worker = crn_allocate(allocator, sizeof *worker);
    if (!worker)
        return NULL;
    *worker = (crn_worker){.allocator = *allocator,
                           .work = work,
                           .argument = argument,
                           .has_thread = !options->run_task,
                           .holders = 2};
    if (crn_monitor_init(&worker->monitor)) {
        if (options->run_task)
            options->run_task(options->user, run_work, worker);
        if (options->run_task || crn_thread_start(&worker->thread, run_work, worker))
            return worker;
        crn_monitor_destroy(&worker->monitor);
    }
    crn_release(allocator, worker);
    return NULL;
}

bool crn_worker_is_done(crn_worker *worker) {
    crn_monitor_enter(&worker->monitor);
    const bool done = worker->state == WORK_DONE;
    crn_monitor_leave(&worker->monitor);
    return done;
}

void crn_worker_finish(crn_worker *worker) {
    work_unless_begun(worker);
    crn_monitor_enter(&worker->monitor);
    while (worker->state != WORK_DONE)
        crn_monitor_wait(&worker->monitor);
    crn_monitor_leave(&worker->monitor);
    if (worker->has_thread)
        crn_thread_join(&worker->thread);
    let_go(worker);
}

void crn_worker_set_progress(crn_worker *worker, double fraction) {
    if (!worker)
        return;
    crn_monitor_enter(&worker->monitor);
    worker->progress = fraction;
    crn_monitor_leave(&worker->monitor);
}

double crn_worker_progress(crn_worker *worker) {
    if (!worker)
        return 0;
    crn_monitor_enter(&worker->monitor);
    const double fraction = worker->state == WORK_DONE ? 1 : worker->progress;
    crn_monitor_leave(&worker->monitor);
    return fraction;
}
