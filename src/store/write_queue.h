/*
 * Inserts batches on a thread of its own, so that an import parses and writes at the same time. The
 * connection belongs to that thread from the first batch until write_queue_drain() returns. For this folder
 * only.
 */
#pragma once

#include "base/parallel.h"
#include "store/inserter.h"

struct write_queue {
    struct inserter inserter;
    pthread_t thread;
    bool thread_runs;
    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t changed;
    struct row_batch *oldest, *newest;
    struct row_batch *spare[TABLE_COUNT];
    size_t unwritten;
    bool stopping, thread_ended;
    struct error *error;
};

/* Call write_queue_stop() whatever the result. The queue must not move. */
MUST_USE struct error *write_queue_start(struct write_queue *queue, struct database *database);
/* An empty batch, to be filled and then submitted or freed. */
NEVER_NULL struct row_batch *write_queue_batch(struct write_queue *queue, enum table table);
/* Waits if the thread has fallen far behind. */
void write_queue_submit(struct write_queue *queue, struct row_batch *batch);
/* Waits until all batches are in the database. Returns the first failure; batches after it were dropped. */
MUST_USE struct error *write_queue_drain(struct write_queue *queue);
bool write_queue_failed(struct write_queue *queue);
void write_queue_stop(struct write_queue *queue);
/* Frees those linked to it too. NULL is allowed. */
void row_batch_free(struct row_batch *batch);
