/* The commands that change a database. */

#include <sys/stat.h>

#include "cli/commands.h"
#include "ingest/import.h"
#include "ingest/symbolize.h"
#include "query/descriptions.h"
#include "store/labels.h"

enum { BINARIES_IN_SUMMARY = 3 };

static void suggest_next(const struct dataset *dataset, struct text *lines)
{
    AUTO_TEXT reports = {0};
    list_applicable_reports(dataset, &reports);
    bool tells_of_memory = false;
    vec_each (event, &dataset->tables.events)
        tells_of_memory |= known_or(event->latency_samples, 0) != 0;
    vec_each (access, &dataset->tables.accesses)
        tells_of_memory |= access->op || access->level;
    const char *best = reports.count ? text_string(&reports) : "info";
    if (starts_with(best, "mem ") && !tells_of_memory) /* bare addresses */
        best += strlen("mem ");
    text_format(lines, "Next: perfdb %.*s", (int)strcspn(best, " "), best);
    add_recording_options(lines, dataset);
    text_add(lines, "\n");
}

static void add_headline(const struct dataset *dataset, const char *path, const struct import_result *result,
                         struct text *lines)
{
    const struct recording_row *recording = dataset->tables.recording;
    const char *database = database_path(dataset->session->database);
    AUTO_TEXT line = {0};
    if (result->already_there)
        text_format(&line, "%s is already in %s as '%s'; %s changed. --force imports it again.", path,
                    database, recording->name, result->was_labelled ? "only its labels" : "nothing");
    else
        text_format(&line, "Imported %s%s into %s as '%s' (id %u): %s over %.3g s%s", path,
                    result->replaced ? " again" : "", database, recording->name, recording->id,
                    inflected((int64_t)recording->samples, "# sample{|s}").text,
                    (double)(recording->last_time - recording->first_time) / 1e9,
                    recording->complete ? "" : ", incomplete");
    text_add_printable(lines, span_of(text_string(&line)));
    text_add(lines, "\n");
}

/* Quiet leaves out all but the warning that a file was damaged. */
static void summarize(struct console *console, const struct dataset *dataset, const char *path,
                      const struct import_result *result, bool is_last)
{
    AUTO_TEXT lines = {0};
    bool is_new = !result->already_there;
    add_headline(dataset, strcmp(path, "-") == 0 ? "standard input" : path, result, &lines);
    if (is_new && !console->quiet)
        describe_events(dataset, &lines);
    if (is_new)
        describe_problems(dataset, console->quiet ? 0 : BINARIES_IN_SUMMARY, &lines);
    if (is_new && is_last && !console->quiet)
        suggest_next(dataset, &lines);
    if (!console->quiet || (is_new && is_damaged(&dataset->tables)))
        console_write(console, text_string(&lines));
}

static struct dataset *dataset_with_id(const struct session *session, uint32_t id)
{
    for (size_t i = 0; i < session->recordings.count; i++)
        if (session->recordings.items[i].id == id)
            return &session->datasets[i];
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
                                     .labels = arguments->labels.items,
                                     .label_count = arguments->labels.count,
                                     .allocations = arguments->allocations,
                                     .symbols = &arguments->symbols,
                                     .monitor = &invocation->console.monitor};
    struct import_result result;
    TRY(import_recording(path, &options, &result));
    invocation->has_done_its_work = invocation->operand_count <= 1;
    /* The import has happened, whatever signal comes now. */
    struct monitor uninterrupted = invocation->console.monitor;
    uninterrupted.cancelled = NULL;
    AUTO_SESSION session = {0};
    TRY(session_open(&session, arguments->database, &uninterrupted));
    struct dataset *dataset = dataset_with_id(&session, result.recording_id);
    TRY(dataset ? dataset_load(dataset, SUMMARY_TABLES) : NULL);
    if (dataset) /* unless another command has removed it already */
        summarize(&invocation->console, dataset, path, &result, is_last);
    return NULL;
}

static struct error *check_labels(const struct arguments *arguments)
{
    CLEANUP(string_pool_free) struct string_pool keys = {0};
    vec_each (label, &arguments->labels) {
        struct span key;
        struct span value;
        if (!parse_label(span_of(*label), &key, &value))
            return usage_error("--label takes KEY=VALUE without commas, such as build=main, and not '%s'. "
                               "Give it once for each label",
                               *label);
        if (string_pool_add(&keys, key) != (size_t)(label - arguments->labels.items) + 1)
            return usage_error("--label gives '%.*s' twice, but a recording has one value for each key",
                               (int)key.length, key.text);
    }
    return NULL;
}

/* One bad file does not keep the others out. */
static struct error *run_import(struct invocation *invocation)
{
    size_t count = invocation->operand_count;
    if (count > 1 && invocation->arguments.name)
        return usage_error("--name names one recording, so it goes with one FILE");
    if (same_text(invocation->arguments.name, "all"))
        return usage_error("'all' cannot be a name, since `--recording all` means every recording");
    TRY(check_labels(&invocation->arguments));
    invocation->arguments.symbols.database_path = invocation->arguments.database;
    TRY(check_symbol_options(&invocation->arguments.symbols));
    const char *logs = invocation->arguments.allocations;
    struct stat status;
    if (logs && (stat(logs, &status) != 0 || !S_ISDIR(status.st_mode)))
        return failure("%s: there is no such folder. Give --allocations the one that `perfdb track` wrote",
                       logs);
    hold_stop_signals();
    if (count <= 1)
        return import_one(invocation, count ? invocation->operands[0] : "perf.data", true);
    size_t failed = 0;
    for (size_t i = 0; i < count; i++) {
        struct error *error = import_one(invocation, invocation->operands[i], i == count - 1);
        if (error && error->kind != ERROR_FAILED && error->kind != ERROR_NO_MEMORY)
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
     "name label force strict stitch-lbr allocations symbols",
     "FILE is a perf.data file (default), one packed with gzip or zstd, a --threads directory, or - for "
     "standard input. "
     "Each is imported whole or not at all. Of a damaged file, what can be read is kept.\n\n"
     "Examples:\n"
     "  perfdb import\n"
     "  perfdb import --name before old.data\n"
     "  perfdb import --label build=main run1.data run2.data run3.data\n"
     "  perf record -g -o - ./server | perfdb import -\n"
     "  perfdb import --binaries ./build --kallsyms kallsyms.txt host7.data\n"},
    0,
    SIZE_MAX,
    run_import};

/* The session borrows the transaction's database. */
static void end_borrowing(struct session *session)
{
    session->database = NULL;
    session_close(session);
}

static struct error *symbolize_all(struct database *database, const struct arguments *arguments,
                                   struct text *lines)
{
    CLEANUP(end_borrowing) struct session session = {.database = database};
    const char *wanted = arguments->request.filters.recording;
    TRY(session_load(&session));
    AUTO_VEC struct datasets picked = {0};
    TRY(session_pick(&session, wanted, &picked));
    vec_each (dataset, &picked) {
        TRY(symbolize_recording(database, (*dataset)->tables.recording->id, &arguments->symbols, NULL));
        TRY(dataset_load(*dataset, SUMMARY_TABLES));
        describe_symbols(*dataset, BINARIES_IN_SUMMARY, lines);
    }
    return NULL;
}

static struct error *run_symbolize(struct invocation *invocation)
{
    struct arguments *arguments = &invocation->arguments;
    AUTO_TRANSACTION transaction = NO_TRANSACTION;
    AUTO_TEXT lines = {0};
    arguments->symbols.database_path = arguments->database;
    TRY(check_symbol_options(&arguments->symbols));
    hold_stop_signals();
    TRY(transaction_begin(&transaction, arguments->database, CHANGE_EXISTING, &invocation->console.monitor));
    TRY(symbolize_all(transaction.database, arguments, &lines));
    TRY(transaction_commit(&transaction));
    invocation->has_done_its_work = true;
    if (!invocation->console.quiet)
        console_write(&invocation->console, text_string(&lines));
    return NULL;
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

static struct error *run_remove(struct invocation *invocation)
{
    const char *path = invocation->arguments.database;
    hold_stop_signals();
    TRY(remove_recording(path, invocation->operands[0], &invocation->console.monitor));
    monitor_notice(&invocation->console.monitor, "Removed '%s' from %s.", invocation->operands[0], path);
    return NULL;
}

const struct command remove_command = {
    {"remove", "RECORDING", "Delete a recording from the database", "",
     "RECORDING is a name or an id. The file is written anew, so nothing of the recording stays in it.\n\n"
     "Examples:\n"
     "  perfdb remove before\n"},
    1,
    1,
    run_remove};
