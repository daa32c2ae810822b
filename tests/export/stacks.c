/* folded, speedscope and flamegraph against plain SQL over the views. */
#include "export/scenes.h"

static const struct {
    const char *option, *value, *sql;
} filters[] = {
    {"--op", "load", "1"},
    {"--level", "RAM,L2", "level IN ('RAM', 'L2')"},
    {"--tid", "4202", "tid = 4202"},
    {"--where", "latency > 100", "latency > 100"},
};

/* Sorted lines of "outermost;...;leaf weight". */
static const char *stacks_by_sql(size_t weight, size_t filter)
{
    return sql(
        "SELECT path || ' ' || sum(weight) AS line FROM ("
        "SELECT (SELECT group_concat(label, ';') FROM (SELECT "
        "ifnull(symbol, printf('make-recording+0x%%x', dso_offset)) AS label FROM stack_frames "
        "WHERE stack_id = s.stack_id AND NOT inlined ORDER BY depth DESC)) AS path, weight "
        "FROM (SELECT stack_id, sum(%s) AS weight FROM mem_samples WHERE op = 'load' AND %s GROUP BY 1) s) "
        "GROUP BY path ORDER BY line",
        weights[weight].sql, filters[filter].sql);
}

TEST_EACH(folded_and_speedscope_hold_the_stacks_of_sql, LENGTH(weights) * LENGTH(filters))
{
    size_t weight = (size_t)_i % LENGTH(weights);
    size_t filter = (size_t)_i / LENGTH(weights);
    import_scene("pebs", 400 + (unsigned)_i);
    const char *expected = stacks_by_sql(weight, filter);
    ck_assert_uint_gt(count_of(expected, "\n"), 2);
    exported("folded", "--weight", weights[weight].name, filters[filter].option, filters[filter].value);
    assert_text(chomped(must(shell("LC_ALL=C sort out"))), expected);

    exported("speedscope", "--weight", weights[weight].name, filters[filter].option, filters[filter].value);
    assert_text(
        sql_on_output(
            "SELECT (SELECT group_concat(doc ->> printf('$.shared.frames[%%d].name', f.value), ';') "
            "FROM json_each(s.value) f) || ' ' || (doc ->> printf('$.profiles[0].weights[%%d]', s.key)) "
            "FROM (SELECT " OUT " AS doc), json_each(doc, '$.profiles[0].samples') s ORDER BY 1"),
        expected);
}

TEST(speedscope_shows_clock_events_as_time)
{
    struct gen *g = gen_open("perf.data");
    gen_event(g, EVENT_CPU_CLOCK, .period = 250);
    gen_sample(g, .pid = 1, .ip = 0x10);
    gen_close(g);
    import("perf.data");
    assert_contains(exported("speedscope"), "\"unit\":\"nanoseconds\",\"startValue\":0,\"endValue\":250");
    assert_contains(exported("speedscope", "--weight", "samples"), "\"unit\":\"none\"");
}

#define NODES                                                                                                \
    "WITH nodes AS MATERIALIZED (SELECT key AS n, value ->> 'level' AS level, value ->> 'value' AS total, "  \
    "value ->> 'self' AS self, value ->> 'valueRight' AS right, value ->> 'selfRight' AS self_right "        \
    "FROM json_each(" OUT ")) "

TEST_EACH(a_flame_graph_is_a_nested_set, LENGTH(weights))
{
    import_scene("names", 60 + (unsigned)_i);
    exported("flamegraph", "--weight", weights[_i].name);
    assert_text(sql_on_output(NODES "SELECT n, total FROM nodes WHERE level = 0"),
                sql("SELECT 0, sum(%s) FROM mem_samples", weights[_i].sql));
    /* A node's subtree runs up to the next row that is no deeper. */
    assert_text(sql_on_output(
                    NODES
                    "SELECT count(*) > 60, sum(total != (SELECT sum(self) FROM nodes b WHERE b.n >= a.n "
                    "AND b.n < (SELECT ifnull(min(n), 1e9) FROM nodes WHERE n > a.n AND level <= a.level))), "
                    "sum(level > 1 + ifnull((SELECT level FROM nodes WHERE n = a.n - 1), 0)) FROM nodes a"),
                "1|0|0");
}

TEST(small_nodes_can_be_left_out)
{
    import_scene("names", 300);
    exported("flamegraph", "--min-share", "5", "--weight", "samples");
    assert_text(sql_on_output(NODES "SELECT max(total), min(total) >= 15, count(*) > 1 FROM nodes"),
                "300|1|1");
    assert_exit(perfdb("export", "flamegraph", "--min-share", "101"), 2, "percentage");
}

TEST(a_diff_has_the_old_recording_on_the_left)
{
    import_scene("names", 30);
    import_scene("names", 70);
    exported("flamegraph", "1", "2", "--weight", "samples");
    assert_text(sql_on_output(NODES "SELECT max(total), sum(self), max(right), sum(self_right) FROM nodes"),
                "30|30|70|70");
    assert_lacks(exported("flamegraph"), "Right");
    assert_exit(perfdb("export", "flamegraph", "1", "2", "-r", "1"), 2, "recording");
}

TEST(an_empty_selection_still_has_its_root)
{
    import_scene("names", 5);
    assert_text(exported("flamegraph", "--pid", "1"),
                "[\n{\"level\":0,\"value\":0,\"self\":0,\"label\":\"[all]\"}\n]\n");
    assert_text(exported("folded", "--pid", "1"), "");
}

TEST(folded_names_cannot_split_a_frame_or_a_line)
{
    import_scene("names", 300);
    const char *folded = exported("folded");
    assert_contains(folded, "semi:colon 12+0x");
    assert_contains(folded, "two\\nlines");
    assert_text(chomped(must(shell("sed 's/ [0-9]*$//' out | tr ';' '\\n' | sort -u | wc -l"))),
                sql("SELECT count(DISTINCT dso || dso_offset) FROM stack_frames"));
}
