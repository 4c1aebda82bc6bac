/* Threads over pthreads and Win32, since <threads.h> is missing on mingw and macOS. */
#ifndef CRN_BASE_THREAD_H
#define CRN_BASE_THREAD_H

#include <stdbool.h>

#ifndef _WIN32
#include <pthread.h>
#endif

/* It must not move between its start and its join. */
typedef struct crn_thread {
    void (*run)(void *argument);
    void *argument;
#ifdef _WIN32
    void *handle;
#else
    pthread_t handle;
#endif
} crn_thread;

bool crn_thread_start(crn_thread *thread, void (*run)(void *argument), void *argument);
void crn_thread_join(crn_thread *thread);

/* A lock with one condition to wait for. It must not move. */
typedef struct crn_monitor {
#ifdef _WIN32
    void *lock; /* each is a Win32 struct of one pointer */
    void *changed;
#else
    pthread_mutex_t lock;
    pthread_cond_t changed;
#endif
} crn_monitor;

bool crn_monitor_init(crn_monitor *monitor);
void crn_monitor_destroy(crn_monitor *monitor);
void crn_monitor_enter(crn_monitor *monitor);
void crn_monitor_leave(crn_monitor *monitor);
/* Both are for a thread that has entered. A wait may end for no reason, so test again after it. */
void crn_monitor_wait(crn_monitor *monitor);
void crn_monitor_notify(crn_monitor *monitor);

#endif
