/* `serve`: its options, and a route for each command that only reads. */
#include <signal.h>

#include "base/file.h"
#include "base/parse.h"
#include "cli/commands.h"
#include "cli/serve_worker.h"
#include "query/source_files.h"
#include "server/server.h"
#include "server/token.h"

enum { DEFAULT_PORT = 8742, DEFAULT_SECONDS = 30, DEFAULT_MIB = 1024 };
enum { MOST_SECONDS = 86400, LEAST_MIB = 64, MOST_MIB = 1 << 24 };

/* By the word in a usage line. SYMBOL goes by another name, since `symbol` is a filter. */
static const struct {
    const char *word;
    struct parameter parameter;
} operands[] = {
    {"TYPE", {"type", "the operand TYPE", PARAMETER_OPERAND}},
    {"SYMBOL", {"function", "the operand SYMBOL", PARAMETER_OPERAND}},
    {"OLD", {"old", "the operand OLD", PARAMETER_OPERAND}},
    {"NEW", {"new", "the operand NEW", PARAMETER_OPERAND}},
};

static void add_route(struct routes *routes, struct route route, const struct manual *manual,
                      const char *options)
{
    static const enum parameter_kind kinds[] = {
        [OPTION_FLAG] = PARAMETER_FLAG, [OPTION_TEXT] = PARAMETER_TEXT, [OPTION_LIST] = PARAMETER_LIST};
    route.name = manual->name;
    route.summary = manual->summary;
    route.details = manual->details;
    for (size_t i = 0; i < LENGTH(operands); i++)
        if (strstr(manual->operands, operands[i].word))
            vec_push(&route.parameters, operands[i].parameter);
    for (size_t i = 0; option_at(i); i++) {
        const struct option_info *option = option_at(i);
        /* The PATH of --cgroup is only compared with what was recorded. */
        bool names_file =
            option->value && has_word("FILE DIR PATH", option->value) && !same_text(option->group, "filters");
        if (names_file || (option_applies(option, options) && !has_word("format help version", option->name)))
            vec_push(&route.parameters,
                     (struct parameter){option->name, option->help,
                                        names_file ? PARAMETER_OF_FILE : kinds[option->kind]});
    }
    vec_push(routes, route);
}

static void add_routes(struct routes *routes)
{
    struct route of_rows = {.media_type = "application/json"};
    add_route(routes, of_rows, &info_command.manual, info_command.manual.options);
    for (size_t i = 0; report_at(i); i++)
        add_route(routes, of_rows, &report_at(i)->manual, report_at(i)->manual.options);
    of_rows.takes_body = true;
    add_route(routes, of_rows, &query_command.manual, query_command.manual.options);
    for (size_t i = 0; export_at(i); i++) {
        const struct export_format *format = export_at(i);
        AUTO_FREE char *options = options_of_export(format);
        const char *type = format->media_type ? format->media_type : "text/plain; charset=utf-8";
        if (format->write_file)
            add_route(routes, (struct route){"export", .media_type = type}, &format->manual, options);
    }
}

static struct error *read_number(const char *option, const char *given, uint64_t least, uint64_t most,
                                 uint64_t *number)
{
    return !given || (parse_unsigned(span_of(given), number) && *number >= least && *number <= most)
               ? NULL
               : usage_error("--%s takes a whole number from %llu to %llu, and not '%s'", option,
                             (unsigned long long)least, (unsigned long long)most, given);
}

static struct error *announce(const struct server *server, const struct invocation *invocation)
{
    const struct monitor *monitor = &invocation->console.monitor;
    AUTO_TEXT url = {0};
    AUTO_OUTPUT output = {0};
    text_format(&url, "http://%s/#token=", server->listener.authority);
    token_add_to_url(&url, server->token);
    TRY(output_open(&output, NULL, NULL));
    output_format(&output, "%s\n", text_string(&url));
    TRY(output_finish(&output, NULL));
    monitor_notice(monitor, "Serving %s. Open the URL in a browser; Ctrl-C stops.",
                   invocation->arguments.database);
    if (!server->listener.is_loopback)
        monitor_warning(monitor,
                        "other machines can connect, and the token and the answers travel unencrypted. "
                        "An SSH tunnel to the default address is safer.");
    return NULL;
}

static struct error *run_serve(struct invocation *invocation)
{
    const struct arguments *arguments = &invocation->arguments;
    struct server server = {.jobs = {serve_task, invocation, .seconds = DEFAULT_SECONDS, .mib = DEFAULT_MIB},
                            .allowed_hosts = arguments->allowed_hosts};
    uint64_t port = DEFAULT_PORT;
    AUTO_TEXT token = {0};
    TRY(read_number("port", arguments->port, 0, UINT16_MAX, &port));
    TRY(read_number("time-limit", arguments->time_limit, 1, MOST_SECONDS, &server.jobs.seconds));
    TRY(read_number("memory-limit", arguments->memory_limit, LEAST_MIB, MOST_MIB, &server.jobs.mib));
    TRY(token_choose(getenv("PERFDB_TOKEN"), &token));
    server.token = text_string(&token);
    TRY(check_source_folder(&arguments->request));
    TRY(try_database(arguments->database, &invocation->console.monitor)); /* which also migrates it */
    TRY(listener_open(&server.listener, arguments->listen ? arguments->listen : "127.0.0.1", (uint16_t)port));
    signal(SIGCHLD, SIG_DFL); /* or else a worker's id could be reused before we are done with it */
    AUTO_CLOSE int stop = watch_stop_signals();
    TRY(announce(&server, invocation));
    add_routes(&server.routes);
    struct error *error = server_run(&server, stop);
    routes_free(&server.routes);
    return error;
}

const struct command serve_command = {
    {"serve", "", "Explore the recordings in a browser, and answer dashboards", "server source",
     "It prints the URL of its page. GET /api/REPORT?option=value answers as `perfdb REPORT --format json` "
     "does, GET "
     "/api/export/FORMAT as `perfdb export`, and POST /api/query runs the SQL in its body; /openapi.json has "
     "the rest. "
     "Each needs the header `Authorization: Bearer TOKEN`. The token is PERFDB_TOKEN, or else random, and is "
     "in the "
     "URL. Imports and removals may go on meanwhile.\n\n"
     "Examples:\n"
     "  perfdb serve\n"
     "  perfdb serve --port 0 --source ~/src/server\n"},
    0,
    0,
    run_serve};
