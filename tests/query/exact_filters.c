/* --is, --call-path and open ranges select exactly the samples of the row that they were taken from. */
#include <jansson.h>

#include "support/harness.h"

static json_t *rows_of(const char *command)
{
    return json_loads(must(shell("perfdb %s -q --format json", command)), 0, NULL);
}

static json_int_t samples_with(const char *filters)
{
    json_auto_t *rows = rows_of(formatted("top --by recording_id -e cpu/mem-loads/P %s", filters));
    return json_integer_value(json_object_get(json_array_get(rows, 0), "samples"));
}

static const char *shell_word(const char *word)
{
    struct text quoted = {0};
    text_add_shell_word(&quoted, word);
    return keep(text_release(&quoted));
}

TEST_EACH(each_row_of_a_key_can_be_selected, 7)
{
    const char *key = (const char *[]){"symbol",     "data_field", "served_by", "latency_bucket",
                                       "alloc_site", "tlb",        "tid"}[_i];
    import("--binaries", source_file("tests/data"), data_file("pebs.data"));
    json_auto_t *rows = rows_of(formatted("top --by %s -e cpu/mem-loads/P", key));
    ck_assert_uint_gt(json_array_size(rows), 0);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *value = json_object_get(json_array_get(rows, i), key);
        const char *text = json_is_integer(value)  ? formatted("%lld", json_integer_value(value))
                           : json_is_string(value) ? json_string_value(value)
                                                   : "";
        ck_assert_int_eq(samples_with(formatted("--is %s", shell_word(formatted("%s=%s", key, text)))),
                         json_integer_value(json_object_get(json_array_get(rows, i), "samples")));
    }
}

TEST(is_knows_no_patterns_or_lists)
{
    import("--binaries", source_file("tests/data"), data_file("pebs.data"));
    ck_assert_int_gt(samples_with("--filter 'symbol=co*'"), 0);
    ck_assert_int_eq(samples_with("--is 'symbol=co*'"), 0);
    ck_assert_int_eq(samples_with("--is symbol=count_hit,spin_lock"), 0);
    assert_exit(perfdb("top", "--is", "symbol"), 2, "KEY=VALUE");
    assert_exit(perfdb("top", "--is", "tid=1,2"), 2, "one number");
    assert_exit(perfdb("top", "--is", "seconds=1"), 2, "--time");
}

TEST(a_range_may_have_no_end)
{
    import(data_file("pebs.data"));
    assert_text(formatted("%lld", samples_with("--filter 'latency=-1, 200- '")),
                sql("SELECT count(*) FROM mem_samples WHERE latency >= 200"));
    assert_text(formatted("%lld", samples_with("--is latency_bucket=192")),
                sql("SELECT count(*) FROM mem_samples WHERE latency BETWEEN 192 AND 255"));
}

TEST_EACH(each_node_of_the_call_tree_can_be_selected, 2)
{
    const char *lens = _i ? "--hide handle_request" : "";
    const char *paths[100] = {lens};
    import("--binaries", source_file("tests/data"), data_file("pebs.data"));
    json_auto_t *nodes = rows_of(formatted("stacks %s", lens));
    ck_assert_uint_gt(json_array_size(nodes), 5);
    for (size_t i = 1; i < json_array_size(nodes); i++) {
        const json_t *node = json_array_get(nodes, i);
        json_int_t depth = json_integer_value(json_object_get(node, "depth"));
        paths[depth] = formatted("%s --call-path %s", paths[depth - 1],
                                 shell_word(json_string_value(json_object_get(node, "symbol"))));
        ck_assert_int_eq(samples_with(paths[depth]), json_integer_value(json_object_get(node, "samples")));
    }
    ck_assert_int_eq(samples_with("--call-path count_hit"), 0);
}

TEST(each_verdict_has_its_own_limit_and_count)
{
    must(run(built_file("tests/export/make-recording"), "lines", "12", "perf.data"));
    import("perf.data");
    assert_text(must(shell("perfdb sharing --per-verdict -n 2 --format jsonl | grep -o "
                           "'verdict[a-z_]*\":[^,}]*' | tr -d '\"' | xargs")),
                "verdict:true_sharing verdict_lines:11 verdict:true_sharing verdict_lines:11 "
                "verdict:false_sharing verdict_lines:1\n");
}
