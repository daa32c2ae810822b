/* The commands that read a database: info, query, the reports and the exports. */
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/parse.h"
#include "cli/commands.h"
#include "cli/overwrite.h"
#include "query/reports/columns.h"
#include "query/reports/info.h"
#include "store/user_sql.h"

struct error *prepare_request(struct invocation *invocation, size_t default_limit, struct session *session)
{
    struct arguments *arguments = &invocation->arguments;
    struct request *request = &arguments->request;
    uint64_t limit = default_limit;
    if (arguments->limit && !parse_unsigned(span_of(arguments->limit), &limit))
        return usage_error("--limit takes a number of rows, or 0 for all, and not '%s'", arguments->limit);
    uint64_t rank = 1;
    if (arguments->rank && (!parse_unsigned(span_of(arguments->rank), &rank) || !rank))
        return usage_error("--rank takes a number from 1 on, and not '%s'", arguments->rank);
    request->function_rank = rank - 1;
    request->limit = limit;
    request->limit_is_default = !arguments->limit;
    request->session = session;
    request->monitor = &invocation->console.monitor;
    request->operands = invocation->operands;
    request->operand_count = invocation->operand_count;
    return NULL;
}

static struct error *open_request(struct invocation *invocation, size_t default_limit,
                                  struct session *session)
{
    TRY(prepare_request(invocation, default_limit, session));
    TRY(session_open(session, invocation->arguments.database, &invocation->console.monitor));
    request_settle(&invocation->arguments.request);
    return NULL;
}

static struct error *show_rows(struct invocation *invocation, const struct report *report,
                               struct terminal terminal)
{
    struct request *request = &invocation->arguments.request;
    AUTO_SESSION session = {0};
    AUTO_OUTPUT output = {0};
    struct row_writer *writer = NULL;
    struct error *error = output_open(&output, NULL, NULL);
    if (!error)
        error = row_writer_create(invocation->arguments.format, &output, terminal, &writer);
    if (!error)
        error = open_request(invocation, writer->sink.for_people ? report->table_rows : 0, &session);
    if (!error)
        error = report_run(report, request, &writer->sink);
    row_writer_destroy(writer, !error || error->kind == ERROR_THRESHOLD || error->kind == ERROR_UNJUDGED);
    return output_finish(&output, error);
}

/* A shell has its own uses for higher statuses. */
static struct error *parse_fail_status(struct invocation *invocation)
{
    enum { HIGHEST_STATUS = 125 };
    const char *given = invocation->arguments.fail_status;
    uint64_t status;
    if (!invocation->arguments.request.fail_above)
        return usage_error("--fail-status is the exit status of --fail-above, so it needs that");
    if (!parse_unsigned(span_of(given), &status) || status > HIGHEST_STATUS)
        return usage_error("--fail-status takes an exit status from 0 to %d, and not '%s'", HIGHEST_STATUS,
                           given);
    invocation->status_past_limit = (int)status;
    return NULL;
}

struct error *run_report(struct invocation *invocation, const struct report *report)
{
    TRY(invocation->arguments.fail_status ? parse_fail_status(invocation) : NULL);
    return show_rows(invocation, report, terminal_of(STDOUT_FILENO));
}

static struct error *export_file(const struct request *request, const struct export_format *format,
                                 const char *path)
{
    AUTO_OUTPUT output = {0};
    struct error *error = output_open(&output, path, database_path(request->session->database));
    if (!error && format->is_binary && output.is_terminal)
        error = usage_error("%s is a binary format. Name a file with -o", format->manual.name);
    if (!error)
        error = format->write_file(request, &output);
    return output_finish(&output, error_first(error, monitor_check(request->monitor)));
}

struct error *run_export(struct invocation *invocation, const struct export_format *format)
{
    struct request *request = &invocation->arguments.request;
    const char *path = invocation->arguments.output;
    if (format->write_folder && (!path || strcmp(path, "-") == 0))
        return usage_error("%s writes a folder. Name it with -o", format->manual.name);
    TRY(check_overwrite(path, invocation->arguments.database));
    struct stat status;
    if (path && strcmp(path, "-") != 0 &&
        (stat(path, &status) != 0 || S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
        hold_stop_signals(); /* so that a half-written file is removed */
    AUTO_SESSION session = {0};
    TRY(open_request(invocation, 0, &session));
    return format->write_folder ? format->write_folder(request, path) : export_file(request, format, path);
}

const struct report info_report = {.finish = report_info};

static struct error *run_info(struct invocation *invocation)
{
    return run_report(invocation, &info_report);
}

const struct command info_command = {
    {"info", "", "List recordings, events, data quality, and which reports apply", "rows recording",
     "It lists all recordings, unless -r names one. In JSON and CSV there is one row for each recording; the "
     "views events, diagnostics and binaries have "
     "the rest.\n\n"
     "Examples:\n"
     "  perfdb info\n"
     "  perfdb info -r before --format json\n"},
    0,
    0,
    run_info};

static struct error *read_sql(const char *path, struct text *sql)
{
    bool standard = !path || strcmp(path, "-") == 0;
    const char *name = standard ? "standard input" : path;
    if (standard && !path && isatty(STDIN_FILENO))
        return usage_error("give the SQL as an argument, with -f FILE, or on standard input");
    FILE *file = standard ? stdin : fopen(path, "re");
    char block[BUFSIZ];
    for (size_t got; file && (got = fread(block, 1, sizeof block, file));)
        text_add_bytes(sql, block, got);
    struct error *error = !file || ferror(file) ? failure("%s: cannot read: %s. Name a file of SQL with -f",
                                                          name, strerror(errno))
                                                : NULL;
    if (file && !standard)
        fclose(file);
    /* Where lines end with a bare carriage return, a comment would otherwise swallow all that follows. */
    if (!strchr(text_string(sql), '\n'))
        for (char *end = sql->items; (end = strchr(end, '\r'));)
            *end = '\n';
    if (!error && strlen(text_string(sql)) != sql->count)
        return failure("%s: it holds NUL bytes, so it is binary or UTF-16. Save the SQL as UTF-8", name);
    return error;
}

static struct error *answer_query(void *unused, const struct request *request, struct row_sink *sink)
{
    (void)unused;
    AUTO_VEC struct datasets wanted = {0};
    AUTO_TEXT ids = {0};
    if (request->filters.recording && !same_text(request->filters.recording, "all"))
        TRY(session_pick(request->session, request->filters.recording, &wanted));
    add_recording_ids(&wanted, &ids);
    TRY(ids.count ? narrow_views(request->session->database, text_string(&ids)) : NULL);
    return run_user_sql(request->session->database, request->operands[0], request->limit, sink);
}

const struct report query_report = {.finish = answer_query};

static struct error *run_query(struct invocation *invocation)
{
    AUTO_TEXT sql = {0};
    const char *given = invocation->operand_count ? invocation->operands[0] : NULL;
    if (given && invocation->arguments.file)
        return usage_error("give the SQL as an argument or with -f, not both");
    if (!given || strcmp(given, "-") == 0) {
        TRY(read_sql(given ? given : invocation->arguments.file, &sql));
        given = text_string(&sql);
    }
    struct invocation with_sql = *invocation;
    with_sql.operands = &given;
    with_sql.operand_count = 1;
    /* What a user selected reaches a pipe or a file whole, whatever COLUMNS says. */
    struct terminal terminal =
        isatty(STDOUT_FILENO) ? terminal_of(STDOUT_FILENO) : (struct terminal){.whole_text = true};
    return show_rows(&with_sql, &query_report, terminal);
}

const struct command query_command = {
    {"query", "[SQL]", "Run read-only SQL over the recordings", "file recording rows",
     "The SQL is SQLite's, with REGEXP and the aggregates percentile(x, p) for p from 0 to 100, median(x), "
     "weighted_percentile(x, weight, p), weighted_median(x, weight) and stddev(x). It may create TEMP views "
     "and tables. "
     "The views show all recordings, unless -r picks some.\n\n"
     "Views: recordings, labels, events, processes, mappings, binaries, samples, mem_samples, "
     "ibs_op_samples, "
     "ibs_fetch_samples, "
     "trace_samples, switches, stacks, stack_frames, sample_frames, branches, branch_edges, type_fields, "
     "allocations, alloc_sites, "
     "diagnostics.\n\n"
     "Examples:\n"
     "  perfdb query \"SELECT symbol, count(*) FROM samples GROUP BY 1 ORDER BY 2 DESC\"\n"
     "  perfdb query \"SELECT level, percentile(latency, 99) FROM mem_samples GROUP BY 1\"\n"
     "  perfdb query \"PRAGMA table_info(mem_samples)\"\n"
     "  perfdb query -f slow-loads.sql --format csv\n"},
    0,
    1,
    run_query};

static struct error *run_columns(struct invocation *invocation)
{
    AUTO_OUTPUT output = {0};
    struct row_writer *writer = NULL;
    struct terminal terminal = terminal_of(STDOUT_FILENO);
    TRY(output_open(&output, NULL, NULL));
    TRY(row_writer_create(invocation->arguments.format, &output, terminal, &writer));
    struct error *error =
        list_columns(invocation->operand_count ? invocation->operands[0] : NULL, &writer->sink);
    row_writer_destroy(writer, !error);
    return output_finish(&output, error);
}

const struct command columns_command = {{"columns", "[VIEW|keys]",
                                         "List the views' columns, or the keys of reports", "format",
                                         "It gives each column's type, unit and meaning, and needs no "
                                         "database. Every column of the views of samples "
                                         "is a key for --by and --filter.\n\n"
                                         "Examples:\n"
                                         "  perfdb columns mem_samples\n"
                                         "  perfdb columns keys\n"},
                                        0,
                                        1,
                                        run_columns};
