#include "query/summary.h"

#include "base/intern.h"
#include "query/result.h"
#include "query/scan.h"

struct task_key {
    uint32_t recording, id;
};

struct summary {
    uint64_t samples, latency_samples, latency_sum, line_size;
    struct interner processes, threads;
    uint32_t recording;
    struct id_map used_contexts;
};

static void add_sample(void *context, const struct scanned *sample)
{
    struct summary *summary = context;
    summary->samples++;
    summary->latency_samples += sample->latency != 0;
    summary->latency_sum += sample->latency;
    if (sample->context < summary->used_contexts.count)
        summary->used_contexts.items[sample->context] = 1;
}

static void add_task(struct interner *tasks, uint32_t recording, sqlite3_value *id)
{
    struct task_key key = {recording, (uint32_t)sqlite3_value_int(id)};
    if (sqlite3_value_type(id) != SQLITE_NULL)
        intern(tasks, struct task_key, &key, NULL);
}

static void add_context(void *context, uint32_t id, sqlite3_value **values)
{
    struct summary *summary = context;
    if (!id_map_get(&summary->used_contexts, id))
        return;
    add_task(&summary->processes, summary->recording, values[0]);
    add_task(&summary->threads, summary->recording, values[1]);
}

static struct error *add_recording(struct summary *summary, const struct selection *selection,
                                   const struct selected_recording *recording)
{
    summary->recording = (uint32_t)recording->id;
    summary->line_size = MAX(summary->line_size, recording->line_mask + 1);
    TRY(load_id_map(selection->database, recording->base, "_contexts", "0", &summary->used_contexts));
    TRY(scan_samples(
        selection, recording,
        &(struct scan){.columns = SCAN_CONTEXT | SCAN_LATENCY, .visit = add_sample, .context = summary}));
    return scan_table(selection->database, recording->base, "_contexts", "pid, tid", add_context, summary);
}

static void describe_filters(struct text *text, const struct filters *filters)
{
    const struct {
        const char *option, *value;
    } given[] = {
        {"--event ", filters->event},
        {"--pid ", filters->pid},
        {"--tid ", filters->tid},
        {"--comm ", filters->comm},
        {"--cpu ", filters->cpu},
        {"--dso ", filters->dso},
        {"--symbol ", filters->symbol},
        {"--time ", filters->time},
        {"--level ", filters->level},
        {"--op ", filters->op},
        {"--exact", filters->exact ? "" : NULL},
        {"--remote", filters->remote ? "" : NULL},
        {"--where ", filters->where},
    };
    for (size_t i = 0; i < LENGTH(given); i++) {
        if (given[i].value) {
            text_add_item(text, " ", given[i].option);
            text_add(text, given[i].value);
        }
    }
}

static void summary_free(struct summary *summary)
{
    interner_free(&summary->processes);
    interner_free(&summary->threads);
    vec_free(&summary->used_contexts);
}

struct error *write_summary(const struct selection *selection, struct time_axis axis, struct row_sink *sink)
{
    static const struct column columns[] = {
        {"samples", STYLE_COUNT, 0},        {"latency_samples", STYLE_COUNT, 0},
        {"mean_latency", STYLE_DECIMAL, 0}, {"processes", STYLE_COUNT, 0},
        {"threads", STYLE_COUNT, 0},        {"duration_ms", STYLE_PLAIN, 0},
        {"bucket_ms", STYLE_PLAIN, 0},      {"cache_line_size", STYLE_PLAIN, 0},
        {"weight", STYLE_PLAIN, 0},         {"filters", STYLE_PLAIN, 0}};
    CLEANUP(summary_free) struct summary summary = {0};
    vec_each (recording, &selection->recordings)
        TRY(add_recording(&summary, selection, recording));
    AUTO_TEXT filters = {0};
    describe_filters(&filters, &selection->request->filters);
    struct value values[] = {count_value(summary.samples),
                             count_value(summary.latency_samples),
                             ratio_value(summary.latency_sum, summary.latency_samples),
                             count_value(summary.processes.count),
                             count_value(summary.threads.count),
                             axis.count ? milliseconds_value(axis.duration) : null_value(),
                             axis.count ? milliseconds_value(axis.bucket) : null_value(),
                             count_value(summary.line_size),
                             text_value(weight_name(selection->weight)),
                             text_value(filters.count ? text_string(&filters) : NULL)};
    struct result result = result_for(selection->request, sink);
    result_add_columns(&result, columns, LENGTH(columns));
    result_begin(&result, NULL);
    result_add_values(&result, values, LENGTH(values));
    result_send(&result);
    return result_end(&result, 0);
}
