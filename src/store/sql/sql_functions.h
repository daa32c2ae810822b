/* The functions that perfdb adds to SQLite for a user's SQL: percentiles, the standard deviation and REGEXP.
 */
#pragma once

#include "store/connection.h"

MUST_USE struct error *register_functions(struct database *database);

/* For sql_functions.c: the steps of aggregates, and their ends. */
typedef void aggregate_step(sqlite3_context *context, int count, sqlite3_value **arguments);
typedef void aggregate_end(sqlite3_context *context);

aggregate_step add_to_percentile, add_to_weighted_percentile, add_repeats_to_percentile, add_repeats_to_count,
    add_repeats_to_sum, add_to_distinct;
aggregate_end give_percentile, give_count, give_sum, give_total, give_average, give_distinct;
bool is_sql_number(sqlite3_value *value);
