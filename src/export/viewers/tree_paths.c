#include "export/viewers/tree_paths.h"

struct walking {
    const struct path_visitor *visitor;
    struct text path;
    VEC(size_t) ends; /* of the path at each depth */
};

static bool enter_node(struct tree_walk *walk, const struct tree_node *node)
{
    struct walking *walking = walk->context;
    size_t depth = node->depth;
    const struct path_visitor *visitor = walking->visitor;
    vec_extend(&walking->ends, depth + 1);
    if (!depth)
        return true;
    walking->path.count = walking->ends.items[depth - 1];
    text_add(&walking->path, depth > 1 ? visitor->separator : "");
    visitor->add_frame(visitor->context, &walking->path, node->name);
    walking->ends.items[depth] = walking->path.count;
    return !(node->self[0] || node->self[1]) || visitor->visit(visitor->context, &walking->path, node->self);
}

void visit_tree_paths(struct call_tree *tree, const struct path_visitor *visitor)
{
    struct walking walking = {.visitor = visitor};
    call_tree_walk(tree, &(struct tree_walk){enter_node, &walking, .min_total = 1});
    vec_free(&walking.path);
    vec_free(&walking.ends);
}
