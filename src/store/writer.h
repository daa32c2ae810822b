/*
 * Bulk inserts of one recording's rows, on a thread of their own.
 *
 * The connection belongs to that thread from the first row until writer_flush() returns. Start a row
 * with writer_row() and put its columns in order; those left out are NULL. A row is valid until the
 * next one of its table is started.
 */
#pragma once

#include "store/row_batch.h"

struct row {
    int64_t *value;
    uint8_t *type;
    struct row_batch *batch;
};

struct writer;

/* Call writer_destroy() whatever the result. */
MUST_USE struct error *writer_create(struct database *database, int64_t base, struct writer **writer);
/* `id` is the first column, counted from the recording's base. */
struct row writer_row(struct writer *writer, enum table table, uint32_t id);
/* Waits until all rows are in the database. Returns the first failure; rows after it were dropped. */
MUST_USE struct error *writer_flush(struct writer *writer);
/* Whether writer_flush() has a failure to tell. */
bool writer_failed(struct writer *writer);
void writer_destroy(struct writer *writer);

static inline void put_if(struct row *row, bool known, int64_t value)
{
    *row->value++ = value;
    *row->type++ = known ? CELL_INTEGER : CELL_NULL;
}

static inline void put_integer(struct row *row, int64_t value)
{
    put_if(row, true, value);
}

/* Addresses and registers are stored with their bits as they are. */
static inline void put_word(struct row *row, uint64_t value)
{
    put_if(row, true, (int64_t)value);
}

/* For ids and measurements, where 0 means "none". */
static inline void put_nonzero(struct row *row, uint64_t value)
{
    put_if(row, value != 0, (int64_t)value);
}

/* For values that are negative when unknown. */
static inline void put_known(struct row *row, int64_t value)
{
    put_if(row, value >= 0, value);
}

/* Repairs invalid UTF-8. NULL is allowed. */
void put_text(struct row *row, const char *text);
/* Stores the bytes as they are. */
void put_bytes(struct row *row, enum cell_type type, const void *bytes, size_t size);
