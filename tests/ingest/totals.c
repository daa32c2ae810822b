/* Periods, times and limits that are not what their fields seem to say. */
#include "app.h"

#define OFF_CPU_TIME UINT64_C(0xffffffff00000000)
#define NO_THREAD UINT64_MAX

enum { MILLISECOND = 1000000, BPF_OUTPUT = 10 };

static struct gen *record_running_totals(bool pipe)
{
    return record_app_with(&(struct gen_options){.pipe = pipe},
                           &(struct gen_event){EVENT_CPU_CLOCK, .fields = BASIC_FIELDS | SAMPLE_READ,
                                               .read_format = READ_ID, .inherit = true});
}

/* One second, in which 50 threads take turns on one counter. */
static void take_turns(struct gen *g)
{
    for (uint64_t tick = 1; tick <= 1000; tick++)
        app_sample(g, .tid = PID + (int32_t)(tick % 50), .ip = APP, .counters = LIST(tick * MILLISECOND));
    close_and_import(g);
}

TEST_EACH(a_cpu_wide_counter_has_one_running_total, 4)
{
    struct gen *g = record_running_totals(_i % 2);
    if (_i < 2)
        gen_record(g, .type = RECORD_ID_INDEX, .words = LIST(1, gen_event_id(0, 0), 0, 0, NO_THREAD));
    else
        gen_record(g, .type = RECORD_THREAD_MAP, .words = LIST(1, NO_THREAD, 0, 0));
    take_turns(g);
    assert_sql("SELECT sum(period), max(period) FROM samples", "1000000000|1000000");
    assert_sql("SELECT period_sum FROM events", "1000000000");
}

TEST(a_counter_that_was_opened_on_a_thread_has_a_total_for_each_heir)
{
    struct gen *g = record_running_totals(false);
    gen_record(g, .type = RECORD_ID_INDEX, .words = LIST(1, gen_event_id(0, 0), 0, 0, PID));
    take_turns(g);
    assert_sql("SELECT sum(period) / 1000000 FROM samples", "48775"); /* 951 + ... + 1000 */
}

TEST(the_clock_of_a_real_cpu_adds_up_to_the_time_that_passed)
{
    need_program("perf");
    if (shell("perf record -q --no-buildid-cache --no-bpf-event -C 0 -e cpu-clock:S -o perf.data -- "
              "taskset -c 0 bash -c "
              "'for i in {1..8}; do (for ((n = 0; n < 10000; n++)); do :; done) & done; wait'")
            .status != 0)
        skip("perf cannot record a whole CPU here");
    import("perf.data");
    assert_sql("SELECT count(DISTINCT tid) >= 8, "
               "(SELECT sum(period) FROM samples WHERE time > (SELECT min(time) FROM samples)) * 1.0 / "
               "(max(time) - min(time)) BETWEEN 0.9 AND 1.1 FROM samples",
               "1|1");
}

static void import_off_cpu_recording(void)
{
    struct gen *g = gen_open("perf.data");
    gen_event(g, EVENT_CPU_CLOCK);
    uint32_t waits = gen_event(g, .name = "offcpu-time", .type = TYPE_SOFTWARE, .config = BPF_OUTPUT);
    start_app(g);
    for (uint64_t tick = 1; tick <= 3; tick++)
        app_sample(g, .time = tick * 1000 * MILLISECOND, .ip = APP, .period = MILLISECOND);
    app_sample(g, .event = waits, .time = OFF_CPU_TIME, .ip = APP, .period = 700);
    app_sample(g, .event = waits, .time = OFF_CPU_TIME + 1, .ip = APP, .period = 800);
    close_and_import(g);
}

TEST(off_cpu_samples_have_no_time_and_count_nanoseconds)
{
    import_off_cpu_recording();
    assert_sql("SELECT first_time, last_time FROM recordings", "1000000000|3000000000");
    assert_sql("SELECT time, period FROM samples WHERE event = 'offcpu-time' ORDER BY period",
               "NULL|700\nNULL|800");
    assert_sql("SELECT period_unit, period_sum FROM events WHERE name = 'offcpu-time'", "nanoseconds|1500");
    assert_diagnosed("out_of_order", "0");
}

TEST(off_cpu_samples_lie_in_no_bucket_and_no_range_of_time)
{
    import_off_cpu_recording();
    assert_text(must(shell("perfdb top -e cpu-clock,offcpu-time --by time --bucket 1 --format csv | "
                           "awk -F, 'NR > 1 && $2 != \"\" { print $1 + 0, $3 }' | sort")),
                "0 1\n1 1\n2 1\n");
    assert_text(must(shell("perfdb top -e cpu-clock,offcpu-time --by event --time 0,99 --format csv | "
                           "cut -d, -f1,2")),
                "event,samples\ncpu-clock,3\n");
}

TEST(a_deferred_chain_is_truncated_at_510_frames)
{
    static const size_t depths[] = {126, 127, 509, 510};
    uint64_t frames[510];
    for (size_t i = 0; i < LENGTH(frames); i++)
        frames[i] = APP + i;
    struct gen *g =
        record_app(NULL, EVENT_CYCLES, .fields = BASIC_FIELDS | SAMPLE_CALLCHAIN, .max_stack = 127);
    for (size_t i = 0; i < LENGTH(depths); i++) {
        app_sample(g, .ip = APP, .chain = LIST(CONTEXT_USER_DEFERRED, i + 1));
        gen_deferred(g, PID, PID, i + 1, (struct gen_list){frames, depths[i]});
    }
    close_and_import(g);
    assert_sql("SELECT (SELECT count(*) FROM stack_frames f WHERE f.stack_id = s.stack_id), truncated "
               "FROM samples s JOIN stacks USING (stack_id) ORDER BY time",
               "126|0\n127|0\n509|0\n510|1");
}
