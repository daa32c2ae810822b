/* Which rows a report shows, in what order, and by what names. */
#include "ingest/app.h"

enum { LINE = 0x7000, SECOND = 1000000000 };

/* The first `count` words of each row of a table. */
static const char *leading_words(const char *command, int count)
{
    return must(shell("perfdb %s | awk 'NR > 1 { NF = %d; print }'", command, count));
}

TEST(mem_by_time_keeps_to_its_limit)
{
    struct gen *g = record_app(NULL, EVENT_MEM_LOADS, .fields = MEMORY_FIELDS);
    for (uint64_t second = 1; second <= 200; second++)
        app_sample(g, .time = second * SECOND, .ip = APP, .addr = LINE, .latency = 30,
                   .data_src = pebs_source(.from = FROM_L2));
    close_and_import(g);
    ck_assert_uint_eq(count_of(leading_words("mem --by time --bucket 1 --limit 25", 1), "\n"), 25);
    ck_assert_uint_eq(
        count_of(must(perfdb("mem", "--by", "time", "--bucket", "1", "--limit", "25", "--format", "jsonl")),
                 "\n"),
        25);
}

TEST(a_table_by_time_is_in_time_order)
{
    static const uint64_t periods[] = {20, 10, 40, 30};
    struct gen *g = record_app(NULL, EVENT_CYCLES);
    for (size_t i = 0; i < LENGTH(periods); i++)
        app_sample(g, .time = (i + 1) * SECOND, .ip = APP, .period = periods[i]);
    close_and_import(g);
    assert_text(leading_words("top --by time --bucket 1", 1), "0\n1\n2\n3\n");
}

TEST(processes_and_threads_have_one_row_and_their_latest_name_after_an_exec)
{
    struct gen *g = record_app(NULL, EVENT_CYCLES);
    app_sample(g, .ip = APP, .period = 10);
    gen_comm(g, .pid = PID, .name = "successor", .exec = true);
    app_sample(g, .ip = APP, .period = 20);
    close_and_import(g);
    assert_text(leading_words("top --by process", 3), "7 successor 2\n");
    assert_text(leading_words("top --by tid", 3), "7 successor 2\n");
}

TEST(a_bucket_with_no_key_of_time_is_wrong_usage)
{
    import(data_file("pebs.data"));
    assert_exit(perfdb("top", "--bucket", "1ms"), 2, "needs --by time");
    assert_exit(perfdb("mem", "--by", "level", "--bucket", "1ms"), 2, "needs --by time");
    assert_exit(perfdb("sharing", "--bucket", "1ms"), 2, "--bucket");
    must(perfdb("top", "--by", "tid,time", "--bucket", "1ms"));
}

TEST(the_table_of_a_cache_line_shows_every_offset)
{
    struct gen *g = record_app(NULL, EVENT_MEM_LOADS, .fields = MEMORY_FIELDS);
    for (int32_t thread = 0; thread < 200; thread++)
        app_sample(g, .tid = PID + thread, .ip = APP, .addr = LINE, .latency = 500,
                   .data_src = pebs_source(.from = FROM_L3_HITM));
    for (uint64_t offset = 24; offset <= 32; offset += 8)
        app_sample(g, .ip = APP, .addr = LINE + offset, .latency = 5,
                   .data_src = pebs_source(.from = FROM_L1));
    close_and_import(g);
    assert_text(must(shell("perfdb sharing --line %x | awk 'NR > 1 { print $1 }' | uniq", LINE)),
                "0\n24\n32\n");
}

TEST(info_as_json_offers_its_lists_as_arrays)
{
    must(run("cp", data_file("pebs.data"), ".")); /* away from its binary */
    import("pebs.data");
    const char *json = must(perfdb("info", "--format", "json"));
    assert_contains(json, "\"event_list\":[\"cpu/mem-loads/P\",\"cpu/mem-stores/P\"]");
    assert_contains(json, "\"diagnostic_list\":[{\"code\":\"binary_missing\",\"count\":1}]");
    assert_contains(json, "\"missing_binary_list\":[\"/opt/generated/kvstore\"]");
    assert_contains(json, "\"report_list\":[\"diagnose\",\"mem\",\"sharing\",");
}
