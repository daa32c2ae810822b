/* `ibs`: what AMD's IBS registers say about ops or fetches. */
#include "query/grouping.h"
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
    uint64_t samples, cost;
    uint64_t sums[LENGTH(op_measures)], counts[LENGTH(op_measures)];
};

struct ibs {
    const struct measure *measures;
    size_t measure_count;
    struct grouping grouping;
    VEC(struct ibs_row) rows;
    uint64_t whole;
};

static void add_sample(void *context, const struct scanned *sample)
{
    struct ibs *ibs = context;
    uint32_t group = grouping_group(&ibs->grouping, sample);
    vec_extend(&ibs->rows, (size_t)group + 1);
    struct ibs_row *row = &ibs->rows.items[group];
    uint64_t cost = (uint64_t)MAX(sample->numbers[0], 0) * sample->period;
    row->samples++;
    row->cost += cost;
    ibs->whole += cost;
    for (size_t i = 0; i < ibs->measure_count; i++) {
        row->counts[i] += sample->numbers[i] >= 0;
        row->sums[i] += (uint64_t)MAX(sample->numbers[i], 0);
    }
}

static int slowest_first(const void *context, uint32_t a, uint32_t b)
{
    const struct ibs *ibs = context;
    int order = COMPARE(ibs->rows.items[b].cost, ibs->rows.items[a].cost);
    return order ? order : grouping_compare(&ibs->grouping, a, b);
}

static struct error *write_rows(const struct ibs *ibs, const struct request *request, struct row_sink *sink)
{
    AUTO_VEC struct ranking groups = {0};
    size_t available = rank_all(&groups, ibs->grouping.groups.count, request->limit, slowest_first, ibs);
    struct result result = result_for(request, sink);
    grouping_add_columns(&ibs->grouping, &result);
    result_add_column(&result, "samples", STYLE_COUNT, 0);
    result_add_column(&result, "share", STYLE_SHARE, 0);
    for (size_t i = 0; i < ibs->measure_count; i++)
        result_add_columns(&result, &ibs->measures[i].column, 1);
    result_begin(&result, NULL);
    vec_each (group, &groups) {
        const struct ibs_row *row = &ibs->rows.items[*group];
        grouping_add_values(&ibs->grouping, *group, &result);
        result_add(&result, count_value(row->samples));
        result_add(&result, ratio_value(row->cost, ibs->whole));
        for (size_t i = 0; i < ibs->measure_count; i++)
            result_add(&result, ibs->measures[i].summary == SUM ? count_value(row->sums[i])
                                                                : ratio_value(row->sums[i], row->counts[i]));
        result_send(&result);
    }
    return result_end(&result, available);
}

static void ibs_free(struct ibs *ibs)
{
    grouping_free(&ibs->grouping);
    vec_free(&ibs->rows);
}

static struct error *run(const struct request *request, struct row_sink *sink)
{
    CLEANUP(ibs_free)
    struct ibs ibs = {.measures = request->fetch ? fetch_measures : op_measures,
                      .measure_count = request->fetch ? LENGTH(fetch_measures) : LENGTH(op_measures)};
    AUTO_SELECTION selection = {0};
    AUTO_TEXT columns = {0};
    TRY(grouping_add_keys(&ibs.grouping, request->by ? request->by : "symbol"));
    TRY(select_samples(request, request->fetch ? SUBJECT_IBS_FETCH : SUBJECT_IBS_OP, &selection));
    selection_describe(&selection);
    describe_filtering(&selection);
    for (size_t i = 0; i < ibs.measure_count; i++)
        text_format(&columns, "%sifnull(v.%s, -1)", i ? ", " : "", ibs.measures[i].source);
    struct scan scan = {.columns = SCAN_PERIOD | grouping_scan_columns(&ibs.grouping),
                        .visit = add_sample,
                        .context = &ibs,
                        .numbers = text_string(&columns),
                        .number_count = ibs.measure_count,
                        .join = request->fetch ? "CROSS JOIN _fetches v ON v.id = s.id"
                                               : "CROSS JOIN ibs_op_samples v ON v.sample_id = s.id"};
    vec_each (recording, &selection.recordings) {
        TRY(grouping_load(&ibs.grouping, &selection, recording));
        TRY(scan_samples(&selection, recording, &scan));
    }
    grouping_note_missing(&ibs.grouping, request);
    monitor_notice(request->monitor, "Times are means, in cycles; share is of all %s.",
                   request->fetch ? "fetch latency" : "time from tag to retire");
    return write_rows(&ibs, request, sink);
}

const struct report ibs_report = {{"ibs", "", "AMD IBS: time to retire, miss rates and mispredictions",
                                   "by fetch bucket rows recording filters",
                                   "Times are means in cycles, and rates are fractions, each over the "
                                   "samples where that field is valid. `share` is a row's part "
                                   "of all time from tag to retire, or of all fetch latency.\n\n" KEYS_HELP
                                   "Examples:\n"
                                   "  perfdb ibs\n"
                                   "  perfdb ibs --by line --symbol lookup\n"
                                   "  perfdb ibs --fetch\n"},
                                  0,
                                  25,
                                  run};
