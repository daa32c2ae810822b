#include "query/reports/diff/finding_changes.h"

#include "query/runner.h"

static const char *text_at(const struct answer *answer, size_t row, const char *column)
{
    struct value value = answer_value(answer, row, column);
    return value.type == VALUE_TEXT ? value.text.text : NULL;
}

static double number_at(const struct answer *answer, size_t row, const char *column)
{
    struct value value = answer_value(answer, row, column);
    return value.type == VALUE_NULL ? 0 : real_of(value);
}

static bool have_same(const struct answer *a, size_t row, const struct answer *b, size_t other,
                      const char *column)
{
    return text_at(a, row, column) && same_text(text_at(a, row, column), text_at(b, other, column));
}

/* Lines move when the source changes, so a finding is known by its kind, and its data or function. */
static size_t find_like(const struct answer *answer, size_t row, const struct answer *others)
{
    size_t other = 0;
    while (other < others->rows && !(have_same(answer, row, others, other, "finding") &&
                                     (have_same(answer, row, others, other, "data") ||
                                      have_same(answer, row, others, other, "symbol"))))
        other++;
    return other;
}

static void tell(const struct question *question, struct note note, const char *sentence, struct text *prose)
{
    if (!question->for_people) {
        monitor_tell(question->monitor, note, "%s", sentence);
        return;
    }
    text_add(prose, "  ");
    text_add_printable(prose, span_of(sentence));
    text_add(prose, "\n");
}

static void tell_of(const struct question *question, const struct answer *answer, size_t row,
                    struct note change, const char *remark, struct text *prose)
{
    const char *code = change.code;
    const char *data = text_at(answer, row, "data");
    AUTO_FREE char *sentence =
        xformat("%s: %s in %s%s%s%s.",
                same_text(code, "finding_gone")  ? "Gone"
                : same_text(code, "finding_new") ? "New"
                                                 : "Still there",
                text_at(answer, row, "finding"), text_at(answer, row, "symbol") ?: "unknown code",
                data ? ", at " : "", data ?: "", remark);
    tell(question,
         NOTE(code, NAMED("finding", text_at(answer, row, "finding")),
              NAMED("symbol", text_at(answer, row, "symbol")), NAMED("data", data),
              COUNTED("share", number_at(answer, row, "share"))),
         sentence, prose);
}

static void compare(const struct question *question, const struct answer *old, const struct answer *new,
                    struct text *prose)
{
    for (size_t row = 0; row < old->rows; row++) {
        size_t now = find_like(old, row, new);
        AUTO_FREE char *remark =
            now < new->rows ? xformat(", with a share of %.0f%%, from %.0f%%",
                                      100 * number_at(new, now, "share"), 100 * number_at(old, row, "share"))
                            : xformat(", which had a share of %.0f%%", 100 * number_at(old, row, "share"));
        tell_of(question, old, row, now < new->rows ? NOTE("finding_stays") : NOTE("finding_gone"), remark,
                prose);
    }
    for (size_t row = 0; row < new->rows; row++) {
        AUTO_FREE char *remark = xformat(", with a share of %.0f%%", 100 * number_at(new, row, "share"));
        if (find_like(new, row, old) == old->rows)
            tell_of(question, new, row, NOTE("finding_new"), remark, prose);
    }
}

/* A change may shrink a finding without ending it, so one counts as cured once it has lost half its time. */
static void tell_gain(const struct comparison *c, const struct answer *old, const struct answer *new,
                      struct text *prose)
{
    const struct question *question = c->selection.question;
    double gain = 1 - (double)c->wholes[NEW].weight / (double)c->runs[NEW] /
                          ((double)c->wholes[OLD].weight / (double)c->runs[OLD]);
    double predicted[2] = {0};
    for (size_t row = 0; row < old->rows; row++) {
        size_t now = find_like(old, row, new);
        if (now < new->rows && 2 * number_at(new, now, "share") * (1 - gain) > number_at(old, row, "share"))
            continue;
        predicted[0] += number_at(old, row, "gain_low");
        predicted[1] = MIN(predicted[1] + number_at(old, row, "gain_high"), 1);
    }
    AUTO_FREE char *sentence =
        xformat("For what was cured, a gain of %.0f%% to %.0f%% was predicted. The measured gain is %.0f%%.",
                100 * predicted[0], 100 * predicted[1], 100 * gain);
    if (predicted[1] > 0)
        tell(question,
             NOTE("gain_measured", COUNTED("gain", gain), COUNTED("gain_low", predicted[0]),
                  COUNTED("gain_high", predicted[1])),
             sentence, prose);
}

struct error *tell_finding_changes(const struct comparison *c, bool is_asked, struct text *prose)
{
    const struct selection *selection = &c->selection;
    const struct question *question = selection->question;
    bool is_of_time = selection->weight == WEIGHT_PERIOD && !selection->weighs_waits &&
                      has_word("nanoseconds cycles", selection->unit) && !c->is_relative &&
                      c->wholes[OLD].weight && !asks_about_memory(selection);
    if (!is_of_time && !question->for_people && !is_asked)
        return NULL;
    /* A finding may rest on other events than those that are compared. */
    AUTO_VEC struct settings settings = {0};
    vec_each (setting, &question->settings)
        if (!same_text(setting->name, "event"))
            vec_push(&settings, *setting);
    struct question of_all_events = *question;
    of_all_events.settings = settings;
    AUTO_RUNNER runner = {question->session, question->monitor, .runs = {0}};
    for (unsigned side = OLD; side <= NEW; side++) {
        const char *name = selection->recordings.items[side == NEW ? c->runs[OLD] : 0].row->name;
        TRY(runner_ask_within(&runner, find_report("diagnose"), &of_all_events,
                              (struct setting[]){{"recording", name}, {0}}));
        TRY(runner_answer(&runner, *vec_last(&runner.runs), NULL));
        if ((*vec_last(&runner.runs))->answer.error) /* such as --own, where it fits one side only */
            return NULL;
    }
    const struct answer *old = &runner.runs.items[OLD]->answer;
    const struct answer *new = &runner.runs.items[NEW]->answer;
    compare(question, old, new, prose);
    if (is_of_time)
        tell_gain(c, old, new, prose);
    return NULL;
}
