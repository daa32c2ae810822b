/*
 * The runner answers questions, any number at a time. Every report and export is run through it.
 *
 *     AUTO_RUNNER runner = {session, .monitor = monitor};
 *     TRY(runner_ask(&runner, find_report("top"), parent, SAME_SAMPLES, (struct setting[]){{"by", "dso"},
 * {0}})); TRY(runner_ask(&runner, find_report("mem"), parent, SAME_SAMPLES, NULL)); vec_each (run,
 * &runner.runs) TRY(runner_answer(&runner, *run, NULL));    // (*run)->answer now has the rows and the notes
 *
 * Questions are answered in the order of asking. The first call of runner_answer() plans all that wait, and
 * reads the samples once for them all. Only a question with another lens, or SQL, has to wait for those
 * before it, since it needs the session in another state.
 */
#pragma once

#include "query/answer.h"
#include "query/reports.h"

struct run {
    struct question question;
    struct answer answer;
    bool scans_alone; /* the caller may set it, so that the report does not hold its memory beside the others'
                       */

    /* The runner's own. */
    bool is_planned, is_answered;
    void *state;
    struct scan own_scan;
    struct monitor monitor;
    const struct monitor *user;
};

/* The caller sets what it needs of the first four, and the rest starts as zeros. */
struct runner {
    struct session *session; /* it must be open by the first answer */
    const struct monitor *monitor;
    bool tells_notes; /* they go to `monitor` as they come, and are not kept */
    bool for_people;
    VEC(struct run *) runs;
    bool has_run_sql;
};

#define AUTO_RUNNER CLEANUP(runner_free) struct runner

/* Adds a run, whose question the caller then reads. */
NEVER_NULL struct run *runner_add(struct runner *runner);
/* Adds one, with the question of question_derive(). */
MUST_USE struct error *runner_ask(struct runner *runner, const struct report *report,
                                  const struct question *parent, const char *inherited,
                                  const struct setting *more);
/* The same from within a report, about its samples. It has the parent's lens, so that the session's tables
 * stay. */
MUST_USE struct error *runner_ask_within(struct runner *runner, const struct report *report,
                                         const struct question *parent, const struct setting *more);
/* Plans the waiting questions and scans for them, so that their errors can be seen before any is written. */
MUST_USE struct error *runner_start(struct runner *runner);
/*
 * Sends the rows to `sink`, or keeps them in the answer if that is NULL; kept rows can be sent by a second
 * call. It returns only an error that concerns all questions, such as a signal. A question's own is in its
 * answer.
 */
MUST_USE struct error *runner_answer(struct runner *runner, struct run *run, struct row_sink *sink);
/* Takes the error out of a run's answer. */
MUST_USE struct error *run_take_error(struct run *run);
/* The same, but it leaves one that says only that the question does not suit the recording. */
MUST_USE struct error *run_take_failure(struct run *run);
void runner_free(struct runner *runner);
