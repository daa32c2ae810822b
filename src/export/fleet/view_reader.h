/* Reads one recording's rows of a public view, a row group at a time, as columns. */
#pragma once

#include "export/fleet/lookup.h"

struct exported_view {
    const char *name;
    const struct view_plan *plan; /* NULL: it is small, and is read through SQL */
};

/* In the order of writing; NULL past the last. */
const struct exported_view *exported_view_at(size_t index);

/* These two bound the memory. */
struct reader_limits {
    size_t group_rows;  /* a group ends with a whole stack or process, so it may have more */
    size_t cached_keys; /* of each lookup, beyond those of one group */
};

struct column_source;

struct view_reader {
    VEC(struct parquet_column) columns; /* the view's */
    /* NULL also if the plan lacks one of the view's columns, which makes the export slow but not wrong. */
    const struct view_plan *plan;
    size_t rows; /* in the current group */

    struct reader_limits limits;
    struct select view; /* owns the columns' names */
    struct view_scan scan;
    bool at_end;
    VEC(struct lookup) lookups;
    VEC(struct column_source) sources;
    VEC(uint32_t) codes;
    VEC(int64_t) integers;
    VEC(bool) is_present;
};

/* Call view_reader_close() whatever the result. */
MUST_USE struct error *view_reader_open(struct view_reader *reader, struct database *database,
                                        const struct exported_view *view, int64_t recording_id,
                                        struct reader_limits limits);
/* Moves to the next group. After the last, `rows` is 0. */
MUST_USE struct error *view_reader_next(struct view_reader *reader);
/* Valid until the next call. */
struct parquet_values view_reader_column(struct view_reader *reader, size_t column);
void view_reader_close(struct view_reader *reader);
