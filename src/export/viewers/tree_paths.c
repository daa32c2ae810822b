#include "export/viewers/tree_paths.h"

struct walking {
    const struct call_tree *tree;
    const struct path_visitor *visitor;
    struct text path;
    VEC(size_t) ends; /* of the path at each depth */
};

static bool enter_node(void *context, uint32_t node, size_t depth)
{
    struct walking *walking = context;
    const struct path_visitor *visitor = walking->visitor;
    vec_extend(&walking->ends, depth + 1);
    if (!depth)
        return true;
    walking->path.count = walking->ends.items[depth - 1];
    text_add(&walking->path, depth > 1 ? visitor->separator : "");
    visitor->add_frame(visitor->context, &walking->path, node);
    walking->ends.items[depth] = walking->path.count;
    uint64_t self = call_tree_sums(walking->tree, node, 0).self;
    return !self || visitor->visit(visitor->context, &walking->path, self);
}

void visit_tree_paths(const struct call_tree *tree, const struct path_visitor *visitor)
{
    struct walking walking = {.tree = tree, .visitor = visitor};
    call_tree_walk(tree, 1, enter_node, &walking);
    vec_free(&walking.path);
    vec_free(&walking.ends);
}
