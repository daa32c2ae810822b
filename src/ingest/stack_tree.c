#include "ingest/stack_tree.h"

static inline uint32_t add_group(struct stack_tree *tree, enum table table, const struct frame_group *group)
{
    bool added;
    uint32_t id =
        intern(table == TABLE_STACKS ? &tree->stacks : &tree->callers, struct frame_group, group, &added);
    if (!added)
        return id;
    struct row row = writer_row(tree->writer, table, id);
    for (size_t i = 0; i < FRAMES_PER_ROW; i++)
        put_nonzero(&row, group->frames[i]);
    put_nonzero(&row, group->caller);
    if (table == TABLE_STACKS)
        put_integer(&row, group->truncated);
    return id;
}

/* Groups are counted from the root, so that stacks which start alike share them. */
static uint32_t add_callers(struct stack_tree *tree, const struct callers *callers, uint32_t thread)
{
    __typeof__(&tree->paths[0]) path = &tree->paths[thread % REMEMBERED_PATHS];
    uint32_t id = 0;
    for (size_t depth = 0; depth < callers->count / FRAMES_PER_ROW; depth++) {
        const uint64_t *frames = callers->items + callers->count - (depth + 1) * FRAMES_PER_ROW;
        struct frame_group group = {.caller = id};
        if (depth >= path->count || memcmp(path->items[depth].frames, frames, sizeof group.frames) != 0) {
            memcpy(group.frames, frames, sizeof group.frames);
            struct path_step step = {.id = add_group(tree, TABLE_CALLERS, &group)};
            memcpy(step.frames, frames, sizeof step.frames);
            path->count = depth;
            vec_push(path, step);
        }
        id = path->items[depth].id;
    }
    return id;
}

struct frame_group stack_tree_prepare(struct stack_tree *tree, uint32_t leaf, const struct callers *callers,
                                      bool truncated, uint32_t thread)
{
    struct frame_group top = {{leaf}, add_callers(tree, callers, thread), truncated};
    for (size_t i = 0; i < callers->count % FRAMES_PER_ROW; i++)
        top.frames[i + 1] = callers->items[i];
    intern_prefetch(&tree->stacks, &top);
    return top;
}

uint32_t stack_tree_add(struct stack_tree *tree, const struct frame_group *top)
{
    return add_group(tree, TABLE_STACKS, top);
}

void stack_tree_free(struct stack_tree *tree)
{
    interner_free(&tree->callers);
    interner_free(&tree->stacks);
    for (size_t i = 0; i < REMEMBERED_PATHS; i++)
        vec_free(&tree->paths[i]);
}
