/* The commands that read a database: info, query, the reports and the exports. */
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/overwrite.h"
#include "query/reports/columns.h"
#include "query/runner.h"

static struct error *check_destination(const struct export_format *format,
                                       const struct general_options *general)
{
    const char *path = same_text(general->output, "-") ? NULL : general->output;
    if (format->is_folder && !path)
        return usage_error("%s writes a folder. Name it with -o", format->report.manual.name);
    TRY(check_overwrite(general->output, general->database));
    struct stat status;
    if (path && (stat(path, &status) != 0 || S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
        hold_stop_signals(); /* so that a half-written file is removed */
    return NULL;
}

static struct error *open_output(const struct invocation *invocation, struct output *output)
{
    const struct export_format *format = invocation->command.format;
    const struct general_options *general = &invocation->arguments.general;
    if (format && format->is_folder) {
        output->folder = general->output;
        return NULL;
    }
    TRY(output_open(output, general->output, general->database));
    return format && format->is_binary && output->is_terminal
               ? usage_error("%s is a binary format. Name a file with -o", format->report.manual.name)
               : NULL;
}

/* What a user selected by SQL reaches a pipe or a file whole, whatever COLUMNS says. */
static struct terminal terminal_for(const struct report *report)
{
    return report->runs_sql && !isatty(STDOUT_FILENO) ? (struct terminal){.whole_text = true}
                                                      : terminal_of(STDOUT_FILENO);
}

static struct error *write_answer(struct invocation *invocation, struct row_writer *writer)
{
    const struct monitor *monitor = &invocation->console.monitor;
    AUTO_SESSION session = {0};
    AUTO_RUNNER runner = {&session, monitor, .tells_notes = true, .for_people = writer->sink.for_people};
    struct run *run = runner_add(&runner);
    TRY(question_read(&run->question, invocation->command.report, &invocation->arguments.settings,
                      invocation->operands));
    TRY(session_open(&session, invocation->arguments.general.database, monitor));
    TRY(open_output(invocation, writer->output));
    TRY(runner_answer(&runner, run, &writer->sink));
    return run_take_error(run) ?: (writer->output->draft_path ? monitor_check(monitor) : NULL);
}

struct error *run_report(struct invocation *invocation)
{
    const struct export_format *format = invocation->command.format;
    const struct general_options *general = &invocation->arguments.general;
    AUTO_OUTPUT output = {0};
    struct row_writer *writer = NULL;
    TRY(format ? check_destination(format, general) : NULL);
    TRY(row_writer_create(format ? "json" : general->format, &output,
                          terminal_for(invocation->command.report), &writer));
    struct error *error = write_answer(invocation, writer);
    bool is_whole = !error || error->kind == ERROR_THRESHOLD || error->kind == ERROR_UNJUDGED;
    row_writer_destroy(writer, is_whole && (!format || format->is_rows));
    return output_finish(&output, error);
}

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
    if (!error && strlen(text_string(sql)) != sql->count)
        return failure("%s: it holds NUL bytes, so it is binary or UTF-16. Save the SQL as UTF-8", name);
    return error;
}

struct error *run_query(struct invocation *invocation)
{
    AUTO_TEXT sql = {0};
    const char *file = invocation->arguments.general.file;
    const char *given = invocation->operands.count ? invocation->operands.items[0] : NULL;
    if (given && file)
        return usage_error("give the SQL as an argument or with -f, not both");
    if (!given || strcmp(given, "-") == 0) {
        TRY(read_sql(given ?: file, &sql));
        given = text_string(&sql);
    }
    struct invocation with_sql = *invocation;
    with_sql.operands = (struct strings){&given, 1, 0};
    return run_report(&with_sql);
}

struct error *run_columns(struct invocation *invocation)
{
    AUTO_OUTPUT output = {0};
    struct row_writer *writer = NULL;
    TRY(output_open(&output, NULL, NULL));
    TRY(row_writer_create(invocation->arguments.general.format, &output, terminal_of(STDOUT_FILENO),
                          &writer));
    struct error *error =
        list_columns(invocation->operands.count ? invocation->operands.items[0] : NULL, &writer->sink);
    row_writer_destroy(writer, !error);
    return output_finish(&output, error);
}

const struct manual columns_manual = {"columns",
                                      "[VIEW|keys]",
                                      "List the views' columns, or the keys of reports",
                                      "format",
                                      "It gives each column's type, unit and meaning, and needs no database. "
                                      "Every column of the views of samples "
                                      "is a key for --by and --filter.\n\n"
                                      "Examples:\n"
                                      "  perfdb columns mem_samples\n"
                                      "  perfdb columns keys\n",
                                      .max_operands = 1};
