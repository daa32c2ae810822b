/* Turns batches of rows into one INSERT statement each. */
#pragma once

#include "store/narrowing.h"
#include "store/row_batch.h"

struct table_inserter {
    struct table_shape shape;
    uint32_t columns; /* a mask of those that the statement names; the others have been NULL so far */
    sqlite3_stmt *insert;
};

struct inserter {
    struct database *database;
    struct table_inserter tables[TABLE_COUNT];
};

MUST_USE struct error *inserter_init(struct inserter *inserter, struct database *database);
MUST_USE struct error *inserter_write(struct inserter *inserter, const struct row_batch *batch);
/* Must follow the last batch, before anything is read or committed. */
MUST_USE struct error *inserter_finish(struct inserter *inserter);
void inserter_deinit(struct inserter *inserter);
