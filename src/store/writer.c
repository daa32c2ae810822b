#include "store/writer.h"

#include <pthread.h>

#include "store/inserter.h"

enum { BATCH_CELLS = 16384, BATCH_TEXT_BYTES = 256 << 10, MAX_QUEUED = 16 };

struct writer {
    int64_t base;
    struct inserter inserter;
    struct row_batch *filling[TABLE_COUNT];
    pthread_t thread;
    bool thread_runs;

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t changed;
    struct row_batch *oldest, *newest;
    struct row_batch *spare[TABLE_COUNT];
    size_t unwritten;
    bool stopping;
    struct error *error;
};

/* Called with the lock held; releases it meanwhile. */
static void write_oldest(struct writer *writer)
{
    struct row_batch *batch = writer->oldest;
    bool wanted = !writer->error && !writer->stopping;
    writer->oldest = batch->next;
    pthread_mutex_unlock(&writer->lock);
    struct error *error = wanted ? inserter_write(&writer->inserter, batch) : NULL;
    pthread_mutex_lock(&writer->lock);
    writer->error = error_first(writer->error, error);
    batch->next = writer->spare[batch->table];
    writer->spare[batch->table] = batch;
    writer->unwritten--;
    pthread_cond_broadcast(&writer->changed);
}

static void *write_batches(void *argument)
{
    struct writer *writer = argument;
    pthread_mutex_lock(&writer->lock);
    while (writer->oldest || !writer->stopping) {
        if (writer->oldest)
            write_oldest(writer);
        else
            pthread_cond_wait(&writer->changed, &writer->lock);
    }
    pthread_mutex_unlock(&writer->lock);
    return NULL;
}

struct error *writer_create(struct database *database, int64_t base, struct writer **writer)
{
    struct writer *created = *writer = xcalloc(1, sizeof **writer);
    created->base = base;
    pthread_mutex_init(&created->lock, NULL);
    pthread_cond_init(&created->changed, NULL);
    TRY(inserter_init(&created->inserter, database));
    created->thread_runs = pthread_create(&created->thread, NULL, write_batches, created) == 0;
    return NULL;
}

/* Called with the lock held. Where no thread could be started, the caller's does the writing. */
static void wait_until_at_most(struct writer *writer, size_t unwritten)
{
    while (writer->unwritten > unwritten) {
        if (writer->thread_runs)
            pthread_cond_wait(&writer->changed, &writer->lock);
        else
            write_oldest(writer);
    }
}

static void submit(struct writer *writer, enum table table)
{
    struct row_batch *batch = writer->filling[table];
    if (!batch)
        return;
    writer->filling[table] = NULL;
    batch->next = NULL;
    pthread_mutex_lock(&writer->lock);
    *(writer->oldest ? &writer->newest->next : &writer->oldest) = batch;
    writer->newest = batch;
    writer->unwritten++;
    pthread_cond_broadcast(&writer->changed);
    wait_until_at_most(writer, MAX_QUEUED);
    pthread_mutex_unlock(&writer->lock);
}

static struct row_batch *new_batch(struct writer *writer, enum table table)
{
    size_t columns = writer->inserter.tables[table].shape.columns.count;
    struct row_batch *batch = xcalloc(1, sizeof *batch);
    *batch = (struct row_batch){.table = table,
                                .column_count = columns,
                                .row_capacity = BATCH_CELLS / columns,
                                .values = xcalloc(BATCH_CELLS, sizeof *batch->values),
                                .types = xmalloc(BATCH_CELLS)};
    return batch;
}

static __attribute__((noinline)) struct row_batch *next_batch(struct writer *writer, enum table table)
{
    submit(writer, table);
    pthread_mutex_lock(&writer->lock);
    struct row_batch *batch = writer->spare[table];
    if (batch)
        writer->spare[table] = batch->next;
    pthread_mutex_unlock(&writer->lock);
    if (!batch)
        batch = new_batch(writer, table);
    batch->row_count = 0;
    batch->texts.count = 0;
    batch->next = NULL;
    memset(batch->types, CELL_NULL, BATCH_CELLS);
    return writer->filling[table] = batch;
}

static bool is_full(const struct row_batch *batch)
{
    return batch->row_count == batch->row_capacity || batch->texts.count > BATCH_TEXT_BYTES;
}

struct row writer_row(struct writer *writer, enum table table, uint32_t id)
{
    struct row_batch *batch = writer->filling[table];
    if (!batch || is_full(batch))
        batch = next_batch(writer, table);
    size_t first = batch->row_count++ * batch->column_count;
    struct row row = {batch->values + first, batch->types + first, batch};
    put_integer(&row, writer->base + id);
    return row;
}

static void finish_text(struct row *row, enum cell_type type, size_t start)
{
    *row->value++ = (int64_t)(start << 32 | (row->batch->texts.count - start));
    *row->type++ = (uint8_t)type;
}

void put_bytes(struct row *row, enum cell_type type, const void *bytes, size_t size)
{
    size_t start = row->batch->texts.count;
    text_add_bytes(&row->batch->texts, bytes, size);
    finish_text(row, type, start);
}

void put_text(struct row *row, const char *text)
{
    size_t start = row->batch->texts.count;
    if (text)
        text_add_repaired(&row->batch->texts, span_of(text));
    finish_text(row, text ? CELL_TEXT : CELL_NULL, start);
}

struct error *writer_flush(struct writer *writer)
{
    for (enum table table = 0; table < TABLE_COUNT; table++)
        submit(writer, table);
    pthread_mutex_lock(&writer->lock);
    wait_until_at_most(writer, 0);
    if (!writer->error)
        writer->error = inserter_finish(&writer->inserter);
    struct error *error = writer->error ? error_new(writer->error->kind, "%s", writer->error->message) : NULL;
    pthread_mutex_unlock(&writer->lock);
    return error;
}

bool writer_failed(struct writer *writer)
{
    pthread_mutex_lock(&writer->lock);
    bool failed = writer->error;
    pthread_mutex_unlock(&writer->lock);
    return failed;
}

static void free_batches(struct row_batch *batch)
{
    while (batch) {
        struct row_batch *next = batch->next;
        free(batch->values);
        free(batch->types);
        vec_free(&batch->texts);
        free(batch);
        batch = next;
    }
}

void writer_destroy(struct writer *writer)
{
    if (!writer)
        return;
    pthread_mutex_lock(&writer->lock);
    writer->stopping = true;
    pthread_cond_broadcast(&writer->changed);
    pthread_mutex_unlock(&writer->lock);
    if (writer->thread_runs)
        pthread_join(writer->thread, NULL);
    free_batches(writer->oldest);
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        free_batches(writer->filling[table]);
        free_batches(writer->spare[table]);
    }
    inserter_deinit(&writer->inserter);
    error_free(writer->error);
    pthread_cond_destroy(&writer->changed);
    pthread_mutex_destroy(&writer->lock);
    free(writer);
}
