#include "export/page/answers.h"

#include "export/page/kept_notes.h"

struct answer {
    struct row_sink sink; /* first, so that a sink's functions find the rest */
    struct report_run run;
    struct scan own_scan;
    struct error *error;
    struct kept_notes notes;
    value_writer add_value;
    struct text *json;
    const struct column *columns; /* NULL outside a result */
    size_t column_count, results, rows;
};

struct answers {
    struct answer *items;
    size_t count;
};

static struct error *begin(struct row_sink *sink, const char *title, const struct column *columns,
                           size_t count)
{
    (void)title;
    struct answer *answer = (struct answer *)sink;
    answer->columns = columns;
    answer->column_count = count;
    answer->rows = 0;
    text_add(answer->json, answer->results++ ? ",{\"columns\":[" : "{\"columns\":[");
    for (size_t i = 0; i < count; i++) {
        text_add(answer->json, i ? "," : "");
        answer->add_value(answer->json, text_value(columns[i].name), STYLE_PLAIN);
    }
    text_add(answer->json, "],\"styles\":[");
    for (size_t i = 0; i < count; i++)
        text_format(answer->json, "%s\"%s\"", i ? "," : "", page_style_name(columns[i].style));
    text_add(answer->json, "],\"rows\":[");
    return NULL;
}

static struct error *row(struct row_sink *sink, const struct value *values)
{
    struct answer *answer = (struct answer *)sink;
    text_add(answer->json, answer->rows++ ? ",\n[" : "\n[");
    for (size_t i = 0; i < answer->column_count; i++) {
        text_add(answer->json, i ? "," : "");
        answer->add_value(answer->json, values[i], answer->columns[i].style);
    }
    text_add(answer->json, "]");
    return NULL;
}

static struct error *end(struct row_sink *sink)
{
    struct answer *answer = (struct answer *)sink;
    text_add(answer->json, answer->columns ? "]}" : "");
    answer->columns = NULL;
    return NULL;
}

/* Returns the error if it concerns all questions, and otherwise makes it this one's answer. */
static struct error *keep_error(struct answer *answer, const struct question *question, struct error *error)
{
    if (error && error->kind != ERROR_USAGE && error->kind != ERROR_INAPPLICABLE &&
        (!question->may_fail || error->kind == ERROR_CANCELLED || error->kind == ERROR_NO_MEMORY))
        return error;
    answer->error = error;
    return NULL;
}

static struct error *plan(struct answer *answer, const struct question *question, struct scan *shared)
{
    answer->sink = (struct row_sink){begin, row, end, false};
    kept_notes_init(&answer->notes, question->request.monitor, answer->add_value);
    answer->run = (struct report_run){question->report, question->request, NULL};
    answer->run.request.monitor = &answer->notes.monitor;
    return keep_error(answer, question,
                      report_plan(&answer->run, question->scans_alone ? &answer->own_scan : shared));
}

static struct error *finish(struct answer *answer, const struct question *question)
{
    struct text *json = answer->json;
    answer->add_value(json, text_value(question->name), STYLE_PLAIN);
    text_add(json, ":{\"command\":");
    answer->add_value(json, text_value(question->command), STYLE_PROSE);
    text_add(json, ",\"results\":[");
    TRY(scan_run(&answer->own_scan));
    if (!answer->error)
        TRY(keep_error(answer, question, report_finish(&answer->run, &answer->sink)));
    TRY(end(&answer->sink));
    report_release(&answer->run);
    text_format(json, "],\"notes\":[%s]", text_string(&answer->notes.json));
    if (answer->error) {
        text_add(json, ",\"error\":");
        answer->add_value(json, text_value(answer->error->message), STYLE_PROSE);
    }
    text_add(json, "}");
    return NULL;
}

static void answers_free(struct answers *answers)
{
    vec_each (answer, answers) {
        report_release(&answer->run);
        vec_free(&answer->own_scan);
        kept_notes_free(&answer->notes);
        error_free(answer->error);
    }
    free(answers->items);
}

struct error *add_answers(struct text *json, struct questions questions, value_writer add_value)
{
    CLEANUP(answers_free)
    struct answers answers = {xcalloc(questions.count, sizeof(struct answer)), questions.count};
    AUTO_SCAN scan = {0};
    for (size_t i = 0; i < questions.count; i++) {
        answers.items[i] = (struct answer){.add_value = add_value, .json = json};
        TRY(plan(&answers.items[i], &questions.items[i], &scan));
    }
    TRY(scan_run(&scan));
    for (size_t i = 0; i < questions.count; i++) {
        text_add(json, i ? ",\n" : "");
        TRY(finish(&answers.items[i], &questions.items[i]));
    }
    return NULL;
}
