/* The process that most tests of the importer record. */
#pragma once

#include "support/harness.h"

enum { PID = 7, APP = 0x400000, APP_SIZE = 0x10000 };

/* Both take the fields of a gen_sample or gen_mmap. */
#define app_sample(g, ...) gen_sample(g, .pid = PID, __VA_ARGS__)
#define app_mmap(g, ...) gen_mmap(g, .pid = PID, __VA_ARGS__)

static inline void start_app(struct gen *g)
{
    gen_kernel(g, KERNEL_BASE);
    gen_comm(g, .time = 1, .pid = PID, .name = "app", .exec = true);
    app_mmap(g, .time = 2, .start = APP, .length = APP_SIZE, .path = "/generated/app");
}

/* Starts perf.data with the app running, and one event that has these fields of a gen_event. */
#define record_app(cpu, ...)                                                                                 \
    record_app_with(&(struct gen_options){.cpuid = (cpu)}, &(struct gen_event){__VA_ARGS__})

static inline struct gen *record_app_with(const struct gen_options *options, const struct gen_event *event)
{
    struct gen *g = gen_open_with("perf.data", options);
    gen_event_with(g, event);
    start_app(g);
    return g;
}

static inline void close_and_import(struct gen *g)
{
    gen_close(g);
    import("perf.data");
}

/* "0" where there is no such row. */
#define assert_diagnosed(code, expected)                                                                     \
    assert_text(sql("SELECT ifnull(sum(count), 0) FROM diagnostics WHERE code = '%s'", code), expected)

/* A line for each sample, with `frame` (SQL) for each of its frames from the leaf up. */
static inline const char *stacks_as(const char *frame)
{
    return sql("SELECT (SELECT group_concat(frame, ' ') FROM (SELECT %s AS frame FROM stack_frames "
               "WHERE stack_id = s.stack_id ORDER BY depth)) FROM samples s ORDER BY time, event_id",
               frame);
}

#define assert_stacks(expected) assert_text(stacks_as("printf('%x', ip)"), expected)
