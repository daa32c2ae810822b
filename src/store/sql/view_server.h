/*
 * What SQLite asks of the engine, so that a user's SQL gets the views of samples from the column chunks.
 *
 * The store makes a plan of each place where a statement reads such a view: the columns in use, and the order
 * that would save SQLite a sort. Each time SQLite starts to read there, the store adds tests that the rows
 * must pass. The engine (query/sql/view_scan.h) then gives the rows as words, a window at a time.
 */
#pragma once

#include "model/columns.h"
#include "store/database.h"

enum { MOST_VIEW_COLUMNS = 96, MOST_FIRST_ROWS = BATCH_ROWS };

/* Here and below, a column is an index into the plan's. */
struct sort_key {
    size_t column;
    bool descends;
};

/* Rows come by rising id, wherever the keys leave the order open. NULL is the least of values. */
struct view_plan {
    enum view view;
    VEC(const struct column_info *) columns;
    VEC(struct sort_key) order;
    bool drops_repeats; /* a row may be left out if an equal one came before it */
    size_t repeats;     /* one more than the column that tells how many rows one stands for; 0: none */
    size_t first_rows;  /* SQLite will most likely stop after so many; 0: not known */
};

enum text_test { TEXT_ANY, TEXT_IS, TEXT_IS_NOT, TEXT_RESEMBLES, TEXT_LIKE, TEXT_GLOB };

struct column_test {
    size_t column;
    bool is_new; /* it may differ from what it was at the last start */
    bool takes_null, takes_values;
    /* For numbers, as ordered_number() gives them. */
    int64_t least, most;
    bool takes_outside;   /* of that range, and not inside */
    VEC(int64_t) numbers; /* if there are any, it must be one of them too; rising */
    /* For text. */
    enum text_test text_test;
    VEC(char *) texts;
};

struct column_tests {
    struct column_test *items;
    size_t count, capacity;
};

/* An integer that sorts as a column's number does. */
static inline int64_t ordered_number(enum column_type type, uint64_t word)
{
    return (int64_t)(type == COLUMN_REAL && word >> 63 ? word ^ INT64_MAX : word);
}

bool test_takes_number(const struct column_test *test, int64_t number);
bool test_takes_text(const struct column_test *test, const char *text);

/* The rows at hand. The current one's value is columns[c].words[rows[at]], if `at` is below columns[c].end.
 */
struct view_window {
    const struct texts *texts;
    const uint32_t *rows;
    size_t at, count; /* a count of 0 is the end */
    struct {
        uint64_t *words;
        size_t end;
    } columns[MOST_VIEW_COLUMNS];
};

/* A plan outlives its window, and tests last until the next start. */
struct view_server {
    struct view_window *(*open)(struct database *database, const struct view_plan *plan);
    struct error *(*start)(struct view_window *window, const struct column_tests *tests);
    struct error *(*advance)(struct view_window *window);
    /* Moves a column's `end` past the current row. */
    void (*derive)(struct view_window *window, size_t column);
    /* Tells the current row from all others of the view, under a plan with no order. */
    int64_t (*row_id)(const struct view_window *window);
    void (*close)(struct view_window *window);
};
