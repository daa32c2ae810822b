#include "store/inserter.h"

/* Always named, so that no statement is without a column. */
enum { SECOND_COLUMN = 2 };

/* For fewer, asking for the table's last id costs more than it can save. */
enum { FEWEST_ROWS_FOR_AUTOMATIC_IDS = 64 };

struct error *inserter_init(struct inserter *inserter, struct database *database)
{
    *inserter = (struct inserter){.database = database};
    for (enum table table = 0; table < TABLE_COUNT; table++)
        TRY(table_shape_load(&inserter->tables[table].shape, database, table_info(table).name));
    return row_batch_register(database);
}

struct error *inserter_finish(struct inserter *inserter)
{
    struct table_shape *shape = &inserter->tables[TABLE_SAMPLES].shape;
    return table_shape_declare(shape, inserter->database, shape->columns.count);
}

void inserter_deinit(struct inserter *inserter)
{
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        sqlite3_finalize(inserter->tables[table].insert);
        table_shape_free(&inserter->tables[table].shape);
    }
}

static uint32_t used_columns(const struct row_batch *batch, uint32_t known)
{
    for (size_t column = 0; column < batch->column_count; column++)
        for (size_t row = 0; row < batch->row_count && !(known >> column & 1); row++)
            if (batch->types[row * batch->column_count + column] != CELL_NULL)
                known |= 1U << column;
    return known;
}

static struct error *prepare(struct inserter *inserter, struct table_inserter *table, uint32_t columns)
{
    AUTO_TEXT names = {0};
    AUTO_TEXT cells = {0};
    for (uint32_t left = columns; left; left &= left - 1) {
        text_add_item(&names, ",", table->shape.columns.items[__builtin_ctz(left)]);
        text_format(&cells, "%sc%d", cells.count ? "," : "", __builtin_ctz(left));
    }
    /* OR FAIL spares SQLite a journal for each statement; any failure ends the whole transaction. */
    struct select insert =
        select_rows(inserter->database, "INSERT OR FAIL INTO %s (%s) SELECT %s FROM _batch(?)",
                    table->shape.table, text_string(&names), text_string(&cells));
    sqlite3_finalize(table->insert);
    table->insert = insert.statement;
    table->columns = columns;
    return insert.error;
}

/* Where SQLite would choose the same ids itself it is left to, which saves it a search for each row. */
static struct error *ids_follow_last(struct inserter *inserter, const struct row_batch *batch, bool *follow)
{
    struct table_info table = table_info(batch->table);
    int64_t last = 0;
    *follow = batch->row_count > FEWEST_ROWS_FOR_AUTOMATIC_IDS && strcmp(table.id_column, "id") == 0;
    if (*follow)
        TRY(database_integer(inserter->database, &last, "SELECT max(id) FROM %s", table.name));
    for (size_t row = 0; *follow && row < batch->row_count; row++)
        *follow = batch->values[row * batch->column_count] - 1 - (int64_t)row == last;
    return NULL;
}

struct error *inserter_write(struct inserter *inserter, const struct row_batch *batch)
{
    struct table_inserter *table = &inserter->tables[batch->table];
    bool automatic_ids;
    TRY(ids_follow_last(inserter, batch, &automatic_ids));
    uint32_t columns = (used_columns(batch, table->columns) | SECOND_COLUMN) & ~(uint32_t)automatic_ids;
    if (batch->table == TABLE_SAMPLES)
        TRY(table_shape_declare(&table->shape, inserter->database, 32 - (size_t)__builtin_clz(columns)));
    if (columns != table->columns)
        TRY(prepare(inserter, table, columns));
    row_batch_bind(table->insert, batch);
    struct error *error =
        sqlite3_step(table->insert) == SQLITE_DONE ? NULL : database_error(inserter->database);
    sqlite3_reset(table->insert);
    return error;
}
