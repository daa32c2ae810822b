/* SQL on the public views: a user's own statements and conditions, and small queries of the program's. */
#pragma once

#include "store/reader.h"
#include "store/sql/view_server.h"

/* A user's statements, which may change nothing but temporary views and tables. */
struct user_sql {
    struct database *database;
    const char *text;
    size_t limit;              /* caps each result; 0 is no cap */
    const char *recording_ids; /* that the views show, with commas between them; NULL: all */
    const struct view_server *views;
    /* Sends the rows of a command, such as "mem --by level", to the sink. */
    struct error *(*run_report)(void *context, const char *command, struct row_sink *sink);
    void *context;
};

MUST_USE struct error *run_user_sql(const struct user_sql *script, struct row_sink *sink);
/* Streams a query of our own. */
MUST_USE struct error *stream_query(struct database *database, const char *sql, struct row_sink *sink);

/* A usage error unless --where is one condition on the view. */
MUST_USE struct error *check_where(struct database *database, const char *view, const char *condition);
/* Visits a recording's rows of a view that meet it. `position` is a branch's, and 0 in a view of samples. */
MUST_USE struct error *visit_where(struct table_source source, const struct view_server *views,
                                   enum view view, const char *condition,
                                   void (*visit)(void *context, uint32_t sample, uint32_t position),
                                   void *context);
