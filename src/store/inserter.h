/* Turns batches of rows into INSERT statements of many rows each. */
#pragma once

#include "store/narrowing.h"
#include "store/writer.h"

enum { ROWS_PER_STATEMENT = 32 };

struct table_inserter {
    struct table_shape shape;
    uint32_t columns; /* a mask of those that the statements bind; the others have been NULL so far */
    sqlite3_stmt *many, *one;
};

struct inserter {
    struct database *database;
    struct table_inserter tables[TABLE_COUNT];
};

MUST_USE struct error *inserter_init(struct inserter *inserter, struct database *database);
MUST_USE struct error *inserter_write(struct inserter *inserter, const struct batch *batch);
/* Must follow the last batch, before anything is read or committed. */
MUST_USE struct error *inserter_finish(struct inserter *inserter);
void inserter_deinit(struct inserter *inserter);
