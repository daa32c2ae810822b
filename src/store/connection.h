/* Statements on a database, and its failures in a user's words. For this folder only. */
#pragma once

#include <sqlite3.h>

#include "base/memory.h"
#include "store/database.h"

struct database {
    sqlite3 *sqlite;
    char *path;
    const struct monitor *monitor;
    bool told_of_wait;
    struct sql_state *user_sql;         /* see sql/guard.h; NULL until a user's SQL has come */
    bool only_reads;                    /* so whatever it fails to write is a temporary file */
    bool lacks_space, lacks_permission; /* the cause of the latest failure */
};

/* Connects to `file` with no check of its content. Errors name `path`. Close it whatever the result. */
MUST_USE struct error *database_connect(const char *file, const char *path, const struct monitor *monitor,
                                        struct database **database);
/* From here on the connection is to a temporary copy, which no other user can read and which goes with it. */
MUST_USE struct error *database_switch_to_copy(struct database *database);
/* Writes the file anew, without what deleted rows left in it. No transaction may be open. A failure is only
 * warned of. */
void database_scrub(struct database *database);

/* From now on SQLite waits for locks and stops as the monitor says. */
void database_watch_monitor(struct database *database);
MUST_USE struct error *database_is_read_only(struct database *database);
/* The connection's last failure, with the file's name and what to do. */
MUST_USE struct error *database_error(struct database *database);
MUST_USE struct error *database_run(struct database *database, const char *sql);
/* The formats here are sqlite3_mprintf()'s: %lld, and %Q for quoted text. */
MUST_USE struct error *database_runf(struct database *database, const char *format, ...);
/* The first column of the first row; 0 if there is none. */
MUST_USE struct error *database_integer(struct database *database, int64_t *value, const char *format, ...);
/* Undoes the open transaction, if there is one, without waiting or being interrupted. */
void database_roll_back(struct database *database);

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
struct select select_rows_with(struct database *database, const char *format, va_list arguments);
bool select_next(struct select *rows);
MUST_USE struct error *select_end(struct select *rows);

static inline int64_t select_integer(const struct select *rows, int column)
{
    return sqlite3_column_int64(rows->statement, column);
}

/* NULL for NULL. Valid until the next row. */
const char *select_text(const struct select *rows, int column);
