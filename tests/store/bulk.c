/* The short cuts that only a large recording takes must change no result. */
#include <stdio.h>

#include "base/memo.h"
#include "support/harness.h"

enum { MANY = 200000, CODE = 0x400000 };

struct expected {
    uint64_t latency_sum, caller_sum;
};

/* Its first half has no memory columns, so the rows grow wider on the way. More stacks differ than are
 * remembered. */
static struct expected write_large(const char *path, uint64_t seed)
{
    struct random random = {seed};
    struct expected expected = {0};
    struct gen *g = gen_open(path, .cache_line_size = 64);
    gen_event(g, EVENT_MEM_LOADS, .fields = MEMORY_FIELDS | SAMPLE_CALLCHAIN);
    gen_mmap(g, .pid = 7, .start = CODE, .length = 1 << 24, .path = "/generated/app");
    for (uint32_t i = 0; i < MANY; i++) {
        uint64_t ip = CODE + random_below(&random, 50);
        uint64_t caller = CODE + random_below(&random, 1 << 16);
        uint64_t latency = i < MANY / 2 ? 0 : random_between(&random, 1, 900);
        gen_sample(g, .pid = 7, .ip = ip, .chain = LIST(CONTEXT_USER, ip, caller), .latency = latency,
                   .addr = latency * 8,
                   .data_src = latency ? pebs_source(.from = latency > 300 ? FROM_RAM : FROM_L2) : 0);
        expected.latency_sum += latency;
        expected.caller_sum += caller;
    }
    gen_close(g);
    return expected;
}

TEST(rows_of_any_width_read_back_whole_and_leave_the_schema_as_it_was)
{
    static const char schema[] = "SELECT sql FROM sqlite_schema ORDER BY name";
    import("-d", "small.db", data_file("ibs.data"));
    import(data_file("ibs.data"));
    const char *registers = sql("SELECT count(*), sum(op_data3 & 0xffff) FROM ibs_op_samples");
    struct expected expected = write_large("perf.data", 1);
    import("perf.data");
    assert_text(sql("%s", schema), sql_in("small.db", "%s", schema));
    assert_sql("SELECT count(*), sum(op_data3 & 0xffff) FROM ibs_op_samples", registers);
    assert_sql("SELECT count(*), sum(latency) FROM mem_samples WHERE recording_id = 2",
               formatted("%d|%llu", MANY / 2, (unsigned long long)expected.latency_sum));
    assert_sql("SELECT sum(ip) FROM sample_frames WHERE recording_id = 2 AND depth = 1",
               formatted("%llu", (unsigned long long)expected.caller_sum));
    assert_sql("PRAGMA integrity_check", "ok");
}

TEST(a_parallel_scan_of_chunks_gives_what_one_thread_reads_from_the_rows)
{
    import(data_file("pebs.data"));
    write_large("perf.data", 2);
    import("perf.data");
    import(data_file("lbr.data"));
    static const char *const reports[] = {"mem --by symbol,level", "top", "stacks --limit 200"};
    need_program("sqlite3");
    must(shell("cp perf.db rows.db; sqlite3 rows.db 'DELETE FROM _chunks'"));
    for (size_t i = 0; i < LENGTH(reports); i++)
        assert_text(must(shell("perfdb %s -r 2 --format csv", reports[i])),
                    must(shell("taskset -c 0 perfdb %s -r 2 --format csv -d rows.db", reports[i])));
    assert_contains(must(perfdb("top", "-r", "2", "--by", "pid", "--format", "csv")),
                    formatted("\n7,,%d,", MANY));
}

TEST(a_plain_sample_takes_no_room_for_the_columns_that_it_lacks)
{
    struct gen *g = gen_open("perf.data", .cpus = 1);
    gen_event(g, EVENT_CPU_CLOCK);
    for (int i = 0; i < MANY; i++)
        gen_sample(g, .pid = 7, .ip = CODE);
    gen_close(g);
    import("perf.data");
    size_t size;
    read_file("perf.db", &size);
    ck_assert_uint_lt(size / MANY, 28); /* with its 13 NULLs a row has over 32 bytes */
}

struct remembered {
    uint64_t key, answer;
};

TEST(a_memo_forgets_but_never_answers_wrongly)
{
    struct memo memo = {0};
    struct random random = {3};
    size_t hits = 0;
    for (int i = 0; i < 1000000; i++) {
        uint64_t key = random_between(&random, 1, 400000);
        memo_reserve(&memo, struct remembered, 1);
        struct remembered *entry = memo_entry(&memo, struct remembered, &key);
        if (entry->key != key || (entry->answer && entry->answer != ~key))
            ck_abort_msg("a wrong answer in round %d", i);
        hits += entry->answer != 0;
        entry->answer = ~key;
    }
    ck_assert_uint_gt(hits, 100000);
    ck_assert_uint_lt(memo.count, 200000);
    memo_free(&memo);
}

TEST(decimal_digits_equal_printf)
{
    struct random random = {4};
    for (int i = 0; i < 200000; i++) {
        uint64_t number = i < 20000 ? (uint64_t)i : random_next(&random) >> random_below(&random, 64);
        char ours[24];
        char theirs[24];
        *write_decimal(ours, number) = '\0';
        snprintf(theirs, sizeof theirs, "%llu", (unsigned long long)number);
        if (strcmp(ours, theirs) != 0)
            ck_abort_msg("%s for %s", ours, theirs);
    }
}

TEST(an_index_or_trigger_that_a_user_added_stays_right)
{
    need_program("sqlite3");
    import(data_file("ibs.data"));
    must(
        run("sqlite3", "perf.db",
            "CREATE INDEX mine ON _samples (ibs_ctl); CREATE TABLE seen (ctl);"
            "CREATE TRIGGER note AFTER INSERT ON _SAMPLES BEGIN INSERT INTO seen VALUES (new.ibs_ctl); END"));
    import(data_file("pebs.data"));
    assert_sql("PRAGMA integrity_check; SELECT count(*) FROM seen", "ok\n1200");
}
