/* Threads: independent jobs on all cores, and locks that are released however their scope is left. */
#pragma once

#include <pthread.h>

#include "base/memory.h"
#include "base/monitor.h"

enum { MAX_WORKERS = 16 };

struct parallel_work {
    size_t count;        /* of jobs */
    size_t most_workers; /* each takes memory */
    /* Jobs start in rising order of `index`. Those with the same `worker` never run at the same time. */
    struct error *(*job)(void *context, size_t index, size_t worker);
    void *context;
    const struct monitor *monitor;
    const char *stage; /* for progress; NULL: none is shown */
};

/* Starts no further job once one has failed or the monitor has cancelled, and returns the first error. */
MUST_USE struct error *run_in_parallel(const struct parallel_work *work);

/* Waits for a thread whose function returns NULL. Returns false if it ran out of memory instead. */
bool join_thread(pthread_t thread);

/* Holds the mutex until the end of the scope. */
#define HOLD_LOCK(mutex)                                                                                     \
    CLEANUP(release_lock) __attribute__((unused)) pthread_mutex_t *held_lock = take_lock(mutex)
pthread_mutex_t *take_lock(pthread_mutex_t *mutex);
void release_lock(pthread_mutex_t **mutex);
