/* Keeps what a user added to a database when a migration needs its name. For this folder only. */
#pragma once

#include "base/text.h"
#include "store/connection.h"

/* Renames the table, view or index that has this name, if there is one, and warns of it. */
MUST_USE struct error *free_name(struct database *database, const char *name);
/* The same for a column of one of our tables. */
MUST_USE struct error *free_column_name(struct database *database, const char *table, const char *column);
/* Runs an ALTER TABLE even if a user's view is broken. If SQLite refuses it, the error is ERROR_INAPPLICABLE.
 */
MUST_USE struct error *alter_table(struct database *database, const char *format, ...);
/* Adds the statements that make the triggers on a view. */
MUST_USE struct error *add_triggers_on(struct database *database, const char *view, struct text *sql);
