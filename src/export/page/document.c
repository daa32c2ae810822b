#include "export/page/document.h"

#include "export/page/line_accesses.h"
#include "query/notes.h"
#include "query/reports.h"
#include "query/summary.h"
#include "store/user_sql.h"

#define CALL_TREE_MIN_SHARE "0.05"

/* Lists that no report caps grow with the number of recordings and of binaries. */
enum { LISTED_ROWS_IN_PAGE = 200 };
/* With more distinct stacks or branches, the reports that hold them take turns, so that memory stays bounded.
 */
enum { MOST_SHARED_ROWS = 250000 };

/* What the chosen events recorded; an array that needs more stays empty. */
enum content {
    HAS_SAMPLES = 1,
    HAS_MEMORY = 2,
    HAS_LATENCIES = 4,
    HAS_BRANCHES = 8,
    HAS_OPS = 16,
    HAS_FETCHES = 32,
    HAS_BLOCKS = 64,
};

enum { PART_COUNT = 21 };

struct array {
    struct report_run run;
    struct scan own_scan;
    bool is_planned;
};

struct document {
    struct request request; /* with `monitor` in place of the user's, and no --bucket */
    struct request timed;   /* with --bucket */
    struct monitor monitor;
    const struct monitor *user;
    bool for_page, is_large;
    struct selection everything, memory;
    struct time_axis axis;
    unsigned content;
    struct text recording_ids, descriptions;
    struct scan scan;
    struct summary summary;
    struct timeline timeline, heatmap;
    struct array arrays[PART_COUNT];
    struct kept_rows notes, lines;
    const char *current; /* the array that a note is about */
};

struct part {
    const char *name;
    unsigned needs;
    bool histogram, fetch, whole;
    bool is_heavy;   /* it holds all stacks or branches */
    bool has_weight; /* a page has its like for each weight instead */
    /* One of these three gives the rows. `sql` has %s for the list of recording ids. */
    const char *sql;
    struct error *(*fill)(struct document *d, struct row_sink *sink);
    const char *report;
    const char *by;
    const char *by_in_page; /* NULL: the same */
};

static struct error *fill_summary(struct document *d, struct row_sink *sink)
{
    return write_summary(&d->summary, d->axis, sink);
}

static struct error *fill_timeline(struct document *d, struct row_sink *sink)
{
    return d->timeline.selection ? write_timeline(&d->timeline, sink) : NULL;
}

static struct error *fill_heatmap(struct document *d, struct row_sink *sink)
{
    return d->heatmap.selection ? write_heatmap(&d->heatmap, sink) : NULL;
}

static struct error *fill_line_accesses(struct document *d, struct row_sink *sink)
{
    return write_line_accesses(&d->request, &d->lines, sink);
}

static const struct part parts[] = {
    {"recordings",
     .sql = "SELECT recording_id, name, hostname, os_release, perf_version, arch, cpu_desc, cpuid, "
            "nr_cpus, cmdline, samples, complete, (last_time - first_time) / 1e6 AS duration_ms, "
            "strftime('%%Y-%%m-%%dT%%H:%%M:%%fZ', (first_time + wall_clock_offset) / 1e9, 'unixepoch') "
            "AS started_at FROM recordings WHERE recording_id IN (%s) ORDER BY import_order"},
    {"events",
     .sql = "SELECT recording_id, name, mechanism, period_unit, samples, period_sum, lost, precise_ip, "
            "ldlat, l3_miss_only, call_graph, branch_mode FROM events WHERE recording_id IN (%s) "
            "ORDER BY samples DESC, event_id"},
    {"diagnostics",
     .sql = "SELECT recording_id, code, count, message FROM diagnostics WHERE recording_id IN (%s)"},
    {"missing_binaries",
     .sql = "SELECT recording_id, dso, build_id, samples, problem FROM binaries WHERE recording_id IN (%s) "
            "AND symbols_from IS NULL AND problem IS NOT NULL AND samples ORDER BY samples DESC, dso"},
    {"summary", .fill = fill_summary},
    {"timeline", .fill = fill_timeline, .has_weight = true},
    {"top_code", HAS_SAMPLES, .report = "top", .by = "symbol,dso", .is_heavy = true, .has_weight = true},
    {"top_binaries", HAS_SAMPLES, .report = "top", .by = "dso", .is_heavy = true, .has_weight = true},
    {"top_threads", HAS_SAMPLES, .report = "top", .by = "pid,tid", .has_weight = true},
    {"call_tree", HAS_SAMPLES, .report = "stacks", .whole = true, .is_heavy = true, .has_weight = true},
    {"latency_by_level", HAS_MEMORY, .report = "mem", .by = "level,missed_level,remote",
     .by_in_page = "served_by", .whole = true},
    {"latency_by_code", HAS_MEMORY, .report = "mem", .by = "symbol,line"},
    {"top_data", HAS_MEMORY, .report = "mem", .by = "data_symbol,data_mapping"},
    {"latency_histogram", HAS_LATENCIES, .report = "mem", .by = "level,missed_level,remote",
     .histogram = true, .whole = true, .has_weight = true},
    {"heatmap", HAS_LATENCIES, .fill = fill_heatmap, .has_weight = true},
    {"contended_lines", HAS_MEMORY, .report = "sharing"},
    {"line_accesses", HAS_MEMORY, .fill = fill_line_accesses},
    {"ibs_ops", HAS_OPS, .report = "ibs", .by = "symbol"},
    {"ibs_fetches", HAS_FETCHES, .report = "ibs", .by = "symbol", .fetch = true},
    {"hot_branches", HAS_BRANCHES, .report = "branches", .by = "edge", .is_heavy = true},
    {"hot_blocks", HAS_BRANCHES | HAS_BLOCKS, .report = "branches", .by = "block", .is_heavy = true},
};

_Static_assert(LENGTH(parts) == PART_COUNT, "a document has an array for each part");

/* What a report would tell its user is kept beside its rows. */
static void keep_note(void *context, const char *message)
{
    static const struct column columns[] = {{"array", STYLE_PLAIN, 0}, {"message", STYLE_PLAIN, 0}};
    struct document *d = context;
    struct row_sink *sink = &d->notes.sink;
    struct value values[] = {text_value(d->current), text_value(message)};
    if (!d->current && starts_with(message, WARNING_PREFIX))
        monitor_notice(d->user, "%s", message);
    error_free(sink->begin(sink, NULL, columns, LENGTH(columns)));
    error_free(d->current ? sink->row(sink, values) : NULL);
}

static int pass_on_cancelled(void *context)
{
    const struct monitor *user = ((struct document *)context)->user;
    return user->cancelled && user->cancelled(user->context);
}

static struct error *plan_part(struct document *d, const struct part *part, struct array *array)
{
    if (part->fill == fill_heatmap)
        TRY(select_samples(&d->request, SUBJECT_MEMORY, &d->memory));
    if (part->fill == fill_heatmap && d->axis.count)
        timeline_plan(&d->heatmap, &d->memory, d->axis, WEIGHT_SAMPLES, &d->scan);
    if (!part->report)
        return NULL;
    array->run = (struct report_run){find_report(part->report), d->request, NULL};
    struct request *request = &array->run.request;
    request->by = d->for_page && part->by_in_page ? part->by_in_page : part->by;
    request->per_verdict = d->for_page;
    request->inlines &= strcmp(part->report, "stacks") == 0;
    request->histogram = part->histogram;
    request->fetch = part->fetch;
    request->limit = part->whole ? 0 : request->limit;
    request->min_share = request->min_share ? request->min_share : CALL_TREE_MIN_SHARE;
    return report_plan(&array->run, part->is_heavy && d->is_large ? &array->own_scan : &d->scan);
}

/* A filter may suit the samples and not, say, the branches. That costs only the array, and is told. */
static struct error *try_part(struct document *d, const struct part *part, struct array *array)
{
    if (part->needs & ~d->content || (d->for_page && part->has_weight))
        return NULL;
    d->current = part->name;
    struct error *error = plan_part(d, part, array);
    array->is_planned = !error;
    if (!error || (error->kind != ERROR_USAGE && error->kind != ERROR_INAPPLICABLE) ||
        part->needs <= HAS_SAMPLES)
        return error;
    monitor_notice(&d->monitor, "Left empty: %s", error->message);
    if (error->kind == ERROR_USAGE)
        monitor_notice(d->user, "%s is left empty: %s", part->name, error->message);
    error_free(error);
    return NULL;
}

static unsigned content_of(const struct event_row *event)
{
    unsigned ibs = strcmp(event->mechanism, "ibs_op") == 0 ? HAS_OPS : HAS_FETCHES;
    unsigned branches = event->all_branches ? HAS_BRANCHES | HAS_BLOCKS : HAS_BRANCHES;
    return (event->samples ? HAS_SAMPLES : 0U) | (event->mem_samples ? HAS_MEMORY : 0U) |
           (event->latency_samples ? HAS_LATENCIES : 0U) | (event->ibs_samples ? ibs : 0) |
           (event->branches ? branches : 0);
}

static struct error *find_content(struct document *d)
{
    size_t rows = 0;
    chosen_each (event, &d->everything)
        d->content |= content_of(event);
    vec_each (recording, &d->everything.recordings) {
        size_t stacks;
        size_t edges;
        TRY(store_count(dataset_source(recording->dataset), TABLE_STACKS, &stacks));
        TRY(store_count(dataset_source(recording->dataset), TABLE_EDGES, &edges));
        rows += stacks + edges;
        text_format(&d->recording_ids, "%s%u", d->recording_ids.count ? "," : "", recording->row->id);
    }
    d->is_large = rows > MOST_SHARED_ROWS;
    return NULL;
}

struct error *document_plan(const struct request *request, bool for_page, struct document **document)
{
    struct document *d = *document = xcalloc(1, sizeof *d);
    d->user = request->monitor;
    d->for_page = for_page;
    d->monitor = (struct monitor){.notice = keep_note, .cancelled = pass_on_cancelled, .context = d};
    d->timed = *request;
    d->timed.monitor = &d->monitor;
    d->request = d->timed;
    d->request.bucket = NULL;
    kept_rows_init(&d->notes);
    kept_rows_init(&d->lines);
    TRY(select_samples(request, SUBJECT_ALL_EVENTS, &d->everything));
    selection_describe(&d->everything);
    d->everything.request = &d->timed;
    TRY(choose_time_axis(&d->everything, &d->axis));
    TRY(find_content(d));
    summary_plan(&d->summary, &d->everything, &d->scan);
    if (d->axis.count && !for_page)
        timeline_plan(&d->timeline, &d->everything, d->axis, WEIGHT_SAMPLES, &d->scan);
    for (size_t i = 0; i < PART_COUNT; i++)
        TRY(try_part(d, &parts[i], &d->arrays[i]));
    d->current = NULL;
    return scan_run(&d->scan);
}

static struct error *fill_part(struct document *d, const struct part *part, struct array *array,
                               struct row_sink *sink)
{
    if (part->fill)
        return part->fill(d, sink);
    if (part->sql) {
        AUTO_FREE char *sql = xformat(part->sql, text_string(&d->recording_ids));
        return stream_query(d->request.session->database, sql, sink);
    }
    TRY(scan_run(&array->own_scan));
    if (strcmp(part->report, "sharing") != 0)
        return report_finish(&array->run, sink);
    TRY(report_finish(&array->run, &d->lines.sink)); /* the next part needs them */
    return kept_rows_send(&d->lines, sink);
}

/* For a page: the command that gives an array, what its columns mean, and how many rows it had. */
static void describe_array(struct document *d, const struct part *part, bool is_planned,
                           struct array_writer *writer)
{
    text_format(&d->descriptions, "%s\n\"%s\":{\"rows\":%zu,\"command\":", d->descriptions.count ? "," : "",
                part->name, writer->rows);
    const char *by = part->by_in_page ? part->by_in_page : part->by;
    AUTO_FREE char *report = xformat("%s%s%s%s", part->report ? part->report : "", by ? " --by " : "",
                                     by ? by : "", part->fetch ? " --fetch" : "");
    AUTO_FREE char *command = suggested_command(&d->request, report, WITH_FILTERS);
    writer->add_value(&d->descriptions, text_value(part->report && is_planned ? command : NULL), STYLE_PLAIN);
    text_format(&d->descriptions, ",\"styles\":{%s}}", text_string(&writer->styles));
}

struct error *document_write(struct document *document, struct array_writer *writer)
{
    struct document *d = document;
    output_format(writer->output, "{\"format\":\"perfdb\",\"version\":%d,\"perfdb_version\":\"%s\"",
                  DOCUMENT_VERSION, PERFDB_VERSION);
    for (size_t i = 0; i < PART_COUNT; i++) {
        d->current = parts[i].name;
        array_begin(writer, parts[i].name, d->for_page && parts[i].sql ? LISTED_ROWS_IN_PAGE : 0);
        TRY(d->arrays[i].is_planned ? fill_part(d, &parts[i], &d->arrays[i], &writer->sink) : NULL);
        array_end(writer);
        describe_array(d, &parts[i], d->arrays[i].is_planned, writer);
        report_release(&d->arrays[i].run);
    }
    array_begin(writer, "notes", 0);
    TRY(kept_rows_send(&d->notes, &writer->sink));
    array_end(writer);
    describe_array(d, &(struct part){.name = "notes"}, true, writer);
    if (d->for_page)
        output_format(writer->output, ",\n\"about\":{%s}", text_string(&d->descriptions));
    return NULL;
}

struct document_contents document_contents(const struct document *document)
{
    unsigned content = document->content;
    unsigned weights = content & HAS_LATENCIES ? WEIGHT_COST + 1 : WEIGHT_SAMPLES + 1;
    return (struct document_contents){content & HAS_LATENCIES, document->is_large,
                                      content & HAS_SAMPLES ? weights : 0,
                                      document->axis.count ? document->axis.bucket : 0};
}

void document_destroy(struct document **document)
{
    struct document *d = *document;
    if (!d)
        return;
    for (size_t i = 0; i < PART_COUNT; i++) {
        report_release(&d->arrays[i].run);
        vec_free(&d->arrays[i].own_scan);
    }
    summary_free(&d->summary);
    timeline_free(&d->timeline);
    timeline_free(&d->heatmap);
    selection_free(&d->everything);
    selection_free(&d->memory);
    kept_rows_free(&d->notes);
    kept_rows_free(&d->lines);
    vec_free(&d->scan);
    vec_free(&d->recording_ids);
    vec_free(&d->descriptions);
    free(d);
}
