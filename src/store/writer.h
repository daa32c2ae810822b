/*
 * Stores one recording's rows, with their column chunks, inside the caller's transaction.
 *
 * Rows are written in the background, so nothing else may use the database from the first row until
 * writer_flush() returns. A failure is kept until then.
 */
#pragma once

#include "model/recording.h"
#include "perfdata/diagnostics.h"
#include "store/database.h"

struct writer;

/* Call writer_destroy() whatever the result. */
MUST_USE struct error *writer_create(struct database *database, uint32_t recording_id,
                                     struct writer **writer);
/*
 * Copies a struct of model/recording.h, and its text. A list's row goes under its first member. The ids of
 * samples, code, locations and stacks rise, and all come before the first flush.
 */
void store_row(struct writer *writer, enum table table, uint32_t id, const void *row);
void store_branch_stack(struct writer *writer, uint32_t sample_id, const struct branch_stack_row *stack);
/* Waits until all rows are in the database. Returns the first failure; rows after it were dropped. */
MUST_USE struct error *writer_flush(struct writer *writer);
/* Whether writer_flush() has a failure to tell. */
bool writer_failed(struct writer *writer);
/* NULL is allowed. */
void writer_destroy(struct writer **writer);

/* A row for each that was counted, with the id `code + 1`. */
void write_diagnostics(const struct diagnostics *diagnostics, struct writer *writer);
