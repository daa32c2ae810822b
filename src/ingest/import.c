#include "ingest/import.h"

#include "base/file.h"
#include "ingest/pipeline.h"
#include "ingest/symbolize.h"
#include "store/transaction.h"

struct import {
    const char *path, *shown_path;
    const struct import_options *options;
    struct import_result *result;
    struct diagnostics diagnostics;
    struct reader reader;
    struct transaction transaction;
    int database_file; /* stays open until SQLite is done, since closing it would drop SQLite's locks */
    struct writer *writer;
    struct preloader *preloader;
    uint64_t size;
    struct text digest;
    struct sample_totals totals;
};

static struct error *find_twin(struct import *import, int64_t *twin)
{
    return database_integer(import->transaction.database, twin,
                            "SELECT id FROM _recordings WHERE digest = %Q", text_string(&import->digest));
}

/*
 * Hashing is much faster than importing, so a file that may be a repeat is hashed first. But --strict must
 * fail on a damaged one, so it reads that again.
 */
static struct error *find_twin_early(struct import *import, int64_t *twin)
{
    int64_t same_size;
    TRY(database_integer(import->transaction.database, &same_size,
                         "SELECT min(complete OR NOT %d) FROM _recordings WHERE size = %lld",
                         import->options->strict, (long long)import->size));
    if (!same_size || !import->size || strcmp(import->path, "-") == 0)
        return NULL;
    struct diagnostics ignored = {0};
    struct reader reader;
    struct error *error = reader_open(&reader, import->path, &ignored, import->options->monitor);
    if (!error)
        error = reader_digest(&reader, &import->digest);
    reader_close(&reader);
    diagnostics_free(&ignored);
    return error ? error_prefix(error, import->shown_path) : find_twin(import, twin);
}

static struct error *owner_of_name(struct import *import, struct text *name, int64_t *owner)
{
    return database_integer(import->transaction.database, owner, "SELECT id FROM _recordings WHERE name = %Q",
                            text_string(name));
}

static struct error *take_name_of(struct import *import, int64_t twin, struct text *name)
{
    struct select row = select_rows(import->transaction.database,
                                    "SELECT name FROM _recordings WHERE id = %lld", (long long)twin);
    if (select_next(&row))
        text_add(name, select_text(&row, 0));
    return select_end(&row);
}

/* A name that the user chose must be free. One taken from the file gets a number if it is not. */
static struct error *choose_name(struct import *import, int64_t twin, struct text *name)
{
    const char *wanted = import->options->name;
    if (twin && !wanted)
        return take_name_of(import, twin, name);
    AUTO_FREE char *real_path = realpath(import->path, NULL);
    const char *of_file =
        strcmp(import->path, "-") == 0
            ? "stdin"
            : base_name(ends_with(import->path, "/") && real_path ? real_path : import->path);
    text_add_repaired(name, span_of(wanted ? wanted : of_file));
    size_t stem = name->count;
    for (int number = 2;; number++) {
        int64_t owner;
        TRY(owner_of_name(import, name, &owner));
        if ((!owner && strcmp(text_string(name), "all") != 0) || (owner && owner == twin))
            return NULL;
        if (wanted)
            return failure(
                "%s: the name '%s' is taken. Choose another --name, or free it with `perfdb remove`",
                import->options->database_path, wanted);
        name->count = stem;
        text_format(name, "-%d", number);
    }
}

static uint32_t usual_line_size(const char *arch)
{
    return arch && starts_with(arch, "s390") ? 256 : arch && starts_with(arch, "ppc64") ? 128 : 64;
}

static void add_text_value(struct text *values, const char *text)
{
    AUTO_TEXT repaired = {0};
    text_add_repaired(&repaired, span_of(text ? text : ""));
    char *quoted = allocated(sqlite3_mprintf("%Q", text ? text_string(&repaired) : NULL));
    text_add_item(values, ", ", quoted);
    sqlite3_free(quoted);
}

static void add_number_value(struct text *values, bool known, int64_t number)
{
    if (known)
        text_format(values, ", %lld", (long long)number);
    else
        text_add(values, ", NULL");
}

static struct error *insert_recording(struct import *import, const char *name, int64_t import_order)
{
    const struct features *f = &import->reader.header.features;
    const struct sample_totals *totals = &import->totals;
    AUTO_FREE char *real_path = strcmp(import->path, "-") == 0 ? NULL : realpath(import->path, NULL);
    AUTO_TEXT values = {0};
    add_text_value(&values, name);
    add_text_value(&values, real_path ? real_path : import->path);
    add_text_value(&values, text_string(&import->digest));
    add_number_value(&values, import->size, (int64_t)import->size);
    add_number_value(&values, true, reader_origin(&import->reader).recorded_at);
    const char *texts[] = {f->hostname, f->os_release, f->perf_version, f->arch, f->cpu_desc, f->cpuid};
    for (size_t i = 0; i < LENGTH(texts); i++)
        add_text_value(&values, texts[i]);
    add_number_value(&values, f->cpu_count, f->cpu_count);
    add_text_value(&values, f->cmdline);
    add_number_value(&values, f->cache_line_size, f->cache_line_size);
    add_number_value(&values, true, (f->cache_line_size ? f->cache_line_size : usual_line_size(f->arch)) - 1);
    add_number_value(&values, totals->has_times, (int64_t)totals->first_time);
    add_number_value(&values, totals->has_times, (int64_t)totals->last_time);
    add_number_value(&values, f->has_wall_clock, f->wall_clock_offset);
    add_number_value(&values, true, totals->count);
    add_number_value(&values, true, !diagnostics_show_damage(&import->diagnostics));
    add_number_value(&values, true, import_order);
    long long id = import->result->recording_id;
    return database_runf(import->transaction.database, "INSERT INTO _recordings VALUES (%lld, %lld, %s)", id,
                         recording_base(id), text_string(&values));
}

static struct error *refuse_damage(const struct import *import)
{
    AUTO_TEXT cause = {0};
    diagnostics_describe_damage(&import->diagnostics, &cause);
    return failure("%s: %s. Nothing was imported. Without --strict, the readable part is kept",
                   import->shown_path, text_string(&cause));
}

static struct error *write_rows(struct import *import)
{
    const struct import_options *options = import->options;
    struct database *database = import->transaction.database;
    TRY(database_integer(database, &import->result->recording_id,
                         "SELECT ifnull(max(id), 0) + 1 FROM _recordings"));
    TRY(writer_create(database, recording_base(import->result->recording_id), &import->writer));
    import->database_file = open_regular_file(sqlite3_db_filename(database->sqlite, "main"));
    if (!import->reader.header.pipe_mode) /* a pipe has yet to tell where it is from */
        import->preloader = preloader_create(options->symbols, reader_origin(&import->reader));
    struct pipeline_setup setup = {&import->reader,     import->writer,    options->monitor,
                                   options->symbols,    import->preloader, import->database_file,
                                   options->stitch_lbr, options->limits};
    struct error *error = pipeline_run(&setup, &import->totals);
    import->digest.count = 0;
    if (!error)
        error = reader_digest(&import->reader, &import->digest);
    if (error) /* a failed write names the database instead */
        return writer_failed(import->writer) || error->kind == ERROR_CANCELLED
                   ? error
                   : error_prefix(error, import->shown_path);
    if (options->strict && diagnostics_show_damage(&import->diagnostics))
        return refuse_damage(import);
    if (import->totals.has_accesses && !import->reader.header.features.cache_line_size)
        diagnose(&import->diagnostics, DIAGNOSTIC_LINE_SIZE_GUESSED, 1);
    diagnostics_write(&import->diagnostics, import->writer);
    return writer_flush(import->writer);
}

static bool stops_at_twin(struct import *import, int64_t twin)
{
    if (twin && !import->options->force)
        *import->result = (struct import_result){.recording_id = twin, .already_there = true};
    return import->result->already_there;
}

static struct error *run(struct import *import)
{
    const struct import_options *options = import->options;
    int64_t twin = 0;
    AUTO_TEXT name = {0};
    TRY(error_prefix(reader_open(&import->reader, import->path, &import->diagnostics, options->monitor),
                     import->shown_path));
    import->size = reader_facts(&import->reader).size;
    TRY(transaction_begin(&import->transaction, options->database_path, CREATE_IF_MISSING, options->monitor));
    TRY(find_twin_early(import, &twin));
    if (stops_at_twin(import, twin))
        return NULL;
    TRY(write_rows(import));
    TRY(find_twin(import, &twin));
    if (stops_at_twin(import, twin))
        return NULL;
    TRY(choose_name(import, twin, &name));
    int64_t import_order = import->result->recording_id;
    if (twin) {
        TRY(database_integer(import->transaction.database, &import_order,
                             "SELECT import_order FROM _recordings WHERE id = %lld", (long long)twin));
        TRY(delete_recording(import->transaction.database, twin));
    }
    import->result->replaced = twin;
    TRY(insert_recording(import, text_string(&name), import_order));
    TRY(symbolize_recording(import->transaction.database, import->result->recording_id, options->symbols,
                            import->preloader));
    return transaction_commit(&import->transaction);
}

struct error *import_recording(const char *path, const struct import_options *options,
                               struct import_result *result)
{
    *result = (struct import_result){0};
    struct import import = {.path = path,
                            .shown_path = strcmp(path, "-") == 0 ? "standard input" : path,
                            .options = options,
                            .result = result,
                            .database_file = -1,
                            .transaction.draft_lock = -1};
    struct error *error = run(&import);
    preloader_destroy(import.preloader);
    writer_destroy(import.writer);
    transaction_end(&import.transaction);
    close_descriptor(&import.database_file);
    reader_close(&import.reader);
    diagnostics_free(&import.diagnostics);
    vec_free(&import.digest);
    return error;
}
