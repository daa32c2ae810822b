/*
 * One statement of a user's, which runs the quicker way. For this folder only.
 *
 * The engine takes some milliseconds to start, and more with large tables of names. So a query first gets a
 * short trial on the stored views. If it ends within that, its rows are the answer. Otherwise they are
 * dropped, and it starts again on served views: as rewriting.h rewords it, if that gets through, and else as
 * it is.
 */
#pragma once

#include "store/sql/served.h"

/* All zeros is empty. It must not move. */
struct statement {
    struct select rows;
    struct intent intent;
    struct serving serving;
    VEC(char *) names; /* of the columns, which no rewording changes */
    bool is_held;      /* all rows are in `held` */
    VEC(sqlite3_value *) held;
    size_t next_held, steps_left;
};

#define AUTO_STATEMENT CLEANUP(statement_free) struct statement

/* Returns SQLite's status. Where the text has no statement, `rows.statement` stays NULL. */
int statement_prepare(struct statement *statement, struct database *database, const char *sql,
                      const char **rest);

struct reading {
    const struct view_server *server;
    size_t limit;         /* of the rows that will be read; 0: all */
    size_t steps_per_row; /* that each row adds to the trial */
};

MUST_USE struct error *statement_start(struct statement *statement, struct reading reading);
/* False at the end, and on a failure, which statement_end() returns. */
bool statement_next(struct statement *statement);
sqlite3_value *statement_value(const struct statement *statement, size_t column);
MUST_USE struct error *statement_end(struct statement *statement);
void statement_free(struct statement *statement);
