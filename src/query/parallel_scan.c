#include "query/parallel_scan.h"

#include <pthread.h>

enum { CHUNK_ROWS = 1 << 15, FEWEST_CHUNKS = 3 };

struct shared {
    const struct scan_plan *plan;
    const struct scan *scan;
    long long base;
    int64_t chunk_count;
    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t turned;
    int64_t next_to_read, next_to_visit;
    struct error *error;
};

struct reader {
    struct visitor visitor;
    struct shared *shared;
    struct database *database;
    VEC(int64_t) values;
};

static void keep_row(sqlite3_context *context, struct visitor *visitor, sqlite3_value **values)
{
    (void)context;
    struct reader *reader = (struct reader *)visitor;
    size_t count = reader->shared->plan->column_count + reader->shared->scan->number_count;
    vec_reserve(&reader->values, reader->values.count + count);
    for (size_t i = 0; i < count; i++)
        reader->values.items[reader->values.count++] = sqlite3_value_int64(values[i]);
}

static struct error *read_chunk(struct reader *reader, int64_t chunk)
{
    const struct scan_plan *plan = reader->shared->plan;
    long long first = reader->shared->base + chunk * CHUNK_ROWS;
    AUTO_FREE char *source = scan_source(plan, first, first + CHUNK_ROWS - 1);
    reader->values.count = 0;
    return run_visit(reader->database, &reader->visitor, plan->columns, source);
}

static void visit_chunk(const struct reader *reader)
{
    const struct scan_plan *plan = reader->shared->plan;
    const struct scan *scan = reader->shared->scan;
    struct scanned sample = {0};
    for (size_t at = 0; at < reader->values.count; at += scan->number_count) {
        for (size_t i = 0; i < plan->column_count; i++)
            memcpy((char *)&sample + plan->offsets[i], &reader->values.items[at++], sizeof(uint64_t));
        sample.numbers = reader->values.items + at;
        scan->visit(scan->context, &sample);
    }
}

static void *read_chunks(void *argument)
{
    struct reader *reader = argument;
    struct shared *shared = reader->shared;
    pthread_mutex_lock(&shared->lock);
    while (!shared->error && shared->next_to_read < shared->chunk_count) {
        int64_t chunk = shared->next_to_read++;
        pthread_mutex_unlock(&shared->lock);
        struct error *error = read_chunk(reader, chunk);
        pthread_mutex_lock(&shared->lock);
        while (shared->next_to_visit != chunk)
            pthread_cond_wait(&shared->turned, &shared->lock);
        shared->error = error_first(shared->error, error);
        pthread_mutex_unlock(&shared->lock);
        visit_chunk(reader);
        pthread_mutex_lock(&shared->lock);
        shared->next_to_visit++;
        pthread_cond_broadcast(&shared->turned);
    }
    pthread_mutex_unlock(&shared->lock);
    vec_free(&reader->values);
    return NULL;
}

/* It sees the same rows, since the first holds a read lock. It must not wait for an import, which waits for
 * the first. */
static struct database *connect_again(const struct database *first)
{
    struct database *second = NULL;
    int moved = 1;
    struct error *error = database_connect(first->path, first->path, first->monitor, &second);
    if (!error) {
        sqlite3_busy_handler(second->sqlite, NULL, NULL);
        error = database_run(second, "PRAGMA query_only = ON; BEGIN; SELECT 1 FROM _recordings LIMIT 1");
        sqlite3_file_control(first->sqlite, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    }
    bool usable = !error && !moved;
    error_free(error);
    if (!usable)
        database_close(second);
    return usable ? second : NULL;
}

struct error *scan_in_parallel(struct database *database, long long base, const struct scan_plan *plan,
                               const struct scan *scan, bool *done)
{
    int64_t last;
    TRY(database_integer(database, &last, "SELECT max(id) & 0xffffffff FROM _samples WHERE id " IN_RECORDING,
                         ID_RANGE(base)));
    struct shared shared = {plan,
                            scan,
                            base,
                            last / CHUNK_ROWS + 1,
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .turned = PTHREAD_COND_INITIALIZER};
    struct reader own = {{keep_row}, &shared, .database = database};
    struct reader other = {{keep_row},
                           &shared,
                           .database = shared.chunk_count >= FEWEST_CHUNKS ? connect_again(database) : NULL};
    pthread_t thread;
    *done = other.database && pthread_create(&thread, NULL, read_chunks, &other) == 0;
    if (*done) {
        read_chunks(&own);
        pthread_join(thread, NULL);
    }
    database_close(other.database);
    return shared.error;
}
