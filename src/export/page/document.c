#include "export/page/document.h"

#include "export/text/formats.h"
#include "query/notes.h"
#include "query/reports.h"
#include "query/result.h"
#include "query/summary.h"
#include "store/user_sql.h"

#define CALL_TREE_MIN_SHARE "0.05"
#define LINE_KEYS "line_offset,access_size,data_member,tid,symbol,line"

enum { DETAILED_LINES = 6, LINE_ACCESSES = 250 };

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

struct building {
    struct document *document;
    struct request request; /* with `monitor` in place of the user's */
    struct monitor monitor;
    const struct monitor *user;
    struct selection everything;
    struct time_axis axis;
    unsigned content;
    struct text recording_ids;
    struct document_array *notes, *current;
    bool is_quiet;
};

struct part {
    const char *name;
    unsigned needs;
    bool histogram, fetch, whole;
    /* One of these three gives the rows. `sql` has %s for the list of recording ids. */
    const char *sql;
    struct error *(*fill)(struct building *b, struct row_sink *sink);
    const char *report;
    const char *by;
};

static struct error *fill_summary(struct building *b, struct row_sink *sink)
{
    return write_summary(&b->everything, b->axis, sink);
}

static struct error *fill_timeline(struct building *b, struct row_sink *sink)
{
    return b->axis.count ? write_timeline(&b->everything, b->axis, sink) : NULL;
}

static struct error *fill_heatmap(struct building *b, struct row_sink *sink)
{
    AUTO_SELECTION memory = {0};
    TRY(select_samples(&b->request, SUBJECT_MEMORY, &memory));
    return b->axis.count ? write_heatmap(&memory, b->axis, WEIGHT_SAMPLES, sink) : NULL;
}

static uint64_t accesses_in(const struct kept_rows *rows, size_t first, size_t end)
{
    uint64_t sum = 0;
    for (size_t i = first; i < end; i++)
        sum += (uint64_t)(kept_value(rows, i, "loads").integer + kept_value(rows, i, "stores").integer);
    return sum;
}

/* An address also names other processes' private lines. If that brings in more accesses, the pid decides. */
static struct error *find_line_accesses(struct building *b, const struct kept_rows *lines, size_t index,
                                        struct kept_rows *accesses)
{
    AUTO_FREE char *address =
        xformat("%llx", (unsigned long long)kept_value(lines, index, "cache_line").integer);
    AUTO_FREE char *pid = xformat("%lld", (long long)kept_value(lines, index, "pid").integer);
    struct request request = b->request;
    request.line = address;
    request.by = LINE_KEYS;
    request.limit = 0;
    TRY(find_report("sharing")->run(&request, &accesses->sink));
    if (accesses_in(accesses, 0, accesses->count) <= accesses_in(lines, index, index + 1) || *pid == '-')
        return NULL;
    kept_rows_free(accesses);
    kept_rows_init(accesses);
    request.filters.pid = pid;
    return find_report("sharing")->run(&request, &accesses->sink);
}

static struct error *add_line_accesses(struct building *b, const struct kept_rows *lines, size_t index,
                                       struct row_sink *sink)
{
    CLEANUP(kept_rows_free) struct kept_rows accesses;
    kept_rows_init(&accesses);
    b->is_quiet = true;
    TRY(find_line_accesses(b, lines, index, &accesses));
    b->is_quiet = false;
    size_t count =
        b->request.limit ? MIN(accesses.count, MAX(b->request.limit, LINE_ACCESSES)) : accesses.count;
    if (count < accesses.count)
        monitor_notice(&b->monitor, "Line %zu has only the %zu costliest of its %zu kinds of access.",
                       index + 1, count, accesses.count);
    struct result result = result_for(&b->request, sink);
    result_add_column(&result, "rank", STYLE_PLAIN, 0);
    result_add_columns(&result, accesses.columns.items, accesses.columns.count);
    result_begin(&result, NULL);
    for (size_t i = 0; i < count; i++) {
        result_add(&result, count_value(index + 1));
        result_add_values(&result, kept_row(&accesses, i), accesses.columns.count);
        result_send(&result);
    }
    return result_end(&result, 0);
}

/* This part follows contended_lines. */
static struct error *fill_line_accesses(struct building *b, struct row_sink *sink)
{
    const struct kept_rows *lines = &b->document->arrays.items[b->document->arrays.count - 2]->rows;
    for (size_t i = 0; i < MIN(lines->count, DETAILED_LINES); i++)
        TRY(add_line_accesses(b, lines, i, sink));
    return NULL;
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
    {"timeline", .fill = fill_timeline},
    {"top_code", HAS_SAMPLES, .report = "top", .by = "symbol,dso"},
    {"top_binaries", HAS_SAMPLES, .report = "top", .by = "dso"},
    {"top_threads", HAS_SAMPLES, .report = "top", .by = "pid,tid"},
    {"call_tree", HAS_SAMPLES, .report = "stacks", .whole = true},
    {"latency_by_level", HAS_MEMORY, .report = "mem", .by = "level,missed_level,remote", .whole = true},
    {"latency_by_code", HAS_MEMORY, .report = "mem", .by = "symbol,line"},
    {"top_data", HAS_MEMORY, .report = "mem", .by = "data_symbol,data_mapping"},
    {"latency_histogram", HAS_LATENCIES, .report = "mem", .by = "level,missed_level,remote",
     .histogram = true, .whole = true},
    {"heatmap", HAS_LATENCIES, .fill = fill_heatmap},
    {"contended_lines", HAS_MEMORY, .report = "sharing"},
    {"line_accesses", HAS_MEMORY, .fill = fill_line_accesses},
    {"ibs_ops", HAS_OPS, .report = "ibs", .by = "symbol"},
    {"ibs_fetches", HAS_FETCHES, .report = "ibs", .by = "symbol", .fetch = true},
    {"hot_branches", HAS_BRANCHES, .report = "branches", .by = "edge"},
    {"hot_blocks", HAS_BRANCHES | HAS_BLOCKS, .report = "branches", .by = "block"},
};

/* What a report would tell its user is kept beside its rows. */
static void keep_note(void *context, const char *message)
{
    static const struct column columns[] = {{"array", STYLE_PLAIN, 0}, {"message", STYLE_PLAIN, 0}};
    struct building *b = context;
    if (!b->current && starts_with(message, WARNING_PREFIX))
        monitor_notice(b->user, "%s", message);
    if (b->is_quiet || !b->current)
        return;
    struct row_sink *sink = &b->notes->rows.sink;
    struct value values[] = {text_value(b->current->name), text_value(message)};
    error_free(sink->begin(sink, NULL, columns, LENGTH(columns)));
    error_free(sink->row(sink, values));
}

static int pass_on_cancelled(void *context)
{
    const struct monitor *user = ((struct building *)context)->user;
    return user && user->cancelled && user->cancelled(user->context);
}

static struct document_array *new_array(const char *name)
{
    struct document_array *array = xcalloc(1, sizeof *array);
    array->name = name;
    kept_rows_init(&array->rows);
    return array;
}

static struct error *run_report_part(struct building *b, const struct part *part,
                                     struct document_array *array)
{
    AUTO_FREE char *command =
        xformat("perfdb %s%s%s%s%s", part->report, part->by ? " --by " : "", part->by ? part->by : "",
                part->histogram ? " --histogram" : "", part->fetch ? " --fetch" : "");
    array->command = arena_text(&array->rows.texts, span_of(command));
    struct request request = b->request;
    request.by = part->by;
    request.histogram = part->histogram;
    request.fetch = part->fetch;
    request.limit = part->whole ? 0 : request.limit;
    request.min_share = request.min_share ? request.min_share : CALL_TREE_MIN_SHARE;
    return find_report(part->report)->run(&request, &array->rows.sink);
}

static struct error *fill_part(struct building *b, const struct part *part, struct document_array *array)
{
    if (part->report)
        return run_report_part(b, part, array);
    if (part->fill)
        return part->fill(b, &array->rows.sink);
    struct select rows = select_rows(b->request.database, part->sql, text_string(&b->recording_ids));
    return stream_rows(&rows, NULL, NULL, 0, &array->rows.sink);
}

/* A filter may suit the samples and not, say, the branches. That costs only the array, and is told. */
static struct error *add_part(struct building *b, const struct part *part, bool wanted)
{
    b->current = new_array(part->name);
    vec_push(&b->document->arrays, b->current);
    if (!wanted || (part->needs & ~b->content))
        return NULL;
    struct error *error = fill_part(b, part, b->current);
    b->is_quiet = false;
    if (!error || error->kind != ERROR_USAGE || part->needs <= HAS_SAMPLES)
        return error;
    monitor_notice(&b->monitor, "Left empty: %s", error->message);
    monitor_notice(b->user, "%s is left empty: %s", part->name, error->message);
    error_free(error);
    return NULL;
}

static struct error *find_content(struct building *b, const struct selected_recording *recording)
{
    text_format(&b->recording_ids, "%s%lld", b->recording_ids.count ? "," : "", (long long)recording->id);
    vec_each (event, &recording->events) {
        int64_t content = 0;
        if (event->chosen)
            TRY(database_integer(
                b->request.database, &content,
                "SELECT %d * (samples > 0) | %d * (mem_samples > 0) | %d * (latency_samples > 0) | "
                "%d * (branches > 0) | (ibs_samples > 0) * iif(mechanism = 'ibs_op', %d, %d) "
                "FROM _events WHERE id = %lld",
                HAS_SAMPLES, HAS_MEMORY, HAS_LATENCIES, HAS_BRANCHES, HAS_OPS, HAS_FETCHES,
                recording->base + event->id));
        b->content |= (unsigned)content | (content & HAS_BRANCHES && event->all_branches ? HAS_BLOCKS : 0);
    }
    return NULL;
}

static struct error *add_parts(struct building *b, const struct request *request, bool with_call_tree)
{
    TRY(select_samples(request, SUBJECT_ALL_EVENTS, &b->everything));
    selection_describe(&b->everything);
    b->everything.request = &b->request;
    TRY(choose_time_axis(&b->everything, &b->axis));
    vec_each (recording, &b->everything.recordings)
        TRY(find_content(b, recording));
    b->document->has_samples = b->content & HAS_SAMPLES;
    b->document->has_latencies = b->content & HAS_LATENCIES;
    for (size_t i = 0; i < LENGTH(parts); i++)
        TRY(add_part(b, &parts[i], with_call_tree || strcmp(parts[i].name, "call_tree") != 0));
    return NULL;
}

struct error *document_build(struct document *document, const struct request *request, bool with_call_tree)
{
    struct building b = {.document = document, .request = *request, .user = request->monitor};
    b.monitor = (struct monitor){.notice = keep_note, .cancelled = pass_on_cancelled, .context = &b};
    b.request.monitor = &b.monitor;
    b.notes = new_array("notes");
    struct error *error = add_parts(&b, request, with_call_tree);
    vec_push(&document->arrays, b.notes);
    selection_free(&b.everything);
    vec_free(&b.recording_ids);
    return error;
}

void document_free(struct document *document)
{
    vec_each (array, &document->arrays) {
        kept_rows_free(&(*array)->rows);
        free(*array);
    }
    vec_free(&document->arrays);
}

static void add_row(struct text *json, const struct kept_rows *rows, size_t index, value_writer add_value)
{
    text_add(json, index ? ",\n{" : "\n{");
    for (size_t i = 0; i < rows->columns.count; i++) {
        text_format(json, "%s\"%s\":", i ? "," : "", rows->columns.items[i].name);
        add_value(json, kept_row(rows, index)[i], rows->columns.items[i].style);
    }
    text_add(json, "}");
}

void document_add_members(struct text *json, const struct document *document, value_writer add_value)
{
    text_format(json, "{\"format\":\"perfdb\",\"version\":%d,\"perfdb_version\":\"%s\"", DOCUMENT_VERSION,
                PERFDB_VERSION);
    vec_each (array, &document->arrays) {
        text_format(json, ",\n\"%s\":[", (*array)->name);
        for (size_t i = 0; i < (*array)->rows.count; i++)
            add_row(json, &(*array)->rows, i, add_value);
        text_add(json, "]");
    }
}
