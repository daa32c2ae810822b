/* The json export, and the data in the html one. */
#include "export/scenes.h"

static const char *field(const char *path)
{
    return sql_on_output("SELECT " OUT " ->> '$.%s'", path);
}

static const char *total(const char *array, const char *column)
{
    return sql_on_output("SELECT sum(value ->> '%s') FROM json_each(" OUT ", '$.%s')", column, array);
}

static const char *filled_arrays(void)
{
    return sql_on_output("SELECT group_concat(key, ' ') FROM json_each(" OUT
                         ") WHERE type = 'array' AND value != '[]' "
                         "AND key NOT IN ('diagnostics', 'missing_binaries')");
}

TEST(every_array_adds_up_to_what_sql_counts)
{
    import_scene("pebs", 3000);
    exported("json", "--time", "1,7", "--weight", "cost");
    const char *selected = "FROM mem_samples, recordings WHERE time - first_time BETWEEN 1e9 AND 7e9";
    const char *samples = sql("SELECT count(*) %s", selected);
    const char *cost = sql("SELECT sum(latency * period) %s", selected);
    assert_text(field("summary[0].samples"), samples);
    assert_text(field("summary[0].threads"), "4");
    assert_text(field("summary[0].filters"), "--time 1,7");
    assert_text(total("timeline", "samples"), samples);
    assert_text(total("latency_by_level", "samples"), samples);
    assert_text(total("latency_histogram", "latency_sum"), sql("SELECT sum(latency) %s", selected));
    assert_text(total("latency_by_code", "cost"), cost);
    assert_text(total("top_data", "cost"), cost);
    assert_text(total("top_code", "self"), cost);
    assert_text(total("top_threads", "self"), cost);
    assert_text(field("call_tree[0].total"), cost);
    assert_text(total("contended_lines", "hitm"), sql("SELECT sum(snoop = 'hitm') %s", selected));
    assert_text(total("line_accesses", "loads"), total("contended_lines", "loads"));
}

#define ALWAYS "recordings events summary timeline top_code top_binaries top_threads call_tree "
#define MEMORY                                                                                               \
    "latency_by_level latency_by_code top_data latency_histogram heatmap contended_lines line_accesses "

static const struct {
    const char *file, *arrays;
} examples[] = {
    {"pebs.data", ALWAYS MEMORY "notes"},
    {"ibs.data", ALWAYS MEMORY "ibs_ops ibs_fetches notes"},
    {"lbr.data", ALWAYS "latency_by_code inferred_fields hot_branches hot_blocks notes"},
};

TEST_EACH(only_the_arrays_that_apply_have_rows, LENGTH(examples))
{
    import(data_file(examples[_i].file));
    exported("json");
    assert_text(filled_arrays(), examples[_i].arrays);
}

TEST(a_cut_array_and_a_bias_are_noted)
{
    import(data_file("pebs.data"));
    const char *document = exported("json", "--limit", "2");
    assert_text(sql_on_output("SELECT json_array_length(" OUT ", '$.top_code')"), "2");
    assert_contains(document, "{\"array\":\"top_code\",\"message\":\"2 of ");
    assert_contains(document, "{\"array\":\"latency_by_level\",\"message\":\"Only slow loads count");
}

TEST(a_filter_that_branches_cannot_take_empties_only_them)
{
    import_scene("names", 100);
    assert_exit(perfdb("export", "json", "--where", "latency > 50", "-o", "out"), 0,
                "hot_branches is left empty");
    assert_text(field("hot_branches"), "[]");
    assert_text(field("summary[0].samples"), sql("SELECT count(*) FROM mem_samples WHERE latency > 50"));
    assert_exit(perfdb("export", "json", "--where", "no_such_column"), 2, "no_such_column");
}

TEST(equal_addresses_of_two_processes_are_drawn_apart)
{
    struct gen *g = gen_open("perf.data");
    gen_event(g, EVENT_MEM_LOADS, .fields = MEMORY_FIELDS);
    for (int32_t i = 0; i < 40; i++)
        gen_sample(g, .pid = 10 * (1 + i % 2), .tid = 10 * (1 + i % 2) + i / 2 % 2, .ip = 0x10,
                   .addr = 0x5000, .latency = i % 2 ? 50 : 100,
                   .data_src = pebs_source(.from = FROM_L3_HITM));
    gen_close(g);
    import("perf.data");
    exported("json");
    assert_text(sql_on_output("SELECT value ->> 'rank', value ->> 'tid', value ->> 'loads' "
                              "FROM json_each(" OUT ", '$.line_accesses') ORDER BY 1, 2"),
                "1|10|10\n1|11|10\n2|20|10\n2|21|10");
}

TEST(a_recording_without_samples_still_has_a_document_and_a_page)
{
    struct gen *g = gen_open("perf.data");
    gen_event(g, EVENT_CYCLES);
    gen_comm(g, .pid = 1, .name = "idle");
    gen_close(g);
    import("perf.data");
    exported("json");
    assert_text(filled_arrays(), "recordings events summary");
    assert_contains(exported("html"), "\"flames\":{}}");
}

TEST(names_come_back_from_the_document_as_they_are_stored)
{
    import_scene("names", 300);
    exported("json");
    assert_text(
        sql_on_output("SELECT hex(value ->> 'dso') FROM json_each(" OUT ", '$.top_binaries') ORDER BY 1"),
        sql("SELECT DISTINCT hex(dso) FROM samples ORDER BY 1"));
}

TEST(no_name_can_end_the_pages_script)
{
    import_scene("names", 300);
    const char *page = exported("html");
    ck_assert_uint_eq(count_of(page, "</script"), 2);
    assert_lacks(page, "<!--");
    assert_lacks(page, "<img");
    assert_contains(page, "\\u003c/script>\\u003c!--");
    must(shell("sed -i -n '/^{\"perfdb_version\"/,/^<.script>/p' out; sed -i '$d' out"));
    assert_text(field("answers.summary.results[0].rows[0][0]"), "300");
}

TEST(the_page_stays_small_when_names_are_long_and_stacks_never_merge)
{
    import_scene("maze", 20000);
    size_t size = strlen(exported("html"));
    ck_assert_uint_lt(size, 5000000);
    ck_assert_uint_gt(size, 2000000);
}
