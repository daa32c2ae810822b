#include "store/reader.h"

#include "store/chunks/columns.h"

/* Ids are dense, so a wider gap means damage; it must not become a huge allocation. */
enum { MAX_ID_GAP = 1 << 24 };

static const char *pooled_text(struct select *rows, int index, const struct stored_column *column,
                               struct string_pool *texts)
{
    const char *text = select_text(rows, index);
    AUTO_TEXT repaired = {0};
    if (text && column->type == CELL_TEXT) { /* one malformed text makes a Parquet reader refuse the file */
        text_add_repaired(&repaired, span_of(text));
        text = text_string(&repaired);
    }
    return string_pool_text(texts, string_pool_id(texts, text));
}

static struct error *visit_rows(struct table_source source, enum table table, row_visitor visit,
                                void *context)
{
    const struct stored_table *stored = stored_table(table);
    long long base = table == TABLE_RECORDINGS ? 0 : recording_base(source.recording_id);
    AUTO_FREE char *row = xcalloc(1, stored->row_size);
    struct select rows = select_columns(source.database, table, UINT32_MAX, ID_RANGE(base));
    for (uint32_t last = 0; select_next(&rows);) {
        uint32_t id = (uint32_t)select_integer(&rows, 0);
        if (id < last || (id - last > MAX_ID_GAP && !stored->owner && table != TABLE_RECORDINGS))
            rows.error = database_damaged(source.database, "its ids are out of order");
        last = id;
        if (stored->owner || table == TABLE_RECORDINGS)
            memcpy(row, &id, sizeof id);
        for (int i = 0; i < (int)stored->column_count; i++) {
            const struct stored_column *column = &stored->columns[i];
            if (column->type == CELL_INTEGER)
                set_integer(row, column, select_cell(&rows, i + 1, column));
            else
                *(const char **)(void *)(row + column->offset) =
                    pooled_text(&rows, i + 1, column, source.texts);
        }
        if (!rows.error)
            visit(context, id, row);
    }
    return select_end(&rows);
}

static struct error *visit_chunks(struct table_source source, enum table table, row_visitor visit,
                                  void *context)
{
    const struct stored_table *stored = stored_table(table);
    CLEANUP(column_reader_free)
    struct column_reader reader = {source.database, recording_base(source.recording_id), table,
                                   .wanted = packed_columns(table)};
    size_t count;
    TRY(store_count(source, table, &count));
    bool has_gaps = stored->flags & PACKED_LATE;
    size_t most = count;
    TRY(has_gaps ? store_count(source, TABLE_CODE, &most) : NULL);
    if (count > most)
        return database_damaged(source.database, "its ids are out of order");
    AUTO_FREE char *row = xcalloc(1, stored->row_size);
    for (size_t batch = 0; batch * BATCH_ROWS < count; batch++) {
        TRY(monitor_check(source.database->monitor));
        TRY(columns_fetch(&reader, batch));
        TRY(columns_unpack(&reader));
        size_t rows = MIN(count - batch * BATCH_ROWS, BATCH_ROWS);
        if (has_gaps ? reader.count > rows : reader.count != rows)
            return database_damaged(source.database, "rows are missing");
        for (size_t i = 0; i < reader.count; i++) {
            for (size_t column = 0; column < stored->column_count; column++)
                set_integer(row, &stored->columns[column], reader.values[column][i]);
            visit(context, (uint32_t)(batch * BATCH_ROWS + i + 1), row);
        }
    }
    return NULL;
}

struct error *store_visit(struct table_source source, enum table table, row_visitor visit, void *context)
{
    bool is_packed = packed_columns(table) + 1 == 1U << stored_table(table)->column_count;
    return (is_packed ? visit_chunks : visit_rows)(source, table, visit, context);
}

struct loading {
    const struct stored_table *table;
    struct row_array *array;
    bool is_list;
};

static void *add_row(const struct loading *loading)
{
    struct row_array *array = loading->array;
    if (array->count == array->capacity)
        array->items = vec_grow(array->items, &array->capacity, array->count + 1, loading->table->row_size);
    return array->items + array->count++ * loading->table->row_size;
}

static void add_null_row(const struct loading *loading)
{
    void *row = memset(add_row(loading), 0, loading->table->row_size);
    for (size_t i = 0; i < loading->table->column_count; i++)
        if (loading->table->columns[i].type == CELL_INTEGER)
            set_integer(row, &loading->table->columns[i], null_of(&loading->table->columns[i]));
}

static void keep_row(void *context, uint32_t id, const void *row)
{
    const struct loading *loading = context;
    while (!loading->is_list && loading->array->count < id)
        add_null_row(loading);
    if (loading->is_list || id == loading->array->count)
        memcpy(add_row(loading), row, loading->table->row_size);
}

struct error *store_load(struct table_source source, enum table table, void *vec)
{
    struct loading loading = {stored_table(table), vec,
                              stored_table(table)->owner || table == TABLE_RECORDINGS};
    if (!loading.is_list)
        add_null_row(&loading);
    return store_visit(source, table, keep_row, &loading);
}

struct error *store_count(struct table_source source, enum table table, size_t *count)
{
    int64_t last;
    TRY(database_integer(source.database, &last, "SELECT max(id) FROM %s WHERE id " IN_RECORDING,
                         stored_table(table)->name, ID_RANGE(recording_base(source.recording_id))));
    *count = (uint32_t)last;
    return NULL;
}
