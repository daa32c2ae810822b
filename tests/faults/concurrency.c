/* Several commands on one database. */
#include <unistd.h>

#include "export/text/formats.h"
#include "faults/bad_luck.h"
#include "ingest/import.h"
#include "query/runner.h"

/* Shell that starts an import and keeps it unfinished until `finish`. `await FILE` is for a notice of
 * waiting. */
static const char slow_import[] =
    "mkfifo pipe; perfdb import --name slow pipe & slow=$!; exec 3>pipe; cat pipe.data >&3;"
    "until compgen -G 'perf.db-*' >/dev/null; do sleep 0.01; done;"
    "finish() { exec 3>&-; wait $slow; }; await() { until grep -qs 'waiting for it' $1; do sleep 0.01; done; "
    "}";

static void prepare(bool database_exists)
{
    struct gen *g = gen_open("pipe.data", .pipe = true);
    gen_event(g, EVENT_CYCLES);
    for (uint32_t i = 0; i < 5000;
         i++) /* more than a pipe holds, so the import is under way once it is sent */
        gen_sample(g, .pid = 7, .ip = 0x1000 + i);
    gen_close(g);
    if (database_exists)
        start_with_earlier_recording();
}

TEST_EACH(a_query_during_an_import_waits_and_says_so, 2)
{
    prepare(_i);
    const char *answer =
        must(shell("%s; perfdb query --format jsonl 'SELECT count(*) AS n FROM samples' 2>said 3>&- &"
                   "await said; finish; wait $!",
                   slow_import));
    assert_contains(answer, _i ? "5300" : "5000");
}

TEST_EACH(a_second_import_waits_its_turn, 2)
{
    prepare(_i);
    write_workload("perf.data", 100, 2);
    must(shell("%s; perfdb import --name next 2>said 3>&- & await said; finish; wait $!", slow_import));
    assert_text(whole_recordings(), _i ? "earlier\nnext\nslow" : "next\nslow");
    assert_nothing_left_behind();
}

TEST_EACH(a_waiting_import_goes_on_when_the_first_is_killed, 2)
{
    prepare(_i);
    write_workload("perf.data", 100, 2);
    must(shell("%s; perfdb import --name next 2>said 3>&- & await said; kill -KILL $slow; wait $!",
               slow_import));
    assert_text(whole_recordings(), _i ? "earlier\nnext" : "next");
    assert_nothing_left_behind();
}

TEST_EACH(ctrl_c_ends_a_wait_and_spares_the_other_import, 2)
{
    prepare(_i);
    assert_text(must(shell("%s; env --default-signal perfdb import pipe.data 2>said 3>&- & await said;"
                           "kill -INT $!; wait $! || echo $?; finish",
                           slow_import)),
                "130\n");
    assert_text(whole_recordings(), _i ? "earlier\nslow" : "slow");
}

TEST(imports_that_race_to_create_a_database_all_get_in_once)
{
    for (uint64_t seed = 0; seed < 4; seed++)
        write_workload(formatted("%c", 'a' + (int)seed), 500, seed);
    for (size_t attempt = 0; attempt < tries(2); attempt++) {
        must(shell("rm -f perf.db; printf '%%s\\n' a b c d a b c d | xargs -n1 -P8 perfdb import"));
        assert_text(whole_recordings(), "a\nb\nc\nd");
        assert_nothing_left_behind();
    }
}

TEST(an_import_whose_draft_is_deleted_publishes_no_other)
{
    prepare(false);
    assert_exit(shell("%s; rm perf.db-perfdb-new; echo half >perf.db-perfdb-new; finish", slow_import), 1,
                "deleted during the import");
    ck_assert(access("perf.db", F_OK) != 0);
    assert_text(read_file("perf.db-perfdb-new", NULL), "half\n");
}

TEST(a_reader_sees_one_state_while_an_import_waits_for_it)
{
    prepare(true);
    const char *rows = must(shell(
        "mkfifo rows; perfdb query --format jsonl 'BEGIN; SELECT * FROM samples, (VALUES (1), (2), (3), (4));"
        "SELECT count(*) AS recordings FROM recordings' >rows & exec 3<rows; read -r <&3;"
        "perfdb import --name next pipe.data 2>said 3<&- & until grep -qs waiting said; do sleep 0.01; done;"
        "tail -n 1 <&3 | tr -d ' '; wait $!"));
    assert_text(rows, "{\"recordings\":1}\n");
    assert_text(whole_recordings(), "earlier\nnext");
}

/* The export's first write waits for the reader of the pipe, with most of its reports still to come. */
TEST_EACH(an_export_sees_one_state_of_a_wal_database_while_its_recording_is_removed, 2)
{
    const char *format = _i ? "html" : "json --limit 0";
    need_program("sqlite3");
    write_workload("perf.data", 40000, 2);
    import("perf.data");
    must(run("sqlite3", "perf.db", "PRAGMA journal_mode = WAL"));
    must(shell("perfdb export %s >expected; mkfifo pipe; perfdb export %s >pipe & exec 3<pipe;"
               "dd bs=1 count=1 status=none <&3 >actual; perfdb remove 1; cat <&3 >>actual; wait $!;"
               "cmp expected actual",
               format, format));
    assert_sql("SELECT count(*) FROM recordings", "0");
}

TEST(all_threads_of_a_report_see_one_state_of_a_wal_database)
{
    need_program("sqlite3");
    write_workload("perf.data", 140000, 2);
    import("perf.data");
    must(run("sqlite3", "perf.db", "PRAGMA journal_mode = WAL"));
    const char *expected = must(perfdb("mem", "--format", "csv"));
    static const struct monitor no_monitor;
    AUTO_SESSION session = {0};
    AUTO_OUTPUT output = {0};
    struct row_writer *writer = NULL;
    ck_assert_ptr_null(session_open(&session, "perf.db", &no_monitor));
    must(perfdb("remove", "1"));
    ck_assert_ptr_null(output_open(&output, "mem.csv", "perf.db"));
    ck_assert_ptr_null(row_writer_create("csv", &output, (struct terminal){0}, &writer));
    AUTO_RUNNER runner = {&session, .monitor = &no_monitor};
    ck_assert_ptr_null(runner_ask(&runner, find_report("mem"), &(struct question){0}, "", NULL));
    ck_assert_ptr_null(runner_answer(&runner, *runner.runs.items, &writer->sink));
    row_writer_destroy(writer, true);
    ck_assert_ptr_null(output_finish(&output, NULL));
    assert_text(read_file("mem.csv", NULL), expected);
}

/*
 * `--binaries .` looks into every file of the folder. If it closed a descriptor of perf.db, that would drop
 * the import's lock.
 */
TEST(the_search_for_binaries_keeps_the_lock_on_the_database)
{
    static const struct monitor no_monitor;
    AUTO_TRANSACTION transaction = NO_TRANSACTION;
    struct symbol_options symbols = {.binary_folders = {(const char *[]){"."}, 1, 1},
                                     .database_path = "perf.db"};
    struct import_options options = {"perf.db", &transaction, .symbols = &symbols, .monitor = &no_monitor};
    need_program("sqlite3");
    start_with_earlier_recording();
    must(shell("ln perf.db link; cp '%s' renamed", data_file("kvstore.elf")));
    ck_assert_ptr_null(transaction_begin(&transaction, "perf.db", CHANGE_EXISTING, &no_monitor));
    ck_assert_ptr_null(import_recording(data_file("pebs.data"), &options, &(struct import_result){0}));
    assert_contains(run("sqlite3", "perf.db", "SELECT name FROM recordings").err, "locked");
    ck_assert_ptr_null(transaction_commit(&transaction));
    assert_sql("SELECT count(symbol) > 0 FROM samples", "1");
}
