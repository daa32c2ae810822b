#include "cli/serve_worker.h"

#include <stdio.h>
#include <unistd.h>

#include "cli/commands.h"
#include "export/page/answers.h"
#include "export/page/page_text.h"

#define MORE_NOTES "There are more notes; the command line shows them all.\n"

/* The process ends with the request, so nothing here is freed. */
struct worker {
    const struct arguments *of_server;
    struct monitor monitor;
};

struct asked {
    const struct command_line *line;
    struct invocation invocation;
    struct text command;
};

static void keep_note(void *context, const char *message)
{
    struct outcome_of_job *outcome = context;
    size_t used = strlen(outcome->notes);
    bool fits = used + strlen(message) + 1 + sizeof MORE_NOTES <= sizeof outcome->notes;
    if (!ends_with(outcome->notes, MORE_NOTES))
        snprintf(outcome->notes + used, sizeof outcome->notes - used, fits ? "%s\n" : MORE_NOTES, message);
}

/* The files are those that the server was started with. */
static struct error *read_line(const struct worker *worker, const struct command_line *line,
                               struct asked *asked)
{
    AUTO_VEC struct strings files = {0};
    AUTO_VEC struct strings words = {0};
    if (strcmp(worker->of_server->database, DEFAULT_DATABASE) != 0) {
        vec_push(&files, "-d");
        vec_push(&files, worker->of_server->database);
    }
    if (worker->of_server->request.source && strcmp(line->route->name, "annotate") == 0) {
        vec_push(&files, "--source");
        vec_push(&files, worker->of_server->request.source);
    }
    TRY(command_line_words(line, files, &words));
    vec_each (word, &words) {
        text_add(&asked->command, asked->command.count ? " " : "");
        text_add_shell_word(&asked->command, *word);
    }
    asked->line = line;
    asked->invocation.console.monitor = worker->monitor;
    TRY(parse_arguments((int)words.count, (char **)words.items, &asked->invocation.arguments));
    asked->invocation.arguments.format = "json";
    return NULL;
}

static struct error *run_single(const struct worker *worker, const struct task *task)
{
    struct asked asked = {0};
    TRY(read_line(worker, task->lines.items, &asked));
    return dispatch(&asked.invocation);
}

static const struct report *report_of(const struct asked *asked)
{
    const struct route *route = asked->line->route;
    return route->takes_body          ? &query_report
           : find_report(route->name) ? find_report(route->name)
                                      : &info_report;
}

/* A session has one lens and one --where, and a user's SQL ends its transaction. */
static bool share_session(const struct asked *first, const struct asked *other)
{
    const struct request *a = &first->invocation.arguments.request;
    const struct request *b = &other->invocation.arguments.request;
    return report_of(first) != &query_report && report_of(other) != &query_report &&
           same_text(a->own, b->own) && same_text(a->hide, b->hide) && a->short_names == b->short_names &&
           a->folds_recursion == b->folds_recursion && a->inlines == b->inlines &&
           same_text(a->filters.where, b->filters.where);
}

static struct error *answer_together(const struct worker *worker, struct asked *asked, size_t count,
                                     struct text *json)
{
    AUTO_SESSION session = {0};
    AUTO_VEC struct questions questions = {0};
    TRY(session_open(&session, worker->of_server->database, &worker->monitor));
    for (size_t i = 0; i < count; i++) {
        struct invocation *invocation = &asked[i].invocation;
        invocation->operands = invocation->arguments.words.items + 1;
        invocation->operand_count = invocation->arguments.words.count - 1;
        TRY(error_prefix(prepare_request(invocation, 0, &session), asked[i].line->name));
        request_settle(&invocation->arguments.request);
        vec_push(&questions,
                 (struct question){asked[i].line->name, text_string(&asked[i].command), report_of(&asked[i]),
                                   invocation->arguments.request, .may_fail = true});
    }
    return add_answers(json, questions, page_add_whole_value);
}

static struct error *run_batch(const struct worker *worker, const struct task *task)
{
    size_t count = task->lines.count;
    AUTO_FREE struct asked *asked = xcalloc(count, sizeof *asked);
    AUTO_TEXT json = {0};
    for (size_t i = 0; i < count; i++)
        TRY(error_prefix(read_line(worker, &task->lines.items[i], &asked[i]), task->lines.items[i].name));
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && share_session(&asked[first], &asked[end]))
            end++;
        text_add(&json, first ? ",\n" : "");
        TRY(answer_together(worker, &asked[first], end - first, &json));
    }
    AUTO_OUTPUT output = {0};
    TRY(output_open(&output, NULL, NULL));
    output_format(&output, "{%s}\n", text_string(&json));
    return output_finish(&output, NULL);
}

struct error *try_database(const char *path, const struct monitor *monitor)
{
    AUTO_SESSION session = {0};
    return session_open(&session, path, monitor);
}

static enum job_state state_after(const struct worker *worker, const struct error *error)
{
    if (!error || error->kind == ERROR_THRESHOLD || error->kind == ERROR_UNJUDGED)
        return JOB_ANSWERED;
    if (error->kind == ERROR_NO_MEMORY)
        return JOB_OUT_OF_MEMORY;
    if (error->kind == ERROR_USAGE || starts_with(error->message, "SQL error"))
        return JOB_MISUSED;
    return error->kind != ERROR_INAPPLICABLE && try_database(worker->of_server->database, &worker->monitor)
               ? JOB_UNAVAILABLE
               : JOB_FAILED;
}

/* Running out of memory unwinds the stack, and the clean-ups further up are the server's. */
static void end_out_of_memory(struct outcome_of_job *const *outcome)
{
    (*outcome)->state = JOB_OUT_OF_MEMORY;
    _exit(EXIT_FAILURE);
}

void serve_task(void *context, const struct task *task, struct outcome_of_job *outcome)
{
    CLEANUP(end_out_of_memory) struct outcome_of_job *shared = outcome;
    struct worker worker = {&((struct invocation *)context)->arguments,
                            {.notice = keep_note, .context = shared}};
    struct error *error = task->is_batch ? run_batch(&worker, task) : run_single(&worker, task);
    snprintf(shared->message, sizeof shared->message, "%s", error ? error->message : "");
    shared->state = state_after(&worker, error);
    shared->is_past_threshold = error && shared->state == JOB_ANSWERED;
    _exit(EXIT_SUCCESS);
}
