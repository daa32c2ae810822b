/*
 * The engine under a user's SQL: it gives SQLite the views of samples, and `stack_frames`.
 *
 * Where no order is asked for, rows are streamed. A wave of batches is unpacked and filtered on all cores,
 * and a column is worked out only as SQLite asks for it. Otherwise all rows are first sorted, as runs.h
 * tells.
 */
#pragma once

#include "store/sql/user_sql.h"

extern const struct view_server view_scans;
