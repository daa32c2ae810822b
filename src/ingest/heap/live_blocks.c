#include "ingest/heap/live_blocks.h"

/* The tree was made for mappings, and a block goes in one's members. */
static struct mapping as_range(const struct block *block)
{
    return (struct mapping){
        block->start, block->start + block->size, block->time, block->id, block->origin, block->thread, 0};
}

static struct block as_block(const struct mapping *range)
{
    return (struct block){
        range->start, range->end - range->start, range->file_offset, range->object, range->area, range->id};
}

static uint64_t end_of(uint64_t start, uint64_t size)
{
    return start + MIN(size, UINT64_MAX - start);
}

static void retire_touched(struct live_blocks *blocks, enum block_layer layer, uint64_t start, uint64_t end,
                           uint64_t time)
{
    for (struct mapping range;
         blocks->touched[layer] && map_tree_take_overlap(&blocks->touched[layer], start, end, &range);) {
        struct block block = as_block(&range);
        blocks->retire(blocks->context, &block, time);
    }
}

/* Each part that remains is a block of its own from then on. */
static void keep_remainders(struct live_blocks *blocks, struct mapping range, uint64_t start, uint64_t end,
                            uint64_t time)
{
    struct mapping parts[2] = {range, range};
    parts[0].end = start;
    parts[1].start = end;
    for (size_t i = 0; i < LENGTH(parts); i++) {
        parts[i].file_offset = time;
        if (parts[i].start < parts[i].end)
            map_tree_insert(&blocks->live[LAYER_MAP], &parts[i]);
    }
}

void blocks_clear(struct live_blocks *blocks, enum block_layer layer, uint64_t start, uint64_t size,
                  uint64_t time)
{
    uint64_t end = end_of(start, size);
    for (; start < end && layer < LAYER_COUNT; layer++) {
        for (struct mapping range;
             blocks->live[layer] && map_tree_take_overlap(&blocks->live[layer], start, end, &range);)
            if (layer == LAYER_MAP)
                keep_remainders(blocks, range, start, end, time);
        retire_touched(blocks, layer, start, end, time);
    }
}

void blocks_begin(struct live_blocks *blocks, enum block_layer layer, const struct block *block)
{
    struct mapping range = as_range(block);
    blocks_clear(blocks, layer, block->start, block->size, block->time);
    if (range.start < range.end)
        map_tree_insert(&blocks->live[layer], &range);
}

void blocks_end(struct live_blocks *blocks, enum block_layer layer, uint64_t start, uint64_t time)
{
    struct mapping range;
    if (start == UINT64_MAX || !map_tree_take_overlap(&blocks->live[layer], start, start + 1, &range))
        return;
    retire_touched(blocks, layer, range.start, range.end, time);
    blocks_clear(blocks, layer + 1, range.start, range.end - range.start, time);
}

bool blocks_touch(struct live_blocks *blocks, uint64_t address, uint64_t time, uint32_t *last_id,
                  struct block *found)
{
    for (size_t layer = LAYER_COUNT; layer--;) {
        const struct mapping *known = map_tree_find(blocks->touched[layer], address);
        const struct mapping *live = known ? known : map_tree_find(blocks->live[layer], address);
        if (!live)
            continue;
        *found = as_block(live);
        if (found->time > time)
            return false;
        if (!known) {
            found->id = ++*last_id;
            struct mapping range = as_range(found);
            map_tree_insert(&blocks->touched[layer], &range);
        }
        return true;
    }
    return false;
}

void blocks_inherit(struct live_blocks *child, const struct live_blocks *parent)
{
    for (size_t layer = 0; layer < LAYER_COUNT; layer++)
        child->live[layer] = map_tree_share(parent->live[layer]);
}

void blocks_forget(struct live_blocks *blocks)
{
    for (enum block_layer layer = 0; layer < LAYER_COUNT; layer++)
        retire_touched(blocks, layer, 0, UINT64_MAX, 0);
    blocks_free(blocks);
}

void blocks_free(struct live_blocks *blocks)
{
    for (size_t layer = 0; layer < LAYER_COUNT; layer++) {
        map_tree_release(blocks->live[layer]);
        map_tree_release(blocks->touched[layer]);
        blocks->live[layer] = blocks->touched[layer] = NULL;
    }
}
