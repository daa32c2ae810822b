/* The findings that take hardware counters or several threads, on generated recordings. */
#include "patients.h"

TEST(loads_from_another_node_are_remote_memory)
{
    compile_walks("gcc");
    import_patient("far",
                   (struct patient){"stream", 256 * MIB, 8, 1000, 500, 500, .access.from = FROM_REMOTE_RAM});
    assert_text(report("finding, symbol, round(share, 3), gain_high < 0.3", "diagnose"),
                "remote_memory|stream|0.5|1");
    assert_sql("SELECT DISTINCT cpu_node, data_node FROM mem_samples", "0|1");
    import_patient("near", (struct patient){"stream", 256 * MIB, 8, 1000, 500, 500, .access.from = FROM_RAM});
    assert_text(report("finding", "diagnose"), "");
    assert_text(report("cpu_node, data_node", "mem --by cpu_node,data_node"), "0|0");
}

TEST_EACH(a_branch_is_a_finding_only_if_it_is_often_mispredicted, 2)
{
    compile_walks("gcc");
    struct random random = {1};
    struct gen *g = gen_open("perf.data", .cache_line_size = 64);
    uint64_t hard = first_access_of("hashed");
    uint64_t easy = first_access_of("stream");
    gen_event(g, EVENT_CYCLES, .fields = BASIC_FIELDS | SAMPLE_BRANCH_STACK, .branch_type = 1 << 3);
    map_code(g, "app", APP_BIAS);
    for (int i = 0; i < 4000; i++) {
        bool is_wrong = random_percent(&random, _i ? 50 : 2);
        gen_sample(g, .pid = PID, .ip = i % 4 ? hard : easy,
                   .branches = BRANCHES({hard, hard - 4, is_wrong, !is_wrong, .cycles = is_wrong ? 20 : 5},
                                        {easy, easy - 4, .predicted = true, .cycles = 5}));
    }
    gen_close(g);
    import("-q");
    assert_text(report("finding, symbol, share BETWEEN 0.35 AND 0.5", "diagnose"),
                _i ? "mispredicted_branch|hashed|1" : "");
}

TEST_EACH(a_contended_line_gets_the_fix_of_sharing, 2)
{
    compile_text("struct { long sent, received; } stats __attribute__((aligned(64)));\n"
                 "void send(void) { stats.sent++; }\nvoid receive(void) { stats.received++; }");
    struct gen *g = start_recording("perf.data", NULL);
    for (int i = 0; i < 40; i++)
        add_touches(g, i % 2 && !_i ? "receive" : "send", "stats", i % 2 && !_i ? 8 : 0, .thread = i % 2,
                    .count = 5, .store = i % 4 < 2, .hitm = true);
    gen_close(g);
    import("-q");
    assert_text(report("finding", "diagnose"), _i ? "true_sharing" : "false_sharing");
    assert_contains(report("change", "diagnose"), report("substr(fix, 2)", "sharing"));
}

TEST_EACH(pages_that_fault_again_are_a_finding_and_a_first_touch_is_none, 2)
{
    compile_walks("gcc");
    struct gen *g = gen_open("perf.data", .cache_line_size = 64);
    uint64_t ip = first_access_of("stream");
    gen_event(g, .name = "page-faults", .type = TYPE_SOFTWARE, .config = 2, .period = 1,
              .fields = BASIC_FIELDS | SAMPLE_ADDR);
    map_code(g, "app", APP_BIAS);
    for (uint64_t i = 0; i < 1000; i++)
        gen_sample(g, .pid = PID, .ip = ip, .addr = HEAP + 4096 * (_i ? i % 100 : i));
    gen_close(g);
    import("-q");
    assert_text(report("finding, symbol, round(share, 3), gain_high", "diagnose"),
                _i ? "page_faults|stream|0.9|NULL" : "");
}
