/* `mem` and `ibs`. */
#include "query/scenes.h"

#define MEM_COLUMNS "op, samples, latency_sum, cost, round(share, 6), round(mean, 4), p50, p90, p99, max"

/* Percentiles come from window functions, so that they owe nothing to perfdb's own aggregate. */
static const char *mem_by_sql(const struct key_case *key, const char *condition)
{
    return sql("WITH chosen AS MATERIALIZED (SELECT * FROM %s WHERE %s), "
               "ranked AS (SELECT *, row_number() OVER (g ORDER BY latency NULLS LAST) AS n, count(latency) "
               "OVER g AS timed "
               "    FROM chosen WINDOW g AS (PARTITION BY %s, op)) "
               "SELECT %s, op, count(*), sum(latency), sum(latency * period), "
               "round(1.0 * sum(latency * period) / (SELECT sum(latency * period) FROM chosen), 6), "
               "round(avg(latency), 4), "
               "min(latency) FILTER (WHERE 100 * n >= 50 * timed), min(latency) FILTER (WHERE 100 * n >= 90 "
               "* timed), "
               "min(latency) FILTER (WHERE 100 * n >= 99 * timed), max(latency) FROM ranked GROUP BY %s, op",
               TIMED("mem_samples"), condition, key_groups(key), key_values(key), key_groups(key));
}

TEST_EACH(mem_equals_sql_for_each_key, 2 * ALL_KEYS)
{
    const struct key_case *key = &key_cases[_i % ALL_KEYS];
    import_scenes(_i < ALL_KEYS ? SCENE_PEBS : SCENE_IBS, 200 + (uint64_t)_i);
    assert_same_rows(report(formatted("%s, " MEM_COLUMNS, key->columns), "mem -r all --by %s", key->by),
                     mem_by_sql(key, "1"));
}

TEST_EACH(mem_equals_sql_under_each_filter, ALL_FILTERS)
{
    const struct filter_case *filter = &filter_cases[_i];
    import_scenes(SCENE_PEBS, 300 + (uint64_t)_i);
    assert_same_rows(report("symbol, " MEM_COLUMNS, "mem --by symbol %s", filter->options),
                     mem_by_sql(&key_cases[0], formatted("recording_id = 3 AND %s", filter->condition)));
}

TEST_EACH(a_histogram_has_every_latency_in_its_bucket, 3)
{
    import_scenes(SCENE_PEBS, 400 + (uint64_t)_i);
    const char *histogram = "mem -r all --histogram --by level";
    const char *buckets =
        report("group_concat(printf('(%Q, %d, %d)', level, latency_from, latency_to))", "%s", histogram);
    assert_same_rows(report("level, latency_from, samples, latency_sum", "%s", histogram),
                     sql("WITH b (name, low, high) AS (VALUES %s), m AS MATERIALIZED (SELECT level, latency "
                         "FROM mem_samples) "
                         "SELECT name, low, count(latency), ifnull(sum(latency), 0) FROM b "
                         "LEFT JOIN m ON level = name AND latency BETWEEN low AND high GROUP BY 1, 2",
                         buckets));
    assert_text(report("sum(samples)", "%s", histogram), sql("SELECT count(latency) FROM mem_samples"));
}

static void import_planted_remote_dram(uint64_t seed)
{
    struct random random = {seed};
    struct gen *g = gen_open("perf.data", .nodes = 2);
    gen_event(g, EVENT_MEM_LOADS, .config1 = 30, .fields = MEMORY_FIELDS | SAMPLE_CALLCHAIN);
    start_kvstore(g, 7, LOAD_BASE);
    for (int i = 0; i < 2000; i++) {
        bool remote = random_percent(&random, 15);
        enum function leaf = remote ? COPY_VALUE : random_between(&random, PARSE_REQUEST, COPY_VALUE);
        enum function caller = random_percent(&random, remote ? 80 : 20) ? SEND_REPLY : QUEUE_POP;
        enum served_by from = remote ? FROM_REMOTE_RAM : random_below(&random, FROM_RAM + 1);
        gen_sample(g, .pid = 7, .ip = in_function(leaf), .addr = LOAD_BASE + (remote ? QUEUE + 8 : STATS),
                   .latency = random_between(&random, 30, 90) + (remote ? 500 : 0),
                   .data_src = pebs_source(.from = from),
                   .chain =
                       LIST(CONTEXT_USER, in_function(leaf), in_function(caller), in_function(WORKER_LOOP)));
    }
    close_and_import(g, "perf.data");
}

TEST_EACH(planted_remote_dram_is_in_the_first_row, 3)
{
    import_planted_remote_dram((uint64_t)_i);
    assert_text(first_row("level, remote", "mem --by level,remote"), "RAM|1");
    assert_text(first_row("served_by", "mem --by served_by"), "remote RAM");
    assert_text(first_row("symbol, data_member", "mem --by symbol,data_member"), "copy_value|queue.head");
    assert_text(report_select("symbol", "LIMIT 4", "stacks --weight cost --level RAM --remote"),
                "[all]\nworker_loop\nsend_reply\ncopy_value");
}

TEST(the_overview_shows_levels_code_and_data_and_states_the_bias)
{
    import_planted_remote_dram(1);
    struct outcome overview = perfdb("mem");
    assert_text(must(shell("perfdb mem | grep -A2 -E '^(What|The)' | awk '/ load / { print $1 }'")),
                "remote\ncopy_value\nqueue\n");
    assert_contains(overview.err, "under ldlat=30 cycles were never sampled");
    assert_lacks(overview.err, "only the shares");
    assert_lacks(overview.out, "ldlat");
    assert_text(first_row("level", "mem"), "RAM");
}

TEST(ibs_latencies_come_with_their_bias)
{
    import_scene("first", SCENE_IBS, 1);
    assert_contains(notes("mem"), "IBS times only the loads that miss L1");
    assert_contains(notes("mem"), "The period counts cycles, not loads or ops, so only the shares of cost");
    import(data_file("ibs.data"));
    assert_lacks(notes("mem"), "only the shares");
}

TEST(a_timeline_runs_in_order_and_to_its_end)
{
    import(data_file("pebs.data"));
    const char *rows = must(shell("perfdb mem --by seconds | awk 'NR > 1 { print $2, $1 }'"));
    write_text("rows", rows);
    assert_text(rows, must(shell("sort -k1,1 -k2,2g rows")));
    assert_text(formatted("%zu", count_of(rows, "\n")), report("count(*)", "mem --by seconds"));
}

#define OP_COLUMNS                                                                                           \
    "samples, round(share, 6), round(tag_to_ret, 4), round(comp_to_ret, 4), loads, stores, branches, "       \
    "round(dc_miss_rate, 6), round(l2_miss_rate, 6), round(dc_miss_latency, 4), round(l1_tlb_miss_rate, "    \
    "6), "                                                                                                   \
    "round(l2_tlb_miss_rate, 6), round(tlb_refill_latency, 4), round(mispredict_rate, 6)"
#define OP_SUMS                                                                                              \
    "count(*), round(1.0 * sum(tag_to_ret * period) / sum(sum(tag_to_ret * period)) OVER (), 6), "           \
    "round(avg(tag_to_ret), 4), round(avg(comp_to_ret), 4), sum(is_load), sum(is_store), sum(is_branch), "   \
    "round(avg(dc_miss), 6), round(avg(l2_miss), 6), round(avg(dc_miss_latency), 4), "                       \
    "round(avg(l1_tlb_miss), 6), "                                                                           \
    "round(avg(l2_tlb_miss), 6), round(avg(tlb_refill_latency), 4), round(avg(branch_mispredicted), 6)"
#define FETCH_COLUMNS                                                                                        \
    "samples, round(fetch_latency, 4), round(completed_rate, 6), round(op_cache_miss_rate, 6), "             \
    "round(ic_miss_rate, 6), round(l2_miss_rate, 6), round(l3_miss_rate, 6), round(l1_tlb_miss_rate, 6), "   \
    "round(l2_tlb_miss_rate, 6), round(itlb_refill_latency, 4)"
#define FETCH_SUMS                                                                                           \
    "count(*), round(avg(fetch_latency), 4), round(avg(completed), 6), round(avg(op_cache_miss), 6), "       \
    "round(avg(ic_miss), 6), round(avg(l2_miss), 6), round(avg(l3_miss), 6), round(avg(l1_tlb_miss), 6), "   \
    "round(avg(l2_tlb_miss), 6), round(avg(itlb_refill_latency), 4)"

TEST_EACH(ibs_equals_sql_for_each_key_and_filter, SAMPLE_KEYS)
{
    const struct key_case *key = &key_cases[_i];
    const struct filter_case *filter = &filter_cases[_i % SAMPLE_FILTERS];
    const char *ibs = formatted("ibs -r all --by %s %s", key->by, filter->options);
    import_scenes(SCENE_IBS, 500 + (uint64_t)_i);
    assert_same_rows(report(formatted("%s, " OP_COLUMNS, key->columns), "%s", ibs),
                     sql("SELECT %s, " OP_SUMS " FROM %s WHERE %s GROUP BY %s", key_values(key),
                         TIMED("ibs_op_samples"), filter->condition, key_groups(key)));
    assert_same_rows(report(formatted("%s, " FETCH_COLUMNS, key->columns), "%s --fetch", ibs),
                     sql("SELECT %s, " FETCH_SUMS " FROM %s WHERE %s GROUP BY %s", key_values(key),
                         TIMED("ibs_fetch_samples"), filter->condition, key_groups(key)));
}
