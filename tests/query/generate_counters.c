/*
 * Generates what `perf mem record` might see of docs/examples/counters.c, for machines without PEBS. Nothing
 * is measured: four threads take turns at random, and a load is a HITM if another thread wrote its line last.
 * The addresses are those of the real binary, so the result follows its real layout.
 */
#include <stdio.h>

#include "support/hardware.h"
#include "support/random.h"

/* Where the array is loaded, whatever its address in the binary; the walk-through quotes it. */
#define WORKERS UINT64_C(0x55d0c0004080)

enum { PID = 5200, THREADS = 4, LINE_SIZE = 64, MOST_LINES = 64, SAMPLES = 4000, ARGUMENT_COUNT = 8 };

struct layout {
    uint64_t ip, array, array_size, field; /* ELF addresses, and the counter's offset in an element */
};

static void add_samples(struct gen *g, struct layout layout, uint64_t base)
{
    struct random random = {1};
    uint32_t last_writers[MOST_LINES] = {0};
    for (uint64_t i = 0; i < SAMPLES; i++) {
        uint32_t thread = random_below(&random, THREADS);
        uint64_t offset = thread * layout.array_size / THREADS + layout.field;
        uint32_t *writer = &last_writers[offset / LINE_SIZE % MOST_LINES];
        bool stolen = *writer && *writer != thread + 1;
        *writer = thread + 1;
        struct gen_access access = {.from = stolen ? FROM_L3_HITM : FROM_L1, .store = i % 2, .locked = true};
        uint32_t latency = stolen ? random_between(&random, 120, 400) : random_between(&random, 30, 40);
        gen_sample(g, .event = access.store, .time = 1000000000 + i * 250000, .pid = PID,
                   .tid = PID + 1 + (int32_t)thread, .cpu = thread, .exact = true, .ip = base + layout.ip,
                   .addr = WORKERS + offset, .latency = access.store ? 0 : latency,
                   .data_src = pebs_source_of(access));
    }
}

int main(int count, char **words)
{
    if (count != ARGUMENT_COUNT) {
        fputs("usage: generate-counters OUTPUT BINARY BUILD_ID IP ARRAY ARRAY_SIZE FIELD\n", stderr);
        return 2;
    }
    struct layout layout = {strtoull(words[4], NULL, 16), strtoull(words[5], NULL, 16),
                            strtoull(words[6], NULL, 16), strtoull(words[7], NULL, 16)};
    uint64_t base = WORKERS - layout.array;
    uint64_t code_page = layout.ip & ~UINT64_C(0xfff);
    struct gen *g =
        gen_open(words[1], .cache_line_size = LINE_SIZE, .cpu_desc = "Generated data, as of an Intel Xeon");
    gen_event(g, EVENT_MEM_LOADS, .config1 = 30, .fields = MEMORY_FIELDS, .period = 30011);
    gen_event(g, EVENT_MEM_STORES, .fields = MEMORY_FIELDS, .period = 30011);
    gen_comm(g, .pid = PID, .name = "counters", .exec = true);
    gen_mmap(g, .pid = PID, .start = base + code_page, .length = 0x1000, .offset = code_page,
             .path = words[2], .build_id = words[3]);
    for (int32_t thread = 1; thread <= THREADS; thread++)
        gen_fork(g, .pid = PID, .tid = PID + thread);
    add_samples(g, layout, base);
    gen_close(g);
    return EXIT_SUCCESS;
}
