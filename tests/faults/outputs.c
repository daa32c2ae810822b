/* Results that cannot be delivered. */
#include "faults/bad_luck.h"

static const char *const formats[] = {"table", "json", "jsonl", "csv", "markdown"};

TEST_EACH(a_closed_pipe_ends_even_an_endless_query_quietly, LENGTH(formats))
{
    start_with_earlier_recording();
    struct outcome outcome = shell("perfdb query --format %s --limit 0 'WITH n(i) AS (SELECT 1 UNION ALL "
                                   "SELECT i + 1 FROM n) SELECT i FROM n' | head -c 1",
                                   formats[_i]);
    must(outcome);
    assert_text(outcome.err, "");
}

TEST(every_command_notices_that_its_output_failed)
{
    size_t tried = 0;
    start_with_earlier_recording();
    assert_exit(shell("perfdb --help >/dev/full"), 1, "No space left");
    assert_exit(shell("perfdb info >/dev/full"), 1, "No space left");
    assert_exit(shell("perfdb query 'SELECT 1' >/dev/full"), 1, "No space left");
    for (size_t i = 0; reading_command(i); i++) {
        const char *line = reading_command(i);
        const char *command = formatted("%.*s", (int)strcspn(line, "-"), line);
        if (shell("perfdb %s", command).status) /* it does not apply, or it writes a folder */
            continue;
        tried++;
        assert_exit(shell("perfdb %s >/dev/full", command), 1, "No space left");
        struct outcome closed = shell("exec 3> >(true); wait $!; perfdb -q %s >&3", command);
        must(closed);
        assert_lacks(closed.err, "perfdb:");
    }
    ck_assert_uint_gt(tried, 0);
}

TEST(an_export_that_cannot_be_finished_leaves_the_earlier_one)
{
    start_with_earlier_recording();
    for (size_t i = 0; reading_command(i); i++) {
        const char *command = reading_command(i);
        static const char listing[] = "find . -type f -exec cksum {} + | sort";
        if (!starts_with(command, "export") || shell("perfdb %s", command).status)
            continue;
        const char *before = must(shell("%s", listing));
        assert_exit(shell("(ulimit -f 0; exec perfdb %s) 2>&1 | cat >&2", command), 1, "File too large");
        assert_text(must(shell("%s", listing)), before);
    }
}

/* A file that is opened while descriptor 1 or 2 is closed takes its number, and gets the messages. */
TEST(closed_standard_streams_do_no_harm_to_the_database)
{
    write_workload("perf.data", 300, 2);
    must(shell("head -c 20000 perf.data >cut.data; perfdb import cut.data <&- >&- 2>&-"));
    must(shell("perfdb import >&- 2>&-; perfdb remove cut.data >&- 2>&-"));
    ck_assert_int_eq(shell("perfdb query 'SELECT 1' >&-").status, 1);
    assert_text(whole_recordings(), "perf.data");
}
