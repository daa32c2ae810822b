/*
 * The private tables. schema.c declares each column once, beside the member of the model that it holds, and
 * creating, migrating, writing, packing and reading all follow from that. For this folder only.
 *
 * Each recording owns a range of 2^32 ids in every table, from its base up, and a table's first column is an
 * id in that range. Every other id is counted from the base, which keeps it as short in the twentieth
 * recording as in the first.
 */
#pragma once

#include "base/cursor.h"
#include "model/recording.h"
#include "store/connection.h"

enum cell_type {
    CELL_INTEGER,    /* a uint32_t or a uint64_t */
    CELL_TEXT,       /* a string, whose UTF-8 is repaired */
    CELL_RAW_TEXT,   /* a string, as a BLOB */
    CELL_SPAN_TEXT,  /* a struct span of ASCII */
    CELL_SPAN_BYTES, /* a struct span, as a BLOB */
};

enum column_flag {
    ZERO_IS_NULL = 1, /* otherwise UNKNOWN is */
    PACKED = 2,       /* it has column chunks too */
    SINCE_2 = 4,      /* the format that brought it */
    /* Of a table that has a row for only some code. `symbolize` changes it, so it is packed from its rows
       afterwards. */
    PACKED_LATE = 8,
    SINCE_3 = 16,
};

struct stored_column {
    const char *name;
    uint16_t offset, size;
    enum cell_type type;
    unsigned flags;
};

enum { MAX_STORED_COLUMNS = 31 };

struct stored_table {
    const char *name;
    size_t row_size;
    const struct stored_column *columns; /* after the first */
    size_t column_count;
    /* A list's first column, which is a row's first member; with the second it is the key. Otherwise NULL. */
    const char *owner;
    unsigned flags; /* SINCE_2, SINCE_3, PACKED_LATE */
};

const struct stored_table *stored_table(enum table table);

/* Rows that only the store sees. */
struct stored_branch_stack {
    uint64_t hw_index;
    struct span counters, entries; /* JSON arrays of numbers, which the views can unpack */
};

struct stored_code {
    struct span data;
};

struct stored_chunk {
    uint64_t min, max; /* UNKNOWN if all are NULL */
    struct span data;
};

static inline uint64_t null_of(const struct stored_column *column)
{
    return column->flags & ZERO_IS_NULL ? 0 : UNKNOWN;
}

static inline uint64_t integer_in(const void *row, const struct stored_column *column)
{
    const void *member = (const char *)row + column->offset;
    return column->size == sizeof(uint64_t) ? *(const uint64_t *)member : *(const uint32_t *)member;
}

static inline void set_integer(void *row, const struct stored_column *column, uint64_t value)
{
    void *member = (char *)row + column->offset;
    if (column->size == sizeof(uint64_t))
        *(uint64_t *)member = value;
    else
        *(uint32_t *)member = (uint32_t)known_or(value, 0);
}

static inline const char *key_column(const struct stored_table *table)
{
    return table->owner ? table->owner : "id";
}

static inline long long recording_base(uint32_t recording_id)
{
    uint64_t base = ((uint64_t)recording_id - 1) << 32;
    return (long long)base;
}

/* For a format: `WHERE id " IN_RECORDING, ID_RANGE(base)`. */
#define IN_RECORDING "BETWEEN %lld AND %lld"
#define ID_RANGE(base) (long long)(base), (long long)((uint64_t)(base) + UINT32_MAX)

/* The format that brought a table or a column with these flags. */
static inline int format_of(unsigned flags)
{
    return flags & SINCE_3 ? 3 : flags & SINCE_2 ? 2 : 1;
}

/* Creates a table with its first `count` columns. */
MUST_USE struct error *schema_create_table(struct database *database, const struct stored_table *table,
                                           size_t count);
MUST_USE struct error *schema_has_column(struct database *database, const char *table, const char *column,
                                         bool *has);
/* Adds those of the first `count` columns that the table lacks. */
MUST_USE struct error *schema_widen_table(struct database *database, const struct stored_table *table,
                                          size_t count);
