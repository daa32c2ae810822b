/*
 * Logs what a hook saw. A hook brackets its call of the real function:
 *
 *     TRACKED_CALL(call);
 *     void *block = real_malloc(size);
 *     note_begin(&call, LOG_HEAP_BEGIN, block, size);
 *
 * Whatever the real function does by way of other hooks is its own business, and is not logged.
 */
#pragma once

#include "track/log_file.h"

struct call {
    struct writer *writer; /* NULL: nothing is logged */
    const void *caller;    /* where the hook returns to */
    bool is_outermost;
};

/* It ends however the scope does, also by an exception out of `new`. */
#define TRACKED_CALL(name)                                                                                   \
    __attribute__((cleanup(end_call), unused)) struct call name = begin_call(__builtin_return_address(0))
struct call begin_call(const void *caller);
void end_call(const struct call *call);

/* These leave errno alone. An address of NULL is not logged. */
void note_begin(const struct call *call, enum log_kind kind, const void *address, size_t size);
void note_move(const struct call *call, const void *old, const void *address, size_t size);
/* `time` is from before the memory was given back; 0 means now. */
void note_end(const struct call *call, enum log_kind kind, const void *address, size_t size, uint64_t time);
