/* Reports as a person sees them. */
#include "query/scenes.h"

static const char *const needed[][2] = {
    {"top", "table_lookup kvstore self total share"},
    {"mem", "served_by table_lookup stats share p50 p99"},
    {"mem --by symbol,data_member", "count_hit stats.per_thread[0].hits share"},
    {"mem --histogram --by level", "level latency from share"},
    {"sharing", "0x55d0c0002000 stats false_sharing hitm"},
    {"sharing --line 0x55d0c0002000", "stats.per_thread[3].hits count_hit 4104 stores hitm"},
    {"stacks", "handle_request compare_keys share self"},
    {"ibs -r ibs.data", "table_lookup ret dc_miss mispredict"},
    {"ibs -r ibs.data --fetch", "table_lookup fetch latency ic_miss l1_tlb"},
    {"branches -r lbr.data", "table_lookup 0x1640 count mispredict"},
    {"branches -r lbr.data --by block", "table_lookup 0x1600 0x1640 cycles"},
    {"precision -r lbr.data", "cycles:uppp exact skid misplaced"},
    {"diff --weight cost", "count_hit change significant yes"},
};

TEST_EACH(a_table_fits_its_terminal_and_keeps_what_matters, LENGTH(needed))
{
    import("--binaries", data_file(""), data_file("ibs.data"), data_file("lbr.data"),
           data_file("pebs-padded.data"), data_file("pebs.data"));
    for (long width = 40; width <= 160; width += 40) {
        const char *table = must(shell("COLUMNS=%ld perfdb %s 2>&1 | tee table", width, needed[_i][0]));
        /* A command stays whole on a line of its own, however narrow the terminal. */
        ck_assert_int_le(strtol(must(shell("grep -v '^ *`[^`]*`[^ ]*$' table | wc -L")), NULL, 10), width);
        for (char *rest = keep(xstrdup(needed[_i][1])); width >= 80 && rest;)
            assert_contains(table, strsep(&rest, " "));
    }
}

TEST(a_deep_tree_still_shows_each_depth_and_name)
{
    uint64_t chain[61] = {CONTEXT_USER};
    for (size_t i = 1; i < LENGTH(chain); i++)
        chain[i] = in_function(i > 1 ? HANDLE_REQUEST : COMPARE_KEYS);
    struct gen *g = gen_open("perf.data", .cpus = 1);
    gen_event(g, EVENT_CYCLES, .fields = BASIC_FIELDS | SAMPLE_CALLCHAIN);
    start_kvstore(g, 7, LOAD_BASE);
    gen_sample(g, .pid = 7, .ip = chain[1], .chain = {chain, LENGTH(chain)});
    close_and_import(g, "perf.data");
    assert_contains(must(shell("COLUMNS=80 perfdb stacks")), "[60] compare_keys");
    assert_text(must(shell("COLUMNS=80 perfdb stacks | uniq -d")), "");
    assert_text(must(shell("COLUMNS=80 perfdb stacks | wc -L | awk '$1 > 80'")), "");
    assert_contains(must(perfdb("stacks")), formatted("\n%120scompare_keys", ""));
}

static const struct {
    uint64_t period;
    const char *amount, *duration;
} amounts[] = {
    {7, " 7 ", " 7ns "},
    {9999, " 9,999 ", " 10.0us "},
    {12345, " 12.3k ", " 12.3us "},
    {999600, " 1.00M ", " 1.00ms "},
    {4200000000000, " 4.20T ", " 4200s "},
};

TEST_EACH(amounts_are_short_and_time_has_units, LENGTH(amounts))
{
    struct gen *g = gen_open("perf.data", .cpus = 1);
    gen_event(g, EVENT_CYCLES, .frequency = true);
    gen_event(g, EVENT_CPU_CLOCK, .frequency = true);
    for (uint32_t event = 0; event < 2; event++)
        gen_sample(g, .event = event, .pid = 7, .ip = 0x1000, .period = amounts[_i].period);
    close_and_import(g, "perf.data");
    assert_contains(must(perfdb("top", "-e", "cycles")), amounts[_i].amount);
    assert_contains(must(perfdb("top", "-e", "cpu-clock")), amounts[_i].duration);
}

TEST(only_a_table_has_a_default_cap_and_it_is_told)
{
    import_scene("first", SCENE_LBR, 1);
    ck_assert_uint_eq(count_of(must(perfdb("top", "--by", "ip")), "\n"), 26);
    assert_contains(notes("top --by ip"), "--limit 0 shows all");
    assert_text(report("count(*)", "top --by ip"), sql("SELECT count(DISTINCT ip) FROM samples"));
}
