#include "query/reports/info.h"

#include <math.h>

#include "base/json.h"
#include "base/parse.h"
#include "query/descriptions.h"
#include "query/field_coverage.h"
#include "store/labels.h"
#include "store/user_sql.h"

enum { BINARIES_IN_INFO = 10 };

static struct value seconds_of(const struct recording_row *recording)
{
    return recording->first_time == UNKNOWN
               ? null_value()
               : real_value((double)(recording->last_time - recording->first_time) / 1e9);
}

/* A list in both of its forms: words with spaces between them, and a JSON array. */
struct list {
    struct text words, json;
};

enum { EVENTS, DIAGNOSTICS, MISSING_BINARIES, REPORTS, LISTS };

static void add_name(struct list *list, struct span name)
{
    text_add(&list->words, list->words.count ? " " : "");
    text_add_bytes(&list->words, name.text, name.length);
    text_add(&list->json, list->json.count > 1 ? "," : "");
    text_add_json_string(&list->json, name);
}

static void add_diagnostic(struct list *list, const struct diagnostic_row *diagnostic)
{
    text_format(&list->words, "%s%s=%lld", list->words.count ? " " : "", diagnostic->code,
                (long long)diagnostic->count);
    text_add(&list->json, list->json.count > 1 ? ",{\"code\":" : "{\"code\":");
    text_add_json_string(&list->json, span_of(diagnostic->code));
    text_format(&list->json, ",\"count\":%lld}", (long long)diagnostic->count);
}

static void fill_lists(const struct dataset *dataset, struct list *lists)
{
    const struct tables *tables = &dataset->tables;
    for (size_t i = 0; i < LISTS; i++) {
        lists[i].words.count = lists[i].json.count = 0;
        text_add(&lists[i].json, "[");
    }
    vec_each (event, &tables->events)
        if (event->name && event->samples)
            add_name(&lists[EVENTS], span_of(event->name));
    vec_each (diagnostic, &tables->diagnostics)
        if (diagnostic->code)
            add_diagnostic(&lists[DIAGNOSTICS], diagnostic);
    AUTO_VEC struct ranking missing = {0};
    find_missing_binaries(tables, &missing);
    vec_each (id, &missing)
        add_name(&lists[MISSING_BINARIES], span_of(tables->binaries.items[*id].dso ?: ""));
    AUTO_TEXT reports = {0};
    list_applicable_reports(dataset, &reports);
    for (struct span rest = {reports.items, reports.count}, name; span_split(&rest, ' ', &name);)
        add_name(&lists[REPORTS], name);
    for (size_t i = 0; i < LISTS; i++)
        text_add(&lists[i].json, "]");
}

/* Passes on the rows of the view `recordings`, each with more columns. */
struct flat_listing {
    struct row_sink sink; /* first, so that a sink's functions find the rest */
    struct result result;
    struct dataset **next;
    size_t released, columns; /* of the view; its later ones go last, so that no column of a CSV moves */
    struct list lists[LISTS];
};

static struct error *begin_flat(struct row_sink *sink, const char *title, const struct column *columns,
                                size_t count)
{
    static const struct column more[] = {{"seconds", STYLE_PLAIN, 0},
                                         {"events", STYLE_PLAIN, 0},
                                         {"lost", STYLE_PLAIN, 0},
                                         {"diagnostics", STYLE_PLAIN, 0},
                                         {"missing_binaries", STYLE_PLAIN, 0},
                                         {"reports", STYLE_PLAIN, 0},
                                         {"event_list", STYLE_JSON, 0},
                                         {"diagnostic_list", STYLE_JSON, 0},
                                         {"missing_binary_list", STYLE_JSON, 0},
                                         {"report_list", STYLE_JSON, 0},
                                         {"accesses", STYLE_PLAIN, 0},
                                         {"accesses_with_field", STYLE_PLAIN, 0},
                                         {"field_problem_list", STYLE_JSON, 0}};
    struct flat_listing *listing = (struct flat_listing *)sink;
    while (listing->released < count && strcmp(columns[listing->released++].name, "import_order") != 0)
        continue;
    listing->columns = count;
    result_add_columns(&listing->result, columns, listing->released);
    result_add_columns(&listing->result, more, LENGTH(more));
    result_add_columns(&listing->result, columns + listing->released, count - listing->released);
    result_add_column(&listing->result, "labels", STYLE_PLAIN, 0);
    result_begin(&listing->result, title);
    return NULL;
}

static struct error *add_coverage(const struct dataset *dataset, struct text *json, struct result *result)
{
    CLEANUP(field_coverage_free) struct field_coverage coverage = {0};
    TRY(measure_field_coverage(result->request, dataset, &coverage));
    text_add(json, "[");
    vec_each (gap, &coverage.gaps) {
        text_add(json, json->count > 1 ? ",{\"code\":" : "{\"code\":");
        text_add_json_string(json, span_of(gap->problem));
        text_format(json, ",\"count\":%lld}", (long long)gap->count);
    }
    text_add(json, "]");
    result_add(result, count_value(coverage.accesses));
    result_add(result, count_value(coverage.named));
    result_add(result, text_value(text_string(json)));
    return NULL;
}

static struct error *add_flat(struct row_sink *sink, const struct value *values)
{
    struct flat_listing *listing = (struct flat_listing *)sink;
    struct dataset *dataset = *listing->next++;
    struct result *result = &listing->result;
    TRY(dataset_load(dataset, SUMMARY_TABLES));
    fill_lists(dataset, listing->lists);
    sum_t lost = 0;
    vec_each (event, &dataset->tables.events)
        lost += known_or(event->lost, 0);
    result_add_values(result, values, listing->released);
    result_add(result, seconds_of(dataset->tables.recording));
    for (size_t i = 0; i < LISTS; i++) {
        result_add(result, text_value(text_string(&listing->lists[i].words)));
        if (i == EVENTS)
            result_add(result, count_value(lost));
    }
    for (size_t i = 0; i < LISTS; i++)
        result_add(result, text_value(text_string(&listing->lists[i].json)));
    AUTO_TEXT problems = {0};
    TRY(add_coverage(dataset, &problems, result));
    result_add_values(result, values + listing->released, listing->columns - listing->released);
    AUTO_TEXT labels = {0};
    TRY(list_labels(dataset->session->database, dataset->tables.recording->id, &labels));
    result_add(result, text_value(labels.count ? text_string(&labels) : NULL));
    result_send(result);
    return NULL;
}

static struct error *end_flat(struct row_sink *sink)
{
    (void)sink;
    return NULL;
}

static struct error *list_flat(const struct request *request, const struct datasets *listed,
                               struct row_sink *sink)
{
    struct flat_listing listing = {
        {begin_flat, add_flat, end_flat, false}, result_for(request, sink), .next = listed->items};
    listing.result.if_empty = "The database holds no recording.";
    AUTO_TEXT ids = {0};
    add_recording_ids(listed, &ids);
    AUTO_FREE char *sql =
        xformat("SELECT * FROM recordings WHERE recording_id IN (%s) ORDER BY import_order LIMIT %zu",
                text_string(&ids), request->limit ? MIN(listed->count, request->limit) : listed->count);
    struct error *error = stream_query(request->session->database, sql, &listing.sink);
    for (size_t i = 0; i < LISTS; i++) {
        vec_free(&listing.lists[i].words);
        vec_free(&listing.lists[i].json);
    }
    return error_first(error, result_end(&listing.result, 0));
}

static struct error *list_recordings(const struct request *request, const struct datasets *listed,
                                     struct row_sink *sink)
{
    static const struct column columns[] = {
        {"id", STYLE_PLAIN, 0},      {"name", STYLE_PLAIN, 0},    {"samples", STYLE_COUNT, 0},
        {"seconds", STYLE_PLAIN, 0}, {"complete", STYLE_FLAG, 0}, {"host", STYLE_PLAIN, 1},
        {"cpu", STYLE_PLAIN, 2},     {"kernel", STYLE_PLAIN, 3},  {"labels", STYLE_PLAIN, IF_EMPTY}};
    struct result result = result_for(request, sink);
    result.if_empty = "The database holds no recording.";
    result_add_columns(&result, columns, LENGTH(columns));
    result_begin(&result, "Recordings");
    vec_each (dataset, listed) {
        const struct recording_row *r = (*dataset)->tables.recording;
        AUTO_TEXT labels = {0};
        result.error = error_first(result.error, list_labels(request->session->database, r->id, &labels));
        struct value seconds = seconds_of(r);
        seconds.real = round(seconds.real * 1000) / 1000;
        struct value values[] = {count_value(r->id),
                                 text_value(r->name),
                                 count_value(r->samples),
                                 seconds,
                                 count_value(r->complete),
                                 text_value(r->hostname),
                                 text_value(r->cpu_desc),
                                 text_value(r->os_release),
                                 text_value(labels.count ? text_string(&labels) : NULL)};
        result_add_values(&result, values, LENGTH(values));
        result_send(&result);
    }
    return result_end(&result, 0);
}

static struct error *show_events(const struct request *request, const struct tables *tables,
                                 struct row_sink *sink)
{
    static const struct column columns[] = {
        {"event", STYLE_PLAIN, 0},   {"mechanism", STYLE_PLAIN, 0}, {"samples", STYLE_COUNT, 0},
        {"lost", STYLE_COUNT, 0},    {"period", STYLE_AMOUNT, 1},   {"unit", STYLE_PLAIN, 1},
        {"precise", STYLE_PLAIN, 2}, {"stacks", STYLE_PLAIN, 3},    {"ldlat", STYLE_PLAIN, 4}};
    AUTO_FREE char *title = xformat("Events of %s", tables->recording->name);
    struct result result = result_for(request, sink);
    result_add_columns(&result, columns, LENGTH(columns));
    result_begin(&result, title);
    for (size_t id = 1; id < tables->events.count; id++) {
        const struct event_row *e = &tables->events.items[id];
        struct value values[] = {text_value(e->name),
                                 text_value(e->mechanism),
                                 count_value(e->samples),
                                 count_value(e->lost),
                                 count_if(e->period_sum != UNKNOWN, e->period_sum),
                                 text_value(e->period_unit),
                                 count_value(e->precise_ip),
                                 text_value(e->call_graph),
                                 count_if(e->ldlat, e->ldlat)};
        result_add_values(&result, values, LENGTH(values));
        result_send(&result);
    }
    return result_end(&result, 0);
}

static struct error *show_recording(const struct request *request, struct dataset *dataset,
                                    struct row_sink *sink)
{
    AUTO_TEXT problems = {0};
    AUTO_TEXT reports = {0};
    TRY(dataset_load(dataset, SUMMARY_TABLES));
    TRY(show_events(request, &dataset->tables, sink));
    describe_problems(dataset, BINARIES_IN_INFO, &problems);
    if (!problems.count)
        text_add(&problems, "  Nothing was lost, skipped or guessed.\n");
    TRY(show_prose("Data quality", &problems, sink));
    CLEANUP(field_coverage_free) struct field_coverage coverage = {0};
    AUTO_TEXT fields = {0};
    TRY(measure_field_coverage(request, dataset, &coverage));
    describe_field_coverage(&coverage, &fields);
    TRY(show_prose("Fields", &fields, sink));
    text_add(&reports, " ");
    list_applicable_reports(dataset, &reports);
    text_add(&reports, reports.count > 1 ? "\n" : " none, since it has no samples\n");
    return show_prose("Reports that apply", &reports, sink);
}

struct error *report_info(void *unused, const struct request *request, struct row_sink *sink)
{
    (void)unused;
    const char *wanted = request->filters.recording ? request->filters.recording : "all";
    AUTO_VEC struct datasets listed = {0};
    if (request->session->recordings.count || strcmp(wanted, "all") != 0)
        TRY(session_pick(request->session, wanted, &listed));
    if (!sink->for_people)
        return list_flat(request, &listed, sink);
    TRY(list_recordings(request, &listed, sink));
    vec_each (dataset, &listed)
        TRY(show_recording(request, *dataset, sink));
    return NULL;
}
