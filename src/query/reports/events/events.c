/* `events`: the events side by side, with their ratios. */
#include "query/engine/grouping.h"
#include "query/notes.h"
#include "query/reports.h"
#include "query/reports/events/event_columns.h"

struct options {
    struct strings ratios;
};

static const struct option_info options[] = {{"ratio", "A/B", INTO(struct options, ratios),
                                              "add a column of event A divided by event B (repeatable)"}};

struct event_sums {
    sum_t periods[MOST_EVENT_COLUMNS];
    uint64_t samples;
    uint32_t recorded,
        lacking; /* the columns that some of the row's recordings have, and that some have not */
};

struct side_by_side {
    struct selection selection;
    struct grouping grouping;
    struct event_columns columns;
    struct id_map column_of_context;
    uint32_t recorded; /* a bit for each column of the recording at hand */
    struct event_sums wholes;
    struct string_pool names; /* of the columns of shares */
};

static void add_rows(const void *context, void *const *states, const struct batch *batch,
                     const uint64_t *const *inputs)
{
    (void)inputs;
    const struct side_by_side *s = context;
    batch_each (row, batch) {
        struct event_sums *sums = *states++;
        sums->periods[id_map_get(&s->column_of_context, batch->fields[FIELD(context)][row])] +=
            weight_of(WEIGHT_PERIOD, batch, row);
        sums->samples++;
        sums->recorded |= s->recorded;
        sums->lacking |= ~s->recorded;
    }
}

static void merge_rows(void *into, const void *from)
{
    struct event_sums *sums = into;
    const struct event_sums *more = from;
    for (size_t i = 0; i < MOST_EVENT_COLUMNS; i++)
        sums->periods[i] += more->periods[i];
    sums->samples += more->samples;
    sums->recorded |= more->recorded;
    sums->lacking |= more->lacking;
}

static struct error *begin_recording(void *context, const struct selected_recording *recording)
{
    struct side_by_side *s = context;
    const struct tables *tables = &recording->dataset->tables;
    TRY(dataset_load(recording->dataset, TABLE_BIT(TABLE_CONTEXTS)));
    s->recorded = 0;
    vec_each (event, &recording->events)
        s->recorded |= 1U << column_of_event(&s->columns, event->row);
    s->column_of_context.count = 0;
    vec_each (row, &tables->contexts)
        vec_push(
            &s->column_of_context,
            (uint32_t)(column_of_event(&s->columns, vec_at(&tables->events, row->event)) % s->columns.count));
    return NULL;
}

static struct error *plan(void *state, const struct question *question, struct scan *scan)
{
    struct side_by_side *s = state;
    TRY(keys_add_asked(&s->grouping.keys, question, "symbol,dso"));
    TRY(select_samples(question, SUBJECT_ALL_EVENTS, &s->selection));
    TRY(find_event_columns(&s->columns, &s->selection, ((const struct options *)question->options)->ratios));
    struct aggregate sums = {sizeof(struct event_sums),
                             NEEDS(context) | NEEDS(period),
                             0,
                             .add = add_rows,
                             .merge = merge_rows,
                             .begin = begin_recording,
                             .context = s,
                             .keeps_few = question->limit};
    return grouping_plan(&s->grouping, &s->selection, &sums, scan);
}

static void add_to_wholes(void *context, uint32_t group)
{
    struct side_by_side *s = context;
    merge_rows(&s->wholes, grouping_state(&s->grouping, group));
}

static int earliest_first(const void *context, uint32_t a, uint32_t b)
{
    return grouping_compare(&((const struct side_by_side *)context)->grouping, a, b);
}

/* By the first event, as in perf. */
static int heaviest_first(const void *context, uint32_t a, uint32_t b)
{
    const struct side_by_side *s = context;
    const struct event_sums *x = grouping_state(&s->grouping, a);
    const struct event_sums *y = grouping_state(&s->grouping, b);
    for (size_t i = 0; i < s->columns.count; i++)
        if (x->periods[i] != y->periods[i])
            return COMPARE(y->periods[i], x->periods[i]);
    return earliest_first(context, a, b);
}

static void add_columns(struct side_by_side *s, struct result *result)
{
    keys_add_columns(&s->grouping.keys, result);
    if (!result->question->by.count)
        result->columns.items[1].dispensable = 1;
    result_add_column(result, "samples", STYLE_COUNT, 4);
    for (size_t i = 0; i < s->columns.count; i++) {
        const struct event_row *event = s->columns.events[i];
        AUTO_FREE char *share = xformat("%s_share", event->name);
        result_add_column(result, event->name,
                          same_text(event->period_unit, "nanoseconds") ? STYLE_DURATION : STYLE_AMOUNT, 0);
        result_add_column(result, string_pool_text(&s->names, string_pool_id(&s->names, share)),
                          STYLE_FRACTION, i ? 3 : 2);
    }
    vec_each (ratio, &s->columns.ratios)
        result_add_column(result, ratio->name, STYLE_RATIO, 0);
}

static sum_t sum_of(const struct event_sums *sums, uint32_t columns)
{
    sum_t sum = 0;
    for (; columns; columns &= columns - 1)
        sum += sums->periods[__builtin_ctz(columns)];
    return sum;
}

static void add_values(const struct side_by_side *s, const struct event_sums *sums, struct result *result)
{
    result_add(result, count_value(sums->samples));
    for (size_t i = 0; i < s->columns.count; i++) {
        bool is_recorded = sums->recorded >> i & 1;
        result_add(result, is_recorded ? count_value(sums->periods[i]) : null_value());
        result_add(result, is_recorded ? ratio_value(sums->periods[i], s->wholes.periods[i]) : null_value());
    }
    vec_each (ratio, &s->columns.ratios)
        result_add(result, sums->lacking & (ratio->above | ratio->below)
                               ? null_value()
                               : ratio_value(sum_of(sums, ratio->above), sum_of(sums, ratio->below)));
}

static struct error *finish(void *state, const struct question *question, struct row_sink *sink)
{
    struct side_by_side *s = state;
    selection_describe(&s->selection);
    if (s->columns.ratios.count)
        monitor_tell(question->monitor, NOTE("units"),
                     "Each column sums its event's periods. A ratio is rough in a row with few samples.");
    bool is_timeline = question->for_people && keys_make_timeline(&s->grouping.keys);
    struct ranker ranker = {is_timeline ? limit_of_series(question) : question->limit,
                            is_timeline ? earliest_first : heaviest_first, s, add_to_wholes};
    AUTO_VEC struct ranking groups = {0};
    size_t available;
    TRY(grouping_rank(&s->grouping, &ranker, &groups, &available));
    TRY(grouping_note_missing(&s->grouping));
    struct result result = result_for(question, sink);
    add_columns(s, &result);
    result_begin(&result, NULL);
    vec_each (group, &groups) {
        grouping_add_values(&s->grouping, *group, &result);
        add_values(s, grouping_state(&s->grouping, *group), &result);
        result_send(&result);
    }
    return result_end(&result, available);
}

static void release(void *state)
{
    struct side_by_side *s = state;
    selection_free(&s->selection);
    grouping_free(&s->grouping);
    event_columns_free(&s->columns);
    vec_free(&s->column_of_context);
    string_pool_free(&s->names);
}

const struct report events_report = {
    {"events", "", "The events side by side, with their ratios", "by own bucket rows order recording filters",
     "Each event has a column of its name with the sum of its periods, and one with its share. Ratios such "
     "as instructions/cycles "
     "follow, unless --ratio names others. Rows are ranked by the first event.\n\n" KEYS_HELP "Examples:\n"
     "  perfdb events\n"
     "  perfdb events --by line --symbol parse_row\n"
     "  perfdb events --ratio cache-misses/instructions\n",
     .options = OPTIONS(options, struct options)},
    .table_rows = 25,
    .state_size = sizeof(struct side_by_side),
    plan,
    finish,
    release};
