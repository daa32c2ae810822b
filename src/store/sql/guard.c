#include "store/sql/guard.h"

#include "store/sql/sql_functions.h"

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

static uint32_t bit_of_view(const char *name)
{
    for (enum view view = 0; name && name[0] != '_' && view < VIEW_COUNT; view++)
        if (sqlite3_stricmp(name, view_name(view)) == 0)
            return VIEW_BIT(view);
    return 0;
}

static void note_read(struct intent *intent, const char *table, const char *schema, const char *within)
{
    uint32_t view = bit_of_view(table);
    bool is_private = table[0] == '_' && !same_text(schema, "temp");
    intent->views |= view | bit_of_view(within);
    intent->reads_users_own |=
        view ? view == VIEW_BIT(VIEW_LABELS) : !is_private && !starts_with(table, "json_");
}

static void note_change(struct sql_state *state, int action, const char *name, const char *argument,
                        const char *schema)
{
    bool is_temporary = same_text(schema, "temp") && action != SQLITE_CREATE_TEMP_TRIGGER &&
                        (action != SQLITE_CREATE_VTABLE || sqlite3_stricmp(argument, REPORT_MODULE) == 0);
    *(is_temporary ? &state->intent->changes_temporary : &state->intent->changes_other) = true;
    state->intent->is_transaction |= action == SQLITE_TRANSACTION || action == SQLITE_SAVEPOINT;
    state->taken_names |= is_temporary ? bit_of_view(name) : 0;
}

static int authorize(void *context, int action, const char *name, const char *argument, const char *schema,
                     const char *within)
{
    struct sql_state *state = context;
    struct intent *intent = state->intent;
    if (!intent || action == SQLITE_SELECT || action == SQLITE_FUNCTION || action == SQLITE_RECURSIVE)
        return SQLITE_OK;
    if (action == SQLITE_READ)
        note_read(intent, name, schema, within);
    /* SQLite asks this when it first meets a function that gives a table, such as json_each. */
    else if (action != SQLITE_UPDATE || !same_text(name, "sqlite_master"))
        note_change(state, action, name, argument, schema);
    if (action == SQLITE_PRAGMA) {
        intent->is_inquiry = strcasecmp(name, "journal_mode") == 0;
        intent->describes_findings = argument && strcasecmp(argument, FINDINGS_TABLE) == 0;
        return !argument || only_describes(name) ? SQLITE_OK : SQLITE_DENY;
    }
    /* ATTACH and VACUUM INTO would create files, and pragma_optimize could write from within a query. Other
     * writes are stopped by their statement's kind. */
    return action == SQLITE_ATTACH || action == SQLITE_ANALYZE ? SQLITE_DENY : SQLITE_OK;
}

struct error *guard_connection(struct database *database)
{
    if (database->user_sql)
        return NULL;
    TRY(register_functions(database));
    database->user_sql = xcalloc(1, sizeof *database->user_sql);
    /* Otherwise a misspelt "column" would silently be a string. */
    sqlite3_db_config(database->sqlite, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_set_authorizer(database->sqlite, authorize, database->user_sql);
    return NULL;
}

struct error *allow_changes(struct database *database, bool allows)
{
    struct sql_state *state = database->user_sql;
    state->changers += allows ? 1U : -1U;
    return database_runf(database, "PRAGMA query_only = %d", !state->changers);
}

struct error *change_temporary(struct database *database, const char *format, ...)
{
    TRY(allow_changes(database, true));
    va_list arguments;
    va_start(arguments, format);
    struct select change = select_rows_with(database, format, arguments);
    va_end(arguments);
    select_next(&change);
    struct error *error = select_end(&change);
    return error_first(error, allow_changes(database, false));
}

/* A temporary view goes before the database's own of that name. */
struct error *shadow_view(struct database *database, enum view view, const char *source)
{
    const char *ids = database->user_sql->narrowed_to;
    const char *name = view_name(view);
    TRY(change_temporary(database, "DROP VIEW IF EXISTS temp.%s", name));
    if (!ids && !source)
        return NULL;
    AUTO_FREE char *from = source ? xformat("(%s)", source) : xformat("main.%s", name);
    AUTO_FREE char *where = ids ? xformat(" WHERE recording_id IN (%s)", ids) : NULL;
    return change_temporary(database, "CREATE TEMP VIEW %s AS SELECT * FROM %s%s", name, from, where ?: "");
}

struct error *narrow_views(struct database *database, const char *ids)
{
    struct sql_state *state = database->user_sql;
    if (same_text(state->narrowed_to, ids))
        return NULL;
    state->narrowed_to = ids;
    for (enum view view = 0; view < VIEW_COUNT; view++)
        TRY(state->taken_names & VIEW_BIT(view) ? NULL : shadow_view(database, view, NULL));
    return NULL;
}
