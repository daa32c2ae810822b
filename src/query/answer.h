/*
 * An answer: typed rows, the notes that explain them, and the error if there was one.
 *
 * It is a sink that keeps what it is sent, for code that computes with rows. Rows that only have to be
 * written go straight to the writer's sink, and are not kept.
 */
#pragma once

#include "base/arena.h"
#include "base/monitor.h"
#include "model/rows.h"

/* It must not move. Its text is its own, and is terminated. */
struct answer {
    struct row_sink sink; /* first, so that a sink's functions find the rest. It takes one result */
    VEC(struct column) columns;
    VEC(struct value) values; /* row by row */
    size_t rows;
    VEC(struct note) notes;
    struct error *error;
    struct arena texts;
};

void answer_init(struct answer *answer);
void answer_add_note(struct answer *answer, const struct note *note);
void answer_free(struct answer *answer);

const struct value *answer_row(const struct answer *answer, size_t row);
/* NULL if there is no such column. */
struct value answer_value(const struct answer *answer, size_t row, const char *column);
/* Leaves out the columns that are NULL in every row. */
void answer_drop_empty_columns(struct answer *answer);
/* Sends the kept rows on, if there was a result. */
MUST_USE struct error *answer_send(const struct answer *answer, struct row_sink *sink);
