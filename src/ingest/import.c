#include "ingest/import.h"

#include <sys/stat.h>

#include "base/file.h"
#include "ingest/origin.h"
#include "ingest/pipeline.h"
#include "ingest/summaries.h"
#include "store/labels.h"
#include "store/reader.h"
#include "store/recordings.h"
#include "symbolize/symbolize.h"

struct import {
    const char *path, *shown_path;
    const struct import_options *options;
    struct import_result *result;
    struct diagnostics diagnostics;
    struct reader reader;
    struct transaction *transaction, own_transaction;
    struct string_pool texts;
    struct recordings earlier;
    struct writer *writer;
    struct preloader *preloader;
    uint64_t size;
    struct text digest;
    struct sample_totals totals;
};

/* The stored recording that has the same content, or NULL. */
static const struct recording_row *find_twin(struct import *import)
{
    vec_each (recording, &import->earlier)
        if (same_text(recording->digest, text_string(&import->digest)))
            return recording;
    return NULL;
}

/*
 * Hashing is much faster than importing, so a file that may be a repeat is hashed first. But --strict must
 * fail on a damaged one, so it reads that again.
 */
static struct error *hash_if_repeat(struct import *import)
{
    bool has_same_size = false;
    vec_each (recording, &import->earlier)
        has_same_size |= import->size && recording->size == import->size;
    if (!has_same_size || import->options->strict || strcmp(import->path, "-") == 0)
        return NULL;
    CLEANUP(diagnostics_free) struct diagnostics ignored = {0};
    CLEANUP(reader_close) struct reader reader = {0};
    TRY(reader_open(&reader, import->path, &ignored, import->options->monitor));
    return reader_digest(&reader, &import->digest);
}

static bool name_is_free(const struct import *import, const struct recording_row *twin, const char *name)
{
    vec_each (recording, &import->earlier)
        if (recording != twin && same_text(recording->name, name))
            return false;
    return strcmp(name, "all") != 0;
}

/* A name that the user chose must be free. One taken from the file gets a number if it is not. */
static struct error *choose_name(struct import *import, const struct recording_row *twin, struct text *name)
{
    const char *wanted = import->options->name;
    const char *real_path = import->reader.real_path;
    const char *of_file =
        strcmp(import->path, "-") == 0
            ? "stdin"
            : base_name(ends_with(import->path, "/") && real_path ? real_path : import->path);
    text_add_repaired(name, span_of(wanted ? wanted : twin ? twin->name : of_file));
    size_t stem = name->count;
    for (int number = 2; !name_is_free(import, twin, text_string(name)); number++) {
        if (wanted)
            return failure(
                "%s: the name '%s' is taken. Choose another --name, or free it with `perfdb remove`",
                import->options->database_path, wanted);
        name->count = stem;
        text_format(name, "-%d", number);
    }
    return NULL;
}

static uint32_t usual_line_size(const char *arch)
{
    return arch && starts_with(arch, "s390") ? 256 : arch && starts_with(arch, "ppc64") ? 128 : 64;
}

static struct error *write_recording(struct import *import, const char *name, uint64_t import_order)
{
    const struct features *f = &import->reader.header.features;
    const struct sample_totals *totals = &import->totals;
    const char *real_path = import->reader.real_path;
    struct recording_row row = {
        .name = name,
        .path = real_path ? real_path : import->path,
        .digest = text_string(&import->digest),
        .size = import->size,
        .recorded_at = (uint64_t)reader_recorded_at(&import->reader),
        .hostname = f->hostname,
        .os_release = f->os_release,
        .perf_version = f->perf_version,
        .arch = f->arch,
        .cpu_desc = f->cpu_desc,
        .cpuid = f->cpuid,
        .cmdline = f->cmdline,
        .nr_cpus = f->cpu_count,
        .cache_line_size = f->cache_line_size,
        .elf_machine = f->elf_machine,
        .l1_size = f->cache_sizes[0],
        .l2_size = f->cache_sizes[1],
        .l3_size = f->cache_sizes[2],
        .nr_nodes = features_node_count(f),
        .line_mask = (f->cache_line_size ? f->cache_line_size : usual_line_size(f->arch)) - 1,
        .first_time = known_if(totals->has_times, totals->first_time),
        .last_time = known_if(totals->has_times, totals->last_time),
        .wall_clock_offset = known_if(f->has_wall_clock, (uint64_t)f->wall_clock_offset),
        .samples = totals->count,
        .complete = !diagnostics_show_loss(&import->diagnostics),
        .has_inferred = totals->has_inferred,
        .import_order = import_order,
    };
    store_row(import->writer, TABLE_RECORDINGS, import->result->recording_id, &row);
    return writer_flush(import->writer);
}

static struct error *check_damage(const struct import *import)
{
    bool may_lack_samples = diagnostics_show_loss(&import->diagnostics);
    /* A perf that was killed before its first sample leaves a file with nothing wrong in it. */
    struct diagnostics damage = import->diagnostics;
    damage.counts[DIAGNOSTIC_UNFINISHED] = 0;
    bool is_lost = diagnostics_show_loss(&damage) && !import->totals.count;
    if (!is_lost && !(import->options->strict && (may_lack_samples || import->reader.header.is_cut)))
        return NULL;
    AUTO_TEXT cause = {0};
    diagnostics_describe_damage(&import->diagnostics, &cause);
    return failure("%s: %s. Nothing was imported%s", import->shown_path, text_string(&cause),
                   is_lost ? ", since no sample could be read. Copy the file again, or record again"
                           : ". Without --strict, the readable part is kept");
}

static struct error *write_rows(struct import *import)
{
    const struct import_options *options = import->options;
    import->result->recording_id = recordings_next_id(&import->earlier);
    TRY(writer_create(import->transaction->database, import->result->recording_id, &import->writer));
    if (!import->reader.header.pipe_mode) /* a pipe has yet to tell where it is from */
        import->preloader = preloader_create(options->symbols, origin_of(&import->reader));
    struct pipeline_setup setup = {&import->reader,     import->writer,    options->monitor,
                                   options->symbols,    import->preloader, import->transaction,
                                   options->stitch_lbr, options->limits,   options->allocations};
    struct error *error = pipeline_run(&setup, &import->totals);
    import->digest.count = 0;
    if (!error)
        error = reader_digest(&import->reader, &import->digest);
    if (error) /* a failed write names the database instead */
        return writer_failed(import->writer) || error->kind == ERROR_CANCELLED
                   ? error
                   : error_prefix(error, import->shown_path);
    TRY(check_damage(import));
    if (import->totals.has_accesses && !import->reader.header.features.cache_line_size)
        diagnose(&import->diagnostics, DIAGNOSTIC_LINE_SIZE_GUESSED, 1);
    write_diagnostics(&import->diagnostics, import->writer);
    return NULL;
}

static bool stops_at_twin(struct import *import)
{
    const struct recording_row *twin = find_twin(import);
    if (twin && !import->options->force)
        *import->result = (struct import_result){.recording_id = twin->id, .already_there = true};
    return import->result->already_there;
}

static struct error *label_and_commit(const struct import *import)
{
    const struct import_options *options = import->options;
    struct span key;
    struct span value;
    for (size_t i = 0; i < options->label_count; i++)
        if (parse_label(span_of(options->labels[i]), &key, &value))
            TRY(set_label(import->transaction->database, import->result->recording_id, key, value));
    return options->transaction ? NULL : transaction_commit(import->transaction);
}

/* The rows of a recording that proved to be there already are dropped with the transaction, unless that has
 * labels to keep. */
static struct error *label_twin(struct import *import)
{
    import->result->was_labelled = import->options->label_count;
    if (!import->result->was_labelled)
        return NULL;
    TRY(import->writer ? writer_flush(import->writer) : NULL);
    writer_destroy(&import->writer);
    TRY(delete_recording(import->transaction->database, recordings_next_id(&import->earlier)));
    return label_and_commit(import);
}

/* Users are told to delete their logs, so the stored blocks may be all that is left of them. */
static struct error *check_keeps_blocks(const struct import *import, const struct recording_row *twin)
{
    size_t origins[2];
    const uint32_t ids[] = {twin->id, import->result->recording_id};
    for (size_t i = 0; i < LENGTH(ids); i++)
        TRY(store_count((struct table_source){import->transaction->database, ids[i], NULL}, TABLE_ORIGINS,
                        &origins[i]));
    return origins[1] < origins[0] && import->diagnostics.counts[DIAGNOSTIC_LOG_MISSING]
               ? failure("%s: a log of allocations is gone, so replacing recording %s would lose its blocks. "
                         "Nothing was "
                         "changed. Name the logs' folder with --allocations, use `perfdb symbolize` for "
                         "names, or remove the "
                         "recording first",
                         import->shown_path, twin->name)
               : NULL;
}

struct binary_rows {
    struct binary_row *items;
    size_t count, capacity;
};

/* A binary that was rebuilt or deleted since is no longer there to name the code again. */
static struct error *check_keeps_names(struct import *import, const struct binary_rows *before,
                                       const char *name)
{
    AUTO_VEC struct binary_rows after = {0};
    CLEANUP(interner_free) struct interner ranks = {0};
    struct best_rank {
        const char *path, *build_id; /* pooled */
        uint64_t rank;
    };
    TRY(store_load(
        (struct table_source){import->transaction->database, import->result->recording_id, &import->texts},
        TABLE_BINARIES, &after));
    vec_each (binary, &after) {
        struct best_rank key = {binary->path, binary->build_id, 0};
        struct best_rank *best =
            interned(&ranks, struct best_rank,
                     interner_put(&ranks, &key, offsetof(struct best_rank, rank), sizeof key, NULL));
        best->rank = MAX(best->rank, binary->symbols_rank);
    }
    vec_each (binary, before) {
        struct best_rank key = {binary->path, binary->build_id, 0};
        uint32_t id = interner_find(&ranks, &key, offsetof(struct best_rank, rank), sizeof key);
        uint64_t wanted =
            MIN(binary->symbols_rank, import->options->symbols->no_source ? RANK_TYPES : RANK_SOURCE);
        if (id && interned(&ranks, struct best_rank, id)->rank < wanted)
            return failure("%s: %s is no longer here as it was, so replacing recording %s would lose its "
                           "names. Nothing was "
                           "changed. Supply that build with --binaries, or remove the recording first",
                           import->shown_path, binary->dso, name);
    }
    return NULL;
}

/* The mode of a database that is there already is the user's choice, but may not have been made for this
 * file. */
static void warn_if_more_readable(const struct import *import)
{
    struct stat recording;
    struct stat database;
    const char *path = import->options->database_path;
    if (!import->transaction->draft_path && import->reader.real_path &&
        stat(import->reader.real_path, &recording) == 0 && stat(path, &database) == 0 &&
        database.st_mode & ~recording.st_mode & (S_IRGRP | S_IROTH))
        monitor_tell(import->options->monitor, NOTE("database_readable", NAMED("path", path)),
                     "%s is private, but other users can read %s.", import->shown_path, path);
}

static struct error *finish(struct import *import)
{
    const struct recording_row *twin = find_twin(import);
    struct database *database = import->transaction->database;
    AUTO_TEXT name = {0};
    TRY(choose_name(import, twin, &name));
    TRY(write_recording(import, text_string(&name),
                        twin ? twin->import_order : import->result->recording_id));
    writer_destroy(&import->writer);
    AUTO_VEC struct binary_rows named_before = {0};
    if (twin) {
        TRY(store_load((struct table_source){database, twin->id, &import->texts}, TABLE_BINARIES,
                       &named_before));
        TRY(check_keeps_blocks(import, twin));
        TRY(copy_labels(database, twin->id, import->result->recording_id));
        TRY(delete_recording(database, twin->id));
    }
    import->result->replaced = twin;
    TRY(symbolize_recording(database, import->result->recording_id, import->options->symbols,
                            import->preloader));
    TRY(twin ? check_keeps_names(import, &named_before, twin->name) : NULL);
    warn_if_more_readable(import);
    return label_and_commit(import);
}

static void import_free(struct import *import)
{
    preloader_destroy(import->preloader);
    writer_destroy(&import->writer);
    transaction_end(&import->own_transaction);
    reader_close(&import->reader);
    diagnostics_free(&import->diagnostics);
    string_pool_free(&import->texts);
    vec_free(&import->earlier);
    vec_free(&import->digest);
}

struct error *import_recording(const char *path, const struct import_options *options,
                               struct import_result *result)
{
    *result = (struct import_result){0};
    CLEANUP(import_free)
    struct import import = {.path = path,
                            .shown_path = strcmp(path, "-") == 0 ? "standard input" : path,
                            .options = options,
                            .result = result,
                            .own_transaction = NO_TRANSACTION};
    TRY(error_prefix(reader_open(&import.reader, path, &import.diagnostics, options->monitor),
                     import.shown_path));
    import.size = reader_facts(&import.reader).size;
    import.transaction = options->transaction ? options->transaction : &import.own_transaction;
    if (!options->transaction)
        TRY(transaction_begin(import.transaction, options->database_path, CREATE_IF_MISSING,
                              options->monitor));
    TRY(recordings_load(import.transaction->database, &import.texts, &import.earlier));
    TRY(error_prefix(hash_if_repeat(&import), import.shown_path));
    if (stops_at_twin(&import))
        return label_twin(&import);
    TRY(write_rows(&import));
    return stops_at_twin(&import) ? label_twin(&import) : finish(&import);
}
