/* The rows of `stack_frames` as batches, for a range of stacks at a time. */
#pragma once

#include "query/stacks/forest.h"

/* What a maker needs loaded. */
#define FRAME_TABLES (TABLE_BIT(TABLE_LOCATIONS) | TABLE_BIT(TABLE_INLINES))

struct frame_range {
    const struct tables *tables;
    const struct forest *forest; /* which keeps locations */
    uint64_t first_stack, last_stack;
    uint64_t depths; /* frames from this depth on are left out */
};

struct frame_maker;

/* The caller frees it with free(). */
NEVER_NULL struct frame_maker *frame_maker_create(void);
void frame_maker_aim(struct frame_maker *maker, struct frame_range range);
/* Gives the next rows, or none at the end. They last until the next call. */
void make_frames(struct frame_maker *maker, struct batch *batch);
