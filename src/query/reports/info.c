#include "query/reports/info.h"

#include "perfdata/diagnostics.h"
#include "store/user_sql.h"

enum { BINARIES_IN_INFO = 10 };

/* Over `_recordings r`. */
#define OF_RECORDING "WHERE id BETWEEN r.base AND r.base + 0xffffffff"
#define APPLICABLE_REPORTS                                                                                   \
    "(SELECT rtrim(iif(sum(mem_samples), 'mem ', '') || "                                                    \
    "iif(EXISTS (SELECT 1 FROM _accesses " OF_RECORDING " AND ifnull(op, snoop) IS NOT NULL) "               \
    "AND sum(address_samples), 'sharing ', '') || iif(sum(ibs_samples), 'ibs ', '') || "                     \
    "iif(sum(branches), 'branches ', '') || iif(sum(samples), 'top stacks precision ', '') || "              \
    "iif(sum(samples) AND (SELECT count(*) FROM _recordings) > 1, 'diff', '')) FROM _events " OF_RECORDING   \
    ")"

static struct select missing_binaries(struct database *database, int64_t recording_id)
{
    return select_rows(
        database,
        "SELECT dso, 1.0 * b.samples / r.samples, b.samples, problem, build_id FROM binaries b "
        "JOIN recordings r USING (recording_id) WHERE recording_id = %lld AND problem IS NOT NULL "
        "AND symbols_from IS NULL AND b.samples ORDER BY b.samples DESC, dso",
        (long long)recording_id);
}

static void add_column(struct text *lines, const struct select *rows, int column)
{
    const char *text = select_text(rows, column);
    text_add_printable(lines, span_of(text ? text : ""));
}

struct error *describe_events(struct database *database, int64_t recording_id, struct text *lines)
{
    enum { MOST = 6 };
    struct select rows =
        select_rows(database,
                    "SELECT name, mechanism, samples, mem_samples, branches, call_graph FROM _events "
                    "WHERE id " IN_RECORDING " AND samples ORDER BY samples DESC, id",
                    ID_RANGE(recording_base(recording_id)));
    size_t count = 0;
    while (select_next(&rows)) {
        if (++count > MOST)
            continue;
        text_add(lines, "  ");
        add_column(lines, &rows, 0);
        text_format(lines, " (%s): %s", select_text(&rows, 1),
                    inflected(select_integer(&rows, 2), "# sample{|s}").text);
        if (select_integer(&rows, 3))
            text_add(lines, inflected(select_integer(&rows, 3), ", # memory access{|es}").text);
        if (select_integer(&rows, 4))
            text_add(lines, inflected(select_integer(&rows, 4), ", # branch{|es}").text);
        if (!select_is_null(&rows, 5))
            text_format(lines, ", %s stacks", select_text(&rows, 5));
        text_add(lines, "\n");
    }
    if (count > MOST)
        text_add(lines, inflected((int64_t)count - MOST, "  and # more event{|s}\n").text);
    return select_end(&rows);
}

static const char how_to_supply[] =
    "Supply them with `perfdb symbolize --binaries DIR` (or --symfs, --kallsyms, --vmlinux), "
    "or unpack a `perf archive` into ~/.debug.";

static struct error *describe_missing_binaries(struct database *database, int64_t recording_id, size_t most,
                                               struct text *lines)
{
    struct select rows = missing_binaries(database, recording_id);
    size_t count = 0;
    while (count < most && select_next(&rows)) {
        text_format(lines, "%s  %5.1f%%  ", count++ ? "" : "  Binaries not found, by share of samples:\n",
                    100 * sqlite3_column_double(rows.statement, 1));
        add_column(lines, &rows, 0);
        text_add(lines, ": ");
        add_column(lines, &rows, 3);
        text_add(lines, "\n");
    }
    if (count)
        text_format(lines, "  %s\n", how_to_supply);
    return select_end(&rows);
}

struct error *describe_problems(struct database *database, int64_t recording_id, size_t most_binaries,
                                struct text *lines)
{
    struct select rows =
        select_rows(database, "SELECT count, message, code FROM diagnostics WHERE recording_id = %lld",
                    (long long)recording_id);
    while (select_next(&rows)) {
        text_add(lines, "  ");
        diagnostic_add_lead(lines, select_text(&rows, 2), select_integer(&rows, 0));
        add_column(lines, &rows, 1);
        text_add(lines, "\n");
    }
    TRY(select_end(&rows));
    return describe_missing_binaries(database, recording_id, most_binaries, lines);
}

struct error *describe_symbols(struct database *database, int64_t recording_id, size_t most_binaries,
                               struct text *lines)
{
    struct select row =
        select_rows(database,
                    "SELECT name, (SELECT count(symbols_from) FROM _binaries " OF_RECORDING "), "
                    "(SELECT count(coalesce(symbols_from, problem)) FROM _binaries " OF_RECORDING "), "
                    "(SELECT count FROM _diagnostics " OF_RECORDING
                    " AND code = 'unwind_binary_missing') FROM _recordings r WHERE id = %lld",
                    (long long)recording_id);
    if (select_next(&row)) {
        add_column(lines, &row, 0);
        text_format(lines, ": %lld of %s", (long long)select_integer(&row, 1),
                    inflected(select_integer(&row, 2), "# {binary has|binaries have} names.\n").text);
        if (select_integer(&row, 3))
            text_format(lines,
                        "  %s in a binary that was missing at import. Unwinding needs a new import: "
                        "`perfdb import --force`, with the same options.\n",
                        inflected(select_integer(&row, 3), "# DWARF {stack stops|stacks stop}").text);
    }
    TRY(select_end(&row));
    return describe_missing_binaries(database, recording_id, most_binaries, lines);
}

struct error *list_applicable_reports(struct database *database, int64_t recording_id, struct text *names)
{
    struct select rows =
        select_rows(database, "SELECT " APPLICABLE_REPORTS " FROM _recordings r WHERE id = %lld",
                    (long long)recording_id);
    if (select_next(&rows))
        add_column(names, &rows, 0);
    return select_end(&rows);
}

static struct error *list_flat(const struct request *request, int64_t only, struct row_sink *sink)
{
    struct select rows = select_rows(
        request->database,
        "SELECT v.*, (v.last_time - v.first_time) / 1e9 AS seconds, "
        "(SELECT ifnull(group_concat(name, ' '), '') FROM _events " OF_RECORDING " AND samples) AS events, "
        "(SELECT sum(lost) FROM _events " OF_RECORDING ") AS lost, "
        "(SELECT ifnull(group_concat(code || '=' || count, ' '), '') FROM _diagnostics " OF_RECORDING
        ") AS diagnostics, "
        "(SELECT ifnull(group_concat(dso, ' '), '') FROM (SELECT dso FROM _binaries " OF_RECORDING
        " AND problem IS NOT NULL AND symbols_from IS NULL AND samples ORDER BY samples DESC)) AS "
        "missing_binaries, " APPLICABLE_REPORTS
        " AS reports FROM _recordings r JOIN recordings v ON v.recording_id = r.id "
        "WHERE %lld IN (0, r.id) ORDER BY r.import_order",
        (long long)only);
    return stream_rows(&rows, NULL, NULL, request->limit, sink);
}

static struct error *list_recordings(const struct request *request, int64_t only, struct row_sink *sink)
{
    static const struct column columns[] = {{"id", STYLE_PLAIN, 0},       {"name", STYLE_PLAIN, 0},
                                            {"samples", STYLE_COUNT, 0},  {"seconds", STYLE_PLAIN, 0},
                                            {"complete", STYLE_PLAIN, 0}, {"host", STYLE_PLAIN, 1},
                                            {"cpu", STYLE_PLAIN, 2},      {"kernel", STYLE_PLAIN, 3}};
    struct select rows = select_rows(
        request->database,
        "SELECT id, name, samples, round((last_time - first_time) / 1e9, 3), iif(complete, 'yes', 'no'), "
        "hostname, cpu_desc, os_release FROM _recordings WHERE %lld IN (0, id) ORDER BY import_order",
        (long long)only);
    return stream_rows(&rows, "Recordings", columns, 0, sink);
}

static struct error *list_events(struct database *database, int64_t id, const char *name,
                                 struct row_sink *sink)
{
    static const struct column columns[] = {
        {"event", STYLE_PLAIN, 0},   {"mechanism", STYLE_PLAIN, 0}, {"samples", STYLE_COUNT, 0},
        {"lost", STYLE_COUNT, 0},    {"period", STYLE_AMOUNT, 1},   {"unit", STYLE_PLAIN, 1},
        {"precise", STYLE_PLAIN, 2}, {"stacks", STYLE_PLAIN, 3},    {"ldlat", STYLE_PLAIN, 4}};
    AUTO_FREE char *title = xformat("Events of %s", name);
    struct select rows = select_rows(
        database,
        "SELECT name, mechanism, samples, lost, period_sum, period_unit, precise_ip, call_graph, ldlat "
        "FROM events WHERE recording_id = %lld ORDER BY event_id",
        (long long)id);
    return stream_rows(&rows, title, columns, 0, sink);
}

static struct error *show_lines(const char *title, struct text *lines, struct row_sink *sink)
{
    static const struct column column = {"", STYLE_PROSE, 0};
    if (!lines->count)
        return NULL;
    TRY(sink->begin(sink, title, &column, 1));
    struct value value = text_value(text_string(lines));
    TRY(sink->row(sink, &value));
    return sink->end(sink);
}

static struct error *show_recording(struct database *database, int64_t id, const char *name,
                                    struct row_sink *sink)
{
    AUTO_TEXT problems = {0};
    AUTO_TEXT reports = {0};
    TRY(list_events(database, id, name, sink));
    TRY(describe_problems(database, id, BINARIES_IN_INFO, &problems));
    if (!problems.count)
        text_add(&problems, "  Nothing was lost, skipped or guessed.\n");
    TRY(show_lines("Data quality", &problems, sink));
    text_add(&reports, "  ");
    TRY(list_applicable_reports(database, id, &reports));
    text_add(&reports, reports.count > 2 ? "\n" : "none, since it has no samples\n");
    return show_lines("Reports that apply", &reports, sink);
}

struct error *report_info(const struct request *request, struct row_sink *sink)
{
    const char *wanted = request->filters.recording;
    bool all = wanted && strcmp(wanted, "all") == 0;
    int64_t only = 0;
    if (wanted && !all)
        TRY(find_recording(request->database, wanted, &only));
    if (!sink->for_people)
        return list_flat(request, only, sink);
    TRY(list_recordings(request, only, sink));
    struct select rows = select_rows(
        request->database, "SELECT id, name FROM _recordings WHERE %lld IN (0, id) ORDER BY import_order",
        (long long)only);
    struct error *error = NULL;
    while (!error && select_next(&rows))
        error = show_recording(request->database, select_integer(&rows, 0), select_text(&rows, 1), sink);
    return error_first(error, select_end(&rows));
}
