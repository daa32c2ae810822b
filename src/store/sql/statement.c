#include "store/sql/statement.h"

#include "store/sql/rewriting.h"

/* In steps of SQLite's machine, of which a millisecond has some 50,000. */
enum { FIRST_STEPS = 100000, MOST_STEPS = 2000000, STEPS_BETWEEN_CHECKS = 1000 };
enum { MOST_HELD_BYTES = 32 << 20, BYTES_OF_A_VALUE = 80 };

static int prepare(struct statement *statement, const char *sql, const char **rest)
{
    struct database *database = statement->rows.database;
    database->user_sql->intent = &statement->intent;
    int status = sqlite3_prepare_v2(database->sqlite, sql, -1, &statement->rows.statement, rest);
    database->user_sql->intent = NULL;
    return status;
}

int statement_prepare(struct statement *statement, struct database *database, const char *sql,
                      const char **rest)
{
    statement->rows.database = statement->serving.database = database;
    int status = prepare(statement, sql, rest);
    for (int i = 0; i < sqlite3_column_count(statement->rows.statement); i++)
        vec_push(&statement->names,
                 xstrdup(allocated((void *)sqlite3_column_name(statement->rows.statement, i))));
    return status;
}

static void finalize(struct statement *statement)
{
    sqlite3_finalize(statement->rows.statement);
    statement->rows.statement = NULL;
    serving_forget_plans(&statement->serving);
}

/* A function that gives a table may prepare SQL as it runs, so the guard stays up. */
static int step(struct statement *statement)
{
    struct sql_state *state = statement->rows.database->user_sql;
    state->intent = &statement->intent;
    int status = sqlite3_step(statement->rows.statement);
    state->intent = NULL;
    return status;
}

static int is_out_of_steps(void *context)
{
    struct statement *statement = context;
    const struct monitor *monitor = statement->rows.database->monitor;
    statement->steps_left -= MIN(statement->steps_left, STEPS_BETWEEN_CHECKS);
    return !statement->steps_left || (monitor->cancelled && monitor->cancelled(monitor->context));
}

/* Returns its bytes. */
static size_t hold_row(struct statement *statement)
{
    size_t bytes = 0;
    vec_reserve(&statement->held, statement->held.count + statement->names.count);
    for (int i = 0; i < (int)statement->names.count; i++) {
        sqlite3_value *value =
            allocated(sqlite3_value_dup(sqlite3_column_value(statement->rows.statement, i)));
        int type = sqlite3_value_type(value);
        vec_push(&statement->held, value);
        bytes += BYTES_OF_A_VALUE +
                 (type == SQLITE_TEXT || type == SQLITE_BLOB ? (size_t)sqlite3_value_bytes(value) : 0);
    }
    return bytes;
}

static void drop_held(struct statement *statement)
{
    vec_each (value, &statement->held)
        sqlite3_value_free(*value);
    vec_free(&statement->held);
}

/* Holds all rows, or else none. Returns SQLite's status. */
static int hold_rows(struct statement *statement, struct reading reading)
{
    size_t granted = statement->steps_left = FIRST_STEPS;
    int status;
    for (size_t rows = 1, bytes = 0; (status = step(statement)) == SQLITE_ROW; rows++) {
        bytes += hold_row(statement);
        if (rows == reading.limit || bytes > MOST_HELD_BYTES) {
            status = rows == reading.limit ? SQLITE_DONE : SQLITE_INTERRUPT;
            break;
        }
        size_t more = MIN(reading.steps_per_row, MOST_STEPS - granted);
        statement->steps_left += more;
        granted += more;
    }
    sqlite3_reset(statement->rows.statement);
    statement->is_held = status == SQLITE_DONE;
    if (!statement->is_held)
        drop_held(statement);
    return status;
}

/* Returns whether the stored views will do. A statement that fails there runs again, to fail in the open. */
static bool try_stored(struct statement *statement, struct reading reading)
{
    struct database *database = statement->rows.database;
    sqlite3_progress_handler(database->sqlite, STEPS_BETWEEN_CHECKS, is_out_of_steps, statement);
    int status = hold_rows(statement, reading);
    database_watch_monitor(database);
    return status != SQLITE_INTERRUPT;
}

/* Leaves the reworded statement prepared, if there is one. */
static struct error *prepare_reworded(struct statement *statement, const char *sql, bool counts_repeats)
{
    AUTO_FREE char *reworded = NULL;
    TRY(reword_query(&statement->serving, sql, counts_repeats, &reworded));
    if (reworded && is_sound_rewording(&statement->serving, reworded))
        prepare(statement, reworded, NULL);
    return NULL;
}

static struct error *start_query(struct statement *statement, const char *sql, struct reading reading)
{
    TRY(prepare_reworded(statement, sql, true));
    if (statement->rows.statement && hold_rows(statement, reading) == SQLITE_DONE)
        return NULL;
    finalize(statement);
    TRY(monitor_check(statement->rows.database->monitor));
    return prepare_reworded(statement, sql, false);
}

/* What follows EXPLAIN is what gets planned. */
static const char *without_explain(const char *sql, int kind)
{
    const char *word = !kind ? NULL : strcasestr(sql, kind == 1 ? "explain" : "plan");
    return word ? word + strlen(kind == 1 ? "explain" : "plan") : sql;
}

struct error *statement_start(struct statement *statement, struct reading reading)
{
    struct database *database = statement->rows.database;
    int explains = sqlite3_stmt_isexplain(statement->rows.statement);
    bool is_query = sqlite3_stmt_readonly(statement->rows.statement) && !explains;
    if (!is_servable(database, &statement->intent) || (is_query && try_stored(statement, reading)))
        return NULL;
    int64_t samples = BATCH_ROWS;
    TRY(is_query ? monitor_check(database->monitor)
                 : database_integer(database, &samples, "SELECT total(samples) FROM _recordings"));
    if (samples < BATCH_ROWS)
        return NULL;
    AUTO_FREE char *sql = xstrdup(sqlite3_sql(statement->rows.statement));
    finalize(statement);
    statement->serving.server = reading.server;
    TRY(serving_begin(&statement->serving, without_explain(sql, explains), &statement->intent));
    TRY(is_query ? start_query(statement, sql, reading) : NULL);
    return statement->rows.statement || prepare(statement, sql, NULL) == SQLITE_OK ? NULL
                                                                                   : database_error(database);
}

bool statement_next(struct statement *statement)
{
    if (statement->is_held) {
        statement->next_held += statement->names.count;
        return statement->next_held <= statement->held.count;
    }
    int status = statement->rows.error ? SQLITE_DONE : step(statement);
    if (status != SQLITE_ROW && status != SQLITE_DONE) {
        statement->rows.error = statement->serving.error ?: database_error(statement->rows.database);
        statement->serving.error = NULL;
    }
    return status == SQLITE_ROW;
}

sqlite3_value *statement_value(const struct statement *statement, size_t column)
{
    return statement->is_held ? statement->held.items[statement->next_held - statement->names.count + column]
                              : sqlite3_column_value(statement->rows.statement, (int)column);
}

struct error *statement_end(struct statement *statement)
{
    struct error *error = statement->rows.error;
    statement->rows.error = NULL;
    finalize(statement);
    return error_first(error, serving_end(&statement->serving));
}

void statement_free(struct statement *statement)
{
    error_free(select_end(&statement->rows));
    serving_free(&statement->serving);
    drop_held(statement);
    vec_each (name, &statement->names)
        free(*name);
    vec_free(&statement->names);
    if (statement->rows.database)
        statement->rows.database->user_sql->intent = NULL;
    *statement = (struct statement){0};
}
