#include "query/scenes.h"

#define LINE (LOAD_BASE + STATS)
#define HEAP UINT64_C(0x7e0000000000)
#define PLACE "recording_id, cache_line, iif(data_mapping = '/dev/shm/ring' OR addr < 0, 0, process_id)"
#define COUNTS "count(*) FILTER (WHERE snoop = 'hitm'), sum(op = 'load'), sum(op = 'store')"

TEST_EACH(lines_equal_sql_under_each_filter, SAMPLE_FILTERS + 1)
{
    import_scenes(_i % 2 ? SCENE_IBS : SCENE_PEBS, 1000 + (uint64_t)_i);
    assert_same_rows(report("cache_line, hitm, loads, stores, threads, cost", "sharing -r all %s",
                            filter_cases[_i].options),
                     sql("SELECT %s, " COUNTS ", count(DISTINCT tid), sum(latency * period) FROM %s "
                         "WHERE addr AND %s GROUP BY " PLACE " HAVING sum(snoop = 'hitm')",
                         HEX("cache_line"), TIMED("mem_samples"), filter_cases[_i].condition));
}

TEST_EACH(one_line_equals_sql, CONTEXT_FILTERS)
{
    const char *keys = "line_offset, data_member, tid, " LABEL ", file, line";
    import_scenes(SCENE_PEBS, 1100 + (uint64_t)_i);
    assert_same_rows(report("line_offset, data_member, tid, symbol, file, line, hitm, loads, stores",
                            "sharing -r all --line %llx %s", (unsigned long long)LINE + 5,
                            filter_cases[_i].options),
                     sql("SELECT %s, " COUNTS " FROM %s WHERE cache_line = %lld AND %s GROUP BY %s", keys,
                         TIMED("mem_samples"), (long long)LINE, filter_cases[_i].condition, keys));
}

/* Picks what `thread` does to the planted line: the offset, and whether it may write there. */
typedef uint64_t (*behaviour)(struct random *random, uint32_t thread, bool *may_write);

static uint64_t own_counters(struct random *random, uint32_t thread, bool *may_write)
{
    *may_write = random_percent(random, 90);
    return 16 * thread;
}

static uint64_t one_counter(struct random *random, uint32_t thread, bool *may_write)
{
    *may_write = thread || random_percent(random, 50);
    return 8;
}

static uint64_t counters_beside_a_lock(struct random *random, uint32_t thread, bool *may_write)
{
    return random_percent(random, 30) ? one_counter(random, thread, may_write)
                                      : own_counters(random, thread, may_write);
}

static uint64_t counters_and_a_rare_reader(struct random *random, uint32_t thread, bool *may_write)
{
    *may_write = !random_percent(random, 3);
    return 16 * (*may_write ? thread : (thread + 1) % 4);
}

static uint64_t a_writer_beside_a_constant(struct random *random, uint32_t thread, bool *may_write)
{
    *may_write = !thread;
    return thread ? 32 + 8 * random_below(random, 2) : 0;
}

static uint64_t a_producer_and_consumers(struct random *random, uint32_t thread, bool *may_write)
{
    *may_write = !thread;
    return 8 * random_below(random, 2);
}

static const struct {
    behaviour behave;
    const char *verdict;
} planted[] = {
    {own_counters, "false_sharing"},
    {one_counter, "true_sharing"},
    {counters_beside_a_lock, "mixed"},
    {counters_and_a_rare_reader, "false_sharing"},
    {a_writer_beside_a_constant, "false_sharing"},
    {a_producer_and_consumers, "true_sharing"},
};

enum hardware { PEBS, IBS, IBS_WITHOUT_HITM, HARDWARE_COUNT };

static struct gen *open_recording(enum hardware hardware)
{
    static const char *const cpus[] = {CPUID_SKYLAKE, CPUID_ZEN4, CPUID_ZEN3};
    struct gen *g = gen_open("perf.data", .cpuid = cpus[hardware],
                             .pmu_caps = hardware == IBS ? "ibs_op:zen4_ibs_extensions=1" : NULL);
    if (hardware == PEBS) {
        gen_event(g, EVENT_MEM_LOADS, .fields = MEMORY_FIELDS);
        gen_event(g, EVENT_MEM_STORES, .fields = MEMORY_FIELDS);
    } else {
        gen_event(g, EVENT_IBS_OP, .fields = BASIC_FIELDS | SAMPLE_RAW);
    }
    start_kvstore(g, 7, LOAD_BASE);
    return g;
}

static void add_access(struct gen *g, enum hardware hardware, int32_t pid, int32_t tid, uint64_t addr,
                       struct gen_access access)
{
    uint16_t latency = access.store ? 0 : (uint16_t)(40 + 30 * access.from);
    struct gen_ibs_op op = {.caps = hardware == IBS ? IBS_CAPS_ZEN4 : IBS_CAPS_ZEN3,
                            .ip = in_function(COUNT_HIT),
                            .addr = addr,
                            .size = 8,
                            .miss_latency = latency};
    ibs_op_serve(&op, access);
    gen_sample(g, .event = hardware == PEBS && access.store, .pid = pid, .tid = tid, .ip = op.ip,
               .addr = addr, .latency = latency, .data_src = pebs_source_of(access),
               .raw = ibs_op_raw_of(&op));
}

/* Around the planted line: a far hotter table that all threads only read, and each thread's private data. */
static void import_planted(enum hardware hardware, behaviour behave, uint64_t seed)
{
    struct random random = {seed};
    struct gen *g = open_recording(hardware);
    for (int i = 0; i < 3000; i++) {
        uint32_t thread = random_below(&random, 4);
        uint32_t draw = random_below(&random, 100);
        struct gen_access access = {.from = FROM_RAM};
        uint64_t addr = HEAP + 8 * random_below(&random, 16);
        if (draw < 25 && behave) {
            addr = LINE + behave(&random, thread, &access.store);
            access.store = access.store && random_percent(&random, 50);
            access.from = random_percent(&random, 60) ? FROM_L3_HITM : FROM_L1;
        } else if (draw < 50) {
            addr += 0x1000 * (thread + 1);
            access.store = random_percent(&random, 50);
        }
        add_access(g, hardware, 7, 8 + (int32_t)thread, addr, access);
    }
    close_and_import(g, "perf.data");
}

TEST_EACH(a_planted_line_is_the_only_row_and_has_its_verdict, LENGTH(planted) * HARDWARE_COUNT * 2)
{
    size_t which = (size_t)_i % LENGTH(planted);
    enum hardware hardware = (size_t)_i / LENGTH(planted) % HARDWARE_COUNT;
    import_planted(hardware, planted[which].behave, (uint64_t)_i);
    assert_text(report("pid, cache_line, object, verdict, threads, hitm > 0", "sharing"),
                formatted("7|%#llx|stats|%s|4|%s", (unsigned long long)LINE, planted[which].verdict,
                          hardware == IBS_WITHOUT_HITM ? "NULL" : "1"));
    if (hardware == IBS_WITHOUT_HITM)
        assert_contains(notes("sharing"), "cannot tell a modified line");
}

TEST_EACH(read_only_sharing_is_not_contention, HARDWARE_COUNT)
{
    import_planted((enum hardware)_i, NULL, 1);
    assert_text(report("cache_line", "sharing"), "");
    assert_contains(notes("sharing"), "No cache line is contended");
}

TEST(one_line_names_the_field_and_the_code_of_each_thread)
{
    import_planted(PEBS, own_counters, 1);
    const char *line = formatted("sharing --line %#llx", (unsigned long long)LINE);
    assert_text(report_select("line_offset, data_member, tid, symbol", "ORDER BY 1 DESC LIMIT 2", line),
                "48|stats.per_thread[3].hits|11|count_hit\n32|stats.per_thread[2].hits|10|count_hit");
    assert_contains(notes("%s", line), "Verdict: false_sharing");
    assert_contains(notes("sharing --line 0x40"), "No sample touched");
}

TEST(a_locked_load_counts_as_a_write_and_few_samples_give_no_verdict)
{
    struct gen *g = open_recording(PEBS);
    for (int32_t i = 0; i < 10; i++)
        add_access(g, PEBS, 7, 8 + i % 2, LINE, (struct gen_access){.from = FROM_L3_HITM, .locked = true});
    for (int32_t i = 0; i < 2; i++)
        add_access(g, PEBS, 7, 8 + i, HEAP + 8 * (uint64_t)i, (struct gen_access){.from = FROM_L3_HITM});
    add_access(g, PEBS, 7, 8, 0, (struct gen_access){.from = FROM_L3_HITM});
    close_and_import(g, "perf.data");
    assert_text(report("verdict, hitm, locked", "sharing"), "true_sharing|10|10\nunknown|2|0");
    assert_contains(notes("sharing"), "HITM samples without an address, which are in no row: 1");
}

TEST(private_lines_of_two_processes_stay_apart_and_shared_ones_merge)
{
    struct gen *g = open_recording(PEBS);
    for (int32_t pid = 20; pid <= 21; pid++) {
        uint64_t ring = 0x10000 * (uint64_t)pid;
        gen_comm(g, .pid = pid, .name = "app", .exec = true);
        gen_mmap(g, .pid = pid, .start = HEAP, .length = 0x1000, .path = "[heap]", .data = true);
        gen_mmap(g, .pid = pid, .start = ring, .length = 0x1000, .path = "/dev/shm/ring", .inode = 5,
                 .data = true, .shared = true);
        for (int i = 0; i < 8; i++) {
            struct gen_access access = {.from = FROM_L3_HITM, .store = i % 2};
            add_access(g, PEBS, pid, pid, HEAP, access);
            add_access(g, PEBS, pid, pid, ring + 8 * (uint64_t)(pid - 20), access);
        }
    }
    close_and_import(g, "perf.data");
    assert_text(report("pid, object, threads, hitm, verdict", "sharing"),
                "20|/dev/shm/ring|2|8|false_sharing\n20|[heap]|1|4|unknown\n21|[heap]|1|4|unknown");
    assert_text(report("pid, samples", "mem --by cache_line --op load"), "NULL|8\n20|4\n21|4");
    assert_text(report("tid, line_offset", "sharing --line 0x140000"), "20|0\n21|8");
    assert_contains(notes("sharing --line %#llx", (unsigned long long)HEAP), "pick one with --pid");
}

TEST(a_kind_of_access_that_no_event_samples_is_null)
{
    static const char counts[] = "DISTINCT loads IS NULL, hitm IS NULL, stores IS NULL";
    import(data_file("pebs.data"));
    assert_text(report(counts, "sharing"), "0|0|0");
    assert_text(report(counts, "sharing -e mem-loads"), "0|0|1");
    assert_text(report(counts, "sharing -e mem-stores"), "1|1|0");
    assert_text(report(counts, "sharing -e mem-loads --line %llx", (unsigned long long)LINE), "0|0|1");
    assert_text(report(counts, "sharing -e mem-stores --line %llx", (unsigned long long)LINE), "1|1|0");
}

TEST(each_line_tells_its_recording)
{
    import(data_file("pebs.data"), data_file("pebs-padded.data"));
    assert_text(report_select("DISTINCT recording_id", "ORDER BY 1", "sharing -r all"), "1\n2");
}

TEST(bare_addresses_suggest_no_sharing)
{
    struct gen *g = gen_open("perf.data", .cpus = 1);
    gen_event(g, EVENT_CYCLES, .fields = SAMPLE_IP | SAMPLE_ADDR);
    gen_sample(g, .ip = 0x1000, .addr = HEAP);
    gen_close(g);
    assert_exit(perfdb("import"), 0, "Next: perfdb diagnose\n");
    assert_text(report("report_list", "info"), "[\"diagnose\",\"mem\",\"top\",\"stacks\",\"precision\"]");
    assert_exit(perfdb("top", "--cpu", "0"), 0, "--sample-cpu");
}
