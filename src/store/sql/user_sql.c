#include "store/sql/user_sql.h"

#include "store/sql/pasted_sql.h"
#include "store/sql/report_tables.h"
#include "store/sql/sql_place.h"
#include "store/sql/statement.h"

/* A first screenful or page of whole rows is quicker from the stored views, so its trial should last. */
enum { TRIAL_STEPS_PER_ROW = 1000 };

static struct value value_of(sqlite3_value *cell)
{
    int type = sqlite3_value_type(cell);
    if (type == SQLITE_NULL)
        return null_value();
    if (type == SQLITE_INTEGER)
        return integer_value(sqlite3_value_int64(cell));
    if (type == SQLITE_FLOAT)
        return real_value(sqlite3_value_double(cell));
    size_t size = (size_t)sqlite3_value_bytes(cell);
    return (struct value){.type = type == SQLITE_TEXT ? VALUE_TEXT : VALUE_BLOB,
                          .text = {size ? allocated((void *)sqlite3_value_blob(cell)) : "", size}};
}

static struct error *pass_rows(struct statement *statement, size_t limit, struct row_sink *sink)
{
    bool has_row = statement_next(statement);
    size_t count = statement->names.count;
    if (statement->rows.error || !count)
        return NULL;
    AUTO_FREE struct value *values = xcalloc(count, sizeof *values);
    AUTO_FREE struct column *named = xcalloc(count, sizeof *named);
    for (size_t i = 0; i < count; i++) {
        named[i].name = statement->names.items[i];
        named[i].style = is_address_column(named[i].name) ? STYLE_ADDRESS : STYLE_PLAIN;
    }
    TRY(sink->begin(sink, NULL, named, count));
    struct error *error = NULL;
    for (size_t passed = 1; has_row; has_row = !error && passed++ != limit && statement_next(statement)) {
        for (size_t i = 0; i < count; i++)
            values[i] = value_of(statement_value(statement, i));
        error = sink->row(sink, values);
    }
    return error_first(error, sink->end(sink));
}

struct error *stream_query(struct database *database, const char *sql, struct row_sink *sink)
{
    TRY(guard_connection(database));
    AUTO_STATEMENT statement = {0};
    if (statement_prepare(&statement, database, sql, NULL) != SQLITE_OK)
        return database_error(database);
    struct error *error = pass_rows(&statement, 0, sink);
    return error_first(statement_end(&statement), error);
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

struct running {
    const struct user_sql *script;
    struct row_sink *sink;
    struct table_request request;
    bool has_own_transaction;
};

/* All statements read one state of the database, unless they bring transactions of their own. */
static struct error *keep_one_state(struct running *running, bool is_transaction)
{
    struct database *database = running->script->database;
    bool changes = is_transaction ? running->has_own_transaction : sqlite3_get_autocommit(database->sqlite);
    if (!changes)
        return NULL;
    running->has_own_transaction = !is_transaction;
    return database_run(database, is_transaction ? "COMMIT" : "BEGIN");
}

static struct error *run_statement(struct running *running, struct statement *statement)
{
    const struct user_sql *script = running->script;
    const struct intent *intent = &statement->intent;
    bool writes = !sqlite3_stmt_readonly(statement->rows.statement) &&
                  !sqlite3_stmt_isexplain(statement->rows.statement) && !intent->is_inquiry;
    if (writes && (!intent->changes_temporary || intent->changes_other))
        return read_only();
    TRY(keep_one_state(running, intent->is_transaction));
    TRY(statement_start(statement, (struct reading){script->views, script->limit, TRIAL_STEPS_PER_ROW}));
    TRY(writes ? allow_changes(script->database, true) : NULL);
    struct error *error = pass_rows(statement, script->limit, running->sink);
    error = error_first(statement_end(statement), error);
    struct error *undoing = writes ? allow_changes(script->database, false) : NULL;
    if (!running->request.name)
        return error_first(error, undoing);
    error_free(error);
    TRY(undoing);
    TRY(keep_one_state(running, false));
    error = make_requested_table(script, &running->request);
    table_request_free(&running->request);
    return error;
}

/* The table is made when a statement first asks for it, since that takes a diagnosis. */
static bool lacks_findings(struct database *database, int status, const struct intent *intent)
{
    const char *cause = sqlite3_errmsg(database->sqlite);
    if (status == SQLITE_OK)
        return intent->describes_findings &&
               sqlite3_table_column_metadata(database->sqlite, NULL, FINDINGS_TABLE, NULL, NULL, NULL, NULL,
                                             NULL, NULL) != SQLITE_OK;
    return strcasecmp(cause, "no such table: " FINDINGS_TABLE) == 0 ||
           strcasecmp(cause, "no such table: temp." FINDINGS_TABLE) == 0;
}

static struct error *prepare(struct running *running, struct statement *statement, const char **rest)
{
    const struct user_sql *script = running->script;
    const char *start = *rest;
    int status = statement_prepare(statement, script->database, start, rest);
    if (lacks_findings(script->database, status, &statement->intent)) {
        statement_free(statement);
        TRY(keep_one_state(running, false));
        TRY(make_report_table(script, FINDINGS_TABLE, "diagnose"));
        status = statement_prepare(statement, script->database, start, rest);
    }
    return status == SQLITE_OK ? NULL : sql_error(script->database, script->text, start);
}

static struct error *run_statements(struct running *running)
{
    bool ran = false;
    for (const char *rest = running->script->text; *rest;) {
        AUTO_STATEMENT statement = {0};
        TRY(prepare(running, &statement, &rest));
        ran |= statement.rows.statement != NULL;
        TRY(statement.rows.statement ? run_statement(running, &statement) : NULL);
    }
    return ran ? NULL : usage_error("there is no SQL statement to run");
}

static void running_free(struct running *running)
{
    table_request_free(&running->request);
}

struct error *run_user_sql(const struct user_sql *script, struct row_sink *sink)
{
    CLEANUP(running_free) struct running running = {script, sink, .has_own_transaction = true};
    TRY(check_pasted_sql(script->text));
    TRY(guard_connection(script->database));
    TRY(narrow_views(script->database, script->recording_ids));
    TRY(offer_report_tables(script->database, &running.request));
    struct error *error = run_statements(&running);
    return error_first(error, offer_report_tables(script->database, NULL));
}
