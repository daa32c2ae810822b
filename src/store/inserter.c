#include "store/inserter.h"

struct error *inserter_init(struct inserter *inserter, struct database *database)
{
    *inserter = (struct inserter){.database = database};
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        struct select all = select_rows(database, "SELECT * FROM %s", table_info(table).name);
        inserter->tables[table].column_count = (size_t)sqlite3_column_count(all.statement);
        TRY(select_end(&all));
    }
    return NULL;
}

static void forget_statements(struct table_inserter *table)
{
    sqlite3_finalize(table->many);
    sqlite3_finalize(table->one);
    table->many = table->one = NULL;
}

void inserter_deinit(struct inserter *inserter)
{
    for (enum table table = 0; table < TABLE_COUNT; table++)
        forget_statements(&inserter->tables[table]);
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
    AUTO_TEXT row = {0};
    AUTO_TEXT values = {0};
    for (size_t column = 0; column < table->column_count; column++)
        text_add_item(&row, ",", table->columns >> column & 1 ? "?" : "NULL");
    for (size_t i = 0; i < rows; i++)
        text_add_item(&values, "),(", text_string(&row));
    /* OR FAIL spares SQLite a journal for each statement; any failure ends the whole transaction. */
    struct select insert = select_rows(inserter->database, "INSERT OR FAIL INTO %s VALUES (%s)",
                                       table_info(which).name, text_string(&values));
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

struct error *inserter_write(struct inserter *inserter, const struct batch *batch)
{
    struct table_inserter *table = &inserter->tables[batch->table];
    uint32_t columns = used_columns(batch, table->columns);
    if (columns != table->columns)
        forget_statements(table);
    table->columns = columns;
    for (size_t row = 0; row < batch->row_count;) {
        size_t rows = batch->row_count - row >= ROWS_PER_STATEMENT ? ROWS_PER_STATEMENT : 1;
        TRY(insert(inserter, batch, row, rows));
        row += rows;
    }
    return NULL;
}
