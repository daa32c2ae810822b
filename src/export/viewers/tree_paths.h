/* A call tree as a list of whole stacks, each written as its frames with a separator between them. */
#pragma once

#include "query/stacks/call_tree.h"

struct path_visitor {
    const char *separator;
    void (*add_frame)(void *context, struct text *path, const char *name);
    /* For each node that has a weight of its own. Returns false to stop. */
    bool (*visit)(void *context, const struct text *path, const sum_t self[TREE_SIDES]);
    void *context;
};

/* A path starts with the outermost caller, and not with the tree's root. */
void visit_tree_paths(struct call_tree *tree, const struct path_visitor *visitor);
