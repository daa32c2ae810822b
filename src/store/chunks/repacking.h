/* Builds a table's column chunks from its rows: in a migration, and after rows have changed. For this folder
 * only. */
#pragma once

#include "model/recording.h"
#include "store/database.h"

struct repacking {
    const char *stage; /* what the user is told; NULL: nothing */
    int64_t samples, all_samples;
};

/* Replaces the chunks that one recording has of a table. */
MUST_USE struct error *repack_table(struct database *database, uint32_t recording_id, enum table table,
                                    struct repacking *progress);
