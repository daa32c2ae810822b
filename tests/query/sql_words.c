/* What lets SQL say what a report says: the views' words, -r, temporary views and the added functions. */
#include "query/scenes.h"

static const char *answer(const char *query)
{
    return must(perfdb("query", "--format", "csv", query));
}

TEST_EACH(the_views_words_give_the_rows_of_mem, 2)
{
    import_scene("perf.data", _i ? SCENE_IBS : SCENE_PEBS, 5);
    assert_same_rows(
        report_select("served_by, cost", "WHERE cost", "mem --by served_by --op load"),
        sql("SELECT served_by, sum(cost) FROM mem_samples WHERE op = 'load' AND cost GROUP BY 1"));
    assert_same_rows(
        report_select("DISTINCT page_addr, 1", "",
                      "mem --by page,process_id --filter data_mapping=[anon],[heap]"),
        sql("%s", "SELECT DISTINCT " HEX(
                      "page_addr") ", 1 FROM mem_samples WHERE data_mapping IN ('[anon]', '[heap]')"));
    assert_text(report("sum(samples)", "mem --op load --time 0.05,0.1"),
                sql("SELECT count(*) FROM mem_samples WHERE op = 'load' AND seconds BETWEEN 0.05 AND 0.1"));
}

TEST(every_view_is_narrowed_to_the_picked_recordings)
{
    import_scenes(SCENE_PEBS, 6);
    for (char *rest =
             keep(xstrdup(sql("SELECT name FROM sqlite_schema WHERE type = 'view' AND name NOT GLOB '_*'")));
         rest;) {
        const char *view = strsep(&rest, "\n");
        assert_text(must(shell("perfdb query --format csv -r first 'SELECT count(*) AS n FROM %s'", view)),
                    formatted("n\n%s\n", sql("SELECT count(*) FROM %s WHERE recording_id = 1", view)));
    }
    assert_exit(perfdb("query", "-r", "none", "SELECT 1"), 1, "no recording");
}

static const char *const changes[] = {
    "CREATE VIEW v AS SELECT 1",
    "CREATE TABLE t (x)",
    "DELETE FROM _samples",
    "DROP VIEW samples",
    "CREATE TEMP TABLE t (x); INSERT INTO _labels SELECT x, x, x FROM t",
    "CREATE TEMP TRIGGER t AFTER INSERT ON _labels BEGIN DELETE FROM _samples; END",
    "CREATE TEMP VIEW v AS SELECT 1; VACUUM",
    "CREATE TEMP VIEW v AS SELECT 1; ALTER TABLE _labels ADD x",
    "CREATE TEMP VIEW v AS SELECT 1; UPDATE sqlite_master SET sql = ''"};

TEST(temporary_views_and_tables_are_all_that_may_change)
{
    import_scene("perf.data", SCENE_PEBS, 7);
    const char *before = must(shell("md5sum perf.db"));
    assert_text(answer("CREATE TEMP VIEW v AS SELECT * FROM stack_frames; CREATE TEMP TABLE t AS SELECT "
                       "depth FROM v; CREATE INDEX i ON t (depth); "
                       "DELETE FROM t WHERE depth; DROP VIEW v; SELECT count(*) = (SELECT count(*) FROM "
                       "stacks) AS same FROM t"),
                "same\n1\n");
    for (size_t i = 0; i < LENGTH(changes); i++)
        assert_exit(perfdb("query", changes[i]), 1, "SQL error");
    assert_text(must(shell("md5sum perf.db")), before);
}

TEST(regexp_and_the_statistics_give_known_answers)
{
    import_scene("perf.data", SCENE_PEBS, 8);
    assert_text(answer("SELECT 'f12' REGEXP '^f\\d+$' AS a, 'é' REGEXP '^.$' AS b, 'x' REGEXP 'y' AS c, NULL "
                       "REGEXP 'y' AS d"),
                "a,b,c,d\n1,1,0,\n");
    assert_exit(perfdb("query", "SELECT 'a' REGEXP '('"), 1, "REGEXP: missing closing parenthesis");
    assert_text(report("sum(samples)", "top -e mem-loads --where \"symbol REGEXP '_key'\""),
                sql("%s", "SELECT count(*) FROM samples WHERE symbol GLOB '*_key*' AND " LOADS));
    assert_text(answer("SELECT printf('%.4f %.4f', stddev_pop(value + 1e15), stddev(value)) AS s FROM "
                       "json_each('[2,4,4,4,5,5,7,9,null]')"),
                "s\n2.0000 2.1381\n");
    assert_exit(perfdb("query", "SELECT weighted_percentile(1, -1, 50)"), 1, "not negative");
}

TEST_EACH(a_weight_counts_as_so_many_rows, 4)
{
    import_scene("perf.data", SCENE_PEBS, 9);
    int percent = (int[]){0, 37, 50, 100}[_i];
    assert_text(
        answer(formatted("SELECT weighted_percentile(latency, sample_id %% 4, %d) AS p FROM mem_samples",
                         percent)),
        answer(formatted("SELECT percentile(latency, %d) AS p FROM mem_samples, json_each('[1,2,3]') WHERE "
                         "value <= sample_id %% 4",
                         percent)));
}
