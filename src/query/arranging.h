/*
 * --order-by and --match, for any report whose rows are a list. The report gives all its rows to this sink,
 * which keeps those that match, and only as many of the first as are to be shown.
 */
#pragma once

#include "query/question.h"

struct arranged_row;

/* It must not move. */
struct arranging {
    struct row_sink sink; /* first, so that a sink's functions find the rest */
    const struct question *question;
    struct row_sink *next;
    const struct column *columns;
    size_t column_count, key, matches;
    bool has_key; /* some result had the column to order by */
    VEC(struct arranged_row *) rows;
    struct arranged_row *bar; /* no row after it can be among the first */
    struct text names;
};

static inline bool is_arranged(const struct question *question)
{
    return question->arrangement.order_by || question->arrangement.match;
}

void arranging_init(struct arranging *arranging, const struct question *question, struct row_sink *next);
/* After the last result: a usage error if none had the column. */
MUST_USE struct error *arranging_check(struct arranging *arranging);
void arranging_free(struct arranging *arranging);
