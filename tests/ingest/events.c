/* Several events, groups, periods and losses. */
#include "app.h"

enum { GROUP_FORMAT = READ_GROUP | READ_ID };

static struct gen *record_group(uint64_t format, uint64_t fields, bool inherit)
{
    struct gen *g = gen_open("perf.data");
    fields |= SAMPLE_READ | SAMPLE_ID;
    gen_event(g, EVENT_CYCLES, .fields = fields, .read_format = format, .inherit = inherit, .group_size = 2,
              .branch_type = BRANCH_ANY);
    gen_event(g, EVENT_INSTRUCTIONS, .fields = fields, .read_format = format, .inherit = inherit,
              .branch_type = BRANCH_ANY);
    start_app(g);
    return g;
}

#define assert_periods(expected)                                                                             \
    assert_sql("SELECT event, period FROM samples ORDER BY time, event", expected)

TEST_EACH(a_group_gives_a_row_for_each_member_with_its_delta, 16)
{
    uint64_t format = READ_GROUP | (_i & 7) | (_i & 8 ? READ_LOST : 0);
    struct gen *g = record_group(format, BASIC_FIELDS | SAMPLE_CALLCHAIN, false);
    app_sample(g, .ip = APP, .counters = LIST(100, 50), .chain = LIST(CONTEXT_USER, APP, 0x400100));
    app_sample(g, .ip = APP, .counters = LIST(250, 50));
    app_sample(g, .ip = APP, .counters = LIST(300, 57));
    close_and_import(g);
    assert_periods("cycles|100\ninstructions|50\ncycles|150\ncycles|50\ninstructions|7");
    assert_sql("SELECT name, samples, period_sum FROM events", "cycles|3|300\ninstructions|2|57");
    assert_stacks("400000 400100\n400000 400100\n400000\n400000\n400000");
}

TEST(each_cpu_has_its_own_totals_as_in_perf)
{
    need_program("perf");
    struct random random = {5};
    uint64_t totals[GEN_STREAMS][2] = {0};
    struct gen *g = record_group(GROUP_FORMAT, BASIC_FIELDS, false);
    for (int i = 0; i < 200; i++) {
        uint32_t cpu = random_below(&random, GEN_STREAMS);
        totals[cpu][0] += random_between(&random, 1, 1000);
        totals[cpu][1] += random_below(&random, 3);
        app_sample(g, .ip = APP, .cpu = cpu, .stream = cpu, .counters = {totals[cpu], 2});
    }
    close_and_import(g);
    assert_text(
        formatted("%s\n", sql("SELECT period || ' ' || event || ':' FROM samples ORDER BY time, event")),
        must(shell("perf script -F period,event | awk '{ print $1, $2 }'")));
}

TEST_EACH(an_inherited_group_counts_each_thread_apart, 2)
{
    struct gen *g = record_group(GROUP_FORMAT, BASIC_FIELDS, _i);
    app_sample(g, .tid = 8, .counters = LIST(100, 0));
    app_sample(g, .tid = 9, .counters = LIST(130, 0));
    app_sample(g, .tid = 8, .counters = LIST(200, 0));
    close_and_import(g);
    assert_sql("SELECT group_concat(period) FROM samples", _i ? "100,130,100" : "100,30,70");
}

TEST(a_total_that_goes_down_starts_again_and_is_told)
{
    struct gen *g = record_group(GROUP_FORMAT, BASIC_FIELDS, false);
    app_sample(g, .counters = LIST(100, 0));
    app_sample(g, .counters = LIST(30, 0));
    close_and_import(g);
    assert_periods("cycles|100\ncycles|30");
    assert_diagnosed("counter_reset", "1");
}

TEST(only_the_leader_of_a_group_has_the_branches_and_the_access)
{
    struct gen *g = record_group(GROUP_FORMAT, MEMORY_FIELDS | SAMPLE_BRANCH_STACK, false);
    app_sample(g, .counters = LIST(1, 1), .addr = 64, .branches = BRANCHES({.from = APP, .to = APP}));
    close_and_import(g);
    assert_sql("SELECT name FROM branches JOIN events USING (event_id); SELECT event FROM mem_samples",
               "cycles\ncycles");
}

TEST(a_lone_counter_gives_deltas_too)
{
    struct gen *g = record_app(NULL, EVENT_CYCLES, .fields = BASIC_FIELDS | SAMPLE_READ,
                               .read_format = READ_ID | READ_TIME_ENABLED | READ_LOST);
    app_sample(g, .counters = LIST(100));
    app_sample(g, .counters = LIST(250));
    close_and_import(g);
    assert_periods("cycles|100\ncycles|150");
}

TEST(a_sample_without_a_period_has_the_fixed_one_or_none)
{
    struct gen *g = gen_open("perf.data");
    gen_event(g, .name = "fixed", .fields = SAMPLE_IP | SAMPLE_TIME, .period = 4321);
    gen_event(g, .name = "by frequency", .fields = SAMPLE_IP | SAMPLE_TIME, .period = 4000,
              .frequency = true);
    gen_sample(g, .event = 0);
    gen_sample(g, .event = 1);
    close_and_import(g);
    assert_periods("fixed|4321\nby frequency|NULL");
    assert_sql("SELECT period_sum FROM events", "4321\nNULL");
    assert_diagnosed("period_unknown", "1");
}

TEST(absent_fields_are_null_but_an_ip_of_zero_stays)
{
    struct gen *g = record_app(NULL, EVENT_CYCLES, .fields = SAMPLE_IP);
    gen_sample(g, .ip = 0);
    close_and_import(g);
    assert_sql(
        "SELECT ip, coalesce(time, cpu, process_id, pid, tid, comm, interrupt_ip, dso, dso_offset, symbol) "
        "FROM samples; SELECT count(*) FROM mem_samples",
        "0|NULL\n0");
    assert_stacks("0");
}

TEST(an_event_that_samples_no_ip_has_none_and_keeps_its_whole_chain)
{
    struct gen *g = record_app(NULL, EVENT_CYCLES, .fields = SAMPLE_TID | SAMPLE_TIME | SAMPLE_CALLCHAIN);
    app_sample(g, .ip = APP, .chain = LIST(CONTEXT_USER, APP, APP + 8));
    close_and_import(g);
    assert_sql("SELECT comm, ip, dso, stack_id IS NOT NULL FROM samples", "app|NULL|NULL|1");
    assert_text(stacks_as("origin || ':' || quote(ip)"), "sample:NULL callchain:4194304 callchain:4194312");
    assert_contains(must(perfdb("export", "folded")), "app+0x8;app+0x0;[unknown] ");
    must(perfdb("export", "parquet", "-o", "fleet"));
}

TEST(a_sample_of_no_event_is_counted)
{
    struct gen *g = gen_open("perf.data");
    gen_event(g, EVENT_CYCLES, .fields = SAMPLE_IP);
    gen_event(g, EVENT_INSTRUCTIONS, .fields = SAMPLE_IP);
    gen_record(g, .type = RECORD_SAMPLE, .words = LIST(9999, APP));
    gen_sample(g, .event = 1, .stream = 3);
    close_and_import(g);
    assert_sql("SELECT event FROM samples", "instructions");
    assert_diagnosed("unknown_event", "1");
}

TEST(losses_and_throttling_are_counted_and_told)
{
    struct gen *g = gen_open("perf.data");
    gen_event(g, EVENT_CYCLES);
    gen_event(g, EVENT_INSTRUCTIONS);
    gen_sample(g, .event = 0);
    gen_lost(g, 1, 700);
    gen_lost(g, 1, 31);
    gen_lost_samples(g, 0, 59);
    gen_record(g, .type = RECORD_LOST_SAMPLES, .misc = MISC_LOST_BY_FILTER, .words = LIST(13));
    gen_throttle(g, 0);
    gen_close(g);
    const char *told[] = {perfdb("import").err, must(perfdb("info"))};
    for (size_t i = 0; i < LENGTH(told); i++) {
        assert_contains(told[i], "731");
        assert_contains(told[i], "59");
        assert_contains(told[i], "throttled");
    }
    assert_sql("SELECT name, lost FROM events", "cycles|59\ninstructions|731");
    assert_sql("SELECT code, count FROM diagnostics WHERE code GLOB 'lost*' OR code GLOB '*ed_samples' OR "
               "code = 'throttled' ORDER BY 1",
               "filtered_samples|13\nlost_records|731\nlost_samples|59\nthrottled|1");
    assert_sql("SELECT complete FROM recordings", "1");
}

TEST(a_loss_that_perf_tells_twice_counts_once)
{
    struct gen *g = record_app(NULL, EVENT_CYCLES, .read_format = READ_ID | READ_LOST);
    gen_lost(g, 0, 700);
    gen_lost_samples(g, 0, 700);
    close_and_import(g);
    assert_sql("SELECT lost FROM events", "700");
}

TEST(periods_that_add_up_past_63_bits_do_not_turn_negative)
{
    struct gen *g = record_app(NULL, EVENT_CYCLES);
    for (int i = 0; i < 3; i++)
        app_sample(g, .ip = APP, .period = INT64_MAX / 2);
    close_and_import(g);
    assert_sql("SELECT ifnull(period_sum, 0) >= 0 FROM events", "1");
}

TEST(a_hybrid_cpu_has_an_event_for_each_core_type)
{
    struct gen *g = gen_open("perf.data", .cpuid = CPUID_ALDER_LAKE, .pmus = "cpu_core=4 cpu_atom=8");
    gen_event(g, .name = "cpu_core/mem-loads-aux/", .type = TYPE_RAW, .config = 0x8203, .group_size = 2,
              .fields = MEMORY_FIELDS);
    gen_event(g, .name = "cpu_core/mem-loads,ldlat=30/P", .type = TYPE_RAW, .config = 0x1cd, .config1 = 50,
              .precise_ip = 2, .fields = MEMORY_FIELDS);
    gen_event(g, .name = "cpu_atom/mem-loads/P", .type = PMU_CPU_ATOM, .config = 0x5d0, .config1 = 30,
              .precise_ip = 2, .fields = MEMORY_FIELDS);
    gen_sample(g, .event = 1, .latency = 60);
    gen_sample(g, .event = 2, .latency = 40);
    close_and_import(g);
    assert_sql("SELECT pmu, mechanism, period_unit, ldlat, samples FROM events",
               "cpu_core|counter|events|NULL|0\ncpu_core|pebs|loads|50|1\ncpu_atom|pebs|loads|30|1");
}
