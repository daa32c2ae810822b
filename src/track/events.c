#include "track/events.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "track/backtrace.h"
#include "track/next.h"
#include "track/redirect.h"

static __thread __attribute__((tls_model("initial-exec"))) struct {
    struct writer *writer;
    uint64_t generation, id; /* of the log that the writer is of; the thread's own id */
    bool is_inside;
    bool is_ending; /* so it borrows a writer for each call */
} thread;

static pthread_once_t key_once = PTHREAD_ONCE_INIT;
static pthread_key_t key_for_ending;

static void give_writer_back(void)
{
    if (thread.writer && thread.generation == log_generation())
        log_return_writer(thread.writer);
    thread.writer = NULL;
}

static void end_thread(void *unused)
{
    (void)unused;
    thread.is_ending = thread.is_inside = true;
    give_writer_back();
    thread.is_inside = false;
}

static void create_key(void)
{
    pthread_key_create(&key_for_ending, end_thread);
}

static void take_writer(void)
{
    int saved = errno;
    thread.writer = log_take_writer();
    if (thread.writer && thread.generation != log_generation()) {
        thread.id = (uint64_t)gettid();
        log_announce_thread(thread.id);
    }
    thread.generation = log_generation();
    pthread_once(&key_once, create_key);
    if (!thread.is_ending)
        pthread_setspecific(key_for_ending, &key_for_ending);
    errno = saved;
}

struct call begin_call(const void *caller)
{
    if (thread.is_inside)
        return (struct call){NULL, caller, false};
    thread.is_inside = true;
    if (log_is_wanted() && (thread.is_ending || !thread.generation || thread.generation != log_generation()))
        take_writer();
    return (struct call){thread.writer, caller, true};
}

void end_call(const struct call *call)
{
    if (!call->is_outermost)
        return;
    if (thread.is_ending)
        give_writer_back();
    thread.is_inside = false;
}

/* Before the program can change its environment. */
__attribute__((constructor)) static void start(void)
{
    TRACKED_CALL(call);
    find_all_next();
    redirect_private_calls();
    locate_unwinder();
}

static inline void append(struct writer *writer, enum log_kind kind, uint64_t slot_and_delay,
                          const uint64_t *words, size_t count)
{
    struct log_chunk *chunk = writer->chunk;
    uint64_t *out = (uint64_t *)(void *)((char *)chunk + (uint32_t)chunk->used);
    *out = log_seal((uint64_t)kind << LOG_KIND_SHIFT | slot_and_delay, words, count);
    memcpy(out + 1, words, count * sizeof *words);
    __atomic_store_n(&chunk->used, chunk->used + (count + 1) * sizeof *words * LOG_BOTH_HALVES,
                     __ATOMIC_RELEASE);
}

/* Afterwards the event fits, and its time is a short way from the writer's. */
static inline bool prepare(struct writer *writer, uint64_t time)
{
    int saved = errno;
    bool has_room = log_make_room(writer, LOG_MOST_WORDS * sizeof(uint64_t), time);
    errno = saved;
    if (!has_room)
        return false;
    if (time - writer->time > UINT32_MAX) {
        writer->time = time;
        append(writer, LOG_TIME, 0, &time, 1);
    }
    if (writer->thread != thread.id) {
        writer->thread = thread.id;
        append(writer, LOG_THREAD, time - writer->time, &thread.id, 1);
    }
    return true;
}

void note_begin(const struct call *call, enum log_kind kind, const void *address, size_t size)
{
    struct writer *writer = call->writer;
    if (!writer || !address)
        return;
    /* A mapping replaces what was there, even if it is too small to be logged itself. */
    if (size < log_min_size()) {
        note_end(call, LOG_MAP_CLEAR, kind == LOG_MAP_BEGIN ? address : NULL, size, 0);
        return;
    }
    uint64_t time = log_now();
    uint64_t stack[1 + LOG_MOST_FRAMES];
    uint64_t hash = take_backtrace(call->caller, stack + 1, LOG_MOST_FRAMES, stack) | 1;
    uint64_t slot = hash >> 32 & (LOG_SLOTS - 1);
    if (!prepare(writer, time))
        return;
    uint64_t slot_and_delay = slot << LOG_SLOT_SHIFT | (time - writer->time);
    if (writer->stacks[slot] != hash)
        append(writer, LOG_STACK, slot_and_delay, stack, 1 + stack[0]);
    writer->stacks[slot] = hash;
    append(writer, kind, slot_and_delay, (uint64_t[]){(uintptr_t)address, size}, 2);
}

void note_end(const struct call *call, enum log_kind kind, const void *address, size_t size, uint64_t time)
{
    if (!call->writer || !address)
        return;
    time = time ? time : log_now();
    if (prepare(call->writer, time))
        append(call->writer, kind, time - call->writer->time, (uint64_t[]){(uintptr_t)address, size},
               kind == LOG_HEAP_END || kind == LOG_POOL_END ? 1 : 2);
}

void note_move(const struct call *call, const void *old, const void *address, size_t size)
{
    uint64_t time = log_now();
    if (call->writer && prepare(call->writer, time))
        append(call->writer, LOG_MAP_MOVE, time - call->writer->time,
               (uint64_t[]){(uintptr_t)old, size, (uintptr_t)address}, 3);
}
