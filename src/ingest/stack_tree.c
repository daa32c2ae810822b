#include "ingest/stack_tree.h"

static uint32_t add_caller(struct stack_tree *tree, struct caller key)
{
    bool added;
    uint32_t id = intern(&tree->callers, struct caller, &key, &added);
    if (added) {
        struct row row = writer_row(tree->writer, TABLE_CALLERS, id);
        put_integer(&row, key.location);
        put_nonzero(&row, key.caller);
    }
    return id;
}

static uint32_t add_callers(struct stack_tree *tree, const struct callers *callers, uint32_t thread)
{
    __typeof__(&tree->paths[0]) path = &tree->paths[thread % REMEMBERED_PATHS];
    size_t depth = callers->count;
    size_t shared = 0;
    while (shared < MIN(depth, path->count) &&
           path->items[shared].location == callers->items[depth - 1 - shared])
        shared++;
    uint32_t id = shared ? path->items[shared - 1].caller : 0;
    if (shared < depth)
        path->count = shared;
    for (size_t i = shared; i < depth; i++) {
        uint32_t location = callers->items[depth - 1 - i];
        id = add_caller(tree, (struct caller){location, id});
        vec_push(path, (struct caller){location, id});
    }
    return id;
}

uint32_t stack_tree_add(struct stack_tree *tree, uint32_t leaf, const struct callers *callers, bool truncated,
                        uint32_t thread)
{
    struct caller key = {leaf << 1 | truncated, add_callers(tree, callers, thread)};
    bool added;
    uint32_t id = intern(&tree->stacks, struct caller, &key, &added);
    if (added) {
        struct row row = writer_row(tree->writer, TABLE_STACKS, id);
        put_integer(&row, leaf);
        put_nonzero(&row, key.caller);
        put_integer(&row, truncated);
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
