#include "store/database.h"

#include <errno.h>
#include <string.h>

#include "base/text.h"
#include "store/format.h"
#include "store/locks.h"
#include "store/transaction.h"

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
        monitor_notice(database->monitor, "%s is in use by another command; waiting for it", database->path);
        database->told_of_wait = true;
    }
    sqlite3_sleep(WAIT_STEP_MS);
    return !is_cancelled(database);
}

struct error *database_connect(const char *file, const char *path, const struct monitor *monitor,
                               struct database **database)
{
    use_descriptor_locks();
    struct database *opened = xcalloc(1, sizeof *opened);
    *opened = (struct database){.path = xstrdup(path), .monitor = monitor};
    /* A leading "./" keeps SQLite from reading ":memory:" or "file:" into a file's name. */
    AUTO_FREE char *plain = xformat("%s%s", file[0] == '/' ? "" : "./", file);
    /* Even a reader asks to write, since that is what rolls back a killed import. */
    if (sqlite3_open_v2(plain, &opened->sqlite, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) !=
        SQLITE_OK) {
        struct error *error = database_error(opened);
        database_close(opened);
        return error;
    }
    sqlite3_busy_handler(opened->sqlite, wait_for_lock, opened);
    sqlite3_progress_handler(opened->sqlite, INSTRUCTIONS_BETWEEN_CHECKS, is_cancelled, opened);
    sqlite3_db_config(opened->sqlite, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(opened->sqlite, SQLITE_DBCONFIG_DQS_DDL, 0, NULL);
    *database = opened;
    return NULL;
}

static struct error *start_reading(struct database *database)
{
    TRY(format_upgrade(database, format_current()));
    return database_run(database, "PRAGMA query_only = ON; BEGIN; SELECT 1 FROM _recordings LIMIT 1");
}

struct error *database_open(const char *path, const struct monitor *monitor, struct database **database)
{
    TRY(transaction_await_creation(path, monitor));
    TRY(format_check_file(path));
    TRY(database_connect(path, path, monitor, database));
    struct error *error = start_reading(*database);
    if (error) {
        database_close(*database);
        *database = NULL;
    }
    return error;
}

void database_close(struct database *database)
{
    if (!database)
        return;
    sqlite3_close_v2(database->sqlite);
    free(database->path);
    free(database);
}

static struct error *write_failure(const struct database *database, const char *cause)
{
    return failure("%s: %s. Nothing stored was lost; free some space or check the disk, and try again",
                   database->path, cause);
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

struct error *database_error(const struct database *database)
{
    const char *path = database->path;
    const char *message = sqlite3_errmsg(database->sqlite);
    int cause = sqlite3_system_errno(database->sqlite);
    TRY(monitor_check(database->monitor));
    int code = sqlite3_extended_errcode(database->sqlite);
    if (code == SQLITE_READONLY_ROLLBACK || (code == SQLITE_IOERR_DELETE && cause == EACCES))
        return failure(
            "%s: an import was killed, and undoing it needs write access. Run `perfdb info` as a user "
            "who may write the file and its folder",
            path);
    if (code == SQLITE_READONLY_DBMOVED)
        return failure("%s: the database was moved or deleted while in use. Try again", path);
    switch (primary_cause(database->sqlite)) {
    case SQLITE_NOMEM:
        return failure("%s: out of memory. Nothing stored was lost; free some memory and try again", path);
    case SQLITE_FULL:
        return write_failure(database, "the disk is full");
    case SQLITE_IOERR:
        return write_failure(database, cause ? strerror(cause) : message);
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
        return format_damaged(path, message);
    case SQLITE_READONLY:
    case SQLITE_PERM:
        return failure(
            "%s: the database or its folder is read-only. Make both writable, or name a copy with --db",
            path);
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

static struct select prepare(struct database *database, const char *format, va_list arguments)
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
    struct select rows = prepare(database, format, arguments);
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
    if (select_is_null(rows, column))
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
    struct select rows = prepare(database, format, arguments);
    va_end(arguments);
    *value = select_next(&rows) ? select_integer(&rows, 0) : 0;
    return select_end(&rows);
}
