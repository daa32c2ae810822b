#include "store/row_batch.h"

#define POINTER_TYPE "batch"

/* The hidden column that takes the batch follows the others. */
enum { MAX_COLUMNS = 32, BATCH_COLUMN = MAX_COLUMNS };

struct batch_cursor {
    sqlite3_vtab_cursor base;
    const struct row_batch *batch;
    size_t cell, end; /* the first of this row, and of none */
};

static int connect_table(sqlite3 *sqlite, void *unused, int count, const char *const *words,
                         sqlite3_vtab **table, char **message)
{
    (void)unused, (void)count, (void)words, (void)message;
    AUTO_TEXT sql = {0};
    text_add(&sql, "CREATE TABLE x (");
    for (int i = 0; i < MAX_COLUMNS; i++)
        text_format(&sql, "c%d, ", i);
    text_add(&sql, "batch HIDDEN)");
    int status = sqlite3_declare_vtab(sqlite, text_string(&sql));
    *table = status == SQLITE_OK ? xcalloc(1, sizeof **table) : NULL;
    return status;
}

static int disconnect_table(sqlite3_vtab *table)
{
    free(table);
    return SQLITE_OK;
}

static int plan_scan(sqlite3_vtab *table, sqlite3_index_info *plan)
{
    (void)table;
    if (plan->nConstraint != 1 || plan->aConstraint->iColumn != BATCH_COLUMN || !plan->aConstraint->usable)
        return SQLITE_CONSTRAINT;
    *plan->aConstraintUsage = (struct sqlite3_index_constraint_usage){.argvIndex = 1, .omit = true};
    return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **cursor)
{
    (void)table;
    *cursor = xcalloc(1, sizeof(struct batch_cursor));
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *cursor)
{
    free(cursor);
    return SQLITE_OK;
}

static int start_scan(sqlite3_vtab_cursor *base, int plan, const char *plan_text, int count,
                      sqlite3_value **arguments)
{
    (void)plan, (void)plan_text, (void)count;
    struct batch_cursor *cursor = (struct batch_cursor *)base;
    cursor->batch = sqlite3_value_pointer(arguments[0], POINTER_TYPE);
    cursor->cell = 0;
    cursor->end = cursor->batch ? cursor->batch->row_count * cursor->batch->column_count : 0;
    return SQLITE_OK;
}

static int next_row(sqlite3_vtab_cursor *base)
{
    struct batch_cursor *cursor = (struct batch_cursor *)base;
    cursor->cell += cursor->batch->column_count;
    return SQLITE_OK;
}

static int is_at_end(sqlite3_vtab_cursor *base)
{
    const struct batch_cursor *cursor = (struct batch_cursor *)base;
    return cursor->cell >= cursor->end;
}

/* With no result set, the value is NULL. */
static int give_cell(sqlite3_vtab_cursor *base, sqlite3_context *result, int column)
{
    const struct batch_cursor *cursor = (struct batch_cursor *)base;
    const struct row_batch *batch = cursor->batch;
    size_t cell = cursor->cell + (size_t)column;
    int64_t value = batch->values[cell];
    if (batch->types[cell] == CELL_INTEGER)
        sqlite3_result_int64(result, value);
    else if (batch->types[cell] == CELL_TEXT)
        sqlite3_result_text(result, batch->texts.items + (value >> 32), (int)value, SQLITE_STATIC);
    else if (batch->types[cell] == CELL_BLOB)
        sqlite3_result_blob(result, batch->texts.items + (value >> 32), (int)value, SQLITE_STATIC);
    return SQLITE_OK;
}

struct error *row_batch_register(struct database *database)
{
    static const sqlite3_module module = {.xConnect = connect_table,
                                          .xDisconnect = disconnect_table,
                                          .xBestIndex = plan_scan,
                                          .xOpen = open_cursor,
                                          .xClose = close_cursor,
                                          .xFilter = start_scan,
                                          .xNext = next_row,
                                          .xEof = is_at_end,
                                          .xColumn = give_cell};
    return sqlite3_create_module(database->sqlite, "_batch", &module, NULL) == SQLITE_OK
               ? NULL
               : database_error(database);
}

void row_batch_bind(sqlite3_stmt *statement, const struct row_batch *batch)
{
    sqlite3_bind_pointer(statement, 1, (void *)batch, POINTER_TYPE, NULL);
}
