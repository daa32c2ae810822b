/*
 * The views of samples as virtual tables, with the engine behind them. For this folder only.
 *
 * For one statement, serving.c puts temporary views on such tables in front of the stored ones.
 * served_plan.c answers SQLite's planner, column_tests.c turns its constraints into tests, and served_table.c
 * hands it the rows. SQLite checks a constraint again unless the test is known to be exact, so an inexact
 * test only has to pass too much.
 */
#pragma once

#include "store/sql/guard.h"
#include "store/sql/view_server.h"

/* EXPLAIN QUERY PLAN shows it after the number of a plan. */
#define PLAN_MARK "chunks"
/* A column of each table: how many equal rows this one stands for. See rewriting.h. */
#define REPEATS_COLUMN "_repeats"
#define VIEWS_OF_SAMPLES                                                                                     \
    (VIEW_BIT(VIEW_SAMPLES) | VIEW_BIT(VIEW_MEM_SAMPLES) | VIEW_BIT(VIEW_INFERRED_ACCESSES) |                \
     VIEW_BIT(VIEW_IBS_OP_SAMPLES) | VIEW_BIT(VIEW_IBS_FETCH_SAMPLES))

/* The first columns of every table. */
enum { ID_COLUMN, RECORDING_COLUMN, COLUMN_OF_REPEATS };

/* A view's virtual table. It lasts as long as the connection. */
struct served_view {
    struct database *database;
    enum view view;
    VEC(const struct column_info *) columns; /* in the table's order, which is not the view's */
    bool has_affinity[MOST_VIEW_COLUMNS];
    char *declaration;
};

struct served_table {
    sqlite3_vtab base;
    const struct served_view *served;
};

/* A constraint that SQLite gives a value for at each start. */
struct constraint {
    unsigned char operation;
    bool is_list, is_constant, is_exact;
};

struct served_plan {
    struct view_plan wanted;
    uint8_t places[MOST_VIEW_COLUMNS]; /* of the table's columns among the wanted ones, plus one */
    VEC(struct constraint) constraints;
    struct column_tests tests;      /* one for each constraint */
    bool seeks_id, seeks_recording; /* by values from elsewhere in the statement */
    struct view_window *window;     /* kept, since SQLite opens a subquery's tables anew for each row */
};

/* Of one statement. The caller sets the first two, and the rest starts as zeros. */
struct serving {
    struct database *database;
    const struct view_server *server;
    uint32_t views; /* that are shadowed */
    double recordings, samples, stacks;
    bool meets_any_type; /* the statement has columns or casts that are not the views' */
    bool is_random;      /* so each row counts, even if it equals another */
    size_t conditions;   /* that its WHERE clauses seem to have */
    bool is_correlated;  /* it has such a subquery */
    VEC(struct served_plan *) plans;
    struct error *error; /* of the engine, where SQLite knows only that it failed */
};

/* Whether serving could change anything for this statement. */
bool is_servable(const struct database *database, const struct intent *intent);
/* Shadows those of the statement's views that gain from it. The statement must then be prepared anew. */
MUST_USE struct error *serving_begin(struct serving *serving, const char *sql, const struct intent *intent);
/* Whether a reworded statement is valid, and starts no view again and again that counts repeats. */
bool is_sound_rewording(const struct serving *serving, const char *sql);
/* Frees the plans of a statement that has been finalized. */
void serving_forget_plans(struct serving *serving);
/* After the statement is finalized: brings the stored views back. */
MUST_USE struct error *serving_end(struct serving *serving);
void serving_free(struct serving *serving);

/* A query that gives the view from its table, which is made if need be. The caller frees it. */
MUST_USE struct error *select_served(const struct serving *serving, enum view view, bool counts_repeats,
                                     char **sql);
int plan_served_table(sqlite3_vtab *table, sqlite3_index_info *index);

/* Whether a test can be made of it. Sets `is_exact`. `value` is NULL unless it is a constant. */
bool can_test(struct constraint *constraint, enum column_type type, sqlite3_value *value,
              const char *collation);
/* Returns SQLite's status. */
int make_test(struct column_test *test, struct constraint constraint, enum column_type type,
              sqlite3_value *value);
void column_test_free(struct column_test *test);
