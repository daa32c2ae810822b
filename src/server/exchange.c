#include "server/exchange.h"

#include "base/parse.h"
#include "server/batch.h"
#include "server/clients.h"
#include "server/replies.h"
#include "server/server.h"
#include "server/token.h"

#define API "/api/"

extern const char live_html[], live_script[], live_style[];

/* A client that is still sending may miss a refusal, so this much of too large a body is read and dropped. */
enum { MOST_DRAINED_BYTES = 64 * MOST_BODY_BYTES };

struct exchange {
    struct job job;
    bool is_added, is_trusted;
    size_t received, query_bytes;
    struct error *error; /* of its parameters */
};

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static bool is_reading(const char *method)
{
    return has_word("GET HEAD", method);
}

static enum MHD_Result send_file(const struct server *server, struct MHD_Connection *connection,
                                 const char *path, const char *method)
{
    const char *const files[][3] = {{"/", "text/html; charset=utf-8", live_html},
                                    {"/live.js", "text/javascript; charset=utf-8", live_script},
                                    {"/page.css", "text/css; charset=utf-8", live_style},
                                    {"/openapi.json", JSON_TYPE, server->description},
                                    {API "openapi.json", JSON_TYPE, server->description}};
    for (size_t i = 0; i < LENGTH(files); i++)
        if (strcmp(path, files[i][0]) == 0)
            return is_reading(method) ? reply_with_file(connection, files[i][1], files[i][2])
                                      : refuse_method(connection, "GET, HEAD");
    if (same_text(path, API "export/parquet"))
        return reply_with_error(
            connection, MHD_HTTP_BAD_REQUEST,
            "parquet writes a folder, which no request may do. Use `perfdb export parquet`");
    return reply_with_error(connection, MHD_HTTP_NOT_FOUND, "there is no route %s. /openapi.json lists them",
                            path);
}

static enum MHD_Result take_parameter(void *context, enum MHD_ValueKind kind, const char *name,
                                      size_t name_size, const char *value, size_t value_size)
{
    (void)kind;
    struct exchange *exchange = context;
    exchange->query_bytes += name_size + value_size + strlen("&=");
    if (!exchange->error)
        exchange->error = call_add(exchange->job.task.calls.items, (struct span){name, name_size},
                                   (struct span){value, value_size});
    return MHD_YES;
}

/* `route` is NULL for a batch. */
static enum MHD_Result start_job(struct server *server, struct MHD_Connection *connection,
                                 const struct route *route, struct exchange *exchange)
{
    struct job *job = &exchange->job;
    if (route) {
        vec_push(&job->task.calls, (struct call){.route = route});
        MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, take_parameter, exchange);
        if (!exchange->error)
            exchange->error = call_finish(
                job->task.calls.items, (struct span){text_string(&job->task.input), job->task.input.count});
    } else {
        exchange->error =
            MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, NULL, NULL) > 0
                ? usage_error("a batch has no parameters. Give each report its options in the body")
                : read_batch(&server->routes, &job->task);
    }
    if (exchange->query_bytes > MOST_QUERY_BYTES)
        return reply_with_error(connection, MHD_HTTP_URI_TOO_LONG,
                                "the parameters pass the size limit of %d KiB. Send them to " API "batch",
                                MOST_QUERY_BYTES >> 10);
    if (exchange->error)
        return reply_with_error(connection, MHD_HTTP_BAD_REQUEST, "%s", exchange->error->message);
    job->owner = connection;
    job->client = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    if (!jobs_add(&server->jobs, job))
        return reply_with_error(connection, MHD_HTTP_SERVICE_UNAVAILABLE,
                                "the server is at its limit of %d requests. Try again later", MOST_JOBS);
    exchange->is_added = true;
    client_set_served(connection, true);
    MHD_suspend_connection(connection);
    return MHD_YES;
}

static enum MHD_Result respond(struct server *server, struct MHD_Connection *connection, const char *path,
                               const char *method, struct exchange *exchange)
{
    const char *host = header(connection, "Host");
    if (!host || !listener_answers_to(&server->listener, server->allowed_hosts, host))
        return reply_with_error(
            connection, MHD_HTTP_FORBIDDEN,
            "the server does not answer to the Host '%s'. Use the URL that it printed, or start "
            "it with --allow-host",
            host ? host : "");
    bool is_api = starts_with(path, API);
    if (is_api && !exchange->is_trusted)
        return reply_with_error(
            connection, MHD_HTTP_UNAUTHORIZED,
            "the token is missing or wrong. Send `Authorization: Bearer TOKEN`, with the one in "
            "the URL that `perfdb serve` printed");
    if (exchange->received > MOST_BODY_BYTES)
        return reply_with_error(connection, 413,
                                "the body passes the size limit of %d MiB. Use the command line",
                                MOST_BODY_BYTES >> 20);
    const struct route *route = is_api ? find_route(&server->routes, path + strlen(API)) : NULL;
    if (!route && strcmp(path, API "batch") != 0)
        return send_file(server, connection, path, method);
    bool takes_body = !route || route->takes_body;
    if (takes_body ? strcmp(method, "POST") != 0 : !is_reading(method))
        return refuse_method(connection, takes_body ? "POST" : "GET, HEAD");
    return start_job(server, connection, route, exchange);
}

/* Whether the body is known to be too large, and need not be waited for. */
static bool is_refused_unread(struct MHD_Connection *connection, struct exchange *exchange)
{
    const char *length = header(connection, "Content-Length");
    uint64_t bytes = 0;
    if (!length || !parse_unsigned(span_of(length), &bytes) ||
        bytes <= (header(connection, "Expect") ? MOST_BODY_BYTES : MOST_DRAINED_BYTES))
        return false;
    exchange->received = SIZE_MAX;
    return true;
}

/* NOLINTNEXTLINE(readability-function-size): libmicrohttpd sets the parameters */
enum MHD_Result exchange_continue(void *context, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *upload,
                                  size_t *upload_size, void **state)
{
    (void)version;
    struct server *server = context;
    struct exchange *exchange = *state;
    if (!exchange) {
        *state = exchange = xcalloc(1, sizeof *exchange);
        exchange->is_trusted = token_is_in(server->token, header(connection, "Authorization"));
        return is_refused_unread(connection, exchange) ? respond(server, connection, path, method, exchange)
                                                       : MHD_YES;
    }
    if (*upload_size) {
        exchange->received += *upload_size;
        if (exchange->is_trusted && exchange->received <= MOST_BODY_BYTES)
            text_add_bytes(&exchange->job.task.input, upload, *upload_size);
        *upload_size = 0;
        return exchange->received <= MOST_DRAINED_BYTES ? MHD_YES : MHD_NO;
    }
    return exchange->is_added ? reply_for_job(connection, &server->jobs, &exchange->job)
                              : respond(server, connection, path, method, exchange);
}

void exchange_resume(struct job *job)
{
    MHD_resume_connection(job->owner);
}

void exchange_end(void *context, struct MHD_Connection *connection, void **state,
                  enum MHD_RequestTerminationCode cause)
{
    (void)cause;
    struct server *server = context;
    struct exchange *exchange = *state;
    if (!exchange)
        return;
    if (exchange->is_trusted)
        client_set_served(connection, false);
    job_free(&server->jobs, &exchange->job);
    error_free(exchange->error);
    free(exchange);
    *state = NULL;
}
