/* The list of a database's recordings: finding one, and removing one. */
#pragma once

#include "base/string_pool.h"
#include "model/recording.h"
#include "store/transaction.h"

/* All zeros is empty. */
struct recordings {
    struct recording_row *items; /* from the oldest to the newest */
    size_t count, capacity;
};

MUST_USE struct error *recordings_load(struct database *database, struct string_pool *texts,
                                       struct recordings *recordings);
/* By its name or, failing that, by its id. */
MUST_USE struct error *recordings_find(const struct database *database, const struct recordings *recordings,
                                       const char *name_or_id, const struct recording_row **found);
/* The id for one more recording. */
uint32_t recordings_next_id(const struct recordings *recordings);
/* Deletes a recording and all its rows, inside the caller's transaction. */
MUST_USE struct error *delete_recording(struct database *database, uint32_t recording_id);
/* The same as a change of its own, which tells how much space it needs if the disk is full. */
MUST_USE struct error *remove_recording(const char *path, const char *name_or_id,
                                        const struct monitor *monitor);
