/* Labels, and `diff` over several runs a side. */
#include <math.h>

#include "query/named_code.h"
#include "query/reports/diff/significance.h"

enum { FUNCTIONS = 6, RUNS = 5 };

static double normal(struct random *random)
{
    double sum = -6;
    for (int i = 0; i < 12; i++)
        sum += random_below(random, 1000) / 1000.0;
    return sum;
}

/* A whole run varies by 8%, and each function by 2% besides. f1 is slower by `slowdown`. */
static void import_runs(const char *label, uint64_t seed, double slowdown, int runs)
{
    struct random random = {seed};
    const char *files = "";
    for (int run = 0; run < runs; run++) {
        const char *path = formatted("%s%d.data", strchr(label, '=') + 1, run);
        struct gen *g = gen_open(path, .cmdline = path);
        gen_event(g, .name = "cycles", .fields = BASIC_FIELDS | SAMPLE_CALLCHAIN);
        name_functions(g, "main|f1|f2|f3|f4|f5|f6");
        double pace = 1 + 0.08 * normal(&random);
        for (int f = 1; f <= FUNCTIONS; f++)
            for (long left = lround(1000 * pace * (1 + 0.02 * normal(&random)) * (f == 1 ? 1 + slowdown : 1));
                 left; left--)
                sample_stack(g, formatted("0%d", f), (struct gen_sample){0});
        gen_close(g);
        files = formatted("%s %s", files, path);
    }
    must(shell("perfdb import -q --label %s %s", label, files));
}

#define gate(...) perfdb("diff", __VA_ARGS__, "--fail-above", "5", "--fail-status", "3")

TEST_EACH(the_gate_passes_the_same_build_and_marks_the_slower_function, 3)
{
    import_runs("build=main", 10 + (uint64_t)_i, 0, RUNS);
    import_runs("build=same", 20 + (uint64_t)_i, 0, RUNS);
    import_runs("build=slow", 30 + (uint64_t)_i, 0.25, RUNS);
    assert_exit(gate("build=main", "build=same"), 0, "Means of 5 and 5 runs");
    assert_exit(gate("build=main", "build=slow"), 3, "1 row grew");
    assert_text(must(shell("perfdb diff build=main build=slow --fail-above 5 --fail-status 0 --format csv | "
                           "awk -F, '$NF == 1 { print $1 }'")),
                "f1\n");
}

TEST(the_sides_are_means_of_their_runs)
{
    import_runs("build=main", 1, 0, 3);
    import_runs("build=pr", 2, 0.5, 2);
    const char *runs = "FROM (SELECT value, sum(period) AS w FROM samples JOIN labels USING (recording_id) "
                       "WHERE symbol = 'f1' GROUP BY recording_id)";
    assert_text(
        report_select("round(old), round(new), round(old_stddev)", "WHERE symbol = 'f1'",
                      "diff build=main build=pr"),
        sql("SELECT round(avg(w) FILTER (WHERE value = 'main')), round(avg(w) FILTER (WHERE value = 'pr')), "
            "round(sqrt((sum(w * w * (value = 'main')) - pow(sum(w * (value = 'main')), 2) / 3) / 2)) %s",
            runs));
    assert_text(
        report_select("round(new)", "WHERE symbol = 'main'", "diff build=main build=pr --inclusive"),
        sql("SELECT sum(period) / 2.0 FROM samples JOIN labels USING (recording_id) WHERE value = 'pr'"));
    assert_text(must(shell("perfdb export flamegraph build=main build=pr | python3 -c 'import json, sys\n"
                           "row = next(row for row in json.load(sys.stdin) if row[\"label\"] == \"f1\")\n"
                           "print(int(row[\"value\"]), int(row[\"selfRight\"]), sep=\"|\", end=\"\")'")),
                sql("SELECT sum(w * (value = 'main')) / 3, sum(w * (value = 'pr')) / 2 %s", runs));
    assert_contains(must(perfdb("export", "folded", "build=main", "build=pr")),
                    sql("SELECT printf('main;f1 %%d %%d', round(avg(w) FILTER (WHERE value = 'main')), "
                        "avg(w) FILTER (WHERE value = 'pr')) %s",
                        runs));
}

TEST(an_error_never_has_the_status_of_a_regression)
{
    import_runs("build=main", 1, 0, 2);
    import_runs("build=pr", 2, 1, 1);
    assert_exit(gate("main0.data", "pr0.data"), 3, "One run a side cannot tell how runs vary");
    assert_exit(gate("build=main", "build=typo"), 1, "no recording has the name or the label");
    assert_exit(gate("build=main", "build=pr", "--symbol", "none"), 1, "nothing to judge");
    assert_exit(gate("build=main", "main0.data"), 2, "on both sides");
    assert_exit(perfdb("diff", "--fail-status", "3"), 2, "needs that");
    assert_exit(perfdb("diff", "--fail-above", "1", "--fail-status", "300"), 2, "from 0 to 125");
}

TEST(labels_are_set_changed_kept_and_removed)
{
    import_runs("build=main", 1, 0, 2);
    assert_exit(perfdb("import", "main0.data", "--label", " host = it's ", "--label", "build=a=b"), 0,
                "only its labels changed");
    must(shell("perfdb import --label via=pipe - < main1.data; perfdb import --force main0.data"));
    assert_sql("SELECT name, key, value FROM labels JOIN recordings USING (recording_id) ORDER BY 1, 2",
               "main0.data|build|a=b\nmain0.data|host|it's\nmain1.data|build|main\nmain1.data|via|pipe");
    assert_sql("SELECT count(*) FROM events", "2");
    assert_text(report("name, labels", "info -r build=main,via=pipe"), "main1.data|build=main,via=pipe");
    must(perfdb("remove", "main0.data"));
    assert_sql("SELECT count(*) FROM labels", "2");
    assert_exit(perfdb("import", "--label", "build"), 2, "KEY=VALUE");
    assert_exit(perfdb("import", "--label", "a=1,b=2"), 2, "once for each label");
    assert_exit(perfdb("import", "--label", "a=1", "--label", "a=2"), 2, "twice");
}

/* From printed tables of Student's t. */
TEST(the_t_distribution_has_its_known_quantiles)
{
    static const double known[][3] = {{12.706, 1, 0.05}, {4.303, 2, 0.05},   {2.306, 8, 0.05},
                                      {5.041, 8, 0.001}, {2.626, 100, 0.01}, {0.706, 8, 0.5},
                                      {0, 8, 1}};
    for (size_t i = 0; i < LENGTH(known); i++)
        ck_assert_double_eq_tol(two_sided_t(known[i][0], known[i][1]) / known[i][2], 1, 0.002);
}
