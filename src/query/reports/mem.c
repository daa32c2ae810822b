/* `mem`: memory latency by any keys, as sums or as a histogram. */
#include "query/latency_buckets.h"
#include "query/latency_sums.h"
#include "query/notes.h"
#include "query/reports.h"

enum { OVERVIEW_ROWS = 8, TABLE_ROWS = 25 };

/* Each op has a timeline of its own. */
static int earliest_first(const void *table, uint32_t a, uint32_t b)
{
    const struct grouping *grouping = &((const struct latency_table *)table)->grouping;
    size_t op = (size_t)grouping_find(grouping, "op");
    int order = compare_values(grouping_value(grouping, a, op), grouping_value(grouping, b, op));
    return order ? order : grouping_compare(grouping, a, b);
}

/* A timeline or a histogram that stops halfway misleads, so by default a table has more room for one. */
static size_t limit_of_series(const struct request *request, const struct row_sink *sink)
{
    return sink->for_people && request->limit == TABLE_ROWS ? 4 * TABLE_ROWS : request->limit;
}

static void add_sum_values(struct result *result, const struct latency_table *table, uint32_t group,
                           struct percentiles ranks)
{
    const struct latency_sum *sum = &table->sums.items[group];
    const struct latency_sum *whole = &table->wholes[sum->is_second_unit];
    bool timed = sum->latency_count;
    struct value values[] = {count_value(sum->samples),
                             count_if(timed, sum->latency_sum),
                             count_if(timed, sum->cost),
                             ratio_value(sum->cost, timed ? whole->cost : 0),
                             ratio_value(sum->latency_sum, sum->latency_count),
                             count_if(timed, ranks.p50),
                             count_if(timed, ranks.p90),
                             count_if(timed, ranks.p99),
                             count_if(timed, sum->max),
                             ratio_value(sum->period, whole->period)};
    grouping_add_values(&table->grouping, group, result);
    result_add_values(result, values, LENGTH(values));
}

static struct error *write_sums(const struct request *request, const struct latency_sums *sums, size_t index,
                                const char *title, struct row_sink *sink)
{
    const struct latency_table *table = &sums->tables[index];
    unsigned untimed = sums->latencies.count ? 0 : 1;
    const struct column columns[] = {
        {"samples", STYLE_COUNT, 0},
        {"latency_sum", STYLE_AMOUNT, 8},
        {"cost", STYLE_AMOUNT, 3},
        {"share", STYLE_SHARE, untimed},
        {"mean", STYLE_AMOUNT, 4},
        {"p50", STYLE_COUNT, untimed},
        {"p90", STYLE_COUNT, 5},
        {"p99", STYLE_COUNT, 1},
        {"max", STYLE_COUNT, 6},
        {"access_share", untimed ? STYLE_SHARE : STYLE_FRACTION, untimed ? 0 : 7}};
    bool is_timeline = sink->for_people && table->grouping.keys[0].key->source == FROM_SECONDS;
    AUTO_VEC struct ranking groups = {0};
    size_t available = rank_all(&groups, table->grouping.groups.count,
                                is_timeline ? limit_of_series(request, sink) : request->limit,
                                is_timeline ? earliest_first : costliest_first, table);
    AUTO_FREE struct percentiles *ranks = latency_percentiles(sums, table, &groups);
    struct result result = result_for(request, sink);
    grouping_add_columns(&table->grouping, &result);
    result_add_columns(&result, columns, LENGTH(columns));
    result_begin(&result, title);
    for (size_t i = 0; i < groups.count; i++) {
        add_sum_values(&result, table, groups.items[i], ranks[i]);
        result_send(&result);
    }
    return result_end(&result, title ? 0 : available);
}

static struct error *write_overview(const struct request *request, struct latency_sums *sums,
                                    struct row_sink *sink)
{
    static const char *const titles[] = {"What served the accesses", "The costliest code",
                                         "The costliest data"};
    struct request part = *request;
    if (!sums->tables[0].grouping.groups.count)
        return write_sums(request, sums, 0, NULL, sink);
    for (size_t i = 0; i < LENGTH(titles); i++) {
        part.limit = i && request->limit == TABLE_ROWS ? OVERVIEW_ROWS : request->limit;
        TRY(write_sums(&part, sums, i, titles[i], sink));
    }
    monitor_notice(request->monitor,
                   "Go on with --by line, --by data_member, --histogram or `perfdb sharing`.");
    return NULL;
}

struct bucket_key {
    uint32_t group, bucket;
};

struct bucket {
    struct bucket_key key;
    uint64_t samples, latency_sum;
};

/* Empty buckets between a group's fastest and slowest are rows too. Returns how many rows it has. */
static size_t write_buckets(struct result *result, const struct latency_table *table,
                            struct interner *buckets, uint32_t group)
{
    const struct latency_sum *sum = &table->sums.items[group];
    size_t rows = 0;
    for (struct bucket_key key = {group, 1}; sum->latency_count && key.bucket <= latency_bucket_of(sum->max);
         key.bucket++) {
        uint32_t found = intern_find(buckets, struct bucket, &key);
        struct bucket bucket = found ? *interned(buckets, struct bucket, found) : (struct bucket){0};
        rows += found || rows;
        if (!rows || (result->request->limit && result->rows >= result->request->limit))
            continue;
        struct value values[] = {count_value(latency_bucket_start(key.bucket)),
                                 count_value(latency_bucket_start(key.bucket + 1) - 1),
                                 count_value(bucket.samples), ratio_value(bucket.samples, sum->latency_count),
                                 count_value(bucket.latency_sum)};
        grouping_add_values(&table->grouping, group, result);
        result_add_values(result, values, LENGTH(values));
        result_send(result);
    }
    return rows;
}

static struct error *write_histogram(const struct request *request, const struct latency_sums *sums,
                                     struct row_sink *sink)
{
    static const struct column columns[] = {{"latency_from", STYLE_COUNT, 0},
                                            {"latency_to", STYLE_COUNT, 0},
                                            {"samples", STYLE_COUNT, 0},
                                            {"share", STYLE_SHARE, 0},
                                            {"latency_sum", STYLE_AMOUNT, 1}};
    const struct latency_table *table = &sums->tables[0];
    CLEANUP(interner_free) struct interner buckets = {0};
    for (size_t i = 0; i < sums->latencies.count; i++) {
        struct bucket_key key = {table->groups.items[i], latency_bucket_of(sums->latencies.items[i])};
        struct bucket *bucket = intern_item(&buckets, struct bucket, &key, NULL);
        bucket->samples++;
        bucket->latency_sum += sums->latencies.items[i];
    }
    AUTO_VEC struct ranking groups = {0};
    rank_all(&groups, table->grouping.groups.count, 0, costliest_first, table);
    struct request whole_histograms = *request;
    whole_histograms.limit = limit_of_series(request, sink);
    struct result result = result_for(&whole_histograms, sink);
    grouping_add_columns(&table->grouping, &result);
    result_add_columns(&result, columns, LENGTH(columns));
    result_begin(&result, NULL);
    size_t available = 0;
    vec_each (group, &groups)
        available += write_buckets(&result, table, &buckets, *group);
    return result_end(&result, available);
}

static struct error *check_latencies(const struct selection *selection)
{
    vec_each (recording, &selection->recordings)
        vec_each (event, &recording->events)
            if (event->chosen && event->latency_samples)
                return NULL;
    return failure("this does not apply: no latencies were recorded.\n"
                   "Record with `perf mem record -- COMMAND` on Intel, or "
                   "`perf record -e ibs_op// -a -d -W --raw-samples -- COMMAND` on AMD");
}

static struct error *run(const struct request *request, struct row_sink *sink)
{
    CLEANUP(latency_sums_free) struct latency_sums sums = {0};
    AUTO_SELECTION selection = {0};
    bool overview = sink->for_people && !request->by && !request->histogram;
    if (overview) {
        TRY(latency_sums_add_table(&sums, "served_by"));
        TRY(latency_sums_add_table(&sums, "symbol"));
        TRY(latency_sums_add_table(&sums, "data_symbol,data_mapping"));
    } else {
        const char *usual_key = request->histogram ? "op" : "level";
        TRY(latency_sums_add_table(&sums, request->by ? request->by : usual_key));
    }
    TRY(select_samples(request, SUBJECT_MEMORY, &selection));
    if (request->histogram)
        TRY(check_latencies(&selection));
    selection_describe(&selection);
    describe_memory_bias(&selection);
    TRY(latency_sums_fill(&sums, &selection));
    grouping_note_missing(&sums.tables[0].grouping, request);
    if (sums.latencies.count)
        monitor_notice(request->monitor, "Latencies are in cycles; cost is latency times period.");
    if (request->histogram)
        return write_histogram(request, &sums, sink);
    return overview ? write_overview(request, &sums, sink) : write_sums(request, &sums, 0, NULL, sink);
}

const struct report mem_report = {{"mem", "", "Memory latency by level, code, data or any other key",
                                   "by histogram bucket rows recording filters",
                                   "With no --by, a table gives an overview and other formats give the "
                                   "levels. `cost` is the sum of latency times period, "
                                   "`share` a row's part of it, and `access_share` its part of the accesses. "
                                   "Percentiles are exact.\n\n" KEYS_HELP "Examples:\n"
                                   "  perfdb mem\n"
                                   "  perfdb mem --by line,data_member --level RAM\n"
                                   "  perfdb mem --by time --bucket 100ms\n"
                                   "  perfdb mem --histogram --by level\n"},
                                  0,
                                  TABLE_ROWS,
                                  run};
