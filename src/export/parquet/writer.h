/*
 * Writes a zstd-compressed Parquet file. It knows nothing of recordings, and needs only base/.
 *
 * A row group is given as each of its columns in turn. Each is written at once, so the writer keeps only
 * what the footer will say of it.
 */
#pragma once

#include "base/memory.h"
#include "export/parquet/column.h"

struct parquet_writer;

/* The descriptor stays the caller's. There is at least one column, and they outlive the writer. */
NEVER_NULL struct parquet_writer *parquet_writer_create(int descriptor, const struct parquet_column *columns,
                                                        size_t count);
/* The columns of a group have the same number of rows, and not 0. On failure errno tells why. */
MUST_USE bool parquet_write_column(struct parquet_writer *writer, const struct parquet_values *values);
/* Follows the last column of a group; a file may have no group. On failure errno tells why. */
MUST_USE bool parquet_write_footer(struct parquet_writer *writer);
void parquet_writer_destroy(struct parquet_writer *writer);
