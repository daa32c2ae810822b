/*
 * The process's log, and the chunks that threads get of it.
 *
 * This library runs inside another program and must not change what that does. So it holds no descriptor
 * open, takes no memory from the allocator, and makes its system calls directly, since libc's are points
 * where a thread can be cancelled. Being loaded once for a process, it has that process's state in static
 * variables.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/allocation_log.h"

/* It writes one chunk at a time, for one thread at a time. */
struct writer {
    struct writer *next_idle;
    struct log_chunk *chunk;    /* NULL before the first */
    uint64_t time, thread;      /* as the chunk last stated them */
    uint64_t stacks[LOG_SLOTS]; /* the hash of the stack that each slot means in this chunk */
};

/* Reads the environment once. Returns whether to track. */
bool log_is_wanted(void);
uint64_t log_min_size(void);
uint64_t log_now(void);
/* Names this process's log, and is another in a child. It is 0 until a writer has been taken. */
uint64_t log_generation(void);

/* NULL if there is no log. */
struct writer *log_take_writer(void);
void log_return_writer(struct writer *writer);
/* Tells the recording which of its threads has this id, if the two differ in their ids. */
void log_announce_thread(uint64_t id);
/* Call it before a seccomp filter is set. Any system call may be fatal afterwards, so the log takes its room
 * now. */
void log_enter_sandbox(void);
/* From now on blocks may end unseen. */
void log_note_bypass(void);
/* Makes room for so many bytes in the writer's chunk. Fails, and counts a loss, if the log has ended. */
bool log_make_room(struct writer *writer, size_t bytes, uint64_t time);
