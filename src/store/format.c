#include "store/format.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "decode/records.h"

/* Compiled in from schemas/. */
extern const char schema_tables[];
extern const char schema_views[];

enum { SQLITE_HEADER_SIZE = 100, APPLICATION_ID_OFFSET = 68 };

struct format format_current(void)
{
    static const char *const migrations[] = {NULL};
    return (struct format){(int)LENGTH(migrations), schema_tables, schema_views, migrations};
}

struct error *format_damaged(const char *path, const char *cause)
{
    return failure("%s: the database is damaged (%s). Restore it from a copy, or salvage its rows with "
                   "`sqlite3 FILE .recover`; to go on meanwhile, name a new database with --db",
                   path, cause);
}

static struct error *not_ours(const char *path, const char *what)
{
    return failure("%s: not a perfdb database: it is %s. It was left as it is; name another file with --db",
                   path, what);
}

static struct error *missing(const char *path)
{
    struct stat link;
    if (lstat(path, &link) == 0)
        return failure("%s: it is a link to a file that is not there. Remove it, or name that file with --db",
                       path);
    return failure("%s: no such database. Make one with `perfdb import FILE`, or name another with --db",
                   path);
}

struct error *format_check_file(const char *path)
{
    AUTO_CLOSE int file = open_regular_file(path);
    if (file < 0 && errno == ENOENT)
        return missing(path);
    if (file < 0 && (errno == EISDIR || errno == EINVAL))
        return not_ours(path, errno == EISDIR ? "a folder" : "no regular file");
    uint8_t header[SQLITE_HEADER_SIZE] = {0};
    ssize_t size = file < 0 ? -1 : read(file, header, sizeof header);
    if (size < 0)
        return failure("%s: cannot read the database: %s. Check the file and its folder", path,
                       strerror(errno));
    struct cursor id = cursor_over(header + APPLICATION_ID_OFFSET, 4, true);
    bool has_our_id = cursor_u32(&id) == FORMAT_APPLICATION_ID;
    if (is_recording_magic(header))
        return not_ours(path, "a recording, which `perfdb import` reads");
    if (!size)
        return failure("%s: not a perfdb database: it is empty. `perfdb import FILE` fills it", path);
    if (memcmp(header, "SQLite format 3", 16) != 0)
        return has_our_id ? format_damaged(path, "its header is overwritten")
                          : not_ours(path, "not an SQLite file, or one whose start is lost");
    if (size < SQLITE_HEADER_SIZE)
        return format_damaged(path, "it ends inside its header");
    return has_our_id ? NULL : not_ours(path, "another program's SQLite file");
}

struct error *format_create(struct database *database, struct format format)
{
    return database_runf(database, "PRAGMA application_id = %d; PRAGMA user_version = %d; %s %s",
                         FORMAT_APPLICATION_ID, format.version, format.tables, format.views);
}

/*
 * SQLite refuses to alter a table while any view is broken, so a user's own views go too, and `restore` gets
 * the SQL that brings them back. Ours are the ones that the current format defines, and the private ones.
 */
static struct error *drop_views(struct database *database, struct format format, struct text *restore)
{
    AUTO_TEXT sql = {0};
    struct select parts = select_rows(
        database,
        "SELECT iif(type = 'view', printf('DROP VIEW \"%%w\";', name), ''), "
        "iif(tbl_name GLOB '_*' OR instr(%Q, 'CREATE VIEW ' || tbl_name || ' AS'), '', sql || char(10) || "
        "';') "
        "FROM sqlite_schema WHERE tbl_name IN (SELECT name FROM sqlite_schema WHERE type = 'view') "
        "ORDER BY type = 'trigger'",
        format.views);
    while (select_next(&parts)) {
        text_add(&sql, select_text(&parts, 0));
        text_add(restore, select_text(&parts, 1));
    }
    TRY(select_end(&parts));
    return database_run(database, text_string(&sql));
}

static struct error *read_version(struct database *database, struct format format, int64_t *version)
{
    TRY(database_integer(database, version, "PRAGMA user_version"));
    if (*version > format.version)
        return failure("%s: the database has format version %lld, and this perfdb knows only up to %d. "
                       "Use a newer perfdb",
                       database->path, (long long)*version, format.version);
    return *version < 1 ? format_damaged(database->path, "it has no format version") : NULL;
}

static struct error *migrate(struct database *database, struct format format)
{
    int64_t version;
    AUTO_TEXT own_views = {0};
    TRY(database_run(database, "BEGIN IMMEDIATE"));
    TRY(read_version(database, format, &version)); /* another command may have been first */
    TRY(drop_views(database, format, &own_views));
    for (; version < format.version; version++)
        TRY(database_run(database, format.migrations[version - 1]));
    return database_runf(database, "%s; %s PRAGMA user_version = %d; COMMIT", format.views,
                         text_string(&own_views), format.version);
}

struct error *format_upgrade(struct database *database, struct format format)
{
    int64_t version;
    TRY(read_version(database, format, &version));
    if (version == format.version)
        return NULL;
    monitor_notice(database->monitor, "%s: upgrading from format version %d to %d", database->path,
                   (int)version, format.version);
    struct error *error = migrate(database, format);
    if (error)
        sqlite3_exec(database->sqlite, "ROLLBACK", NULL, NULL, NULL);
    return error;
}
