/* Shows a place in a user's SQL. */
#pragma once

#include "base/text.h"

/* Adds the number of the line that holds `at`, then the line itself with a mark under `at`. */
void point_at_sql(struct text *message, const char *sql, const char *at);
