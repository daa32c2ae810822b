/* The commands that change a database. */

#include <sys/stat.h>

#include "cli/commands.h"
#include "ingest/import.h"
#include "query/reports/info/descriptions.h"
#include "store/labels.h"
#include "symbolize/symbolize.h"

enum { BINARIES_IN_SUMMARY = 3 };

struct options {
    const char *name, *allocations, *recording;
    struct strings labels;
    bool force, strict, stitch_lbr;
    struct symbol_options symbols;
};

#define OF_SYMBOLS(member) INTO(struct options, symbols.member)
#define SYMBOL_OPTIONS                                                                                       \
    {"symfs", "DIR", OF_SYMBOLS(symfs), "look for binaries under this root", .names_file = true},            \
        {"binaries", "DIR", OF_SYMBOLS(binary_folders), "search this folder by build id (repeatable)",       \
         .names_file = true},                                                                                \
        {"kallsyms", "FILE", OF_SYMBOLS(kallsyms), "a copy of the recorded kernel's /proc/kallsyms",         \
         .names_file = true},                                                                                \
        {"vmlinux", "FILE", OF_SYMBOLS(vmlinux), "the recorded kernel's image", .names_file = true},         \
        {"no-source", NULL, OF_SYMBOLS(no_source), "skip lines and inlined functions"},                      \
    {                                                                                                        \
        "debuginfod", NULL, OF_SYMBOLS(debuginfod),                                                          \
            "fetch missing files from the servers in DEBUGINFOD_URLS"                                        \
    }

static const struct option_info of_import[] = {
    NAMING_OPTIONS(struct options),
    {"force", NULL, INTO(struct options, force), "replace the recording that has the same content"},
    {"strict", NULL, INTO(struct options, strict), "fail on a damaged file, and import none of it"},
    {"stitch-lbr", NULL, INTO(struct options, stitch_lbr),
     "extend LBR call stacks from the thread's previous sample"},
    {"allocations", "DIR", INTO(struct options, allocations),
     "where the logs of `perfdb track` lie now, if they were moved", .names_file = true},
    SYMBOL_OPTIONS};

static const struct option_info of_symbolize[] = {RECORDING_OPTION(struct options), SYMBOL_OPTIONS};

static struct symbol_options symbol_options_of(const struct invocation *invocation)
{
    struct symbol_options symbols = ((const struct options *)invocation->options)->symbols;
    symbols.database_path = invocation->arguments.general.database;
    return symbols;
}

static void suggest_next(const struct dataset *dataset, struct text *lines)
{
    AUTO_TEXT reports = {0};
    list_applicable_reports(dataset, &reports);
    const char *best = reports.count ? text_string(&reports) : "info";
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
    const struct recording_row *recording = dataset->tables.recording;
    struct note note =
        NOTE("imported", NAMED("recording", recording->name), COUNTED("recording_id", recording->id),
             COUNTED("samples", recording->samples), COUNTED("is_new", is_new));
    if (!console->quiet || (is_new && is_damaged(&dataset->tables) && !console->writes_json))
        console_write(console, note, text_string(&lines));
    if (is_new && console->writes_json) /* which the lines tell only people */
        note_diagnostics(dataset, &console->monitor);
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
    const struct options *arguments = invocation->options;
    struct symbol_options symbols = symbol_options_of(invocation);
    struct import_options options = {.database_path = symbols.database_path,
                                     .name = arguments->name,
                                     .force = arguments->force,
                                     .strict = arguments->strict,
                                     .stitch_lbr = arguments->stitch_lbr,
                                     .labels = arguments->labels.items,
                                     .label_count = arguments->labels.count,
                                     .allocations = arguments->allocations,
                                     .symbols = &symbols,
                                     .monitor = &invocation->console.monitor};
    struct import_result result;
    TRY(import_recording(path, &options, &result));
    invocation->has_done_its_work = invocation->operands.count <= 1;
    /* The import has happened, whatever signal comes now. */
    struct monitor uninterrupted = invocation->console.monitor;
    uninterrupted.cancelled = NULL;
    AUTO_SESSION session = {0};
    TRY(session_open(&session, symbols.database_path, &uninterrupted));
    struct dataset *dataset = dataset_with_id(&session, result.recording_id);
    TRY(dataset ? dataset_load(dataset, SUMMARY_TABLES) : NULL);
    if (dataset) /* unless another command has removed it already */
        summarize(&invocation->console, dataset, path, &result, is_last);
    return NULL;
}

struct error *import_recorded(struct invocation *invocation, const char *path, const char *name,
                              struct strings labels)
{
    const void *own_options = invocation->options;
    invocation->options = &(struct options){.name = name, .labels = labels};
    hold_stop_signals();
    struct error *error = import_one(invocation, path, true);
    invocation->options = own_options;
    return error;
}

struct error *check_naming(const char *name, struct strings labels)
{
    if (same_text(name, "all"))
        return usage_error("'all' cannot be a name, since `--recording all` means every recording");
    CLEANUP(string_pool_free) struct string_pool keys = {0};
    vec_each (label, &labels) {
        struct span key;
        struct span value;
        if (!parse_label(span_of(*label), &key, &value))
            return usage_error("--label takes KEY=VALUE without commas, such as build=main, and not '%s'. "
                               "Give it once for each label",
                               *label);
        if (string_pool_add(&keys, key) != (size_t)(label - labels.items) + 1)
            return usage_error("--label gives '%.*s' twice, but a recording has one value for each key",
                               (int)key.length, key.text);
    }
    return NULL;
}

/* One bad file does not keep the others out. */
struct error *run_import(struct invocation *invocation)
{
    const struct options *asked = invocation->options;
    struct symbol_options symbols = symbol_options_of(invocation);
    size_t count = invocation->operands.count;
    if (count > 1 && asked->name)
        return usage_error("--name names one recording, so it goes with one FILE");
    TRY(check_naming(asked->name, asked->labels));
    TRY(check_symbol_options(&symbols));
    const char *logs = asked->allocations;
    struct stat status;
    if (logs && (stat(logs, &status) != 0 || !S_ISDIR(status.st_mode)))
        return failure("%s: there is no such folder. Give --allocations the one that `perfdb track` wrote",
                       logs);
    hold_stop_signals();
    if (count <= 1)
        return import_one(invocation, count ? invocation->operands.items[0] : "perf.data", true);
    size_t failed = 0;
    for (size_t i = 0; i < count; i++) {
        struct error *error = import_one(invocation, invocation->operands.items[i], i == count - 1);
        if (error && error->kind != ERROR_FAILED && error->kind != ERROR_NO_MEMORY)
            return error;
        if (error)
            console_show_error(&invocation->console, error);
        failed += error != NULL;
        error_free(error);
    }
    return failed ? failure("%zu of %zu files could not be imported", failed, count) : NULL;
}

const struct manual import_manual = {
    "import",
    "[FILE...]",
    "Add perf.data recordings to the database",
    "",
    "FILE is a perf.data file (default), one packed with gzip or zstd, a --threads directory, or - for "
    "standard input. "
    "Each is imported whole or not at all. Of a damaged file, what can be read is kept.\n\n"
    "Examples:\n"
    "  perfdb import\n"
    "  perfdb import --name before old.data\n"
    "  perfdb import --label build=main run1.data run2.data run3.data\n"
    "  perf record -g -o - ./server | perfdb import -\n"
    "  perfdb import --binaries ./build --kallsyms kallsyms.txt host7.data\n",
    .options = OPTIONS(of_import, struct options),
    .max_operands = SIZE_MAX};

/* The session borrows the transaction's database. */
static void end_borrowing(struct session *session)
{
    session->database = NULL;
    session_close(session);
}

static struct error *symbolize_all(struct database *database, const char *wanted,
                                   const struct symbol_options *symbols, struct text *lines)
{
    CLEANUP(end_borrowing) struct session session = {.database = database};
    TRY(session_load(&session));
    AUTO_VEC struct datasets picked = {0};
    TRY(session_pick(&session, wanted, &picked));
    vec_each (dataset, &picked) {
        TRY(symbolize_again(database, (*dataset)->tables.recording->id, symbols));
        TRY(dataset_load(*dataset, SUMMARY_TABLES));
        describe_symbols(*dataset, BINARIES_IN_SUMMARY, lines);
    }
    return NULL;
}

struct error *run_symbolize(struct invocation *invocation)
{
    struct symbol_options symbols = symbol_options_of(invocation);
    AUTO_TRANSACTION transaction = NO_TRANSACTION;
    AUTO_TEXT lines = {0};
    TRY(check_symbol_options(&symbols));
    hold_stop_signals();
    TRY(transaction_begin(&transaction, symbols.database_path, CHANGE_EXISTING,
                          &invocation->console.monitor));
    TRY(symbolize_all(transaction.database, ((const struct options *)invocation->options)->recording,
                      &symbols, &lines));
    TRY(transaction_commit(&transaction));
    invocation->has_done_its_work = true;
    if (!invocation->console.quiet)
        console_write(&invocation->console, NOTE("symbolized"), text_string(&lines));
    return NULL;
}

const struct manual symbolize_manual = {
    "symbolize",
    "",
    "Name a stored recording's code and data again",
    "",
    "It needs the binaries, but not the perf.data. Names that are stored stay unless equally good ones are "
    "found. "
    "Only DWARF unwinding and the addresses of inferred accesses need a new import.\n\n"
    "Examples:\n"
    "  perfdb symbolize --binaries ./build\n"
    "  perfdb symbolize -r all --symfs /mnt/image --kallsyms kallsyms.txt\n",
    .options = OPTIONS(of_symbolize, struct options)};

struct error *run_remove(struct invocation *invocation)
{
    const char *path = invocation->arguments.general.database;
    hold_stop_signals();
    TRY(remove_recording(path, invocation->operands.items[0], &invocation->console.monitor));
    monitor_tell(&invocation->console.monitor,
                 NOTE("removed", NAMED("recording", invocation->operands.items[0])), "Removed '%s' from %s.",
                 invocation->operands.items[0], path);
    return NULL;
}

const struct manual remove_manual = {
    "remove",
    "RECORDING",
    "Delete a recording from the database",
    "",
    "RECORDING is a name or an id. The file is written anew, so nothing of the recording stays in it.\n\n"
    "Examples:\n"
    "  perfdb remove before\n",
    .min_operands = 1,
    .max_operands = 1};
