#include "query/runner.h"

#include "query/arranging.h"

static void keep_note(void *context, const struct note *note)
{
    answer_add_note(&((struct run *)context)->answer, note);
}

static int is_cancelled(void *context)
{
    const struct monitor *user = ((struct run *)context)->user;
    return user->cancelled && user->cancelled(user->context);
}

struct run *runner_add(struct runner *runner)
{
    struct run *run = xcalloc(1, sizeof *run);
    answer_init(&run->answer);
    run->monitor = (struct monitor){.take_note = keep_note, .cancelled = is_cancelled, .context = run};
    run->user = runner->monitor;
    vec_push(&runner->runs, run);
    return run;
}

struct error *runner_ask(struct runner *runner, const struct report *report, const struct question *parent,
                         const char *inherited, const struct setting *more)
{
    return question_derive(&runner_add(runner)->question, report, parent, inherited, more);
}

struct error *runner_ask_within(struct runner *runner, const struct report *report,
                                const struct question *parent, const struct setting *more)
{
    TRY(runner_ask(runner, report, parent, SAME_SAMPLES, more));
    (*vec_last(&runner->runs))->question.lens = parent->lens;
    return NULL;
}

/* Returns the error if it concerns all questions, and otherwise makes it this one's answer. */
static struct error *keep_error(struct run *run, struct error *error)
{
    if (error && (error->kind == ERROR_CANCELLED || error->kind == ERROR_NO_MEMORY))
        return error;
    run->answer.error = error_first(run->answer.error, error);
    return NULL;
}

static struct error *plan(const struct runner *runner, struct run *run, struct scan *scan)
{
    struct question *question = &run->question;
    const struct report *report = question->report;
    question->session = runner->session;
    question->monitor = runner->tells_notes ? runner->monitor : &run->monitor;
    question->for_people = runner->for_people;
    if (question->limit_is_default && runner->for_people)
        question->limit = report->table_rows;
    if (is_arranged(question)) {
        question->arrangement.limit = question->limit;
        question->limit = question->limit_is_default = 0;
    }
    run->is_planned = true;
    run->state = xcalloc(1, report->state_size);
    size_t earlier = scan->count;
    struct error *error =
        report->plan && !run->answer.error ? report->plan(run->state, question, scan) : NULL;
    scan->count = error ? earlier : scan->count;
    return keep_error(run, error);
}

/* A user's SQL leaves temporary views behind, and no transaction. */
static struct error *reopen_session(struct runner *runner)
{
    AUTO_FREE char *path = xstrdup(database_path(runner->session->database));
    runner->has_run_sql = false;
    session_close(runner->session);
    return session_open(runner->session, path, runner->monitor);
}

struct error *runner_start(struct runner *runner)
{
    AUTO_SCAN scan = {0};
    bool is_under_way = false;
    vec_each (each, &runner->runs) {
        struct run *run = *each;
        if (run->is_answered)
            continue;
        if (!is_under_way && !run->is_planned) {
            TRY(runner->has_run_sql ? reopen_session(runner) : NULL);
            session_change_lens(runner->session, run->question.lens);
        }
        if (!run->is_planned && !session_has_lens(runner->session, run->question.lens))
            break;
        is_under_way = true;
        TRY(run->is_planned ? NULL : plan(runner, run, run->scans_alone ? &run->own_scan : &scan));
        if (run->question.report->runs_sql)
            break;
    }
    return scan_run(&scan);
}

static void release(struct run *run)
{
    if (run->state && run->question.report->release)
        run->question.report->release(run->state);
    free(run->state);
    run->state = NULL;
    vec_free(&run->own_scan);
}

static struct error *finish(struct run *run, struct row_sink *sink)
{
    const struct question *question = &run->question;
    CLEANUP(arranging_free) struct arranging arranging;
    arranging_init(&arranging, question, sink);
    TRY(question->report->finish(run->state, question, is_arranged(question) ? &arranging.sink : sink));
    return arranging_check(&arranging);
}

struct error *runner_answer(struct runner *runner, struct run *run, struct row_sink *sink)
{
    if (run->is_answered)
        return sink ? answer_send(&run->answer, sink) : NULL;
    TRY(run->is_planned ? NULL : runner_start(runner));
    const struct report *report = run->question.report;
    struct error *error = scan_run(&run->own_scan);
    if (!error && !run->answer.error)
        error = finish(run, sink ?: &run->answer.sink);
    run->is_answered = true;
    runner->has_run_sql |= report->runs_sql;
    release(run);
    return keep_error(run, error);
}

struct error *run_take_error(struct run *run)
{
    struct error *error = run->answer.error;
    run->answer.error = NULL;
    return error;
}

struct error *run_take_failure(struct run *run)
{
    const struct error *error = run->answer.error;
    return error && error->kind != ERROR_USAGE && error->kind != ERROR_INAPPLICABLE ? run_take_error(run)
                                                                                    : NULL;
}

void runner_free(struct runner *runner)
{
    vec_each (run, &runner->runs) {
        release(*run);
        question_free(&(*run)->question);
        answer_free(&(*run)->answer);
        free(*run);
    }
    vec_free(&runner->runs);
}
