/* Gives inferred accesses to samples that are stored already. It is the one change that a sample can undergo.
 */
#pragma once

#include "model/recording.h"
#include "store/database.h"

struct inferred_rows {
    /* These two go after the rows that are there. */
    VEC(struct code_row) code;
    VEC(struct access_row) accesses;
    VEC(struct inferred_sample {
        uint32_t id;
        uint32_t event;
        uint32_t access; /* among `accesses`, from 1 */
    }) samples;
    uint64_t in_doubt; /* samples, of the whole recording */
};

MUST_USE struct error *store_inferred_rows(struct database *database, uint32_t recording_id,
                                           const struct inferred_rows *rows);
