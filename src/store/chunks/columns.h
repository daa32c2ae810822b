/*
 * Reads one batch of a table as a vector for each wanted column. For this folder only.
 *
 * A column comes from its chunk if it has one, and otherwise from the rows. So the same code reads columns
 * that are not packed, and the rows that a migration packs.
 */
#pragma once

#include "store/chunks/packing.h"

/* The caller sets the first four; the rest starts as zeros. */
struct column_reader {
    struct database *database;
    long long base;
    enum table table;
    uint32_t wanted; /* a bit for each column */
    size_t count; /* the rows up to the last that is there; any gaps, and the rest of the batch, are NULL */
    uint64_t *values[MAX_STORED_COLUMNS];
    struct text chunks[MAX_STORED_COLUMNS];
    struct packing packing;
    sqlite3_stmt *chunk_query;
};

/* Batch 0 starts at id 1. This step uses the connection. */
MUST_USE struct error *columns_fetch(struct column_reader *reader, size_t batch);
/* This one does not, so threads can take it at the same time. */
MUST_USE struct error *columns_unpack(struct column_reader *reader);
/* A chunk's least and greatest value: UNKNOWN if it has none, and the widest range if there is no chunk. */
MUST_USE struct error *columns_bounds(struct column_reader *reader, size_t batch, size_t column,
                                      uint64_t bounds[2]);

void column_reader_free(struct column_reader *reader);

uint32_t packed_columns(enum table table);
/* A query of some columns, after the first, of the rows from one id to another. */
struct select select_columns(struct database *database, enum table table, uint32_t wanted, long long first,
                             long long last);
/* An integer of that query. A value of another type becomes the query's failure. */
uint64_t select_cell(struct select *rows, int index, const struct stored_column *column);
