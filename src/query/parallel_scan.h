/* A scan of a large recording on two connections. The visits still come one at a time, and in order. */
#pragma once

#include "query/scan.h"

enum { SCANNED_FIELDS = 11 };

/* A scan as SQL: each column fills one field of a sample. */
struct scan_plan {
    const char *columns, *join;
    const char *conditions;         /* each starts with " AND " */
    size_t offsets[SCANNED_FIELDS]; /* in struct scanned */
    size_t column_count;
};

/* Calls `step` with the columns of each row. */
struct visitor {
    void (*step)(sqlite3_context *context, struct visitor *visitor, sqlite3_value **values);
};

/* What follows FROM, for a range of sample ids. The caller frees it. */
char *scan_source(const struct scan_plan *plan, long long first, long long last);
MUST_USE struct error *run_visit(struct database *database, struct visitor *visitor, const char *columns,
                                 const char *source);
/* Sets `done`, unless the recording is too small to gain by it or no second connection can be had. */
MUST_USE struct error *scan_in_parallel(struct database *database, long long base,
                                        const struct scan_plan *plan, const struct scan *scan, bool *done);
