/*
 * The log of one process's allocations: all that the preloaded library and the import have in common.
 *
 * A log is a header page and then chunks. One thread at a time fills a chunk, through shared memory, so the
 * file is whole at every moment, also after SIGKILL. Times never fall within a chunk, and each chunk
 * can be read without the others. Words are in the byte order of the machine.
 *
 * A record is a head, and then the words that its kind has:
 *
 *     LOG_TIME     time                 later heads count from here
 *     LOG_THREAD   tid                  later records are that thread's
 *     LOG_STACK    count, addresses     the head's slot now means these return addresses, innermost first
 *     LOG_*_BEGIN  address, size        with the stack in the head's slot
 *     LOG_*_END    address              of the block that starts there
 *     LOG_*_CLEAR  address, size        the end of whatever lies in that range
 *     LOG_UNMAP    address, size        the process's own mappings there have ended, whatever blocks they
 * held LOG_MAP_MOVE address, size, to    a mapping has moved, and has this size now
 *
 * A block's begin is timed after the allocator gave it, and its end before the allocator gets it back. So two
 * blocks at one address never overlap in time, whichever threads log them.
 */
#pragma once

#include <stdint.h>

/*
 * The library maps a log executable, so that the recording has its path. In a pid namespace each thread maps
 * it once more, at its own id times LOG_HEADER_SIZE, and the recording then has the id that perf knows the
 * thread by.
 */
#define LOG_SUFFIX ".allocations"
#define LOG_FOLDER_VARIABLE "PERFDB_TRACK_DIR"
#define LOG_MIN_SIZE_VARIABLE "PERFDB_TRACK_MIN_SIZE"

#define LOG_MAGIC UINT64_C(0x31474f4c42444650)       /* PFDBLOG1 */
#define LOG_CHUNK_MAGIC UINT64_C(0x4b4e484342444650) /* PFDBCHNK */

enum { LOG_HEADER_SIZE = 1 << 16 /* the largest page */, LOG_SLOTS = 1 << 11, LOG_MOST_FRAMES = 64 };

struct log_header {
    uint64_t magic;
    uint64_t length;     /* up to the end of the last chunk; sealed like a head */
    uint64_t lost_since; /* when there was no room for another chunk; or 0 */
    uint64_t lost;       /* records since */
    uint64_t min_size;   /* smaller blocks were left out */
    /* Each may be 0. */
    uint64_t pid, started;
    uint64_t sandboxed_since; /* children from then on have no log */
    uint64_t bypassed_since;  /* blocks from then on may end unseen */
};

struct log_chunk {
    uint64_t check; /* of the next two */
    uint64_t size, time;
    uint64_t used; /* bytes, with this header, in each half of the word */
};

#define LOG_BOTH_HALVES UINT64_C(0x100000001)

enum log_kind {
    LOG_TIME = 1,
    LOG_THREAD,
    LOG_STACK,
    LOG_HEAP_BEGIN,
    LOG_HEAP_END,
    LOG_MAP_BEGIN,
    LOG_MAP_CLEAR,
    LOG_POOL_BEGIN,
    LOG_POOL_END,
    LOG_POOL_CLEAR,
    LOG_UNMAP,
    LOG_MAP_MOVE,
};

/* The time, the thread, the stack and the event itself. A chunk with less room is full. */
enum { LOG_MOST_WORDS = 2 + 2 + 2 + LOG_MOST_FRAMES + 4 };

/* A head is: nanoseconds since the latest time (32 bits), a slot (12), a kind (4), and a check (16). */
enum { LOG_SLOT_SHIFT = 32, LOG_KIND_SHIFT = 44, LOG_CHECK_SHIFT = 48 };

static inline uint64_t log_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

/* Completes a head whose check is 0. */
static inline uint64_t log_seal(uint64_t head, const uint64_t *words, uint64_t count)
{
    uint64_t hash = log_mix(0, head);
    for (uint64_t i = 0; i < count; i++)
        hash = log_mix(hash, words[i]);
    return head | hash >> LOG_CHECK_SHIFT << LOG_CHECK_SHIFT;
}

static inline uint64_t log_unseal(uint64_t head)
{
    return head & ((UINT64_C(1) << LOG_CHECK_SHIFT) - 1);
}

/* A changed time would shift a chunk's blocks, and a changed length hide their ends, so these have checks
 * too. */
static inline struct log_chunk log_chunk_header(uint64_t size, uint64_t time, uint32_t used)
{
    return (struct log_chunk){log_mix(log_mix(LOG_CHUNK_MAGIC, size), time), size, time,
                              used * LOG_BOTH_HALVES};
}
