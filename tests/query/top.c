#include "query/scenes.h"

TEST(the_random_recordings_have_names_to_group_by)
{
    import_scene("first", SCENE_PEBS, 1);
    assert_sql(
        "SELECT count(DISTINCT symbol) > 10, count(DISTINCT line) > 3, count(DISTINCT data_member) > 5, "
        "sum(symbol IS NULL) > 10, sum(dso IS NULL) > 10 FROM mem_samples",
        "1|1|1|1|1");
    assert_sql("SELECT max(inlined) FROM stack_frames", "1");
}

TEST_EACH(self_equals_sql_for_each_key, ALL_KEYS)
{
    const struct key_case *key = &key_cases[_i];
    const struct filter_case *weight = &weight_cases[_i % 4];
    import_scenes(SCENE_PEBS, (uint64_t)_i);
    assert_same_rows(report_select(formatted("%s, samples, self", key->columns), "WHERE samples",
                                   formatted("top -r all --weight %s --by %s", weight->options, key->by)),
                     sql("SELECT %s, count(*), sum(%s) FROM %s WHERE %s AND %s GROUP BY %s", key_values(key),
                         weight->condition, TIMED("mem_samples"), LOADS, weight->condition, key_groups(key)));
}

/* A sample counts once for a key, however many of its frames have it. */
static const char *totals_by_sql(const char *values, const char *weight, const char *condition)
{
    return sql(
        "WITH chosen AS MATERIALIZED (SELECT stack_id, comm, %s AS weight FROM %s WHERE %s AND %s AND %s) "
        "SELECT name, sum(weight), round(1.0 * sum(weight) / (SELECT sum(weight) FROM chosen), 6) "
        "FROM (SELECT DISTINCT n, %s AS name, weight FROM (SELECT row_number() OVER () AS n, * FROM chosen) "
        "      JOIN stack_frames USING (stack_id) WHERE NOT inlined) GROUP BY name",
        weight, TIMED("mem_samples"), LOADS, weight, condition, values);
}

TEST_EACH(total_equals_sql_under_each_filter, ALL_FILTERS)
{
    const struct filter_case *filter = &filter_cases[_i];
    const struct filter_case *weight = &weight_cases[_i % 4];
    const char *top = formatted("top -e mem-loads --weight %s %s", weight->options, filter->options);
    import_scenes(SCENE_PEBS, 100 + (uint64_t)_i);
    assert_same_rows(report("symbol, total, round(total_share, 6)", "%s -r all --by symbol", top),
                     totals_by_sql(FRAME_LABEL, weight->condition, filter->condition));
    assert_same_rows(
        report("comm || ifnull(dso, ''), total, round(total_share, 6)", "%s -r all --by comm,dso", top),
        totals_by_sql("comm || ifnull(dso, '')", weight->condition, filter->condition));
}

TEST(the_newest_recording_is_the_default_and_any_can_be_named)
{
    import_scenes(SCENE_LBR, 1);
    assert_text(report("recording_id", "top --by recording_id"), "3");
    assert_text(report("recording_id", "top --by recording_id -r first"), "1");
    assert_text(report("recording_id", "top --by recording_id -r 2"), "2");
    assert_text(sorted_lines(report("recording_id", "top --by recording_id -r all")), "1\n3");
    assert_contains(notes("top -r all"), "Left out: recording other");
}

TEST(rows_come_costliest_first_and_a_limit_keeps_the_first)
{
    import_scene("first", SCENE_PEBS, 3);
    const char *all = report("ip, self", "top --by ip");
    assert_text(all, report_select("ip, self", "ORDER BY self DESC, row", "top --by ip"));
    for (int limit = 1; limit < 40; limit += 9)
        assert_text(report("ip, self", "top --by ip --limit %d", limit),
                    report_select("ip, self", formatted("LIMIT %d", limit), "top --by ip"));
}

TEST(an_ip_keeps_its_function_whatever_called_it)
{
    import_scene("first", SCENE_LBR, 4);
    assert_same_rows(report("ip, symbol, total", "top --by ip"),
                     sql("SELECT %s, %s, sum(period) FROM samples GROUP BY ip", HEX("ip"), LABEL));
}

TEST(frequency_mode_is_weighted_by_period_with_the_samples_beside_it)
{
    struct gen *g = gen_open("perf.data", .cpus = 1);
    gen_event(g, EVENT_CYCLES, .frequency = true);
    start_kvstore(g, 7, LOAD_BASE);
    for (int i = 0; i < 50; i++)
        gen_sample(g, .pid = 7, .ip = in_function(HASH_KEY), .period = 1);
    gen_sample(g, .pid = 7, .ip = in_function(COPY_VALUE), .period = 1000000);
    close_and_import(g, "perf.data");
    assert_text(report("symbol, samples, self", "top"), "copy_value|1|1000000\nhash_key|50|50");
    assert_text(first_row("symbol, self", "top --weight samples"), "hash_key|50");
}

TEST(without_binaries_rows_fall_back_to_binary_and_offset)
{
    must(run("cp", data_file("pebs.data"), ".")); /* away from its binary */
    import("pebs.data");
    assert_text(first_row("symbol", "top"), "kvstore+0x1620");
    assert_text(first_row("symbol, file, line", "top --by line"), "kvstore+0x1620|NULL|NULL");
    assert_text(first_row("symbol", "mem --by line"), "kvstore+0x1620");
    assert_contains(notes("mem --by line"), "No sample has a value for line. It takes the binaries");
}
