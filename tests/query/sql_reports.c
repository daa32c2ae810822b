/* Reports as tables of SQL. */
#include "query/scenes.h"
#include "support/harness.h"

#define TABLE_OF(command) "CREATE VIRTUAL TABLE temp.t USING report('" command "'); "

static const char *csv_of(const char *script)
{
    return must(perfdb("query", "--format", "csv", script));
}

static const char *const commands[] = {
    "mem --by symbol,data_field --level RAM",
    "top -r first --by=dso --where \"cpu = 1 AND comm <> 'a b'\"",
    "sharing",
    "stacks --inverted --limit 9",
    "diff first second",
    "top --own kvstore -rsecond",
    "diagnose",
};

TEST_EACH(a_table_has_the_rows_of_its_report, LENGTH(commands))
{
    import_scenes(SCENE_PEBS, 1);
    struct text quoted = {0};
    for (const char *at = commands[_i]; *at; at++)
        text_format(&quoted, *at == '\'' ? "%c'" : "%c", *at);
    const char *script = formatted(TABLE_OF("%s") "SELECT * FROM t", (char *)keep(text_release(&quoted)));
    assert_text(csv_of(script), must(shell("perfdb %s --format csv", commands[_i])));
}

TEST(a_table_joins_and_follows_the_recording_of_the_query)
{
    import_scenes(SCENE_PEBS, 1);
    const char *script =
        "CREATE TEMP TABLE owners (cpu INTEGER, team TEXT); INSERT INTO owners VALUES (1, 'net');" TABLE_OF(
            "mem --by cpu") "SELECT team, sum(samples) AS n FROM t JOIN owners USING (cpu)";
    assert_text(must(perfdb("query", "-r", "first", "--format", "csv", script)),
                formatted("team,n\nnet,%s\n",
                          sql("SELECT count(*) FROM mem_samples WHERE recording_id = 1 AND cpu = 1")));
    assert_text(
        must(perfdb(
            "query", "-r", "first", "--format", "csv",
            TABLE_OF("mem -r second --by op --where cpu=1") "SELECT sum(samples) AS n, (SELECT count(*) FROM "
                                                            "recordings) AS shown FROM t")),
        formatted("n,shown\n%s,1\n",
                  sql("SELECT count(*) FROM mem_samples WHERE recording_id = 3 AND cpu = 1")));
    assert_text(csv_of(TABLE_OF("top") "CREATE VIRTUAL TABLE IF NOT EXISTS temp.t USING report('x'); DROP "
                                       "TABLE t;" TABLE_OF("top --limit 1") "SELECT count(*) AS n FROM t"),
                "n\n1\n");
}

TEST(findings_are_the_rows_of_diagnose)
{
    import(data_file("pebs.data"), "--binaries", data_file(""));
    const char *rows = must(perfdb("diagnose", "--format", "csv"));
    ck_assert_uint_gt(count_of(rows, "\n"), 1);
    assert_text(csv_of("SELECT * FROM findings"), rows);
    assert_text(csv_of("CREATE TEMP VIEW v AS SELECT * FROM Findings; SELECT * FROM v"), rows);
    assert_contains(csv_of("PRAGMA table_info(findings)"), "gain");
    assert_text(csv_of("CREATE TEMP TABLE findings AS SELECT 7 AS n; SELECT * FROM findings"), "n\n7\n");
}

static const struct {
    const char *script, *message;
} refused[] = {
    {TABLE_OF("annotate main --source /etc"), "names a file or a folder"},
    {TABLE_OF("top -o out.txt"), "does not take -o"},
    {TABLE_OF("top --db other.db"), "does not take --db"},
    {TABLE_OF("remove 1"), "there is no report 'remove'"},
    {TABLE_OF("query 1"), "there is no report 'query'"},
    {TABLE_OF(""), "there is no report"},
    {TABLE_OF("top --by"), "--by needs a value"},
    {TABLE_OF("top --by nothing"), "report('top --by nothing')"},
    {TABLE_OF("top extra"), "does not expect 'extra'"},
    {"CREATE VIRTUAL TABLE temp.t USING report(top)", "in single quotes"},
    {"CREATE VIRTUAL TABLE temp.t USING report('top', 'mem')", "in single quotes"},
    {"CREATE VIRTUAL TABLE t USING report('top')", "read-only"},
    {"CREATE VIRTUAL TABLE temp.t USING dbstat", "read-only"},
};

TEST(a_table_takes_only_a_report_and_no_file)
{
    import(data_file("pebs.data"));
    for (size_t i = 0; i < LENGTH(refused); i++)
        assert_exit(perfdb("query", refused[i].script), 1, refused[i].message);
}
