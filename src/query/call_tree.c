#include "query/call_tree.h"

#include "query/filters.h"
#include "query/result.h"
#include "query/stack_table.h"

struct stack_sum {
    uint64_t weight, samples;
};

struct adding {
    struct call_tree *tree;
    enum weight weight;
    struct stack_table table;
    struct stack_sum *by_stack;
    struct id_map name_of_code;
    struct id_map first_inline; /* by code: where its list starts in `inlines` */
    struct id_map inlines;      /* lists of names, outermost first, each ending with 0 */
    struct id_map node_of_caller;
};

uint32_t call_tree_child(struct call_tree *tree, uint32_t parent, uint32_t name)
{
    struct tree_node key = {parent, name};
    return intern(&tree->nodes, struct tree_node, &key, NULL);
}

void call_tree_start(struct call_tree *tree, const char *root_name)
{
    if (!tree->nodes.count)
        call_tree_child(tree, 0, string_pool_id(&tree->names, root_name));
}

static const struct tree_node *node_at(const struct call_tree *tree, uint32_t node)
{
    return interned(&tree->nodes, struct tree_node, node);
}

const char *call_tree_name(const struct call_tree *tree, uint32_t node)
{
    const char *name = string_pool_text(&tree->names, node_at(tree, node)->name);
    return name ? name : "[unknown]";
}

struct tree_sums call_tree_sums(const struct call_tree *tree, uint32_t node, size_t side)
{
    return node < tree->sums[side].count ? tree->sums[side].items[node] : (struct tree_sums){0};
}

void call_tree_add_up(struct call_tree *tree, size_t side, struct tree_sums *added)
{
    vec_extend(&tree->sums[side], (size_t)tree->nodes.count + 1);
    for (uint32_t node = tree->nodes.count; node; node--) {
        struct tree_sums *sums = &tree->sums[side].items[node];
        struct tree_sums *parent = &added[node_at(tree, node)->parent];
        *sums = (struct tree_sums){sums->self + added[node].self, sums->total + added[node].total,
                                   sums->samples + added[node].samples};
        parent->total += added[node].total;
        parent->samples += added[node].samples;
    }
}

static void add_code_name(void *context, uint32_t id, sqlite3_value **values)
{
    struct adding *adding = context;
    struct value name = value_of(values[0]);
    vec_extend(&adding->name_of_code, (size_t)id + 1);
    adding->name_of_code.items[id] =
        name.type == VALUE_TEXT ? string_pool_add(&adding->tree->names, name.text) : 0;
}

static struct error *load_inlines(struct adding *adding, struct database *database, long long base)
{
    struct select rows =
        select_rows(database,
                    "SELECT code_id, name FROM _inlines i JOIN _names n ON n.id = %lld + i.symbol_id "
                    "WHERE code_id " IN_RECORDING " ORDER BY code_id DESC, level DESC",
                    base, ID_RANGE(base));
    vec_extend(&adding->first_inline, adding->name_of_code.count);
    while (select_next(&rows)) {
        uint32_t code = select_id(&rows, 0);
        if (code < adding->first_inline.count && !adding->first_inline.items[code]) {
            vec_push(&adding->inlines, 0);
            adding->first_inline.items[code] = (uint32_t)adding->inlines.count;
        }
        vec_push(&adding->inlines, string_pool_id(&adding->tree->names, select_text(&rows, 1)));
    }
    return select_end(&rows);
}

static void add_sample(void *context, const struct scanned *sample)
{
    struct adding *adding = context;
    uint64_t weight = sample_weight(adding->weight, sample);
    if (sample->stack < adding->table.stacks.count && (weight || adding->weight < WEIGHT_LATENCY)) {
        adding->by_stack[sample->stack].weight += weight;
        adding->by_stack[sample->stack].samples++;
    }
}

static uint32_t descend(struct adding *adding, uint32_t node, uint32_t code)
{
    node = call_tree_child(adding->tree, node, id_map_get(&adding->name_of_code, code));
    for (uint32_t at = id_map_get(&adding->first_inline, code); at && id_map_get(&adding->inlines, at); at++)
        node = call_tree_child(adding->tree, node, adding->inlines.items[at]);
    return node;
}

/* Only callers of selected stacks get a node. They are first marked, then placed from the root down. */
static void place_callers(struct adding *adding)
{
    const struct stack_table *table = &adding->table;
    vec_extend(&adding->node_of_caller, table->callers.count);
    uint32_t *nodes = adding->node_of_caller.items;
    for (size_t stack = 1; stack < table->stacks.count; stack++)
        nodes[table->stacks.items[stack].caller] |= adding->by_stack[stack].samples > 0;
    for (size_t caller = table->callers.count - 1; caller; caller--)
        nodes[table->callers.items[caller].caller] |= nodes[caller];
    nodes[0] = TREE_ROOT;
    for (size_t caller = 1; caller < table->callers.count; caller++)
        if (nodes[caller])
            nodes[caller] = descend(adding, nodes[table->callers.items[caller].caller],
                                    table->callers.items[caller].code);
}

static void place_stacks(struct adding *adding, size_t side)
{
    AUTO_VEC VEC(struct tree_sums) added = {0};
    for (size_t stack = 1; stack < adding->table.stacks.count; stack++) {
        struct stack_sum sum = adding->by_stack[stack];
        struct stack_node leaf = adding->table.stacks.items[stack];
        if (!sum.samples)
            continue;
        uint32_t node = descend(adding, adding->node_of_caller.items[leaf.caller], leaf.code);
        vec_extend(&added, (size_t)node + 1);
        added.items[node].self += sum.weight;
        added.items[node].total += sum.weight;
        added.items[node].samples += sum.samples;
    }
    vec_extend(&added, (size_t)adding->tree->nodes.count + 1);
    call_tree_add_up(adding->tree, side, added.items);
}

static void adding_free(struct adding *adding)
{
    stack_table_free(&adding->table);
    free(adding->by_stack);
    vec_free(&adding->name_of_code);
    vec_free(&adding->first_inline);
    vec_free(&adding->inlines);
    vec_free(&adding->node_of_caller);
}

struct error *call_tree_add(struct call_tree *tree, const struct selection *selection,
                            const struct selected_recording *recording, size_t side)
{
    CLEANUP(adding_free) struct adding adding = {.tree = tree, .weight = selection->weight};
    call_tree_start(tree, "[all]");
    TRY(stack_table_load(&adding.table, selection->database, recording->base));
    TRY(scan_table(selection->database, recording->base, "_code", CODE_LABEL, add_code_name, &adding));
    if (selection->request->inlines)
        TRY(load_inlines(&adding, selection->database, recording->base));
    adding.by_stack = xcalloc(adding.table.stacks.count, sizeof *adding.by_stack);
    TRY(scan_samples(selection, recording,
                     &(struct scan){.columns = SCAN_STACK | weight_columns(selection->weight),
                                    .visit = add_sample,
                                    .context = &adding}));
    place_callers(&adding);
    place_stacks(&adding, side);
    return NULL;
}

struct error *call_tree_build(struct call_tree *tree, const struct selection *selection)
{
    vec_each (recording, &selection->recordings)
        TRY(call_tree_add(tree, selection, recording, 0));
    return NULL;
}

static uint64_t both_totals(const struct call_tree *tree, uint32_t node)
{
    return call_tree_sums(tree, node, 0).total + call_tree_sums(tree, node, 1).total;
}

static int heaviest_last(const void *context, uint32_t a, uint32_t b)
{
    const struct call_tree *tree = context;
    int order = COMPARE(both_totals(tree, a), both_totals(tree, b));
    return order ? order : strcmp(call_tree_name(tree, b), call_tree_name(tree, a));
}

void call_tree_walk(const struct call_tree *tree, uint64_t min_total,
                    bool (*visit)(void *context, uint32_t node, size_t depth), void *context)
{
    AUTO_FREE uint32_t *first_child = xcalloc((size_t)tree->nodes.count + 1, sizeof *first_child);
    AUTO_FREE uint32_t *next_sibling = xcalloc((size_t)tree->nodes.count + 1, sizeof *next_sibling);
    for (uint32_t node = 1; node <= tree->nodes.count; node++) {
        if (node == TREE_ROOT || both_totals(tree, node) >= min_total) {
            next_sibling[node] = first_child[node_at(tree, node)->parent];
            first_child[node_at(tree, node)->parent] = node;
        }
    }
    AUTO_VEC VEC(uint64_t) pending = {0}; /* depth << 32 | node */
    AUTO_VEC struct ranking children = {0};
    if (tree->nodes.count)
        vec_push(&pending, TREE_ROOT);
    while (pending.count) {
        uint64_t entry = pending.items[--pending.count];
        if (!visit(context, (uint32_t)entry, entry >> 32))
            return;
        children.count = 0;
        for (uint32_t child = first_child[(uint32_t)entry]; child; child = next_sibling[child])
            vec_push(&children, child);
        rank(&children, 0, heaviest_last, tree);
        vec_each (child, &children)
            vec_push(&pending, ((entry >> 32) + 1) << 32 | *child);
    }
}

void call_tree_free(struct call_tree *tree)
{
    interner_free(&tree->nodes);
    string_pool_free(&tree->names);
    for (size_t side = 0; side < TREE_SIDES; side++)
        vec_free(&tree->sums[side]);
}
