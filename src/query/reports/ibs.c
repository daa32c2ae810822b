/* `ibs`: what AMD's IBS registers say about ops or fetches. */
#include "query/engine/grouping.h"
#include "query/notes.h"
#include "query/reports.h"

enum summary { SUM, MEAN };

/* Over the samples where the view's column is valid. The first of a list ranks the rows. */
struct measure {
    struct column column;
    const char *source;
    enum summary summary;
};

static const struct measure op_measures[] = {
    {{"tag_to_ret", STYLE_DECIMAL, 0}, "tag_to_ret", MEAN},
    {{"comp_to_ret", STYLE_DECIMAL, 8}, "comp_to_ret", MEAN},
    {{"loads", STYLE_COUNT, 7}, "is_load", SUM},
    {{"stores", STYLE_COUNT, 7}, "is_store", SUM},
    {{"dc_miss_rate", STYLE_FRACTION, 0}, "dc_miss", MEAN},
    {{"l2_miss_rate", STYLE_FRACTION, 5}, "l2_miss", MEAN},
    {{"dc_miss_latency", STYLE_DECIMAL, 2}, "dc_miss_latency", MEAN},
    {{"l1_tlb_miss_rate", STYLE_FRACTION, 3}, "l1_tlb_miss", MEAN},
    {{"l2_tlb_miss_rate", STYLE_FRACTION, 6}, "l2_tlb_miss", MEAN},
    {{"tlb_refill_latency", STYLE_DECIMAL, 4}, "tlb_refill_latency", MEAN},
    {{"branches", STYLE_COUNT, 7}, "is_branch", SUM},
    {{"mispredict_rate", STYLE_FRACTION, 1}, "branch_mispredicted", MEAN},
};

static const struct measure fetch_measures[] = {
    {{"fetch_latency", STYLE_DECIMAL, 0}, "fetch_latency", MEAN},
    {{"completed_rate", STYLE_FRACTION, 7}, "completed", MEAN},
    {{"op_cache_miss_rate", STYLE_FRACTION, 4}, "op_cache_miss", MEAN},
    {{"ic_miss_rate", STYLE_FRACTION, IF_EMPTY}, "ic_miss", MEAN},
    {{"l2_miss_rate", STYLE_FRACTION, 2}, "l2_miss", MEAN},
    {{"l3_miss_rate", STYLE_FRACTION, 6}, "l3_miss", MEAN},
    {{"l1_tlb_miss_rate", STYLE_FRACTION, 1}, "l1_tlb_miss", MEAN},
    {{"l2_tlb_miss_rate", STYLE_FRACTION, 5}, "l2_tlb_miss", MEAN},
    {{"itlb_refill_latency", STYLE_DECIMAL, 3}, "itlb_refill_latency", MEAN},
};

struct ibs_row {
    sum_t cost;
    uint64_t samples;
    uint64_t sums[LENGTH(op_measures)], counts[LENGTH(op_measures)]; /* no field has over 16 bits */
};

struct ibs {
    struct selection selection;
    const struct measure *measures;
    size_t measure_count;
    struct grouping grouping;
    sum_t whole;
};

static void add_rows(const void *context, void *const *states, const struct batch *batch,
                     const uint64_t *const *inputs)
{
    size_t count = ((const struct ibs *)context)->measure_count;
    batch_each (row, batch) {
        struct ibs_row *sum = *states++;
        sum->cost += known_or(inputs[0][row], 0) * weight_of(WEIGHT_PERIOD, batch, row);
        sum->samples++;
        for (size_t i = 0; i < count; i++) {
            uint64_t is_known = inputs[i][row] != UNKNOWN;
            sum->counts[i] += is_known;
            sum->sums[i] += inputs[i][row] & -is_known;
        }
    }
}

static void merge_rows(void *into, const void *from)
{
    struct ibs_row *sum = into;
    const struct ibs_row *more = from;
    sum->cost += more->cost;
    sum->samples += more->samples;
    merge_counts(sum->sums, more->sums, LENGTH(sum->sums));
    merge_counts(sum->counts, more->counts, LENGTH(sum->counts));
}

struct options {
    bool fetch;
};

static const struct option_info options[] = {
    {"fetch", NULL, INTO(struct options, fetch), "report on instruction fetches, not on ops"}};

static bool wants_fetches(const struct question *question)
{
    return ((const struct options *)question->options)->fetch;
}

static struct error *plan(void *state, const struct question *question, struct scan *scan)
{
    struct ibs *ibs = state;
    ibs->measures = wants_fetches(question) ? fetch_measures : op_measures;
    ibs->measure_count = wants_fetches(question) ? LENGTH(fetch_measures) : LENGTH(op_measures);
    ibs->grouping.keys.view = wants_fetches(question) ? VIEW_IBS_FETCH_SAMPLES : VIEW_IBS_OP_SAMPLES;
    TRY(keys_add_asked(&ibs->grouping.keys, question, "symbol"));
    TRY(select_samples(question, wants_fetches(question) ? SUBJECT_IBS_FETCH : SUBJECT_IBS_OP,
                       &ibs->selection));
    struct aggregate sums = {sizeof(struct ibs_row),
                             NEEDS(period),
                             wants_fetches(question) ? FIELD_BIT(FETCH_FIELD(completed)) : NEEDS(ibs_valid),
                             .add = add_rows,
                             .merge = merge_rows,
                             .context = ibs,
                             .keeps_few = question->limit};
    for (size_t i = 0; i < ibs->measure_count; i++)
        sums.inputs[i] = find_column(ibs->grouping.keys.view, ibs->measures[i].source);
    return grouping_plan(&ibs->grouping, &ibs->selection, &sums, scan);
}

static void add_to_whole(void *context, uint32_t group)
{
    struct ibs *ibs = context;
    ibs->whole += ((const struct ibs_row *)grouping_state(&ibs->grouping, group))->cost;
}

static int slowest_first(const void *context, uint32_t a, uint32_t b)
{
    const struct ibs *ibs = context;
    const struct ibs_row *x = grouping_state(&ibs->grouping, a);
    const struct ibs_row *y = grouping_state(&ibs->grouping, b);
    bool is_timeline = ibs->selection.question->for_people && keys_make_timeline(&ibs->grouping.keys);
    return x->cost != y->cost && !is_timeline ? COMPARE(y->cost, x->cost)
                                              : grouping_compare(&ibs->grouping, a, b);
}

/* Then its mean is the key's value, and would only be a second column of that name. */
static bool is_a_key(const struct ibs *ibs, size_t measure)
{
    return keys_find(&ibs->grouping.keys, ibs->measures[measure].column.name) >= 0;
}

static struct error *finish(void *state, const struct question *question, struct row_sink *sink)
{
    struct ibs *ibs = state;
    AUTO_VEC struct ranking groups = {0};
    size_t available;
    selection_describe(&ibs->selection);
    describe_filtering(&ibs->selection);
    TRY(grouping_rank(&ibs->grouping, &(struct ranker){question->limit, slowest_first, ibs, add_to_whole},
                      &groups, &available));
    TRY(grouping_note_missing(&ibs->grouping));
    monitor_tell(question->monitor, NOTE("units"), "Times are means, in cycles; share is of all %s.",
                 wants_fetches(question) ? "fetch latency" : "time from tag to retire");
    struct result result = result_for(question, sink);
    keys_add_columns(&ibs->grouping.keys, &result);
    result_add_column(&result, "samples", STYLE_COUNT, 0);
    result_add_column(&result, "share", STYLE_SHARE, 0);
    for (size_t i = 0; i < ibs->measure_count; i++)
        if (!is_a_key(ibs, i))
            result_add_columns(&result, &ibs->measures[i].column, 1);
    result_begin(&result, NULL);
    vec_each (group, &groups) {
        const struct ibs_row *row = grouping_state(&ibs->grouping, *group);
        grouping_add_values(&ibs->grouping, *group, &result);
        result_add(&result, count_value(row->samples));
        result_add(&result, ratio_value(row->cost, ibs->whole));
        for (size_t i = 0; i < ibs->measure_count; i++)
            if (!is_a_key(ibs, i))
                result_add(&result, ibs->measures[i].summary == SUM
                                        ? count_value(row->sums[i])
                                        : ratio_value(row->sums[i], row->counts[i]));
        result_send(&result);
    }
    return result_end(&result, available);
}

static void release(void *state)
{
    struct ibs *ibs = state;
    grouping_free(&ibs->grouping);
    selection_free(&ibs->selection);
}

const struct report ibs_report = {{"ibs", "", "AMD IBS: time to retire, miss rates and mispredictions",
                                   "by own bucket rows order recording filters",
                                   "Times are means in cycles, and rates are fractions, each over the "
                                   "samples where that field is valid. `share` is a row's part "
                                   "of all time from tag to retire, or of all fetch latency.\n\n" KEYS_HELP
                                   "Examples:\n"
                                   "  perfdb ibs\n"
                                   "  perfdb ibs --by line --symbol lookup\n"
                                   "  perfdb ibs --fetch\n",
                                   .options = OPTIONS(options, struct options)},
                                  .table_rows = 25,
                                  .state_size = sizeof(struct ibs),
                                  plan,
                                  finish,
                                  release};
