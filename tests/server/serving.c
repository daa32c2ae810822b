#include "serving.h"

#include <jansson.h>
#include <signal.h>
#include <unistd.h>

enum { PATIENCE_STEPS = 6000, STEP_MICROSECONDS = 10000 };

static const char *await_line(const char *path)
{
    for (int step = 0; step < PATIENCE_STEPS; step++) {
        if (access(path, R_OK) == 0 && strchr(read_file(path, NULL), '\n'))
            return read_file(path, NULL);
        usleep(STEP_MICROSECONDS);
    }
    ck_abort_msg("%s got no line: %s", path, read_file("server.err", NULL));
}

struct served serve_with(const char *setting, const char *options)
{
    need_program("curl");
    must(shell(
        "rm -f server.*; (%s perfdb serve --port 0 %s >server.url & echo $! >server.pid; set +e; wait $!; "
        "echo $? >server.status) </dev/null >/dev/null 2>server.err &",
        setting, options));
    const char *url = await_line("server.url");
    return (struct served){url, formatted("%.*s", (int)(strstr(url, "/#") - url), url),
                           (int)strtol(await_line("server.pid"), NULL, 10)};
}

void stop_serving(struct served server)
{
    kill(server.pid, SIGTERM);
    const char *status = await_line("server.status");
    assert_lacks(read_file("server.err", NULL), "Sanitizer");
    assert_text(status, "0\n");
}

size_t workers_of(struct served server)
{
    return (size_t)strtol(
        must(shell("{ grep -ls '^PPid:.%d$' /proc/[0-9]*/status || true; } | wc -l", server.pid)), NULL, 10);
}

void await_workers(struct served server, size_t count)
{
    for (int step = 0; step < PATIENCE_STEPS / 10 && workers_of(server) != count; step++)
        usleep(STEP_MICROSECONDS);
    ck_assert_uint_eq(workers_of(server), count);
}

struct answered fetch(struct served server, const char *options, const char *path)
{
    struct answered answer = {0};
    write_text("body", "");
    answer.status = (int)strtol(
        must(shell("curl -sSg --noproxy '*' --path-as-is -D headers -o body -w '%%{http_code}' %s '%s%s'",
                   options, server.base, path)),
        NULL, 10);
    answer.headers = read_file("headers", NULL);
    answer.body = read_file("body", &answer.size);
    return answer;
}

struct answered post(struct served server, const char *path, const char *body)
{
    write_text("request", body);
    return fetch(server, WITH_TOKEN "--data-binary @request", path);
}

void assert_refused(struct answered answer, int status, const char *part)
{
    ck_assert_msg(answer.status == status, "%d, and not %d: %.300s", answer.status, status, answer.body);
    json_auto_t *json = json_loads(answer.body, 0, NULL);
    const char *message = json_string_value(json_object_get(json, "error"));
    ck_assert_msg(message, "no error in %.300s", answer.body);
    assert_contains(message, part);
}
