/* Holds a few consecutive samples, so that the cache misses of their look-ups can overlap. */
#pragma once

#include "ingest/processes/tasks.h"
#include "ingest/samples/members.h"
#include "ingest/stacks/stacks.h"

enum { QUEUE_SAMPLES = 32, QUEUE_BYTES = 2 * RECORD_MAX_SIZE };

struct queued_sample {
    struct sample sample;
    struct event *event;
    struct task *task;
    struct member_list members;
    struct block_use_row block;
};

/* All zeros is empty. */
struct sample_queue {
    struct queued_sample samples[QUEUE_SAMPLES];
    struct stack_request stacks[QUEUE_SAMPLES];
    size_t count, used_bytes;
    uint8_t bytes[QUEUE_BYTES];
};

/* A copy that lasts until the queue is emptied, if sample_queue_push() follows. */
static inline struct record sample_queue_copy(struct sample_queue *queue, struct record record)
{
    size_t size = cursor_left(&record.body);
    uint8_t *copy = memcpy(queue->bytes + queue->used_bytes, record.body.at, size);
    record.body = cursor_over(copy, size, record.body.big_endian);
    return record;
}

/* The place to fill before sample_queue_push(). */
static inline struct queued_sample *sample_queue_next(struct sample_queue *queue)
{
    return &queue->samples[queue->count];
}

static inline void sample_queue_push(struct sample_queue *queue, const struct record *copy)
{
    const struct queued_sample *next = sample_queue_next(queue);
    queue->used_bytes += cursor_left(&copy->body);
    queue->stacks[queue->count++].source = (struct stack_source){
        .event = next->event, .sample = &next->sample, .space = &next->task->process->space};
}

static inline bool sample_queue_is_full(const struct sample_queue *queue)
{
    return queue->count == QUEUE_SAMPLES || queue->used_bytes + RECORD_MAX_SIZE > QUEUE_BYTES;
}
