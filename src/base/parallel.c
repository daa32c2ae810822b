#include "base/parallel.h"

#include <sched.h>
#include <stdatomic.h>

struct worker {
    struct crew *crew;
    pthread_t thread;
    struct error *error;
};

/* Worker 0 is the caller's thread. */
struct crew {
    const struct parallel_work *work;
    atomic_size_t next;
    struct worker workers[MAX_WORKERS];
    size_t running;
    bool ran_out_of_memory;
};

pthread_mutex_t *take_lock(pthread_mutex_t *mutex)
{
    pthread_mutex_lock(mutex);
    return mutex;
}

void release_lock(pthread_mutex_t **mutex)
{
    pthread_mutex_unlock(*mutex);
}

bool join_thread(pthread_t thread)
{
    void *result = NULL;
    pthread_join(thread, &result);
    return !result;
}

static void start_no_more(struct crew **crew)
{
    atomic_store(&(*crew)->next, (*crew)->work->count);
}

static void *run_jobs(void *argument)
{
    struct worker *worker = argument;
    CLEANUP(start_no_more) struct crew *crew = worker->crew;
    const struct parallel_work *work = crew->work;
    size_t number = (size_t)(worker - crew->workers);
    for (size_t index; !worker->error && (index = atomic_fetch_add(&crew->next, 1)) < work->count;) {
        worker->error = work->job(work->context, index, number);
        if (!worker->error && !number)
            worker->error = work->stage ? monitor_progress(work->monitor, work->stage, index + 1, work->count)
                                        : monitor_check(work->monitor);
    }
    return NULL;
}

static void join_crew(struct crew *crew)
{
    while (crew->running > 1)
        crew->ran_out_of_memory |= !join_thread(crew->workers[--crew->running].thread);
}

static size_t usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}

struct error *run_in_parallel(const struct parallel_work *work)
{
    CLEANUP(join_crew) struct crew crew = {.work = work, .running = 1};
    for (size_t i = 0; i < MAX_WORKERS; i++)
        crew.workers[i].crew = &crew;
    size_t wanted = MIN(MIN(usable_cores(), MAX_WORKERS), MIN(work->most_workers, work->count));
    while (crew.running < wanted && pthread_create(&crew.workers[crew.running].thread, NULL, run_jobs,
                                                   &crew.workers[crew.running]) == 0)
        crew.running++;
    run_jobs(&crew.workers[0]);
    join_crew(&crew);
    if (crew.ran_out_of_memory)
        out_of_memory();
    struct error *error = NULL;
    for (size_t i = 0; i < MAX_WORKERS; i++)
        error = error_first(error, crew.workers[i].error);
    return error;
}
