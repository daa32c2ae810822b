#include "support/harness.h"

static const char *answer(const char *query)
{
    return must(perfdb("query", "--format", "jsonl", query));
}

static void import_example(void)
{
    import(data_file("pebs.data"));
}

TEST(sql_comes_from_the_argument_a_file_or_standard_input)
{
    static const char statements[] =
        "-- two results\nSELECT count(*) AS n FROM samples;\nSELECT 'a;b' AS t; /* end */\n";
    static const char expected[] = "{\"n\":1200}\n{\"t\":\"a;b\"}\n";
    import_example();
    write_text("query.sql", statements);
    assert_text(must(perfdb("query", "--format", "jsonl", "--", statements)), expected);
    assert_text(must(perfdb("query", "--format", "jsonl", "-f", "query.sql")), expected);
    assert_text(
        must(run_with((struct launch){.input = statements}, ARGUMENTS("perfdb", "query", "--format=jsonl"))),
        expected);
    assert_exit(perfdb("query", "-f", "missing.sql"), 1, "missing.sql");
}

TEST(a_file_as_windows_saves_it_is_read)
{
    import_example();
    write_text("query.sql", "\xef\xbb\xbf-- a comment\r\nSELECT 1 AS n\r\n");
    assert_text(must(perfdb("query", "--format", "jsonl", "-f", "query.sql")), "{\"n\":1}\n");
    write_file("query.sql", "\xff\xfeS\0E\0", 6);
    assert_exit(perfdb("query", "-f", "query.sql"), 1, "UTF-16");
}

static const char *const writes[] = {
    "DELETE FROM _samples",
    "DROP VIEW samples",
    "CREATE TABLE mine (x)",
    "PRAGMA user_version = 9",
    "PRAGMA journal_mode = WAL",
    "VACUUM",
    "VACUUM INTO 'copy.db'",
    "ATTACH 'other.db' AS other",
    "SELECT 1; UPDATE _recordings SET name = 'x'",
    "PRAGMA journal_mode; DELETE FROM _samples -- journal_mode",
};

TEST(a_query_changes_no_file)
{
    import_example();
    const char *before = must(shell("cksum *"));
    for (size_t i = 0; i < LENGTH(writes); i++)
        assert_exit(perfdb("query", writes[i]), 1, "read-only");
    assert_text(must(shell("cksum *")), before);
}

TEST(an_error_shows_where_it_is)
{
    import_example();
    assert_exit(perfdb("query", "SELECT 1;\nSELECT tid, latncy FROM mem_samples"), 1,
                "latncy (line 2)\n  SELECT tid, latncy FROM mem_samples\n              ^");
    assert_exit(perfdb("query", "SELECT \"latncy\" FROM mem_samples"), 1, "no such column");
    assert_exit(perfdb("query", "SELECT * FROM sampels"), 1, "lists the views");
}

TEST(percentiles_are_nearest_rank_and_skip_nulls)
{
    import_example();
    assert_text(answer("WITH RECURSIVE n (x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n WHERE x < 1000) "
                       "SELECT percentile(x, 0) a, median(x) b, percentile(x, 99.9) c, percentile(x, 100) d, "
                       "median(nullif(x > 998, 0) * x) e, median(NULL) f FROM n"),
                "{\"a\":1,\"b\":500,\"c\":999,\"d\":1000,\"e\":999,\"f\":null}\n");
    assert_exit(perfdb("query", "SELECT percentile(latency, 101) FROM mem_samples"), 1, "0 to 100");
    assert_exit(perfdb("query", "SELECT median(comm) FROM samples"), 1, "numbers");
}

TEST(percentiles_agree_with_window_functions)
{
    import_example();
    assert_text(
        answer("SELECT level, percentile(latency, 90) AS p FROM mem_samples WHERE latency GROUP BY 1"),
        answer("SELECT level, min(latency) AS p FROM (SELECT level, latency, cume_dist() OVER (PARTITION BY "
               "level "
               "ORDER BY latency) AS part FROM mem_samples WHERE latency) WHERE part >= 0.9 GROUP BY 1"));
}

TEST(rows_stream_and_a_reader_may_leave_early)
{
    static const char *const formats[] = {"json", "jsonl", "csv", "table"};
    import_example();
    for (size_t i = 0; i < LENGTH(formats); i++) {
        struct outcome outcome = shell("perfdb query --limit 0 --format %s 'WITH RECURSIVE n (x) AS (SELECT "
                                       "1 UNION ALL SELECT x + 1 FROM n) "
                                       "SELECT x FROM n' | head -n 3 | wc -l",
                                       formats[i]);
        assert_text(must(outcome), "3\n");
        assert_text(outcome.err, "");
    }
}

TEST(limit_caps_the_rows)
{
    import_example();
    ck_assert_uint_eq(
        count_of(must(perfdb("query", "--format", "csv", "--limit", "7", "SELECT ip FROM samples")), "0x"),
        7);
    ck_assert_uint_eq(count_of(must(perfdb("query", "--format", "csv", "SELECT ip FROM samples")), "0x"),
                      1200);
    ck_assert_uint_eq(count_of(must(perfdb("query", "--limit", "0", "SELECT ip FROM samples")), "0x"), 1200);
}

TEST(a_full_disk_is_a_failure)
{
    import_example();
    assert_exit(shell("perfdb query 'SELECT 1' > /dev/full"), 1, "No space left");
}

TEST(a_comment_that_would_swallow_the_rest_of_the_file_is_refused)
{
    import(data_file("pebs.data"));
    write_text("old-mac.sql", "SELECT 1 -- one\r+ 2 AS sum\r");
    assert_exit(perfdb("query", "-f", "old-mac.sql"), 1, "Save the SQL with line feeds");
}
