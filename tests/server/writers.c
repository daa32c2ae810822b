/* Imports and removals beside a server. */
#include <sqlite3.h>

#include "serving.h"

TEST(it_sees_imports_and_removals_and_holds_nothing_while_idle)
{
    import("--name", "first", data_file("pebs.data"));
    struct served server = serve("");
    assert_contains(get(server, "/api/top").headers, "Recording first");
    assert_lacks(must(shell("ls -l /proc/%d/fd", server.pid)), "perf.db");
    import("--name", "second", data_file("ibs.data"));
    assert_text(get(server, "/api/top").body, must(perfdb("top", "-r", "second", "--format", "json")));
    must(perfdb("remove", "second"));
    assert_lacks(get(server, "/api/info").body, "\"second\"");
    must(run("rm", "perf.db"));
    assert_refused(get(server, "/api/info"), 503, "no such database");
    import("--name", "third", data_file("lbr.data"));
    assert_contains(get(server, "/api/info").body, "third");
    stop_serving(server);
}

TEST(a_request_that_waits_too_long_for_a_writer_says_so)
{
    import(data_file("pebs.data"));
    struct served server = serve("--time-limit 3");
    sqlite3 *writer;
    sqlite3_open("perf.db", &writer);
    ck_assert_int_eq(sqlite3_exec(writer, "BEGIN EXCLUSIVE", NULL, NULL, NULL), SQLITE_OK);
    assert_refused(get(server, "/api/top"), 504, "waited for an import");
    sqlite3_close(writer);
    stop_serving(server);
}

TEST(it_serves_a_database_of_the_first_format)
{
    must(shell("xz -dc '%s' >old.db", data_file("format-1.db.xz")));
    struct served server = serve("-d old.db");
    const char *answer = get(server, "/api/info").body;
    assert_text(answer, must(perfdb("info", "-d", "old.db", "--format", "json")));
    stop_serving(server);
}
