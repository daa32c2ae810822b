#include "store/write_queue.h"

/* The queue is long enough to keep the thread busy while the parser packs a batch of column chunks. */
enum { BATCH_BYTES = 128 << 10, MAX_QUEUED = 32 };

static struct row_batch *take_oldest(struct write_queue *queue, bool *wanted)
{
    HOLD_LOCK(&queue->lock);
    while (!queue->oldest && !queue->stopping)
        pthread_cond_wait(&queue->changed, &queue->lock);
    *wanted = !queue->error && !queue->stopping;
    return queue->oldest;
}

/* Returns false once the queue is empty and stopping. */
static bool write_oldest(struct write_queue *queue)
{
    bool wanted;
    struct row_batch *batch = take_oldest(queue, &wanted);
    if (!batch)
        return false;
    struct error *error = wanted ? inserter_write(&queue->inserter, batch) : NULL;
    HOLD_LOCK(&queue->lock);
    queue->error = error_first(queue->error, error);
    queue->oldest = batch->next;
    batch->next = queue->spare[batch->table];
    queue->spare[batch->table] = batch;
    queue->unwritten--;
    pthread_cond_broadcast(&queue->changed);
    return true;
}

static void announce_end(struct write_queue **queue)
{
    HOLD_LOCK(&(*queue)->lock);
    (*queue)->thread_ended = true;
    pthread_cond_broadcast(&(*queue)->changed);
}

static void *write_batches(void *argument)
{
    CLEANUP(announce_end) struct write_queue *queue = argument;
    while (write_oldest(queue))
        continue;
    return NULL;
}

struct error *write_queue_start(struct write_queue *queue, struct database *database)
{
    *queue = (struct write_queue){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    return inserter_init(&queue->inserter, database);
}

/* Until there is a thread, or where none can be started, the caller's does the writing. */
static void wait_until_at_most(struct write_queue *queue, size_t unwritten)
{
    while (!queue->thread_runs && queue->unwritten > unwritten)
        write_oldest(queue);
    HOLD_LOCK(&queue->lock);
    while (queue->unwritten > unwritten && !queue->thread_ended)
        pthread_cond_wait(&queue->changed, &queue->lock);
    if (queue->thread_ended)
        out_of_memory();
}

static void append(struct write_queue *queue, struct row_batch *batch)
{
    HOLD_LOCK(&queue->lock);
    *(queue->oldest ? &queue->newest->next : &queue->oldest) = batch;
    queue->newest = batch;
    queue->unwritten++;
    pthread_cond_broadcast(&queue->changed);
}

void write_queue_submit(struct write_queue *queue, struct row_batch *batch)
{
    bool is_full = batch->count == batch->capacity || batch->text_bytes > BATCH_BYTES;
    append(queue, batch);
    if (is_full && !queue->thread_runs) /* a small recording needs none */
        queue->thread_runs = pthread_create(&queue->thread, NULL, write_batches, queue) == 0;
    wait_until_at_most(queue, MAX_QUEUED);
}

static struct row_batch *take_spare(struct write_queue *queue, enum table table)
{
    HOLD_LOCK(&queue->lock);
    struct row_batch *batch = queue->spare[table];
    if (batch)
        queue->spare[table] = batch->next;
    return batch;
}

struct row_batch *write_queue_batch(struct write_queue *queue, enum table table)
{
    const struct stored_table *stored = stored_table(table);
    size_t capacity = BATCH_BYTES / (sizeof(int64_t) + stored->row_size);
    struct row_batch *batch = take_spare(queue, table);
    if (batch)
        arena_free(&batch->texts);
    else
        batch = xmalloc(sizeof *batch + BATCH_BYTES);
    int64_t *ids = (int64_t *)(void *)(batch + 1);
    *batch =
        (struct row_batch){table, stored, .capacity = capacity, .ids = ids, .rows = (char *)(ids + capacity)};
    return batch;
}

struct error *write_queue_drain(struct write_queue *queue)
{
    wait_until_at_most(queue, 0);
    return queue->error ? error_new(queue->error->kind, "%s", queue->error->message) : NULL;
}

bool write_queue_failed(struct write_queue *queue)
{
    HOLD_LOCK(&queue->lock);
    return queue->error;
}

void row_batch_free(struct row_batch *batch)
{
    while (batch) {
        struct row_batch *next = batch->next;
        arena_free(&batch->texts);
        free(batch);
        batch = next;
    }
}

static void ask_to_stop(struct write_queue *queue)
{
    HOLD_LOCK(&queue->lock);
    queue->stopping = true;
    pthread_cond_broadcast(&queue->changed);
}

void write_queue_stop(struct write_queue *queue)
{
    ask_to_stop(queue);
    if (queue->thread_runs)
        join_thread(queue->thread);
    row_batch_free(queue->oldest);
    for (enum table table = 0; table < TABLE_COUNT; table++)
        row_batch_free(queue->spare[table]);
    inserter_deinit(&queue->inserter);
    error_free(queue->error);
}
