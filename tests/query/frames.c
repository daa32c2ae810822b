/* Working with stacks: --sort total, the caller, --frame, --hide, --fold-recursion and --short-names. */
#include "model/frame_names.h"
#include "query/named_code.h"
#include "query/scenes.h"

static void import_stacks(const char *names, const char *stacks)
{
    struct gen *g = gen_open("perf.data", .cpus = 1);
    gen_event(g, .name = "cycles", .period = 1, .fields = BASIC_FIELDS | SAMPLE_CALLCHAIN);
    name_functions(g, names);
    for (char *rest = keep(xstrdup(stacks)); rest;)
        sample_stack(g, strsep(&rest, " "), (struct gen_sample){0});
    gen_close(g);
    import("-q");
}

#define folded(options) sorted_lines(must(shell("perfdb export folded %s", options)))

TEST(top_can_rank_by_total)
{
    import_stacks("main|parse|read|sum", "012 012 01 03 03 03 03");
    assert_text(report("symbol, total", "top --sort total"), "main|7\nsum|4\nparse|3\nread|2");
    assert_exit(perfdb("top", "--sort", "symbol"), 2, "use --by");
}

TEST(a_row_of_a_caller_has_no_total)
{
    import_stacks("main|parse|read", "012 012 01");
    assert_text(report("symbol, caller, self, total, total_share", "top --by symbol,caller"),
                "read|parse|2|NULL|NULL\nparse|main|1|NULL|NULL");
    assert_exit(perfdb("top", "--by", "caller", "--sort", "total"), 2, "stacks --callers");
    assert_exit(perfdb("diff", "--by", "caller", "--inclusive"), 2, "stacks --callers");
}

TEST_EACH(the_caller_and_the_filters_on_frames_equal_sql, 3)
{
    import_scene("perf.data", SCENE_PEBS, 70 + (uint64_t)_i);
    assert_same_rows(report("caller, samples", "top -e mem-loads --by caller"),
                     sql("%s", "SELECT (SELECT " FRAME_LABEL
                               " FROM stack_frames f WHERE f.stack_id = s.stack_id AND NOT inlined "
                               "ORDER BY depth LIMIT 1 OFFSET 1), count(*) FROM samples s WHERE " LOADS
                               " GROUP BY 1"));
    const char *name = sql("SELECT symbol FROM stack_frames WHERE depth AND symbol NOT NULL GROUP BY 1 ORDER "
                           "BY count(*) DESC LIMIT 1 OFFSET %d",
                           _i);
    for (int without = 0; without < 2; without++)
        assert_same_rows(
            report("level, sum(samples) OVER (PARTITION BY level)",
                   "mem -e mem-loads --by level --filter level=RAM --%sframe '%s'", without ? "without-" : "",
                   name),
            sql("SELECT level, count(*) FROM mem_samples WHERE level = 'RAM' AND %s AND stack_id %s IN "
                "(SELECT stack_id FROM stack_frames WHERE symbol = '%s')",
                LOADS, without ? "NOT" : "", name));
}

TEST(hidden_frames_go_and_their_callers_are_charged)
{
    import_stacks("main|std::invoke|work|std::sort", "0123 012 01 13");
    assert_text(folded("--hide 'std::*'"), sorted_lines("main;work 2\nmain 1\n[hidden] 1\n"));
    assert_text(report("symbol, caller, self", "top --by symbol,caller --hide 'std::*'"),
                "work|main|2\n[hidden]|NULL|1\nmain|NULL|1");
    assert_text(report("symbol, self", "top --hide 'std::*' --frame std::sort -n 2"), "[hidden]|1\nwork|1");
    assert_text(folded("--hide 'perf-*.map'"), sorted_lines("[hidden] 4\n"));
    assert_text(folded("--hide '*perf*'"), folded(""));
}

TEST(recursion_is_folded_into_calls_that_happened)
{
    import_stacks("main|a|b|leaf", "01113 013 0121213 01212");
    assert_text(folded("--fold-recursion"), sorted_lines("main;a;leaf 3\nmain;a;b 1\n"));
}

TEST_EACH(folding_keeps_the_leaf_and_leaves_no_function_twice, 4)
{
    import_scene("perf.data", SCENE_PEBS, 80 + (uint64_t)_i);
    const char *leaves = "awk '{ n = split($1, f, \";\"); sum[f[n]] += $2 } END { for (k in sum) printf \"%s|"
                         "%.0f\\n\", k, sum[k] }'";
    assert_same_rows(must(shell("perfdb export folded --weight samples --fold-recursion | %s", leaves)),
                     must(shell("perfdb export folded --weight samples | %s", leaves)));
    const char *repeats = "awk '{ delete seen; n = split($1, f, \";\"); for (i = 1; i <= n; i++) twice += "
                          "f[i] != \"[unknown]\" && seen[f[i]]++ } END { print (twice > 0) }'";
    assert_text(must(shell("perfdb export folded | %s; perfdb export folded --fold-recursion | %s", repeats,
                           repeats)),
                "1\n0\n");
}

TEST(instances_of_a_template_are_one_row)
{
    import_stacks("main|sort<int>|sort<std::pair<int, long> >", "01 02");
    assert_text(first_row("symbol, self", "top --short-names"), "sort<>|2");
}

static const char *const short_names[][2] = {
    {"std::vector<int, std::allocator<int> >::push_back", "std::vector<>::push_back"},
    {"std::ostream::operator<<", NULL},
    {"std::operator<< <std::char_traits<char> >", "std::operator<< <>"},
    {"Ptr<int>::operator->", "Ptr<>::operator->"},
    {"Key::operator<=>", NULL},
    {"<alloc::vec::Vec<T, A> as core::ops::drop::Drop>::drop",
     "<alloc::vec::Vec<> as core::ops::drop::Drop>::drop"},
    {"core::slice::<impl [T]>::sort", NULL},
    {"app::call::<fn(u8) -> u8>", "app::call::<>"},
    {"a<b", NULL},
};

TEST_EACH(a_short_name_keeps_what_tells_functions_apart, LENGTH(short_names))
{
    AUTO_TEXT name = {0};
    add_short_name(&name, short_names[_i][0]);
    assert_text(text_string(&name), short_names[_i][1] ?: short_names[_i][0]);
}
