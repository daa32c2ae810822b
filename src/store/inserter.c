#include "store/inserter.h"

#include "base/text.h"

#define POINTER_TYPE "batch"

/* The virtual table has the columns c0, c1 and so on, then the id, then a hidden one that takes the batch. */
enum { ID_COLUMN = MAX_STORED_COLUMNS, BATCH_COLUMN };
/* For fewer, asking for the table's last id costs more than it can save. */
enum { FEWEST_ROWS_FOR_AUTOMATIC_IDS = 64 };

struct batch_cursor {
    sqlite3_vtab_cursor base;
    const struct row_batch *batch;
    const struct stored_column *columns;
    const char *row;
    size_t index;
};

/* SQLite calls the functions up to give_cell(), so they must report a lack of memory and not end the thread.
 */
static void *zeroed_for_sqlite(size_t size)
{
    void *memory = sqlite3_malloc64(size);
    return memory ? memset(memory, 0, size) : NULL;
}

static int connect_table(sqlite3 *sqlite, void *unused, int count, const char *const *words,
                         sqlite3_vtab **table, char **message)
{
    (void)unused, (void)count, (void)words, (void)message;
    sqlite3_str *text = sqlite3_str_new(sqlite);
    for (int i = 0; i < MAX_STORED_COLUMNS; i++)
        sqlite3_str_appendf(text, "%sc%d, ", i ? "" : "CREATE TABLE x (", i);
    sqlite3_str_appendall(text, "id, batch HIDDEN)");
    char *sql = sqlite3_str_finish(text);
    int status = sql ? sqlite3_declare_vtab(sqlite, sql) : SQLITE_NOMEM;
    sqlite3_free(sql);
    *table = status == SQLITE_OK ? zeroed_for_sqlite(sizeof **table) : NULL;
    return status == SQLITE_OK && !*table ? SQLITE_NOMEM : status;
}

static int disconnect_table(sqlite3_vtab *table)
{
    sqlite3_free(table);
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
    *cursor = zeroed_for_sqlite(sizeof(struct batch_cursor));
    return *cursor ? SQLITE_OK : SQLITE_NOMEM;
}

static int close_cursor(sqlite3_vtab_cursor *cursor)
{
    sqlite3_free(cursor);
    return SQLITE_OK;
}

static int start_scan(sqlite3_vtab_cursor *base, int plan, const char *plan_text, int count,
                      sqlite3_value **arguments)
{
    (void)plan, (void)plan_text, (void)count;
    const struct row_batch *batch = sqlite3_value_pointer(arguments[0], POINTER_TYPE);
    if (batch)
        *(struct batch_cursor *)base =
            (struct batch_cursor){*base, batch, batch->stored->columns, batch->rows, 0};
    return batch ? SQLITE_OK : SQLITE_MISUSE;
}

static int next_row(sqlite3_vtab_cursor *base)
{
    struct batch_cursor *cursor = (struct batch_cursor *)base;
    cursor->index++;
    cursor->row += cursor->batch->stored->row_size;
    return SQLITE_OK;
}

static int is_at_end(sqlite3_vtab_cursor *base)
{
    const struct batch_cursor *cursor = (struct batch_cursor *)base;
    return cursor->index >= cursor->batch->count;
}

/* A string and a span both start with their pointer. */
static const char *text_in(const char *row, const struct stored_column *column)
{
    return *(const char *const *)(const void *)(row + column->offset);
}

static void give_text(sqlite3_context *result, const char *row, const struct stored_column *column)
{
    const char *text = text_in(row, column);
    if (!text)
        return;
    size_t length = column->type >= CELL_SPAN_TEXT
                        ? ((const struct span *)(const void *)(row + column->offset))->length
                        : strlen(text);
    if (column->type == CELL_TEXT || column->type == CELL_SPAN_TEXT)
        sqlite3_result_text(result, text, (int)length, SQLITE_STATIC);
    else
        sqlite3_result_blob(result, text, (int)length, SQLITE_STATIC);
}

/* With no result set, the value is NULL. */
static int give_cell(sqlite3_vtab_cursor *base, sqlite3_context *result, int index)
{
    const struct batch_cursor *cursor = (struct batch_cursor *)base;
    if (index == ID_COLUMN)
        sqlite3_result_int64(result, cursor->batch->ids[cursor->index]);
    else if (cursor->columns[index].type != CELL_INTEGER)
        give_text(result, cursor->row, &cursor->columns[index]);
    else if (integer_in(cursor->row, &cursor->columns[index]) != null_of(&cursor->columns[index]))
        sqlite3_result_int64(result, (int64_t)integer_in(cursor->row, &cursor->columns[index]));
    return SQLITE_OK;
}

struct error *inserter_init(struct inserter *inserter, struct database *database)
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
    *inserter = (struct inserter){.database = database};
    return sqlite3_create_module(database->sqlite, "_batch", &module, NULL) == SQLITE_OK
               ? NULL
               : database_error(database);
}

void inserter_deinit(struct inserter *inserter)
{
    for (enum table table = 0; table < TABLE_COUNT; table++)
        sqlite3_finalize(inserter->tables[table].insert);
}

static bool has_value(const struct row_batch *batch, const struct stored_column column)
{
    size_t step = batch->stored->row_size;
    const char *end = batch->rows + batch->count * step;
    uint64_t null = null_of(&column);
    uint64_t differs = 0;
    if (column.type == CELL_INTEGER)
        for (const char *row = batch->rows; row < end; row += step)
            differs |= integer_in(row, &column) ^ null;
    else
        for (const char *row = batch->rows; row < end; row += step)
            differs |= text_in(row, &column) != NULL;
    return differs;
}

static struct error *prepare(struct inserter *inserter, const struct row_batch *batch, uint32_t columns,
                             bool names_ids)
{
    TRY(schema_widen_table(inserter->database, batch->stored, 32 - (size_t)__builtin_clz(columns)));
    AUTO_TEXT names = {0};
    AUTO_TEXT cells = {0};
    text_add(&names, names_ids ? key_column(batch->stored) : "");
    text_add(&cells, names_ids ? "id" : "");
    for (uint32_t left = columns; left; left &= left - 1) {
        text_add_item(&names, ",", batch->stored->columns[__builtin_ctz(left)].name);
        text_format(&cells, "%sc%d", cells.count ? "," : "", __builtin_ctz(left));
    }
    /* OR FAIL spares SQLite a journal for each statement; any failure ends the whole transaction. */
    struct select insert =
        select_rows(inserter->database, "INSERT OR FAIL INTO %s (%s) SELECT %s FROM _batch(?)",
                    batch->stored->name, text_string(&names), text_string(&cells));
    sqlite3_finalize(inserter->tables[batch->table].insert);
    inserter->tables[batch->table] = (struct table_inserter){columns, names_ids, insert.statement};
    return insert.error;
}

/* Where SQLite would choose the same ids itself it is left to, which saves it a search for each row. */
static struct error *ids_follow_last(struct inserter *inserter, const struct row_batch *batch, bool *follow)
{
    int64_t last = 0;
    *follow = batch->count > FEWEST_ROWS_FOR_AUTOMATIC_IDS && !batch->stored->owner;
    if (*follow)
        TRY(database_integer(inserter->database, &last, "SELECT max(id) FROM %s", batch->stored->name));
    for (size_t row = 0; *follow && row < batch->count; row++)
        *follow = batch->ids[row] - 1 - (int64_t)row == last;
    return NULL;
}

struct error *inserter_write(struct inserter *inserter, const struct row_batch *batch)
{
    struct table_inserter *table = &inserter->tables[batch->table];
    bool automatic_ids;
    TRY(ids_follow_last(inserter, batch, &automatic_ids));
    uint32_t columns = table->columns | 1; /* so that no statement is without a column */
    for (size_t i = 1; i < batch->stored->column_count; i++)
        if (!(columns >> i & 1) && has_value(batch, batch->stored->columns[i]))
            columns |= 1U << i;
    if (columns != table->columns || automatic_ids == table->names_ids)
        TRY(prepare(inserter, batch, columns, !automatic_ids));
    sqlite3_bind_pointer(table->insert, 1, (void *)batch, POINTER_TYPE, NULL);
    struct error *error =
        sqlite3_step(table->insert) == SQLITE_DONE ? NULL : database_error(inserter->database);
    sqlite3_reset(table->insert);
    return error;
}
