/*
 * Reads a log of allocations (base/allocation_log.h) in the order of time, whichever threads wrote it. Its
 * memory follows the number of threads, and it holds no descriptor between calls. A recording may come
 * through a pipe while its program still runs, so the log is looked at again whenever the reading catches up
 * with the last look.
 */
#pragma once

#include "base/allocation_log.h"
#include "base/memory.h"

struct log_event {
    enum log_kind kind; /* not one of the first three; 0 if there is no event */
    uint64_t time, address, size;
    uint32_t thread;
    uint32_t stack;       /* of a block's begin: what `name_stack` gave for it */
    uint64_t destination; /* of a move */
};

/* Gives a stack an id that is not 0. */
typedef uint32_t (*stack_namer)(void *context, const uint64_t *frames, size_t count);

enum log_state { LOG_IS_WHOLE, LOG_IS_MISSING, LOG_IS_DAMAGED, LOG_RAN_OUT_OF_ROOM, LOG_WAS_BYPASSED };

struct chunk_reader;

struct chunk_place {
    uint64_t offset, size, used, time;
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
    VEC(struct chunk_reader *) idle;   /* read to their end, but with room for more */
    uint64_t listed_length,
        listed_time;     /* up to the end of the last chunk that is known; and that one's time */
    uint64_t seen_until; /* all that happened before was in the file at the last look */
    uint64_t looked_for; /* the time that called for that look */
};

/* Never fails: `state` tells what is wrong, now or once the reading gets there. */
void log_open(struct log_reader *reader, const char *path);
/* The next event, if it came no later than `time`, and before `valid_until`. */
struct log_event log_next(struct log_reader *reader, uint64_t time);
void log_close(struct log_reader *reader);
