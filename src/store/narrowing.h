/*
 * Keeps the NULLs at the end of a row out of the file.
 *
 * SQLite reads a row that lacks its last columns as having NULLs there, which is how ADD COLUMN works, but
 * it always writes whole rows. So while rows are appended, the table is declared with only the columns
 * in use. The declaration is put back inside the same transaction, and no other connection ever sees it.
 */
#pragma once

#include "store/database.h"

struct table_shape {
    const char *table;
    char *declaration; /* the true one */
    VEC(char *) columns;
    size_t declared_columns;
    int64_t
        dependents; /* a user's indexes and triggers, which may name any column; the table then stays whole */
};

/* Call table_shape_free() whatever the result. */
MUST_USE struct error *table_shape_load(struct table_shape *shape, struct database *database,
                                        const char *table);
/* Declares the first `count` columns. The table's key is its first column, and nothing reads it meanwhile. */
MUST_USE struct error *table_shape_declare(struct table_shape *shape, struct database *database,
                                           size_t count);
void table_shape_free(struct table_shape *shape);
