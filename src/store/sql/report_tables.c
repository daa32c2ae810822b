#include "store/sql/report_tables.h"

#define DRAFT "temp._report_rows"

/* The arguments are the module's name, the schema, the table's name, and what stood in brackets. */
static int note_request(sqlite3 *sqlite, void *context, int count, const char *const *arguments,
                        sqlite3_vtab **table, char **complaint)
{
    (void)sqlite, (void)table, (void)complaint;
    struct table_request *request = context;
    table_request_free(request);
    request->name = xstrdup(arguments[2]);
    request->argument = count == 4 ? xstrdup(arguments[3]) : NULL;
    return SQLITE_ERROR;
}

static int refuse(sqlite3 *sqlite, void *context, int count, const char *const *arguments,
                  sqlite3_vtab **table, char **complaint)
{
    (void)sqlite, (void)context, (void)count, (void)arguments, (void)table, (void)complaint;
    return SQLITE_ERROR;
}

static int drop_nothing(sqlite3_vtab *table)
{
    (void)table;
    return SQLITE_OK;
}

struct error *offer_report_tables(struct database *database, struct table_request *request)
{
    static const sqlite3_module module = {
        .xCreate = note_request, .xConnect = refuse, .xDestroy = drop_nothing};
    return sqlite3_create_module(database->sqlite, REPORT_MODULE, request ? &module : NULL, request) ==
                   SQLITE_OK
               ? NULL
               : database_error(database);
}

void table_request_free(struct table_request *request)
{
    free(request->name);
    free(request->argument);
    *request = (struct table_request){0};
}

/* Rows go to a draft first: SQLite indexes a join only on a column with a type, and the rows tell the types.
 */
struct filling {
    struct row_sink sink;
    struct select insert;
    const struct column *columns;
    VEC(unsigned) types; /* of each column, a bit for each value_type that it has */
    const char *name;
    bool allows_changes;
};

static struct error *begin_draft(struct row_sink *sink, const char *title, const struct column *columns,
                                 size_t count)
{
    (void)title;
    struct filling *filling = (struct filling *)sink;
    struct database *database = filling->insert.database;
    AUTO_TEXT names = {0};
    AUTO_TEXT places = {0};
    for (size_t i = 0; i < count; i++) {
        text_format(&names, "%sc%zu", i ? ", " : "", i);
        text_add_item(&places, ", ", "?");
    }
    filling->columns = columns;
    vec_extend(&filling->types, count);
    filling->allows_changes = true;
    TRY(allow_changes(database, true));
    TRY(database_runf(database, "CREATE TABLE " DRAFT " (%s)", text_string(&names)));
    filling->insert = select_rows(database, "INSERT INTO " DRAFT " VALUES (%s)", text_string(&places));
    return NULL;
}

static int bind_value(sqlite3_stmt *insert, int place, struct value value)
{
    if (value.type == VALUE_NULL)
        return sqlite3_bind_null(insert, place);
    if (value.type == VALUE_INTEGER)
        return sqlite3_bind_int64(insert, place, value.integer);
    if (value.type == VALUE_REAL || value.type == VALUE_WIDE)
        return sqlite3_bind_double(insert, place, real_of(value));
    return value.type == VALUE_BLOB
               ? sqlite3_bind_blob64(insert, place, value.text.text, value.text.length, SQLITE_STATIC)
               : sqlite3_bind_text64(insert, place, value.text.text, value.text.length, SQLITE_STATIC,
                                     SQLITE_UTF8);
}

static struct error *add_to_draft(struct row_sink *sink, const struct value *values)
{
    struct filling *filling = (struct filling *)sink;
    struct select *insert = &filling->insert;
    for (size_t i = 0; !insert->error && i < filling->types.count; i++) {
        filling->types.items[i] |= 1U << values[i].type;
        if (bind_value(insert->statement, (int)i + 1, values[i]) != SQLITE_OK)
            insert->error = database_error(insert->database);
    }
    select_next(insert);
    sqlite3_reset(insert->statement);
    struct error *error = insert->error;
    insert->error = NULL;
    return error;
}

static const char *type_of(unsigned types)
{
    types &= ~(1U << VALUE_NULL);
    return types == 1U << VALUE_TEXT                                   ? "TEXT"
           : types == 1U << VALUE_REAL                                 ? "REAL"
           : types && !(types & (1U << VALUE_TEXT | 1U << VALUE_BLOB)) ? "INTEGER"
                                                                       : "";
}

static struct error *end_draft(struct row_sink *sink)
{
    struct filling *filling = (struct filling *)sink;
    struct database *database = filling->insert.database;
    sqlite3_str *list = sqlite3_str_new(NULL);
    for (size_t i = 0; i < filling->types.count; i++) {
        int namesakes = 0; /* as where a tracepoint's field is named like a column of all samples */
        for (size_t earlier = 0; earlier < i; earlier++)
            namesakes += sqlite3_stricmp(filling->columns[earlier].name, filling->columns[i].name) == 0;
        sqlite3_str_appendf(list, namesakes ? "%s\"%w:%d\"" : "%s\"%w\"", i ? ", " : "",
                            filling->columns[i].name, namesakes + 1);
        sqlite3_str_appendf(list, " %s", type_of(filling->types.items[i]));
    }
    return database_runf(database,
                         "CREATE TABLE temp.\"%w\" (%z); INSERT INTO temp.\"%w\" SELECT * FROM " DRAFT,
                         filling->name, allocated(sqlite3_str_finish(list)), filling->name);
}

static void filling_free(struct filling *filling)
{
    error_free(select_end(&filling->insert));
    vec_free(&filling->types);
}

/* A report picks its own recordings, so the views show them all meanwhile. */
struct error *make_report_table(const struct user_sql *script, const char *name, const char *command)
{
    struct database *database = script->database;
    CLEANUP(filling_free)
    struct filling filling = {
        {begin_draft, add_to_draft, .end = end_draft}, {.database = database}, .name = name};
    TRY(narrow_views(database, NULL));
    struct error *error = script->run_report(script->context, command, &filling.sink);
    if (filling.allows_changes)
        error = error_first(error, allow_changes(database, false));
    TRY(error);
    TRY(change_temporary(database, "DROP TABLE IF EXISTS " DRAFT));
    return narrow_views(database, script->recording_ids);
}

struct error *make_requested_table(const struct user_sql *script, const struct table_request *request)
{
    const char *typed = request->argument ?: "";
    AUTO_TEXT command = {0};
    const char *at = typed + (*typed == '\'');
    for (; *at && (*at != '\'' || *++at == '\''); at++)
        text_add_bytes(&command, at, 1);
    if (*typed != '\'' || *at)
        return error_new(
            ERROR_SQL,
            "SQL error: report() takes one command in single quotes, as in report('top --by dso')");
    return make_report_table(script, request->name, text_string(&command));
}
