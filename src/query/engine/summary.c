#include "query/engine/summary.h"

struct task_key {
    uint32_t recording, id;
};

static struct error *begin_recording(void *context, const struct selected_recording *recording)
{
    struct summary *summary = context;
    TRY(dataset_load(recording->dataset, TABLE_BIT(TABLE_CONTEXTS)));
    summary->line_size = MAX(summary->line_size, recording->row->line_mask + 1);
    summary->used_contexts.count = 0;
    vec_extend(&summary->used_contexts, recording->dataset->tables.contexts.count);
    return NULL;
}

static void add_batch(void *context, const struct batch *batch, struct workspace *workspace)
{
    (void)workspace;
    struct summary *summary = context;
    const struct id_set used = summary->used_contexts;
    sum_t latency_sum = 0;
    uint64_t timed = 0;
    batch_each (row, batch) {
        latency_sum += batch->fields[FIELD(latency)][row];
        timed += batch->fields[FIELD(latency)][row] != 0;
    }
    HOLD_LOCK(&summary->lock);
    batch_each (row, batch)
        *vec_at(&used, batch->fields[FIELD(context)][row]) = true;
    summary->samples += batch->count;
    summary->latency_samples += timed;
    summary->latency_sum += latency_sum;
}

static void add_task(struct interner *tasks, uint32_t recording, uint64_t id)
{
    struct task_key key = {recording, (uint32_t)id};
    if (id != UNKNOWN)
        intern(tasks, struct task_key, &key, NULL);
}

static struct error *end_recording(void *context, const struct selected_recording *recording)
{
    struct summary *summary = context;
    for (size_t id = 1; id < summary->used_contexts.count; id++) {
        const struct context_row *who = &recording->dataset->tables.contexts.items[id];
        if (!summary->used_contexts.items[id])
            continue;
        add_task(&summary->processes, recording->row->id, who->pid);
        add_task(&summary->threads, recording->row->id, who->tid);
    }
    return NULL;
}

void summary_plan(struct summary *summary, const struct selection *selection, struct scan *scan)
{
    summary->selection = selection;
    scan_add(scan, (struct consumer){selection, NEEDS(context) | NEEDS(latency), 0, begin_recording,
                                     add_batch, end_recording, .context = summary});
}

struct error *write_summary(const struct summary *summary, struct time_axis axis, struct row_sink *sink)
{
    static const struct column columns[] = {
        {"samples", STYLE_COUNT, 0},        {"latency_samples", STYLE_COUNT, 0},
        {"mean_latency", STYLE_DECIMAL, 0}, {"processes", STYLE_COUNT, 0},
        {"threads", STYLE_COUNT, 0},        {"duration_ms", STYLE_PLAIN, 0},
        {"bucket_ms", STYLE_PLAIN, 0},      {"cache_line_size", STYLE_PLAIN, 0},
        {"weight", STYLE_PLAIN, 0},         {"filters", STYLE_PLAIN, 0}};
    const struct selection *selection = summary->selection;
    AUTO_TEXT filters = {0};
    add_filter_options(&filters, selection->question);
    struct value values[] = {count_value(summary->samples),
                             count_value(summary->latency_samples),
                             ratio_value(summary->latency_sum, summary->latency_samples),
                             count_value(summary->processes.count),
                             count_value(summary->threads.count),
                             axis.count ? milliseconds_value(axis.duration) : null_value(),
                             axis.count ? milliseconds_value(axis.bucket) : null_value(),
                             count_value(summary->line_size),
                             text_value(weight_asked(selection->question)->name),
                             text_value(filters.count ? text_string(&filters) : NULL)};
    struct result result = result_for(selection->question, sink);
    result_add_columns(&result, columns, LENGTH(columns));
    result_begin(&result, NULL);
    result_add_values(&result, values, LENGTH(values));
    result_send(&result);
    return result_end(&result, 0);
}

void summary_free(struct summary *summary)
{
    interner_free(&summary->processes);
    interner_free(&summary->threads);
    vec_free(&summary->used_contexts);
}
