/* Names what `perfdb track` logged, once the code has its names: each stack's site, and the type of blocks.
 */
#pragma once

#include "model/tables.h"
#include "store/database.h"
#include "store/reader.h"
#include "store/writer.h"

/* Works inside the caller's transaction, and replaces what an earlier call stored. */
MUST_USE struct error *name_blocks(struct database *database, const struct recording_row *recording);

struct block_types {
    struct block_type_row *items; /* by kind */
    size_t count, capacity;
};

/* It needs DATA_TABLES. */
MUST_USE struct error *infer_block_types(struct database *database, const struct tables *tables,
                                         struct block_types *types);
