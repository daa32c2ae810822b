/* Option values as people type them, and the columns that scripts rely on. */
#include "query/scenes.h"

static const char *const spellings[][2] = {
    {"top --by 'Symbol, DSO'", "top --by symbol,dso"},
    {"top --by function,binary", "top"},
    {"mem --by data-member", "mem --by field"},
    {"mem --by thread,node", "mem --by tid,cpu_node"},
    {"top --cpu ' 0, 2 '", "top --cpu 0-2"},
    {"top --time '0.5s, 1500ms'", "top --time .5,1.5"},
    {"top --level ram", "top --where \"level = 'RAM'\""},
    {"top --level 'L*'", "top --level L1,L2,L3,LFB"},
    {"top --op LOAD", "top"},
    {"top --comm 'worker-0, worker-1'", "top --tid 4101-4102"},
    {"top --where 'cpu = 0 -- the first'", "top --cpu=0"},
    {"mem --by time --bucket 500ms", "mem --by time --bucket 0.5"},
    {"sharing --line 55D0C0002010", "sharing --line 0x55d0c0002000"},
    {"stacks --min-share 5%", "stacks --min-share 5"},
};

TEST_EACH(two_spellings_give_the_same_rows, LENGTH(spellings))
{
    import("--binaries", data_file(""), data_file("pebs.data"));
    const char *rows = must(shell("perfdb %s --format csv", spellings[_i][0]));
    ck_assert_uint_gt(count_of(rows, "\n"), 1);
    assert_text(rows, must(shell("perfdb %s --format csv", spellings[_i][1])));
}

static const char *const mistakes[][2] = {
    {"top --by symbl", "there is no key 'symbl'. The keys are: symbol,"},
    {"top --by symbol,", "there is no key ''"},
    {"top --by pid,tid,comm,cpu,mode,dso,symbol,event,file,ip,period", "at most 10 keys"},
    {"top --weight time", "period, samples, latency, cost, hitm or off_cpu"},
    {"top --level DRAM", "--level takes some of L0 L1"},
    {"top --op loads", "--op takes some of load store"},
    {"top --pid firefox", "--pid takes numbers"},
    {"top --cpu 3-1", "--cpu takes numbers"},
    {"top --time 1-2", "--time takes FROM,TO"},
    {"top --time 2,1", "--time takes FROM,TO"},
    {"top --time 0,5,1,5", "--time takes FROM,TO"},
    {"top --where 'latncy > 3'", "no such column: latncy"},
    {"top --where 'comm = \"worker\"'", "no such column: worker"},
    {"top --where '1); SELECT (1'", "one condition"},
    {"mem --by time --bucket 0", "--bucket takes a length of time"},
    {"sharing --line stats", "hexadecimal address"},
    {"sharing --by tid", "only with --line"},
    {"stacks --min-share 0,5", "--min-share takes a percentage"},
    {"branches --by comm", "edge, function, block, loop or target"},
    {"precision --by cpu", "only keys of code"},
    {"diff --fail-above lots", "--fail-above takes a percentage"},
};

TEST_EACH(a_mistake_is_wrong_usage_and_says_what_is_right, LENGTH(mistakes))
{
    must(run("cp", data_file("pebs.data"), ".")); /* away from its binary */
    import("pebs.data");
    struct outcome outcome = shell("perfdb %s", mistakes[_i][0]);
    assert_exit(outcome, 2, mistakes[_i][1]);
    assert_text(outcome.out, "");
}

TEST(names_in_filters_stay_text)
{
    static const char *const names[] = {"it's", "a[0]", "why?1", "f<a, b>", "100%s"};
    struct gen *g = gen_open("perf.data", .cpus = 1);
    gen_event(g, EVENT_CYCLES);
    for (int32_t i = 0; i < (int32_t)LENGTH(names); i++) {
        uint64_t start = KERNEL_BASE + 0x1000 * (uint64_t)i;
        gen_comm(g, .pid = i + 1, .name = names[i], .exec = true);
        gen_ksymbol(g, .start = start, .length = 0x100, .name = names[i]);
        gen_sample(g, .pid = i + 1, .ip = start + 8);
    }
    close_and_import(g, "perf.data");
    for (size_t i = 0; i < LENGTH(names); i++) {
        setenv("NAME", names[i], 1);
        assert_text(report("comm", "top --by comm --comm \"$NAME\""), names[i]);
        assert_text(report("symbol", "top --symbol \"$NAME\""), names[i]);
        assert_text(report("symbol", "stacks --callers \"$NAME\""), names[i]);
    }
}

static const char *const promised_columns[][2] = {
    {"top --by comm", "comm, samples, self, total"},
    {"mem --by level", "level, op, samples, latency_sum, cost, share, mean, p50, p90, p99, max"},
    {"sharing", "pid, cache_line, object, verdict, hitm, loads, stores, threads, cost"},
    {"sharing --line 0x55d0c0002000",
     "line_offset, data_member, tid, symbol, file, line, loads, stores, hitm"},
    {"stacks", "depth, symbol, total, self"},
    {"ibs -r ibs.data", "symbol, samples, tag_to_ret"},
    {"branches -r lbr.data --by edge", "from_symbol, to_symbol, count, mispredicted_count"},
    {"branches -r lbr.data --by function", "from_symbol, to_symbol, count, mispredicted_count"},
    {"branches -r lbr.data --by block", "symbol, count, cycles_sum"},
    {"precision", "event, mechanism, precise_ip, samples, exact, skid_samples, skid_other_function"},
    {"diff", "symbol, old, new, delta, significant"},
};

TEST_EACH(every_format_has_the_promised_columns_and_the_same_rows, LENGTH(promised_columns))
{
    const char *command = promised_columns[_i][0];
    import(data_file("ibs.data"), data_file("lbr.data"), data_file("pebs-padded.data"),
           data_file("pebs.data"));
    size_t rows = count_of(report(promised_columns[_i][1], "%s", command), "\n") + 1;
    ck_assert_uint_gt(rows, 1);
    ck_assert_uint_eq(count_of(must(shell("perfdb %s --format jsonl", command)), "\n"), rows);
    ck_assert_uint_eq(count_of(must(shell("perfdb %s --format csv", command)), "\n"), rows + 1);
    ck_assert_uint_eq(count_of(must(shell("perfdb %s --format csv --limit 1", command)), "\n"), 2);
    assert_text(notes("%s --quiet", command), "");
}

TEST(a_key_that_fetches_share_with_ops_is_the_fetch_s_where_only_fetches_count)
{
    import(data_file("ibs.data"));
    assert_text(report_select("l2_miss, samples", "ORDER BY 1", "top --by l2_miss -e ibs_fetch"),
                sql("SELECT l2_miss, count(*) FROM ibs_fetch_samples GROUP BY 1 ORDER BY 1"));
    assert_text(report("samples", "top --by event --filter l2_miss=1 -e ibs_fetch"),
                sql("SELECT count(*) FROM ibs_fetch_samples WHERE l2_miss"));
}

TEST(a_measure_that_is_a_key_too_is_one_column)
{
    import(data_file("ibs.data"));
    ck_assert_uint_eq(count_of(must(perfdb("ibs", "--by", "tag_to_ret", "--format", "csv")), "tag_to_ret"),
                      1);
}

TEST(a_misspelt_value_of_any_key_with_few_values_is_wrong_usage)
{
    import(data_file("pebs.data"));
    assert_exit(perfdb("mem", "--filter", "snoop=hitn"), 2,
                "--filter snoop takes some of none hit miss hitm");
    assert_exit(perfdb("top", "--filter", "mode=users"), 2, "not 'users'");
    assert_text(must(perfdb("top", "--filter", "mode=USER")), must(perfdb("top", "--filter", "mode=user")));
}
