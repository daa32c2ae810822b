#include "query/engine/timeline.h"

#include "model/latency_buckets.h"
#include "query/engine/grouping.h"

enum { MILLISECOND = 1000000, WANTED_BUCKETS = 160, MOST_BUCKETS = 100000 };
/* The last one starts at 65,536 cycles and has no end. */
enum { HEATMAP_BUCKETS = 32 };

struct cell {
    sum_t latency, weight;
    uint64_t samples;
};

/* From each recording's first sample. `first` stays above `last` if there is no time. */
struct time_span {
    uint64_t first, last, origin;
    pthread_mutex_t lock;
};

struct value milliseconds_value(uint64_t nanoseconds)
{
    return nanoseconds % MILLISECOND ? ratio_value(nanoseconds, MILLISECOND)
                                     : count_value(nanoseconds / MILLISECOND);
}

static struct error *begin_span(void *context, const struct selected_recording *recording)
{
    ((struct time_span *)context)->origin = recording->row->first_time;
    return NULL;
}

static void widen_span(void *context, const struct batch *batch, struct workspace *workspace)
{
    (void)workspace;
    struct time_span *span = context;
    uint64_t first = UINT64_MAX;
    uint64_t last = 0;
    batch_each (row, batch) {
        first = MIN(first, batch->fields[FIELD(time)][row] - span->origin);
        last = MAX(last, batch->fields[FIELD(time)][row] - span->origin);
    }
    HOLD_LOCK(&span->lock);
    span->first = MIN(span->first, first);
    span->last = MAX(span->last, last);
}

static struct error *find_span(const struct selection *selection, struct time_span *span)
{
    bool takes_all = !conditions_filter_samples(&selection->conditions);
    vec_each (recording, &selection->recordings)
        takes_all &= !leaves_events_out(recording);
    if (!takes_all)
        return scan_for(
            (struct consumer){selection, 0, NEEDS(time), begin_span, widen_span, .context = span});
    vec_each (recording, &selection->recordings) {
        span->first = recording->row->first_time == UNKNOWN ? span->first : 0;
        span->last = MAX(span->last, recording->row->last_time - recording->row->first_time);
    }
    return NULL;
}

struct error *choose_time_axis(const struct selection *selection, struct time_axis *axis)
{
    struct time_span span = {.first = UINT64_MAX, .lock = PTHREAD_MUTEX_INITIALIZER};
    TRY(find_span(selection, &span));
    *axis = (struct time_axis){.duration = span.first <= span.last ? span.last - span.first : 0};
    axis->bucket = choose_bucket(selection->question, axis->duration, WANTED_BUCKETS);
    if (!selection->question->bucket) /* Grafana's clock ticks in milliseconds */
        axis->bucket = MAX(axis->bucket, MILLISECOND);
    if (span.first > span.last)
        return NULL;
    axis->start = span.first / axis->bucket * axis->bucket;
    uint64_t steps = (span.last - axis->start) / axis->bucket;
    if (steps >= MOST_BUCKETS)
        return usage_error("--bucket %s makes more than %s rows. Choose a longer one, or a part with --time",
                           find_setting(&selection->question->settings, "bucket")->value,
                           with_commas(MOST_BUCKETS).text);
    axis->count = steps + 1;
    return NULL;
}

static void add_to_cells(void *context, void *const *states, const struct batch *batch)
{
    enum weight weight = ((const struct timeline *)context)->weight;
    batch_each (row, batch) {
        struct cell *cell = *states++;
        cell->latency += batch->fields[FIELD(latency)][row];
        cell->weight += weight_of(weight, batch, row);
        cell->samples++;
    }
}

static void merge_cells(const void *context, void *into, const void *from)
{
    (void)context;
    struct cell *cell = into;
    const struct cell *more = from;
    *cell = (struct cell){cell->latency + more->latency, cell->weight + more->weight,
                          cell->samples + more->samples};
}

/* Samples without a latency are in bucket 0, and those past the axis in a row of their own after it. */
static void add_batch(void *context, const struct batch *batch, struct workspace *workspace)
{
    struct timeline *timeline = context;
    const struct time_axis axis = timeline->axis;
    uint64_t *keys = workspace_vectors(workspace, 1);
    uint64_t start = 0;
    uint64_t slot = 0;
    batch_each (row, batch) {
        uint64_t time = batch->fields[FIELD(time)][row] - timeline->origin;
        uint64_t latency = batch->fields[FIELD(latency)][row];
        if (time - start >= axis.bucket) { /* times rise, so few rows need the division */
            slot = MIN(time / axis.bucket, axis.count);
            start = slot * axis.bucket;
        }
        keys[row] = slot << 32 | (MIN(latency_bucket_of(latency | !latency), HEATMAP_BUCKETS) - !latency);
    }
    tally_add(&timeline->cells, workspace->worker, keys, batch, add_to_cells, timeline);
}

static struct error *begin_recording(void *context, const struct selected_recording *recording)
{
    struct timeline *timeline = context;
    timeline->origin = recording->row->first_time + timeline->axis.start;
    return NULL;
}

static struct error *end_recording(void *context, const struct selected_recording *recording)
{
    (void)recording;
    tally_finish(&((struct timeline *)context)->cells);
    return NULL;
}

void timeline_plan(struct timeline *timeline, const struct selection *selection, struct time_axis axis,
                   enum weight weight, struct scan *scan)
{
    *timeline =
        (struct timeline){selection, axis, weight, .cells = {1, sizeof(struct cell), .merge = merge_cells}};
    tally_expect(&timeline->cells, HEATMAP_BUCKETS + 1, axis.count + 1);
    scan_add(scan, (struct consumer){selection, NEEDS(latency) | weight_fields(weight), NEEDS(time),
                                     begin_recording, add_batch, end_recording, .context = timeline});
}

static struct cell cell_at(const struct timeline *timeline, uint64_t slot, uint32_t bucket)
{
    const struct cell *cell = tally_find(&timeline->cells, &(uint64_t){slot << 32 | bucket});
    return cell ? *cell : (struct cell){0};
}

struct error *write_timeline(const struct timeline *timeline, struct row_sink *sink)
{
    static const struct column columns[] = {{"time", STYLE_PLAIN, 0},
                                            {"samples", STYLE_COUNT, 0},
                                            {"latency_samples", STYLE_COUNT, 0},
                                            {"mean_latency", STYLE_DECIMAL, 0}};
    const struct time_axis axis = timeline->axis;
    struct result result = result_for(timeline->selection->question, sink);
    result_add_columns(&result, columns, LENGTH(columns));
    result_begin(&result, NULL);
    for (size_t slot = 0; slot < axis.count; slot++) {
        struct cell timed = {0};
        for (uint32_t bucket = 1; bucket <= HEATMAP_BUCKETS; bucket++) {
            struct cell cell = cell_at(timeline, slot, bucket);
            merge_cells(NULL, &timed, &cell);
        }
        struct value values[] = {milliseconds_value(axis.start + slot * axis.bucket),
                                 count_value(timed.samples + cell_at(timeline, slot, 0).samples),
                                 count_value(timed.samples), ratio_value(timed.latency, timed.samples)};
        result_add_values(&result, values, LENGTH(values));
        result_send(&result);
    }
    return result_end(&result, 0);
}

struct error *write_heatmap(const struct timeline *timeline, struct row_sink *sink)
{
    const struct time_axis axis = timeline->axis;
    struct short_text names[HEATMAP_BUCKETS] = {0};
    struct result result = result_for(timeline->selection->question, sink);
    result_add_column(&result, "time", STYLE_PLAIN, 0);
    for (uint32_t bucket = 0; bucket < HEATMAP_BUCKETS; bucket++) {
        *write_decimal(names[bucket].text, latency_bucket_start(bucket + 1)) = '\0';
        result_add_column(&result, names[bucket].text, STYLE_COUNT, 0);
    }
    result_begin(&result, NULL);
    for (size_t slot = 0; slot < axis.count; slot++) {
        result_add(&result, milliseconds_value(axis.start + slot * axis.bucket));
        for (uint32_t bucket = 1; bucket <= HEATMAP_BUCKETS; bucket++)
            result_add(&result, count_value(cell_at(timeline, slot, bucket).weight));
        result_send(&result);
    }
    return result_end(&result, 0);
}

void timeline_free(struct timeline *timeline)
{
    tally_free(&timeline->cells);
}
