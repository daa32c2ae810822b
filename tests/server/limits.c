/* A request's size, time and memory, and clients that leave. */
#include <signal.h>

#include "faults/bad_luck.h"
#include "server/server.h"
#include "serving.h"

static void assert_still_answers(struct served server)
{
    assert_text(post(server, "/api/query", "SELECT 1 AS one").body, "[\n{\"one\":1}\n]\n");
    await_workers(server, 0);
    stop_serving(server);
}

/* Each asks for an endless query. Returns their process ids. */
static const char *start_clients(struct served server, int count)
{
    return must(shell("for i in $(seq %d); do curl -s --noproxy '*' " WITH_TOKEN "-d '" ENDLESS_SQL
                      "' %s/api/query </dev/null >client-$i 2>&1 & printf '%%s ' $!; done",
                      count, server.base));
}

TEST(too_large_a_request_is_refused)
{
    import(data_file("pebs.data"));
    struct served server = serve("");
    ck_assert_int_eq(post(server, "/api/query", formatted("%-*s", MOST_BODY_BYTES, "SELECT 1")).status, 200);
    assert_refused(post(server, "/api/query", formatted("%-*s", MOST_BODY_BYTES + 1, "SELECT 1")), 413,
                   "1 MiB");
    assert_refused(fetch(server, WITH_TOKEN "-H Expect: --data-binary @request", "/api/query"), 413, "1 MiB");
    assert_refused(
        fetch(server, WITH_TOKEN "-H 'Transfer-Encoding: chunked' --data-binary @request", "/api/query"), 413,
        "1 MiB");
    assert_refused(fetch(server, WITH_TOKEN "-H 'Content-Length: 9000000000' -d x", "/api/query"), 413,
                   "1 MiB");
    assert_refused(get(server, formatted("/api/top?symbol=%0*d", MOST_QUERY_BYTES, 0)), 414, "64 KiB");
    assert_still_answers(server);
}

TEST(a_request_is_stopped_at_the_time_limit)
{
    import(data_file("pebs.data"));
    struct served server = serve("--time-limit 1");
    assert_refused(post(server, "/api/query", ENDLESS_SQL), 504, "time limit of 1 s");
    assert_refused(
        post(server, "/api/query", "SELECT count(*) FROM samples a, samples b, mem_samples c, samples d"),
        504, "time limit");
    assert_refused(post(server, "/api/query",
                        "CREATE VIRTUAL TABLE temp.t USING report('top --where \"0 IN (" ENDLESS_SQL ")\"')"),
                   504, "time limit");
    assert_refused(
        post(server, "/api/query", "CREATE VIRTUAL TABLE temp.t USING report('annotate main --source /')"),
        400, "names a file");
    ck_assert_uint_eq(workers_of(server), 0);
    stop_serving(server);
}

TEST(a_request_is_stopped_at_the_memory_limit)
{
    need_plain_memory();
    import(data_file("pebs.data"));
    struct served server = serve("--memory-limit 64");
    assert_refused(post(server, "/api/query", "SELECT length(randomblob(100000000))"), 422,
                   "memory limit of 64 MiB");
    /* Here it is our own allocation that fails: a batch's answer is held until it is whole. */
    assert_refused(
        post(server, "/api/batch",
             "{\"a\": {\"report\": \"query\", \"sql\": \"SELECT zeroblob(100000) FROM samples\"}}"),
        422, "memory limit");
    assert_still_answers(server);
}

TEST(an_endless_answer_is_cut_off)
{
    import(data_file("pebs.data"));
    struct served server = serve("--time-limit 600");
    assert_refused(post(server, "/api/query",
                        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT printf('%.*c', "
                        "100000, 'x') FROM n"),
                   422, "size limit of 256 MiB");
    assert_still_answers(server);
}

TEST(queries_wait_their_turn_and_stop_when_their_clients_leave)
{
    import(data_file("pebs.data"));
    struct served server = serve("--time-limit 600");
    const char *clients = start_clients(server, MOST_RUNNING_JOBS + 2);
    await_workers(server, MOST_RUNNING_JOBS);
    ck_assert_int_eq(fetch(server, "", "/").status, 200);
    must(shell("kill %s", clients));
    await_workers(server, 0);
    assert_still_answers(server);
}

TEST(a_killed_worker_fails_only_its_request)
{
    import(data_file("pebs.data"));
    struct served server = serve("--time-limit 600");
    start_clients(server, 1);
    await_workers(server, 1);
    must(shell("kill -KILL $({ grep -ls '^PPid:.%d$' /proc/[0-9]*/status || true; } | cut -d/ -f3); "
               "until grep -q crashed client-1; do sleep 0.01; done",
               server.pid));
    assert_still_answers(server);
}

/* Otherwise it would keep its lock, and `remove` would wait for ever. */
TEST_EACH(a_query_ends_with_the_server, 2)
{
    import(data_file("pebs.data"));
    struct served server = serve("--time-limit 600");
    start_clients(server, 1);
    await_workers(server, 1);
    if (_i)
        kill(server.pid, SIGKILL);
    else
        stop_serving(server);
    must(run("timeout", "60", "perfdb", "remove", "1"));
}

static const char *const slow_clients[][2] = {{"senders", "200\n"},
                                              {"readers", "200\n200\n503\n503\n200\n200\n"},
                                              {"half-closed", "HTTP/1.1 200 True\n"}};

TEST_EACH(no_client_shuts_another_out_or_goes_without_its_answer, LENGTH(slow_clients))
{
    if (same_text(slow_clients[_i][0], "readers"))
        need_plain_memory();
    import(data_file("pebs.data"));
    struct served server = serve("--memory-limit 64");
    assert_text(must(run("python3", source_file("tests/server/slow_clients.py"), server.base, TOKEN,
                         slow_clients[_i][0])),
                slow_clients[_i][1]);
    stop_serving(server);
}
