/* A route answers with what its command prints. */
#include <jansson.h>

#include "export/exports.h"
#include "serving.h"

static void import_examples(void)
{
    static const char *const names[] = {"lbr", "ibs", "pebs-padded", "pebs"};
    for (size_t i = 0; i < LENGTH(names); i++)
        import("--name", names[i], "--binaries", source_file("tests/data"),
               data_file(formatted("%s.data", names[i])));
}

static void assert_same(struct served server, const char *route, const char *command)
{
    struct outcome printed = shell("perfdb %s", command);
    struct answered answer = get(server, formatted("/api/%s", route));
    ck_assert_msg(answer.status == (printed.status == 2 ? 400
                                    : printed.status    ? 422
                                                        : 200),
                  "%s: %d, but status %d: %.200s", route, answer.status, printed.status, answer.body);
    ck_assert_msg(printed.status ||
                      (answer.size == printed.out_size && !memcmp(answer.body, printed.out, answer.size)),
                  "%s differs", route);
}

TEST_EACH(every_report_and_export_has_a_route, 3)
{
    const char *name = (const char *[]){"pebs", "ibs", "lbr"}[_i];
    import_examples();
    struct served server = serve("");
    for (size_t i = 0; report_at(i); i++) {
        const char *report = report_at(i)->manual.name;
        assert_same(server, formatted("%s?recording=%s", report, name),
                    formatted("%s -r %s --format json", report, name));
    }
    for (size_t i = 0; export_at(i); i++) {
        const char *format = export_at(i)->report.manual.name;
        assert_same(server, formatted("export/%s?recording=%s", format, name),
                    formatted("export %s -r %s", format, name));
    }
    stop_serving(server);
}

TEST(parameters_are_options_and_operands)
{
    static const char *const cases[][2] = {
        {"info", "info"},
        {"mem?by=symbol%2Clevel&limit=3&format=json", "mem --by symbol,level --limit 3"},
        {"mem?histogram", "mem --histogram"},
        {"mem?histogram=true&&", "mem --histogram"},
        {"mem?histogram=0", "mem"},
        {"top?filter=level=RAM&filter=latency%3D300-", "top --filter level=RAM --filter latency=300-"},
        {"top?where=latency+>+200%0A--+slow", "top --where 'latency > 200'"},
        {"top?symbol=--help", "top --symbol=--help"},
        {"top?cgroup=/x", "top --cgroup /x"},
        {"annotate?function=count_hit", "annotate count_hit"},
        {"annotate?function=--db=other.db", "annotate --format json -- --db=other.db #"},
        {"layout?type=typeof(stats)", "layout 'typeof(stats)'"},
        {"diff?new=pebs-padded&old=pebs&weight=cost", "diff pebs pebs-padded --weight cost"},
        {"top?pid=1&pid=2", "top --pid 1 --pid 2"},
        {"top?limit=many", "top --limit many"},
        {"top?recording=none", "top -r none"},
    };
    import_examples();
    struct served server = serve("");
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_same(server, cases[i][0], formatted("%s --format json", cases[i][1]));
    assert_refused(get(server, "/api/top?histogram"), 400, "no parameter 'histogram'");
    assert_refused(get(server, "/api/top?help"), 400, "no parameter 'help'");
    assert_refused(get(server, "/api/top?exact=perhaps"), 400, "true or false");
    assert_refused(get(server, "/api/top?by="), 400, "not empty");
    assert_refused(get(server, "/api/top?symbol=a%00b"), 400, "NUL");
    assert_refused(get(server, "/api/top?%ff=1"), 400, "'\xef\xbf\xbd'");
    assert_refused(get(server, "/api/top?format=csv"), 400, "json");
    assert_refused(get(server, "/api/diff?new=pebs"), 400, "needs old");
    assert_refused(get(server, "/api/import"), 404, "no route");
    assert_refused(get(server, "/api/query"), 405, "POST");
    assert_refused(post(server, "/api/top", ""), 405, "GET");
    stop_serving(server);
}

TEST(notes_and_a_failed_gate_come_as_headers)
{
    import_examples();
    struct served server = serve("");
    assert_contains(get(server, "/api/top?limit=1").headers, "rows; --limit 0 shows all.\"]\r\n");
    struct answered gate = get(server, "/api/diff?weight=cost&fail-above=5");
    ck_assert_int_eq(gate.status, 200);
    assert_contains(gate.headers, "Perfdb-Failed: [\"");
    assert_text(gate.body, perfdb("diff", "--weight", "cost", "--fail-above", "5", "--format", "json").out);
    import("--name", "a\r\nX-Evil: \xc3\xa9", "--force", data_file("pebs.data"));
    assert_lacks(get(server, "/api/top").headers, "\nX-Evil");
    stop_serving(server);
}

TEST(the_body_of_a_query_is_read_as_a_file_of_sql)
{
    static const char *const texts[] = {"SELECT level, count(*) FROM mem_samples GROUP BY 1",
                                        "\xef\xbb\xbf-- a comment\r\nSELECT 'a&b=%20+' AS text;\r\n",
                                        "CREATE TEMP TABLE t AS SELECT 1 AS x; SELECT * FROM t"};
    import_examples();
    struct served server = serve("");
    for (size_t i = 0; i < LENGTH(texts); i++) {
        const char *answer = post(server, "/api/query?recording=ibs", texts[i]).body;
        assert_text(answer, must(perfdb("query", "-r", "ibs", "-f", "request", "--format", "json")));
    }
    assert_refused(post(server, "/api/query", "SELECT * FROM t"), 400, "no such table");
    assert_refused(post(server, "/api/query", ""), 400, "no SQL");
    stop_serving(server);
}

/* As objects, with their offsets as numbers. */
static json_t *rows_of(const json_t *result)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < json_array_size(json_object_get(result, "rows")); i++) {
        const json_t *values = json_array_get(json_object_get(result, "rows"), i);
        json_t *row = json_object();
        for (size_t k = 0; k < json_array_size(values); k++) {
            json_t *value = json_array_get(values, k);
            bool is_offset =
                json_is_string(value) &&
                same_text(json_string_value(json_array_get(json_object_get(result, "styles"), k)), "offset");
            json_object_set_new(row, json_string_value(json_array_get(json_object_get(result, "columns"), k)),
                                is_offset
                                    ? json_integer((json_int_t)strtoull(json_string_value(value), NULL, 16))
                                    : json_incref(value));
        }
        json_array_append_new(rows, row);
    }
    return rows;
}

/* Reports that share a scan, a filter or a session must not sway each other. */
TEST_EACH(a_batch_answers_as_its_commands_do_alone, 4)
{
    static const char *const reports[] = {"\"top\", \"options\": {\"by\": \"data_field\"",
                                          "\"top\", \"options\": {\"weight\": \"cost\"",
                                          "\"top\", \"options\": {\"inline\": true",
                                          "\"stacks\", \"options\": {\"min-share\": 0.1",
                                          "\"mem\", \"options\": {\"limit\": 3",
                                          "\"sharing\", \"options\": {\"per-verdict\": true",
                                          "\"annotate\", \"options\": {\"limit\": null",
                                          "\"branches\", \"options\": {\"recording\": \"lbr\""};
    static const char *const filters[] = {"",
                                          "",
                                          ", \"filter\": [\"latency=100-\"]",
                                          ", \"filter\": [\"latency=200-\"]",
                                          ", \"is\": \"data_field=\"",
                                          ", \"is\": [\"symbol=count_hit\"]",
                                          ", \"time\": \"0,1\"",
                                          ", \"time\": \"0,0.5\"",
                                          ", \"call-path\": \"start_thread\"",
                                          ", \"where\": \"sample_id % 2\"",
                                          ", \"where\": \"sample_id % 3\""};
    struct random random = {(uint64_t)_i};
    AUTO_TEXT batch = {0};
    text_add(&batch, "{\"lens\": {\"report\": \"top\", \"options\": {\"hide\": \"count_hit\"}}");
    for (int i = 0; i < 24; i++)
        text_format(&batch, ", \"%d\": {\"report\": %s%s}}", i,
                    reports[random_below(&random, LENGTH(reports))],
                    filters[random_below(&random, LENGTH(filters))]);
    text_add(&batch,
             ", \"sql\": {\"report\": \"query\", \"sql\": \"-- all\\nSELECT count(*) FROM samples\"}, "
             "\"info\": {\"report\": \"info\"}}");
    import_examples();
    struct served server = serve("");
    json_auto_t *answers = json_loads(post(server, "/api/batch", text_string(&batch)).body, 0, NULL);
    ck_assert_uint_eq(json_object_size(answers), 27);
    for (void *at = json_object_iter(answers); at; at = json_object_iter_next(answers, at)) {
        const json_t *answer = json_object_iter_value(at);
        const char *command = json_string_value(json_object_get(answer, "command"));
        struct outcome alone = shell("perfdb --format json %s", command + strlen("perfdb"));
        ck_assert_msg(!alone.status == !json_object_get(answer, "error"), "%s: %s", command, alone.err);
        json_auto_t *expected = json_loads(alone.status ? "[]" : alone.out, 0, NULL);
        json_auto_t *rows = rows_of(json_array_get(json_object_get(answer, "results"), 0));
        ck_assert_msg(json_equal(rows, expected), "%s differs", command);
    }
    stop_serving(server);
}

TEST(a_malformed_batch_is_refused_with_its_cause)
{
    static const char *const cases[][2] = {
        {"[", "no JSON object"},
        {"{\"a\": 1}", "a: it is malformed"},
        {"{\"a\": {\"report\": \"top\", \"option\": {}}}", "left unpacked: option"},
        {"{\"a\": {\"report\": \"export/json\"}}", "no report"},
        {"{\"a\": {\"report\": \"query\"}}", "needs \"sql\""},
        {"{\"a\": {\"report\": \"top\", \"options\": {\"by\": [[]]}}}", "by takes"},
        {"{\"a\": {\"report\": \"annotate\", \"options\": {\"source\": \"/\"}}}", "names a file"},
    };
    import(data_file("pebs.data"));
    struct served server = serve("");
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_refused(post(server, "/api/batch", cases[i][0]), 400, cases[i][1]);
    assert_text(post(server, "/api/batch", "{}").body, "{}\n");
    assert_contains(
        post(server, "/api/batch", "{\"a\": {\"report\": \"top\", \"options\": {\"limit\": 2.0}}}").body,
        "--limit 2\"");
    stop_serving(server);
}

TEST(answers_carry_the_notes_of_the_command_line_with_their_codes)
{
    import(data_file("pebs.data"));
    struct served server = serve("");
    const char *notes = must(shell("perfdb top -n 1 --notes json 2>&1 >/dev/null | paste -sd ,"));
    const char *array = formatted("[%.*s]", (int)strlen(notes) - 1, notes);
    assert_contains(get(server, "/api/top?limit=1").headers, formatted("Perfdb-Coded-Notes: %s\r\n", array));
    const char *batch =
        post(server, "/api/batch",
             "{\"a\": {\"report\": \"top\", \"options\": {\"limit\": 1}}, \"b\": {\"report\": \"branches\"},"
             "\"c\": {\"report\": \"top\", \"options\": {\"limit\": 2.5}}}")
            .body;
    assert_contains(batch, formatted("\"coded_notes\":%s", array));
    assert_contains(batch, "\"error_code\":\"does_not_apply\"");
    assert_contains(batch, "not '2.5'\",\"error_code\":\"wrong_usage\"");
    assert_contains(post(server, "/api/query", "SELEC").body, "\"error_code\":\"wrong_sql\"");
    stop_serving(server);
}
