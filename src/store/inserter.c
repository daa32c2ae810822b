#include "store/inserter.h"

/* Always bound, so that no statement is without a column. */
enum { SECOND_COLUMN = 2 };

struct error *inserter_init(struct inserter *inserter, struct database *database)
{
    *inserter = (struct inserter){.database = database};
    for (enum table table = 0; table < TABLE_COUNT; table++)
        TRY(table_shape_load(&inserter->tables[table].shape, database, table_info(table).name));
    return NULL;
}

struct error *inserter_finish(struct inserter *inserter)
{
    struct table_shape *shape = &inserter->tables[TABLE_SAMPLES].shape;
    return table_shape_declare(shape, inserter->database, shape->columns.count);
}

static void forget_statements(struct table_inserter *table)
{
    sqlite3_finalize(table->many);
    sqlite3_finalize(table->one);
    table->many = table->one = NULL;
}

void inserter_deinit(struct inserter *inserter)
{
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        forget_statements(&inserter->tables[table]);
        table_shape_free(&inserter->tables[table].shape);
    }
}

static uint32_t used_columns(const struct batch *batch, uint32_t known)
{
    for (size_t column = 0; column < batch->column_count; column++)
        for (size_t row = 0; row < batch->row_count && !(known >> column & 1); row++)
            if (batch->types[row * batch->column_count + column] != CELL_NULL)
                known |= 1U << column;
    return known;
}

static struct error *prepare(struct inserter *inserter, enum table which, size_t rows,
                             sqlite3_stmt **statement)
{
    const struct table_inserter *table = &inserter->tables[which];
    AUTO_TEXT names = {0};
    AUTO_TEXT row = {0};
    AUTO_TEXT values = {0};
    for (uint32_t left = table->columns; left; left &= left - 1) {
        text_add_item(&names, ",", table->shape.columns.items[__builtin_ctz(left)]);
        text_add_item(&row, ",", "?");
    }
    for (size_t i = 0; i < rows; i++)
        text_add_item(&values, "),(", text_string(&row));
    /* OR FAIL spares SQLite a journal for each statement; any failure ends the whole transaction. */
    struct select insert = select_rows(inserter->database, "INSERT OR FAIL INTO %s (%s) VALUES (%s)",
                                       table_info(which).name, text_string(&names), text_string(&values));
    *statement = insert.statement;
    return insert.error;
}

static inline void bind_cell(sqlite3_stmt *statement, int parameter, const struct batch *batch, size_t cell)
{
    int64_t value = batch->values[cell];
    if (batch->types[cell] == CELL_INTEGER)
        sqlite3_bind_int64(statement, parameter, value);
    else if (batch->types[cell] == CELL_NULL)
        sqlite3_bind_null(statement, parameter);
    else if (batch->types[cell] == CELL_TEXT)
        sqlite3_bind_text(statement, parameter, batch->texts.items + (value >> 32), (int)value,
                          SQLITE_STATIC);
    else
        sqlite3_bind_blob(statement, parameter, batch->texts.items + (value >> 32), (int)value,
                          SQLITE_STATIC);
}

static struct error *insert(struct inserter *inserter, const struct batch *batch, size_t first, size_t rows)
{
    struct table_inserter *table = &inserter->tables[batch->table];
    sqlite3_stmt **statement = rows == 1 ? &table->one : &table->many;
    if (!*statement)
        TRY(prepare(inserter, batch->table, rows, statement));
    int parameter = 1;
    for (size_t row = first; row < first + rows; row++)
        for (uint32_t left = table->columns; left; left &= left - 1)
            bind_cell(*statement, parameter++, batch,
                      row * batch->column_count + (size_t)__builtin_ctz(left));
    struct error *error = sqlite3_step(*statement) == SQLITE_DONE ? NULL : database_error(inserter->database);
    sqlite3_reset(*statement);
    return error;
}

/* Where SQLite would choose the same ids itself it is left to, which saves it a search for each row. */
static struct error *ids_follow_last(struct inserter *inserter, const struct batch *batch, bool *follow)
{
    struct table_info table = table_info(batch->table);
    int64_t last = 0;
    *follow = batch->row_count > 2 * (size_t)ROWS_PER_STATEMENT && strcmp(table.id_column, "id") == 0;
    if (*follow)
        TRY(database_integer(inserter->database, &last, "SELECT max(id) FROM %s", table.name));
    for (size_t row = 0; *follow && row < batch->row_count; row++)
        *follow = batch->values[row * batch->column_count] - 1 - (int64_t)row == last;
    return NULL;
}

struct error *inserter_write(struct inserter *inserter, const struct batch *batch)
{
    struct table_inserter *table = &inserter->tables[batch->table];
    bool automatic_ids;
    TRY(ids_follow_last(inserter, batch, &automatic_ids));
    uint32_t columns = (used_columns(batch, table->columns) | SECOND_COLUMN) & ~(uint32_t)automatic_ids;
    if (columns != table->columns)
        forget_statements(table);
    table->columns = columns;
    if (batch->table == TABLE_SAMPLES)
        TRY(table_shape_declare(&table->shape, inserter->database, 32 - (size_t)__builtin_clz(columns)));
    for (size_t row = 0; row < batch->row_count;) {
        size_t rows = batch->row_count - row >= ROWS_PER_STATEMENT ? ROWS_PER_STATEMENT : 1;
        TRY(insert(inserter, batch, row, rows));
        row += rows;
    }
    return NULL;
}
