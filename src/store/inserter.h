/*
 * Inserts a batch of the model's structs with one statement. For this folder only.
 *
 * Binding each value would cost more than storing it. So a virtual table shows the structs to SQLite, and
 * `INSERT INTO _samples SELECT ... FROM _batch(?)` copies them without leaving SQLite's own loop.
 */
#pragma once

#include "base/arena.h"
#include "store/schema.h"

struct row_batch {
    enum table table;
    const struct stored_table *stored;
    size_t count, capacity;
    int64_t *ids;
    char *rows;
    struct arena texts; /* all that the rows point to */
    size_t text_bytes;
    struct row_batch *next;
};

struct inserter {
    struct database *database;
    struct table_inserter {
        uint32_t columns; /* a bit for each that the statement names; the others have been NULL so far */
        bool names_ids;
        sqlite3_stmt *insert;
    } tables[TABLE_COUNT];
};

MUST_USE struct error *inserter_init(struct inserter *inserter, struct database *database);
MUST_USE struct error *inserter_write(struct inserter *inserter, const struct row_batch *batch);
void inserter_deinit(struct inserter *inserter);
