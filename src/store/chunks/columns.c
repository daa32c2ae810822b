#include "store/chunks/columns.h"

uint32_t packed_columns(enum table table)
{
    uint32_t mask = 0;
    for (size_t i = 0; i < stored_table(table)->column_count; i++)
        mask |= stored_table(table)->columns[i].flags & PACKED ? 1U << i : 0;
    return mask;
}

struct select select_columns(struct database *database, enum table table, uint32_t wanted, long long first,
                             long long last)
{
    const struct stored_table *stored = stored_table(table);
    const char *key = key_column(stored);
    AUTO_TEXT names = {0};
    for (size_t i = 0; i < stored->column_count; i++)
        if (wanted >> i & 1)
            text_format(&names, ", %s", stored->columns[i].name);
    return select_rows(database, "SELECT %s%s FROM %s WHERE %s " IN_RECORDING " ORDER BY 1%s", key,
                       text_string(&names), stored->name, key, first, last, stored->owner ? ", 2" : "");
}

uint64_t select_cell(struct select *rows, int index, const struct stored_column *column)
{
    sqlite3_value *cell = sqlite3_column_value(rows->statement, index);
    int type = sqlite3_value_type(cell);
    if (type == SQLITE_INTEGER)
        return (uint64_t)sqlite3_value_int64(cell);
    if (type != SQLITE_NULL && !rows->error) {
        AUTO_FREE char *cause = xformat("a value of %s has the wrong type", column->name);
        rows->error = database_damaged(rows->database, cause);
    }
    return null_of(column);
}

static const struct stored_column *column_at(const struct column_reader *reader, int index)
{
    return &stored_table(reader->table)->columns[index];
}

static void fill_with_null(struct column_reader *reader, int column, size_t first)
{
    uint64_t *rest = reader->values[column] + first;
    size_t count = BATCH_ROWS - first;
    if (count)
        rest[0] = null_of(column_at(reader, column));
    for (size_t done = 1; done < count; done *= 2) /* under sanitizers a plain loop is far slower */
        memcpy(rest + done, rest, MIN(done, count - done) * sizeof *rest);
}

static struct error *read_rows(struct column_reader *reader, size_t batch, uint32_t wanted)
{
    long long first = reader->base + (long long)batch * BATCH_ROWS + 1;
    for (uint32_t left = wanted; left; left &= left - 1)
        fill_with_null(reader, __builtin_ctz(left), 0);
    const struct stored_column *columns = column_at(reader, 0);
    struct select rows =
        select_columns(reader->database, reader->table, wanted, first, first + BATCH_ROWS - 1);
    while (select_next(&rows)) {
        size_t row = ((uint64_t)select_integer(&rows, 0) - (uint64_t)first) % BATCH_ROWS;
        int index = 1;
        for (uint32_t left = wanted; left; left &= left - 1)
            reader->values[__builtin_ctz(left)][row] =
                select_cell(&rows, index++, &columns[__builtin_ctz(left)]);
        reader->count = row + 1;
    }
    return select_end(&rows);
}

/* Leaves the query on the chunk's row, if there is one. */
static struct error *find_chunk(struct column_reader *reader, size_t batch, size_t column, bool *found)
{
    struct select query = {reader->database, reader->chunk_query, NULL};
    if (!query.statement)
        query = select_rows(reader->database, "SELECT min, max, data FROM _chunks WHERE id = ?");
    reader->chunk_query = query.statement;
    sqlite3_reset(query.statement);
    sqlite3_bind_int64(query.statement, 1, reader->base + chunk_id(reader->table, batch, column));
    *found = select_next(&query);
    return query.error;
}

struct error *columns_fetch(struct column_reader *reader, size_t batch)
{
    uint32_t from_rows = 0;
    reader->count = 0;
    for (uint32_t left = reader->wanted; left; left &= left - 1) {
        int column = __builtin_ctz(left);
        bool found = false;
        if (!reader->values[column])
            reader->values[column] = xcalloc(BATCH_ROWS, sizeof(uint64_t));
        if (column_at(reader, column)->flags & PACKED)
            TRY(find_chunk(reader, batch, (size_t)column, &found));
        const void *bytes = found ? sqlite3_column_blob(reader->chunk_query, 2) : NULL;
        reader->chunks[column].count = 0;
        if (bytes)
            text_add_bytes(&reader->chunks[column], bytes,
                           (size_t)sqlite3_column_bytes(reader->chunk_query, 2));
        else
            from_rows |= 1U << column;
    }
    sqlite3_reset(reader->chunk_query);
    return from_rows ? read_rows(reader, batch, from_rows) : NULL;
}

struct error *columns_unpack(struct column_reader *reader)
{
    for (uint32_t left = reader->wanted; left; left &= left - 1) {
        int column = __builtin_ctz(left);
        struct span bytes = {reader->chunks[column].items, reader->chunks[column].count};
        size_t count = 0;
        if (!bytes.length)
            continue;
        if (!unpack_chunk(&reader->packing, bytes, null_of(column_at(reader, column)), reader->values[column],
                          &count) ||
            (reader->count && count != reader->count))
            return database_damaged(reader->database, "a column chunk is malformed");
        reader->count = count;
        fill_with_null(reader, column, count);
    }
    return NULL;
}

struct error *columns_bounds(struct column_reader *reader, size_t batch, size_t column, uint64_t bounds[2])
{
    bool found;
    TRY(find_chunk(reader, batch, column, &found));
    for (int i = 0; i < 2; i++)
        bounds[i] = !found ? -(uint64_t)i
                           : known_if(sqlite3_column_type(reader->chunk_query, i) != SQLITE_NULL,
                                      (uint64_t)sqlite3_column_int64(reader->chunk_query, i));
    sqlite3_reset(reader->chunk_query);
    return NULL;
}

void column_reader_free(struct column_reader *reader)
{
    sqlite3_finalize(reader->chunk_query);
    for (size_t i = 0; i < MAX_STORED_COLUMNS; i++) {
        free(reader->values[i]);
        vec_free(&reader->chunks[i]);
    }
    packing_free(&reader->packing);
}
