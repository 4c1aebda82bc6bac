#include "base/features.h"

#include "base/thread.h"

#include <stddef.h>

/* What a main thread has on Linux. Printing recurses over nested values, and macOS would give 512 kB. */
#define STACK_SIZE ((size_t)8 << 20)

#ifdef _WIN32

#include <process.h>
#include <windows.h>

static unsigned __stdcall enter_thread(void *argument) {
    const crn_thread *thread = argument;
    thread->run(thread->argument);
    return 0;
}

bool crn_thread_start(crn_thread *thread, void (*run)(void *argument), void *argument) {
    *thread = (crn_thread){.run = run, .argument = argument};
    thread->handle = (void *)_beginthreadex(NULL, STACK_SIZE, enter_thread, thread,
                                            STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return thread->handle != NULL;
}

void crn_thread_join(crn_thread *thread) {
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
}

bool crn_monitor_init(crn_monitor *monitor) {
    InitializeSRWLock((SRWLOCK *)&monitor->lock);
    InitializeConditionVariable((CONDITION_VARIABLE *)&monitor->changed);
    return true;
}

void crn_monitor_destroy(crn_monitor *monitor) {
    (void)monitor;
}

void crn_monitor_enter(crn_monitor *monitor) {
    AcquireSRWLockExclusive((SRWLOCK *)&monitor->lock);
}

void crn_monitor_leave(crn_monitor *monitor) {
    ReleaseSRWLockExclusive((SRWLOCK *)&monitor->lock);
}

void crn_monitor_wait(crn_monitor *monitor) {
    SleepConditionVariableSRW((CONDITION_VARIABLE *)&monitor->changed, (SRWLOCK *)&monitor->lock, INFINITE,
                              0);
}

void crn_monitor_notify(crn_monitor *monitor) {
    WakeAllConditionVariable((CONDITION_VARIABLE *)&monitor->changed);
}

#else

static void *enter_thread(void *argument) {
    const crn_thread *thread = argument;
    thread->run(thread->argument);
    return NULL;
}

bool crn_thread_start(crn_thread *thread, void (*run)(void *argument), void *argument) {
    *thread = (crn_thread){.run = run, .argument = argument};
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    (void)pthread_attr_setstacksize(&attributes, STACK_SIZE);
    const bool started = pthread_create(&thread->handle, &attributes, enter_thread, thread) == 0;
    (void)pthread_attr_destroy(&attributes);
    return started;
}

void crn_thread_join(crn_thread *thread) {
    (void)pthread_join(thread->handle, NULL);
}

bool crn_monitor_init(crn_monitor *monitor) {
    if (pthread_mutex_init(&monitor->lock, NULL) != 0)
        return false;
    if (pthread_cond_init(&monitor->changed, NULL) == 0)
        return true;
    (void)pthread_mutex_destroy(&monitor->lock);
    return false;
}

void crn_monitor_destroy(crn_monitor *monitor) {
    (void)pthread_cond_destroy(&monitor->changed);
    (void)pthread_mutex_destroy(&monitor->lock);
}

void crn_monitor_enter(crn_monitor *monitor) {
    (void)pthread_mutex_lock(&monitor->lock);
}

void crn_monitor_leave(crn_monitor *monitor) {
    (void)pthread_mutex_unlock(&monitor->lock);
}

void crn_monitor_wait(crn_monitor *monitor) {
    (void)pthread_cond_wait(&monitor->changed, &monitor->lock);
}

void crn_monitor_notify(crn_monitor *monitor) {
    (void)pthread_cond_broadcast(&monitor->changed);
}

#endif
