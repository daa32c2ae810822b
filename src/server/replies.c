#include "server/replies.h"

#include <sys/stat.h>

#include "base/json.h"
#include "base/parse.h"

#define PAGE_POLICY                                                                                          \
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "           \
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
#define ANSWER_POLICY "default-src 'none'; frame-ancestors 'none'; sandbox"

enum { UNPROCESSABLE = 422 };

struct reply {
    unsigned status;
    const char *media_type, *policy;
    const char *header, *value; /* one more, or NULL */
};

static enum MHD_Result send_reply(struct MHD_Connection *connection, struct reply reply,
                                  struct MHD_Response *response)
{
    const char *const headers[][2] = {{"Content-Type", reply.media_type},
                                      {"Content-Security-Policy", reply.policy},
                                      {"X-Content-Type-Options", "nosniff"},
                                      {"Cross-Origin-Resource-Policy", "same-origin"},
                                      {"Referrer-Policy", "no-referrer"},
                                      {"Cache-Control", "no-store"},
                                      {reply.header, reply.value}};
    if (!response)
        return MHD_NO;
    for (size_t i = 0; i < LENGTH(headers) && headers[i][0]; i++)
        MHD_add_response_header(response, headers[i][0], headers[i][1]);
    enum MHD_Result result = MHD_queue_response(connection, reply.status, response);
    MHD_destroy_response(response);
    return result;
}

enum MHD_Result reply_with_file(struct MHD_Connection *connection, const char *media_type,
                                const char *content)
{
    return send_reply(
        connection, (struct reply){MHD_HTTP_OK, media_type, .policy = PAGE_POLICY},
        MHD_create_response_from_buffer(strlen(content), (void *)content, MHD_RESPMEM_PERSISTENT));
}

static enum MHD_Result send_error(struct MHD_Connection *connection, struct reply reply, const char *message,
                                  const char *code)
{
    AUTO_TEXT json = {0};
    text_add_json(&json, json_pack("{s:o, s:s*}", "error", json_of_text(message), "error_code", code), 0);
    text_add(&json, "\n");
    reply.media_type = JSON_TYPE;
    reply.policy = ANSWER_POLICY;
    return send_reply(connection, reply,
                      MHD_create_response_from_buffer(json.count, json.items, MHD_RESPMEM_MUST_COPY));
}

enum MHD_Result reply_with_error(struct MHD_Connection *connection, unsigned status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *message = xvformat(format, arguments);
    va_end(arguments);
    return send_error(connection,
                      (struct reply){status,
                                     .header = status == MHD_HTTP_UNAUTHORIZED ? "WWW-Authenticate" : NULL,
                                     .value = "Bearer"},
                      message, NULL);
}

enum MHD_Result refuse_method(struct MHD_Connection *connection, const char *allowed)
{
    AUTO_FREE char *message = xformat("this route takes only %s", allowed);
    return send_error(connection,
                      (struct reply){MHD_HTTP_METHOD_NOT_ALLOWED, .header = "Allow", .value = allowed},
                      message, NULL);
}

static void add_sentence(json_t *list, const char *prefix, struct span line)
{
    AUTO_TEXT printable = {0};
    text_add(&printable, prefix);
    text_add_printable(&printable, line);
    json_array_append_new(list, json_string(text_string(&printable)));
}

/* A header can carry JSON in ASCII. */
static void add_json_header(struct MHD_Response *response, const char *name, json_t *value)
{
    AUTO_TEXT text = {0};
    text_add_json(&text, json_incref(value), 0);
    MHD_add_response_header(response, name, text_string(&text));
}

static void add_notes(struct MHD_Response *response, const struct outcome_of_job *outcome)
{
    AUTO_FREE char *array = xformat("[%s]", outcome->notes);
    json_auto_t *notes = allocated(json_loads(array, 0, NULL));
    json_auto_t *sentences = allocated(json_array());
    json_auto_t *failed = allocated(json_array());
    if (outcome->has_more_notes)
        json_array_append_new(
            notes, json_of_note(&(struct note){
                       "more_notes", .text = "There are more notes; the command line shows them all."}));
    for (size_t i = 0; i < json_array_size(notes); i++) {
        const json_t *note = json_array_get(notes, i);
        bool is_warning = same_text(json_string_value(json_object_get(note, "level")), "warning");
        add_sentence(sentences, is_warning ? WARNING_PREFIX : "",
                     span_of(json_string_value(json_object_get(note, "text"))));
    }
    for (struct span rest = span_of(outcome->message), line; rest.length && span_split(&rest, '\n', &line);)
        add_sentence(failed, "", line);
    add_json_header(response, "Perfdb-Notes", sentences);
    add_json_header(response, "Perfdb-Coded-Notes", notes);
    if (outcome->is_past_threshold)
        add_json_header(response, "Perfdb-Failed", failed);
}

static enum MHD_Result send_answer(struct MHD_Connection *connection, struct job *job)
{
    struct stat status;
    struct MHD_Response *response = fstat(job->answer, &status) == 0
                                        ? MHD_create_response_from_fd((size_t)status.st_size, job->answer)
                                        : NULL;
    if (!response)
        return MHD_NO;
    job->answer = -1; /* the response closes it */
    add_notes(response, job->outcome);
    const char *type = job->task.is_batch ? JSON_TYPE : job->task.calls.items->route->media_type;
    return send_reply(connection, (struct reply){MHD_HTTP_OK, type, .policy = ANSWER_POLICY}, response);
}

static enum MHD_Result send_timeout(struct MHD_Connection *connection, const struct jobs *jobs,
                                    const struct job *job)
{
    const char *advice = !job->outcome ? "Other requests kept the server busy; try again"
                         : job->outcome->has_waited
                             ? "It waited for an import or a removal to end; try again after that"
                             : "Ask for less, or raise --time-limit of `perfdb serve`";
    return reply_with_error(connection, MHD_HTTP_GATEWAY_TIMEOUT,
                            "the request passed the time limit of %llu s. %s",
                            (unsigned long long)jobs->seconds, advice);
}

enum MHD_Result reply_for_job(struct MHD_Connection *connection, const struct jobs *jobs, struct job *job)
{
    switch (job->state) {
    case JOB_ANSWERED:
        return send_answer(connection, job);
    case JOB_MISUSED:
        return send_error(connection, (struct reply){.status = MHD_HTTP_BAD_REQUEST}, job->outcome->message,
                          job->outcome->code);
    case JOB_FAILED:
        return send_error(connection, (struct reply){.status = UNPROCESSABLE}, job->outcome->message,
                          job->outcome->code);
    case JOB_UNAVAILABLE:
        return reply_with_error(connection, MHD_HTTP_SERVICE_UNAVAILABLE, "%s", job->outcome->message);
    case JOB_OUT_OF_MEMORY:
        return reply_with_error(connection, UNPROCESSABLE,
                                "the request passed the memory limit of %llu MiB. Ask for less, or raise "
                                "--memory-limit of `perfdb serve`",
                                (unsigned long long)jobs->mib);
    case JOB_TOO_LARGE:
        return reply_with_error(
            connection, UNPROCESSABLE,
            "the answer passed the size limit of %d MiB. Add a limit or a filter, or use the "
            "command line",
            MOST_ANSWER_MIB);
    case JOB_CROWDED_OUT:
        return reply_with_error(connection, MHD_HTTP_SERVICE_UNAVAILABLE,
                                "the server holds as many large answers as it may, for clients that read "
                                "slowly. Try again later");
    case JOB_OUT_OF_TIME:
        return send_timeout(connection, jobs, job);
    case JOB_CRASHED:
        return reply_with_error(
            connection, MHD_HTTP_INTERNAL_SERVER_ERROR,
            "the process that served the request was killed, or crashed. Try the same on the "
            "command line");
    default:
        return MHD_NO;
    }
}
