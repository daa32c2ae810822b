/*
 * Generates what `perf mem record` might see of a program, from the trace of its accesses that Valgrind's
 * Lackey writes. The instructions and addresses are real. The latencies come from a model of one cache.
 */
#include <stdio.h>

#include "support/hardware.h"
#include "support/random.h"

/* Valgrind loads a position-independent program here, its libraries from CODE_END on, and the stack far
 * above. */
enum { LOAD_BASE = 0x108000, CODE_END = 0x4000000 };
enum { PID = 5300, LINE_SIZE = 64, CACHED_LINES = 512, PERIOD = 101, HIT_CYCLES = 5, MISS_CYCLES = 200 };

static void add_samples(struct gen *g, FILE *trace)
{
    struct random random = {1};
    uint64_t cache[CACHED_LINES] = {0};
    uint64_t ip = 0;
    char text[256];
    while (fgets(text, sizeof text, trace)) {
        uint64_t address = strlen(text) > 3 ? strtoull(text + 3, NULL, 16) : 0;
        ip = text[0] == 'I' ? address : ip;
        /* What the libraries and the stack see changes with the environment, and the pages quote the result.
         */
        if (text[0] != ' ' || ip >= CODE_END || address > UINT32_MAX)
            continue;
        uint64_t line = address / LINE_SIZE;
        bool hits = cache[line % CACHED_LINES] == line;
        bool store = text[1] == 'S';
        uint64_t latency = hits ? HIT_CYCLES : MISS_CYCLES;
        cache[line % CACHED_LINES] = line;
        if (!random_below(&random, PERIOD))
            gen_sample(g, .event = store, .pid = PID, .exact = true, .ip = ip, .addr = address,
                       .latency = store ? 0 : latency,
                       .data_src = pebs_source(.from = hits ? FROM_L1 : FROM_RAM, .store = store));
    }
}

int main(int count, char **words)
{
    if (count != 4) {
        fputs("usage: generate-from-trace OUTPUT BINARY BUILD_ID <TRACE\n", stderr);
        return 2;
    }
    struct gen *g =
        gen_open(words[1], .cache_line_size = LINE_SIZE, .cpu_desc = "Generated data, as of an Intel Xeon");
    gen_event(g, EVENT_MEM_LOADS, .fields = MEMORY_FIELDS, .period = PERIOD);
    gen_event(g, EVENT_MEM_STORES, .fields = MEMORY_FIELDS, .period = PERIOD);
    gen_comm(g, .pid = PID, .name = basename(words[2]), .exec = true);
    gen_mmap(g, .pid = PID, .start = LOAD_BASE + 0x1000, .length = 0x1000, .offset = 0x1000, .path = words[2],
             .build_id = words[3]);
    add_samples(g, stdin);
    gen_close(g);
    return EXIT_SUCCESS;
}
