#include "ingest/stacks/stack_tree.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* As many as fit a table of 2^20 slots. */
enum { REMEMBERED_CALLERS = 650000 };

static uint32_t add_caller_row(struct stack_tree *tree, const struct frames_row *row)
{
    if (tree->callers.count == REMEMBERED_CALLERS) {
        tree->forgotten_callers += tree->callers.count;
        interner_clear(&tree->callers);
    }
    bool added;
    uint32_t id = tree->forgotten_callers + intern(&tree->callers, struct frames_row, row, &added);
    if (added)
        store_row(tree->writer, TABLE_CALLERS, id, row);
    return id;
}

/* Returns the innermost of the rows that hold all but the stack's own one to three frames. */
static uint32_t add_callers(struct stack_tree *tree, const struct frames *stack, uint32_t thread)
{
    __typeof__(&tree->paths[0]) path = &tree->paths[thread % REMEMBERED_PATHS];
    uint32_t id = 0;
    for (size_t depth = 0; depth < (stack->count - 1) / FRAMES_PER_ROW; depth++) {
        const uint64_t *frames = stack->items + stack->count - (depth + 1) * FRAMES_PER_ROW;
        struct frames_row row = {.caller = id};
        if (depth >= path->count || memcmp(path->items[depth].frames, frames, sizeof row.frames) != 0) {
            memcpy(row.frames, frames, sizeof row.frames);
            struct path_step step = {.id = add_caller_row(tree, &row)};
            memcpy(step.frames, frames, sizeof step.frames);
            path->count = depth;
            vec_push(path, step);
        }
        id = path->items[depth].id;
    }
    return id;
}

struct fingerprint stack_tree_prepare(const struct stack_tree *tree, const struct frames *frames,
                                      bool truncated)
{
    XXH128_hash_t hash = XXH3_128bits(frames->items, frames->count * sizeof *frames->items);
    struct fingerprint fingerprint = {hash.low64, hash.high64 + truncated};
    intern_prefetch(&tree->stacks, &fingerprint);
    return fingerprint;
}

uint32_t stack_tree_add(struct stack_tree *tree, struct fingerprint fingerprint, const struct frames *frames,
                        bool truncated, uint32_t thread)
{
    bool added;
    uint32_t id = intern(&tree->stacks, struct fingerprint, &fingerprint, &added);
    if (added) {
        struct frames_row row = {.caller = add_callers(tree, frames, thread), .truncated = truncated};
        for (size_t i = 0; i <= (frames->count - 1) % FRAMES_PER_ROW; i++)
            row.frames[i] = frames->items[i];
        store_row(tree->writer, TABLE_STACKS, id, &row);
    }
    return id;
}

void stack_tree_free(struct stack_tree *tree)
{
    interner_free(&tree->callers);
    interner_free(&tree->stacks);
    for (size_t i = 0; i < REMEMBERED_PATHS; i++)
        vec_free(&tree->paths[i]);
}
