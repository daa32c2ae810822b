/*
 * Reads a log of allocations (base/allocation_log.h) in the order of time, whichever threads wrote it. Its
 * memory follows the number of threads, and it holds no descriptor between calls.
 */
#pragma once

#include "base/allocation_log.h"
#include "base/memory.h"

struct log_event {
    enum log_kind kind; /* not one of the first three; 0 if there is no event */
    uint64_t time, address, size;
    uint32_t thread;
    uint32_t stack; /* of a block's begin: what `name_stack` gave for it */
};

/* Gives a stack an id that is not 0. */
typedef uint32_t (*stack_namer)(void *context, const uint64_t *frames, size_t count);

enum log_state { LOG_IS_WHOLE, LOG_IS_MISSING, LOG_IS_DAMAGED, LOG_RAN_OUT_OF_ROOM };

struct chunk_reader;

struct chunk_place {
    uint64_t offset, used, time;
};

/* The caller sets the first two, and the rest starts as zeros. */
struct log_reader {
    stack_namer name_stack;
    void *context;

    char *path;
    struct log_header header;
    enum log_state state;
    uint64_t valid_until;              /* from this time on, blocks may have ended unseen */
    VEC(struct chunk_place) waiting;   /* the latest first */
    VEC(struct chunk_reader *) active; /* a heap, by the time of their next records */
};

/* Never fails: `state` tells what is wrong, now or once the reading gets there. */
void log_open(struct log_reader *reader, const char *path);
/* The next event, if it came no later than `time`, and before `valid_until`. */
struct log_event log_next(struct log_reader *reader, uint64_t time);
void log_close(struct log_reader *reader);
