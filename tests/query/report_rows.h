/* Reads a report's rows in the shape that sql() gives, so that the two can be compared. */
#pragma once

#include "support/harness.h"

/*
 * Runs `perfdb ARGUMENTS --format json` in a shell. `columns` is an SQL select list over its rows, and `rest`
 * any clauses after FROM.
 */
const char *report_select(const char *columns, const char *rest, const char *arguments);
#define report(columns, ...) report_select(columns, "", formatted(__VA_ARGS__))
#define first_row(columns, ...) report_select(columns, "LIMIT 1", formatted(__VA_ARGS__))
/* What a report says on standard error. */
#define notes(...) notes_of(formatted(__VA_ARGS__))
const char *notes_of(const char *arguments);

const char *sorted_lines(const char *text);
/* In any order; and there are some, so that the comparison means something. */
#define assert_same_rows(actual, expected) assert_same_rows_at(actual, expected, __FILE__, __LINE__)
void assert_same_rows_at(const char *actual, const char *expected, const char *file, int line);

/* How reports name code, from a view's columns. */
#define LABEL_OF(symbol, dso, offset, ip)                                                                    \
    "coalesce(" symbol ", replace(" dso ", rtrim(" dso ", replace(" dso ", '/', '')), '') || '+' || "        \
    "printf('0x%x', " offset "), printf('0x%x', " ip "))"
#define LABEL LABEL_OF("symbol", "dso", "dso_offset", "ip")
#define FRAME_LABEL "iif(dso IS NULL AND depth, '[unknown]', " LABEL ")"
#define HEX(value) "iif(" value " IS NULL, NULL, printf('0x%x', " value "))"
