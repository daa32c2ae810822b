/* Keeps what a user added to a database when a migration needs its name. For this folder only. */
#pragma once

#include "base/text.h"
#include "store/connection.h"

/* Renames the table, view or index that has this name, if there is one, and warns of it. */
MUST_USE struct error *free_name(struct database *database, const char *name);
/* Adds the statements that make the triggers on a view. */
MUST_USE struct error *add_triggers_on(struct database *database, const char *view, struct text *sql);
