/* Writes a log of allocations for a generated recording. Each thread has one chunk. */
#pragma once

#include "base/allocation_log.h"
#include "support/harness.h"

enum { LOG_THREADS = 3, TRACKED_PID = 7, CODE = 0x400000 };

struct log_writer {
    uint64_t words[1 + LOG_THREADS][LOG_HEADER_SIZE / sizeof(uint64_t)];
};

struct logged {
    enum log_kind kind;
    uint32_t thread; /* from 0 */
    uint64_t time, address, size;
    uint64_t site; /* of a begin: its alloc_site is "app+SITE" */
};

/* Opens perf.data with a load event and a store event, and a process that announces the log 7.allocations. */
struct gen *open_tracked(void);
struct log_writer *log_start(void);
void log_add(struct log_writer *log, struct logged event);
void log_save(const struct log_writer *log);
