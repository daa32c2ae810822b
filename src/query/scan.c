/* Rows reach C through an aggregate function, which spares SQLite a return to the caller for each. */
#include "query/scan.h"

#include "query/filters.h"
#include "query/parallel_scan.h"

/* Ids are dense, so a wider gap means damage; it must not become a huge allocation. */
enum { MAX_ID_GAP = 1 << 24 };

struct sample_visit {
    struct visitor visitor;
    const struct scan *scan;
    struct scanned sample;
    int64_t numbers[MAX_SCANNED_NUMBERS];
    const struct scan_plan *plan;
};

struct table_visit {
    struct visitor visitor;
    void (*visit)(void *context, uint32_t id, sqlite3_value **values);
    void *context;
    uint32_t last_id;
};

static void finish_nothing(sqlite3_context *context)
{
    (void)context;
}

static void step(sqlite3_context *context, int count, sqlite3_value **values)
{
    struct visitor **visitor = allocated(sqlite3_aggregate_context(context, sizeof(void *)));
    if (!*visitor && count)
        *visitor = sqlite3_value_pointer(values[0], "visitor");
    if (*visitor)
        (*visitor)->step(context, *visitor, values + 1);
}

struct error *run_visit(struct database *database, struct visitor *visitor, const char *columns,
                        const char *source)
{
    /* SQLite is busy if the function exists and a statement runs, and then the one it has will do. */
    int status = sqlite3_create_function(database->sqlite, "_visit", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                                         NULL, NULL, step, finish_nothing);
    if (status != SQLITE_OK && status != SQLITE_BUSY)
        return database_error(database);
    struct select visit =
        select_rows(database, "SELECT _visit(?1%s%s) FROM %s", *columns ? ", " : "", columns, source);
    if (!visit.error)
        sqlite3_bind_pointer(visit.statement, 1, visitor, "visitor", NULL);
    select_next(&visit);
    return select_end(&visit);
}

char *scan_source(const struct scan_plan *plan, long long first, long long last)
{
    return xformat("_samples s %s WHERE s.id BETWEEN %lld AND %lld%s", plan->join, first, last,
                   plan->conditions);
}

static void visit_sample(sqlite3_context *context, struct visitor *visitor, sqlite3_value **values)
{
    (void)context;
    struct sample_visit *state = (struct sample_visit *)visitor;
    for (size_t i = 0; i < state->plan->column_count; i++) {
        int64_t value = sqlite3_value_int64(values[i]);
        memcpy((char *)&state->sample + state->plan->offsets[i], &value, sizeof value);
    }
    values += state->plan->column_count;
    for (size_t i = 0; i < state->scan->number_count; i++)
        state->numbers[i] = sqlite3_value_int64(*values++);
    state->sample.numbers = state->numbers;
    state->sample.text = state->scan->text ? *values : NULL;
    state->scan->visit(state->scan->context, &state->sample);
}

struct error *scan_samples(const struct selection *selection, const struct selected_recording *recording,
                           const struct scan *scan)
{
    static const char *const fields[SCANNED_FIELDS] = {
        "s.id & 0xffffffff", "s.context_id", "s.time",    "ifnull(s.period, 1)", "s.code_id", "s.stack_id",
        "s.interrupt_id",    "s.access_id",  "s.latency", "s.area_id",           "s.addr"};
    AUTO_FREE char *conditions = xformat("%s%s%s", recording->conditions, scan->condition ? " AND " : "",
                                         scan->condition ? scan->condition : "");
    struct scan_plan plan = {.join = scan->join ? scan->join : "", .conditions = conditions};
    AUTO_TEXT columns = {0};
    for (size_t i = 0; i < SCANNED_FIELDS; i++) {
        if (scan->columns >> i & 1) {
            text_add_item(&columns, ", ", fields[i]);
            plan.offsets[plan.column_count++] = i * sizeof(uint64_t);
        }
    }
    if (scan->numbers)
        text_add_item(&columns, ", ", scan->numbers);
    if (scan->text)
        text_add_item(&columns, ", ", scan->text);
    plan.columns = text_string(&columns);
    /* A filter's subqueries would run again for each part of a parallel scan. */
    bool done = false;
    if (plan.column_count && !scan->text && !recording->is_filtered)
        TRY(scan_in_parallel(selection->database, recording->base, &plan, scan, &done));
    struct sample_visit state = {.visitor = {visit_sample}, .scan = scan, .plan = &plan};
    AUTO_FREE char *source = scan_source(&plan, ID_RANGE(recording->base));
    return done ? NULL : run_visit(selection->database, &state.visitor, plan.columns, source);
}

unsigned weight_columns(enum weight weight)
{
    return (weight == WEIGHT_PERIOD || weight == WEIGHT_COST ? SCAN_PERIOD : 0) |
           (weight >= WEIGHT_LATENCY ? SCAN_LATENCY : 0);
}

static void visit_row(sqlite3_context *context, struct visitor *visitor, sqlite3_value **values)
{
    struct table_visit *state = (struct table_visit *)visitor;
    uint32_t id = (uint32_t)sqlite3_value_int64(values[0]);
    if (id < state->last_id || id - state->last_id > MAX_ID_GAP) {
        sqlite3_result_error_code(context, SQLITE_CORRUPT);
        return;
    }
    state->last_id = id;
    state->visit(state->context, id, values + 1);
}

struct error *scan_table(struct database *database, long long base, const char *table, const char *columns,
                         void (*visit)(void *context, uint32_t id, sqlite3_value **values), void *context)
{
    struct table_visit state = {{visit_row}, visit, context, 0};
    AUTO_TEXT all_columns = {0};
    text_add(&all_columns, "c.id, ");
    add_with_base(&all_columns, columns, base);
    AUTO_FREE char *source = xformat("%s c WHERE c.id " IN_RECORDING, table, ID_RANGE(base));
    return run_visit(database, &state.visitor, text_string(&all_columns), source);
}

static void add_to_map(void *context, uint32_t id, sqlite3_value **values)
{
    struct id_map *map = context;
    vec_extend(map, (size_t)id + 1);
    map->items[id] = (uint32_t)sqlite3_value_int64(values[0]);
}

struct error *load_id_map(struct database *database, long long base, const char *table,
                          const char *expression, struct id_map *map)
{
    map->count = 0;
    return scan_table(database, base, table, expression, add_to_map, map);
}

struct value value_of(sqlite3_value *value)
{
    switch (sqlite3_value_type(value)) {
    case SQLITE_NULL:
        return null_value();
    case SQLITE_INTEGER:
        return integer_value(sqlite3_value_int64(value));
    case SQLITE_FLOAT:
        return real_value(sqlite3_value_double(value));
    default: {
        const char *text = (const char *)sqlite3_value_text(value);
        if (!text)
            out_of_memory();
        return text_value(text);
    }
    }
}
