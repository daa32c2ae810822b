/* jitdump files, read without `perf inject`. Node's is held to what `perf inject` makes of it. */
#include "base/text.h"
#include "workshop.h"

#define CODE UINT64_C(0x7f0000000000)
#define PROBLEMS "SELECT code FROM diagnostics WHERE code LIKE 'jitdump%'"

enum { LOAD, MOVE, LINES, UNKNOWN_KIND = 99, CREATED = 5 };

static void add_entry(struct text *dump, uint64_t kind, uint64_t time, struct gen_list words,
                      struct span rest)
{
    uint64_t header[] = {kind | (16 + 8 * words.count + rest.length) << 32, time};
    text_add_bytes(dump, (const char *)header, sizeof header);
    text_add_bytes(dump, (const char *)words.items, 8 * words.count);
    text_add_bytes(dump, rest.text, rest.length);
}

static void start_dump(struct text *dump, uint64_t created)
{
    uint64_t header[] = {0x4a695444 | UINT64_C(1) << 32, 40 | UINT64_C(62) << 32, (uint64_t)PID << 32,
                         created, 0};
    text_add_bytes(dump, (const char *)header, sizeof header);
}

static void add_load(struct text *dump, uint64_t time, uint64_t offset, uint64_t size, uint64_t index,
                     const char *name)
{
    char rest[600] = {0};
    memcpy(rest, name, strlen(name) + 1);
    add_entry(dump, LOAD, time, LIST(0, CODE + offset, CODE + offset, size, index),
              (struct span){rest, strlen(name) + 1 + size});
}

/* `first` has three lines, and is moved; `second` takes its place; `apart` stays. */
static size_t write_dump(uint64_t created)
{
    static const char lines[] = "\x00\0\0\0\0\x7f\0\0"
                                "\x07\0\0\0"
                                "\0\0\0\0"
                                "a.js\0"
                                "\x10\0\0\0\0\x7f\0\0"
                                "\x09\0\0\0"
                                "\0\0\0\0"
                                "\xff\0"
                                "\x20\0\0\0\0\x7f\0\0"
                                "\x02\0\0\0"
                                "\0\0\0\0"
                                "b.js";
    AUTO_TEXT dump = {0};
    start_dump(&dump, created);
    add_entry(&dump, LINES, 100, LIST(CODE, 3), (struct span){lines, sizeof lines});
    add_load(&dump, 100, 0, 0x40, 1, "first");
    add_entry(&dump, UNKNOWN_KIND, 150, LIST(1, 2), span_of(""));
    add_load(&dump, 100, 0x200, 0x40, 2, "apart");
    add_entry(&dump, MOVE, 200, LIST(0, CODE + 0x100, CODE, CODE + 0x100, 0x40, 1), span_of(""));
    add_load(&dump, 300, 0, 0x20, 3, "second");
    write_file("jit-70.dump", dump.items, dump.count);
    return dump.count;
}

static struct gen *start_recording(bool is_monotonic)
{
    struct gen *g = gen_open("perf.data", .cpus = 1);
    gen_event(g, EVENT_CYCLES, .monotonic = is_monotonic);
    gen_mmap(g, .time = 1, .pid = PID, .start = CODE - 0x1000, .length = 0x1000, .path = "/gone/jit-70.dump");
    gen_mmap(g, .time = 2, .pid = PID, .start = CODE, .length = 0x1000, .path = "//anon");
    return g;
}

static void record_samples(bool is_monotonic)
{
    static const uint64_t samples[][2] = {{50, 4},  {110, 4},    {120, 0x14}, {210, 0x124},
                                          {310, 4}, {320, 0x30}, {330, 0x204}};
    struct gen *g = start_recording(is_monotonic);
    for (size_t i = 0; i < LENGTH(samples); i++)
        gen_sample(g, .time = samples[i][0], .pid = PID, .ip = CODE + samples[i][1]);
    gen_close(g);
}

TEST(an_address_has_the_function_and_the_line_of_its_time)
{
    write_dump(CREATED);
    record_samples(true);
    import("--strict");
    assert_text(symbols(), "? first first first second ? apart");
    assert_sql("SELECT file, line FROM samples WHERE line ORDER BY time", "a.js|7\na.js|9\nb.js|2");
    assert_sql("SELECT DISTINCT dso FROM samples WHERE symbol IS NOT NULL", "/gone/jit-70.dump");
    assert_sql(PROBLEMS, "");
}

TEST(on_another_clock_only_addresses_that_were_used_once_are_named)
{
    write_dump(CREATED);
    record_samples(false);
    assert_contains(perfdb("import").err, "perf record -k mono");
    assert_text(symbols(), "? ? ? first ? ? apart");
}

TEST(a_name_that_holds_nul_bytes_costs_only_the_lines)
{
    write_dump(CREATED);
    must(shell("sed -i 's/a\\.js/\\x00\\x00\\x00\\x00/' jit-70.dump"));
    record_samples(true);
    assert_contains(perfdb("import").err, "1 compiled function has no lines");
    assert_text(symbols(), "? first first first second ? apart");
    assert_sql("SELECT count(file), count(line) FROM samples", "0|0");
}

TEST(a_missing_jitdump_is_told_and_the_list_serves)
{
    record_samples(true);
    write_text("perf-70.map", "7f0000000200 40 listed\n");
    assert_contains(perfdb("import").err, "1 jitdump file was not found");
    assert_text(symbols(), "? ? ? ? ? ? listed");
}

TEST(a_jitdump_that_is_cut_short_keeps_the_functions_before)
{
    must(shell("truncate -s %zu jit-70.dump", write_dump(CREATED) - 9));
    record_samples(true);
    import("-q");
    assert_sql(PROBLEMS, "jitdump_damaged");
    assert_sql("SELECT symbol FROM samples WHERE time < 300 OR time = 330 ORDER BY time",
               "NULL\nfirst\nfirst\nfirst\napart");
}

TEST(the_jitdump_of_a_later_process_with_the_same_pid_changes_nothing)
{
    write_dump(CREATED);
    record_samples(true);
    import("-q");
    write_dump(CREATED + 1);
    must(shell("sed -i s/first/wrong/ jit-70.dump; perfdb symbolize"));
    assert_text(symbols(), "? first first first second ? apart");
}

TEST(a_child_keeps_the_functions_from_before_its_fork)
{
    write_dump(CREATED);
    struct gen *g = start_recording(true);
    gen_fork(g, .time = 150, .pid = PID + 1, .parent = PID);
    gen_sample(g, .time = 400, .pid = PID, .ip = CODE);
    gen_sample(g, .time = 401, .pid = PID + 1, .ip = CODE);
    gen_close(g);
    import("-q");
    assert_text(symbols(), "second first");
}

TEST_EACH(each_sample_gets_the_latest_function_that_nothing_has_overlapped, 5)
{
    enum { SIZE = 300, STEPS = 200 };
    struct random random = {(uint64_t)_i};
    uint64_t owners[SIZE] = {0};
    AUTO_TEXT dump = {0};
    AUTO_TEXT expected = {0};
    start_dump(&dump, CREATED);
    struct gen *g = start_recording(true);
    for (uint64_t step = 1; step <= STEPS; step++) {
        uint32_t start = random_below(&random, SIZE - 30);
        uint32_t size = 1 + random_below(&random, 29);
        add_load(&dump, 10 * step, start, size, step, formatted("f%d", (int)step));
        for (uint32_t i = start; i < start + size; i++) {
            for (uint64_t gone = owners[i], j = 0; gone && j < SIZE; j++)
                owners[j] = owners[j] == gone ? 0 : owners[j];
            owners[i] = step;
        }
        uint32_t sampled = random_below(&random, SIZE);
        gen_sample(g, .time = 10 * step + 1, .pid = PID, .ip = CODE + sampled);
        text_format(&expected, "%s%s", step > 1 ? " " : "",
                    owners[sampled] ? formatted("f%d", (int)owners[sampled]) : "?");
    }
    gen_close(g);
    write_file("jit-70.dump", dump.items, dump.count);
    import("-q");
    assert_text(symbols(), text_string(&expected));
}

TEST(nodes_functions_are_those_that_perf_inject_gives_and_its_hot_lines_are_the_loops)
{
    need_program("node");
    write_text("app.js", "function churn() {\n let x = 1;\n for (let n = 0; n < 1e6; n++)\n  x = x * 31 + n "
                         "| 0;\n return x }\n"
                         "let sum = 0;\nfor (let n = 0; n < 200; n++)\n sum += churn();\n");
    record("-e cpu-clock:u -k mono --buildid-mmap", "node --perf-prof --no-turbo-inlining app.js");
    must(shell("perf inject --jit -i perf.data -o injected.data; perfdb import perf.data injected.data"));
    const char *query = "SELECT time, symbol FROM samples WHERE recording_id = %d AND symbol LIKE "
                        "'%%churn%%' ORDER BY time";
    assert_text(sql(query, 1), sql(query, 2));
    /* Whether Node garbles its tables is down to its allocator. */
    assert_sql("SELECT count(*) > 20, ifnull(avg(line IN (3, 4) AND file LIKE '%/app.js') > 0.95, "
               "'jitdump_lines_garbled' IN (" PROBLEMS ")) FROM samples "
               "WHERE recording_id = 1 AND symbol GLOB '*[*]churn*'",
               "1|1");
}

TEST_EACH(lines_that_llvm_put_a_header_further_are_put_back, 2)
{
    enum { UNWINDING = 4 };
    uint64_t skew = _i ? 64 : 0;
    AUTO_TEXT dump = {0};
    start_dump(&dump, CREATED);
    add_entry(&dump, LINES, 100,
              LIST(CODE, 2, CODE + skew, 7, 0x732e6162636465, CODE + skew + 0x50, 9, 0x732e6162636465),
              span_of(""));
    add_entry(&dump, UNWINDING, 100, LIST(0, 0, 0), span_of(""));
    add_load(&dump, 100, 0, 0x100, 1, "first");
    write_file("jit-70.dump", dump.items, dump.count);
    struct gen *g = start_recording(true);
    for (uint64_t at = 0; at < 2; at++)
        gen_sample(g, .time = 200 + at, .pid = PID, .ip = CODE + 0x4f + at);
    gen_close(g);
    import("--strict");
    assert_sql("SELECT line FROM samples ORDER BY time", "7\n9");
    assert_sql("SELECT count FROM diagnostics WHERE code = 'jitdump_unwinding_skipped'", "1");
}
