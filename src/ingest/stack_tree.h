/* Stores each distinct stack once, as a leaf on a tree of callers. */
#pragma once

#include "base/intern.h"
#include "store/writer.h"

struct caller {
    uint32_t location, caller;
};

/* Location ids, innermost first. */
struct callers {
    uint32_t *items;
    size_t count, capacity;
};

enum { REMEMBERED_PATHS = 16 };

/* All zeros but `writer` is empty. */
struct stack_tree {
    struct writer *writer;
    struct interner callers, stacks;
    /* A thread's next stack mostly starts like its last, which saves those look-ups. Each is (location, id).
     */
    VEC(struct caller) paths[REMEMBERED_PATHS];
};

/* Returns the stack's id. `thread` only picks the remembered path. */
uint32_t stack_tree_add(struct stack_tree *tree, uint32_t leaf, const struct callers *callers, bool truncated,
                        uint32_t thread);
void stack_tree_free(struct stack_tree *tree);
