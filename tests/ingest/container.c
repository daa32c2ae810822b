/* The forms that a whole recording comes in. All must give the same rows. */
#include "app.h"

enum { SAMPLES = 600 };

static const struct gen_options forms[] = {
    {.pipe = true},
    {.big_endian = true},
    {.compress = RECORD_COMPRESSED},
    {.compress = RECORD_COMPRESSED, .compress_block = 101},
    {.compress = RECORD_COMPRESSED, .pipe = true},
    {.thread_files = 3},
    {.attr_size = 112},
    /* Debian 12's perf reads none from here on. */
    {.compress = RECORD_COMPRESSED2, .compress_block = 333},
    {.compress = RECORD_COMPRESSED2, .pipe = true},
    {.compress = RECORD_COMPRESSED, .big_endian = true},
    {.pipe = true, .big_endian = true},
    {.thread_files = 3, .compress = RECORD_COMPRESSED},
    {.attr_size = 200},
    {.attr_size = 200, .pipe = true},
};

enum { FORMS_THAT_PERF_READS = 7 };

static void add_sample(struct gen *g, struct random *random, uint32_t cpu, uint64_t time)
{
    uint64_t ip = APP + random_below(random, 0x100);
    uint64_t bits = random_next(random);
    app_sample(g, .event = bits & 1, .stream = cpu, .cpu = cpu, .time = time, .ip = ip, .exact = bits & 2,
               .period = 1 + (bits >> 40), .addr = bits >> 20, .latency = bits >> 54,
               .instr_latency = (uint8_t)(bits >> 58),
               .data_src = pebs_source(.from = (bits >> 8) % SERVED_BY_COUNT),
               .chain = LIST(CONTEXT_USER, ip + 4, APP + 0x1000 + (bits >> 60)),
               .branches = BRANCHES({.from = ip,
                                     .to = APP,
                                     .mispredicted = bits & 4,
                                     .cycles = (uint16_t)(bits >> 50),
                                     .type = (uint8_t)(bits >> 60),
                                     .speculation = (uint8_t)(bits >> 62),
                                     .new_type = (uint8_t)(bits >> 61)}));
}

static void write_form(const char *path, struct gen_options options)
{
    struct random random = {1};
    options.cache_line_size = 64;
    options.nodes = 2;
    struct gen *g = gen_open_with(path, &options);
    gen_event(g, EVENT_CYCLES, .precise_ip = 3, .branch_type = BRANCH_ANY,
              .fields = BASIC_FIELDS | SAMPLE_CALLCHAIN | SAMPLE_BRANCH_STACK);
    gen_event(g, EVENT_MEM_LOADS, .config1 = 30,
              .fields = BASIC_FIELDS | SAMPLE_ADDR | SAMPLE_DATA_SRC | SAMPLE_WEIGHT_STRUCT);
    gen_build_id(g, "/generated/app", "00112233445566778899");
    start_app(g);
    /* As perf does: each round empties one CPU's buffer after the other. */
    for (uint32_t i = 0; i < SAMPLES; i++) {
        uint32_t cpu = i / 20 % 3;
        if (options.thread_files)
            gen_use_file(g, cpu);
        add_sample(g, &random, cpu, 1000 + i / 60 * 1000 + i % 20 * 10 + cpu);
        if (i % 60 == 59 && !options.thread_files)
            gen_round(g);
    }
    gen_close(g);
}

static const char *contents_of(const char *database)
{
    return sql_in(database,
                  "SELECT hostname, cpuid, nr_cpus, cache_line_size, samples, complete FROM recordings;"
                  "SELECT * FROM events; SELECT * FROM processes; SELECT * FROM mappings;"
                  "SELECT * FROM samples; SELECT * FROM mem_samples; SELECT * FROM branches; SELECT * FROM "
                  "sample_frames");
}

static const char *plain_contents(void)
{
    write_form("plain.data", (struct gen_options){0});
    import("-d", "plain.db", "plain.data");
    assert_text(sql_in("plain.db", "SELECT count(*), count(build_id) FROM samples"), "600|600");
    return contents_of("plain.db");
}

TEST_EACH(every_form_gives_the_same_rows, LENGTH(forms))
{
    write_form("perf.data", forms[_i]);
    import("--strict", "perf.data");
    assert_text(contents_of("perf.db"), plain_contents());
    assert_diagnosed("longer_attributes", forms[_i].attr_size > 144 ? "2" : "0");
}

TEST_EACH(perf_finds_the_same_samples_in_each_form, FORMS_THAT_PERF_READS)
{
    need_program("perf");
    write_form("perf.data", forms[_i]);
    import("perf.data");
    const char *ours = sql(
        "SELECT printf('%%s [%%03d] 0.%%09d: %%d %%s: %%x (%%s)', comm, cpu, time, period, event, ip, dso) "
        "FROM samples ORDER BY time");
    assert_text(
        formatted("%s\n", ours),
        must(shell("perf script -G --ns -F comm,cpu,time,period,event,ip,dso | tr -s ' ' | sed 's/^ //'")));
}

static const struct {
    bool pipe;
    const char *tool, *command;
} deliveries[] = {
    {true, "cat", "cat perf.data | perfdb import -"},
    {true, "dd", "dd if=perf.data bs=7 status=none | perfdb import -"},
    {true, "cat", "perfdb import <(cat perf.data)"},
    {false, "cat", "perfdb import - < perf.data"},
    {false, "cat", "cat perf.data | perfdb import -"},
    {false, "gzip", "gzip perf.data; perfdb import perf.data.gz"},
    {false, "zstd", "zstd -q --rm perf.data; perfdb import perf.data.zst"},
    {true, "gzip", "gzip < perf.data | perfdb import -"},
    {true, "zstd", "zstd < perf.data | perfdb import -"},
};

TEST_EACH(a_stream_or_a_packed_file_gives_the_same_rows, LENGTH(deliveries))
{
    need_program(deliveries[_i].tool);
    write_form("perf.data", (struct gen_options){.pipe = deliveries[_i].pipe});
    must(shell("%s", deliveries[_i].command));
    assert_text(contents_of("perf.db"), plain_contents());
}

TEST(payloads_between_the_records_of_a_pipe_are_stepped_over)
{
    struct gen *g = record_app_with(&(struct gen_options){.pipe = true}, &(struct gen_event){EVENT_CYCLES});
    gen_payload(g, RECORD_TRACING_DATA, 4000);
    app_sample(g, .ip = APP + 1);
    gen_payload(g, RECORD_AUXTRACE, 3 << 20);
    app_sample(g, .ip = APP + 2);
    gen_close(g);
    must(shell("cat perf.data | perfdb import --strict -"));
    assert_sql("SELECT dso_offset FROM samples ORDER BY time", "1\n2");
    assert_diagnosed("trace_skipped", "1");
}

TEST(offsets_past_4_gib_are_reached)
{
    if (getenv("QUICK"))
        skip("it reads 5 GiB; `scripts/test --all` runs it");
    /* The payloads are holes, so the file takes no room. */
    struct gen *g = record_app_with(&(struct gen_options){.pipe = true}, &(struct gen_event){EVENT_CYCLES});
    app_sample(g, .ip = APP + 1);
    gen_record(g, .type = RECORD_AUXTRACE, .words = LIST(UINT64_C(5) << 30, 0, 0, 0, 0));
    uint64_t end = gen_offset(g) + (UINT64_C(5) << 30);
    app_sample(g, .ip = APP + 2);
    uint64_t sample_size = gen_offset(g) + (UINT64_C(5) << 30) - end;
    gen_close(g);
    must(shell("tail -c %1$llu perf.data > last; truncate -s -%1$llu perf.data; truncate -s %2$llu perf.data;"
               "cat last >> perf.data; echo 'not a record' >> perf.data",
               (unsigned long long)sample_size, (unsigned long long)end));
    assert_exit(perfdb("import"), 0, formatted("%llu", (unsigned long long)end + sample_size));
    assert_sql("SELECT dso_offset FROM samples ORDER BY time", "1\n2");
}

static long peak_for(int samples, const char *database)
{
    static const char padding[4000];
    struct gen *g = record_app(NULL, EVENT_CYCLES, .fields = BASIC_FIELDS | SAMPLE_STACK_USER,
                               .stack_size = sizeof padding);
    for (int i = 0; i < samples; i++)
        app_sample(g, .ip = APP + (unsigned)i % 64, .stack = padding);
    gen_close(g);
    struct outcome outcome = perfdb("import", "-d", database);
    must(outcome);
    assert_text(sql_in(database, "SELECT count(*) FROM samples"), formatted("%d", samples));
    return outcome.peak_kib;
}

TEST(memory_stays_bounded_without_round_markers)
{
    long for_120_mb = peak_for(30000, "small.db");
    long for_300_mb = peak_for(75000, "large.db");
    ck_assert_int_lt(for_300_mb - for_120_mb, 30 << 10);
}

TEST(the_header_fills_the_recordings_view)
{
    struct gen_options options = {.hostname = "db7",
                                  .os_release = "6.8.0",
                                  .arch = "aarch64",
                                  .cpu_desc = "Big core",
                                  .cpuid = "0x00000000410fd0c0",
                                  .cpus = 96,
                                  .cmdline = "perf record -g",
                                  .cache_line_size = 128,
                                  .wall_clock = 1700000000000000000};
    struct gen *g = record_app_with(&options, &(struct gen_event){EVENT_CYCLES});
    app_sample(g, .time = 900);
    app_sample(g, .time = 500);
    close_and_import(g);
    assert_sql("SELECT name, hostname, os_release, perf_version, arch, cpu_desc, cpuid, nr_cpus, cmdline "
               "FROM recordings",
               "perf.data|db7|6.8.0|6.12.0|aarch64|Big core|0x00000000410fd0c0|96|perf record -g");
    assert_sql(
        "SELECT cache_line_size, first_time, last_time, wall_clock_offset, samples, complete FROM recordings",
        "128|500|900|1700000000000000000|2|1");
}

TEST(what_the_header_does_not_tell_is_null)
{
    struct gen *g = gen_open("perf.data");
    gen_event(g, .name = NULL, .precise_ip = 2);
    for (unsigned feature = 0; feature <= FEATURE_LAST_KNOWN; feature++)
        gen_feature(g, feature, NULL, 0);
    close_and_import(g);
    assert_sql("SELECT coalesce(hostname, os_release, perf_version, arch, cpu_desc, cpuid, nr_cpus, cmdline, "
               "cache_line_size, first_time, last_time, wall_clock_offset), samples FROM recordings",
               "NULL|0");
    assert_sql("SELECT name, precise_distribution FROM events", "cycles:pp|NULL");
}

TEST_EACH(a_32_bit_kernel_lies_below_4_gib, 2)
{
    struct gen *g = gen_open("perf.data", .arch = "ppc", .big_endian = _i);
    gen_event(g, EVENT_CYCLES, .fields = BASIC_FIELDS | SAMPLE_CALLCHAIN | SAMPLE_REGS_USER | SAMPLE_WEIGHT,
              .user_registers = 3);
    gen_kernel(g, 0xc0000000);
    app_mmap(g, .start = APP, .length = APP_SIZE, .path = "/generated/app");
    app_sample(g, .ip = 0xc0001000, .mode = MODE_KERNEL, .registers = LIST(1, 2), .registers_abi = 1,
               .latency = 9, .chain = LIST(CONTEXT_KERNEL, 0xc0001000, CONTEXT_USER, APP));
    close_and_import(g);
    assert_text(stacks_as("dso"), "[kernel.kallsyms] /generated/app");
    assert_sql("SELECT mode, latency FROM mem_samples", "kernel|9");
}
