#include "store/recordings.h"

#include "base/file.h"
#include "base/parse.h"
#include "store/reader.h"
#include "store/schema.h"

static int oldest_first(const void *a, const void *b)
{
    return COMPARE(((const struct recording_row *)a)->import_order,
                   ((const struct recording_row *)b)->import_order);
}

struct error *recordings_load(struct database *database, struct string_pool *texts,
                              struct recordings *recordings)
{
    TRY(store_load((struct table_source){database, 0, texts}, TABLE_RECORDINGS, recordings));
    vec_each (recording, recordings)
        if (!recording->name || !recording->digest || recording->line_mask > UINT16_MAX)
            return database_damaged(database, "a recording's row is malformed");
    vec_sort(recordings, oldest_first);
    return NULL;
}

struct error *recordings_find(const struct database *database, const struct recordings *recordings,
                              const char *name_or_id, const struct recording_row **found)
{
    uint64_t id;
    if (!parse_unsigned(span_of(name_or_id), &id))
        id = 0;
    AUTO_TEXT name = {0};
    text_add_repaired(&name, span_of(name_or_id));
    const struct recording_row *named = NULL;
    const struct recording_row *numbered = NULL;
    vec_each (recording, recordings) {
        named = same_text(recording->name, text_string(&name)) ? recording : named;
        numbered = recording->id == id ? recording : numbered;
    }
    if (named && numbered && named != numbered)
        monitor_tell(database->monitor, WARNING("name_is_an_id", NAMED("recording", name_or_id)),
                     "%s is taken as a recording's name, though it is another's id.", name_or_id);
    *found = named ? named : numbered;
    if (*found)
        return NULL;
    AUTO_TEXT option = {0};
    add_database_option(&option, database);
    return failure("%s: no recording has the name or id '%s'. `perfdb info%s` lists them", database->path,
                   name_or_id, text_string(&option));
}

uint32_t recordings_next_id(const struct recordings *recordings)
{
    uint32_t last = 0;
    vec_each (recording, recordings)
        last = MAX(last, recording->id);
    return last + 1;
}

struct error *delete_recording(struct database *database, uint32_t recording_id)
{
    for (enum table table = TABLE_RECORDINGS + 1; table < TABLE_COUNT; table++)
        TRY(database_runf(database, "DELETE FROM %s WHERE %s " IN_RECORDING, stored_table(table)->name,
                          key_column(stored_table(table)), ID_RANGE(recording_base(recording_id))));
    return database_runf(database, "DELETE FROM _recordings WHERE id = %u", recording_id);
}

/* The journal gets a copy of every page that the recording has rows in. Each table's rows are taken to be
 * alike. */
static struct error *estimate_journal(struct database *database, uint32_t recording_id, double *bytes)
{
    *bytes = 0;
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        const struct stored_table *stored = stored_table(table);
        int64_t share;
        TRY(database_integer(
            database, &share,
            "SELECT (SELECT total(pgsize) FROM dbstat WHERE name = %Q AND aggregate = TRUE) * "
            "(SELECT count(*) FROM %s WHERE %s " IN_RECORDING ") / (SELECT count(*) FROM %s)",
            stored->name, stored->name, key_column(stored), ID_RANGE(recording_base(recording_id)),
            stored->name));
        *bytes += (double)share;
    }
    return NULL;
}

static struct error *lack_of_space(struct database *database, uint32_t recording_id, struct error *cause)
{
    enum { MEGABYTE = 1000000 };
    double bytes;
    database_roll_back(database);
    struct error *unknown = estimate_journal(database, recording_id, &bytes);
    AUTO_FREE char *folder = folder_of(database->path);
    struct error *error =
        unknown ? NULL
                : failure("%s. Removing this recording needs about %.0f MB free in the folder %s, for a "
                          "journal that makes it safe; or move the database to a disk with room",
                          cause->message, 1.1 * bytes / MEGABYTE + 1, folder);
    error_free(unknown);
    return error_first(error, cause);
}

struct error *remove_recording(const char *path, const char *name_or_id, const struct monitor *monitor)
{
    AUTO_TRANSACTION transaction = NO_TRANSACTION;
    CLEANUP(string_pool_free) struct string_pool texts = {0};
    AUTO_VEC struct recordings recordings = {0};
    const struct recording_row *recording;
    TRY(transaction_begin(&transaction, path, REMOVE_FROM_EXISTING, monitor));
    TRY(recordings_load(transaction.database, &texts, &recordings));
    TRY(recordings_find(transaction.database, &recordings, name_or_id, &recording));
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): failure() never returns NULL
    struct error *error = delete_recording(transaction.database, recording->id);
    if (!error)
        error = transaction_commit(&transaction);
    if (!error)
        database_scrub(transaction.database);
    bool lacks_space = error && transaction.database->lacks_space;
    return lacks_space ? lack_of_space(transaction.database, recording->id, error) : error;
}
