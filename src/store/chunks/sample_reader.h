/*
 * Reads a recording's samples a batch at a time, and only the fields that are wanted.
 *
 * Reading has two steps. Fetching copies bytes out of the database, so readers that share a connection take
 * turns at it. Unpacking is most of the work, and needs no connection. Several threads can thus work on one
 * recording, and all see the one state that the connection sees.
 */
#pragma once

#include "model/batch.h"
#include "store/database.h"

struct sample_reader;

static inline size_t batch_count(const struct recording_row *recording)
{
    return (MIN(recording->samples, UINT32_MAX) + BATCH_ROWS - 1) / BATCH_ROWS;
}

/* `fields` has a FIELD_BIT() for each that is wanted. The recording outlives the reader. */
NEVER_NULL struct sample_reader *sample_reader_create(struct database *database,
                                                      const struct recording_row *recording, uint64_t fields);
/* NULL is allowed. It uses the connection. */
void sample_reader_destroy(struct sample_reader **reader);

/* Bounds on a field's values in one batch, by which a scan can pass it over. UNKNOWN if it has no value. */
MUST_USE struct error *sample_reader_bounds(struct sample_reader *reader, size_t batch, size_t field,
                                            uint64_t bounds[2]);
MUST_USE struct error *sample_reader_fetch(struct sample_reader *reader, size_t batch);
/* Gives what was fetched, with all rows selected. It lasts until the next fetch. */
MUST_USE struct error *sample_reader_unpack(struct sample_reader *reader, struct batch *batch);
