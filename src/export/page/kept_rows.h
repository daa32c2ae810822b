/* A sink that keeps a small result, so that it can be looked at before it is written. */
#pragma once

#include "base/arena.h"
#include "model/rows.h"

struct kept_rows {
    struct row_sink sink; /* first, so that a sink's functions find the rest */
    VEC(struct column) columns;
    VEC(struct value) values; /* row by row */
    size_t count;
    struct arena texts;
};

/* Further results add their rows, and must have the same columns. */
void kept_rows_init(struct kept_rows *rows);
void kept_rows_free(struct kept_rows *rows);

/* Sends them on, as one result. */
MUST_USE struct error *kept_rows_send(const struct kept_rows *rows, struct row_sink *sink);
const struct value *kept_row(const struct kept_rows *rows, size_t index);
/* NULL if there is no such column. Text is terminated. */
struct value kept_value(const struct kept_rows *rows, size_t index, const char *column);
