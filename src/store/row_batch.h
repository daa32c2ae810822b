/* Rows of one table on their way to the database, and a virtual table that lets SQL read them. */
#pragma once

#include "base/text.h"
#include "store/tables.h"

enum cell_type { CELL_NULL, CELL_INTEGER, CELL_TEXT, CELL_BLOB };

struct row_batch {
    enum table table;
    size_t row_count, row_capacity, column_count;
    int64_t *values; /* text is its offset in `texts` << 32 | its length */
    uint8_t *types;
    struct text texts;
    struct row_batch *next;
};

/* `_batch(?)` is a table of the rows of the batch that is bound to it. Its columns are c0, c1 and so on. */
MUST_USE struct error *row_batch_register(struct database *database);
void row_batch_bind(sqlite3_stmt *statement, const struct row_batch *batch);
