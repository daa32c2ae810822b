/* --where, which SQLite evaluates on a view. See user_sql.h. */
#include "store/connection.h"
#include "store/sql/pasted_sql.h"
#include "store/sql/sql_functions.h"
#include "store/sql/user_sql.h"

static char *query_for(const char *columns, const char *view, uint32_t recording_id, const char *condition)
{
    /* The newline ends any comment in the condition. */
    return xformat("SELECT %s FROM %s WHERE recording_id = %u AND (%s\n)", columns, view, recording_id,
                   condition);
}

struct error *check_where(struct database *database, const char *view, const char *condition)
{
    struct error *pasted = check_pasted_sql(condition);
    if (pasted) {
        pasted->kind = ERROR_USAGE;
        return error_prefix(pasted, "--where");
    }
    TRY(register_functions(database));
    AUTO_FREE char *query = query_for("sample_id", view, 1, condition);
    sqlite3_stmt *statement = NULL;
    const char *tail;
    /* Otherwise a misspelt "column" would silently be a string. */
    sqlite3_db_config(database->sqlite, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    int status = sqlite3_prepare_v2(database->sqlite, query, -1, &statement, &tail);
    sqlite3_finalize(statement);
    if (status != SQLITE_OK && status != SQLITE_ERROR)
        return database_error(database);
    return status == SQLITE_OK && !*tail
               ? NULL
               : usage_error("--where: %s. It takes one condition on the view %s",
                             status ? sqlite3_errmsg(database->sqlite) : "syntax error", view);
}

struct error *visit_where(struct table_source source, enum view view, const char *condition,
                          void (*visit)(void *context, uint32_t sample, uint32_t position), void *context)
{
    AUTO_FREE char *query = query_for(view == VIEW_BRANCHES ? "sample_id, position" : "sample_id, 0",
                                      view_name(view), source.recording_id, condition);
    struct select rows = select_rows(source.database, "%s", query);
    while (select_next(&rows)) /* a condition with a stray bracket can reach other recordings */
        if (select_integer(&rows, 0) >> 32 == source.recording_id - 1)
            visit(context, (uint32_t)select_integer(&rows, 0), (uint32_t)select_integer(&rows, 1));
    return select_end(&rows);
}
