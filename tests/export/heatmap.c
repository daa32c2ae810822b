#include "export/scenes.h"

#define CELLS "FROM json_each(" OUT ") r, json_each(r.value) c WHERE c.key != 'time'"

TEST_EACH(every_cell_is_what_sql_counts, LENGTH(weights))
{
    import_scene("pebs", 500 + (unsigned)_i);
    exported("heatmap", "--bucket", "250ms", "--weight", weights[_i].name);
    assert_text(
        sql_on_output("SELECT r.value ->> 'time', c.key, c.value " CELLS " AND c.value"),
        sql("WITH RECURSIVE powers (n) AS (SELECT 2 UNION ALL SELECT 2 * n FROM powers WHERE n < 65536), "
            "starts (n) AS (SELECT n FROM powers UNION SELECT n * 3 / 2 FROM powers) "
            "SELECT (time - first_time) / 250000000 * 250, (SELECT max(n) FROM starts WHERE n <= latency), "
            "sum(%s) FROM mem_samples, recordings WHERE latency GROUP BY 1, 2 ORDER BY 1, 2",
            weights[_i].sql));
}

static void import_latencies(uint64_t fields, struct gen_list latencies)
{
    struct gen *g = gen_open("perf.data");
    gen_event(g, EVENT_MEM_LOADS, .fields = fields);
    for (size_t i = 0; i < latencies.count; i++)
        gen_sample(g, .pid = 1, .ip = 0x10, .time = 5000 + i * 1000000000, .addr = 0x1000,
                   .latency = latencies.items[i], .data_src = pebs_source(.from = FROM_L1));
    gen_close(g);
    import("perf.data");
}

TEST(gaps_are_zeros_and_the_time_comes_first)
{
    import_latencies(MEMORY_FIELDS, LIST(1, 0, 65535, 65536, 4000000000));
    const char *rows = exported("heatmap", "--bucket", "0.5");
    ck_assert_uint_eq(count_of(rows, "\n{\"time\":"), 9);
    assert_text(sql_on_output("SELECT count(*) " CELLS), "288");
    assert_text(sql_on_output("SELECT r.value ->> 'time', c.key, c.value " CELLS " AND c.value"),
                "0|1|1\n2000|49152|1\n3000|65536|1\n4000|65536|1");
}

TEST(the_rows_span_what_the_filters_leave)
{
    import_scene("pebs", 4000);
    exported("heatmap", "--time", "2,2.5");
    assert_text(
        sql_on_output("SELECT min(value ->> 'time'), count(*) BETWEEN 100 AND 101 FROM json_each(" OUT ")"),
        "2000|1");
    assert_text(exported("heatmap", "--pid", "1"), "[]\n");
    assert_exit(perfdb("export", "heatmap", "--bucket", "1ns"), 2, "more than 100,000 rows");
}

TEST(a_heatmap_needs_times)
{
    import_latencies(MEMORY_FIELDS & ~(uint64_t)SAMPLE_TIME, LIST(10, 20));
    assert_exit(perfdb("export", "heatmap"), 1, "--timestamp");
    exported("json");
    assert_text(
        sql_on_output("SELECT doc -> 'heatmap', doc -> 'timeline', doc ->> '$.summary[0].duration_ms', "
                      "doc ->> '$.summary[0].mean_latency' FROM (SELECT " OUT " AS doc)"),
        "[]|[]|NULL|15.0");
}

TEST(a_heatmap_needs_latencies)
{
    import(data_file("lbr.data"));
    assert_exit(perfdb("export", "heatmap"), 1, "perf mem record");
}
