/* The functions that perfdb adds to SQLite for a user's SQL: percentiles, the standard deviation and REGEXP.
 */
#pragma once

#include "store/connection.h"

MUST_USE struct error *register_functions(struct database *database);

/* For sql_functions.c. SQLite is their caller, so they report a lack of memory to it, and do not end the
 * thread. */
void add_to_percentile(sqlite3_context *context, int count, sqlite3_value **arguments);
void add_to_weighted_percentile(sqlite3_context *context, int count, sqlite3_value **arguments);
void give_percentile(sqlite3_context *context);
bool is_sql_number(sqlite3_value *value);
