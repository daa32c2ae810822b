/* Commands that are killed, interrupted, or left without disk or memory. */
#include <signal.h>
#include <unistd.h>

#include "faults/bad_luck.h"

enum { LARGER_THAN_THE_CACHE = 40000, LAST_MOMENTS = 4, KILLED = 128 + SIGKILL, INTERRUPTED = 128 + SIGINT };

/* The names of the recordings before and after. NULL: there is no database. */
static const struct change {
    const char *command, *before, *after;
} changes[] = {
    {"import --name new", NULL, "new"},
    {"import --name new", "earlier", "earlier\nnew"},
    {"import --name new --force earlier.data", "earlier", "new"},
    {"remove earlier", "earlier", ""},
    {"symbolize", "earlier", "earlier"},
};

static void reset(const struct change *change)
{
    must(shell("rm -f perf.db*; %s", change->before ? "cp earlier.db perf.db" : ""));
}

static void prepare(const struct change *change, uint32_t samples)
{
    write_workload("perf.data", samples, 2);
    start_with_earlier_recording();
    reset(change);
}

static const char *state(void)
{
    return access("perf.db", F_OK) == 0 ? whole_recordings() : NULL;
}

/* The last moments are the commit, so each of those is tried. The rest are drawn. */
static long choose_moment(struct random *random, size_t attempt, long count)
{
    return attempt < LAST_MOMENTS ? MAX(count - (long)attempt, 1)
                                  : random_between(random, 1, (uint32_t)count);
}

static void assert_next_command_recovers(const struct change *change)
{
    struct outcome next = perfdb("query", "SELECT 1");
    const char *names = state();
    assert_exit(next, names ? 0 : 1, names ? "" : "no such database");
    ck_assert_msg(same_text(names, change->before) || same_text(names, change->after), "it holds: %s", names);
    ck_assert(access("perf.db-perfdb-new", F_OK) != 0);
    if (same_text(names, change->before))
        must(shell("perfdb %s", change->command));
    else if (starts_with(change->command,
                         "remove")) /* a journal that undoes nothing goes with the next change */
        must(run("sqlite3", "perf.db", "CREATE TABLE own (n)"));
    assert_text(state(), change->after);
    assert_nothing_left_behind();
}

TEST_EACH(a_kill_at_any_write_changes_all_or_nothing, LENGTH(changes))
{
    const struct change *change = &changes[_i];
    struct random random = {(uint64_t)_i};
    prepare(change, (uint32_t)tries(LARGER_THAN_THE_CACHE / 5));
    long count = count_moments("kill", change->command);
    for (size_t attempt = 0; attempt < LAST_MOMENTS + tries(2); attempt++) {
        reset(change);
        assert_exit(run_with_fault("kill", choose_moment(&random, attempt, count), change->command), KILLED,
                    "");
        assert_next_command_recovers(change);
    }
}

TEST_EACH(a_kill_at_any_time_changes_all_or_nothing, 2)
{
    const struct change *change = &changes[_i];
    struct random random = {(uint64_t)_i};
    prepare(change, LARGER_THAN_THE_CACHE);
    for (size_t attempt = 0; attempt < tries(2); attempt++) {
        reset(change);
        shell("perfdb %s & sleep 0.%03u; kill -KILL $!; wait $!", change->command,
              random_below(&random, 200));
        assert_next_command_recovers(change);
    }
}

TEST(a_kill_during_recovery_is_recovered_too)
{
    const struct change *change = &changes[1];
    prepare(change, (uint32_t)tries(LARGER_THAN_THE_CACHE / 5));
    long count = count_moments("kill", change->command);
    reset(change);
    assert_exit(run_with_fault("kill", count - 2, change->command), KILLED, "");
    assert_exit(run_with_fault("kill", 2, "info"), KILLED, "");
    must(perfdb("info"));
    must(run("cmp", "perf.db", "earlier.db"));
}

TEST(the_journal_of_a_deleted_database_is_not_played_into_a_new_one)
{
    const struct change *change = &changes[1];
    prepare(change, 2000);
    long count = count_moments("kill", change->command);
    reset(change);
    assert_exit(run_with_fault("kill", count - 2, change->command), KILLED, "");
    must(shell("test -s perf.db-journal; rm perf.db; perfdb import --name new"));
    assert_text(state(), "new");
}

static const struct {
    const char *fault;
    int status;
    const char *message;
} mishaps[] = {
    {"interrupt", INTERRUPTED, "nothing was changed"},
    {"full", 1, "perf.db: "},
    {"io", 1, "perf.db: "},
};

/* Unlike a kill, these leave the program time to tidy up: even a reader that may not write sees no trace. */
TEST_EACH(the_exit_status_tells_whether_the_change_happened, LENGTH(changes) * LENGTH(mishaps))
{
    const struct change *change = &changes[(size_t)_i % LENGTH(changes)];
    const __typeof__(*mishaps) *mishap = &mishaps[(size_t)_i / LENGTH(changes)];
    struct random random = {(uint64_t)_i};
    prepare(change, (uint32_t)tries(LARGER_THAN_THE_CACHE / 5));
    long count = count_moments(mishap->fault, change->command);
    for (size_t attempt = 0; attempt < LAST_MOMENTS + tries(2); attempt++) {
        reset(change);
        long moment = choose_moment(&random, attempt, count);
        struct outcome outcome = run_with_fault(mishap->fault, moment, change->command);
        if (outcome.status)
            assert_exit(outcome, mishap->status, mishap->message);
        assert_nothing_left_behind();
        assert_text(state(), outcome.status ? change->before : change->after);
    }
}

TEST_EACH(ctrl_c_stops_an_import_that_waits_for_its_pipe, 2)
{
    const struct change *change = &changes[_i];
    struct gen *g = gen_open("pipe.data", .pipe = true);
    gen_event(g, EVENT_CYCLES);
    gen_close(g);
    prepare(change, 1);
    assert_exit(shell("mkfifo pipe; env --default-signal perfdb import pipe & exec 3>pipe; cat pipe.data >&3;"
                      "until compgen -G 'perf.db-*'; do sleep 0.01; done; kill -INT $!; wait $!"),
                INTERRUPTED, "nothing was changed");
    assert_nothing_left_behind();
    assert_text(state(), change->before);
}

TEST_EACH(a_disk_that_fills_up_loses_nothing, 2)
{
    const struct change *change = &changes[_i];
    static const char small_disk[] = "mkdir -p disk; mount -t tmpfs -o size=1500k none disk";
    if (run("unshare", "-rm", "sh", "-ec", small_disk).status)
        skip("a file system cannot be mounted here");
    prepare(change, LARGER_THAN_THE_CACHE);
    assert_exit(
        run("unshare", "-rm", "sh", "-c",
            formatted("%s; mv perf.db disk; perfdb import -d disk/perf.db; s=$?; mv disk/* .; exit $s",
                      small_disk)),
        1, "the disk is full");
    assert_nothing_left_behind();
    assert_text(state(), change->before);
}

TEST_EACH(a_limit_on_file_size_loses_nothing, 2)
{
    prepare(&changes[_i], LARGER_THAN_THE_CACHE);
    assert_exit(shell("ulimit -f 1500; perfdb import"), 1, "File too large");
    assert_nothing_left_behind();
    assert_text(state(), changes[_i].before);
}

TEST(no_room_for_the_copy_of_a_piped_file_is_told)
{
    write_workload("perf.data", 5000, 1);
    assert_exit(shell("ulimit -f 100; cat perf.data | TMPDIR=. perfdb import -"), 1, "TMPDIR");
    assert_text(must(run("ls")), "perf.data\n");
}

/* Some allocations are optional, so the command may well succeed. It may also fail after its commit. */
TEST_EACH(a_failed_allocation_changes_all_or_nothing, LENGTH(changes))
{
    need_plain_memory();
    const struct change *change = &changes[_i];
    struct random random = {(uint64_t)_i};
    size_t failures = 0;
    prepare(change, 300);
    long count = count_moments("memory", change->command);
    for (size_t attempt = 0; attempt < tries(15); attempt++) {
        reset(change);
        long moment = random_between(&random, 1, (uint32_t)count);
        struct outcome outcome = run_with_fault("memory", moment, change->command);
        ck_assert_msg(!outcome.status || (outcome.status == 1 && strstr(outcome.err, "memory")),
                      "allocation %ld: status %d: %s", moment, outcome.status, outcome.err);
        ck_assert(access("perf.db-perfdb-new", F_OK) != 0);
        failures += outcome.status != 0;
        if (!outcome.status)
            assert_text(state(), change->after);
        assert_next_command_recovers(change);
    }
    ck_assert_uint_gt(failures, 0);
}

TEST(a_failed_allocation_never_changes_an_answer)
{
    need_plain_memory();
    struct random random = {1};
    start_with_earlier_recording();
    for (size_t i = 0; reading_command(i); i++) {
        const char *command = reading_command(i);
        const char *result =
            formatted("find . -path './*.out*' -type f -exec cksum {} + | sort; rm -rf *.out*");
        must(shell("%s", result));
        struct outcome right = shell("perfdb %s", command);
        const char *right_files = must(shell("%s", result));
        long count = right.status ? 0 : count_moments("memory", command);
        for (size_t attempt = 0; count && attempt < tries(5); attempt++) {
            must(shell("%s", result));
            /* Most allocations parse the schema; the report's own come last. */
            long moment = count - random_below(&random, (uint32_t)(attempt % 2 ? count : count / 10));
            struct outcome outcome = run_with_fault("memory", moment, command);
            bool is_right = !outcome.status && same_text(outcome.out, right.out) &&
                            same_text(must(shell("%s", result)), right_files);
            ck_assert_msg(is_right || (outcome.status == 1 && strstr(outcome.err, "memory")),
                          "%s, allocation %ld: status %d: %s", command, moment, outcome.status, outcome.err);
        }
    }
}
