/* Values and recorded text in each format. */
#include <jansson.h>
#include <locale.h>
#include <wchar.h>

#include "support/harness.h"

#define AWKWARD "=a,\"b\"\n\033[2J'); --\xff"
#define REPAIRED "=a,\"b\"\n\033[2J'); --\xef\xbf\xbd"

static void import_awkward_text(void)
{
    struct gen *g = gen_open("perf.data", .hostname = AWKWARD, .cpu_desc = AWKWARD, .cmdline = AWKWARD,
                             .os_release = AWKWARD);
    gen_event(g, .name = AWKWARD);
    gen_comm(g, .pid = 7, .name = AWKWARD);
    gen_mmap(g, .pid = 7, .start = 0x1000, .length = 0x1000, .path = "/" AWKWARD);
    gen_sample(g, .pid = 7, .ip = 0x1000);
    gen_close(g);
    struct outcome outcome = perfdb("import", "--name", AWKWARD);
    must(outcome);
    assert_lacks(outcome.err, "\033");
}

TEST(recorded_text_is_stored_as_valid_text)
{
    import_awkward_text();
    assert_sql(
        "SELECT DISTINCT * FROM (SELECT comm FROM samples UNION ALL SELECT event FROM samples UNION ALL "
        "SELECT substr(dso, 2) "
        "FROM samples UNION ALL SELECT hostname FROM recordings UNION ALL SELECT name FROM recordings)",
        REPAIRED);
}

TEST(recorded_text_survives_json)
{
    import_awkward_text();
    const char *outputs[] = {
        must(perfdb("query", "--format", "json", "SELECT comm AS hostname FROM samples")),
        must(perfdb("info", "--format", "json"))};
    for (size_t i = 0; i < LENGTH(outputs); i++) {
        json_t *rows = json_loads(outputs[i], JSON_REJECT_DUPLICATES, NULL);
        assert_text(json_string_value(json_object_get(json_array_get(rows, 0), "hostname")), REPAIRED);
        json_decref(rows);
    }
}

TEST(recorded_text_survives_csv_and_is_no_formula)
{
    need_program("sqlite3");
    import_awkward_text();
    must(shell("perfdb query --format csv 'SELECT comm, dso, -1 AS n FROM samples' > out.csv; sqlite3 "
               "read.db '.import --csv out.csv t'"));
    assert_text(sql_in("read.db", "SELECT * FROM t"), "'" REPAIRED "|/" REPAIRED "|-1");
}

TEST(a_terminal_gets_no_recorded_control_character)
{
    static const char *const formats[] = {"table", "csv", "json"};
    import_awkward_text();
    setenv("NO_COLOR", "1", 1);
    for (size_t i = 0; i < LENGTH(formats); i++) {
        const char *command =
            formatted("perfdb info --format %1$s; perfdb query --format %1$s 'SELECT comm, dso FROM samples'",
                      formats[i]);
        const char *shown =
            must(run_with((struct launch){.terminal = true}, ARGUMENTS("sh", "-ec", command)));
        assert_contains(shown, "[2J");
        assert_lacks(shown, "\033");
    }
}

TEST(colour_is_for_terminals_only)
{
    import(data_file("pebs.data"));
    assert_contains(must(run_with((struct launch){.terminal = true}, ARGUMENTS("perfdb", "info"))), "\033[");
    assert_lacks(must(perfdb("info")), "\033");
}

TEST(addresses_are_hexadecimal_and_other_integers_exact)
{
    static const char query[] = "SELECT -1 ip, 16 addr, 16 cache_line, 16 data_src, 16 from_ip, 16 "
                                "phys_addr, 16 op_data3, 16 fetch_ctl, "
                                "NULL to_ip, 9007199254740993 time, 16 skip, 0.1 share, '' name";
    import(data_file("pebs.data"));
    assert_text(must(perfdb("query", "--format", "jsonl", query)),
                "{\"ip\":\"0xffffffffffffffff\",\"addr\":\"0x10\",\"cache_line\":\"0x10\",\"data_src\":"
                "\"0x10\",\"from_ip\":\"0x10\","
                "\"phys_addr\":\"0x10\",\"op_data3\":\"0x10\",\"fetch_ctl\":\"0x10\",\"to_ip\":null,\"time\":"
                "9007199254740993,"
                "\"skip\":16,\"share\":0.1,\"name\":\"\"}\n");
    assert_contains(
        must(perfdb("query", "--format", "csv", query)),
        "\n0xffffffffffffffff,0x10,0x10,0x10,0x10,0x10,0x10,0x10,,9007199254740993,16,0.1,\"\"\n");
}

TEST(json_is_one_array_however_many_rows_and_statements)
{
    static const char *const queries[] = {"SELECT 1 WHERE 0", "SELECT 1e999 a, x'00ff' a",
                                          "SELECT 1; SELECT 1 WHERE 0; SELECT 2"};
    import(data_file("pebs.data"));
    for (size_t i = 0; i < LENGTH(queries); i++) {
        json_t *rows =
            json_loads(must(perfdb("query", "--format", "json", queries[i])), JSON_REJECT_DUPLICATES, NULL);
        ck_assert(json_is_array(rows) && json_array_size(rows) == i);
        json_decref(rows);
    }
}

static int width_of(const char *line)
{
    wchar_t wide[1000];
    ck_assert(setlocale(LC_CTYPE, "C.UTF-8") && mbstowcs(wide, line, LENGTH(wide)) < LENGTH(wide));
    return wcswidth(wide, LENGTH(wide));
}

TEST(a_table_aligns_wide_characters_and_fits_the_terminal)
{
    static const char query[] =
        "SELECT '\xe6\x97\xa5\xe6\x9c\xac' AS name, 1 AS n UNION ALL SELECT printf('%.300c', 'x'), 22222";
    import(data_file("pebs.data"));
    setenv("NO_COLOR", "1", 1);
    char *rest =
        keep(xstrdup(must(run_with((struct launch){.terminal = true}, ARGUMENTS("perfdb", "query", query)))));
    int width = width_of(strtok_r(rest, "\r\n", &rest));
    ck_assert_int_le(width, 120);
    assert_contains(rest, "22222");
    for (const char *line; (line = strtok_r(rest, "\r\n", &rest));)
        ck_assert_int_eq(width_of(line), width);
}
