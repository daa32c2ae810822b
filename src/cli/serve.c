/* `serve`: its options, and a route for each command that only reads. */
#include <signal.h>

#include "base/file.h"
#include "base/parse.h"
#include "cli/commands.h"
#include "cli/serve_worker.h"
#include "query/reports/annotate/source_files.h"
#include "server/server.h"
#include "server/token.h"

struct options {
    uint64_t port, seconds, mib;
    const char *listen, *source;
    struct strings allowed_hosts;
};

static const struct option_info options[] = {
    {"port", "N", INTO(struct options, port), "listen on this port (default: 8742; 0: a free one)",
     .most = UINT16_MAX},
    {"listen", "ADDRESS", INTO(struct options, listen), "listen on this address (default: 127.0.0.1)"},
    {"allow-host", "NAME", INTO(struct options, allowed_hosts),
     "also answer to this name, as behind a proxy (repeatable)"},
    {"time-limit", "SECONDS", INTO(struct options, seconds), "stop a request after this long (default: 30)",
     .least = 1, .most = 86400},
    {"memory-limit", "MIB", INTO(struct options, mib), "stop a request that takes more (default: 1024)",
     .least = 64, .most = 1 << 24},
    SOURCE_OPTION(struct options)};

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

static void add_route(struct routes *routes, struct command command, const struct option_list *all)
{
    const struct manual *manual = command.manual;
    struct route route = {manual->is_export ? "export" : NULL, manual->name, manual->summary, manual->details,
                          !command.format ? "application/json" : command.format->media_type ?: "text/plain; charset=utf-8",
                          .takes_body = command.report->runs_sql};
    for (size_t i = 0; i < LENGTH(operands); i++)
        if (strstr(manual->operands, operands[i].word))
            vec_push(&route.parameters, operands[i].parameter);
    AUTO_VEC struct option_list taken = {0};
    list_options(manual, &taken);
    vec_each (option, &taken)
        if (!(*option)->names_file && !has_word("format notes help version", (*option)->name))
            vec_push(&route.parameters, (struct parameter){(*option)->name, (*option)->help,
                                                           !(*option)->value         ? PARAMETER_FLAG
                                                           : option_repeats(*option) ? PARAMETER_LIST
                                                                                     : PARAMETER_TEXT});
    vec_each (option, all)
        if ((*option)->names_file)
            vec_push(&route.parameters, (struct parameter){(*option)->name, NULL, PARAMETER_OF_FILE});
    vec_push(routes, route);
}

static void add_routes(struct routes *routes)
{
    AUTO_VEC struct option_list all = {0};
    list_all_options(&all);
    struct command command;
    for (size_t i = 0; (command = command_at(i)).manual; i++)
        if (command.report && !(command.format && command.format->is_folder))
            add_route(routes, command, &all);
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
    monitor_tell(monitor, NOTE("serving"), "Serving %s. Open the URL in a browser; Ctrl-C stops.",
                 invocation->arguments.general.database);
    if (!server->listener.is_loopback)
        monitor_tell(monitor, WARNING("unencrypted"),
                     "other machines can connect, and the token and the answers travel unencrypted. "
                     "An SSH tunnel to the default address is safer.");
    return NULL;
}

struct error *run_serve(struct invocation *invocation)
{
    const struct options *asked = invocation->options;
    struct served_files files = {invocation->arguments.general.database, asked->source};
    struct server server = {.jobs = {serve_task, &files, .seconds = asked->seconds, .mib = asked->mib},
                            .allowed_hosts = asked->allowed_hosts};
    AUTO_TEXT token = {0};
    TRY(token_choose(getenv("PERFDB_TOKEN"), &token));
    server.token = text_string(&token);
    TRY(check_source_folder(files.source));
    TRY(try_database(files.database, &invocation->console.monitor)); /* which also migrates it */
    TRY(listener_open(&server.listener, asked->listen, (uint16_t)asked->port));
    signal(SIGCHLD, SIG_DFL); /* or else a worker's id could be reused before we are done with it */
    AUTO_CLOSE int stop = watch_stop_signals();
    TRY(announce(&server, invocation));
    add_routes(&server.routes);
    struct error *error = server_run(&server, stop);
    routes_free(&server.routes);
    return error;
}

const struct manual serve_manual = {
    "serve",
    "",
    "Explore the recordings in a browser, and answer dashboards",
    "",
    "It prints the URL of its page. GET /api/REPORT?option=value answers as `perfdb REPORT --format json` "
    "does, GET "
    "/api/export/FORMAT as `perfdb export`, and POST /api/query runs the SQL in its body; /openapi.json has "
    "the rest. "
    "Each needs the header `Authorization: Bearer TOKEN`. The token is PERFDB_TOKEN, or else random, and is "
    "in the "
    "URL. Imports and removals may go on meanwhile.\n\n"
    "Examples:\n"
    "  perfdb serve\n"
    "  perfdb serve --port 0 --source ~/src/server\n",
    .options =
        OPTIONS(options, struct options, .port = 8742, .seconds = 30, .mib = 1024, .listen = "127.0.0.1")};
