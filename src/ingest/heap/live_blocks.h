/* The blocks that one process has at one time. See heaps.h. */
#pragma once

#include "base/memory.h"
#include "ingest/processes/map_tree.h"

/* From the bottom up. When memory ends in one, the blocks above it end too. */
enum block_layer { LAYER_MAP, LAYER_HEAP, LAYER_POOL, LAYER_COUNT };

struct block {
    uint64_t start, size, time;
    uint32_t origin, thread;
    uint32_t id; /* 0 until a sample touches it */
};

/* The caller sets the first two, and the rest starts as zeros. */
struct live_blocks {
    /* Gets each block that was touched, once it is gone. `end_time` is 0 if its end was not seen. */
    void (*retire)(void *context, const struct block *block, uint64_t end_time);
    void *context;
    struct map_tree *live[LAYER_COUNT];    /* shared with a parent or a child */
    struct map_tree *touched[LAYER_COUNT]; /* this process's own */
};

/* Whatever it overlaps has ended. */
void blocks_begin(struct live_blocks *blocks, enum block_layer layer, const struct block *block);
void blocks_end(struct live_blocks *blocks, enum block_layer layer, uint64_t start, uint64_t time);
/* Of a mapping, what lies outside the range lives on. */
void blocks_clear(struct live_blocks *blocks, enum block_layer layer, uint64_t start, uint64_t size,
                  uint64_t time);
/* Finds the topmost block at an address, unless that is younger than `time`. A new one gets the id after
 * `last_id`. */
bool blocks_touch(struct live_blocks *blocks, uint64_t address, uint64_t time, uint32_t *last_id,
                  struct block *found);
void blocks_inherit(struct live_blocks *child, const struct live_blocks *parent);
/* Retires and drops them all. */
void blocks_forget(struct live_blocks *blocks);
void blocks_free(struct live_blocks *blocks);
