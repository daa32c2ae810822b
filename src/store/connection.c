#include "store/connection.h"

#include <errno.h>
#include <string.h>

#include "base/file.h"

enum { WAIT_STEP_MS = 20, STEPS_BEFORE_NOTICE = 10, INSTRUCTIONS_BETWEEN_CHECKS = 200000 };

static int is_cancelled(void *context)
{
    const struct monitor *monitor = ((const struct database *)context)->monitor;
    return monitor->cancelled && monitor->cancelled(monitor->context);
}

static int wait_for_lock(void *context, int attempts)
{
    struct database *database = context;
    if (attempts >= STEPS_BEFORE_NOTICE && !database->told_of_wait) {
        monitor_tell(database->monitor, NOTE("waiting"), "%s is in use by another command; waiting for it",
                     database->path);
        database->told_of_wait = true;
    }
    sqlite3_sleep(WAIT_STEP_MS);
    return !is_cancelled(database);
}

void database_watch_monitor(struct database *database)
{
    sqlite3_busy_handler(database->sqlite, wait_for_lock, database);
    sqlite3_progress_handler(database->sqlite, INSTRUCTIONS_BETWEEN_CHECKS, is_cancelled, database);
}

static struct error *open_sqlite(struct database *database, const char *file)
{
    /* Even a reader asks to write, since that is what rolls back a killed import. */
    if (sqlite3_open_v2(file, &database->sqlite, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) !=
        SQLITE_OK)
        return database_error(database);
    database_watch_monitor(database);
    sqlite3_db_config(database->sqlite, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(database->sqlite, SQLITE_DBCONFIG_DQS_DDL, 0, NULL);
    /* Debian's build turns these on, and by either of them SQL could run code of its choice. */
    sqlite3_db_config(database->sqlite, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, NULL);
    sqlite3_db_config(database->sqlite, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, NULL);
    return NULL;
}

struct error *database_connect(const char *file, const char *path, const struct monitor *monitor,
                               struct database **database)
{
    *database = xcalloc(1, sizeof **database);
    **database = (struct database){.path = xstrdup(path), .monitor = monitor};
    /* A leading "./" keeps SQLite from reading ":memory:" or "file:" into a file's name. */
    AUTO_FREE char *plain = xformat("%s%s", file[0] == '/' ? "" : "./", file);
    return open_sqlite(*database, plain);
}

static void close_sqlite(sqlite3 **sqlite)
{
    sqlite3_close_v2(*sqlite);
}

/* SQLite keeps a database without a name in its cache, and spills it into TMPDIR. */
struct error *database_switch_to_copy(struct database *database)
{
    enum { PAGES_BETWEEN_CHECKS = 1024, CACHE_KIB = 32 << 10 };
    TRY(database_run(database, "BEGIN; PRAGMA user_version")); /* so that it is one state that is copied */
    CLEANUP(close_sqlite) sqlite3 *original = database->sqlite;
    TRY(open_sqlite(database, ""));
    TRY(database_runf(database, "PRAGMA journal_mode = OFF; PRAGMA cache_size = -%d", CACHE_KIB));
    sqlite3_backup *backup = sqlite3_backup_init(database->sqlite, "main", original, "main");
    int status = backup ? SQLITE_OK : SQLITE_ERROR;
    while (status == SQLITE_OK && !is_cancelled(database))
        status = sqlite3_backup_step(backup, PAGES_BETWEEN_CHECKS);
    sqlite3_backup_finish(backup);
    return status == SQLITE_DONE ? NULL : database_error(database);
}

/* Even with `secure_delete`, SQLite leaves copies of rows that it moved between pages. */
void database_scrub(struct database *database)
{
    int64_t is_busy = 0;
    struct error *error = database_run(database, "PRAGMA temp_store = FILE; VACUUM");
    sqlite3_busy_handler(database->sqlite, NULL, NULL); /* in WAL mode a change waits for no reader */
    error = error ? error : database_integer(database, &is_busy, "PRAGMA wal_checkpoint(TRUNCATE)");
    if (error)
        database_roll_back(database);
    database_watch_monitor(database);
    if (error || is_busy)
        monitor_tell(database->monitor, WARNING("traces_left"),
                     "%s may still hold traces of what was removed (%s). `sqlite3 FILE VACUUM` clears them.",
                     database->path, error ? error->message : "another command is reading it");
    error_free(error);
}

/* A thread that ran out of memory may have left statements, which would keep the file locked. */
void database_close(struct database **database)
{
    struct database *closing = *database;
    if (!closing)
        return;
    for (sqlite3_stmt *left; closing->sqlite && (left = sqlite3_next_stmt(closing->sqlite, NULL));)
        sqlite3_finalize(left);
    sqlite3_close_v2(closing->sqlite);
    free(closing->user_sql);
    free(closing->path);
    free(closing);
    *database = NULL;
}

/*
 * After a failed write SQLite leaves its journal for the next reader to play back. That reader should be us:
 * a dashboard may lack the right to write, and a full disk gets its space back.
 */
void database_roll_back(struct database *database)
{
    if (!database->sqlite) /* there was no memory to connect */
        return;
    sqlite3_busy_handler(database->sqlite, NULL, NULL);
    sqlite3_progress_handler(database->sqlite, 0, NULL, NULL);
    sqlite3_exec(database->sqlite, "ROLLBACK", NULL, NULL, NULL);
    sqlite3_exec(database->sqlite, "PRAGMA user_version", NULL, NULL, NULL);
    database_watch_monitor(database);
}

const char *database_path(const struct database *database)
{
    return database->path;
}

void add_database_option(struct text *command, const struct database *database)
{
    if (strcmp(database->path, DEFAULT_DATABASE) == 0)
        return;
    text_add(command, " -d ");
    text_add_shell_word(command, database->path);
}

const struct monitor *database_monitor(const struct database *database)
{
    return database->monitor;
}

struct error *database_damaged(const struct database *database, const char *cause)
{
    return failure("%s: the database is damaged (%s). Restore it from a copy, or salvage its rows with "
                   "`sqlite3 FILE .recover`; to go on meanwhile, name a new database with --db",
                   database->path, cause);
}

void store_configure(void)
{
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

const char *store_sqlite_version(void)
{
    return sqlite3_libversion();
}

static struct error *write_failure(const struct database *database, const char *cause)
{
    return failure("%s: %s. Nothing stored was lost; free some space or check the disk, and try again",
                   database->path, cause);
}

static struct error *temporary_failure(const struct database *database, const char *cause)
{
    char *file = NULL;
    sqlite3_file_control(database->sqlite, "main", SQLITE_FCNTL_TEMPFILENAME, &file);
    AUTO_FREE char *folder = file && *file ? folder_of(file) : xstrdup("the folder for temporary files");
    sqlite3_free(file);
    return failure(
        "%s: cannot write a temporary file: %s. Free some space there, or set TMPDIR to a folder with room",
        folder, cause);
}

/* SQLite's own code, but for the cases that it files under another heading than a user would. */
static int primary_cause(sqlite3 *sqlite)
{
    const char *message = sqlite3_errmsg(sqlite);
    if (sqlite3_extended_errcode(sqlite) == SQLITE_IOERR_NOMEM)
        return SQLITE_NOMEM;
    if (sqlite3_errcode(sqlite) == SQLITE_ERROR &&
        (starts_with(message, "no such table: _") || starts_with(message, "no such table: main._") ||
         same_text(message, "unsupported file format")))
        return SQLITE_CORRUPT;
    return sqlite3_errcode(sqlite);
}

struct error *database_is_read_only(struct database *database)
{
    database->lacks_permission = true;
    return failure(
        "%s: the database or its folder is read-only. Make both writable, or name a copy with --db",
        database->path);
}

struct error *database_error(struct database *database)
{
    const char *path = database->path;
    const char *message = sqlite3_errmsg(database->sqlite);
    int cause = sqlite3_system_errno(database->sqlite);
    TRY(monitor_check(database->monitor));
    int code = sqlite3_extended_errcode(database->sqlite);
    int kind = primary_cause(database->sqlite);
    database->lacks_space =
        kind == SQLITE_FULL || code == SQLITE_IOERR_WRITE || (kind == SQLITE_CANTOPEN && cause == ENOSPC);
    database->lacks_permission = kind == SQLITE_READONLY || kind == SQLITE_PERM || kind == SQLITE_CANTOPEN;
    if (database->only_reads && (database->lacks_space || kind == SQLITE_CANTOPEN))
        return temporary_failure(database,
                                 kind == SQLITE_FULL ? "the disk is full" : strerror(cause ? cause : EIO));
    if (code == SQLITE_READONLY_ROLLBACK || (code == SQLITE_IOERR_DELETE && cause == EACCES))
        return failure(
            "%s: an import was killed, and undoing it needs write access. Run `perfdb info` as a user "
            "who may write the file and its folder",
            path);
    if (code == SQLITE_READONLY_DBMOVED)
        return failure("%s: the database was moved or deleted while in use. Try again", path);
    switch (kind) {
    case SQLITE_NOMEM:
        return error_new(ERROR_NO_MEMORY,
                         "%s: out of memory. Nothing stored was lost; free some memory and try again", path);
    case SQLITE_FULL:
        return write_failure(database, "the disk is full");
    case SQLITE_IOERR:
        return write_failure(database, cause ? strerror(cause) : message);
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
        return database_damaged(database, message);
    case SQLITE_READONLY:
    case SQLITE_PERM:
        return database_is_read_only(database);
    case SQLITE_CANTOPEN:
        return failure("%s: cannot open the database or its journal: %s. Check the file and its folder", path,
                       strerror(cause ? cause : EACCES));
    default:
        return failure("%s: %s", path, message);
    }
}

struct error *database_run(struct database *database, const char *sql)
{
    return sqlite3_exec(database->sqlite, sql, NULL, NULL, NULL) == SQLITE_OK ? NULL
                                                                              : database_error(database);
}

struct error *database_runf(struct database *database, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *sql = allocated(sqlite3_vmprintf(format, arguments));
    va_end(arguments);
    struct error *error = database_run(database, sql);
    sqlite3_free(sql);
    return error;
}

struct select select_rows_with(struct database *database, const char *format, va_list arguments)
{
    struct select rows = {.database = database};
    char *sql = allocated(sqlite3_vmprintf(format, arguments));
    if (sqlite3_prepare_v2(database->sqlite, sql, -1, &rows.statement, NULL) != SQLITE_OK)
        rows.error = database_error(database);
    sqlite3_free(sql);
    return rows;
}

struct select select_rows(struct database *database, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct select rows = select_rows_with(database, format, arguments);
    va_end(arguments);
    return rows;
}

bool select_next(struct select *rows)
{
    if (rows->error)
        return false;
    int status = sqlite3_step(rows->statement);
    if (status != SQLITE_ROW && status != SQLITE_DONE)
        rows->error = database_error(rows->database);
    return status == SQLITE_ROW;
}

const char *select_text(const struct select *rows, int column)
{
    if (sqlite3_column_type(rows->statement, column) == SQLITE_NULL)
        return NULL;
    const char *text = (const char *)sqlite3_column_text(rows->statement, column);
    if (!text && sqlite3_errcode(rows->database->sqlite) == SQLITE_NOMEM)
        out_of_memory();
    return text ? text : "";
}

struct error *select_end(struct select *rows)
{
    sqlite3_finalize(rows->statement);
    return rows->error;
}

struct error *database_integer(struct database *database, int64_t *value, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct select rows = select_rows_with(database, format, arguments);
    va_end(arguments);
    *value = select_next(&rows) ? select_integer(&rows, 0) : 0;
    return select_end(&rows);
}
