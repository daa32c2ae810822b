/* `mem`: memory latency by any keys, as sums or as a histogram. */
#include "model/latency_buckets.h"
#include "query/engine/percentiles.h"
#include "query/engine/working_set.h"
#include "query/notes.h"
#include "query/reports.h"
#include "query/select/basis.h"
#include "query/select/event_choice.h"

enum { OVERVIEW_ROWS = 8, TABLE_ROWS = 25, OVERVIEW_TABLES = 3 };

/* Millions of these may be held, so it has nothing that can be worked out. */
struct latency_sum {
    sum_t period, latency, cost;
    uint64_t samples, timed, max;
};

struct latency_table {
    struct grouping grouping; /* has the key `op` */
    uint64_t
        own_unit; /* the op whose periods do not add to the others': stores, if they have their own event */
    size_t op;
    struct latency_sum wholes[2]; /* by unit */
};

struct mem {
    struct selection selection;
    struct latency_table tables[OVERVIEW_TABLES];
    size_t table_count;
};

static void add_rows(const void *context, void *const *states, const struct batch *batch,
                     const uint64_t *const *inputs)
{
    (void)context, (void)inputs;
    const uint64_t *latencies = batch->fields[FIELD(latency)];
    const uint64_t *periods = batch->fields[FIELD(period)];
    batch_each (row, batch) {
        struct latency_sum *sum = *states++;
        uint64_t period = known_or(periods[row], 1);
        uint64_t latency = latencies[row];
        sum->period += period;
        sum->latency += latency;
        sum->cost += (sum_t)latency * period;
        sum->samples++;
        sum->timed += latency != 0;
        sum->max = MAX(sum->max, latency);
    }
}

static void merge_sums(void *into, const void *from)
{
    struct latency_sum *sum = into;
    const struct latency_sum *more = from;
    *sum = (struct latency_sum){sum->period + more->period, sum->latency + more->latency,
                                sum->cost + more->cost,     sum->samples + more->samples,
                                sum->timed + more->timed,   MAX(sum->max, more->max)};
}

struct options {
    bool histogram, working_set;
};

static const struct option_info options[] = {
    {"histogram", NULL, INTO(struct options, histogram), "show the distribution of latency"},
    {"working-set", NULL, INTO(struct options, working_set),
     "estimate how many bytes each row's accesses use"}};

static bool wants_histogram(const struct question *question)
{
    return ((const struct options *)question->options)->histogram;
}

static bool wants_working_set(const struct question *question)
{
    return ((const struct options *)question->options)->working_set;
}

static struct error *add_table(struct mem *mem, const struct question *question, const char *keys)
{
    struct latency_table *table = &mem->tables[mem->table_count++];
    TRY(keys_add_asked(&table->grouping.keys, question, keys));
    TRY(keys_add(&table->grouping.keys, "op"));
    table->op = (size_t)keys_find(&table->grouping.keys, "op");
    return NULL;
}

static struct error *plan(void *state, const struct question *question, struct scan *scan)
{
    static const char *const overview[OVERVIEW_TABLES] = {"served_by", "symbol", "data_symbol,data_mapping"};
    static const char *const inferred_overview[OVERVIEW_TABLES] = {"data_field", "symbol,line",
                                                                   "data_symbol,data_mapping"};
    struct mem *mem = state;
    if (wants_histogram(question) && wants_working_set(question))
        return usage_error("--working-set is of sums, so it does not go with --histogram");
    TRY(select_samples(question, SUBJECT_MEMORY, &mem->selection));
    bool is_inferred = mem->selection.is_inferred;
    bool is_overview = question->for_people && !question->by.count && !wants_histogram(question);
    for (size_t i = 0; is_overview && i < OVERVIEW_TABLES; i++)
        TRY(add_table(mem, question, (is_inferred ? inferred_overview : overview)[i]));
    if (!is_overview)
        TRY(add_table(mem, question,
                      wants_histogram(question) ? "op"
                      : is_inferred             ? "data_field"
                                                : "level"));
    if (wants_histogram(question) && !has_latencies(&mem->selection))
        return inapplicable("no latencies were recorded.\n" HOW_TO_RECORD_MEMORY("perf mem record"));
    uint64_t own_unit = 0;
    chosen_each (event, &mem->selection)
        own_unit = strcmp(event->period_unit, "stores") == 0 ? text_word(&question->session->texts, "store")
                                                             : own_unit;
    struct aggregate sums = {sizeof(struct latency_sum),
                             NEEDS(period) | NEEDS(latency),
                             NEEDS(access),
                             .add = add_rows,
                             .merge = merge_sums,
                             .keeps_few = question->limit && !wants_histogram(question)};
    for (size_t i = 0; i < mem->table_count; i++) {
        mem->tables[i].own_unit = own_unit;
        TRY(grouping_plan(&mem->tables[i].grouping, &mem->selection, &sums, scan));
    }
    return NULL;
}

static bool is_second_unit(const struct latency_table *table, uint32_t group)
{
    return table->own_unit && grouping_word(&table->grouping, group, table->op) == table->own_unit;
}

static void add_to_whole(void *context, uint32_t group)
{
    struct latency_table *table = context;
    merge_sums(&table->wholes[is_second_unit(table, group)], grouping_state(&table->grouping, group));
}

static int costliest_first(const void *context, uint32_t a, uint32_t b)
{
    const struct latency_table *table = context;
    const struct latency_sum *x = grouping_state(&table->grouping, a);
    const struct latency_sum *y = grouping_state(&table->grouping, b);
    int order = COMPARE(is_second_unit(table, a), is_second_unit(table, b));
    if (!order)
        order = x->cost != y->cost ? COMPARE(y->cost, x->cost) : COMPARE(y->period, x->period);
    return order ? order : grouping_compare(&table->grouping, a, b);
}

/* Each op has a timeline of its own. */
static int earliest_first(const void *context, uint32_t a, uint32_t b)
{
    const struct latency_table *table = context;
    const struct grouping *grouping = &table->grouping;
    int order =
        compare_text_words(&grouping->selection->question->session->texts,
                           grouping_word(grouping, a, table->op), grouping_word(grouping, b, table->op));
    return order ? order : grouping_compare(grouping, a, b);
}

static void add_sum_values(struct result *result, const struct latency_table *table, uint32_t group,
                           struct percentiles ranks)
{
    const struct latency_sum *sum = grouping_state(&table->grouping, group);
    const struct latency_sum *whole = &table->wholes[is_second_unit(table, group)];
    bool timed = sum->timed;
    const struct selection *selection = table->grouping.selection;
    struct value values[] = {count_value(sum->samples),
                             count_if(timed, sum->latency),
                             count_if(timed, sum->cost),
                             selection->is_inferred ? ratio_value(sum->period, whole->period)
                                                    : ratio_value(sum->cost, timed ? whole->cost : 0),
                             ratio_value(sum->latency, sum->timed),
                             count_if(timed, ranks.p50),
                             count_if(timed, ranks.p90),
                             count_if(timed, ranks.p99),
                             count_if(timed, sum->max),
                             ratio_value(sum->period, selection->is_inferred ? 0 : whole->period)};
    grouping_add_values(&table->grouping, group, result);
    result_add_values(result, values, LENGTH(values));
    add_time_value(selection, count_if(true, sum->period), result);
}

static bool is_timed(const struct latency_table *table)
{
    return table->wholes[0].timed || table->wholes[1].timed;
}

static struct error *find_row_sets(struct latency_table *table, const struct ranking *groups,
                                   struct working_set *sets)
{
    AUTO_FREE uint64_t *counts = xcalloc(groups->count, sizeof *counts);
    for (size_t i = 0; i < groups->count; i++)
        counts[i] = ((const struct latency_sum *)grouping_state(&table->grouping, groups->items[i]))->samples;
    return find_working_sets(&table->grouping, groups, counts, sets);
}

static void add_sum_columns(const struct latency_table *table, struct result *result)
{
    bool is_inferred = table->grouping.selection->is_inferred;
    unsigned untimed = !is_timed(table);
    const struct column columns[] = {
        {"samples", STYLE_COUNT, 0},
        {"latency_sum", STYLE_AMOUNT, 8},
        {"cost", STYLE_AMOUNT, 3},
        {"share", STYLE_SHARE, untimed && !is_inferred},
        {"mean", STYLE_AMOUNT, 4},
        {"p50", STYLE_COUNT, untimed},
        {"p90", STYLE_COUNT, 5},
        {"p99", STYLE_COUNT, 1},
        {"max", STYLE_COUNT, 6},
        {"access_share", untimed ? STYLE_SHARE : STYLE_FRACTION, untimed && !is_inferred ? 0 : 7}};
    keys_add_columns(&table->grouping.keys, result);
    result_add_columns(result, columns, LENGTH(columns));
    add_basis_columns(table->grouping.selection, result);
    static const struct column of_sets[] = {{"working_set", STYLE_AMOUNT, 0},
                                            {"working_set_low", STYLE_AMOUNT, 2},
                                            {"working_set_high", STYLE_AMOUNT, 2}};
    result_add_columns(result, of_sets, wants_working_set(result->question) ? LENGTH(of_sets) : 0);
}

static struct error *rank_table(struct latency_table *table, struct ranker ranker, struct ranking *groups,
                                size_t *available, bool with_notes)
{
    ranker.context = table;
    ranker.visit = add_to_whole;
    TRY(grouping_rank(&table->grouping, &ranker, groups, available));
    TRY(grouping_note_missing(&table->grouping));
    if (with_notes && is_timed(table))
        monitor_tell(table->grouping.selection->question->monitor, NOTE("units"),
                     "Latencies are in cycles; cost is latency times period.");
    return NULL;
}

static struct error *write_sums(struct mem *mem, struct latency_table *table, size_t limit, const char *title,
                                struct row_sink *sink)
{
    const struct question *question = mem->selection.question;
    bool is_timeline = question->for_people && keys_make_timeline(&table->grouping.keys);
    AUTO_VEC struct ranking groups = {0};
    size_t available;
    struct ranker ranker = {.limit = is_timeline ? limit_of_series(question) : limit,
                            .order = is_timeline ? earliest_first : costliest_first};
    TRY(rank_table(table, ranker, &groups, &available, table == mem->tables));
    AUTO_FREE struct percentiles *ranks = xcalloc(groups.count, sizeof *ranks);
    for (size_t i = 0; i < groups.count; i++) {
        const struct latency_sum *sum = grouping_state(&table->grouping, groups.items[i]);
        ranks[i] = (struct percentiles){.count = sum->timed, .max = sum->max};
    }
    TRY(find_percentiles(&table->grouping, &groups, ranks));
    AUTO_FREE struct working_set *sets =
        xcalloc(wants_working_set(question) ? groups.count : 0, sizeof *sets);
    TRY(wants_working_set(question) ? find_row_sets(table, &groups, sets) : NULL);
    struct result result = result_for(question, sink);
    add_sum_columns(table, &result);
    result_begin(&result, title);
    for (size_t i = 0; i < groups.count; i++) {
        add_sum_values(&result, table, groups.items[i], ranks[i]);
        for (size_t bound = 0; wants_working_set(question) && bound < 3; bound++)
            result_add(&result, count_if(sets[i].bytes,
                                         (uint64_t[]){sets[i].bytes, sets[i].low, sets[i].high}[bound]));
        result_send(&result);
    }
    return result_end(&result, title ? 0 : available);
}

static struct error *write_overview(struct mem *mem, const struct question *question, struct row_sink *sink)
{
    static const char *const titles[OVERVIEW_TABLES] = {"What served the accesses", "The costliest code",
                                                        "The costliest data"};
    bool is_inferred = mem->selection.is_inferred;
    for (size_t i = 0; i < OVERVIEW_TABLES; i++)
        TRY(write_sums(mem, &mem->tables[i],
                       (i || is_inferred) && question->limit_is_default ? OVERVIEW_ROWS : question->limit,
                       !i && is_inferred ? "The fields that were waited for" : titles[i], sink));
    AUTO_FREE char *sharing = suggested_command(question, "sharing", "filters own");
    if (is_inferred || comes_from_hardware(&mem->selection))
        monitor_tell(question->monitor, NOTE("next_step", NAMED("command", sharing)),
                     "Go on with --by line, --by data_member%s or `%s`.",
                     is_timed(mem->tables) ? ", --histogram" : "", sharing);
    else
        monitor_tell(question->monitor, NOTE("next_step"),
                     "Go on with --by line, --by data_member or --by page.");
    return NULL;
}

struct bucket {
    sum_t latency;
    uint64_t samples;
};

static void add_to_buckets(void *context, void *const *states, const struct batch *batch)
{
    (void)context;
    batch_each (row, batch) {
        struct bucket *bucket = *states++;
        bucket->latency += batch->fields[FIELD(latency)][row];
        bucket->samples++;
    }
}

static void merge_buckets(const void *context, void *into, const void *from)
{
    (void)context;
    ((struct bucket *)into)->latency += ((const struct bucket *)from)->latency;
    ((struct bucket *)into)->samples += ((const struct bucket *)from)->samples;
}

/* A bucket's key is its group's place << 32 | its number. */
static void find_buckets(void *buckets, const struct batch *batch, uint64_t *places, size_t worker)
{
    batch_each (row, batch)
        places[row] = places[row] << 32 | latency_bucket_of(batch->fields[FIELD(latency)][row]);
    tally_add(buckets, worker, places, batch, add_to_buckets, NULL);
}

/* Empty buckets between a group's fastest and slowest are rows too. Returns how many rows it has. */
static size_t write_buckets(struct result *result, const struct grouping *grouping,
                            const struct tally *buckets, uint32_t group, uint64_t place)
{
    const struct latency_sum *sum = grouping_state(grouping, group);
    size_t limit = limit_of_series(result->question);
    size_t rows = 0;
    for (uint32_t number = 1; sum->timed && number <= latency_bucket_of(sum->max); number++) {
        const struct bucket *found = tally_find(buckets, &(uint64_t){place << 32 | number});
        struct bucket bucket = found ? *found : (struct bucket){0};
        rows += found || rows;
        if (!rows || (limit && result->rows >= limit))
            continue;
        struct value values[] = {count_value(latency_bucket_start(number)),
                                 count_value(latency_bucket_start(number + 1) - 1),
                                 count_value(bucket.samples), ratio_value(bucket.samples, sum->timed),
                                 count_value(bucket.latency)};
        grouping_add_values(grouping, group, result);
        result_add_values(result, values, LENGTH(values));
        result_send(result);
    }
    return rows;
}

static struct error *write_histogram(struct latency_table *table, const struct question *question,
                                     struct row_sink *sink)
{
    static const struct column columns[] = {{"latency_from", STYLE_COUNT, 0},
                                            {"latency_to", STYLE_COUNT, 0},
                                            {"samples", STYLE_COUNT, 0},
                                            {"share", STYLE_SHARE, 0},
                                            {"latency_sum", STYLE_AMOUNT, 1}};
    AUTO_VEC struct ranking groups = {0};
    size_t available;
    TRY(rank_table(table, (struct ranker){.order = costliest_first}, &groups, &available, true));
    CLEANUP(tally_free) struct tally buckets = {1, sizeof(struct bucket), .merge = merge_buckets};
    tally_expect(&buckets, latency_bucket_of(UINT64_MAX) + 1, groups.count);
    TRY(grouping_revisit(&table->grouping, &(struct revisit){groups.items, groups.count, 0, NEEDS(latency),
                                                             find_buckets, &buckets}));
    tally_finish(&buckets);
    struct result result = result_for(question, sink);
    result.basis = basis_of(table->grouping.selection);
    keys_add_columns(&table->grouping.keys, &result);
    result_add_columns(&result, columns, LENGTH(columns));
    result_begin(&result, NULL);
    available = 0;
    for (size_t i = 0; i < groups.count; i++)
        available += write_buckets(&result, &table->grouping, &buckets, groups.items[i], i);
    return result_end(&result, available);
}

static struct error *finish(void *state, const struct question *question, struct row_sink *sink)
{
    struct mem *mem = state;
    selection_describe(&mem->selection);
    describe_memory_bias(&mem->selection);
    if (wants_histogram(question))
        return write_histogram(mem->tables, question, sink);
    bool is_overview = mem->table_count > 1 && tally_count(&mem->tables->grouping.tally);
    return is_overview ? write_overview(mem, question, sink)
                       : write_sums(mem, mem->tables, question->limit, NULL, sink);
}

static void release(void *state)
{
    struct mem *mem = state;
    for (size_t i = 0; i < mem->table_count; i++)
        grouping_free(&mem->tables[i].grouping);
    selection_free(&mem->selection);
}

const struct report mem_report = {
    {"mem", "", "Memory latency by level, code, data or any other key",
     "by own bucket rows order recording filters",
     "With no --by, a table gives an overview and other formats give the "
     "levels. `cost` is the sum of latency times period, "
     "`share` a row's part of it, and `access_share` its part of the accesses. "
     "Percentiles are exact. Without measured accesses it shows those inferred from samples of time, by "
     "field, and `share` is of their time.\n\n" KEYS_HELP "Examples:\n"
     "  perfdb mem\n"
     "  perfdb mem --by line,data_member --level RAM\n"
     "  perfdb mem --by time --bucket 100ms\n"
     "  perfdb mem --histogram --by level\n",
     .options = OPTIONS(options, struct options)},
    .table_rows = TABLE_ROWS,
    .state_size = sizeof(struct mem),
    plan,
    finish,
    release};
