#include "store/sql/user_sql.h"

#include "store/sql/pasted_sql.h"
#include "store/sql/sql_functions.h"
#include "store/sql/sql_place.h"

static struct value column_value(sqlite3_stmt *statement, int column)
{
    int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_NULL)
        return null_value();
    if (type == SQLITE_INTEGER)
        return integer_value(sqlite3_column_int64(statement, column));
    if (type == SQLITE_FLOAT)
        return real_value(sqlite3_column_double(statement, column));
    const char *bytes = sqlite3_column_blob(statement, column);
    if (!bytes && sqlite3_errcode(sqlite3_db_handle(statement)) == SQLITE_NOMEM)
        out_of_memory();
    return (struct value){.type = type == SQLITE_TEXT ? VALUE_TEXT : VALUE_BLOB,
                          .text = {bytes ? bytes : "", (size_t)sqlite3_column_bytes(statement, column)}};
}

static struct error *pass_rows(struct select *rows, size_t limit, struct row_sink *sink)
{
    bool has_row = select_next(rows);
    if (rows->error)
        return NULL;
    size_t count = (size_t)sqlite3_column_count(rows->statement);
    AUTO_FREE struct value *values = xcalloc(count, sizeof *values);
    AUTO_FREE struct column *named = xcalloc(count, sizeof *named);
    for (size_t i = 0; i < count; i++) {
        named[i].name = sqlite3_column_name(rows->statement, (int)i);
        if (!named[i].name)
            out_of_memory();
        named[i].style = is_address_column(named[i].name) ? STYLE_ADDRESS : STYLE_PLAIN;
    }
    if (!count)
        return NULL;
    TRY(sink->begin(sink, NULL, named, count));
    struct error *error = NULL;
    for (size_t passed = 1; has_row; has_row = !error && passed++ != limit && select_next(rows)) {
        for (size_t i = 0; i < count; i++)
            values[i] = column_value(rows->statement, (int)i);
        error = sink->row(sink, values);
    }
    return error_first(error, sink->end(sink));
}

static struct error *stream_rows(struct select *rows, size_t limit, struct row_sink *sink)
{
    struct error *error = pass_rows(rows, limit, sink);
    return error_first(select_end(rows), error);
}

struct error *stream_query(struct database *database, const char *sql, struct row_sink *sink)
{
    struct select rows = select_rows(database, "%s", sql);
    return stream_rows(&rows, 0, sink);
}

static bool only_describes(const char *pragma)
{
    static const char *const names[] = {
        "table_info",  "table_xinfo",      "table_list",        "index_list",      "index_info",
        "index_xinfo", "foreign_key_list", "foreign_key_check", "integrity_check", "quick_check"};
    for (size_t i = 0; i < LENGTH(names); i++)
        if (sqlite3_stricmp(pragma, names[i]) == 0)
            return true;
    return false;
}

/* What a statement was seen to do while it was prepared. */
struct intent {
    bool is_inquiry; /* SQLite calls a bare `PRAGMA journal_mode` a write, though it only tells the mode */
    bool changes_temporary, changes_other;
};

static void note_change(struct intent *intent, int action, const char *schema)
{
    if (action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_FUNCTION ||
        action == SQLITE_RECURSIVE)
        return;
    bool is_temporary =
        same_text(schema, "temp") && action != SQLITE_CREATE_TEMP_TRIGGER && action != SQLITE_CREATE_VTABLE;
    *(is_temporary ? &intent->changes_temporary : &intent->changes_other) = true;
}

static int authorize(void *context, int action, const char *name, const char *argument, const char *schema,
                     const char *view)
{
    (void)view;
    struct intent *intent = context;
    /* SQLite asks this when it first meets a function that gives a table, such as json_each. */
    if (action != SQLITE_UPDATE || !same_text(name, "sqlite_master"))
        note_change(intent, action, schema);
    if (action == SQLITE_PRAGMA) {
        intent->is_inquiry = strcasecmp(name, "journal_mode") == 0;
        return !argument || only_describes(name) ? SQLITE_OK : SQLITE_DENY;
    }
    /* ATTACH and VACUUM INTO would create files. Other writes are stopped by their statement's kind. */
    return action == SQLITE_ATTACH ? SQLITE_DENY : SQLITE_OK;
}

static struct error *read_only(void)
{
    return error_new(ERROR_SQL,
                     "SQL error: `query` is read-only, but for TEMP views and tables. Use `perfdb import` or "
                     "`perfdb remove` to change a database");
}

static struct error *sql_error(struct database *database, const char *sql, const char *statement)
{
    int code = sqlite3_errcode(database->sqlite);
    if (code == SQLITE_AUTH)
        return read_only();
    if (code != SQLITE_ERROR)
        return database_error(database);
    const char *cause = sqlite3_errmsg(database->sqlite);
    int offset = sqlite3_error_offset(database->sqlite);
    const char *name = strstr(cause, ": ") ? strstr(statement, strstr(cause, ": ") + 2) : NULL;
    AUTO_TEXT message = {0};
    text_format(&message, "SQL error: %s", cause);
    if (offset >= 0 && (size_t)offset <= strlen(statement))
        point_at_sql(&message, sql, statement + offset);
    else
        point_at_sql(&message, sql, name ? name : statement + strspn(statement, " \t\r\n"));
    if (starts_with(cause, "no such table") || starts_with(cause, "no such column"))
        text_add(&message,
                 "\n`perfdb query --help` lists the views, and `PRAGMA table_info(VIEW)` their columns.");
    return error_new(ERROR_SQL, "%s", text_string(&message));
}

static struct error *allow_changes(struct database *database, bool allowed, struct intent *intent)
{
    sqlite3_set_authorizer(database->sqlite, NULL, NULL);
    struct error *error = database_runf(database, "PRAGMA query_only = %d", !allowed);
    sqlite3_set_authorizer(database->sqlite, authorize, intent);
    return error;
}

static struct error *run_statement(struct select *rows, size_t limit, struct row_sink *sink,
                                   struct intent *intent)
{
    if (sqlite3_stmt_readonly(rows->statement) || sqlite3_stmt_isexplain(rows->statement) ||
        intent->is_inquiry)
        return stream_rows(rows, limit, sink);
    struct error *error = intent->changes_temporary && !intent->changes_other
                              ? allow_changes(rows->database, true, intent)
                              : read_only();
    error = error ? error_first(select_end(rows), error) : stream_rows(rows, limit, sink);
    return error_first(error, allow_changes(rows->database, false, intent));
}

static struct error *run_statements(struct database *database, const char *sql, size_t limit,
                                    struct row_sink *sink, struct intent *intent)
{
    bool ran = false;
    for (const char *rest = sql; *rest;) {
        const char *start = rest;
        struct select rows = {.database = database};
        *intent = (struct intent){0};
        if (sqlite3_prepare_v2(database->sqlite, start, -1, &rows.statement, &rest) != SQLITE_OK)
            return sql_error(database, sql, start);
        if (!rows.statement)
            continue;
        TRY(run_statement(&rows, limit, sink, intent));
        ran = true;
    }
    return ran ? NULL : usage_error("there is no SQL statement to run");
}

struct error *run_user_sql(struct database *database, const char *sql, size_t limit, struct row_sink *sink)
{
    TRY(check_pasted_sql(sql));
    TRY(register_functions(database));
    TRY(database_run(database, "COMMIT")); /* the statements may bring a transaction of their own */
    /* Otherwise a misspelt "column" would silently be a string. */
    sqlite3_db_config(database->sqlite, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    struct intent intent = {0};
    sqlite3_set_authorizer(database->sqlite, authorize, &intent);
    struct error *error = run_statements(database, sql, limit, sink, &intent);
    sqlite3_set_authorizer(database->sqlite, NULL, NULL);
    return error;
}

/* A temporary view goes before the database's own of that name. */
struct error *narrow_views(struct database *database, const char *ids)
{
    TRY(database_run(database, "PRAGMA query_only = OFF"));
    for (enum view view = 0; view < VIEW_COUNT; view++)
        TRY(database_runf(database,
                          "DROP VIEW IF EXISTS temp.%s; CREATE TEMP VIEW %s AS SELECT * FROM main.%s WHERE "
                          "recording_id IN (%s)",
                          view_name(view), view_name(view), view_name(view), ids));
    return database_run(database, "PRAGMA query_only = ON");
}
