#include "query/timeline.h"

#include "query/grouping.h"
#include "query/latency_buckets.h"

enum { MILLISECOND = 1000000, WANTED_BUCKETS = 160, MOST_BUCKETS = 100000 };
/* The last one starts at 65,536 cycles and has no end. */
enum { HEATMAP_BUCKETS = 32 };

struct time_slot {
    uint64_t samples, latency_samples, latency_sum;
    uint64_t by_latency[HEATMAP_BUCKETS];
};

struct filling {
    struct time_axis axis;
    enum weight weight;
    uint64_t origin;
    struct time_slot *slots;
};

struct value milliseconds_value(uint64_t nanoseconds)
{
    return nanoseconds % MILLISECOND ? ratio_value(nanoseconds, MILLISECOND)
                                     : count_value(nanoseconds / MILLISECOND);
}

/* `first` stays above `last` if there is no time. */
static struct error *find_span(const struct selection *selection, uint64_t *first, uint64_t *last)
{
    *first = UINT64_MAX;
    *last = 0;
    vec_each (recording, &selection->recordings) {
        struct select rows =
            select_rows(selection->database,
                        "SELECT min(s.time), max(s.time) FROM _samples s WHERE s.id " IN_RECORDING "%s",
                        ID_RANGE(recording->base), recording->conditions);
        if (select_next(&rows) && !select_is_null(&rows, 0)) {
            *first = MIN(*first, (uint64_t)select_integer(&rows, 0) - (uint64_t)recording->first_time);
            *last = MAX(*last, (uint64_t)select_integer(&rows, 1) - (uint64_t)recording->first_time);
        }
        TRY(select_end(&rows));
    }
    return NULL;
}

struct error *choose_time_axis(const struct selection *selection, struct time_axis *axis)
{
    uint64_t first;
    uint64_t last;
    TRY(find_span(selection, &first, &last));
    *axis = (struct time_axis){.duration = first <= last ? last - first : 0};
    /* The buckets are to suit what the filters left, and not the whole recording. */
    struct selected_recording span = {.last_time = (int64_t)axis->duration};
    struct selection narrowed = {.request = selection->request, .recordings = {&span, 1, 1}};
    int64_t bucket;
    TRY(choose_bucket(&narrowed, WANTED_BUCKETS, &bucket));
    /* Grafana's clock ticks in milliseconds. */
    axis->bucket = (uint64_t)(selection->request->bucket ? bucket : MAX(bucket, MILLISECOND));
    if (first > last)
        return NULL;
    axis->start = first / axis->bucket * axis->bucket;
    uint64_t steps = (last - axis->start) / axis->bucket;
    if (steps >= MOST_BUCKETS)
        return usage_error("--bucket %s makes more than %s rows. Choose a longer one, or a part with --time",
                           selection->request->bucket, with_commas(MOST_BUCKETS).text);
    axis->count = steps + 1;
    return NULL;
}

static void add_sample(void *context, const struct scanned *sample)
{
    struct filling *filling = context;
    uint64_t index = (sample->time - filling->origin) / filling->axis.bucket;
    if (index >= filling->axis.count)
        return;
    struct time_slot *slot = &filling->slots[index];
    slot->samples++;
    if (!sample->latency)
        return;
    slot->latency_samples++;
    slot->latency_sum += sample->latency;
    slot->by_latency[MIN(latency_bucket_of(sample->latency), HEATMAP_BUCKETS) - 1] +=
        sample_weight(filling->weight, sample);
}

static struct error *fill_slots(const struct selection *selection, struct filling filling)
{
    struct scan scan = {SCAN_TIME | SCAN_LATENCY | weight_columns(filling.weight), add_sample, &filling,
                        .condition = "s.time IS NOT NULL"};
    vec_each (recording, &selection->recordings) {
        filling.origin = (uint64_t)recording->first_time + filling.axis.start;
        TRY(scan_samples(selection, recording, &scan));
    }
    return NULL;
}

struct error *write_timeline(const struct selection *selection, struct time_axis axis, struct row_sink *sink)
{
    static const struct column columns[] = {{"time", STYLE_PLAIN, 0},
                                            {"samples", STYLE_COUNT, 0},
                                            {"latency_samples", STYLE_COUNT, 0},
                                            {"mean_latency", STYLE_DECIMAL, 0}};
    AUTO_FREE struct time_slot *slots = xcalloc(axis.count + 1, sizeof *slots);
    TRY(fill_slots(selection, (struct filling){axis, WEIGHT_SAMPLES, 0, slots}));
    struct result result = result_for(selection->request, sink);
    result_add_columns(&result, columns, LENGTH(columns));
    result_begin(&result, NULL);
    for (size_t i = 0; i < axis.count; i++) {
        struct value values[] = {milliseconds_value(axis.start + i * axis.bucket),
                                 count_value(slots[i].samples), count_value(slots[i].latency_samples),
                                 ratio_value(slots[i].latency_sum, slots[i].latency_samples)};
        result_add_values(&result, values, LENGTH(values));
        result_send(&result);
    }
    return result_end(&result, 0);
}

struct error *write_heatmap(const struct selection *selection, struct time_axis axis, enum weight weight,
                            struct row_sink *sink)
{
    AUTO_FREE struct time_slot *slots = xcalloc(axis.count + 1, sizeof *slots);
    TRY(fill_slots(selection, (struct filling){axis, weight, 0, slots}));
    struct short_text names[HEATMAP_BUCKETS] = {0};
    struct result result = result_for(selection->request, sink);
    result_add_column(&result, "time", STYLE_PLAIN, 0);
    for (uint32_t bucket = 0; bucket < HEATMAP_BUCKETS; bucket++) {
        *write_decimal(names[bucket].text, latency_bucket_start(bucket + 1)) = '\0';
        result_add_column(&result, names[bucket].text, STYLE_COUNT, 0);
    }
    result_begin(&result, NULL);
    for (size_t i = 0; i < axis.count; i++) {
        result_add(&result, milliseconds_value(axis.start + i * axis.bucket));
        for (uint32_t bucket = 0; bucket < HEATMAP_BUCKETS; bucket++)
            result_add(&result, count_value(slots[i].by_latency[bucket]));
        result_send(&result);
    }
    return result_end(&result, 0);
}
