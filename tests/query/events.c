/* Which events a report takes, and what it says when none suits it. */
#include "query/scenes.h"

static void add_samples(struct gen *g, uint32_t event, int count)
{
    for (int i = 0; i < count; i++)
        gen_sample(g, .event = event, .pid = 7 + (int32_t)event, .ip = 0x1000, .addr = 0x8000,
                   .latency = event == 1 ? 50 : 0,
                   .data_src = pebs_source(.from = FROM_L1, .store = event == 2));
}

static const char *events_of(const char *arguments)
{
    return report("event, samples", "%s --by event", arguments);
}

TEST(both_halves_of_a_hybrid_cpu_count)
{
    struct gen *g = gen_open("perf.data", .cpuid = CPUID_ALDER_LAKE, .pmus = "cpu_core=4 cpu_atom=8");
    gen_event(g, .name = "cpu_atom/cycles/", .type = TYPE_HARDWARE, .config = (uint64_t)PMU_CPU_ATOM << 32);
    gen_event(g, .name = "cpu_core/cycles/", .type = TYPE_HARDWARE, .config = (uint64_t)TYPE_RAW << 32);
    add_samples(g, 0, 15);
    add_samples(g, 1, 8000);
    close_and_import(g, "perf.data");
    assert_text(events_of("top"), "cpu_core/cycles/|8000\ncpu_atom/cycles/|15");
    assert_text(events_of("top -e cycles"), events_of("top"));
    assert_text(events_of("top -e cpu_atom/cycles/"), "cpu_atom/cycles/|15");
    assert_contains(notes("stacks"), "cpu_atom/cycles/, cpu_core/cycles/");
}

TEST(periods_of_different_units_are_never_added)
{
    struct gen *g = gen_open("perf.data", .cpus = 1);
    gen_event(g, EVENT_INSTRUCTIONS);
    gen_event(g, EVENT_CYCLES);
    add_samples(g, 0, 3);
    add_samples(g, 1, 9);
    close_and_import(g, "perf.data");
    assert_text(events_of("top"), "cycles|9");
    assert_contains(notes("top"), "(see --event): instructions");
    assert_text(events_of("top --pid 7"), "instructions|3");
    assert_exit(perfdb("top", "-e", "cycles,instructions"), 2, "cannot be added");
    assert_text(events_of("top -e cycles,instructions --weight samples"), "cycles|9\ninstructions|3");
    assert_exit(perfdb("top", "-e", "cylces"), 1, "there is no event 'cylces'");
}

static const struct filter_case choices[] = {
    {"top", "cycles|30"},
    {"top --weight cost", "cpu/mem-loads,ldlat=30/P|5"},
    {"top --level L1", "cpu/mem-loads,ldlat=30/P|5"},
    {"top --op load", "cpu/mem-loads,ldlat=30/P|5"},
    {"top --op store", "cpu/mem-stores/P|20"},
    {"top --where 'latency > 10'", "cpu/mem-loads,ldlat=30/P|5"},
    {"top -e mem-stores", "cpu/mem-stores/P|20"},
    {"top -e cpu/mem-loads,ldlat=30/P", "cpu/mem-loads,ldlat=30/P|5"},
    {"mem", "cpu/mem-loads,ldlat=30/P|5\ncpu/mem-stores/P|20"},
    {"mem -e 'mem-stores, cpu/mem-loads,ldlat=30/P'", "cpu/mem-loads,ldlat=30/P|5\ncpu/mem-stores/P|20"},
};

TEST_EACH(a_report_takes_the_events_that_can_answer_it, LENGTH(choices))
{
    struct gen *g = gen_open("perf.data", .cpus = 1);
    gen_event(g, EVENT_CYCLES);
    gen_event(g, .name = "cpu/mem-loads,ldlat=30/P", .type = TYPE_RAW, .config = 0x1cd, .config1 = 30,
              .precise_ip = 2, .fields = MEMORY_FIELDS);
    gen_event(g, EVENT_MEM_STORES, .fields = MEMORY_FIELDS);
    add_samples(g, 0, 30);
    add_samples(g, 1, 5);
    add_samples(g, 2, 20);
    close_and_import(g, "perf.data");
    assert_text(events_of(choices[_i].options), choices[_i].condition);
    assert_text(report("level, samples", "top --by level"), "L1|5");
}

static const struct filter_case advice[] = {
    {"mem", "perf mem record"},
    {"sharing", "perf mem record"},
    {"sharing --line 0x40", "perf mem record"},
    {"top --weight cost", "perf mem record"},
    {"top --by level", "perf mem record"},
    {"stacks --level RAM", "perf mem record"},
    {"ibs", "perf record -e ibs_op//"},
    {"ibs --fetch", "perf record -e ibs_fetch//"},
    {"branches", "perf record -b"},
};

TEST_EACH(a_report_that_does_not_apply_says_how_to_record, LENGTH(advice))
{
    struct gen *g = gen_open("perf.data", .cpus = 1);
    gen_event(g, EVENT_CPU_CLOCK);
    add_samples(g, 0, 3);
    close_and_import(g, "perf.data");
    struct outcome outcome = shell("perfdb %s", advice[_i].options);
    assert_exit(outcome, 1, "does not apply: recording perf.data has no");
    assert_contains(outcome.err, advice[_i].condition);
    assert_text(outcome.out, "");
    assert_contains(notes("stacks"), "perf record -g");
}

TEST(page_faults_have_addresses_but_no_latencies_or_writers)
{
    enum { PAGE_FAULTS = 2 };
    struct gen *g = gen_open("perf.data", .cpus = 1);
    gen_event(g, .name = "page-faults", .type = TYPE_SOFTWARE, .config = PAGE_FAULTS, .period = 1,
              .fields = (BASIC_FIELDS | SAMPLE_ADDR) & ~(uint64_t)SAMPLE_CPU);
    add_samples(g, 0, 3);
    close_and_import(g, "perf.data");
    assert_text(report("page_addr, samples, cost, access_share", "mem --by page"), "0x8000|3|NULL|1.0");
    assert_contains(notes("mem"), "No latencies were recorded");
    assert_contains(notes("top --by cpu"), "perf record --sample-cpu");
    assert_exit(perfdb("mem", "--histogram"), 1, "no latencies were recorded.\nRecord with `perf mem record");
    assert_exit(perfdb("sharing"), 1, "do not tell loads from stores.\nRecord with `perf c2c record");
}

TEST(sharing_needs_data_addresses)
{
    struct gen *g = gen_open("perf.data", .cpus = 1);
    gen_event(g, EVENT_MEM_LOADS, .fields = MEMORY_FIELDS & ~(uint64_t)SAMPLE_ADDR);
    add_samples(g, 0, 3);
    close_and_import(g, "perf.data");
    assert_exit(perfdb("sharing"), 1, "have no data addresses");
}
