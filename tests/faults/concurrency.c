/* Several commands on one database. */
#include <fcntl.h>
#include <unistd.h>

#include "faults/bad_luck.h"
#include "store/transaction.h"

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

/* `perfdb import --binaries .` looks into every file of the folder, and so into perf.db. */
TEST(closing_another_descriptor_of_the_database_keeps_its_lock)
{
    struct monitor monitor = {0};
    struct transaction transaction;
    need_program("sqlite3");
    start_with_earlier_recording();
    ck_assert_ptr_null(transaction_begin(&transaction, "perf.db", CHANGE_EXISTING, &monitor));
    ck_assert_int_eq(close(open("perf.db", O_RDONLY | O_CLOEXEC)), 0);
    assert_contains(run("sqlite3", "perf.db", "SELECT name FROM recordings").err, "locked");
    transaction_end(&transaction);
    assert_text(must(run("sqlite3", "perf.db", "SELECT name FROM recordings")), "earlier\n");
}
