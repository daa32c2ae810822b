/*
 * Finds what a web page or a word processor leaves in SQL. SQLite takes every character past ASCII for a
 * letter, so `SELECT a –b` with a dash is no subtraction, but `a` under another name.
 */
#pragma once

#include "base/error.h"

/*
 * Names the first such character outside strings, quoted names and comments; or else an address in quotes, as
 * JSON has it, which as text equals no address. `sql` may be a fragment.
 */
MUST_USE struct error *check_pasted_sql(const char *sql);
