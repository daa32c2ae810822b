/* `stacks`, against trees that are folded from the view stack_frames. */
#include "query/scenes.h"

/* Each node as its path from the root, which the rows' order and depths alone must give. */
static const char *paths_of(const char *arguments)
{
    AUTO_VEC VEC(const char *) path = {0};
    struct text nodes = {0};
    for (char *rest = keep(xstrdup(report("depth, symbol, total, self, samples", "%s", arguments))); rest;) {
        char *row = strsep(&rest, "\n");
        size_t depth = strtoul(strsep(&row, "|"), NULL, 10);
        const char *name = strsep(&row, "|");
        ck_assert(depth <= path.count && (depth || !path.count));
        path.count = depth;
        vec_push(&path, depth ? formatted("%s;%s", path.items[depth - 1], name) : "");
        text_add_item(&nodes, "\n", formatted("%s|%s", path.items[depth], row));
    }
    return keep(text_release(&nodes));
}

struct shape {
    const char *options;
    const char *frames; /* which of a stack's, where `focus` is the depth of the outermost hash_key */
    const char *order;
    const char *stacks;
};

static const struct shape shapes[] = {
    {"", "NOT inlined", "DESC", "1"},
    {"--inline", "1", "DESC", "1"},
    {"--inverted", "NOT inlined", "ASC", "1"},
    {"--callers hash_key", "NOT inlined AND depth > focus", "ASC", "focus IS NOT NULL"},
    {"--callees hash_key", "NOT inlined AND depth < focus", "DESC", "focus IS NOT NULL"},
};

static const char *paths_by_sql(const struct shape *shape, const char *weight, const char *condition)
{
    return sql("WITH chosen AS MATERIALIZED (SELECT * FROM (SELECT sample_id, stack_id, %s AS weight, "
               "    (SELECT max(depth) FROM stack_frames f WHERE f.stack_id = s.stack_id AND f.symbol = "
               "'hash_key') AS focus "
               "    FROM %s s WHERE %s AND %s AND %s) WHERE %s), "
               "nodes AS (SELECT sample_id, weight, '' AS path FROM chosen UNION ALL "
               "    SELECT sample_id, weight, group_concat(';' || %s, '') OVER (PARTITION BY sample_id ORDER "
               "BY depth %s) "
               "    FROM chosen JOIN stack_frames USING (stack_id) WHERE %s) "
               "SELECT path, sum(weight), sum(weight * is_end), count(*) FROM "
               "(SELECT *, length(path) = max(length(path)) OVER (PARTITION BY sample_id) AS is_end FROM "
               "nodes) GROUP BY path",
               weight, TIMED("mem_samples"), LOADS, weight, condition, shape->stacks, FRAME_LABEL,
               shape->order, shape->frames);
}

TEST_EACH(the_tree_equals_sql_in_each_shape_and_weight, 4 * LENGTH(shapes))
{
    const struct shape *shape = &shapes[_i / 4];
    const struct filter_case *weight = &weight_cases[_i % 4];
    import_scenes(SCENE_PEBS, 600 + (uint64_t)_i);
    assert_same_rows(paths_of(formatted("stacks -r all --weight %s %s", weight->options, shape->options)),
                     paths_by_sql(shape, weight->condition, "1"));
}

TEST_EACH(the_tree_equals_sql_under_each_filter, ALL_FILTERS)
{
    import_scenes(SCENE_PEBS, 700 + (uint64_t)_i);
    assert_same_rows(paths_of(formatted("stacks -r all -e mem-loads %s", filter_cases[_i].options)),
                     paths_by_sql(&shapes[0], "period", filter_cases[_i].condition));
}

TEST(small_nodes_are_pruned_and_that_is_told)
{
    import_scene("first", SCENE_LBR, 1);
    assert_text(report("depth, symbol, total", "stacks --min-share 2%%"),
                report_select("depth, symbol, total", "WHERE share >= 0.02", "stacks"));
    assert_contains(notes("stacks"), "Nodes below 0.5% are left out");
    assert_lacks(notes("stacks --format csv"), "left out");
}

TEST(frame_pointers_and_lbr_give_the_same_tree)
{
    for (int lbr = 0; lbr < 2; lbr++) {
        const char *name = lbr ? "lbr" : "fp";
        struct gen *g = gen_open(name, .cpu_caps = "branches=32");
        gen_event(g, EVENT_CYCLES,
                  .fields = BASIC_FIELDS | SAMPLE_CALLCHAIN | (lbr ? SAMPLE_BRANCH_STACK : 0),
                  .branch_type = lbr ? BRANCH_CALL_STACK | 1 : 0);
        start_kvstore(g, 7, LOAD_BASE);
        for (enum function leaf = HASH_KEY; leaf <= COMPARE_KEYS; leaf++) {
            uint64_t chain[] = {CONTEXT_USER, in_function(leaf), in_function(TABLE_LOOKUP),
                                in_function(WORKER_LOOP)};
            gen_sample(g, .pid = 7, .ip = chain[1], .period = leaf, .chain = {chain, lbr ? 2 : 4},
                       .branches =
                           BRANCHES({.from = chain[2], .to = chain[1]}, {.from = chain[3], .to = chain[2]}));
        }
        close_and_import(g, name);
        assert_text(report("depth, symbol, total", "stacks"),
                    "0|[all]|15\n1|worker_loop|15\n2|table_lookup|15\n3|compare_keys|8\n3|hash_key|7");
    }
}

TEST(a_function_that_is_in_no_stack_is_an_error)
{
    import(data_file("lbr.data"));
    assert_exit(perfdb("stacks", "--callers", "nowhere"), 1, "no selected stack holds a function 'nowhere'");
    assert_exit(perfdb("stacks", "--callers", "*", "--inverted"), 2, "do not go together");
    assert_contains(notes("stacks --pid 1"), "Nothing matches");
}
