#include "store/format.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "decode/records.h"
#include "store/migrations/migration.h"
#include "store/schema.h"
#include "store/sql/view_sql.h"
#include "store/transaction.h"

enum { SQLITE_HEADER_SIZE = 100, APPLICATION_ID_OFFSET = 68 };
/* Those that every sample has. */
enum { FIRST_SAMPLE_COLUMNS = 5 };

int store_format_version(void)
{
    return FORMAT_VERSION;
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

/*
 * Closing any descriptor of a file drops all locks that the process has on it, those of other connections
 * too. SQLite guards against that for its own descriptors, so the header is read through one of them.
 */
static struct error *check_header(struct database *database, uint64_t size)
{
    const char *path = database->path;
    uint8_t header[SQLITE_HEADER_SIZE] = {0};
    sqlite3_file *file = NULL;
    sqlite3_file_control(database->sqlite, "main", SQLITE_FCNTL_FILE_POINTER, &file);
    if (!file || !file->pMethods ||
        file->pMethods->xRead(file, header, (int)MIN(size, sizeof header), 0) != SQLITE_OK)
        return failure("%s: cannot read the database: %s. Check the file and its folder", path,
                       strerror(errno));
    struct cursor id = cursor_over(header + APPLICATION_ID_OFFSET, 4, true);
    bool has_our_id = cursor_u32(&id) == FORMAT_APPLICATION_ID;
    if (is_recording_magic(header))
        return not_ours(path, "a recording, which `perfdb import` reads");
    if (memcmp(header, "SQLite format 3", 16) != 0)
        return has_our_id ? database_damaged(database, "its header is overwritten")
                          : not_ours(path, "not an SQLite file, or one whose start is lost");
    if (size < SQLITE_HEADER_SIZE)
        return database_damaged(database, "it ends inside its header");
    return has_our_id ? NULL : not_ours(path, "another program's SQLite file");
}

struct error *format_connect(const char *path, const struct monitor *monitor, struct database **database)
{
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        return errno == ENOENT ? missing(path)
                               : failure("%s: cannot read the database: %s. Check the file and its folder",
                                         path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return not_ours(path, S_ISDIR(status.st_mode) ? "a folder" : "no regular file");
    if (!status.st_size)
        return failure("%s: not a perfdb database: it is empty. `perfdb import FILE` fills it", path);
    TRY(database_connect(path, path, monitor, database));
    return check_header(*database, (uint64_t)status.st_size);
}

struct error *format_read_version(struct database *database, int *version)
{
    int64_t stored;
    TRY(database_integer(database, &stored, "PRAGMA user_version"));
    *version = (int)stored;
    if (stored > FORMAT_VERSION)
        return failure("%s: the database has format version %d, and this perfdb knows only up to %d. "
                       "Use a newer perfdb",
                       database->path, *version, FORMAT_VERSION);
    return stored < 1 ? database_damaged(database, "it has no format version") : NULL;
}

/*
 * A NULL takes a byte in its row, and most samples have no memory access or IBS register. Rows that were
 * written before a column was added do not hold it at all, so the writer adds the later columns only as it
 * needs them.
 */
struct error *format_create(struct database *database)
{
    for (enum table table = 0; table < TABLE_COUNT; table++)
        TRY(schema_create_table(database, stored_table(table),
                                table == TABLE_SAMPLES ? FIRST_SAMPLE_COLUMNS
                                                       : stored_table(table)->column_count));
    return NULL;
}

struct error *format_complete(struct database *database)
{
    TRY(schema_widen_table(database, stored_table(TABLE_SAMPLES), stored_table(TABLE_SAMPLES)->column_count));
    AUTO_TEXT views = {0};
    add_view_sql(&views);
    return database_runf(database, "PRAGMA application_id = %d; PRAGMA user_version = %d; %s",
                         FORMAT_APPLICATION_ID, FORMAT_VERSION, text_string(&views));
}

struct error *database_open(const char *path, const struct monitor *monitor, struct database **database)
{
    TRY(transaction_await_creation(path, monitor));
    TRY(format_connect(path, monitor, database));
    struct database *opened = *database;
    TRY(migrate_for_reading(opened));

    int version;
    TRY(database_run(opened, "BEGIN"));
    TRY(format_read_version(opened, &version)); /* from here on, no other command changes what we see */
    opened->only_reads = true;
    return database_run(opened, "PRAGMA query_only = ON; SELECT 1 FROM _recordings LIMIT 1");
}
