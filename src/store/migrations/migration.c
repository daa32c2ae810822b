#include "store/migrations/migration.h"

#include <errno.h>
#include <sys/stat.h>

#include "store/chunks/columns.h"
#include "store/chunks/repacking.h"
#include "store/format.h"
#include "store/migrations/name_clashes.h"
#include "store/sql/view_sql.h"

#define CREATE_VIEW "\nCREATE VIEW "

static bool had_view(int version, const char *name)
{
    return version && (has_word(migration_step(version).views, name) || had_view(version - 1, name));
}

/* Steps through the names of the views in some SQL, at whose start `at` starts. */
static bool next_view(const char **at, struct text *name)
{
    *at = strstr(*at, CREATE_VIEW);
    name->count = 0;
    if (*at) {
        *at += strlen(CREATE_VIEW);
        text_add_bytes(name, *at, strcspn(*at, " "));
    }
    return *at;
}

/* Whatever has a name that only a later format uses is the user's. */
static struct error *free_new_names(struct database *database, int version, const char *views)
{
    AUTO_TEXT view = {0};
    for (const char *at = views; next_view(&at, &view);)
        TRY(had_view(version, text_string(&view)) ? NULL : free_name(database, text_string(&view)));
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        const struct stored_table *stored = stored_table(table);
        TRY(format_of(stored->flags) > version ? free_name(database, stored->name) : NULL);
        for (size_t i = 0; i < stored->column_count; i++)
            if (format_of(stored->columns[i].flags) > version)
                TRY(free_column_name(database, stored->name, stored->columns[i].name));
    }
    return NULL;
}

/* A user's triggers go with the view that they are on, so `restore` gets the SQL that brings them back. */
static struct error *drop_views(struct database *database, const char *views, struct text *restore)
{
    AUTO_TEXT view = {0};
    for (const char *at = views; next_view(&at, &view);) {
        TRY(add_triggers_on(database, text_string(&view), restore));
        TRY(database_runf(database, "DROP VIEW IF EXISTS %s", text_string(&view)));
    }
    return NULL;
}

/* One that a user has indexed stays, and does no harm. */
static struct error *drop_retired_columns(struct database *database)
{
    static const char *const of_leaves[] = {"part_offset", "part_size", "part_alignment", "is_in_base"};
    for (size_t i = 0; i < LENGTH(of_leaves); i++) {
        struct error *error = alter_table(database, "ALTER TABLE _leaves DROP COLUMN %s", of_leaves[i]);
        if (error && error->kind != ERROR_INAPPLICABLE)
            return error;
        error_free(error);
    }
    return NULL;
}

static struct error *update_tables(struct database *database, int version)
{
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        const struct stored_table *stored = stored_table(table);
        TRY((format_of(stored->flags) > version ? schema_create_table : schema_widen_table)(
            database, stored, stored->column_count));
    }
    return drop_retired_columns(database);
}

static struct error *pack_recordings(struct database *database, uint64_t tables)
{
    struct repacking progress = {.stage = "upgrading"};
    TRY(database_integer(database, &progress.all_samples, "SELECT total(samples) FROM _recordings"));
    for (int64_t id = 0;;) {
        TRY(database_integer(database, &id, "SELECT min(id) FROM _recordings WHERE id > %lld",
                             (long long)id));
        if (!id)
            return NULL;
        for (enum table table = 0; table < TABLE_COUNT; table++)
            TRY(tables & TABLE_BIT(table) ? repack_table(database, (uint32_t)id, table, &progress) : NULL);
    }
}

/* Inside a transaction, which it commits. */
static struct error *climb(struct database *database, int version)
{
    AUTO_TEXT triggers = {0};
    uint64_t repacked = 0;
    AUTO_TEXT views = {0};
    add_view_sql(&views);
    TRY(free_new_names(database, version, text_string(&views)));
    TRY(update_tables(database, version));
    TRY(drop_views(database, text_string(&views), &triggers));
    while (version < FORMAT_VERSION) {
        struct migration_step step = migration_step(++version);
        TRY(database_run(database, step.corrections));
        repacked |= step.repacked;
    }
    TRY(pack_recordings(database, repacked));
    return database_runf(database, "PRAGMA user_version = %d; %s; %s COMMIT", FORMAT_VERSION,
                         text_string(&views), text_string(&triggers));
}

static bool set_mode(const char *path, mode_t mode)
{
    static const char *const companions[] = {"-wal", "-shm"};
    for (size_t i = 0; i < LENGTH(companions); i++) {
        AUTO_FREE char *companion = xformat("%s%s", path, companions[i]);
        chmod(companion, mode);
    }
    return chmod(path, mode) == 0;
}

/* Before format 3 a database got the usual mode, whatever it was made from; and `remove` left its rows in the
 * file. */
static void finish_making_private(struct database *database, mode_t old_mode, bool is_private)
{
    AUTO_TEXT path = {0};
    text_add_shell_word(&path, database->path);
    if (!is_private)
        monitor_tell(database->monitor, WARNING("database_readable", NAMED("path", database->path)),
                     "%s: other users can read it. Its owner can stop that with `chmod 600 %s`.",
                     database->path, text_string(&path));
    else if (old_mode & (S_IRWXG | S_IRWXO))
        monitor_tell(
            database->monitor, WARNING("database_made_private", NAMED("path", database->path)),
            "%s is now private to its owner. If a dashboard or a colleague reads it, run `chmod %o %s`.",
            database->path, (unsigned)old_mode, text_string(&path));
    int64_t free_pages = 0;
    error_free(database_integer(database, &free_pages, "PRAGMA freelist_count"));
    if (free_pages)
        database_scrub(database);
}

static struct error *upgrade_in_place(struct database *database)
{
    enum { FIRST_PRIVATE_FORMAT = 3 };
    int version;
    struct stat status;
    /* Root could write it all the same, but it was protected so that it stays as it is. */
    if (stat(database->path, &status) != 0 || !(status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)))
        return database_is_read_only(database);
    TRY(database_run(database, "BEGIN IMMEDIATE"));
    TRY(format_read_version(database, &version));
    if (version == FORMAT_VERSION) /* another command was first */
        return database_run(database, "COMMIT");

    /* The journal takes the file's mode, so that changes first. */
    mode_t mode = status.st_mode & ACCESSPERMS;
    bool was_open = version < FIRST_PRIVATE_FORMAT && mode & (S_IRWXG | S_IRWXO);
    bool is_private = !was_open || set_mode(database->path, mode & S_IRWXU);
    /* This fails now, rather than after the work, if the file or its folder is read-only. */
    struct error *error = database_runf(database, "PRAGMA user_version = %d", FORMAT_VERSION);
    if (!error) {
        monitor_tell(database->monitor,
                     NOTE("migrating", COUNTED("old_format", version), COUNTED("new_format", FORMAT_VERSION)),
                     "%s: upgrading from format version %d to %d", database->path, version, FORMAT_VERSION);
        error = climb(database, version);
    }
    if (error && was_open)
        set_mode(database->path, mode);
    if (!error && version < FIRST_PRIVATE_FORMAT)
        finish_making_private(database, mode, is_private);
    return error;
}

struct error *migrate(struct database *database)
{
    int version;
    TRY(format_read_version(database, &version));
    struct error *error = version == FORMAT_VERSION ? NULL : upgrade_in_place(database);
    if (error)
        database_roll_back(database);
    return error;
}

struct error *migrate_for_reading(struct database *database)
{
    struct error *error = migrate(database);
    if (!error || error->kind != ERROR_FAILED || !(database->lacks_space || database->lacks_permission))
        return error;
    error_free(error);
    int version;
    TRY(format_read_version(database, &version));
    monitor_tell(
        database->monitor, NOTE("migrating_copy", COUNTED("old_format", version)),
        "%s cannot be written, so it stays at format version %d, and each command upgrades a temporary copy.",
        database->path, version);
    database->only_reads = true;
    TRY(database_switch_to_copy(database));
    TRY(database_run(database, "BEGIN"));
    TRY(format_read_version(database, &version));
    return version < FORMAT_VERSION ? climb(database, version) : database_run(database, "COMMIT");
}
