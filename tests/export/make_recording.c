/*
 * Usage: make-recording pebs|ibs|time|names|maze|few|lines SAMPLES OUTPUT
 *
 * Generates a recording for the exports' tests, the same each time but for its addresses:
 *   pebs, ibs  four threads in programs/shop.c, which is linked in, with false and true sharing, and a
 *              phase that waits for remote DRAM
 *   time       a timer's samples all over the start of the same functions, from which accesses are inferred
 *   names      binaries, threads and a host with names that are special in some format
 *   maze       random deep stacks in binaries with long names, so that nothing merges
 *   few        SAMPLES of everything
 *   lines      SAMPLES contended lines
 */
#include <err.h>
#include <string.h>
#include <unistd.h>

#include "export/awkward_names.h"
#include "export/process_maps.h"
#include "export/programs/shop.h"
#include "support/hardware.h"
#include "support/random.h"

enum { PID = 4200, MAX_DEPTH = 40, PROLOGUE_SIZE = 8, BINARY_SIZE = 1 << 20, MAZE_BINARIES = 20 };

#define START_TIME UINT64_C(1000000000)
#define DURATION UINT64_C(8000000000)

struct activity {
    uint64_t (*calls[5])(uint64_t); /* the sampled function first */
    const void *data;
    uint32_t items, stride; /* with no items, each thread has its own */
    uint32_t share, miss_percent, store_percent;
    enum served_by miss;
    bool locked, in_bursts;
};

#define IN_REQUEST handle_request, worker_main
#define ARRAY(first, count, stride) &(first), count, stride
#define PRODUCTS(field) ARRAY(catalog[0].field, SHOP_PRODUCTS, sizeof *catalog)
#define PER_THREAD(field) ARRAY(stats[0].field, 0, sizeof *stats)

static const struct activity activities[] = {
    {{count_request, IN_REQUEST}, PER_THREAD(requests), 20, 85, 25, FROM_L3_HITM, false, false},
    {{count_bytes, send_reply, IN_REQUEST}, PER_THREAD(bytes_sent), 9, 70, 25, FROM_L3_HITM, false, false},
    {{spin_lock, next_order, worker_main}, ARRAY(queue.lock, 1, 0), 7, 60, 10, FROM_L3_HITM, true, false},
    {{find_product, price_basket, IN_REQUEST}, PRODUCTS(price), 17, 45, 0, FROM_RAM, false, false},
    {{apply_tax, price_basket, IN_REQUEST}, ARRAY(tax_rates, 64, 8), 12, 30, 0, FROM_L2, false, false},
    {{find_session, parse_request, IN_REQUEST}, ARRAY(sessions, 9000, 8), 14, 55, 0, FROM_L3, false, false},
    {{parse_request, IN_REQUEST}, ARRAY(tax_rates, 64, 8), 6, 40, 0, FROM_LFB, false, false},
    {{scan_stock, reindex_catalog, worker_main}, PRODUCTS(stock), 11, 80, 0, FROM_REMOTE_RAM, false, true},
    {{find_product, reindex_catalog, worker_main}, PRODUCTS(price), 4, 60, 0, FROM_RAM, false, true},
};

static const struct activity *pick_activity(struct random *random, uint64_t time)
{
    bool in_burst = time * 8 / DURATION % 4 == 2;
    for (;;) {
        const struct activity *activity = &activities[random_below(random, LENGTH(activities))];
        if (random_percent(random, activity->share * (activity->in_bursts ? 4 * in_burst : 1)))
            return activity;
    }
}

static uint64_t pick_latency(struct random *random, enum served_by from)
{
    static const uint32_t typical[SERVED_BY_COUNT] = {
        [FROM_L1] = 6,       [FROM_LFB] = 26,  [FROM_L2] = 14,          [FROM_L3] = 46,
        [FROM_L3_HITM] = 95, [FROM_RAM] = 210, [FROM_REMOTE_RAM] = 400, [FROM_REMOTE_HITM] = 500,
    };
    uint64_t latency = typical[from] * random_between(random, 80, 150) / 100;
    while (random_percent(random, 25) && latency < UINT16_MAX / 2)
        latency += latency / 2;
    return latency;
}

static void serve_by_ibs(struct gen_sample *sample, struct gen_access access)
{
    struct gen_ibs_op op = {.ip = sample->ip, .addr = sample->addr, .size = sizeof(uint64_t)};
    op.tag_to_ret = (uint16_t)(sample->latency + 20);
    op.miss_latency = access.from == FROM_L1 ? 0 : (uint16_t)sample->latency;
    ibs_op_serve(&op, access);
    sample->event = 0;
    sample->raw = ibs_op_raw_of(&op);
}

static void add_shop_sample(struct gen *g, struct random *random, uint64_t time, bool ibs)
{
    const struct activity *activity = pick_activity(random, time);
    uint64_t chain[1 + LENGTH(activity->calls)] = {CONTEXT_USER};
    size_t depth = 1;
    for (; activity->calls[depth - 1]; depth++)
        chain[depth] = (uintptr_t)activity->calls[depth - 1] + PROLOGUE_SIZE + (depth > 1);
    uint32_t worker = random_below(random, SHOP_WORKERS);
    uint64_t item = activity->items ? random_below(random, activity->items) : worker;
    struct gen_access access = {.from = FROM_L1, .locked = activity->locked};
    access.store = random_percent(random, activity->store_percent);
    if (random_percent(random, activity->miss_percent))
        access.from = activity->miss;
    struct gen_sample sample = {
        .event = access.store,
        .time = START_TIME + time,
        .pid = PID,
        .tid = PID + 1 + (int32_t)worker,
        .cpu = worker,
        .exact = true,
        .ip = chain[1],
        .period = random_between(random, 9000, 11000),
        .addr = (uintptr_t)activity->data + item * activity->stride,
        .data_src = pebs_source_of(access),
        .latency = access.store ? 0 : pick_latency(random, access.from),
        .chain = {chain, depth},
    };
    if (ibs)
        serve_by_ibs(&sample, access);
    gen_sample_with(g, &sample);
}

static void write_shop(const char *path, uint64_t samples, bool ibs)
{
    struct gen *g = gen_open(path, .cpuid = ibs ? CPUID_ZEN4 : CPUID_SKYLAKE, .nodes = 2,
                             .cmdline = ibs ? "make-recording ibs" : "make-recording pebs");
    if (ibs) {
        gen_event(g, EVENT_IBS_OP, .fields = BASIC_FIELDS | SAMPLE_CALLCHAIN | SAMPLE_RAW);
    } else {
        gen_event(g, EVENT_MEM_LOADS, .config1 = 4, .fields = MEMORY_FIELDS | SAMPLE_CALLCHAIN);
        gen_event(g, EVENT_MEM_STORES, .fields = MEMORY_FIELDS | SAMPLE_CALLCHAIN);
    }
    gen_comm(g, .pid = PID, .name = "shop", .exec = true);
    gen_process_maps(g, getpid(), PID, true);
    for (int32_t worker = 1; worker <= SHOP_WORKERS; worker++)
        gen_fork(g, .pid = PID, .tid = PID + worker, .parent_tid = PID);
    struct random random = {1};
    for (uint64_t i = 0; i < samples; i++)
        add_shop_sample(g, &random, DURATION / samples * i, ibs);
    gen_close(g);
}

static void write_time(const char *path, uint64_t samples)
{
    enum { SAMPLED_BYTES = 64 };
    struct gen *g = gen_open(path, .cache_line_size = 64);
    gen_event(g, .name = "cpu-clock", .type = TYPE_SOFTWARE);
    gen_process_maps(g, getpid(), PID, true);
    for (uint64_t i = 0; i < samples; i++)
        gen_sample(g, .pid = PID,
                   .ip = (uintptr_t)activities[i / SAMPLED_BYTES % LENGTH(activities)].calls[0] +
                         i % SAMPLED_BYTES);
    gen_close(g);
}

struct maze {
    uint32_t binaries, places, depth; /* `places` in each binary */
};

static uint64_t pick_place(struct random *random, struct maze maze)
{
    uint64_t binary = 1 + random_below(random, maze.binaries);
    /* Low places are likelier, so that the tree has large nodes and a long tail. */
    return binary * BINARY_SIZE +
           UINT64_C(16) * (1 + random_below(random, 1 + random_below(random, maze.places)));
}

static void add_maze_samples(struct gen *g, uint64_t samples, struct maze maze)
{
    struct random random = {2};
    for (uint64_t i = 0; i < samples; i++) {
        uint64_t chain[1 + MAX_DEPTH] = {CONTEXT_USER};
        size_t depth = random_between(&random, 1, maze.depth);
        /* The outer frames come from one of a few thousand paths. */
        struct random path = {random_below(&random, 1 + random_below(&random, 3000))};
        for (size_t at = depth; at > 0; at--)
            chain[at] = pick_place(at > 2 ? &path : &random, maze);
        enum served_by from = random_below(&random, SERVED_BY_COUNT);
        gen_sample(g, .time = START_TIME + DURATION / samples * i, .pid = PID,
                   .tid = PID + (int32_t)random_below(&random, maze.binaries), .ip = chain[1],
                   .period = random_between(&random, 1, 5000), .addr = pick_place(&random, maze),
                   .data_src = pebs_source(.from = from), .latency = pick_latency(&random, from),
                   .chain = {chain, depth + 1},
                   .branches = BRANCHES({.from = chain[depth], .to = chain[1], .mispredicted = true}));
        if (i % 10000 == 0)
            gen_round(g);
    }
}

static void write_maze(const char *path, uint64_t samples, bool awkward)
{
    struct maze maze =
        awkward ? (struct maze){LENGTH(awkward_names), 2, 4} : (struct maze){MAZE_BINARIES, 500, MAX_DEPTH};
    AUTO_TEXT host = {0};
    for (size_t i = 0; awkward && i < LENGTH(awkward_names); i++)
        text_add(&host, awkward_names[i]);
    struct gen *g = gen_open(path, .hostname = host.count ? text_string(&host) : NULL,
                             .cmdline = host.count ? text_string(&host) : NULL);
    gen_event(g, EVENT_MEM_LOADS, .fields = MEMORY_FIELDS | SAMPLE_CALLCHAIN | SAMPLE_BRANCH_STACK,
              .branch_type = BRANCH_ANY);
    for (uint32_t i = 0; i < maze.binaries; i++) {
        AUTO_FREE char *name = awkward ? xstrdup(awkward_names[i]) : xformat("/lib/%0250u", i);
        gen_comm(g, .pid = PID, .tid = PID + (int32_t)i, .name = awkward ? name : "maze");
        gen_mmap(g, .pid = PID, .start = (i + UINT64_C(1)) * BINARY_SIZE, .length = BINARY_SIZE,
                 .path = name);
    }
    add_maze_samples(g, samples, maze);
    gen_close(g);
}

/* With `count` of everything, so that the page's words must agree with its numbers. */
static void write_few(const char *path, uint32_t count)
{
    struct gen *g = gen_open(path);
    gen_event(g, EVENT_MEM_LOADS, .fields = MEMORY_FIELDS, .period = 1);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t start = UINT64_C(0x1000) * (i + 1);
        AUTO_FREE char *name = xformat("/missing/%u", i);
        gen_mmap(g, .pid = 7, .start = start, .length = 0x1000, .path = name);
        gen_sample(g, .pid = 7, .tid = 7 + (int)i, .ip = start, .addr = 0x9000, .latency = count,
                   .data_src = pebs_source(.from = FROM_L1));
    }
    gen_close(g);
}

/* Two threads contend for each line. Only the last and cheapest is shared falsely. The code is the kernel's.
 */
static void write_lines(const char *path, uint32_t count)
{
    const uint64_t code = UINT64_C(0xffffffffb1e00a67);
    struct gen *g = gen_open(path);
    gen_event(g, EVENT_MEM_LOADS, .fields = MEMORY_FIELDS | SAMPLE_BRANCH_STACK, .period = 1,
              .branch_type = BRANCH_ANY);
    for (uint32_t i = 0; i < 40 * count; i++) {
        uint32_t line = i / 40;
        uint32_t offset = line == count - 1 ? i % 2 * 32 : 0;
        gen_sample(g, .pid = 7, .tid = 7 + (int)(i % 2), .ip = code, .addr = 0x100000 + 64 * line + offset,
                   .latency = 1000 - line, .data_src = pebs_source(.from = FROM_L3_HITM, .locked = true),
                   .branches = BRANCHES({.from = code + 16, .to = code}));
    }
    gen_close(g);
}

int main(int argc, char **argv)
{
    if (argc != 4 || !has_word("pebs ibs time names maze few lines", argv[1]))
        errx(2, "usage: make-recording pebs|ibs|time|names|maze|few|lines SAMPLES OUTPUT");
    uint64_t samples = strtoull(argv[2], NULL, 10);
    if (has_word("pebs ibs", argv[1]))
        write_shop(argv[3], samples, strcmp(argv[1], "ibs") == 0);
    else if (strcmp(argv[1], "time") == 0)
        write_time(argv[3], samples);
    else if (has_word("few lines", argv[1]))
        (strcmp(argv[1], "few") == 0 ? write_few : write_lines)(argv[3], (uint32_t)samples);
    else
        write_maze(argv[3], samples, strcmp(argv[1], "names") == 0);
    return 0;
}
