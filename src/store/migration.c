#include "store/migration.h"

#include "store/columns.h"
#include "store/format.h"
#include "store/name_clashes.h"
#include "store/repacking.h"

#define CREATE_VIEW "\nCREATE VIEW "

/* The views that the first release made. Any other name in its databases that we need now is the user's. */
static const char views_of_format_1[] = "recordings diagnostics events processes mappings binaries "
                                        "_code_rows _source_rows _location_rows _sample_rows "
                                        "samples mem_samples ibs_op_samples ibs_fetch_samples stacks "
                                        "stack_frames sample_frames branches branch_edges";

/* What format 1 holds wrongly, as far as that can be mended without the recording. */
static const char corrections[] =
    /* The made-up times of `perf record --off-cpu`. */
    "UPDATE _samples SET time = NULL WHERE id IN (SELECT s.id FROM _recordings r JOIN _samples s "
    "ON s.id BETWEEN r.base AND r.base + 0xffffffff WHERE r.last_time >> 32 = -1 AND s.time >> 32 = -1);"
    "UPDATE _recordings SET (first_time, last_time) = (SELECT min(time), max(time) FROM _samples "
    "WHERE id BETWEEN base AND base + 0xffffffff) WHERE last_time >> 32 = -1;"
    "UPDATE _events SET period_unit = 'nanoseconds' WHERE mechanism = 'software' AND name GLOB "
    "'offcpu-time*';"
    "INSERT INTO _waits SELECT s.id, s.period, NULL FROM _events e CROSS JOIN _samples s "
    "ON s.id BETWEEN e.id >> 32 << 32 AND e.id | 0xffffffff CROSS JOIN _contexts c ON c.id = (e.id >> 32 << "
    "32) + s.context_id "
    "WHERE c.event_id = e.id & 0xffffffff AND e.mechanism = 'software' AND e.name GLOB 'offcpu-time*' AND "
    "s.period > 0;"
    "UPDATE _events SET waits = samples WHERE mechanism = 'software' AND name GLOB 'offcpu-time*';"
    /* On AMD, REM_CCE1 with no hops is a cache of the same node. */
    "UPDATE _accesses SET remote = 0 WHERE remote AND data_src >> 15 & 1 AND NOT data_src >> 43 & 7 AND "
    "(SELECT cpuid GLOB 'AuthenticAMD*' FROM _recordings r WHERE r.id = (_accesses.id >> 32) + 1)";

/* Calls `action` with the name of each view of today's format. */
static struct error *for_each_view(struct database *database, struct text *sql,
                                   struct error *(*action)(struct database *, const char *name,
                                                           struct text *sql))
{
    for (const char *at = schema_views; (at = strstr(at, CREATE_VIEW));) {
        at += strlen(CREATE_VIEW);
        AUTO_FREE char *name = xstrndup(at, strcspn(at, " "));
        TRY(action(database, name, sql));
    }
    return NULL;
}

static struct error *free_name_of_new_view(struct database *database, const char *name, struct text *unused)
{
    (void)unused;
    return has_word(views_of_format_1, name) ? NULL : free_name(database, name);
}

/* A user's triggers go with the view that they are on, so `restore` gets the SQL that brings them back. */
static struct error *drop_old_view(struct database *database, const char *name, struct text *restore)
{
    TRY(add_triggers_on(database, name, restore));
    return database_runf(database, "DROP VIEW IF EXISTS %s", name);
}

static struct error *update_tables(struct database *database)
{
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        const struct stored_table *stored = stored_table(table);
        if (stored->flags & SINCE_2) {
            TRY(free_name(database, stored->name));
            TRY(schema_create_table(database, stored, stored->column_count, false));
        }
        TRY(schema_widen_table(database, stored, stored->column_count));
    }
    return NULL;
}

static struct error *pack_recordings(struct database *database)
{
    struct repacking progress = {.stage = "upgrading"};
    TRY(database_integer(database, &progress.all_samples, "SELECT total(samples) FROM _recordings"));
    for (int64_t id = 0;;) {
        TRY(database_integer(database, &id, "SELECT min(id) FROM _recordings WHERE id > %lld",
                             (long long)id));
        if (!id)
            return NULL;
        for (enum table table = 0; table < TABLE_COUNT; table++)
            TRY(repack_table(database, (uint32_t)id, table, &progress));
    }
}

static struct error *upgrade(struct database *database)
{
    int version;
    AUTO_TEXT triggers = {0};
    TRY(database_run(database, "BEGIN IMMEDIATE"));
    TRY(format_read_version(database, &version));
    if (version == FORMAT_VERSION) /* another command was first */
        return database_run(database, "COMMIT");
    /* This fails now, rather than after the work, if the file or its folder is read-only. */
    TRY(database_runf(database, "PRAGMA user_version = %d", FORMAT_VERSION));
    monitor_notice(database->monitor, "%s: upgrading from format version %d to %d", database->path, version,
                   FORMAT_VERSION);
    TRY(for_each_view(database, NULL, free_name_of_new_view));
    TRY(update_tables(database));
    TRY(for_each_view(database, &triggers, drop_old_view));
    TRY(database_run(database, corrections));
    TRY(pack_recordings(database));
    return database_runf(database, "%s; %s COMMIT", schema_views, text_string(&triggers));
}

struct error *migrate(struct database *database)
{
    int version;
    TRY(format_read_version(database, &version));
    struct error *error = version == FORMAT_VERSION ? NULL : upgrade(database);
    if (error)
        database_roll_back(database);
    return error;
}

/* A name without a schema means the temporary one first. */
static struct error *shadow_table(struct database *database, const struct stored_table *table)
{
    if (table->flags & SINCE_2)
        return schema_create_table(database, table, table->column_count, true);
    AUTO_TEXT added = {0};
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].flags & SINCE_2)
            text_format(&added, ", NULL AS %s", table->columns[i].name);
    return added.count ? database_runf(database, "CREATE TEMP VIEW %s AS SELECT *%s FROM main.%s",
                                       table->name, text_string(&added), table->name)
                       : NULL;
}

struct error *read_without_migrating(struct database *database, int version)
{
    monitor_notice(database->monitor,
                   "%s cannot be written, so it stays at format version %d and reports are slower.",
                   database->path, version);
    for (enum table table = 0; table < TABLE_COUNT; table++)
        TRY(shadow_table(database, stored_table(table)));
    AUTO_TEXT views = {0};
    const char *rest = schema_views;
    for (const char *at; (at = strstr(rest, CREATE_VIEW)); rest = at + strlen(CREATE_VIEW))
        text_format(&views, "%.*s\nCREATE TEMP VIEW ", (int)(at - rest), rest);
    text_add(&views, rest);
    return database_run(database, text_string(&views));
}
