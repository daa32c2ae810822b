/* `info`: the recordings, their events, what their import lost, and the reports that apply. */

#include <math.h>

#include "base/json.h"
#include "base/parse.h"
#include "query/answer.h"
#include "query/reports.h"
#include "query/reports/info/descriptions.h"
#include "query/reports/info/field_coverage.h"
#include "store/labels.h"
#include "store/sql/user_sql.h"

enum { BINARIES_IN_INFO = 10 };
#define NO_RECORDING IF_NO_ROWS("no_recordings", "The database holds no recording.")

static struct value seconds_of(const struct recording_row *recording)
{
    return recording->first_time == UNKNOWN
               ? null_value()
               : real_value((double)(recording->last_time - recording->first_time) / 1e9);
}

static json_t *counted(const char *code, uint64_t count)
{
    return json_pack("{s:o, s:I}", "code", json_of_text(code), "count", (json_int_t)count);
}

enum { EVENTS, DIAGNOSTICS, MISSING_BINARIES, REPORTS, FIELD_PROBLEMS, LISTS };

static json_t *lists_of(const struct dataset *dataset, const struct field_coverage *coverage)
{
    const struct tables *tables = &dataset->tables;
    json_t *lists = allocated(json_pack("[[], [], [], [], []]"));
    vec_each (event, &tables->events)
        if (event->name && event->samples)
            json_array_append_new(json_array_get(lists, EVENTS), json_of_text(event->name));
    vec_each (diagnostic, &tables->diagnostics)
        if (diagnostic->code)
            json_array_append_new(json_array_get(lists, DIAGNOSTICS),
                                  counted(diagnostic->code, diagnostic->count));
    AUTO_VEC struct ranking missing = {0};
    find_missing_binaries(tables, &missing);
    vec_each (id, &missing)
        json_array_append_new(json_array_get(lists, MISSING_BINARIES),
                              json_of_text(tables->binaries.items[*id].dso ?: ""));
    AUTO_TEXT reports = {0};
    list_applicable_reports(dataset, &reports);
    for (struct span rest = {reports.items, reports.count}, name; span_split(&rest, ' ', &name);)
        json_array_append_new(json_array_get(lists, REPORTS), json_stringn(name.text, name.length));
    vec_each (gap, &coverage->gaps)
        json_array_append_new(json_array_get(lists, FIELD_PROBLEMS), counted(gap->problem, gap->count));
    return lists;
}

static struct error *add_summary(struct dataset *dataset, struct result *result)
{
    CLEANUP(field_coverage_free) struct field_coverage coverage = {0};
    AUTO_TEXT text = {0};
    TRY(dataset_load(dataset, SUMMARY_TABLES));
    TRY(measure_field_coverage(result->question, dataset, &coverage));
    TRY(list_labels(dataset->session->database, dataset->tables.recording->id, &text));
    sum_t lost = 0;
    vec_each (event, &dataset->tables.events)
        lost += known_or(event->lost, 0);
    struct value values[] = {
        seconds_of(dataset->tables.recording), count_value(lost), count_value(coverage.accesses),
        count_value(coverage.named),
        text_value(text.count ? arena_text(&result->texts, span_of(text_string(&text))) : NULL)};
    result_add_values(result, values, LENGTH(values));
    json_auto_t *lists = lists_of(dataset, &coverage);
    for (size_t i = 0; i < LISTS; i++) {
        text.count = 0;
        text_add_json(&text, json_incref(json_array_get(lists, i)), 0);
        result_add(result, text_value(arena_text(&result->texts, span_of(text_string(&text)))));
    }
    return NULL;
}

/* The rows of the view `recordings`, each with more columns. */
static struct error *list_flat(const struct question *question, const struct datasets *listed,
                               struct row_sink *sink)
{
    static const struct column more[] = {
        {"seconds", STYLE_PLAIN, 0},        {"lost", STYLE_PLAIN, 0},
        {"accesses", STYLE_PLAIN, 0},       {"accesses_with_field", STYLE_PLAIN, 0},
        {"labels", STYLE_PLAIN, 0},         {"event_list", STYLE_JSON, 0},
        {"diagnostic_list", STYLE_JSON, 0}, {"missing_binary_list", STYLE_JSON, 0},
        {"report_list", STYLE_JSON, 0},     {"field_problem_list", STYLE_JSON, 0}};
    AUTO_TEXT ids = {0};
    add_recording_ids(listed, &ids);
    AUTO_FREE char *sql = xformat("SELECT * FROM recordings WHERE recording_id IN (%s) ORDER BY import_order",
                                  text_string(&ids));
    CLEANUP(answer_free) struct answer view;
    answer_init(&view);
    TRY(stream_query(question->session->database, sql, &view.sink));
    struct result result = result_for(question, sink);
    result.if_empty = NO_RECORDING;
    result_add_columns(&result, view.columns.items, view.columns.count);
    result_add_columns(&result, more, LENGTH(more));
    result_begin(&result, NULL);
    for (size_t row = 0; row < MIN(view.rows, question->limit ?: view.rows) && !result.error; row++) {
        result_add_values(&result, answer_row(&view, row), view.columns.count);
        result.error = add_summary(listed->items[row], &result);
        result_send(&result);
    }
    return result_end(&result, 0);
}

static struct error *list_recordings(const struct question *question, const struct datasets *listed,
                                     struct row_sink *sink)
{
    static const struct column columns[] = {
        {"id", STYLE_PLAIN, 0},      {"name", STYLE_PLAIN, 0},    {"samples", STYLE_COUNT, 0},
        {"seconds", STYLE_PLAIN, 0}, {"complete", STYLE_FLAG, 0}, {"host", STYLE_PLAIN, 1},
        {"cpu", STYLE_PLAIN, 2},     {"kernel", STYLE_PLAIN, 3},  {"labels", STYLE_PLAIN, IF_EMPTY}};
    struct result result = result_for(question, sink);
    result.if_empty = NO_RECORDING;
    result_add_columns(&result, columns, LENGTH(columns));
    result_begin(&result, "Recordings");
    vec_each (dataset, listed) {
        const struct recording_row *r = (*dataset)->tables.recording;
        AUTO_TEXT labels = {0};
        result.error = error_first(result.error, list_labels(question->session->database, r->id, &labels));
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

static struct error *show_events(const struct question *question, const struct tables *tables,
                                 struct row_sink *sink)
{
    static const struct column columns[] = {
        {"event", STYLE_PLAIN, 0},   {"mechanism", STYLE_PLAIN, 0}, {"samples", STYLE_COUNT, 0},
        {"lost", STYLE_COUNT, 0},    {"period", STYLE_AMOUNT, 1},   {"unit", STYLE_PLAIN, 1},
        {"precise", STYLE_PLAIN, 2}, {"stacks", STYLE_PLAIN, 3},    {"ldlat", STYLE_PLAIN, 4}};
    AUTO_FREE char *title = xformat("Events of %s", tables->recording->name);
    struct result result = result_for(question, sink);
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

static struct error *show_recording(const struct question *question, struct dataset *dataset,
                                    struct row_sink *sink)
{
    AUTO_TEXT problems = {0};
    AUTO_TEXT reports = {0};
    TRY(dataset_load(dataset, SUMMARY_TABLES));
    TRY(show_events(question, &dataset->tables, sink));
    describe_problems(dataset, BINARIES_IN_INFO, &problems);
    if (!problems.count)
        text_add(&problems, "  Nothing was lost, skipped or guessed.\n");
    TRY(show_prose("Data quality", &problems, sink));
    CLEANUP(field_coverage_free) struct field_coverage coverage = {0};
    AUTO_TEXT fields = {0};
    TRY(measure_field_coverage(question, dataset, &coverage));
    describe_field_coverage(&coverage, &fields);
    TRY(show_prose("Fields", &fields, sink));
    text_add(&reports, " ");
    list_applicable_reports(dataset, &reports);
    text_add(&reports, reports.count > 1 ? "\n" : " none, since it has no samples\n");
    return show_prose("Reports that apply", &reports, sink);
}

static struct error *finish(void *unused, const struct question *question, struct row_sink *sink)
{
    (void)unused;
    const char *wanted = question->recording ? question->recording : "all";
    AUTO_VEC struct datasets listed = {0};
    if (question->session->recordings.count || strcmp(wanted, "all") != 0)
        TRY(session_pick(question->session, wanted, &listed));
    if (!sink->for_people)
        return list_flat(question, &listed, sink);
    TRY(list_recordings(question, &listed, sink));
    vec_each (dataset, &listed)
        TRY(show_recording(question, *dataset, sink));
    return NULL;
}

const struct report info_report = {
    {"info", "", "List recordings, events, data quality, and which reports apply", .shared = "rows recording",
     "It lists all recordings, unless -r names one. In JSON and CSV there is one row for each recording; the "
     "views events, diagnostics and binaries have the rest.\n\n"
     "Examples:\n"
     "  perfdb info\n"
     "  perfdb info -r before --format json\n"},
    .finish = finish};
