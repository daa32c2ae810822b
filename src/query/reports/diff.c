/* `diff`: two recordings side by side, with a test that tells a change from sampling noise. */
#include <math.h>

#include "query/grouping.h"
#include "query/notes.h"
#include "query/percent.h"
#include "query/reports.h"

/* The chance that two samplings of the same behaviour show any significant row at all. */
#define FALSE_ALARM_RATE 0.01

#define KEYS_OF_ONE_RUN "ip addr cache_line page_addr pid tid process_id recording_id"

enum { OLD, NEW };

struct diff_row {
    uint64_t weights[2], samples[2];
    double squares[2]; /* of the samples' weights: the variance of a sum over randomly arriving samples */
    double delta, p_value;
    bool significant;
};

struct diff {
    struct selection selection;
    struct grouping grouping;
    VEC(struct diff_row) rows;
    size_t side;
    uint64_t wholes[2];
    double whole_squares[2], scales[2];
};

static void add_sample(void *context, const struct scanned *sample)
{
    struct diff *diff = context;
    uint64_t weight = sample_weight(diff->selection.weight, sample);
    if (!weight && diff->selection.weight >= WEIGHT_LATENCY)
        return;
    uint32_t group = grouping_group(&diff->grouping, sample);
    vec_extend(&diff->rows, (size_t)group + 1);
    struct diff_row *row = &diff->rows.items[group];
    row->weights[diff->side] += weight;
    row->samples[diff->side]++;
    row->squares[diff->side] += (double)weight * (double)weight;
    diff->wholes[diff->side] += weight;
    diff->whole_squares[diff->side] += (double)weight * (double)weight;
}

/* What one more sample would add to a row. Where the row has none, the other rows tell. */
static double grain_of(const struct diff *diff, const struct diff_row *row, size_t side)
{
    double squares = row->weights[side] ? row->squares[side] : diff->whole_squares[side];
    uint64_t weight = row->weights[side] ? row->weights[side] : diff->wholes[side];
    return weight ? squares / (double)weight * diff->scales[side] : 0;
}

/*
 * The larger of two estimates. One is from each side's own samples, and misses that a coarsely sampled side
 * may lack a row by chance. The other pools both sides, and is too small where such a side has a lucky few.
 */
static double variance_of(const struct diff *diff, const struct diff_row *row)
{
    double amounts[2];
    double grains[2];
    for (size_t side = OLD; side <= NEW; side++) {
        amounts[side] = (double)row->weights[side] * diff->scales[side];
        grains[side] = grain_of(diff, row, side);
    }
    double separate = amounts[OLD] * grains[OLD] + amounts[NEW] * grains[NEW];
    double pooled = amounts[OLD] * grains[NEW] + amounts[NEW] * grains[OLD];
    return MAX(separate, pooled);
}

/* A two-sided z-test of each row, with Bonferroni's correction for their number. */
static void test_rows(struct diff *diff, bool relative)
{
    for (size_t side = OLD; side <= NEW; side++)
        diff->scales[side] = relative && diff->wholes[side] ? 1 / (double)diff->wholes[side] : 1;
    const double *scale = diff->scales;
    vec_each (row, &diff->rows) {
        double variance = variance_of(diff, row);
        row->delta = (double)row->weights[NEW] * scale[NEW] - (double)row->weights[OLD] * scale[OLD];
        row->p_value = variance > 0 ? erfc(fabs(row->delta) / sqrt(2 * variance)) : 1;
        row->significant = row->p_value * diff->grouping.groups.count < FALSE_ALARM_RATE;
    }
}

static int largest_change_first(const void *context, uint32_t a, uint32_t b)
{
    const struct diff *diff = context;
    const struct diff_row *x = &diff->rows.items[a];
    const struct diff_row *y = &diff->rows.items[b];
    if (x->significant != y->significant)
        return COMPARE(y->significant, x->significant);
    int order = fabs(x->delta) != fabs(y->delta) ? COMPARE(fabs(y->delta), fabs(x->delta))
                                                 : COMPARE(y->delta, x->delta);
    return order ? order : grouping_compare(&diff->grouping, a, b);
}

static double old_amount(const struct diff *diff, uint64_t weight)
{
    return (double)weight * diff->scales[OLD];
}

static void add_values(const struct diff *diff, const struct diff_row *row, bool relative,
                       struct result *result)
{
    for (size_t side = OLD; side <= NEW; side++)
        result_add(result, relative ? real_value((double)row->weights[side] * diff->scales[side])
                                    : count_value(row->weights[side]));
    struct value values[] = {
        relative ? real_value(row->delta) : count_value(row->weights[NEW] - row->weights[OLD]),
        row->weights[OLD] ? real_value(row->delta / old_amount(diff, row->weights[OLD])) : null_value(),
        integer_value(row->significant),
        count_value(row->samples[OLD]),
        count_value(row->samples[NEW]),
        real_value(row->p_value)};
    result_add_values(result, values, LENGTH(values));
}

static struct error *write_rows(const struct diff *diff, const struct request *request, struct row_sink *sink)
{
    enum column_style amount = request->relative ? STYLE_FRACTION : weight_style(&diff->selection);
    enum column_style delta = amount == STYLE_DURATION ? STYLE_TIME_DELTA : STYLE_DELTA;
    const struct column columns[] = {{"old", amount, 0},
                                     {"new", amount, 0},
                                     {"delta", request->relative ? STYLE_CHANGE : delta, 0},
                                     {"change", STYLE_CHANGE, 0},
                                     {"significant", STYLE_FLAG, 0},
                                     {"old_samples", STYLE_COUNT, 3},
                                     {"new_samples", STYLE_COUNT, 3},
                                     {"p_value", STYLE_CHANCE, 4}};
    AUTO_VEC struct ranking groups = {0};
    size_t available =
        rank_all(&groups, diff->grouping.groups.count, request->limit, largest_change_first, diff);
    struct result result = result_for(request, sink);
    grouping_add_columns(&diff->grouping, &result);
    result_add_columns(&result, columns, LENGTH(columns));
    result_begin(&result, NULL);
    vec_each (group, &groups) {
        grouping_add_values(&diff->grouping, *group, &result);
        add_values(diff, &diff->rows.items[*group], request->relative, &result);
        result_send(&result);
    }
    return result_end(&result, available);
}

/* A gate must not pass for want of evidence. */
static struct error *check_evidence(const struct diff *diff)
{
    if (!diff->grouping.groups.count)
        return error_new(ERROR_THRESHOLD,
                         "--fail-above has nothing to judge, since no sample matches. Check the filters");
    vec_each (recording, &diff->selection.recordings)
        if (!recording->complete && !diff->selection.request->relative)
            return error_new(ERROR_THRESHOLD,
                             "--fail-above cannot judge totals, since recording %s is incomplete. Record "
                             "again, or compare shares with --relative",
                             recording->name);
    return NULL;
}

/* A row that is new has nothing of its own to grow from, so it is measured against the old total. */
static struct error *check_growth(const struct diff *diff, double percent)
{
    TRY(check_evidence(diff));
    size_t count = 0;
    vec_each (row, &diff->rows)
        count += row->significant &&
                 100 * row->delta >
                     percent * old_amount(diff, row->weights[OLD] ? row->weights[OLD] : diff->wholes[OLD]);
    return count ? error_new(ERROR_THRESHOLD, "%zu %s significantly and by more than %g%%", count,
                             count == 1 ? "row grew" : "rows grew", percent)
                 : NULL;
}

static void describe(const struct diff *diff, const struct request *request)
{
    const struct selected_recording *recordings = diff->selection.recordings.items;
    describe_weight(&diff->selection);
    if (diff->wholes[OLD])
        monitor_notice(request->monitor, "From %s to %s the total changed by %+.1f%%.%s",
                       recordings[OLD].name, recordings[NEW].name,
                       100 * ((double)diff->wholes[NEW] / (double)diff->wholes[OLD] - 1),
                       request->relative ? "" : " To compare shares, add --relative.");
    monitor_notice(request->monitor, "Significant: beyond sampling noise, by a z-test at 1%% over all rows.");
    for (size_t i = 0; i < diff->grouping.key_count; i++) {
        const struct used_key *used = &diff->grouping.keys[i];
        if (!used->is_companion && has_word(KEYS_OF_ONE_RUN, used->key->name))
            monitor_notice(request->monitor,
                           "%s can differ from run to run; symbol, dso_offset, data_member and comm do not.",
                           used->key->name);
    }
    grouping_note_missing(&diff->grouping, request);
}

static void diff_free(struct diff *diff)
{
    selection_free(&diff->selection);
    grouping_free(&diff->grouping);
    vec_free(&diff->rows);
}

static struct error *run(const struct request *request, struct row_sink *sink)
{
    double percent = 0;
    if (request->fail_above && !parse_percent(request->fail_above, &percent))
        return usage_error("--fail-above takes a percentage, such as 5, and not '%s'", request->fail_above);
    CLEANUP(diff_free) struct diff diff = {.grouping = {.across_runs = true}};
    TRY(grouping_add_keys(&diff.grouping, request->by ? request->by : "symbol"));
    TRY(select_pair(request, SUBJECT_CODE, &diff.selection));
    selection_describe(&diff.selection);
    struct scan scan = {.columns =
                            grouping_scan_columns(&diff.grouping) | weight_columns(diff.selection.weight),
                        .visit = add_sample,
                        .context = &diff};
    for (diff.side = OLD; diff.side <= NEW; diff.side++) {
        TRY(grouping_load(&diff.grouping, &diff.selection, &diff.selection.recordings.items[diff.side]));
        TRY(scan_samples(&diff.selection, &diff.selection.recordings.items[diff.side], &scan));
    }
    test_rows(&diff, request->relative);
    describe(&diff, request);
    TRY(write_rows(&diff, request, sink));
    return request->fail_above ? check_growth(&diff, percent) : NULL;
}

const struct report diff_report = {{"diff", "[OLD [NEW]]",
                                    "Compare two recordings, and tell change from noise",
                                    "by weight bucket relative fail-above rows filters",
                                    "OLD and NEW are names or ids; the default is the last two. Rows are "
                                    "matched by name, so ASLR and rebuilds do not matter. "
                                    "A row is significant if a z-test on its sampling noise says so, at 1% "
                                    "over all rows. Noise between runs is not sampling noise: "
                                    "give --fail-above room for it.\n\n" KEYS_HELP "Examples:\n"
                                    "  perfdb diff\n"
                                    "  perfdb diff before after --by data_member --weight cost\n"
                                    "  perfdb diff --fail-above 10\n"},
                                   2,
                                   25,
                                   run};
