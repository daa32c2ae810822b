/*
 * Reports as tables. For this folder only.
 *
 * A report may run SQL of its own, so it cannot run within a statement. The module `report` only notes what
 * CREATE VIRTUAL TABLE asked for, and fails. The report then fills a plain temporary table of that name,
 * which SQLite can index and the user can drop.
 */
#pragma once

#include "store/sql/guard.h"
#include "store/sql/user_sql.h"

/* All zeros is none. */
struct table_request {
    char *name;
    char *argument; /* as it was typed; NULL unless there was just one */
};

/* The request lasts as long as the module. With NULL, the module is removed. */
MUST_USE struct error *offer_report_tables(struct database *database, struct table_request *request);
MUST_USE struct error *make_requested_table(const struct user_sql *script,
                                            const struct table_request *request);
MUST_USE struct error *make_report_table(const struct user_sql *script, const char *name,
                                         const char *command);
void table_request_free(struct table_request *request);
