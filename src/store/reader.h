/* Reads a recording's tables as the structs of model/recording.h. For its samples, see sample_reader.h. */
#pragma once

#include "base/string_pool.h"
#include "model/tables.h"
#include "store/database.h"

struct table_source {
    struct database *database;
    uint32_t recording_id;     /* unused for TABLE_RECORDINGS */
    struct string_pool *texts; /* takes the rows' text */
};

/* A row lasts until the call returns. */
typedef void (*row_visitor)(void *context, uint32_t id, const void *row);

/* Visits the rows by rising id. It holds one batch at a time, so it suits tables of any size. */
MUST_USE struct error *store_visit(struct table_source source, enum table table, row_visitor visit,
                                   void *context);
/* Fills an empty VEC() of the table's struct, as model/tables.h describes it: by id, or as a list. */
MUST_USE struct error *store_load(struct table_source source, enum table table, void *vec);
/* How many rows a table has, if its ids are dense. */
MUST_USE struct error *store_count(struct table_source source, enum table table, size_t *count);
