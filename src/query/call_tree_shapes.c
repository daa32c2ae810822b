/* The other ways to look at a call tree: inverted, and around one function. */
#include <fnmatch.h>

#include "query/call_tree.h"
#include "query/scan.h"

struct reshaping {
    const struct call_tree *from;
    struct call_tree to;
    bool *is_focus; /* by name; NULL: there is none */
    bool upwards;
    struct id_map path; /* names, leaf first */
    VEC(struct tree_sums) added[TREE_SIDES];
};

/* As in the filters, only `*` is special. */
static bool matches(const char *pattern, const char *name)
{
    AUTO_TEXT escaped = {0};
    for (const char *c = pattern; *c; c++) {
        text_add(&escaped, strchr("[?\\", *c) ? "\\" : "");
        text_add_bytes(&escaped, c, 1);
    }
    return fnmatch(text_string(&escaped), name, 0) == 0;
}

static bool find_focus(struct reshaping *r, const char *pattern)
{
    uint32_t count = r->from->names.table.count;
    bool found = false;
    r->is_focus = xcalloc((size_t)count + 1, sizeof *r->is_focus);
    for (uint32_t name = 1; name <= count; name++)
        r->is_focus[name] = matches(pattern, string_pool_text(&r->from->names, name));
    for (uint32_t node = TREE_ROOT + 1; node <= r->from->nodes.count; node++)
        found |= r->is_focus[interned(&r->from->nodes, struct tree_node, node)->name];
    return found;
}

/* In a recursion the outermost call is the focus, so that each sample counts once. Returns 0 if there is
 * none. */
static uint32_t place_path(struct reshaping *r)
{
    const uint32_t *names = r->path.items;
    size_t focus = r->path.count;
    while (r->is_focus && focus && !r->is_focus[names[focus - 1]])
        focus--;
    if (!focus)
        return 0;
    uint32_t node = TREE_ROOT;
    if (r->upwards)
        for (size_t i = r->is_focus ? focus : 0; i < r->path.count; i++)
            node = call_tree_child(&r->to, node, names[i]);
    else
        for (size_t i = focus - 1; i > 0; i--)
            node = call_tree_child(&r->to, node, names[i - 1]);
    return node;
}

static void move_node(struct reshaping *r, uint32_t node, const uint64_t *samples_below)
{
    r->path.count = 0;
    for (uint32_t up = node; up != TREE_ROOT; up = interned(&r->from->nodes, struct tree_node, up)->parent)
        vec_push(&r->path, interned(&r->from->nodes, struct tree_node, up)->name);
    uint32_t placed = place_path(r);
    for (size_t side = 0; placed && side < TREE_SIDES; side++) {
        struct tree_sums sums = call_tree_sums(r->from, node, side);
        vec_extend(&r->added[side], (size_t)placed + 1);
        r->added[side].items[placed].self += sums.self;
        r->added[side].items[placed].total += sums.self;
        r->added[side].items[placed].samples += sums.samples - samples_below[side];
    }
}

static void move_nodes(struct reshaping *r)
{
    uint32_t count = r->from->nodes.count;
    AUTO_FREE uint64_t *samples_below = xcalloc(((size_t)count + 1) * TREE_SIDES, sizeof *samples_below);
    for (uint32_t node = count; node > TREE_ROOT; node--) {
        size_t parent = interned(&r->from->nodes, struct tree_node, node)->parent;
        const uint64_t *below = &samples_below[(size_t)node * TREE_SIDES];
        bool has_own_samples = false;
        for (size_t side = 0; side < TREE_SIDES; side++) {
            samples_below[parent * TREE_SIDES + side] += call_tree_sums(r->from, node, side).samples;
            has_own_samples |= call_tree_sums(r->from, node, side).samples > below[side];
        }
        if (has_own_samples)
            move_node(r, node, below);
    }
    for (size_t side = 0; side < TREE_SIDES; side++) {
        vec_extend(&r->added[side], (size_t)r->to.nodes.count + 1);
        call_tree_add_up(&r->to, side, r->added[side].items);
        vec_free(&r->added[side]);
    }
}

struct error *call_tree_reshape(struct call_tree *tree, const struct request *request)
{
    const char *focus = request->callers ? request->callers : request->callees;
    int shapes = request->inverted + (request->callers != NULL) + (request->callees != NULL);
    if (shapes != 1)
        return shapes ? usage_error("--inverted, --callers and --callees do not go together") : NULL;
    struct reshaping r = {.from = tree, .upwards = !request->callees};
    if (focus && !find_focus(&r, focus)) {
        free(r.is_focus);
        return failure(
            "no selected stack holds a function '%s'. `perfdb top` lists the names, and * matches anything",
            focus);
    }
    call_tree_child(&r.to, 0, string_pool_id(&tree->names, focus ? focus : call_tree_name(tree, TREE_ROOT)));
    move_nodes(&r);
    r.to.names = tree->names;
    tree->names = (struct string_pool){0};
    call_tree_free(tree);
    *tree = r.to;
    free(r.is_focus);
    vec_free(&r.path);
    return NULL;
}
