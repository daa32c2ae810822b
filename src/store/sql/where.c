/* --where, which SQLite evaluates on a view. See user_sql.h. */
#include "store/sql/pasted_sql.h"
#include "store/sql/statement.h"
#include "store/sql/user_sql.h"

static char *query_for(const struct database *database, const char *view, uint32_t recording_id,
                       const char *condition)
{
    /* The newline ends any comment in the condition. */
    return xformat("SELECT sample_id%s FROM %s%s WHERE recording_id = %u AND (%s\n)",
                   same_text(view, view_name(VIEW_BRANCHES)) ? ", position" : "",
                   database->user_sql->taken_names ? "main." : "", view, recording_id, condition);
}

struct error *check_where(struct database *database, const char *view, const char *condition)
{
    struct error *pasted = check_pasted_sql(condition);
    if (pasted) {
        pasted->kind = ERROR_USAGE;
        return error_prefix(pasted, "--where");
    }
    TRY(guard_connection(database));
    AUTO_FREE char *query = query_for(database, view, 1, condition);
    AUTO_STATEMENT statement = {0};
    const char *tail;
    int status = statement_prepare(&statement, database, query, &tail);
    if (status != SQLITE_OK && status != SQLITE_ERROR)
        return database_error(database);
    return status == SQLITE_OK && !*tail
               ? NULL
               : usage_error("--where: %s. It takes one condition on the view %s",
                             status ? sqlite3_errmsg(database->sqlite) : "syntax error", view);
}

struct error *visit_where(struct table_source source, const struct view_server *views, enum view view,
                          const char *condition,
                          void (*visit)(void *context, uint32_t sample, uint32_t position), void *context)
{
    TRY(guard_connection(source.database));
    AUTO_FREE char *query = query_for(source.database, view_name(view), source.recording_id, condition);
    AUTO_STATEMENT statement = {0};
    if (statement_prepare(&statement, source.database, query, NULL) != SQLITE_OK)
        return database_error(source.database);
    struct error *error = statement_start(&statement, (struct reading){.server = views});
    while (!error && statement_next(&statement)) {
        int64_t id = sqlite3_value_int64(statement_value(&statement, 0));
        if (id >> 32 ==
            source.recording_id - 1) /* a condition with a stray bracket can reach other recordings */
            visit(context, (uint32_t)id,
                  view == VIEW_BRANCHES ? (uint32_t)sqlite3_value_int(statement_value(&statement, 1)) : 0);
    }
    return error_first(error, statement_end(&statement));
}
