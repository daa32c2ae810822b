/* An open perfdb database, and statements on it. One thread uses a connection at a time. */
#pragma once

#include <sqlite3.h>

#include "base/memory.h"
#include "base/monitor.h"

struct database {
    sqlite3 *sqlite;
    char *path; /* as the user named it */
    const struct monitor *monitor;
    bool told_of_wait;
};

/*
 * Opens an existing database and starts a read transaction, so that all statements see one state.
 * It first recovers from a killed import and migrates an older format. `monitor` outlives the database.
 */
MUST_USE struct error *database_open(const char *path, const struct monitor *monitor,
                                     struct database **database);
/* Connects to `file` with no check of its content. Errors name `path`. */
MUST_USE struct error *database_connect(const char *file, const char *path, const struct monitor *monitor,
                                        struct database **database);
/* Rolls back what is not committed. NULL is allowed. */
void database_close(struct database *database);

/* The connection's last failure, with the file's name and what to do. */
MUST_USE struct error *database_error(const struct database *database);
MUST_USE struct error *database_run(struct database *database, const char *sql);
/* The formats here are sqlite3_mprintf()'s: %lld, and %Q for quoted text. */
MUST_USE struct error *database_runf(struct database *database, const char *format, ...);
/* The first column of the first row; 0 if there is none. */
MUST_USE struct error *database_integer(struct database *database, int64_t *value, const char *format, ...);

/*
 * A query whose failure is kept until the end, so that a loop needs one check:
 *
 *     struct select rows = select_rows(database, "SELECT ...");
 *     while (select_next(&rows))
 *         use(select_integer(&rows, 0));
 *     return select_end(&rows);
 */
struct select {
    struct database *database;
    sqlite3_stmt *statement;
    struct error *error;
};

struct select select_rows(struct database *database, const char *format, ...);
bool select_next(struct select *rows);
MUST_USE struct error *select_end(struct select *rows);

static inline int64_t select_integer(const struct select *rows, int column)
{
    return sqlite3_column_int64(rows->statement, column);
}

/* An id, counted from its recording's base. */
static inline uint32_t select_id(const struct select *rows, int column)
{
    return (uint32_t)select_integer(rows, column);
}

static inline bool select_is_null(const struct select *rows, int column)
{
    return sqlite3_column_type(rows->statement, column) == SQLITE_NULL;
}

/* NULL for NULL. Valid until the next row. */
const char *select_text(const struct select *rows, int column);

/* A recording's rows have ids above its base; see schemas/tables.sql. */
static inline long long recording_base(int64_t recording_id)
{
    uint64_t base = ((uint64_t)recording_id - 1) << 32;
    return (long long)base;
}

/* For a format: `WHERE id " IN_RECORDING, ID_RANGE(base)`. */
#define IN_RECORDING "BETWEEN %lld AND %lld"
#define ID_RANGE(base) (long long)(base), (long long)(base) + UINT32_MAX
