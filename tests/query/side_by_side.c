/* `perfdb events`. */
#include "query/named_code.h"

static void import_counts(const char *names, struct gen_list periods)
{
    struct gen *g = gen_open("perf.data", .cpuid = CPUID_ALDER_LAKE, .pmus = "cpu_core=4 cpu_atom=8");
    for (char *rest = keep(xstrdup(names)); rest;) {
        const char *name = strsep(&rest, " ");
        gen_event(g, .name = name, .type = starts_with(name, "cpu_atom") ? PMU_CPU_ATOM : 4,
                  .config = strlen(name));
    }
    name_functions(g, "both|first_only");
    for (uint32_t i = 0; i < periods.count; i++)
        gen_sample(g, .event = i, .pid = NAMED_PID, .ip = in_named(0), .period = periods.items[i]);
    gen_sample(g, .pid = NAMED_PID, .ip = in_named(1), .period = 1);
    gen_close(g);
    import("-q");
}

static const struct {
    const char *events, *options, *ratio, *values;
} ratios[] = {
    {"cycles:u instructions:u a b", "", "instructions/cycles", "2\n0\n"},
    {"a b L1-dcache-loads L1-dcache-load-misses", "", "L1-dcache-load-misses/L1-dcache-loads", "0.25\n\n"},
    {"cpu_core/cycles/ cpu_core/instructions/ cpu_atom/cycles/ cpu_atom/instructions/", "",
     "instructions/cycles", "0.6\n0\n"},
    {"a b c d", "", "d/a", "1\n0\n"},
    {"a b cpu/x,y=1/ d", "--ratio 'cpu/x,y=1//b'", "cpu/x,y=1//b", "2\n\n"},
};

TEST_EACH(ratios_are_of_the_events_that_they_name, LENGTH(ratios))
{
    import_counts(ratios[_i].events, LIST(100, 200, 400, 100));
    assert_text(must(shell("perfdb events %s --format json | python3 -c 'import json, sys\n"
                           "for row in json.load(sys.stdin): print(\"\" if row[sys.argv[1]] is None else "
                           "\"%%g\" %% row[sys.argv[1]])' '%s'",
                           ratios[_i].options, ratios[_i].ratio)),
                ratios[_i].values);
    assert_exit(perfdb("events", "--ratio", "a/nothing"), 2, "--ratio takes two events");
}

TEST(an_event_that_a_recording_lacks_is_null)
{
    import_counts("cycles instructions", LIST(100, 200));
    import_counts("cycles", LIST(300));
    const char *columns = "cycles, instructions, \"instructions/cycles\"";
    assert_text(report(columns, "events -r all --by recording --symbol both"), "300|NULL|NULL\n100|200|2.0");
    assert_text(report(columns, "events -r all --symbol both"), "400|200|NULL");
}

static const char *const groups[] = {"{cpu-clock,page-faults}:u", "{cpu-clock,page-faults,task-clock}:uS"};

TEST_EACH(periods_equal_those_of_perf_report_group, LENGTH(groups))
{
    need_program("perf");
    if (shell("perf record -q -N --no-bpf-event -o perf.data -i -F 5000 -e '%s' -- python3 -c 'x = [[i] for "
              "i in "
              "range(300000)]'",
              groups[_i])
            .status != 0)
        skip("perf cannot record here");
    import("-q");
    const char *theirs = must(shell("perf report -i perf.data --group --stdio -q -F period,dso | tr -s ' ' "
                                    "'|' | sed 's/^|//; s/|$//; /^$/d'"));
    const char *ours =
        must(shell("perfdb events --by dso --format csv | awk -F, 'NR > 1 { n = split($1, p, \"/\"); "
                   "for (i = 0; i < %d; i++) printf \"%%s|\", $(3 + 2 * i); print p[n] }'",
                   2 + _i));
    assert_same_rows(ours, theirs);
}
