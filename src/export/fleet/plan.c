#include "export/fleet/plan.h"

static void bind_if_used(sqlite3_stmt *statement, const char *name, int64_t value)
{
    int index = sqlite3_bind_parameter_index(statement, name);
    if (index)
        sqlite3_bind_int64(statement, index, value);
}

struct select select_in_recording(struct database *database, const char *sql, long long base)
{
    struct select query = select_rows(database, "%s", sql);
    bind_if_used(query.statement, ":base", base);
    bind_if_used(query.statement, ":recording", (base >> 32) + 1);
    return query;
}

size_t copy_scanned_row(struct view_scan *scan, size_t count)
{
    size_t row = batch_add_rows(&scan->batch, 1);
    for (size_t i = 0; i < count; i++)
        field_copy(&scan->batch.fields.items[i], row, &scan->rows, (int)i);
    return row;
}

struct error *take_failure(struct select *query)
{
    struct error *error = query->error;
    query->error = NULL;
    return error;
}
