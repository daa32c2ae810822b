/* Gathers the stacks of a call tree. call_tree_walk.c walks them. */
#include "query/stacks/call_tree.h"

#include <math.h>

#include "model/data.h"

/* With more, stacks that recordings share are kept once. */
enum { MOST_UNMERGED_RECORDINGS = 2 };

struct stack_sum {
    sum_t weight;
    uint64_t samples;
};

static void add_rows(void *context, void *const *states, const struct batch *batch)
{
    enum weight weight = ((const struct call_tree *)context)->selection->weight;
    batch_each (row, batch) {
        struct stack_sum *sum = *states++;
        sum->weight += weight_of(weight, batch, row);
        sum->samples++;
    }
}

static void merge_sums(const void *context, void *into, const void *from)
{
    (void)context;
    ((struct stack_sum *)into)->weight += ((const struct stack_sum *)from)->weight;
    ((struct stack_sum *)into)->samples += ((const struct stack_sum *)from)->samples;
}

static void add_batch(void *context, const struct batch *batch, struct workspace *workspace)
{
    struct call_tree *tree = context;
    uint64_t *keys = workspace_vectors(workspace, 1);
    const uint64_t *stacks = batch->fields[FIELD(stack)];
    if (tree->selection->question->alloc_stacks) {
        batch_each (row, batch)
            keys[row] = id_map_get(&tree->stack_of_kind, batch->fields[BLOCK_FIELD(kind)][row]);
        stacks = keys;
    }
    uint64_t count = tree->forest.row_of_stack.count;
    batch_each (row, batch)
        keys[row] = stacks[row] < count ? stacks[row] : 0;
    tally_add(&tree->by_stack, workspace->worker, keys, batch, add_rows, tree);
}

/* With --lines a function is a node for each of its lines, and the focus still goes by its name. */
static uint32_t name_id(struct call_tree *tree, const struct tables *tables, uint64_t word,
                        struct inline_row place, struct text *scratch)
{
    const char *file = tree->selection->question->lines && place.line ? name_at(tables, place.file) : NULL;
    AUTO_FREE char *with_line =
        file ? xformat("%s (%s:%u)", word_text(tables->texts, word, scratch), base_name(file), place.line)
             : NULL;
    bool is_new;
    uint32_t id = intern(&tree->names, struct tree_name,
                         &(uint64_t){file ? text_word(tables->texts, with_line) : word}, &is_new);
    const char *name = is_new && tree->focus ? word_text(tables->texts, word, scratch) : NULL;
    if (name)
        interned(&tree->names, struct tree_name, id)->is_focus = matches_pattern(span_of(tree->focus), name);
    return id;
}

static uint32_t site_of(struct call_tree *tree, const struct tables *tables, uint32_t code,
                        struct text *scratch)
{
    size_t first = 0;
    size_t inlined = tree->selection->question->inlines ? inlines_of_code(tables, code, &first) : 0;
    const struct source_row *source = vec_at(&tables->sources, code);
    uint32_t function =
        name_id(tree, tables, code_label(tables, code),
                (struct inline_row){.file = source->outer_file, .line = source->outer_line}, scratch);
    struct tree_name *name = interned(&tree->names, struct tree_name, function);
    if (!inlined && name->site)
        return name->site;
    uint32_t site = (uint32_t)tree->sites.count;
    name->site = inlined ? name->site : site;
    vec_push(&tree->sites, function);
    while (inlined--) {
        const char *symbol = name_at(tables, tables->inlines.items[first + inlined].symbol);
        uint32_t id = symbol ? name_id(tree, tables, pooled_word(symbol),
                                       tables->inlines.items[first + inlined], scratch)
                             : 0;
        if (id)
            vec_push(&tree->sites, id);
    }
    vec_push(&tree->sites, 0);
    return site;
}

static struct error *load_alloc_stacks(struct call_tree *tree, struct dataset *dataset)
{
    TRY(dataset_load(dataset, BLOCK_TABLES));
    tree->stack_of_kind.count = 0;
    vec_each (kind, &dataset->tables.block_kinds)
        vec_push(&tree->stack_of_kind, vec_at(&dataset->tables.origins, kind->origin)->stack);
    return NULL;
}

static struct error *check_tracked(const struct selection *selection)
{
    vec_each (recording, &selection->recordings) {
        TRY(dataset_load(recording->dataset, TABLE_BIT(TABLE_ORIGINS)));
        if (recording->dataset->tables.origins.count <= 1)
            return inapplicable("recording %s has no allocations.\n" HOW_TO_TRACK, recording->row->name);
    }
    monitor_tell(
        selection->question->monitor, NOTE("allocation_stacks"),
        "The stacks are those that allocated the data. Samples outside the logged blocks are left out.");
    return NULL;
}

static struct error *begin_recording(void *context, const struct selected_recording *recording)
{
    struct call_tree *tree = context;
    const struct tables *tables = &recording->dataset->tables;
    TRY(dataset_load(recording->dataset,
                     CODE_TABLES | (tree->focus ? TABLE_BIT(TABLE_ALIASES) : 0) |
                         (tree->selection->question->inlines ? TABLE_BIT(TABLE_INLINES) : 0)));
    AUTO_VEC struct id_set aliased = {0};
    AUTO_VEC struct id_map site_of_code = {0};
    AUTO_TEXT scratch = {0};
    if (tree->focus)
        mark_aliased_code(tables, tree->focus, &aliased);
    vec_extend(&tree->sites, 1);
    vec_extend(&site_of_code, tables->code.count);
    for (uint32_t code = 1; code < tables->code.count; code++) {
        uint32_t site = site_of_code.items[code] = site_of(tree, tables, code, &scratch);
        interned(&tree->names, struct tree_name, tree->sites.items[site])->is_focus |=
            id_set_has(&aliased, code);
    }
    TRY(tree->selection->question->alloc_stacks ? load_alloc_stacks(tree, recording->dataset) : NULL);
    TRY(forest_add(&tree->forest, recording->dataset, &site_of_code));
    tally_expect(&tree->by_stack, tree->forest.row_of_stack.count, 1);
    return NULL;
}

static struct tree_stack *stack_for(struct call_tree *tree, uint32_t row, uint32_t side)
{
    size_t place = tree->has_sides ? (size_t)row * TREE_SIDES + side : row;
    uint32_t known = id_map_get(&tree->stack_of_row, place);
    if (known)
        return &tree->stacks.items[known - 1];
    vec_push(&tree->stacks, (struct tree_stack){.row = row, .side = side});
    if (tree->forest.merges) {
        vec_extend(&tree->stack_of_row, place + 1);
        tree->stack_of_row.items[place] = (uint32_t)tree->stacks.count;
    }
    return vec_last(&tree->stacks);
}

static struct error *end_recording(void *context, const struct selected_recording *recording)
{
    struct call_tree *tree = context;
    uint32_t side = recording->side;
    tally_finish(&tree->by_stack);
    tally_each (group, &tree->by_stack) {
        const struct stack_sum *sum = tally_state(&tree->by_stack, group);
        struct tree_stack *stack =
            stack_for(tree, tree->forest.row_of_stack.items[*tally_key(&tree->by_stack, group)], side);
        stack->weight += sum->weight;
        stack->samples += sum->samples;
        tree->wholes[side] += sum->weight;
        tree->samples += sum->samples;
    }
    tally_free(&tree->by_stack);
    vec_free(&tree->forest.row_of_stack);
    return NULL;
}

struct error *call_tree_plan(struct call_tree *tree, const struct selection *selection, struct scan *scan)
{
    const struct question *question = selection->question;
    tree->selection = selection;
    tree->forest.merges = selection->recordings.count > MOST_UNMERGED_RECORDINGS;
    tree->by_stack.key_words = 1;
    tree->by_stack.state_size = sizeof(struct stack_sum);
    tree->by_stack.merge = merge_sums;
    TRY(question->alloc_stacks ? check_tracked(selection) : NULL);
    scan_add(scan, (struct consumer){selection, NEEDS(stack) | weight_fields(selection->weight),
                                     required_for_weight(selection->weight) |
                                         (question->alloc_stacks ? NEEDS_BLOCK(kind) : 0),
                                     begin_recording, add_batch, end_recording, .context = tree});
    return NULL;
}

sum_t share_of(sum_t whole, double percent)
{
    return (sum_t)ceill((long double)whole * percent / 100);
}

void call_tree_free(struct call_tree *tree)
{
    tally_free(&tree->by_stack);
    forest_free(&tree->forest);
    vec_free(&tree->sites);
    interner_free(&tree->names);
    vec_free(&tree->stacks);
    vec_free(&tree->stack_of_row);
    vec_free(&tree->stack_of_kind);
}
