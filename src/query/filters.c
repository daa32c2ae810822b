#include "query/filters.h"

#include <strings.h>

#include "base/parse.h"

static void add_quoted(struct text *sql, struct span text)
{
    AUTO_TEXT repaired = {0};
    text_add_repaired(&repaired, text);
    char *quoted = allocated(sqlite3_mprintf("%Q", text_string(&repaired)));
    text_add(sql, quoted);
    sqlite3_free(quoted);
}

void add_with_base(struct text *sql, const char *expression, long long base)
{
    for (const char *mark; (mark = strstr(expression, "?1")); expression = mark + 2)
        text_format(sql, "%.*s%lld", (int)(mark - expression), expression, base);
    text_add(sql, expression);
}

static struct error *add_numbers(struct text *sql, const char *column, const char *list)
{
    if (!list)
        return NULL;
    text_add(sql, " AND (0");
    struct span rest = span_of(list);
    for (struct span item; span_split(&rest, ',', &item);) {
        uint64_t first;
        uint64_t last;
        if (span_is(span_trim(item), "-1")) /* the kernel's word for a thread that is gone */
            text_format(sql, " OR %s = -1", column);
        else if (parse_range(item, &first, &last) && last <= UINT32_MAX)
            text_format(sql, " OR %s BETWEEN %u AND %u", column, (unsigned)first, (unsigned)last);
        else
            return usage_error("--%s takes numbers such as 3 or 0,4-7, not '%s'", column, list);
    }
    text_add(sql, ")");
    return NULL;
}

/* In a pattern only `*` is special, since brackets are common in names. */
static void add_match(struct text *sql, struct span name, const char *prefix)
{
    AUTO_TEXT pattern = {0};
    text_add(&pattern, prefix);
    for (size_t i = 0; i < name.length; i++) {
        if (name.text[i] == '[' || name.text[i] == '?')
            text_format(&pattern, "[%c]", name.text[i]);
        else
            text_add_bytes(&pattern, &name.text[i], 1);
    }
    text_add(sql, " OR v GLOB ");
    add_quoted(sql, span_of(text_string(&pattern)));
}

enum name_match { MATCH_WHOLE, MATCH_PATH, MATCH_ANY_CASE };

/* A C++ name holds commas, so the whole list is tried as one name too. */
static void add_names(struct text *sql, const char *expression, const char *list, enum name_match match,
                      long long base)
{
    if (!list)
        return;
    text_add(sql, " AND (SELECT 0");
    add_match(sql, span_of(list), "");
    struct span rest = span_of(list);
    for (struct span item; span_split(&rest, ',', &item);) {
        add_match(sql, span_trim(item), "");
        if (match == MATCH_PATH)
            add_match(sql, span_trim(item), "*/");
        if (match == MATCH_ANY_CASE) {
            text_add(sql, " OR v COLLATE NOCASE = ");
            add_quoted(sql, span_trim(item));
        }
    }
    text_add(sql, " FROM (SELECT ");
    add_with_base(sql, expression, base);
    text_add(sql, " AS v))");
}

void add_code_filters(struct text *sql, const struct filters *filters, long long base)
{
    add_names(sql, CODE_DSO, filters->dso, MATCH_PATH, base);
    add_names(sql, CODE_LABEL, filters->symbol, MATCH_WHOLE, base);
}

static struct error *add_context_filters(struct text *sql, const struct filters *filters)
{
    TRY(add_numbers(sql, "pid", filters->pid));
    TRY(add_numbers(sql, "tid", filters->tid));
    TRY(add_numbers(sql, "cpu", filters->cpu));
    add_names(sql, "c.comm", filters->comm, MATCH_WHOLE, 0);
    if (filters->exact)
        text_add(sql, " AND exact_ip");
    return NULL;
}

static struct error *add_time_filter(struct text *sql, const char *range, int64_t first_time)
{
    if (!range)
        return NULL;
    struct span to = span_of(range);
    struct span from;
    span_split(&to, ',', &from);
    int64_t start = 0;
    int64_t end = INT64_MAX;
    if (!to.text || (span_trim(from).length && !parse_duration(from, &start)) ||
        (span_trim(to).length && !parse_duration(to, &end)) || end < start)
        return usage_error("--time takes FROM,TO in seconds from the first sample, such as '0.5,2', '3,' or "
                           "',250ms'; not '%s'",
                           range);
    text_format(sql, " AND s.time - %lld BETWEEN %lld AND %lld", (long long)first_time, (long long)start,
                (long long)end);
    return NULL;
}

static bool is_one_of(struct span name, const char *choices)
{
    struct span rest = span_of(choices);
    for (struct span choice; span_split(&rest, ' ', &choice);)
        if (choice.length == name.length && strncasecmp(choice.text, name.text, name.length) == 0)
            return true;
    return false;
}

/* A misspelt value would match nothing, which reads like a finding. */
static struct error *check_choices(const char *option, const char *list, const char *choices)
{
    struct span rest = list ? span_of(list) : (struct span){0};
    for (struct span item; span_split(&rest, ',', &item);)
        if (!memchr(item.text, '*', item.length) && !is_one_of(span_trim(item), choices))
            return usage_error("--%s takes some of %s, and not '%.*s'", option, choices, (int)item.length,
                               item.text);
    return NULL;
}

struct error *check_filters(const struct filters *filters)
{
    AUTO_TEXT unused = {0};
    TRY(check_choices("level", filters->level,
                      "L0 L1 LFB L2 L2_MHB L3 L4 MSC CACHE RAM PMEM CXL IO UNCACHED"));
    TRY(check_choices("op", filters->op, "load store prefetch exec"));
    TRY(add_context_filters(&unused, filters));
    return add_time_filter(&unused, filters->time, 0);
}

struct error *add_where_query(struct text *sql, const struct selection *selection, int64_t recording_id,
                              const char *columns, const char *views)
{
    sqlite3 *sqlite = selection->database->sqlite;
    struct error *first_error = NULL;
    struct span rest = span_of(views);
    sqlite3_db_config(sqlite, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    for (struct span view; span_split(&rest, ' ', &view);) {
        /* The newline ends any comment in the condition. */
        AUTO_FREE char *query =
            xformat("SELECT %s FROM %.*s WHERE recording_id = %lld AND (%s\n)", columns, (int)view.length,
                    view.text, (long long)recording_id, selection->request->filters.where);
        sqlite3_stmt *statement = NULL;
        const char *tail;
        int status = sqlite3_prepare_v2(sqlite, query, -1, &statement, &tail);
        sqlite3_finalize(statement);
        if (status == SQLITE_OK && !*tail) {
            text_add(sql, query);
            error_free(first_error);
            return NULL;
        }
        first_error =
            error_first(first_error, status != SQLITE_OK && status != SQLITE_ERROR
                                         ? database_error(selection->database)
                                         : usage_error("--where: %s. It takes one condition on the view %.*s",
                                                       status ? sqlite3_errmsg(sqlite) : "syntax error",
                                                       (int)view.length, view.text));
    }
    return first_error;
}

static struct error *add_where_filter(struct text *sql, const struct selection *selection,
                                      int64_t recording_id)
{
    static const char *const views[] = {
        [SUBJECT_CODE] = "samples mem_samples ibs_op_samples ibs_fetch_samples",
        [SUBJECT_MEMORY] = "mem_samples ibs_op_samples",
        [SUBJECT_IBS_OP] = "ibs_op_samples mem_samples",
        [SUBJECT_IBS_FETCH] = "ibs_fetch_samples",
        [SUBJECT_ALL_EVENTS] = "samples mem_samples ibs_op_samples ibs_fetch_samples",
    };
    if (!selection->request->filters.where || selection->subject == SUBJECT_BRANCHES)
        return NULL;
    text_add(sql, " AND s.id IN (");
    TRY(add_where_query(sql, selection, recording_id, "sample_id", views[selection->subject]));
    text_add(sql, ")");
    return NULL;
}

/* Keeps the samples whose row in `table` meets `conditions`, and empties those. */
static void add_lookup(struct text *sql, const char *column, const char *table, struct text *conditions,
                       long long base)
{
    if (conditions->count)
        text_format(sql, " AND s.%s IN (SELECT c.id - %lld FROM %s c WHERE c.id " IN_RECORDING "%s)", column,
                    base, table, ID_RANGE(base), text_string(conditions));
    conditions->count = 0;
}

static void add_event_choice(struct text *conditions, const struct selected_recording *recording)
{
    AUTO_TEXT ids = {0};
    bool leaves_some_out = false;
    vec_each (event, &recording->events) {
        if (event->chosen)
            text_format(&ids, ", %u", event->id);
        leaves_some_out |= !event->chosen && event->samples;
    }
    if (leaves_some_out)
        text_format(conditions, " AND event_id IN (0%s)", text_string(&ids));
}

static struct error *add_sample_filters(struct text *sql, const struct selection *selection,
                                        const struct selected_recording *recording)
{
    const struct filters *filters = &selection->request->filters;
    AUTO_TEXT conditions = {0};
    TRY(add_context_filters(&conditions, filters));
    add_lookup(sql, "context_id", "_contexts", &conditions, recording->base);
    if (selection->subject != SUBJECT_BRANCHES)
        add_code_filters(&conditions, filters, recording->base);
    add_lookup(sql, "code_id", "_code", &conditions, recording->base);
    add_names(&conditions, "c.level", filters->level, MATCH_ANY_CASE, 0);
    add_names(&conditions, "c.op", filters->op, MATCH_ANY_CASE, 0);
    if (filters->remote)
        text_add(&conditions, " AND remote");
    add_lookup(sql, "access_id", "_accesses", &conditions, recording->base);
    TRY(add_time_filter(sql, filters->time, recording->first_time));
    return add_where_filter(sql, selection, recording->id);
}

struct error *mark_filtered_out(const struct selection *selection, struct selected_recording *recording)
{
    AUTO_TEXT filters = {0};
    TRY(add_sample_filters(&filters, selection, recording));
    if (!filters.count)
        return NULL;
    vec_each (event, &recording->events)
        event->filtered_out = true;
    struct select rows =
        select_rows(selection->database,
                    "SELECT DISTINCT event_id FROM _contexts WHERE id IN "
                    "(SELECT %lld + s.context_id FROM _samples s WHERE s.id " IN_RECORDING "%s)",
                    recording->base, ID_RANGE(recording->base), text_string(&filters));
    while (select_next(&rows))
        if (select_id(&rows, 0) - 1 < recording->events.count)
            recording->events.items[select_id(&rows, 0) - 1].filtered_out = false;
    return select_end(&rows);
}

static struct error *note_missing_cpus(const struct selection *selection,
                                       const struct selected_recording *recording)
{
    int64_t lacks_cpus = 0;
    if (selection->request->filters.cpu)
        TRY(database_integer(selection->database, &lacks_cpus,
                             "SELECT count(*) AND NOT count(cpu) FROM _contexts WHERE id " IN_RECORDING,
                             ID_RANGE(recording->base)));
    if (lacks_cpus)
        monitor_notice(selection->request->monitor,
                       "The samples of %s do not tell their CPU. Record with `perf record --sample-cpu`.",
                       recording->name);
    return NULL;
}

struct error *compile_filters(struct selection *selection, struct selected_recording *recording)
{
    TRY(note_missing_cpus(selection, recording));
    AUTO_TEXT sql = {0};
    AUTO_TEXT conditions = {0};
    TRY(add_sample_filters(&sql, selection, recording));
    recording->is_filtered = sql.count > 0;
    add_event_choice(&conditions, recording);
    add_lookup(&sql, "context_id", "_contexts", &conditions, recording->base);
    recording->conditions = arena_text(&selection->arena, span_of(text_string(&sql)));
    return NULL;
}
