/*
 * Writes the benchmark's generated inputs: generate KIND SAMPLES SEED FILE
 *
 * The kinds pebs, lbr and ibs show one made-up program of 2,000 functions. Its call paths and hot spots are
 * skewed, as real ones are, and do not depend on the number of samples. Data addresses are scattered evenly
 * over 4 GiB.
 *
 * The kind named is pebs with its functions named by a JIT map, perf-4000.map. In the kinds stacks and
 * branches, nearly every stack or branch differs from all others. In forks, each sample is from the child of
 * the one before.
 */
#include <inttypes.h>
#include <stdio.h>

#include "base/parse.h"
#include "support/hardware.h"
#include "support/random.h"

enum {
    PID = 4000,
    THREADS = 16,
    CPUS = 8,
    FUNCTIONS = 2000,
    FUNCTION_SIZE = 512,
    PATHS = 5000,
    MAX_CALLERS = 12,
    BRANCH_DEPTH = 32,
    SAMPLES_PER_BUFFER = 512,
    CONTENDED_LINES = 64,
};

#define CODE UINT64_C(0x55d000001000)
#define DATA UINT64_C(0x7f0000000000)
#define DATA_SIZE (UINT64_C(1) << 32)

struct path {
    uint64_t callers[MAX_CALLERS]; /* outermost first */
    uint32_t depth, function;
};

struct program {
    struct gen *file;
    struct random random;
    struct path paths[PATHS];
    int32_t forks;
};

static uint32_t skewed_below(struct random *random, uint32_t limit)
{
    return random_below(random, random_below(random, random_below(random, limit) + 1) + 1);
}

static uint64_t site(uint32_t function, uint32_t number)
{
    return CODE + (uint64_t)function * FUNCTION_SIZE + (uint64_t)number * 24 + 8;
}

/* Each path is an earlier one with one more call. */
static void make_paths(struct program *program)
{
    struct random random = {1};
    for (uint32_t i = 1; i < PATHS; i++) {
        struct path path = program->paths[random_below(&random, i)];
        path.depth -= path.depth == MAX_CALLERS;
        path.callers[path.depth++] = site(path.function, random_below(&random, 16));
        path.function = random_below(&random, FUNCTIONS);
        program->paths[i] = path;
    }
}

static struct gen_access choose_access(struct random *random, struct gen_sample *sample)
{
    static const enum served_by levels[] = {FROM_L1, FROM_L1, FROM_L1, FROM_LFB, FROM_LFB,
                                            FROM_L2, FROM_L3, FROM_L3, FROM_RAM, FROM_REMOTE_RAM};
    static const uint32_t latencies[SERVED_BY_COUNT] = {30, 45, 35, 70, 140, 220, 380, 450};
    struct gen_access access = {.from = levels[random_below(random, LENGTH(levels))],
                                .store = random_percent(random, 20),
                                .tlb_miss = random_percent(random, 10)};
    sample->addr = DATA + (uint64_t)random_below(random, DATA_SIZE / 8) * 8;
    if (random_percent(random, 2)) {
        access.from = FROM_L3_HITM;
        sample->addr =
            DATA + (uint64_t)random_below(random, CONTENDED_LINES) * 64 + (uint64_t)(sample->tid % 8) * 8;
    }
    sample->latency =
        access.store ? 0 : latencies[access.from] + skewed_below(random, 8 * latencies[access.from]);
    return access;
}

static void write_pebs(struct program *program, struct gen_sample sample, const struct path *path)
{
    uint64_t chain[MAX_CALLERS + 2] = {CONTEXT_USER, sample.ip + 4};
    for (uint32_t i = 0; i < path->depth; i++)
        chain[2 + i] = path->callers[path->depth - 1 - i];
    struct gen_access access = choose_access(&program->random, &sample);
    sample.event = access.store;
    sample.data_src = pebs_source_of(access);
    sample.chain = (struct gen_list){chain, path->depth + 2};
    gen_sample_with(program->file, &sample);
}

static void write_ibs(struct program *program, struct gen_sample sample, const struct path *path)
{
    struct random *random = &program->random;
    struct gen_ibs_op op = {.ip = sample.ip, .comp_to_ret = (uint16_t)skewed_below(random, 200)};
    if (random_percent(random, 60)) {
        ibs_op_serve(&op, choose_access(random, &sample));
        op.addr = sample.addr;
        op.phys_addr = sample.addr - DATA + DATA_SIZE;
        op.size = 8;
        op.miss_latency = op.dc_miss ? (uint16_t)sample.latency : 0;
    } else if (random_percent(random, 40)) {
        op.branch = op.taken = true;
        op.mispredicted = random_percent(random, 5);
        op.branch_target = site(path->function, 0);
    }
    op.tag_to_ret = (uint16_t)(20 + op.comp_to_ret + op.miss_latency);
    sample.raw = ibs_op_raw_of(&op);
    gen_sample_with(program->file, &sample);
}

/* A walk through the program, in which each branch has one of two targets. */
static void write_lbr(struct program *program, struct gen_sample sample, const struct path *path)
{
    struct random *random = &program->random;
    struct gen_branch branches[BRANCH_DEPTH];
    uint32_t function = path->function;
    uint32_t block = 0;
    for (size_t i = BRANCH_DEPTH; i > 0; i--) {
        block += random_below(random, 3);
        uint64_t from = site(function, block) + 16;
        struct random fixed = {from + random_percent(random, 10)};
        function = random_percent(&fixed, 30) ? skewed_below(&fixed, FUNCTIONS) : function;
        block = random_below(&fixed, 16);
        bool missed = random_percent(random, 4);
        branches[i - 1] = (struct gen_branch){from, site(function, block), missed, !missed,
                                              .cycles = (uint16_t)(1 + skewed_below(random, 200))};
    }
    sample.branches = (struct gen_branches){branches, BRANCH_DEPTH};
    gen_sample_with(program->file, &sample);
}

static uint64_t any_site(struct random *random)
{
    return site(random_below(random, FUNCTIONS), random_below(random, 20));
}

static void write_new_stack(struct program *program, struct gen_sample sample, const struct path *path)
{
    struct path own = {.depth = MAX_CALLERS, .function = path->function};
    for (uint32_t i = 0; i < MAX_CALLERS; i++)
        own.callers[i] =
            i < path->depth && i < MAX_CALLERS / 2 ? path->callers[i] : any_site(&program->random);
    write_pebs(program, sample, &own);
}

static void write_new_branches(struct program *program, struct gen_sample sample, const struct path *path)
{
    (void)path;
    struct gen_branch branches[BRANCH_DEPTH];
    for (size_t i = 0; i < BRANCH_DEPTH; i++)
        branches[i] = (struct gen_branch){any_site(&program->random), any_site(&program->random),
                                          .predicted = true, .cycles = 3};
    sample.branches = (struct gen_branches){branches, BRANCH_DEPTH};
    gen_sample_with(program->file, &sample);
}

static void write_child(struct program *program, struct gen_sample sample, const struct path *path)
{
    int32_t parent = program->forks ? PID + THREADS + program->forks : PID;
    sample.pid = sample.tid = PID + THREADS + ++program->forks;
    sample.time = 0;
    gen_fork(program->file, .pid = sample.pid, .parent = parent);
    gen_mmap(program->file, .pid = sample.pid, .start = DATA + DATA_SIZE, .length = 4096, .path = "//anon",
             .data = true);
    write_pebs(program, sample, path);
}

typedef void (*sample_writer)(struct program *program, struct gen_sample sample, const struct path *path);

static sample_writer open_file(struct program *program, const char *kind, const char *path)
{
    bool is_ibs = strcmp(kind, "ibs") == 0;
    struct gen *g = program->file = gen_open(path, .cpus = CPUS, .nodes = 2, .cache_line_size = 64,
                                             .cpuid = is_ibs ? CPUID_ZEN4 : CPUID_SKYLAKE);
    if (is_ibs) {
        gen_event(g, EVENT_IBS_OP, .period = 100003, .fields = BASIC_FIELDS | SAMPLE_RAW);
        return write_ibs;
    }
    if (has_word("lbr branches", kind)) {
        gen_event(g, EVENT_CYCLES, .period = 100003, .fields = BASIC_FIELDS | SAMPLE_BRANCH_STACK,
                  .branch_type = BRANCH_ANY);
        return strcmp(kind, "lbr") == 0 ? write_lbr : write_new_branches;
    }
    gen_event(g, EVENT_MEM_LOADS, .config1 = 30, .period = 10007, .fields = MEMORY_FIELDS | SAMPLE_CALLCHAIN);
    gen_event(g, EVENT_MEM_STORES, .period = 10007, .fields = MEMORY_FIELDS | SAMPLE_CALLCHAIN);
    return strcmp(kind, "stacks") == 0  ? write_new_stack
           : strcmp(kind, "forks") == 0 ? write_child
                                        : write_pebs;
}

static bool write_names(void)
{
    AUTO_FREE char *path = xformat("perf-%d.map", PID);
    FILE *map = fopen(path, "we");
    for (uint32_t i = 0; map && i < FUNCTIONS; i++)
        fprintf(map, "%" PRIx64 " %x function_%u\n", CODE + (uint64_t)i * FUNCTION_SIZE, FUNCTION_SIZE, i);
    return map && fclose(map) == 0;
}

static void start_program(struct gen *g, bool named)
{
    gen_comm(g, .pid = PID, .name = "server", .exec = true);
    gen_mmap(g, .pid = PID, .start = CODE, .length = (uint64_t)FUNCTIONS * FUNCTION_SIZE, .offset = 0x1000,
             .path = named ? "//anon" : "/generated/server");
    gen_mmap(g, .pid = PID, .start = DATA, .length = DATA_SIZE, .path = "//anon", .data = true);
    for (int32_t thread = 1; thread < THREADS; thread++)
        gen_fork(g, .pid = PID, .tid = PID + thread);
}

/* As perf does, it copies each CPU's buffer in turn, so the file is not in time order. */
static void write_samples(struct program *program, sample_writer write, uint64_t count)
{
    for (uint64_t i = 0; i < count; i++) {
        uint64_t round = i / SAMPLES_PER_BUFFER / CPUS;
        uint32_t cpu = (uint32_t)(i / SAMPLES_PER_BUFFER % CPUS);
        const struct path *path = &program->paths[skewed_below(&program->random, PATHS)];
        write(program,
              (struct gen_sample){.time = 3600000000000 +
                                          (round * SAMPLES_PER_BUFFER + i % SAMPLES_PER_BUFFER) * 250000 +
                                          (uint64_t)cpu * 1000,
                                  .pid = PID,
                                  .tid = PID + (int32_t)(cpu + round % 2 * CPUS),
                                  .cpu = cpu,
                                  .exact = true,
                                  .ip = site(path->function, skewed_below(&program->random, 20))},
              path);
        if ((i + 1) % ((uint64_t)SAMPLES_PER_BUFFER * CPUS) == 0)
            gen_round(program->file);
    }
}

int main(int count, char **words)
{
    uint64_t samples;
    AUTO_FREE struct program *program = xcalloc(1, sizeof *program);
    if (count != 5 || !has_word("pebs lbr ibs named stacks branches forks", words[1]) ||
        !parse_unsigned(span_of(words[2]), &samples) ||
        !parse_unsigned(span_of(words[3]), &program->random.state)) {
        fputs("usage: generate pebs|lbr|ibs|named|stacks|branches|forks SAMPLES SEED FILE\n", stderr);
        return 2;
    }
    make_paths(program);
    sample_writer write = open_file(program, words[1], words[4]);
    bool named = strcmp(words[1], "named") == 0;
    start_program(program->file, named);
    write_samples(program, write, samples);
    gen_close(program->file);
    return named && !write_names();
}
