/* Runs SQL and streams its results. */
#pragma once

#include "model/rows.h"
#include "store/database.h"

/* Runs a user's statements, none of which may change anything. `limit` caps each result; 0 is no cap. */
MUST_USE struct error *run_user_sql(struct database *database, const char *sql, size_t limit,
                                    struct row_sink *sink);
/* Streams a query of our own, and ends it. With `columns` NULL they come from the query. */
MUST_USE struct error *stream_rows(struct select *rows, const char *title, const struct column *columns,
                                   size_t limit, struct row_sink *sink);
/* Text stays until the statement's next row. */
struct value column_value(sqlite3_stmt *statement, int column);
