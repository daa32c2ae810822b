/* `diff`: two recordings side by side, with a test that tells a change from sampling noise. */
#include <math.h>

#include "query/grouping.h"
#include "query/notes.h"
#include "query/percent.h"
#include "query/reports.h"

/* The chance that two samplings of the same behaviour show any significant row at all. */
#define FALSE_ALARM_RATE 0.01

#define KEYS_OF_ONE_RUN                                                                                      \
    "ip addr cache_line page_addr pid tid process_id recording_id stack_id sample_id event_id binary_id "    \
    "phys_addr allocation_id alloc_stack_id"

enum { OLD, NEW };

struct diff_row {
    sum_t weights[2];
    uint64_t samples[2];
    double squares[2]; /* of the samples' weights: the variance of a sum over randomly arriving samples */
    double delta, p_value;
    bool significant;
};

struct diff {
    struct selection selection;
    struct grouping grouping;
    size_t side;
    struct diff_row whole;
    double scales[2], fail_above;
};

static void add_rows(const void *context, void *const *states, const struct batch *batch,
                     const uint64_t *const *inputs)
{
    (void)inputs;
    const struct diff *diff = context;
    batch_each (row, batch) {
        struct diff_row *sum = *states++;
        sum_t weight = weight_of(diff->selection.weight, batch, row);
        double real = weight >> 63 ? (double)weight : (double)(int64_t)weight; /* the second is much faster */
        sum->weights[diff->side] += weight;
        sum->samples[diff->side]++;
        sum->squares[diff->side] += real * real;
    }
}

static void merge_rows(void *into, const void *from)
{
    struct diff_row *sum = into;
    const struct diff_row *more = from;
    for (size_t side = OLD; side <= NEW; side++) {
        sum->weights[side] += more->weights[side];
        sum->samples[side] += more->samples[side];
        sum->squares[side] += more->squares[side];
    }
}

static struct error *begin_side(void *context, const struct selected_recording *recording)
{
    struct diff *diff = context;
    diff->side = (size_t)(recording - diff->selection.recordings.items);
    return NULL;
}

/* What one more sample would add to a row. Where the row has none, the other rows tell. */
static double grain_of(const struct diff *diff, const struct diff_row *row, size_t side)
{
    double squares = (row->weights[side] ? row : &diff->whole)->squares[side];
    sum_t weight = (row->weights[side] ? row : &diff->whole)->weights[side];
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
    tally_each (group, &diff->grouping.tally)
        merge_rows(&diff->whole, grouping_state(&diff->grouping, group));
    for (size_t side = OLD; side <= NEW; side++)
        diff->scales[side] =
            relative && diff->whole.weights[side] ? 1 / (double)diff->whole.weights[side] : 1;
    double count = (double)tally_count(&diff->grouping.tally);
    const double *scale = diff->scales;
    tally_each (group, &diff->grouping.tally) {
        struct diff_row *row = grouping_state(&diff->grouping, group);
        double variance = variance_of(diff, row);
        row->delta = (double)row->weights[NEW] * scale[NEW] - (double)row->weights[OLD] * scale[OLD];
        row->p_value = variance > 0 ? erfc(fabs(row->delta) / sqrt(2 * variance)) : 1;
        row->significant = row->p_value * count < FALSE_ALARM_RATE;
    }
}

static int largest_change_first(const void *context, uint32_t a, uint32_t b)
{
    const struct diff *diff = context;
    const struct diff_row *x = grouping_state(&diff->grouping, a);
    const struct diff_row *y = grouping_state(&diff->grouping, b);
    if (x->significant != y->significant)
        return COMPARE(y->significant, x->significant);
    int order = fabs(x->delta) != fabs(y->delta) ? COMPARE(fabs(y->delta), fabs(x->delta))
                                                 : COMPARE(y->delta, x->delta);
    return order ? order : grouping_compare(&diff->grouping, a, b);
}

static double old_amount(const struct diff *diff, sum_t weight)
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

static struct error *write_rows(struct diff *diff, const struct request *request, struct row_sink *sink)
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
    size_t available;
    TRY(grouping_rank(&diff->grouping, &(struct ranker){request->limit, largest_change_first, diff, NULL},
                      &groups, &available));
    TRY(grouping_note_missing(&diff->grouping));
    struct result result = result_for(request, sink);
    keys_add_columns(&diff->grouping.keys, &result);
    result_add_columns(&result, columns, LENGTH(columns));
    result_begin(&result, NULL);
    vec_each (group, &groups) {
        grouping_add_values(&diff->grouping, *group, &result);
        add_values(diff, grouping_state(&diff->grouping, *group), request->relative, &result);
        result_send(&result);
    }
    return result_end(&result, available);
}

/* A gate must not pass for want of evidence. */
static struct error *check_evidence(const struct diff *diff)
{
    if (!tally_count(&diff->grouping.tally))
        return error_new(ERROR_THRESHOLD,
                         "--fail-above has nothing to judge, since no sample matches. Check the filters");
    vec_each (recording, &diff->selection.recordings)
        if (!recording->row->complete && !diff->selection.request->relative)
            return error_new(ERROR_THRESHOLD,
                             "--fail-above cannot judge totals, since recording %s is incomplete. Record "
                             "again, or compare shares with --relative",
                             recording->row->name);
    return NULL;
}

/* A row that is new has nothing of its own to grow from, so it is measured against the old total. */
static struct error *check_growth(const struct diff *diff, double percent)
{
    TRY(check_evidence(diff));
    size_t count = 0;
    tally_each (group, &diff->grouping.tally) {
        const struct diff_row *row = grouping_state(&diff->grouping, group);
        count += row->significant &&
                 100 * row->delta >
                     percent * old_amount(diff, (row->weights[OLD] ? row : &diff->whole)->weights[OLD]);
    }
    return count ? error_new(ERROR_THRESHOLD, "%zu %s significantly and by more than %g%%", count,
                             count == 1 ? "row grew" : "rows grew", percent)
                 : NULL;
}

static void describe(const struct diff *diff, const struct request *request)
{
    const struct selected_recording *recordings = diff->selection.recordings.items;
    describe_weight(&diff->selection);
    const sum_t *wholes = diff->whole.weights;
    if (wholes[OLD])
        monitor_notice(request->monitor, "From %s to %s the total changed by %+.1f%%.%s",
                       recordings[OLD].row->name, recordings[NEW].row->name,
                       100 * ((double)wholes[NEW] / (double)wholes[OLD] - 1),
                       request->relative ? "" : " To compare shares, add --relative.");
    monitor_notice(request->monitor, "Significant: beyond sampling noise, by a z-test at 1%% over all rows.");
    for (size_t i = 0; i < diff->grouping.keys.count; i++) {
        const struct used_key *used = &diff->grouping.keys.items[i];
        if (!used->is_companion && has_word(KEYS_OF_ONE_RUN, used->column->name))
            monitor_notice(request->monitor,
                           "%s can differ from run to run; symbol, dso_offset, data_member and comm do not.",
                           used->column->name);
    }
}

static void release(void *state)
{
    struct diff *diff = state;
    selection_free(&diff->selection);
    grouping_free(&diff->grouping);
}

static struct error *plan(void *state, const struct request *request, struct scan *scan)
{
    struct diff *diff = state;
    if (request->fail_above && !parse_percent(request->fail_above, &diff->fail_above))
        return usage_error("--fail-above takes a percentage, such as 5, and not '%s'", request->fail_above);
    diff->grouping.across_runs = true;
    TRY(keys_add(&diff->grouping.keys, request->by             ? request->by
                                       : request->filters.hitm ? "data_field"
                                                               : "symbol"));
    TRY(keys_check_bucket(&diff->grouping.keys, request));
    TRY(select_pair(request, SUBJECT_CODE, &diff->selection));
    enum weight weight = diff->selection.weight;
    struct aggregate sums = {sizeof(struct diff_row), weight_fields(weight), required_for_weight(weight),
                             .add = add_rows,         .merge = merge_rows,   .begin = begin_side,
                             .context = diff};
    return grouping_plan(&diff->grouping, &diff->selection, &sums, scan);
}

static struct error *finish(void *state, const struct request *request, struct row_sink *sink)
{
    struct diff *diff = state;
    selection_describe(&diff->selection);
    test_rows(diff, request->relative);
    describe(diff, request);
    TRY(write_rows(diff, request, sink));
    return request->fail_above ? check_growth(diff, diff->fail_above) : NULL;
}

const struct report diff_report = {{"diff", "[OLD [NEW]]",
                                    "Compare two recordings, and tell change from noise",
                                    "by weight own bucket relative fail-above rows filters",
                                    "OLD and NEW are names or ids; the default is the last two. Rows are "
                                    "matched by name, so ASLR and rebuilds do not matter. "
                                    "A row is significant if a z-test on its sampling noise says so, at 1% "
                                    "over all rows. Noise between runs is not sampling noise: "
                                    "give --fail-above room for it.\n\n" KEYS_HELP "Examples:\n"
                                    "  perfdb diff\n"
                                    "  perfdb diff before after --by data_member --weight cost\n"
                                    "  perfdb diff before after --weight hitm\n"
                                    "  perfdb diff --fail-above 10\n"},
                                   2,
                                   25,
                                   sizeof(struct diff),
                                   plan,
                                   finish,
                                   release};
