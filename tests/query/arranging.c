/* The options by which a page asks about all the data: --order-by, --match, --search, --zoom and --at. */
#include "query/scenes.h"
#include "support/harness.h"

static const char *csv(const char *command)
{
    return must(shell("perfdb %s -q --format csv", command));
}

static const char *by_sql(const char *report, const char *query)
{
    return must(perfdb("query", "-q", "--format", "csv",
                       formatted("CREATE VIRTUAL TABLE temp.t USING report('%s'); %s", report, query)));
}

TEST_EACH(an_order_and_a_match_are_of_all_rows, 3)
{
    import_scene("a", SCENE_PEBS, (uint64_t)_i);
    assert_text(csv("mem --by symbol,tid --order-by p99 -n 7"),
                by_sql("mem --by symbol,tid", "SELECT * FROM t ORDER BY p99 DESC NULLS LAST, rowid LIMIT 7"));
    assert_text(csv("top --by symbol --match E_ --order-by samples --ascending -n 3"),
                by_sql("top --by symbol",
                       "SELECT * FROM t WHERE symbol GLOB '*[eE]_*' ORDER BY samples, rowid LIMIT 3"));
    const char *rows = sql("SELECT count(DISTINCT cpu) FROM samples");
    assert_contains(perfdb("top", "--by", "cpu", "--order-by", "cpu", "-n", "1").err,
                    formatted("1 of %s rows", rows));
    assert_text(csv("query 'SELECT 1 AS n UNION SELECT 2.5 UNION SELECT NULL' --order-by n -n 2"),
                "n\n2.5\n1\n");
}

TEST(a_wrong_order_is_refused)
{
    import(data_file("pebs.data"));
    assert_exit(perfdb("top", "--order-by", "size"), 2, "no column 'size'. The columns are symbol");
    assert_exit(perfdb("top", "--order-by", "size", "--format", "json"), 2, "no column 'size'");
    assert_exit(perfdb("top", "--ascending"), 2, "needs --order-by");
    assert_exit(perfdb("stacks", "--order-by", "total"), 2, "does not take --order-by");
    assert_exit(perfdb("sharing", "--verdict", "bad"), 2, "false_sharing, true_sharing");
}

TEST(a_search_and_a_zoom_keep_the_true_totals)
{
    import(data_file("pebs.data"), "--binaries", data_file(""));
    assert_text(csv("top --search E_LOOK --by symbol"), csv("top --frame table_lookup --by symbol"));
    const char *zoomed = csv("stacks --zoom start_thread --zoom worker_loop --zoom handle_request --zoom "
                             "table_lookup --min-share 10");
    assert_contains(zoomed, ",compare_keys,");
    assert_lacks(zoomed, "count_hit");
    assert_lacks(csv("stacks --min-share 10"), ",hash_key,");
    write_text("zoomed", zoomed);
    write_text("all", csv("stacks"));
    assert_text(shell("grep -vxFf all zoomed").out, "");
}

TEST(an_address_picks_the_function_that_holds_it)
{
    import(data_file("lbr.data"), "--binaries", data_file(""));
    const char *address =
        sql("SELECT printf('%%#x', dso_addr) FROM samples WHERE symbol = 'hash_key' LIMIT 1");
    assert_text(csv(formatted("annotate --at %s", address)), csv("annotate hash_key"));
    assert_exit(perfdb("annotate", "hash_key", "--at", "0x900000"), 1, "holds the address");
    static const char *const listings[] = {"edge", "block", "loop"};
    for (size_t i = 0; i < LENGTH(listings); i++)
        assert_text(by_sql(formatted("branches --addresses --by %s", listings[i]),
                           formatted("SELECT min(%s_addr = %s_offset) AS same FROM t", i ? "end" : "to",
                                     i ? "end" : "to")),
                    "same\n1\n");
}
