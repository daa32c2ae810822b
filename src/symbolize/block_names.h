/* Names what `perfdb track` logged, once the code has its names: each stack's site, and the type of blocks.
 */
#pragma once

#include "model/tables.h"
#include "store/database.h"
#include "store/reader.h"
#include "store/writer.h"

/* Works inside the caller's transaction, and replaces what an earlier call stored. */
MUST_USE struct error *name_blocks(struct database *database, const struct recording_row *recording);

/* Its two parts, which have the tables loaded that they name. */
#define SITE_TABLES                                                                                          \
    (CODE_TABLES | TABLE_BIT(TABLE_ORIGINS) | TABLE_BIT(TABLE_STACKS) | TABLE_BIT(TABLE_CALLERS) |           \
     TABLE_BIT(TABLE_LOCATIONS) | TABLE_BIT(TABLE_INLINES))
/* Stores the user's function that asked for each origin's blocks, as in "add_order (shop.c:42)". */
void write_sites(const struct tables *tables, struct writer *writer);

struct block_types {
    struct block_type_row *items; /* by kind; `type` is 0 where it is unknown */
    size_t count, capacity;
};

/* It needs DATA_TABLES. */
MUST_USE struct error *infer_block_types(struct database *database, const struct tables *tables,
                                         struct block_types *types);
