#include <math.h>

#include "query/scenes.h"

static const char *diff_by_sql(const char *values, const char *groups, const char *weight,
                               const char *condition)
{
    return sql(
        "SELECT %s, sum(w * NOT is_new), sum(w * is_new), sum(w * (2 * is_new - 1)), sum(NOT is_new), "
        "sum(is_new) "
        "FROM (SELECT *, %s AS w, recording_id = 3 AS is_new FROM %s WHERE %s AND %s) WHERE w GROUP BY %s",
        values, weight, TIMED("mem_samples"), LOADS, condition, groups);
}

TEST_EACH(diff_equals_sql_for_each_key_and_filter, ALL_KEYS)
{
    const struct key_case *key = &key_cases[_i];
    const struct filter_case *filter = &filter_cases[_i % ALL_FILTERS];
    const struct filter_case *weight = &weight_cases[_i % 4];
    /* Across runs, time counts from the first sample and an address is just a number. */
    const char *values = starts_with(key->by, "time") ? "since - since % 50000000" : key_values(key);
    import_scenes(SCENE_PEBS, 1200 + (uint64_t)_i);
    assert_same_rows(
        report(formatted("%s, old, new, delta, old_samples, new_samples", key->columns),
               "diff first second -e mem-loads --by %s --weight %s %s", key->by, weight->options,
               filter->options),
        diff_by_sql(values, _i < CODE_KEYS ? key_groups(key) : values, weight->condition, filter->condition));
}

struct sampling {
    uint64_t seed, period;
    double work;     /* 1 is about 10 million events */
    double slowdown; /* of hash_key */
    uint64_t base;
    bool varying_period;
};

/* Each function's samples arrive at random, at a rate that follows its cost. */
static void import_sampling(const char *name, struct sampling how)
{
    struct random random = {how.seed};
    uint64_t base = how.base ? how.base : LOAD_BASE;
    struct gen *g = gen_open(name, .cmdline = name);
    gen_event(g, EVENT_CYCLES, .frequency = true);
    start_kvstore(g, 7, base);
    for (enum function function = 0; function < FUNCTION_COUNT; function++) {
        double left =
            how.work * 4e6 / pow(1.7, (function + FUNCTION_COUNT - COMPARE_KEYS + 3) % FUNCTION_COUNT);
        left *= function == HASH_KEY ? 1 + how.slowdown : 1;
        for (;;) {
            uint64_t period = how.period << (how.varying_period ? random_below(&random, 4) : 0);
            left += (double)period * log((double)((random_next(&random) >> 11) + 1) / 0x1p53);
            if (left < 0)
                break;
            gen_sample(g, .pid = 7, .ip = in_function(function) - LOAD_BASE + base, .period = period);
        }
    }
    close_and_import(g, name);
}

static const struct {
    struct sampling old, new;
    const char *options;
} same_behaviour[] = {
    {{.period = 5000, .work = 1}, {.period = 5000, .work = 1}, ""},
    {{.period = 100000, .work = 1}, {.period = 100000, .work = 1}, ""},
    {{.period = 1000, .work = 1, .varying_period = true},
     {.period = 2000, .work = 1, .varying_period = true},
     ""},
    {{.period = 200000, .work = 1}, {.period = 1000, .work = 1}, ""},
    {{.period = 1000, .work = 1}, {.period = 200000, .work = 1}, ""},
    {{.period = 1000, .work = 0.01}, {.period = 1000, .work = 1}, "--relative"},
};

/* The test promises a false alarm in at most 1 of 100 pairs; 3 or more of 36 would then happen once in 180.
 */
TEST_EACH(samplings_of_the_same_behaviour_do_not_differ, LENGTH(same_behaviour))
{
    enum { RUNS = 6 };
    struct sampling old = same_behaviour[_i].old;
    struct sampling new = same_behaviour[_i].new;
    for (int run = 0; run < RUNS; run++) {
        old.seed = (uint64_t)_i * 100 + (uint64_t)run;
        new.seed = old.seed + 50;
        import_sampling(formatted("old%d", run), old);
        import_sampling(formatted("new%d", run), new);
    }
    int alarms = 0;
    for (int pair = 0; pair < RUNS * RUNS; pair++) {
        const char *diff =
            formatted("diff old%d new%d %s", pair / RUNS, pair % RUNS, same_behaviour[_i].options);
        alarms += strcmp(report("max(significant)", "%s", diff), "0") != 0;
    }
    ck_assert_int_le(alarms, 2);
}

TEST_EACH(one_slower_function_is_the_first_and_only_significant_row, 5)
{
    import_sampling("before", (struct sampling){.seed = 1000 + (uint64_t)_i, .period = 1000, .work = 1});
    import_sampling("after", (struct sampling){.seed = 2000 + (uint64_t)_i,
                                               .period = 1000,
                                               .work = 1,
                                               .slowdown = 0.4,
                                               .base = LOAD_BASE + 0x7000000});
    assert_text(report_select("row, symbol, change BETWEEN 0.25 AND 0.55", "WHERE significant", "diff"),
                "0|hash_key|1");
    assert_text(first_row("symbol, delta < 0", "diff after before"), "hash_key|1");
    assert_text(first_row("symbol, significant", "diff before --by dso_offset"), "hash_key|1");
    assert_exit(perfdb("diff", "--fail-above", "20%"), 1, "1 row grew significantly and by more than 20%");
    must(perfdb("diff", "--fail-above", "60"));
    must(perfdb("diff", "after", "before", "--fail-above", "0"));
    assert_text(must(shell("(perfdb diff --fail-above 1 --format json || true) | tail -n 1")), "]\n");
}

TEST(more_of_the_same_work_differs_only_in_absolute_terms)
{
    import_sampling("short", (struct sampling){.seed = 1, .period = 2000, .work = 1});
    import_sampling("long", (struct sampling){.seed = 2, .period = 2000, .work = 2});
    assert_text(first_row("significant", "diff"), "1");
    assert_text(report("max(significant), round(sum(old), 9), round(sum(new), 9)", "diff --relative"),
                "0|1.0|1.0");
}

TEST(a_rebuild_that_moves_a_function_changes_nothing)
{
    for (unsigned build = 0; build < 2; build++) {
        const char *name = formatted("build%u", build);
        struct gen *g = gen_open(name, .cpus = 1);
        gen_event(g, EVENT_CYCLES);
        gen_ksymbol(g, .start = KERNEL_BASE + 0x4000 * build, .length = 0x100, .name = "bpf_prog_filter");
        for (int i = 0; i < 100; i++)
            gen_sample(g, .pid = 7, .ip = KERNEL_BASE + 0x4010 * build + 8);
        close_and_import(g, name);
    }
    assert_text(report("symbol, delta, significant", "diff"), "bpf_prog_filter|0|0");
    assert_contains(notes("diff --by ip"), "ip can differ from run to run");
}

TEST(the_padded_example_is_cheaper_where_it_counts_hits)
{
    import("--binaries", data_file(""), data_file("pebs.data"), data_file("pebs-padded.data"));
    assert_text(first_row("symbol, delta < 0, significant", "diff --weight cost"), "count_hit|1|1");
    assert_contains(notes("diff"), "--weight cost");
}

TEST(diff_needs_two_recordings_of_one_unit)
{
    import(data_file("lbr.data"));
    assert_exit(perfdb("diff"), 1, "needs two recordings");
    import(data_file("pebs.data"));
    assert_exit(perfdb("diff"), 1, "no comparable events");
    assert_exit(perfdb("diff", "--event", "cycles,mem-loads"), 2, "cannot be added");
    assert_exit(perfdb("diff", "all"), 2, "not 'all'");
    assert_exit(perfdb("diff", "lbr.data", "nothing"), 1, "'nothing'");
}

TEST(a_replaced_recording_keeps_its_place)
{
    import_sampling("before", (struct sampling){.seed = 1, .period = 2000, .work = 1});
    import_sampling("after", (struct sampling){.seed = 2, .period = 2000, .work = 2});
    assert_exit(perfdb("import", "--force", "--binaries", data_file(""), "before"), 0,
                "Next: perfdb diagnose -r 3");
    assert_exit(perfdb("diff", "--fail-above", "10", "--format", "csv"), 1, "From before to after");
    assert_contains(notes("top"), "Recording after;");
    assert_contains(perfdb("symbolize").err, "after: ");
    assert_text(report("name", "info"), "before\nafter");
}

TEST(a_gate_does_not_pass_for_want_of_evidence)
{
    import_sampling("whole", (struct sampling){.seed = 1, .period = 2000, .work = 1});
    must(shell("head -c 20000 whole >cut"));
    import("--binaries", data_file(""), "cut");
    assert_exit(perfdb("top", "-q"), 0, "warning: recording cut is cut short");
    assert_exit(perfdb("export", "json", "-q"), 0, "warning: recording cut is cut short");
    assert_exit(perfdb("diff", "--fail-above", "10"), 1, "recording cut is incomplete");
    assert_exit(perfdb("diff", "whole", "whole", "--fail-above", "10", "--symbol", "typo"), 1,
                "nothing to judge");
    must(perfdb("diff", "whole", "whole", "--fail-above", "10"));
}

TEST(another_rate_or_missing_names_are_warned_of)
{
    import_sampling("dense", (struct sampling){.seed = 1, .period = 1000, .work = 1});
    import_sampling("sparse", (struct sampling){.seed = 2, .period = 4000, .work = 1});
    assert_lacks(notes("diff"), "warning");
    assert_lacks(notes("diff --weight samples --relative"), "warning");
    assert_contains(notes("diff -q --weight samples"), "times as densely");
    must(shell("perfdb remove sparse; perfdb import sparse"));
    assert_contains(notes("diff -q"), "has names in dense but not in sparse");
}

TEST(another_latency_threshold_is_warned_of)
{
    for (unsigned ldlat = 30; ldlat <= 60; ldlat += 30) {
        const char *name = formatted("ldlat%u", ldlat);
        struct gen *g = gen_open(name, .cpus = 1);
        gen_event(g, EVENT_MEM_LOADS, .config1 = ldlat, .fields = MEMORY_FIELDS);
        gen_sample(g, .pid = 7, .ip = 0x1000, .addr = 0x2000, .latency = 90);
        close_and_import(g, name);
    }
    assert_contains(notes("diff -q"), "differ in ldlat");
    assert_contains(notes("mem -r all"), "ldlat ranges from 30 to 60");
    assert_contains(notes("mem"), "under ldlat=60");
}
