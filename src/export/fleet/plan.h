/*
 * How a large view is read quickly.
 *
 * Through SQL, every looked-up column costs a search for every row. A plan scans the narrow private table
 * instead, and asks for the other columns once for each distinct context, code location and so on.
 * A view's column is found by its name among the fields of the scan, the bit fields and the lookups.
 *
 * In the SQL, :base and :recording are the recording's.
 */
#pragma once

#include "export/fleet/field.h"

/* Columns that depend on one field alone. */
struct lookup_plan {
    const char *key; /* the field's name */
    /* At most one row, for :key or for :sample, which is a sample that has that key. None means NULLs. */
    const char *sql;
};

/* A column that is some bits of a field. */
struct bit_field {
    const char *name, *field;
    unsigned shift, width;
    int64_t valid; /* unless 0, it is NULL where ibs_valid lacks this bit */
    bool zero_is_null;
};

struct view_scan {
    struct select rows;
    long long base;
    /* A field for each column of `rows` whose name does not start with _, then those of the expander. */
    struct batch batch;
    void *state; /* the expander's */
};

/* Makes any number of a view's rows from one row of the scan. Its failures go to `rows.error`. */
struct expander {
    void (*start)(struct view_scan *scan);
    void (*add_rows)(struct view_scan *scan);
    void (*finish)(struct view_scan *scan); /* may be NULL */
};

struct view_plan {
    const char *sql;
    const struct expander *expander;          /* NULL: the scan's rows are the view's */
    const struct lookup_plan *const *lookups; /* ends with NULL */
    const struct bit_field *bit_fields;       /* NULL, or ends with a NULL name */
};

#define IN_BASE "BETWEEN :base AND :base + 0xffffffff"

extern const struct view_plan samples_plan, mem_samples_plan, ibs_op_samples_plan, ibs_fetch_samples_plan,
    stack_frames_plan, branches_plan, mappings_plan;
/* Adds data_symbol, data_offset and data_member to a scan that has area_id and addr. */
extern const struct expander variable_namer;

/* Prepares one of the queries above. Text that is not SQL's own never enters `sql`. */
struct select select_in_recording(struct database *database, const char *sql, long long base);
/* Adds one row, with the first `count` columns of the scan in the first fields, and returns it. */
size_t copy_scanned_row(struct view_scan *scan, size_t count);
/* Hands over the query's failure, if any. */
MUST_USE struct error *take_failure(struct select *query);
