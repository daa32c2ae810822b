/*
 * A batch is some thousands of rows, held as one vector of words for each field. The engine hands batches
 * around, so that each step is a short loop over one vector.
 */
#pragma once

#include "model/recording.h"

/* The rows of one column chunk, and so the most that a batch has. */
enum { BATCH_ROWS = 1 << 14 };

/* A sample's fields are the members of its row, then those of its IBS fetch, its block and its wait. */
#define FIELD(member) (offsetof(struct sample_row, member) / sizeof(uint64_t))
#define FETCH_FIELD(member) (SAMPLE_FIELDS + offsetof(struct fetch_row, member) / sizeof(uint64_t))
#define BLOCK_FIELD(member) (FETCH_FIELDS_END + offsetof(struct block_use_row, member) / sizeof(uint64_t))
#define WAIT_FIELD(member) (BLOCK_FIELDS_END + offsetof(struct wait_row, member) / sizeof(uint64_t))

enum {
    SAMPLE_FIELDS = sizeof(struct sample_row) / sizeof(uint64_t),
    FETCH_FIELDS_END = SAMPLE_FIELDS + sizeof(struct fetch_row) / sizeof(uint64_t),
    BLOCK_FIELDS_END = FETCH_FIELDS_END + sizeof(struct block_use_row) / sizeof(uint64_t),
    STORED_FIELDS = BLOCK_FIELDS_END + sizeof(struct wait_row) / sizeof(uint64_t),
    FIELD_ID = STORED_FIELDS, /* of the sample */
    FIELD_BRANCH_STACK,       /* no vector, but `branch_stacks` */
    FIELD_INSTRUCTION,        /* comes with the code: that of the sample itself, whatever a lens charges */
    /* Of batches whose rows are branches, frames or mappings. */
    FIELD_POSITION,
    FIELD_EDGE,
    FIELD_FROM,
    FIELD_TO,
    FIELD_CYCLES,
    FIELD_COUNTERS,
    FIELD_HW_INDEX,
    FIELD_FRAME,
    FIELD_INLINE, /* one more than an index into the inlines; 0 for the function that holds them */
    FIELD_PROCESS,
    FIELD_MAPPING,
    FIELD_END_TIME,
    FIELD_COUNT,
};

_Static_assert(FIELD_COUNT <= 64, "a set of fields has a bit for each");

#define FIELD_BIT(field) (UINT64_C(1) << (field))
#define NEEDS(member) FIELD_BIT(FIELD(member))
#define NEEDS_BLOCK(member) FIELD_BIT(BLOCK_FIELD(member))
#define NEEDS_WAIT(member) FIELD_BIT(WAIT_FIELD(member))

/* Those of a sample's fields that a scan may require, and in which 0 is a value. In the others it is "none".
 */
#define FIELDS_WITH_ZERO (NEEDS(time) | NEEDS(ibs_valid) | FIELD_BIT(FETCH_FIELD(completed)))

struct batch {
    const uint64_t *fields[FIELD_COUNT]; /* only those that were asked for */
    const struct branch_stack_row *branch_stacks;
    /* The selected rows, rising, as indexes into the vectors. */
    const uint32_t *rows;
    size_t count;
    uint64_t position; /* plus an index, orders the rows of a whole scan */
};

/* Loops over the indexes of the selected rows. */
#define batch_each(row, batch)                                                                               \
    for (size_t at_ = 0, end_ = (batch)->count, (row) = 0; at_ < end_ && ((row) = (batch)->rows[at_], true); \
         at_++)
