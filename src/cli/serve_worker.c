#include "cli/serve_worker.h"

#include <stdio.h>
#include <unistd.h>

#include "cli/commands.h"
#include "export/page/answer_json.h"

/* The process ends with the request, so not everything here is freed. */
struct worker {
    const struct served_files *files;
    struct monitor monitor;
};

static void keep_note(void *context, const struct note *note)
{
    struct outcome_of_job *outcome = context;
    AUTO_TEXT json = {0};
    text_add_json(&json, json_of_note(note), 0);
    size_t used = strlen(outcome->notes);
    outcome->has_waited |= same_text(note->code, "waiting");
    outcome->has_more_notes |= used + json.count + 1 >= sizeof outcome->notes;
    if (!outcome->has_more_notes)
        snprintf(outcome->notes + used, sizeof outcome->notes - used, "%s%s", used ? "," : "",
                 text_string(&json));
}

static struct invocation invocation_of(const struct worker *worker, const struct call *call)
{
    struct invocation invocation = {.arguments.general = {worker->files->database, .format = "json"},
                                    .console.monitor = worker->monitor,
                                    .command = find_command(call->route->name, call->route->group)};
    vec_each (setting, &call->settings)
        vec_push(&invocation.arguments.settings, *setting);
    if (worker->files->source && has_word("annotate diagnose", call->route->name))
        vec_push(&invocation.arguments.settings, (struct setting){"source", worker->files->source});
    for (size_t i = 0; i < MOST_OPERANDS && call->operands[i]; i++)
        vec_push(&invocation.operands, call->operands[i]);
    return invocation;
}

static struct error *run_single(const struct worker *worker, const struct task *task)
{
    struct invocation invocation = invocation_of(worker, task->calls.items);
    return run_report(&invocation);
}

static struct error *run_batch(const struct worker *worker, const struct task *task)
{
    AUTO_SESSION session = {0};
    AUTO_RUNNER runner = {&session, .monitor = &worker->monitor};
    AUTO_TEXT json = {0};
    vec_each (call, &task->calls) {
        struct invocation asked = invocation_of(worker, call);
        struct run *run = runner_add(&runner);
        run->answer.error =
            question_read(&run->question, asked.command.report, &asked.arguments.settings, asked.operands);
    }
    TRY(session_open(&session, worker->files->database, &worker->monitor));
    text_add(&json, "{");
    for (size_t i = 0; i < runner.runs.count; i++)
        TRY(add_answer(&json, task->calls.items[i].name, &runner, runner.runs.items[i], false));
    AUTO_OUTPUT output = {0};
    TRY(output_open(&output, NULL, NULL));
    output_format(&output, "%s}\n", text_string(&json));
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
    if (error->kind == ERROR_USAGE || error->kind == ERROR_SQL)
        return JOB_MISUSED;
    return error->kind != ERROR_INAPPLICABLE && try_database(worker->files->database, &worker->monitor)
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
    struct worker worker = {context, {.take_note = keep_note, .context = shared}};
    struct error *error = task->is_batch ? run_batch(&worker, task) : run_single(&worker, task);
    snprintf(shared->message, sizeof shared->message, "%s", error ? error->message : "");
    shared->code = error ? note_of_error(error).code : NULL;
    shared->state = state_after(&worker, error);
    shared->is_past_threshold = error && shared->state == JOB_ANSWERED;
    _exit(EXIT_SUCCESS);
}
