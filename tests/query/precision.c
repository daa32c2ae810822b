#include "query/scenes.h"

TEST_EACH(precision_equals_sql_under_each_filter, SAMPLE_FILTERS)
{
    import_scenes(SCENE_PEBS, 900 + (uint64_t)_i);
    assert_same_rows(
        report_select("recording_id, event, mechanism, precise_ip, samples, exact, ifnull(skid_samples, 0)",
                      "WHERE samples", formatted("precision -r all %s", filter_cases[_i].options)),
        sql("SELECT e.recording_id, name, mechanism, precise_ip, count(*), sum(exact_ip), "
            "count(*) FILTER (WHERE exact_ip AND interrupt_ip <> ip) "
            "FROM (SELECT * FROM %s WHERE %s) JOIN events e USING (event_id) GROUP BY event_id",
            TIMED("samples"), filter_cases[_i].condition));
}

TEST(skid_into_other_functions_and_the_blame_equal_sql)
{
    import("--binaries", data_file(""), data_file("lbr.data"));
    assert_text(report("skid_other_function, round(misplaced, 6)", "precision"),
                sql("SELECT sum(symbol <> interrupt_symbol), round(avg(symbol <> interrupt_symbol), 6) FROM "
                    "samples"));
    assert_same_rows(report("symbol, samples, interrupt_samples, excess", "precision --blame"),
                     sql("SELECT name, sum(precise), sum(NOT precise), sum(1 - 2 * precise) AS excess FROM "
                         "(SELECT symbol AS name, 1 AS precise FROM samples UNION ALL SELECT "
                         "interrupt_symbol, 0 FROM samples) "
                         "GROUP BY name HAVING excess"));
    assert_contains(must(perfdb("precision")), "What an imprecise profile would have blamed");
}

TEST(a_chain_that_always_starts_at_the_ip_measures_no_skid)
{
    struct gen *g = gen_open("perf.data", .cpus = 1);
    gen_event(g, EVENT_CYCLES, .precise_ip = 2, .fields = BASIC_FIELDS | SAMPLE_CALLCHAIN);
    for (int i = 0; i < 4; i++)
        gen_sample(g, .pid = 7, .ip = 0x1000, .exact = i, .chain = LIST(CONTEXT_USER, 0x1000, 0x2000));
    close_and_import(g, "perf.data");
    assert_text(
        report("precise_ip, samples, exact, exact_share, skid_samples, skid_other_function", "precision"),
        "2|4|3|0.75|NULL|NULL");
    assert_contains(notes("precision"), "perf record -e cycles:pp -g");
}

TEST(skid_within_unnamed_code_is_not_called_harmless)
{
    must(run("cp", data_file("lbr.data"), ".")); /* away from its binary */
    import("lbr.data");
    assert_text(report("skid_samples, skid_other_function, skid_undecided", "precision"), "400|NULL|400");
    assert_contains(notes("precision"), "code that has no names");
}

TEST(a_few_decided_samples_give_no_share)
{
    struct gen *g = gen_open("perf.data", .cpus = 1);
    gen_event(g, EVENT_CYCLES, .precise_ip = 2, .fields = BASIC_FIELDS | SAMPLE_CALLCHAIN);
    gen_mmap(g, .pid = 7, .start = 0x1000, .length = 0x1000, .path = "/lib/missing.so");
    for (int i = 0; i < 10; i++)
        gen_sample(g, .pid = 7, .ip = 0x1000, .exact = true,
                   .chain = LIST(CONTEXT_USER, i ? 0x1010 : 0x9000));
    close_and_import(g, "perf.data");
    assert_text(report("skid_other_function, skid_undecided, misplaced", "precision"), "1|9|NULL");
}
