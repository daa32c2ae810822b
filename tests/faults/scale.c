/*
 * Time and memory on very large inputs. Each shape is tried at full size and at a quarter of it, by CPU time:
 * linear work takes 4 times as long, and quadratic work 16 times.
 */
#include <stdio.h>
#include <sys/resource.h>

#include "faults/bad_luck.h"

enum { MANY = 100000, DEEP = 10000, DEEP_STACKS = 25, PID = 7, PAGE = 4096, WORST_RATIO = 9 };
#define BASE UINT64_C(0x10000000)
#define NOISE_SECONDS 0.3

static void add_access(struct gen *g, int32_t pid, uint64_t ip, uint64_t addr)
{
    gen_sample(g, .pid = pid, .ip = ip, .addr = addr, .latency = 50, .exact = true,
               .data_src = pebs_source(.from = FROM_L3_HITM), .chain = LIST(CONTEXT_USER, ip, BASE + 1));
}

static void maps_of_one_process(struct gen *g, uint32_t count)
{
    for (uint64_t i = 0; i < count; i++)
        gen_build_id(g, formatted("/generated/%llu.so", (unsigned long long)i),
                     formatted("%040llx", (unsigned long long)i + 1));
    for (uint64_t i = 0; i < count; i++) {
        gen_mmap(g, .pid = PID, .start = BASE + i * PAGE, .length = PAGE,
                 .path = formatted("/generated/%llu.so", (unsigned long long)i));
        add_access(g, PID, BASE + i * PAGE, BASE + i / 2 * PAGE);
    }
}

static void maps_that_split_another(struct gen *g, uint32_t count)
{
    gen_mmap(g, .pid = PID, .start = BASE, .length = (uint64_t)count * 2 * PAGE, .path = "/generated/large");
    for (uint64_t i = count; i > 0; i--) {
        gen_mmap(g, .pid = PID, .start = BASE + (2 * i - 1) * PAGE, .length = PAGE, .path = "//anon",
                 .data = true);
        add_access(g, PID, BASE + (2 * i - 2) * PAGE, BASE + (2 * i - 1) * PAGE);
    }
}

/* The parent has more maps the more children it has, so a copy at each fork would be quadratic. */
static void children_of_one_process(struct gen *g, uint32_t count)
{
    for (uint64_t i = 0; i < count / 10; i++)
        gen_mmap(g, .pid = PID, .start = BASE + i * PAGE, .length = PAGE, .path = "/generated/server");
    for (int32_t pid = PID + 1; pid <= PID + (int32_t)count; pid++) {
        gen_fork(g, .pid = pid, .parent = PID);
        gen_mmap(g, .pid = pid, .start = BASE + PAGE, .length = PAGE, .path = "//anon", .data = true);
        add_access(g, pid, BASE + 8, BASE + PAGE);
        gen_exit(g, .pid = pid, .parent = PID);
    }
}

static void a_line_of_descendants(struct gen *g, uint32_t count)
{
    gen_mmap(g, .pid = PID, .start = BASE, .length = PAGE, .path = "/generated/shell");
    for (int32_t pid = PID + 1; pid <= PID + (int32_t)count; pid++) {
        gen_fork(g, .pid = pid, .parent = pid - 1);
        add_access(g, pid, BASE + 8, BASE + 64);
    }
}

static void programs_of_a_build(struct gen *g, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        int32_t pid = PID + 1 + (int32_t)(i % 1000);
        gen_fork(g, .pid = pid, .parent = PID);
        gen_comm(g, .pid = pid, .name = formatted("cc%u", i), .exec = true);
        gen_mmap(g, .pid = pid, .start = BASE, .length = PAGE, .path = "/generated/cc");
        gen_mmap(g, .pid = pid, .start = BASE + PAGE, .length = PAGE, .path = "//anon");
        add_access(g, pid, BASE + (uint64_t)(i % 2) * PAGE, BASE + 64);
        gen_exit(g, .pid = pid, .parent = PID);
    }
}

/* One record holds at most about 8,190 addresses, so half of each stack comes in a deferred chain. */
static void add_deep_stacks(struct gen *g, uint32_t depth, uint64_t step)
{
    size_t half = depth / 2;
    uint64_t *kernel = keep(xcalloc(half + 3, sizeof *kernel));
    uint64_t *user = keep(xcalloc(half, sizeof *user));
    gen_kernel(g, KERNEL_BASE);
    gen_mmap(g, .pid = PID, .start = BASE, .length = 1 << 20, .path = "/generated/deep");
    for (uint64_t stack = 1; stack <= DEEP_STACKS; stack++) {
        for (size_t i = 0; i < half; i++) {
            kernel[i + 1] = KERNEL_BASE + 8 + i * step;
            user[i] = BASE + 8 + i * step;
        }
        user[half - 1] = BASE + 8 * stack + 1; /* a root of its own, so that the stacks share nothing */
        kernel[0] = CONTEXT_KERNEL;
        kernel[half + 1] = CONTEXT_USER_DEFERRED;
        kernel[half + 2] = stack;
        gen_sample(g, .pid = PID, .ip = kernel[1], .chain = {kernel, half + 3}, .addr = BASE, .latency = 50,
                   .data_src = pebs_source(.from = FROM_RAM));
        gen_deferred(g, PID, PID, stack, (struct gen_list){user, half});
    }
}

static void deep_stacks(struct gen *g, uint32_t depth)
{
    add_deep_stacks(g, depth, 16);
}

static void deep_recursion(struct gen *g, uint32_t depth)
{
    add_deep_stacks(g, depth, 0);
}

#define RESOLVED "SELECT count(dso) FROM samples"
#define DEPTH "SELECT count(*) FROM stack_frames WHERE stack_id = (SELECT max(stack_id) FROM samples)"

struct shape {
    const char *name;
    void (*write)(struct gen *g, uint32_t size);
    uint32_t size;
    const char *gives_size;
};

static double cpu_seconds_of_children(void)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

/* Negative if the command does not apply. The small stack shows any recursion as deep as the input. */
static double seconds_of(const char *folder, const char *command)
{
    double start = cpu_seconds_of_children();
    struct outcome outcome =
        shell("cd %s; ulimit -t 60 -s 512; perfdb %s >/dev/null; rm -rf *.out", folder, command);
    ck_assert_msg(outcome.status <= 2, "%s in %s: status %d: %.2000s", command, folder, outcome.status,
                  outcome.err);
    return outcome.status ? -1 : cpu_seconds_of_children() - start;
}

static bool assert_linear(const struct shape *shape, const char *command)
{
    double quarter = seconds_of("quarter", command);
    double full = seconds_of("full", command);
    ck_assert_msg((quarter < 0) == (full < 0), "%s works at only one size", command);
    if (full < 0)
        return false;
    printf("# %s: %s: %.2f s, and %.2f s for a quarter\n", shape->name, command, full, quarter);
    fflush(stdout);
    ck_assert_msg(full < WORST_RATIO * quarter + NOISE_SECONDS, "%s is not linear", command);
    return true;
}

static void write_shape(const struct shape *shape, const char *folder, uint32_t size)
{
    must(run("mkdir", folder));
    struct gen *g = gen_open(formatted("%s/perf.data", folder), .cache_line_size = 64);
    gen_event(g, EVENT_MEM_LOADS, .fields = MEMORY_FIELDS | SAMPLE_CALLCHAIN, .max_stack = UINT16_MAX);
    shape->write(g, size);
    gen_close(g);
}

static void try_shape(const struct shape *shape)
{
    write_shape(shape, "quarter", shape->size / 4);
    write_shape(shape, "full", shape->size);
    ck_assert(assert_linear(shape, "import"));
    assert_text(sql_in("full/perf.db", "%s", shape->gives_size), formatted("%u", shape->size));
    ck_assert(assert_linear(shape, formatted("query '%s'", shape->gives_size)));
    ck_assert(assert_linear(shape, "info"));
    /* Parquet has a row for each mapping that each child inherits, so there the result itself is quadratic.
     */
    for (size_t i = 0; reading_command(i); i++)
        if (shape->write != children_of_one_process || !starts_with(reading_command(i), "export parquet"))
            assert_linear(shape, reading_command(i));
    ck_assert(assert_linear(shape, "remove 1"));
}

#define SHAPE(write, size, gives_size)                                                                       \
    TEST(linear_with_##write)                                                                                \
    {                                                                                                        \
        try_shape(&(struct shape){#write, write, size, gives_size});                                         \
    }

SHAPE(maps_of_one_process, MANY, RESOLVED)
SHAPE(maps_that_split_another, MANY, RESOLVED)
SHAPE(children_of_one_process, MANY, RESOLVED)
SHAPE(a_line_of_descendants, MANY, RESOLVED)
SHAPE(programs_of_a_build, MANY, RESOLVED)
SHAPE(deep_stacks, DEEP, DEPTH)
SHAPE(deep_recursion, DEEP, DEPTH)

static void distinct_stacks(struct gen *g, uint32_t count)
{
    enum { FRAMES = 24, PLACES = 4096 };
    struct random random = {1};
    uint64_t chain[FRAMES + 1] = {CONTEXT_USER};
    gen_mmap(g, .pid = PID, .start = BASE, .length = 1 << 20, .path = "/generated/app");
    for (uint32_t stack = 0; stack < count; stack++) {
        for (size_t i = 1; i <= FRAMES; i++)
            chain[i] = BASE + 8 + 16 * random_below(&random, PLACES);
        gen_sample(g, .pid = PID, .ip = chain[1], .chain = {chain, FRAMES + 1});
    }
}

TEST(options_on_frames_hold_the_stacks_only_once)
{
    write_shape(&(struct shape){.write = distinct_stacks}, "full", 3 * MANY);
    must(perfdb("import", "full/perf.data"));
    const char *const options[] = {"--hide=app+0x8", "--own=app", "--fold-recursion"};
    long plain = perfdb("stacks").peak_kib;
    for (size_t i = 0; i < LENGTH(options); i++) {
        struct outcome outcome = perfdb("stacks", options[i]);
        must(outcome);
        printf("# stacks %s: %ld KiB, and %ld KiB without\n", options[i], outcome.peak_kib, plain);
        ck_assert_int_lt(outcome.peak_kib, plain * 5 / 4);
    }
}

/* Each line is met twice, far apart, so its two parts come back from different places in the file. */
TEST(groups_and_sorted_rows_past_the_budget_come_back_whole)
{
    enum { LINES = 1500000, HEAVY = 777 };
    struct gen *g = gen_open("perf.data", .cpus = 2);
    gen_event(g, EVENT_MEM_LOADS, .fields = MEMORY_FIELDS | SAMPLE_PHYS_ADDR);
    struct random random = {1};
    for (uint64_t i = 0; i < 2 * LINES; i++) {
        uint64_t line = i * 7919 % LINES;
        gen_sample(g, .pid = PID, .tid = PID + (i >= LINES && line == HEAVY), .ip = BASE,
                   .addr = BASE + line * 64, .phys_addr = random_next(&random),
                   .latency = line == HEAVY ? 900 + i / LINES : 50, .data_src = pebs_source(.from = FROM_L3));
    }
    gen_close(g);
    import("perf.data");
    struct outcome lines = perfdb("mem", "--by", "cache_line", "--limit", "2", "--format", "csv");
    assert_contains(must(lines), "\n0x1000c240,7,load,2,1801,");
    assert_contains(lines.err, "2 of 1,500,000 rows");
    assert_exit(shell("TMPDIR=missing perfdb mem --by cache_line --limit 2"), 1, "Set TMPDIR");
    const char *sorting =
        "perfdb query --format csv 'SELECT cache_line + 0, sample_id, phys_addr + 0, time, seconds "
        "FROM mem_samples ORDER BY cache_line' | tail -n +2";
    assert_text(must(shell("%s >rows; sort -c -t, -k1,1n -k2,2n -u rows; wc -l <rows", sorting)),
                "3000000\n");
    assert_exit(shell("TMPDIR=missing %s", sorting), 1, "Set TMPDIR");
}
