#include "track/log_writer.h"

#include <stdlib.h>

struct gen *open_tracked(void)
{
    struct gen *g = gen_open("perf.data", .cache_line_size = 64);
    gen_event(g, EVENT_MEM_LOADS, .fields = MEMORY_FIELDS, .monotonic = true);
    gen_event(g, EVENT_MEM_STORES, .fields = MEMORY_FIELDS, .monotonic = true);
    gen_comm(g, .pid = TRACKED_PID, .name = "app", .exec = true, .time = 1);
    gen_mmap(g, .pid = TRACKED_PID, .start = CODE, .length = 0x10000, .path = "/absent/app", .time = 2);
    gen_mmap(g, .pid = TRACKED_PID, .start = 0x1000, .length = 0x1000, .time = 3,
             .path = formatted("%s/7" LOG_SUFFIX, getenv("HOME")));
    return g;
}

struct log_writer *log_start(void)
{
    struct log_writer *log = keep(xcalloc(1, sizeof *log));
    memcpy(log->words[0],
           &(struct log_header){LOG_MAGIC, log_seal(sizeof *log, NULL, 0), 0, 0, .min_size = 0},
           sizeof(struct log_header));
    for (size_t i = 1; i <= LOG_THREADS; i++) {
        struct log_chunk chunk = log_chunk_header(LOG_HEADER_SIZE, 4, sizeof chunk);
        memcpy(log->words[i], &chunk, sizeof chunk);
    }
    return log;
}

static void append(uint64_t *words, enum log_kind kind, uint64_t time, struct gen_list rest)
{
    struct log_chunk chunk;
    memcpy(&chunk, words, sizeof chunk);
    uint64_t *record = words + (uint32_t)chunk.used / sizeof *words;
    chunk.used += (1 + rest.count) * sizeof *words * LOG_BOTH_HALVES;
    ck_assert((uint32_t)chunk.used <= chunk.size);
    *record = log_seal((uint64_t)kind << LOG_KIND_SHIFT | (time - chunk.time), rest.items, rest.count);
    memcpy(record + 1, rest.items, rest.count * sizeof *words);
    memcpy(words, &chunk, sizeof chunk);
}

void log_add(struct log_writer *log, struct logged event)
{
    uint64_t *words = log->words[1 + event.thread];
    append(words, LOG_THREAD, event.time, LIST(TRACKED_PID + event.thread));
    if (event.site)
        append(words, LOG_STACK, event.time, LIST(1, CODE + event.site));
    append(words, event.kind, event.time,
           event.kind == LOG_HEAP_END || event.kind == LOG_POOL_END ? LIST(event.address)
                                                                    : LIST(event.address, event.size));
}

void log_save(const struct log_writer *log)
{
    write_file("7" LOG_SUFFIX, log, sizeof *log);
}
