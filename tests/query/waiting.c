/* The view `switches`, and --weight off_cpu. */
#include "query/named_code.h"

#define WAITS "SELECT code, count FROM diagnostics WHERE code LIKE 'waits%' ORDER BY 1"

static const char *const recipes[] = {"-e context-switches -c 1", "-e sched:sched_switch",
                                      "-e sched:sched_switch -e context-switches -c 1"};

TEST_EACH(a_program_that_sleeps_gets_its_times, LENGTH(recipes))
{
    need_program("perf");
    must(shell("gcc -O1 -g '%s' -o app", source_file("tests/query/programs/sleeper.c")));
    struct outcome outcome =
        shell("perf record -q -N --no-bpf-event -o perf.data %s --call-graph dwarf --switch-events -- ./app",
              recipes[_i]);
    if (outcome.status != 0)
        skip("perf cannot record here with %s", recipes[_i]);
    import("-q");
    if (same_text(sql("SELECT count(*) FROM samples"), "0"))
        skip("this user may not sample the kernel");
    char *rest = keep(xstrdup(outcome.out));
    const char *const functions[] = {"short_naps", "long_nap"};
    for (size_t i = 0; i < LENGTH(functions); i++) {
        const char *waited =
            report_select("total", formatted("WHERE symbol = '%s'", functions[i]), "top --weight off_cpu");
        ck_assert_double_eq_tol(strtod(waited, NULL) / strtod(rest, &rest), 1, 0.05);
    }
    if (_i == 2) {
        assert_sql("SELECT DISTINCT event FROM samples WHERE off_cpu", "sched:sched_switch");
        assert_exit(perfdb("top", "--weight", "off_cpu", "-e", "context-switches"), 1,
                    "samples of sched:sched_switch");
    }
    assert_text(
        formatted(
            "%s\n",
            sql("SELECT tid, printf('%%d.%%09d:', time / 1000000000, time %% 1000000000), upper(direction), "
                "iif(preempted, 'preempt', '') FROM switches ORDER BY time")),
        must(shell("perf script -i perf.data --show-switch-events --ns -F tid,time | awk '/RECORD_SWITCH/ { "
                   "print $1 "
                   "\"|\" $2 \"|\" $4 \"|\" $5 }'")));
}

static struct gen *start_switching(void)
{
    struct gen *g = gen_open("perf.data", .cpus = 2);
    gen_event(g, .name = "context-switches", .type = TYPE_SOFTWARE, .config = 3, .period = 1,
              .fields = BASIC_FIELDS | SAMPLE_CALLCHAIN);
    name_functions(g, "main|sleeps|spins");
    return g;
}

static void leave(struct gen *g, int32_t tid, uint64_t time, const char *stack, bool preempted)
{
    if (stack)
        sample_stack(g, stack, (struct gen_sample){.tid = tid, .time = time - 1});
    gen_record(g, .type = RECORD_SWITCH, .misc = MISC_SWITCH_OUT | (preempted ? MISC_SWITCH_PREEMPTED : 0),
               .time = time, .pid = NAMED_PID, .tid = tid);
}

static void come_back(struct gen *g, int32_t tid, uint64_t time)
{
    gen_record(g, .type = RECORD_SWITCH, .time = time, .pid = NAMED_PID, .tid = tid);
}

TEST(waits_overlap_and_those_without_a_sample_or_an_end_are_told)
{
    struct gen *g = start_switching();
    leave(g, 71, 100, "01", false);
    leave(g, 72, 200, "02", true);
    come_back(g, 72, 230);
    leave(g, 72, 300, NULL, false);
    come_back(g, 71, 1100);
    come_back(g, 72, 1200);
    leave(g, 71, 1300, "01", false);
    gen_lost(g, 0, 5);
    come_back(g, 71, 9000);
    leave(g, 72, 9100, "01", false);
    gen_close(g);
    import("-q");
    assert_text(report("symbol, self, total", "top --weight off_cpu"),
                "sleeps|1000|1000\nspins|30|30\nmain|0|1030");
    assert_text(must(perfdb("export", "folded", "--weight", "off_cpu", "--filter", "preempted=1")),
                "main;spins 30\n");
    assert_contains(must(perfdb("export", "json", "--weight", "off_cpu")), "\"weight\":\"off_cpu\"");
    assert_contains(must(perfdb("export", "speedscope", "--weight", "off_cpu")),
                    "by nanoseconds off the CPU");
    must(perfdb("export", "pprof", "--weight", "off_cpu", "-o", "waits.pb.gz"));
    assert_text(must(shell("zgrep -a -o -e off_cpu -e period waits.pb.gz")), "off_cpu\n");
    assert_sql(WAITS, "waits_unfinished|2\nwaits_unsampled|1");
    assert_contains(notes("stacks --weight off_cpu"), "1 wait has no sample");
    assert_sql("SELECT direction, preempted, count(*) FROM switches GROUP BY 1, 2",
               "in|NULL|4\nout|0|4\nout|1|1");
}

TEST(few_waits_trip_the_gate_if_all_were_recorded)
{
    for (uint64_t run = 0; run < 10; run++) {
        struct gen *g = start_switching();
        leave(g, 71, 100, "01", false);
        come_back(g, 71, (run < 5 ? 80000 : 120000) + 1000 * (run % 5));
        gen_close(g);
        import("-q", "--label", run < 5 ? "build=old" : "build=new");
    }
    assert_exit(perfdb("diff", "build=old", "build=new", "--weight", "off_cpu", "--fail-above", "10"), 1,
                "1 row grew");
}

TEST(a_sample_whose_call_chain_is_deferred_gets_its_wait)
{
    struct gen *g = start_switching();
    gen_sample(g, .pid = NAMED_PID, .time = 99, .ip = KERNEL_BASE,
               .chain = LIST(CONTEXT_KERNEL, KERNEL_BASE, CONTEXT_USER_DEFERRED, 5));
    leave(g, NAMED_PID, 100, NULL, false);
    come_back(g, NAMED_PID, 600);
    gen_deferred(g, NAMED_PID, NAMED_PID, 5, LIST(in_named(1), in_named(0)));
    gen_close(g);
    import("-q");
    assert_text(report_select("total", "WHERE symbol = 'sleeps'", "top --weight off_cpu"), "500");
    assert_sql(WAITS, "");
}

/* perf 6.16 moved the thread, the period and the stack into the raw payload. */
TEST_EACH(the_sums_of_perf_record_off_cpu_are_waits, 2)
{
    struct gen *g = gen_open("perf.data", .cpus = 1);
    gen_event(g, .name = "offcpu-time", .type = TYPE_SOFTWARE, .config = 10,
              .fields = BASIC_FIELDS | (_i ? SAMPLE_RAW : SAMPLE_CALLCHAIN));
    name_functions(g, "main|sleeps");
    const uint64_t payload[9] = {
        NAMED_PID | (uint64_t)NAMED_PID << 32, 7000, 3, CONTEXT_USER, in_named(1), in_named(0)};
    struct gen_raw raw = {NAMED_PID, 8, {0}};
    memcpy(raw.words, (const char *)payload + 4, 8 * sizeof *raw.words);
    if (_i)
        gen_sample(g, .time = FIRST_MADE_UP_TIME, .pid = 1, .ip = KERNEL_BASE, .period = 1, .raw = raw);
    else
        sample_stack(g, "01", (struct gen_sample){.time = FIRST_MADE_UP_TIME, .period = 7000});
    gen_close(g);
    import("-q");
    assert_text(report("symbol, total", "top --weight off_cpu"), "sleeps|7000\nmain|7000");
}

TEST(without_waits_it_says_how_to_record_them)
{
    import(data_file("pebs.data"));
    assert_exit(perfdb("top", "--weight", "off_cpu"), 1, "--switch-events");
}
