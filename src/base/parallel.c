#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

/* Each job may hold a large debug file in memory. */
enum { MAX_THREADS = 4 };

struct jobs {
    void (*job)(void *context, size_t index);
    void *context;
    size_t count;
    atomic_size_t next;
};

static bool run_next(struct jobs *jobs)
{
    size_t index = atomic_fetch_add(&jobs->next, 1);
    if (index < jobs->count)
        jobs->job(jobs->context, index);
    return index < jobs->count;
}

static void *run_all(void *jobs)
{
    while (run_next(jobs))
        continue;
    return NULL;
}

static size_t usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}

struct error *run_in_parallel(size_t count, void (*job)(void *context, size_t index), void *context,
                              const struct monitor *monitor, const char *stage)
{
    struct jobs jobs = {job, context, count, 0};
    pthread_t helpers[MAX_THREADS];
    size_t wanted = MIN(MIN(usable_cores(), MAX_THREADS), count);
    size_t started = 0;
    while (started + 1 < wanted && pthread_create(&helpers[started], NULL, run_all, &jobs) == 0)
        started++;
    struct error *error = NULL;
    while (!error && run_next(&jobs))
        error = monitor_progress(monitor, stage, atomic_load(&jobs.next), count);
    atomic_store(&jobs.next, count);
    while (started)
        pthread_join(helpers[--started], NULL);
    return error;
}
