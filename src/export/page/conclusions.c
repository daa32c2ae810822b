#include "export/page/conclusions.h"

#include "export/page/answer_json.h"
#include "export/page/line_accesses.h"

#define MOST_FINDINGS "20"
#define MOST_ROWS "100"
#define MOST_EVIDENCE_ROWS "250"

static struct error *add_one(struct text *json, const char *name, const struct question *parent,
                             const char *report, const struct setting *settings, struct strings operands)
{
    AUTO_RUNNER runner = {parent->session, .monitor = parent->monitor};
    bool is_diff = same_text(report, "diff");
    TRY(runner_ask(&runner, find_report(report), parent, is_diff ? "filters own weight" : "filters",
                   settings));
    question_set_operands(&(*runner.runs.items)->question, operands);
    TRY(add_answer(json, name, &runner, *runner.runs.items, true));
    return is_diff ? run_take_error(*runner.runs.items) : NULL;
}

static struct error *add_evidence(struct text *json, const struct question *question,
                                  const struct answer *findings, size_t row)
{
    struct value type = answer_value(findings, row, "data_type");
    struct value line = answer_value(findings, row, "cache_line");
    struct value pid = answer_value(findings, row, "pid");
    AUTO_FREE char *recording =
        xformat("%lld", (long long)answer_value(findings, row, "recording_id").integer);
    AUTO_FREE char *name = xformat("%s_%zu", line.type == VALUE_NULL ? "layout" : "line", row + 1);
    AUTO_FREE char *address = xformat("%#llx", (unsigned long long)line.integer);
    AUTO_FREE char *process = xformat("%lld", (long long)pid.integer);
    bool needs_pid = pid.type != VALUE_NULL && !find_setting(&question->settings, "pid");
    if (line.type != VALUE_NULL)
        return add_one(json, name, question, "sharing",
                       (struct setting[]){{"recording", recording},
                                          {"line", address},
                                          {"by", LINE_KEYS},
                                          {"limit", MOST_EVIDENCE_ROWS},
                                          {needs_pid ? "pid" : NULL, process},
                                          {0}},
                       (struct strings){0});
    if (type.type == VALUE_NULL)
        return NULL;
    /* A number, or an array of them, has no layout. */
    size_t before = json->count;
    struct error *error =
        add_one(json, name, question, "layout",
                (struct setting[]){{"recording", recording}, {"limit", MOST_EVIDENCE_ROWS}, {0}},
                (struct strings){&type.text.text, 1, 1});
    if (!error || error->kind != ERROR_FAILED)
        return error;
    json->count = before;
    error_free(error);
    return NULL;
}

struct error *add_conclusions(struct text *json, const struct question *question, const char *baseline)
{
    AUTO_RUNNER runner = {question->session, .monitor = question->monitor};
    TRY(runner_ask(&runner, find_report("diagnose"), question, SAME_SAMPLES " source",
                   (struct setting[]){{"limit", MOST_FINDINGS}, {0}}));
    struct run *findings = *runner.runs.items;
    TRY(runner_answer(&runner, findings, NULL));
    TRY(add_answer(json, "findings", &runner, findings, true));
    for (size_t row = 0; row < findings->answer.rows; row++)
        TRY(add_evidence(json, question, &findings->answer, row));
    if (!baseline)
        return NULL;
    AUTO_VEC struct datasets newest = {0};
    TRY(session_pick(question->session, NULL, &newest));
    const char *sides[] = {baseline, question->recording ?: (*newest.items)->tables.recording->name};
    return add_one(json, "diff", question, "diff",
                   (struct setting[]){{"findings", NULL}, {"limit", MOST_ROWS}, {0}},
                   (struct strings){sides, LENGTH(sides), 0});
}
