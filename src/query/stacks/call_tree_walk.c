/* Walks a call tree by splitting its stacks; see call_tree.h. */
#include "query/stacks/call_tree.h"

/* A node that is yet to be visited, with its stacks. */
struct branch {
    sum_t total;
    uint32_t name, first, end;
};

struct pending {
    struct branch branch;
    size_t depth;
};

struct walking {
    struct call_tree *tree;
    const struct texts *texts;
    struct id_map jumps; /* by row: an ancestor; see make_jumps() */
    struct id_map child_of_name;
    VEC(struct branch) children;
    VEC(struct pending) pending;
    struct text name;
};

/*
 * Rows know only their parent, but a walk from the root needs the child that leads to a given stack. Each row
 * gets a second link, to an ancestor 1, 3, 7 or 15... rows up, in the pattern of skew-binary numbers. Any
 * ancestor is then reached in a logarithmic number of steps.
 */
static void make_jumps(struct walking *w)
{
    const struct forest *forest = &w->tree->forest;
    AUTO_FREE uint8_t *heights =
        xcalloc(forest->rows.count, sizeof *heights); /* a jump spans 2^height - 1 rows */
    vec_extend(&w->jumps, forest->rows.count);
    uint32_t *jumps = w->jumps.items;
    for (size_t row = 1; row < forest->rows.count; row++) {
        uint32_t parent = forest->rows.items[row].parent;
        bool doubles = heights[parent] && heights[parent] == heights[jumps[parent]];
        jumps[row] = doubles ? jumps[jumps[parent]] : parent;
        heights[row] = doubles ? (uint8_t)(heights[parent] + 1) : 1;
    }
}

/* An ancestor's index is below its descendant's, which tells whether a jump goes too far. */
static uint32_t child_toward(const struct walking *w, uint32_t ancestor, uint32_t row)
{
    const struct forest_row *rows = w->tree->forest.rows.items;
    while (rows[row].parent != ancestor)
        row = w->jumps.items[row] > ancestor ? w->jumps.items[row] : rows[row].parent;
    return row;
}

/* Each step moves a stack on by one function, and returns its name or 0. Slot -1 lies before a row's first.
 */
static uint32_t step_up(const struct call_tree *tree, struct tree_stack *stack)
{
    const uint32_t *sites = tree->sites.items;
    if (stack->at_site && sites[stack->at_site - 1])
        return sites[--stack->at_site];
    struct frame_walk walk = {stack->at_row, (uint32_t)(stack->slot + 1)};
    uint32_t site = next_frame(&tree->forest, &walk);
    while (site && sites[site + 1])
        site++;
    stack->at_row = walk.row;
    stack->slot = (int32_t)walk.slot - 1;
    stack->at_site = site;
    return sites[site];
}

static uint32_t step_down(const struct walking *w, struct tree_stack *stack)
{
    const uint32_t *sites = w->tree->sites.items;
    const struct forest_row *rows = w->tree->forest.rows.items;
    if (stack->at_site && sites[stack->at_site + 1])
        return sites[++stack->at_site];
    if (!stack->slot && stack->at_row == stack->row)
        return 0;
    if (!stack->slot) {
        stack->at_row = child_toward(w, stack->at_row, stack->row);
        while (stack->slot < FRAMES_PER_ROW && rows[stack->at_row].frames[stack->slot])
            stack->slot++;
    }
    stack->at_site = rows[stack->at_row].frames[--stack->slot];
    return sites[stack->at_site];
}

/* In a recursion the outermost call is the focus, so that each sample counts once. Fails if there is none. */
static bool go_to_start(const struct call_tree *tree, struct tree_stack *stack)
{
    struct tree_stack probe = *stack;
    probe.at_row = stack->row;
    probe.slot = -1;
    probe.at_site = stack->at_row = stack->at_site = 0;
    stack->slot = 0;
    if (!tree->focus && tree->upwards)
        *stack = probe;
    for (uint32_t name; tree->focus && (name = step_up(tree, &probe));)
        if (interned(&tree->names, struct tree_name, name)->is_focus)
            *stack = probe;
    return !tree->focus || stack->at_site;
}

struct error *call_tree_check_focus(const struct call_tree *tree)
{
    vec_each (stack, &tree->stacks) {
        struct tree_stack probe = *stack;
        if (go_to_start(tree, &probe))
            return NULL;
    }
    AUTO_FREE char *top = suggested_command(tree->selection->question, "top", "filters own weight");
    return tree->focus
               ? failure(
                     "no selected stack holds a function '%s'. `%s` lists the names, and * matches anything",
                     tree->focus, top)
               : NULL;
}

static void swap_stacks(struct tree_stack *a, struct tree_stack *b)
{
    struct tree_stack held = *a;
    *a = *b;
    *b = held;
}

/* With --lines the root of --callees stands for all of its lines, so those are its children. */
static uint32_t next_name(const struct walking *w, struct tree_stack *stack, size_t depth)
{
    const struct call_tree *tree = w->tree;
    if (tree->upwards)
        return step_up(tree, stack);
    return !depth && tree->focus && tree->selection->question->lines ? tree->sites.items[stack->at_site]
                                                                     : step_down(w, stack);
}

/* Moves the node's stacks on, sums the node, and lists its children, each with its number of stacks in `end`.
 */
static void sum_node(struct walking *w, struct branch branch, struct tree_node *node)
{
    w->children.count = 0;
    for (size_t i = branch.first; i < branch.end; i++) {
        struct tree_stack *stack = &w->tree->stacks.items[i];
        stack->name = next_name(w, stack, node->depth);
        node->total[stack->side] += stack->weight;
        node->self[stack->side] += stack->name ? 0 : stack->weight;
        node->samples += stack->samples;
        uint32_t *child = &w->child_of_name.items[stack->name];
        if (!*child) {
            vec_push(&w->children, (struct branch){.name = stack->name});
            *child = (uint32_t)w->children.count;
        }
        w->children.items[*child - 1].total += stack->weight;
        w->children.items[*child - 1].end++;
    }
}

/* Sorts the stacks by child, in place. Meanwhile a child's `end` is how far its part is filled. */
static void split_stacks(struct walking *w, struct branch branch)
{
    struct tree_stack *stacks = w->tree->stacks.items;
    uint32_t start = branch.first;
    vec_each (child, &w->children) {
        uint32_t count = child->end;
        child->first = child->end = start;
        start += count;
    }
    vec_each (child, &w->children) {
        uint32_t limit = child == vec_last(&w->children) ? branch.end : child[1].first;
        while (child->end < limit) {
            struct branch *home = &w->children.items[w->child_of_name.items[stacks[child->end].name] - 1];
            if (home != child)
                swap_stacks(&stacks[child->end], &stacks[home->end]);
            home->end++;
        }
    }
}

static uint64_t word_of(const struct walking *w, uint32_t name)
{
    return interned(&w->tree->names, struct tree_name, name)->word;
}

static int heaviest_last(const void *a, const void *b, void *context)
{
    const struct walking *w = context;
    const struct branch *x = &((const struct pending *)a)->branch;
    const struct branch *y = &((const struct pending *)b)->branch;
    return x->total != y->total ? COMPARE(x->total, y->total)
                                : compare_text_words(w->texts, word_of(w, y->name), word_of(w, x->name));
}

static void queue_children(struct walking *w, struct pending parent, struct tree_walk *walk)
{
    size_t first = w->pending.count;
    split_stacks(w, parent.branch);
    vec_each (child, &w->children) {
        w->child_of_name.items[child->name] = 0;
        if (child->name && parent.depth < walk->path.count &&
            !same_text(word_text(w->texts, word_of(w, child->name), &w->name),
                       walk->path.items[parent.depth]))
            continue;
        if (child->name && child->total >= walk->min_total)
            vec_push(&w->pending, (struct pending){*child, parent.depth + 1});
        else
            walk->has_pruned |= child->name != 0;
    }
    qsort_r(w->pending.items + first, w->pending.count - first, sizeof(struct pending), heaviest_last, w);
}

static void walking_free(struct walking *w)
{
    vec_free(&w->jumps);
    vec_free(&w->child_of_name);
    vec_free(&w->children);
    vec_free(&w->pending);
    vec_free(&w->name);
}

void call_tree_walk(struct call_tree *tree, struct tree_walk *walk)
{
    CLEANUP(walking_free)
    struct walking w = {.tree = tree, .texts = &tree->selection->question->session->texts};
    struct branch root = {0};
    vec_each (stack, &tree->stacks)
        if (go_to_start(tree, stack))
            swap_stacks(stack, &tree->stacks.items[root.end++]);
    if (!tree->upwards)
        make_jumps(&w);
    vec_extend(&w.child_of_name, (size_t)tree->names.count + 1);
    vec_push(&w.pending, (struct pending){root, 0});
    while (w.pending.count) {
        struct pending next = w.pending.items[--w.pending.count];
        if (next.depth && next.branch.total < walk->min_total) {
            walk->has_pruned = true;
            continue;
        }
        struct tree_node node = {.depth = next.depth, .word = next.depth ? word_of(&w, next.branch.name) : 0};
        node.name = next.depth ? word_text(w.texts, node.word, &w.name) : tree->focus ? tree->focus : "[all]";
        sum_node(&w, next.branch, &node);
        if (!walk->visit(walk, &node))
            return;
        queue_children(&w, next, walk);
    }
}
