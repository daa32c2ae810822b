/* Helps a report to rank its groups and to hand rows to a sink. */
#pragma once

#include "base/arena.h"
#include "query/question.h"

/* Add the columns, begin, add each row's values and send it, then end. The first failure is kept until the
 * end. */
struct result {
    const struct question *question;
    struct row_sink *sink;
    VEC(struct column) columns;
    VEC(struct value) values;
    struct error *error;
    struct arena texts; /* of the row at hand */
    struct text scratch;
    size_t rows;
    bool begun;
    struct note if_empty;
    const char *basis; /* unless NULL, the value of a last column `basis`; a person is told by a note */
};

/* For `if_empty`. */
#define IF_NO_ROWS(code, sentence) ((struct note){code, .text = (sentence)})

struct result result_for(const struct question *question, struct row_sink *sink);
void result_add_column(struct result *result, const char *name, enum column_style style,
                       unsigned dispensable);
void result_add_columns(struct result *result, const struct column *columns, size_t count);
void result_begin(struct result *result, const char *title);
void result_add(struct result *result, struct value value);
/* The value of a column's word. */
void result_add_word(struct result *result, enum column_type type, uint64_t word);
void result_add_values(struct result *result, const struct value *values, size_t count);
void result_send(struct result *result);
/* Tells the user if fewer than `available` rows were shown, or none. */
MUST_USE struct error *result_end(struct result *result, size_t available);

void note_rows_cut(const struct monitor *monitor, size_t shown, size_t available);

/* For people: lines of text that are printable already, under a title; or nothing, if there are none. */
MUST_USE struct error *show_prose(const char *title, struct text *lines, struct row_sink *sink);

/* A timeline or a histogram that stops halfway misleads, so by default a table has more room for one. */
static inline size_t limit_of_series(const struct question *question)
{
    return question->limit_is_default ? 4 * question->limit : question->limit;
}

struct ranking {
    uint32_t *items;
    size_t count, capacity;
};

typedef int (*rank_order)(const void *context, uint32_t a, uint32_t b);

/* Sorts the ids, and keeps only the first `limit` (0: all). Returns how many there were. */
size_t rank(struct ranking *ids, size_t limit, rank_order order, const void *context);
/* The same for the ids from 1 to `count`. */
size_t rank_all(struct ranking *ids, size_t count, size_t limit, rank_order order, const void *context);
