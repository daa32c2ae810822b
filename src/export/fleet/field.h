/* A column in memory, of a row group or of a cache. */
#pragma once

#include "base/string_pool.h"
#include "export/parquet/column.h"
#include "store/database.h"

/* Holds either form of struct parquet_values. Text is always coded. */
struct field {
    char *name;
    bool is_text, is_coded;
    int64_t *integers;
    bool *is_present;
    uint32_t *codes;
    struct interner distinct_integers;
    struct string_pool pool;
    VEC(const char *) distinct_texts;
};

/* Fields of one length. All zeros is an empty batch. */
struct batch {
    VEC(struct field) fields;
    size_t rows, capacity;
};

/* Only before the first row. */
void batch_add_field(struct batch *batch, const char *name, bool is_text, bool is_coded);
/* Adds rows, whose cells the caller then sets, and returns the first. */
size_t batch_add_rows(struct batch *batch, size_t count);
/* NULL if there is none. */
struct field *batch_find(const struct batch *batch, const char *name);
/* Drops the rows, and keeps the fields. */
void batch_clear(struct batch *batch);
void batch_free(struct batch *batch);

/* For a field that is not coded. */
static inline void field_set_integer(struct field *field, size_t row, int64_t value, bool is_present)
{
    field->integers[row] = is_present ? value : 0;
    field->is_present[row] = is_present;
}

/* NULL is allowed. Malformed UTF-8 is repaired, since one such text makes a reader refuse the file. */
void field_set_text(struct field *field, size_t row, const char *text);
/* Copies a cell of the query's current row. A value of the wrong type becomes the query's failure. */
void field_copy(struct field *field, size_t row, struct select *from, int column);
struct parquet_values field_values(const struct field *field, size_t rows);

/* Whether a column of a query on the views holds text. The others hold integers. */
bool column_is_text(const struct select *query, int column);
/* Makes this the query's failure, unless it has one. */
void fail_as_damaged(struct select *query, const char *cause);
