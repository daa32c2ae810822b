#include "query/scenes.h"

#define FROM_LABEL LABEL_OF("from_symbol", "from_dso", "from_offset", "from_ip")
#define TO_LABEL LABEL_OF("to_symbol", "to_dso", "to_offset", "to_ip")
#define COUNTS "count, mispredicted_count, round(mispredict_rate, 6), cycles_sum, round(mean_cycles, 4)"
#define SUMS "count(*), sum(mispredicted), round(avg(mispredicted), 6), sum(cycles), round(avg(cycles), 4)"
#define EDGE "from_symbol, from_dso, from_offset, to_symbol, to_dso, to_offset"
#define EDGE_VALUES FROM_LABEL ", from_dso, from_offset, " TO_LABEL ", to_dso, to_offset"

static const char *branches_where(const char *sample_condition)
{
    return formatted("(SELECT * FROM branches WHERE sample_id IN (SELECT sample_id FROM %s WHERE %s))",
                     TIMED("samples"), sample_condition);
}

TEST_EACH(edges_and_functions_equal_sql_under_each_filter, CONTEXT_FILTERS)
{
    const char *branches = formatted("branches -r all %s", filter_cases[_i].options);
    const char *rows = branches_where(filter_cases[_i].condition);
    const char *names = FROM_LABEL ", from_dso, " TO_LABEL ", to_dso";
    import_scenes(SCENE_LBR, 800 + (uint64_t)_i);
    assert_same_rows(report(EDGE ", " COUNTS, "%s", branches),
                     sql("SELECT %s, " SUMS " FROM %s GROUP BY %s", EDGE_VALUES, rows, EDGE_VALUES));
    assert_same_rows(
        report("from_symbol, from_dso, to_symbol, to_dso, " COUNTS, "%s --by function", branches),
        sql("SELECT %s, " SUMS " FROM %s GROUP BY %s", names, rows, names));
}

static const struct filter_case branch_filters[] = {
    {"--dso kvstore", "'" PROGRAM_PATH "' IN (from_dso, to_dso)"},
    {"--symbol hash_key", "'hash_key' IN (from_symbol, to_symbol)"},
    {"--where 'mispredicted AND position < 3'", "mispredicted AND position < 3"},
};

TEST_EACH(code_filters_and_where_pick_single_branches, LENGTH(branch_filters))
{
    import_scenes(SCENE_LBR, 820 + (uint64_t)_i);
    assert_same_rows(report("from_dso, to_symbol, " COUNTS, "branches -r all --by from_dso,to_symbol %s",
                            branch_filters[_i].options),
                     sql("SELECT from_dso, %s, " SUMS " FROM branches WHERE %s GROUP BY 1, 2", TO_LABEL,
                         branch_filters[_i].condition));
}

TEST_EACH(blocks_equal_sql, CONTEXT_FILTERS)
{
    import_scenes(SCENE_LBR, 840 + (uint64_t)_i);
    const char *blocks = formatted("branches -r all --by block %s", filter_cases[_i].options);
    assert_same_rows(
        report_select("dso, start_offset, end_offset, count, cycles_sum", "WHERE dso IS NOT NULL", blocks),
        sql("WITH b AS MATERIALIZED %s SELECT older.to_dso, older.to_offset, newer.from_offset, count(*), "
            "sum(newer.cycles) "
            "FROM b older JOIN b newer ON newer.sample_id = older.sample_id AND newer.position = "
            "older.position - 1 "
            "WHERE older.to_dso = newer.from_dso AND older.to_offset <= newer.from_offset GROUP BY 1, 2, 3",
            branches_where(filter_cases[_i].condition)));
    assert_contains(notes("%s", blocks), "ran backwards or crossed binaries");
}

TEST_EACH(targets_equal_sql, 3)
{
    import_scenes(SCENE_LBR, 860 + (uint64_t)_i);
    assert_same_rows(
        report(EDGE ", count, round(share, 6), targets", "branches -r all --by target"),
        sql("SELECT %s, count(*), round(1.0 * count(*) / sum(count(*)) OVER source, 6), count(*) OVER source "
            "FROM branches WHERE type LIKE 'ind%%' GROUP BY %s WINDOW source AS (PARTITION BY from_dso, "
            "from_offset)",
            EDGE_VALUES, EDGE_VALUES));
}

static void import_untyped_branches(uint64_t branch_type)
{
    struct gen *g = gen_open("perf.data", .cpus = 1);
    gen_event(g, EVENT_CYCLES, .fields = BASIC_FIELDS | SAMPLE_BRANCH_STACK, .branch_type = branch_type);
    start_kvstore(g, 7, LOAD_BASE);
    for (int i = 0; i < 4; i++)
        gen_sample(g, .pid = 7, .ip = in_function(HASH_KEY),
                   .branches = BRANCHES(
                       {.from = in_function(WORKER_LOOP), .to = in_function(i ? HASH_KEY : QUEUE_POP)},
                       {.from = in_function(START_THREAD), .to = in_function(WORKER_LOOP)}));
    close_and_import(g, "perf.data");
}

TEST(without_types_a_branch_with_several_targets_is_indirect)
{
    import_untyped_branches(BRANCH_ANY);
    assert_text(
        report("from_symbol, to_symbol, share, mispredicted_count, cycles_sum", "branches --by target"),
        "worker_loop|hash_key|0.75|NULL|NULL\nworker_loop|queue_pop|0.25|NULL|NULL");
    assert_contains(notes("branches --by target"), "save_type");
}

TEST(blocks_need_every_kind_of_branch)
{
    enum { ONLY_CALLS = 1 << 4 };
    import_untyped_branches(ONLY_CALLS);
    assert_exit(perfdb("branches", "--by", "block"), 1, "perf record -b");
}

TEST(the_example_has_its_slow_block_first)
{
    import("--binaries", data_file(""), data_file("lbr.data"));
    assert_text(first_row("symbol", "branches --by block"), "table_lookup");
}
