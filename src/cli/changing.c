/* The commands that change a database. */

#include "cli/commands.h"
#include "ingest/import.h"
#include "ingest/symbolize.h"
#include "query/reports/info.h"
#include "store/tables.h"
#include "store/transaction.h"

enum { BINARIES_IN_SUMMARY = 3 };

static void add_shell_word(struct text *line, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,@=";
    const char *quote = word[strspn(word, plain)] ? "'" : "";
    text_add(line, quote);
    for (const char *apostrophe; (apostrophe = strchr(word, '\'')); word = apostrophe + 1) {
        text_add_printable(line, (struct span){word, (size_t)(apostrophe - word)});
        text_add(line, "'\\''");
    }
    text_add_printable(line, span_of(word));
    text_add(line, quote);
}

static struct error *suggest_next(struct database *database, int64_t recording_id, struct text *lines)
{
    AUTO_TEXT reports = {0};
    TRY(list_applicable_reports(database, recording_id, &reports));
    int64_t tells_of_memory;
    TRY(database_integer(database, &tells_of_memory,
                         "SELECT 1 FROM _events WHERE id " IN_RECORDING " AND latency_samples UNION ALL "
                         "SELECT 1 FROM _accesses WHERE id " IN_RECORDING
                         " AND coalesce(op, level) IS NOT NULL",
                         ID_RANGE(recording_base(recording_id)), ID_RANGE(recording_base(recording_id))));
    int64_t newest;
    TRY(newest_recording(database, &newest));
    const char *best = reports.count ? text_string(&reports) : "info";
    if (starts_with(best, "mem ") && !tells_of_memory) /* bare addresses */
        best += strlen("mem ");
    text_format(lines, "Next: perfdb %.*s", (int)strcspn(best, " "), best);
    if (newest != recording_id)
        text_format(lines, " -r %lld", (long long)recording_id);
    if (strcmp(database->path, "perf.db") != 0) {
        text_add(lines, " -d ");
        add_shell_word(lines, database->path);
    }
    text_add(lines, "\n");
    return NULL;
}

static struct error *add_headline(struct database *database, const char *path,
                                  const struct import_result *result, struct text *lines, bool *complete)
{
    struct select row = select_rows(
        database,
        "SELECT name, samples, (last_time - first_time) / 1e9, complete FROM _recordings WHERE id = %lld",
        (long long)result->recording_id);
    if (select_next(&row)) {
        AUTO_TEXT line = {0};
        *complete = select_integer(&row, 3);
        if (result->already_there)
            text_format(&line, "%s is already in %s as '%s'; nothing changed. --force imports it again.",
                        path, database->path, select_text(&row, 0));
        else
            text_format(&line, "Imported %s%s into %s as '%s' (id %lld): %s over %.3g s%s", path,
                        result->replaced ? " again" : "", database->path, select_text(&row, 0),
                        (long long)result->recording_id,
                        inflected(select_integer(&row, 1), "# sample{|s}").text,
                        sqlite3_column_double(row.statement, 2), *complete ? "" : ", incomplete");
        text_add_printable(lines, span_of(text_string(&line)));
        text_add(lines, "\n");
    }
    return select_end(&row);
}

/* Quiet leaves out all but the warning that a file was damaged. */
static struct error *summarize(struct console *console, struct database *database, const char *path,
                               const struct import_result *result, bool is_last)
{
    AUTO_TEXT lines = {0};
    bool complete = true;
    TRY(add_headline(database, strcmp(path, "-") == 0 ? "standard input" : path, result, &lines, &complete));
    if (!result->already_there && !console->quiet)
        TRY(describe_events(database, result->recording_id, &lines));
    if (!result->already_there)
        TRY(describe_problems(database, result->recording_id, console->quiet ? 0 : BINARIES_IN_SUMMARY,
                              &lines));
    if (is_last && !result->already_there && !console->quiet)
        TRY(suggest_next(database, result->recording_id, &lines));
    if (!console->quiet || (!complete && !result->already_there))
        console_write(console, text_string(&lines));
    return NULL;
}

static struct error *import_one(struct invocation *invocation, const char *path, bool is_last)
{
    const struct arguments *arguments = &invocation->arguments;
    struct import_options options = {.database_path = arguments->database,
                                     .name = arguments->name,
                                     .force = arguments->force,
                                     .strict = arguments->strict,
                                     .stitch_lbr = arguments->stitch_lbr,
                                     .symbols = &arguments->symbols,
                                     .monitor = &invocation->console.monitor};
    struct import_result result;
    TRY(import_recording(path, &options, &result));
    /* The import has happened, whatever signal comes now. */
    struct monitor uninterrupted = invocation->console.monitor;
    uninterrupted.cancelled = NULL;
    struct database *database;
    TRY(database_open(arguments->database, &uninterrupted, &database));
    struct error *error = summarize(&invocation->console, database, path, &result, is_last);
    database_close(database);
    return error;
}

/* One bad file does not keep the others out. */
static struct error *run_import(struct invocation *invocation)
{
    size_t count = invocation->operand_count;
    if (count > 1 && invocation->arguments.name)
        return usage_error("--name names one recording, so it goes with one FILE");
    if (same_text(invocation->arguments.name, "all"))
        return usage_error("'all' cannot be a name, since `--recording all` means every recording");
    invocation->arguments.symbols.database_path = invocation->arguments.database;
    TRY(check_symbol_options(&invocation->arguments.symbols));
    hold_stop_signals();
    if (count <= 1)
        return import_one(invocation, count ? invocation->operands[0] : "perf.data", true);
    size_t failed = 0;
    for (size_t i = 0; i < count; i++) {
        struct error *error = import_one(invocation, invocation->operands[i], i == count - 1);
        if (error && error->kind != ERROR_FAILED)
            return error;
        if (error)
            console_show_error(&invocation->console, error);
        failed += error != NULL;
        error_free(error);
    }
    return failed ? failure("%zu of %zu files could not be imported", failed, count) : NULL;
}

const struct command import_command = {
    {"import", "[FILE...]", "Add perf.data recordings to the database",
     "name force strict stitch-lbr symbols",
     "FILE is a perf.data file (default), one packed with gzip or zstd, a --threads directory, or - for "
     "standard input. "
     "Each is imported whole or not at all. Of a damaged file, what can be read is kept.\n\n"
     "Examples:\n"
     "  perfdb import\n"
     "  perfdb import --name before old.data\n"
     "  perf record -g -o - ./server | perfdb import -\n"
     "  perfdb import --binaries ./build --kallsyms kallsyms.txt host7.data\n"},
    0,
    SIZE_MAX,
    run_import};

static struct error *symbolize_one(struct database *database, int64_t id, const struct invocation *invocation,
                                   struct text *lines)
{
    TRY(symbolize_recording(database, id, &invocation->arguments.symbols, NULL));
    return describe_symbols(database, id, BINARIES_IN_SUMMARY, lines);
}

static struct error *symbolize(struct transaction *transaction, struct invocation *invocation)
{
    const char *wanted = invocation->arguments.request.filters.recording;
    TRY(transaction_begin(transaction, invocation->arguments.database, CHANGE_EXISTING,
                          &invocation->console.monitor));
    struct database *database = transaction->database;
    AUTO_TEXT lines = {0};
    int64_t id;
    if (wanted && strcmp(wanted, "all") != 0)
        TRY(find_recording(database, wanted, &id));
    else
        TRY(wanted ? database_integer(database, &id, "SELECT min(id) FROM _recordings")
                   : newest_recording(database, &id));
    if (!id)
        return failure("%s holds no recording. Add one with `perfdb import FILE`", database->path);
    while (id) {
        TRY(symbolize_one(database, id, invocation, &lines));
        TRY(database_integer(database, &id, "SELECT min(id) FROM _recordings WHERE id > %lld AND %d",
                             (long long)id, same_text(wanted, "all")));
    }
    TRY(transaction_commit(transaction));
    if (!invocation->console.quiet)
        console_write(&invocation->console, text_string(&lines));
    return NULL;
}

static struct error *run_symbolize(struct invocation *invocation)
{
    struct transaction transaction;
    invocation->arguments.symbols.database_path = invocation->arguments.database;
    TRY(check_symbol_options(&invocation->arguments.symbols));
    hold_stop_signals();
    struct error *error = symbolize(&transaction, invocation);
    transaction_end(&transaction);
    return error;
}

const struct command symbolize_command = {
    {"symbolize", "", "Name a stored recording's code and data again", "symbols recording",
     "It needs the binaries, but not the perf.data. Names that are stored stay unless equally good ones are "
     "found. "
     "Only DWARF unwinding needs a new import.\n\n"
     "Examples:\n"
     "  perfdb symbolize --binaries ./build\n"
     "  perfdb symbolize -r all --symfs /mnt/image --kallsyms kallsyms.txt\n"},
    0,
    0,
    run_symbolize};

static struct error *remove_recording(struct transaction *transaction, const struct invocation *invocation)
{
    const char *path = invocation->arguments.database;
    int64_t id;
    TRY(transaction_begin(transaction, path, CHANGE_EXISTING, &invocation->console.monitor));
    TRY(find_recording(transaction->database, invocation->operands[0], &id));
    TRY(delete_recording(transaction->database, id));
    TRY(transaction_commit(transaction));
    monitor_notice(&invocation->console.monitor, "Removed '%s' from %s.", invocation->operands[0], path);
    return NULL;
}

static struct error *run_remove(struct invocation *invocation)
{
    struct transaction transaction;
    hold_stop_signals();
    struct error *error = remove_recording(&transaction, invocation);
    transaction_end(&transaction);
    return error;
}

const struct command remove_command = {{"remove", "RECORDING", "Delete a recording from the database", "",
                                        "RECORDING is a name or an id. Later imports reuse the space; "
                                        "`sqlite3 perf.db VACUUM` gives it back.\n\n"
                                        "Examples:\n"
                                        "  perfdb remove before\n"},
                                       1,
                                       1,
                                       run_remove};
