/* SQL on the public views: a user's own statements and conditions, and small queries of the program's. */
#pragma once

#include "model/columns.h"
#include "store/reader.h"

/* Runs a user's statements, which may change nothing but temporary views and tables. `limit` caps each
 * result; 0 is no cap. */
MUST_USE struct error *run_user_sql(struct database *database, const char *sql, size_t limit,
                                    struct row_sink *sink);
/* From now on the views show only these recordings. `ids` has commas between them. */
MUST_USE struct error *narrow_views(struct database *database, const char *ids);
/* Streams a query of our own. */
MUST_USE struct error *stream_query(struct database *database, const char *sql, struct row_sink *sink);

/* A usage error unless --where is one condition on the view. */
MUST_USE struct error *check_where(struct database *database, const char *view, const char *condition);
/* Visits a recording's rows of a view that meet it. `position` is a branch's, and 0 in a view of samples. */
MUST_USE struct error *visit_where(struct table_source source, enum view view, const char *condition,
                                   void (*visit)(void *context, uint32_t sample, uint32_t position),
                                   void *context);
