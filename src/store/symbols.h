/* The changes that `symbolize` makes to rows that are stored already. New rows go through a writer. */
#pragma once

#include "model/recording.h"
#include "store/database.h"

/* Deletes a binary's sources, inlines, aliases, code, targets, variables and their parts. */
MUST_USE struct error *forget_symbols(struct database *database, uint32_t recording_id, uint32_t binary);
/* Once sources are deleted or written, this must come before anything loads them. */
MUST_USE struct error *pack_sources(struct database *database, uint32_t recording_id);
/* Deletes the types that no variable and no target has any more. */
MUST_USE struct error *forget_unused_types(struct database *database, uint32_t recording_id);
/* Deletes the sites of allocations, and the types of their blocks. */
MUST_USE struct error *forget_block_names(struct database *database, uint32_t recording_id);
/* Stores the members of `row` that tell what `symbolize` found. */
MUST_USE struct error *update_binary(struct database *database, uint32_t recording_id, uint32_t binary,
                                     const struct binary_row *row);
MUST_USE struct error *rename_binary(struct database *database, uint32_t recording_id, uint32_t binary,
                                     const char *dso);
MUST_USE struct error *update_area_bias(struct database *database, uint32_t recording_id, uint32_t area,
                                        uint64_t bias);
MUST_USE struct error *forget_diagnostic(struct database *database, uint32_t recording_id, uint32_t id);
/* The highest id that a type of TABLE_FIELDS has, or 0. */
MUST_USE struct error *last_type_id(struct database *database, uint32_t recording_id, uint32_t *id);
