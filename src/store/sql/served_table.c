/* A view's virtual table: its columns, and the cursor by which SQLite reads it. See served.h. */
#include "store/sql/served.h"

#define TABLE_PREFIX "_served_"
/* SQLite tells which columns are in use only of the first 63, so these go last. */
#define RARE_COLUMNS                                                                                         \
    "region blocked_by_data blocked_by_address interrupt_ip interrupt_symbol build_id retire_latency "       \
    "instr_latency cgroup off_cpu preempted mapping_file_offset"

struct served_cursor {
    sqlite3_vtab_cursor base;
    struct serving *serving;
    const struct served_plan *plan;
    struct view_window *window;
    struct text spelled;
};

static int connect_table(sqlite3 *sqlite, void *served, int count, const char *const *arguments,
                         sqlite3_vtab **table, char **complaint)
{
    (void)count, (void)arguments, (void)complaint;
    int status = sqlite3_declare_vtab(sqlite, ((struct served_view *)served)->declaration);
    if (status == SQLITE_OK)
        *table = xmemdup(&(struct served_table){.served = served}, sizeof(struct served_table));
    return status;
}

static int disconnect_table(sqlite3_vtab *table)
{
    free(table);
    return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **opened)
{
    struct served_cursor *cursor = xcalloc(1, sizeof *cursor);
    cursor->serving = ((struct served_table *)table)->served->database->user_sql->serving;
    *opened = &cursor->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *cursor)
{
    vec_free(&((struct served_cursor *)cursor)->spelled);
    free(cursor);
    return SQLITE_OK;
}

static int status_of(struct serving *serving, struct error *error)
{
    if (!error)
        return SQLITE_OK;
    serving->error = error_first(serving->error, error);
    return SQLITE_ERROR;
}

static int start_rows(sqlite3_vtab_cursor *base, int number, const char *mark, int count,
                      sqlite3_value **values)
{
    (void)mark;
    struct served_cursor *cursor = (struct served_cursor *)base;
    struct serving *serving = cursor->serving;
    struct served_plan *plan = serving->plans.items[number];
    for (int i = 0; i < count; i++) {
        struct column_test *test = &plan->tests.items[i];
        test->is_new = !plan->window || !plan->constraints.items[i].is_constant;
        int status = test->is_new ? make_test(test, plan->constraints.items[i],
                                              plan->wanted.columns.items[test->column]->type, values[i])
                                  : SQLITE_OK;
        if (status != SQLITE_OK)
            return status;
    }
    plan->window = plan->window ?: serving->server->open(serving->database, &plan->wanted);
    cursor->plan = plan;
    cursor->window = plan->window;
    return status_of(serving, serving->server->start(plan->window, &plan->tests));
}

static int next_row(sqlite3_vtab_cursor *base)
{
    const struct served_cursor *cursor = (struct served_cursor *)base;
    struct view_window *window = cursor->window;
    return ++window->at < window->count
               ? SQLITE_OK
               : status_of(cursor->serving, cursor->serving->server->advance(window));
}

static int is_at_end(sqlite3_vtab_cursor *cursor)
{
    return !((struct served_cursor *)cursor)->window->count;
}

static void give_other(struct served_cursor *cursor, sqlite3_context *context, enum column_type type,
                       uint64_t word)
{
    double real;
    memcpy(&real, &word, sizeof real);
    if (type == COLUMN_REAL)
        sqlite3_result_double(context, real);
    else
        sqlite3_result_text(context, word_text(cursor->window->texts, word, &cursor->spelled), -1,
                            is_plain_word(word) ? SQLITE_STATIC : SQLITE_TRANSIENT);
}

static int give_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int number)
{
    struct served_cursor *cursor = (struct served_cursor *)base;
    struct view_window *window = cursor->window;
    if (!cursor->plan->places[number])
        return SQLITE_INTERNAL;
    size_t column = cursor->plan->places[number] - 1U;
    if (window->at >= window->columns[column].end)
        cursor->serving->server->derive(window, column);
    uint64_t word = window->columns[column].words[window->rows[window->at]];
    enum column_type type = cursor->plan->wanted.columns.items[column]->type;
    if (word != UNKNOWN && type == COLUMN_INTEGER)
        sqlite3_result_int64(context, (int64_t)word);
    else if (word != UNKNOWN)
        give_other(cursor, context, type, word);
    return SQLITE_OK;
}

static int give_row_id(sqlite3_vtab_cursor *base, sqlite3_int64 *id)
{
    const struct served_cursor *cursor = (struct served_cursor *)base;
    if (cursor->plan->wanted.order.count || cursor->plan->wanted.drops_repeats)
        return SQLITE_INTERNAL;
    *id = cursor->serving->server->row_id(cursor->window);
    return SQLITE_OK;
}

static void served_view_destroy(void *pointer)
{
    struct served_view *served = pointer;
    vec_free(&served->columns);
    free(served->declaration);
    free(served);
}

static void count_once(const struct tables *tables, const struct batch *batch, uint64_t *values)
{
    (void)tables;
    batch_each (row, batch)
        values[row] = 1;
}

static void declare_column(struct served_view *served, const struct column_info *column, const char *type,
                           struct text *list)
{
    /* The depth is a column of json_each, which has no type. That is an affinity too. */
    served->has_affinity[served->columns.count] = *type || same_text(column->name, "depth");
    text_format(list, "%s\"%s\" %s", list->count ? ", " : "", column->name, type);
    vec_push(&served->columns, column);
}

/* Each column gets the affinity that it has in the stored view, which only a table made of that view tells.
 */
static struct error *declare_columns(struct served_view *served)
{
    static const struct column_info repeats = {REPEATS_COLUMN, COLUMN_INTEGER, .compute = count_once};
    struct database *database = served->database;
    TRY(change_temporary(database, "CREATE TEMP TABLE " TABLE_PREFIX " AS SELECT * FROM main.%s LIMIT 0",
                         view_name(served->view)));
    AUTO_TEXT list = {0};
    struct select types =
        select_rows(database, "SELECT name, type FROM pragma_table_info('" TABLE_PREFIX "') "
                              "ORDER BY instr(' " RARE_COLUMNS " ', ' ' || name || ' ') > 0, cid");
    while (select_next(&types) && served->columns.count < MOST_VIEW_COLUMNS) {
        const struct column_info *column = find_column(served->view, select_text(&types, 0));
        if (column)
            declare_column(served, column, select_text(&types, 1), &list);
        if (served->columns.count == COLUMN_OF_REPEATS)
            declare_column(served, &repeats, "INT", &list);
    }
    served->declaration = xformat("CREATE TABLE x (%s)", text_string(&list));
    TRY(select_end(&types));
    return change_temporary(database, "DROP TABLE temp." TABLE_PREFIX);
}

static struct error *create_table(struct database *database, enum view view)
{
    static const sqlite3_module module = {.xConnect = connect_table,
                                          .xBestIndex = plan_served_table,
                                          .xDisconnect = disconnect_table,
                                          .xOpen = open_cursor,
                                          .xClose = close_cursor,
                                          .xFilter = start_rows,
                                          .xNext = next_row,
                                          .xEof = is_at_end,
                                          .xColumn = give_column,
                                          .xRowid = give_row_id};
    AUTO_FREE char *name = xformat(TABLE_PREFIX "%s", view_name(view));
    struct served_view *served = xmemdup(&(struct served_view){database, .view = view}, sizeof *served);
    if (sqlite3_create_module_v2(database->sqlite, name, &module, served, served_view_destroy) != SQLITE_OK)
        return database_error(database);
    TRY(declare_columns(served));
    database->user_sql->served[view] = served;
    return NULL;
}

/*
 * A table's column cannot lack an affinity, as an expression in a view does. That shows only where a number
 * is compared with a column of text. A plus takes the affinity away, but also hides the column from the
 * planner.
 */
struct error *select_served(const struct serving *serving, enum view view, bool counts_repeats, char **sql)
{
    struct database *database = serving->database;
    TRY(database->user_sql->served[view] ? NULL : create_table(database, view));
    const struct served_view *served = database->user_sql->served[view];
    AUTO_TEXT list = {0};
    const struct column_info *column;
    for (size_t i = 0; (column = view_column(view, i)); i++) {
        bool needs_plus = false;
        for (size_t at = 0; serving->meets_any_type && at < served->columns.count; at++)
            needs_plus |= served->columns.items[at] == column && !served->has_affinity[at] &&
                          column->type != COLUMN_TEXT;
        text_format(&list, "%s%s\"%s\" AS \"%s\"", i ? ", " : "", needs_plus ? "+" : "", column->name,
                    column->name);
    }
    text_format(&list, "%s FROM " TABLE_PREFIX "%s", counts_repeats ? ", " REPEATS_COLUMN : "",
                view_name(view));
    /* So the column is in use, even where no aggregate needs it. */
    text_add(&list, counts_repeats ? " WHERE " REPEATS_COLUMN " IS NOT NULL" : "");
    if (counts_repeats && database->user_sql->narrowed_to)
        text_format(&list, " AND recording_id IN (%s)", database->user_sql->narrowed_to);
    *sql = xformat("SELECT %s", text_string(&list));
    return NULL;
}
