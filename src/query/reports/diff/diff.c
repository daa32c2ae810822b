/* `diff`: two recordings, or two sets of runs, side by side; and the gate of --fail-above. */
#include <math.h>

#include "query/notes.h"
#include "query/reports.h"
#include "query/reports/diff/comparison.h"
#include "query/reports/diff/finding_changes.h"
#include "query/reports/diff/mismatches.h"

#define KEYS_OF_ONE_RUN                                                                                      \
    "ip addr cache_line page_addr pid tid process_id recording_id stack_id sample_id event_id binary_id "    \
    "phys_addr allocation_id alloc_stack_id"

enum { ENOUGH_RUNS = 5, ENOUGH_SAMPLES = 100 };

struct options {
    double fail_above;
    uint64_t fail_status;
    bool inclusive, relative, findings;
};

static const struct option_info options[] = {
    {"fail-above", "PERCENT", INTO(struct options, fail_above),
     "fail if a row grew significantly, and by more than this"},
    {"fail-status", "N", INTO(struct options, fail_status),
     "the exit status of --fail-above (default: 1, as for an error)",
     .most = 125 /* a shell has its own uses for higher ones */, .takes = "an exit status from 0 to 125"},
    {"findings", NULL, INTO(struct options, findings),
     "tell which findings went or came, whatever the format and the weight"},
    {"inclusive", NULL, INTO(struct options, inclusive), "count what a function called too"},
    {"relative", NULL, INTO(struct options, relative),
     "compare shares, for recordings of different amounts of work"}};

struct diff {
    struct comparison comparison;
    const struct question *question;
    struct options asked;
    bool has_gate;
};

static const struct compared_row *row_of(const struct diff *diff, uint32_t group)
{
    return grouping_state(&diff->comparison.grouping, group);
}

static double delta_of(const struct diff *diff, const struct compared_row *row)
{
    return compared_mean(&diff->comparison, row, NEW) - compared_mean(&diff->comparison, row, OLD);
}

static double mean_whole(const struct comparison *c, unsigned side)
{
    return (double)c->wholes[side].weight / (double)c->runs[side];
}

/* A row that is new has nothing of its own to grow from, so it is measured against the old total. */
static bool is_past_limit(const struct diff *diff, const struct compared_row *row)
{
    const struct comparison *c = &diff->comparison;
    double base = row->sides[OLD].weight ? compared_mean(c, row, OLD)
                  : diff->asked.relative ? c->wholes[OLD].weight != 0
                                         : mean_whole(c, OLD);
    return diff->has_gate && 100 * delta_of(diff, row) > diff->asked.fail_above * base;
}

static bool trips_gate(const struct diff *diff, const struct compared_row *row)
{
    return judgement_of(&diff->comparison, row).significant && is_past_limit(diff, row);
}

/* The rows that trip the gate come first, so that no limit hides them. */
static int largest_change_first(const void *context, uint32_t a, uint32_t b)
{
    const struct diff *diff = context;
    const struct compared_row *rows[] = {row_of(diff, a), row_of(diff, b)};
    int ranks[2];
    double deltas[2];
    for (size_t i = 0; i < 2; i++) {
        ranks[i] = judgement_of(&diff->comparison, rows[i]).significant + trips_gate(diff, rows[i]);
        deltas[i] = delta_of(diff, rows[i]);
    }
    if (ranks[0] != ranks[1])
        return COMPARE(ranks[1], ranks[0]);
    int order = fabs(deltas[0]) != fabs(deltas[1]) ? COMPARE(fabs(deltas[1]), fabs(deltas[0]))
                                                   : COMPARE(deltas[1], deltas[0]);
    return order ? order : grouping_compare(&diff->comparison.grouping, a, b);
}

static void add_values(const struct diff *diff, const struct compared_row *row, struct result *result)
{
    const struct comparison *c = &diff->comparison;
    const struct weight_sums *sides = row->sides;
    bool is_exact = !diff->asked.relative && !knows_spread(c->runs);
    for (unsigned side = OLD; side <= NEW; side++)
        result_add(result,
                   is_exact ? count_value(sides[side].weight) : real_value(compared_mean(c, row, side)));
    struct value values[] = {
        is_exact ? count_value(sides[NEW].weight - sides[OLD].weight) : real_value(delta_of(diff, row)),
        sides[OLD].weight ? real_value(delta_of(diff, row) / compared_mean(c, row, OLD)) : null_value(),
        integer_value(judgement_of(c, row).significant),
        count_value(sides[OLD].samples),
        count_value(sides[NEW].samples),
        real_value(judgement_of(c, row).p_value),
        c->runs[OLD] > 1 ? real_value(compared_spread(c, row, OLD)) : null_value(),
        c->runs[NEW] > 1 ? real_value(compared_spread(c, row, NEW)) : null_value(),
        integer_value(trips_gate(diff, row))};
    result_add_values(result, values, LENGTH(values) - (diff->has_gate ? 0 : 1));
}

static struct error *write_rows(struct diff *diff, const struct question *question, struct row_sink *sink)
{
    struct grouping *grouping = &diff->comparison.grouping;
    enum column_style amount =
        diff->asked.relative ? STYLE_FRACTION : weight_style(&diff->comparison.selection);
    enum column_style delta = amount == STYLE_DURATION ? STYLE_TIME_DELTA : STYLE_DELTA;
    const struct column columns[] = {{"old", amount, 0},
                                     {"new", amount, 0},
                                     {"delta", diff->asked.relative ? STYLE_CHANGE : delta, 0},
                                     {"change", STYLE_CHANGE, 0},
                                     {"significant", STYLE_FLAG, 0},
                                     {"old_samples", STYLE_COUNT, 3},
                                     {"new_samples", STYLE_COUNT, 3},
                                     {"p_value", STYLE_CHANCE, 4},
                                     {"old_stddev", amount, 2},
                                     {"new_stddev", amount, 2},
                                     {"failed", STYLE_FLAG, 0}};
    AUTO_VEC struct ranking groups = {0};
    size_t available;
    TRY(grouping_rank(grouping, &(struct ranker){question->limit, largest_change_first, diff, NULL}, &groups,
                      &available));
    TRY(grouping_note_missing(grouping));
    struct result result = result_for(question, sink);
    keys_add_columns(&grouping->keys, &result);
    result_add_columns(&result, columns, LENGTH(columns) - (diff->has_gate ? 0 : 1));
    result_begin(&result, NULL);
    vec_each (group, &groups) {
        grouping_add_values(grouping, *group, &result);
        add_values(diff, row_of(diff, *group), &result);
        result_send(&result);
    }
    return result_end(&result, available);
}

/* A gate must not pass for want of evidence. */
static struct error *check_evidence(const struct comparison *c)
{
    if (!tally_count(&c->grouping.tally))
        return error_new(ERROR_UNJUDGED,
                         "--fail-above has nothing to judge, since no sample matches. Check the filters");
    vec_each (recording, &c->selection.recordings)
        if (!recording->row->complete && !c->is_relative)
            return error_new(ERROR_UNJUDGED,
                             "--fail-above cannot judge totals, since recording %s is incomplete. Record "
                             "again, or compare shares with --relative",
                             recording->row->name);
    return NULL;
}

/* With few runs even a large change may not be provable, and a gate that passes must not hide that. */
static void warn_of_unproven_growth(const struct diff *diff)
{
    const struct comparison *c = &diff->comparison;
    int64_t count = 0;
    tally_each (group, &c->grouping.tally) {
        const struct compared_row *row = row_of(diff, group);
        double spread = fmax(compared_spread(c, row, OLD), compared_spread(c, row, NEW));
        count += is_past_limit(diff, row) && delta_of(diff, row) > 4 * spread &&
                 row->sides[NEW].samples >= ENOUGH_SAMPLES;
    }
    if (count && knows_spread(c->runs) && MIN(c->runs[OLD], c->runs[NEW]) < ENOUGH_RUNS)
        monitor_tell(diff->question->monitor, WARNING("growth_unproven", COUNTED("rows", count)),
                     "%s by more than %g%%, but so few runs cannot prove it. Record %d or more a side.",
                     inflected(count, "# {row seems|rows seem} to have grown").text, diff->asked.fail_above,
                     ENOUGH_RUNS);
}

static struct error *check_growth(const struct diff *diff)
{
    TRY(check_evidence(&diff->comparison));
    size_t count = 0;
    tally_each (group, &diff->comparison.grouping.tally)
        count += trips_gate(diff, row_of(diff, group));
    if (!count) {
        warn_of_unproven_growth(diff);
        return NULL;
    }
    struct error *error = error_new(ERROR_THRESHOLD, "%zu %s significantly and by more than %g%%", count,
                                    count == 1 ? "row grew" : "rows grew", diff->asked.fail_above);
    error->exit_status = (int)diff->asked.fail_status;
    return error;
}

static void describe_test(const struct comparison *c, const struct monitor *monitor)
{
    if (!knows_spread(c->runs)) {
        monitor_tell(monitor, NOTE("significance", COUNTED("old_runs", 1), COUNTED("new_runs", 1)),
                     "Significant: beyond sampling noise, by a z-test at 1%% over all rows. One run a side "
                     "cannot tell how runs "
                     "vary, which is often more: import several with --label, and compare the labels.");
        return;
    }
    monitor_tell(monitor,
                 NOTE("significance", COUNTED("old_runs", c->runs[OLD]), COUNTED("new_runs", c->runs[NEW])),
                 "Means of %zu and %zu runs. Significant: beyond the variation between runs, by a t-test "
                 "at 5%% over all rows.",
                 c->runs[OLD], c->runs[NEW]);
    if (MIN(c->runs[OLD], c->runs[NEW]) < ENOUGH_RUNS)
        monitor_tell(monitor, NOTE("few_runs"), "With fewer than %d runs a side, only large changes show.%s",
                     ENOUGH_RUNS,
                     MIN(c->runs[OLD], c->runs[NEW]) == 1
                         ? " The single run is taken to vary as the other side's do."
                         : "");
}

static const char *name_of_side(const struct comparison *c, unsigned side)
{
    return c->runs[side] > 1 ? c->selection.question->operands[side]
                             : c->selection.recordings.items[side ? c->runs[OLD] : 0].row->name;
}

/* A person reads it first, above the rows. */
static struct error *summarise(const struct comparison *c, const struct question *question,
                               struct row_sink *sink)
{
    AUTO_TEXT prose = {0};
    AUTO_FREE char *total = xformat("From %s to %s the total changed by %+.1f%%.%s", name_of_side(c, OLD),
                                    name_of_side(c, NEW), 100 * (mean_whole(c, NEW) / mean_whole(c, OLD) - 1),
                                    c->is_relative ? "" : " To compare shares, add --relative.");
    if (c->wholes[OLD].weight && question->for_people) {
        text_add(&prose, "  ");
        text_add_printable(&prose, span_of(total));
        text_add(&prose, "\n");
    } else if (c->wholes[OLD].weight) {
        monitor_tell(
            question->monitor,
            NOTE("total_change", COUNTED("old", mean_whole(c, OLD)), COUNTED("new", mean_whole(c, NEW))),
            "%s", total);
    }
    TRY(tell_finding_changes(c, ((const struct options *)question->options)->findings, &prose));
    return show_prose("In all", &prose, sink);
}

static void describe(const struct comparison *c, const struct question *question)
{
    describe_weight(&c->selection);
    if (((const struct options *)question->options)->inclusive && !c->is_inclusive)
        monitor_tell(
            question->monitor, WARNING("inclusive_unused"),
            "--inclusive changes nothing here. It takes call stacks, and a key of code such as symbol.");
    describe_test(c, question->monitor);
    for (size_t i = 0; i < c->grouping.keys.count; i++) {
        const struct used_key *used = &c->grouping.keys.items[i];
        if (!used->is_companion && has_word(KEYS_OF_ONE_RUN, used->column->name))
            monitor_tell(question->monitor, NOTE("key_unstable", NAMED("key", used->column->name)),
                         "%s can differ from run to run; symbol, dso_offset, data_member and comm do not.",
                         used->column->name);
    }
}

static void release(void *state)
{
    comparison_free(&((struct diff *)state)->comparison);
}

static struct error *plan(void *state, const struct question *question, struct scan *scan)
{
    struct diff *diff = state;
    struct key_list *keys = &diff->comparison.grouping.keys;
    diff->question = question;
    diff->asked = *(const struct options *)question->options;
    diff->has_gate = diff->asked.fail_above >= 0;
    if (!diff->has_gate && find_setting(&question->settings, "fail-status"))
        return usage_error("--fail-status is the exit status of --fail-above, so it needs that");
    diff->comparison.is_relative = diff->asked.relative;
    diff->comparison.is_inclusive = diff->asked.inclusive;
    TRY(keys_add_asked(keys, question, weight_asked(question)->diff_key));
    return comparison_plan(&diff->comparison, question, scan);
}

static bool has_row_without_key(const struct diff *diff)
{
    tally_each (group, &diff->comparison.grouping.tally)
        if (grouping_word(&diff->comparison.grouping, group, 0) == UNKNOWN)
            return true;
    return false;
}

static struct error *finish(void *state, const struct question *question, struct row_sink *sink)
{
    struct diff *diff = state;
    selection_describe(&diff->comparison.selection);
    comparison_judge(&diff->comparison);
    TRY(summarise(&diff->comparison, question, sink));
    describe(&diff->comparison, question);
    const char *const sides[] = {name_of_side(&diff->comparison, OLD), name_of_side(&diff->comparison, NEW)};
    TRY(warn_of_mismatches(&diff->comparison, sides));
    TRY(write_rows(diff, question, sink));
    bool is_by_field = !question->by.count && keys_find(&diff->comparison.grouping.keys, "data_field") == 0;
    if (is_by_field && !diff->comparison.grouping.has_value[0])
        monitor_tell(question->monitor, NOTE("fields_unknown"),
                     "No contended access has a field. To compare by code, add --by symbol.");
    else if (is_by_field && has_row_without_key(diff))
        monitor_tell(question->monitor, NOTE("fields_unknown"),
                     "The row without a data_field has the contended accesses whose field is unknown. To "
                     "part them by code, add --by data_field,symbol.");
    return diff->has_gate ? check_growth(diff) : NULL;
}

const struct report diff_report = {
    {"diff", "[OLD [NEW]]", "Compare two recordings or builds, and tell change from noise",
     "by weight own bucket rows order filters",
     "OLD and NEW are names, ids, or labels that several runs have; the default is the last two recordings. "
     "Rows are "
     "matched by name, so ASLR and rebuilds do not matter. With several runs a side it compares their means, "
     "and a row is "
     "significant if it changed by more than runs vary. With one run a side only sampling noise is "
     "known.\n\n" KEYS_HELP "Examples:\n"
     "  perfdb diff\n"
     "  perfdb diff before after --by data_member --weight cost\n"
     "  perfdb diff before after --weight hitm\n"
     "  perfdb diff build=main build=pr --fail-above 10 --fail-status 3\n",
     .options = OPTIONS(options, struct options, .fail_above = NO_PERCENT, .fail_status = 1),
     .max_operands = 2},
    .table_rows = 25,
    .state_size = sizeof(struct diff),
    plan,
    finish,
    release,
    .compares_builds = true};
