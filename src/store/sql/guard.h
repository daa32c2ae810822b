/*
 * What a user's SQL may do, and the temporary views that stand in front of the public ones. For this folder
 * only.
 */
#pragma once

#include "model/columns.h"
#include "store/connection.h"

#define FINDINGS_TABLE "findings"
#define REPORT_MODULE "report"
#define VIEW_BIT(view) (UINT32_C(1) << (view))

/* What a statement was seen to do while it was prepared. */
struct intent {
    bool is_inquiry; /* SQLite calls a bare `PRAGMA journal_mode` a write, though it only tells the mode */
    bool is_transaction, changes_temporary, changes_other;
    bool describes_findings;
    bool reads_users_own; /* a table or a view whose columns may be of any type */
    uint32_t views;       /* that it reads */
};

/* What a connection keeps for a user's SQL. */
struct sql_state {
    struct intent *intent;   /* of the user's statement at hand; NULL while the SQL is ours */
    struct serving *serving; /* of that statement */
    struct served_view *served[VIEW_COUNT];
    const char *narrowed_to; /* ids of recordings, or NULL */
    uint32_t taken_names;    /* of views, which the user gave to something else */
    unsigned changers;       /* calls of allow_changes() that are not yet undone */
};

/* Gives the connection its `user_sql`, our functions and the guard. Does nothing the second time. */
MUST_USE struct error *guard_connection(struct database *database);
/* Lifts the connection's ban on writing, or undoes one such call. */
MUST_USE struct error *allow_changes(struct database *database, bool allows);
/* Runs SQL of ours that changes only what is temporary. */
MUST_USE struct error *change_temporary(struct database *database, const char *format, ...);
/* From now on the view's name gives the rows of `source`, or its own for NULL; either way as narrowed. */
MUST_USE struct error *shadow_view(struct database *database, enum view view, const char *source);
/* From now on the views show only these recordings, or all for NULL. The text is borrowed. */
MUST_USE struct error *narrow_views(struct database *database, const char *ids);
