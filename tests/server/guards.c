/* Who may ask, and what no request may do. */
#include <unistd.h>

#include "serving.h"

TEST(it_listens_on_loopback_with_a_token_of_its_own)
{
    import(data_file("pebs.data"));
    struct served first = serve_with("PERFDB_TOKEN=", "");
    assert_contains(first.url, "http://127.0.0.1:");
    assert_contains(read_file("/proc/net/tcp", NULL),
                    formatted("0100007F:%04lX", strtol(strrchr(first.base, ':') + 1, NULL, 10)));
    const char *token = formatted("%.32s", strstr(first.url, "#token=") + strlen("#token="));
    ck_assert_uint_eq(strspn(token, "0123456789abcdef"), 32);
    ck_assert_int_eq(fetch(first, formatted("-H 'authorization: bearer %s'", token), "/api/info").status,
                     200);
    assert_exit(perfdb("serve", "--port", strrchr(first.base, ':') + 1), 1, "Choose another with --port");
    stop_serving(first);
    struct served second = serve_with("env -u PERFDB_TOKEN", "");
    assert_lacks(second.url, token);
    stop_serving(second);
}

TEST(a_token_from_a_file_loses_its_line_end)
{
    import(data_file("pebs.data"));
    struct served server = serve_with("PERFDB_TOKEN=$'a+b/c=\\r\\n'", "");
    assert_contains(server.url, "#token=a%2Bb%2Fc%3D\n");
    ck_assert_int_eq(fetch(server, "-H 'Authorization: Bearer a+b/c='", "/api/info").status, 200);
    stop_serving(server);
}

TEST(it_does_not_start_with_wrong_settings)
{
    assert_exit(perfdb("serve", "--port", "0"), 1, "no such database");
    import(data_file("pebs.data"));
    assert_exit(perfdb("serve", "--port", "65536"), 2, "--port takes");
    assert_exit(perfdb("serve", "--time-limit", "0"), 2, "--time-limit takes");
    assert_exit(perfdb("serve", "--listen", "127.0.0.1:80"), 2, "without a port");
    assert_exit(perfdb("serve", "--source", "nowhere"), 1, "no such folder");
    assert_exit(shell("PERFDB_TOKEN=caf\xc3\xa9 perfdb serve --port 0"), 2, "ASCII");
}

TEST(every_api_request_needs_the_token)
{
    static const char *const headers[] = {
        "", "Bearer", "Bearer sesam", "Bearer sesamesesame", ("Basic " TOKEN), TOKEN};
    import(data_file("pebs.data"));
    struct served server = serve("");
    for (size_t i = 0; i < LENGTH(headers); i++)
        assert_refused(fetch(server, formatted("-H 'Authorization: %s'", headers[i]), "/api/info"), 401,
                       "token");
    assert_refused(fetch(server, "", "/api/info?token=" TOKEN), 401, "token");
    assert_refused(fetch(server, "", "/%61pi/nothing"), 401, "token");
    assert_refused(fetch(server, "-d 'SELECT 1'", "/api/query"), 401, "token");
    assert_refused(fetch(server, "-d {}", "/api/batch"), 401, "token");
    struct answered page = fetch(server, "", "/");
    ck_assert_int_eq(page.status, 200);
    assert_lacks(page.body, TOKEN);
    assert_contains(page.headers, "default-src 'none'; script-src 'self'");
    assert_lacks(page.headers, "unsafe");
    assert_contains(get(server, "/api/export/html").headers, "; sandbox");
    stop_serving(server);
}

TEST(only_its_own_names_pass_as_the_host)
{
    static const char *const good[] = {"localhost", "LOCALHOST:1", "127.0.0.1:80", "[::1]:80",
                                       "proxy.test:443"};
    static const char *const bad[] = {"",
                                      "other.test",
                                      "localhost.other.test",
                                      "127.0.0.1.other.test",
                                      "localhost:1@other.test",
                                      "[::1].other.test",
                                      "192.0.2.1"};
    import(data_file("pebs.data"));
    struct served server = serve("--allow-host proxy.test");
    for (size_t i = 0; i < LENGTH(good); i++)
        ck_assert_int_eq(fetch(server, formatted(WITH_TOKEN "-H 'Host: %s'", good[i]), "/api/info").status,
                         200);
    for (size_t i = 0; i < LENGTH(bad); i++)
        assert_refused(
            fetch(server, formatted(WITH_TOKEN "-H 'Host: %s'", bad[i]), i % 2 ? "/" : "/api/info"), 403,
            "Host");
    stop_serving(server);
}

TEST(no_request_names_a_file)
{
    static const char *const options[] = {"db",       "output",   "file",    "source",     "symfs",
                                          "binaries", "kallsyms", "vmlinux", "allocations"};
    import(data_file("pebs.data"));
    struct served server = serve("");
    for (size_t i = 0; i < LENGTH(options); i++) {
        assert_refused(get(server, formatted("/api/export/html?%s=made", options[i])), 400, "names a file");
        assert_refused(post(server, formatted("/api/query?%s=made", options[i]), "SELECT 1"), 400,
                       "names a file");
    }
    assert_refused(get(server, "/api/export/json?o=made"), 400, "no parameter");
    assert_refused(get(server, "/api/export/json?output%3Dmade"), 400, "no parameter");
    assert_refused(get(server, "/api/export/parquet"), 400, "folder");
    assert_refused(get(server, "/perf.db"), 404, "no route");
    assert_refused(get(server, "/../perf.db"), 404, "no route");
    ck_assert_int_ne(access("made", F_OK), 0);
    stop_serving(server);
}

TEST(sql_reads_and_writes_no_file)
{
    static const char *const statements[] = {
        "ATTACH 'made' AS other",
        "VACUUM INTO 'made'",
        "SELECT writefile('made', 'x')",
        "SELECT readfile('perf.db')",
        "SELECT load_extension('./made')",
        "SELECT fts3_tokenizer('simple', x'0000000000000000')",
        "PRAGMA temp_store_directory = '.'",
        "PRAGMA journal_mode = WAL",
        "PRAGMA query_only = OFF; DELETE FROM _samples",
    };
    import(data_file("pebs.data"));
    const char *before = must(run("cksum", "perf.db"));
    struct served server = serve("");
    for (size_t i = 0; i < LENGTH(statements); i++) {
        int status = post(server, "/api/query", statements[i]).status;
        ck_assert_msg(status == 400 || status == 422, "%s: %d", statements[i], status);
    }
    assert_refused(get(server, "/api/top?where=1);ATTACH+%27made%27+AS+x;SELECT+(1"), 400, "one condition");
    ck_assert_int_ne(access("made", F_OK), 0);
    assert_text(must(run("cksum", "perf.db")), before);
    stop_serving(server);
}
