#include "query/engine/totals.h"

/* A stack without its leaf. */
struct callers {
    uint32_t frames[FRAMES_PER_ROW - 1], parent;
    uint32_t leaf_class; /* if a caller is of that class too, and so has been counted as self; otherwise 0 */
};

static void add_rows(const void *context, void *const *states, const struct batch *batch,
                     const uint64_t *const *inputs)
{
    (void)inputs;
    enum weight weight = ((const struct totals *)context)->rows->selection->weight;
    batch_each (row, batch)
        add_sample_to(*states++, weight_of(weight, batch, row));
}

static void merge_rows(void *into, const void *from)
{
    add_sums_to(into, from);
}

static uint32_t callers_of(struct totals *totals, uint32_t stack_row)
{
    const struct forest_row *row = &totals->forest.rows.items[stack_row];
    struct callers callers = {{row->frames[1], row->frames[2]}, row->parent, 0};
    uint32_t leaf = grouping_class_of_code(totals->rows, row->frames[0]);
    struct frame_walk walk = {stack_row, 1};
    for (uint32_t code; !callers.leaf_class && (code = next_frame(&totals->forest, &walk));)
        callers.leaf_class = grouping_class_of_code(totals->rows, code) == leaf ? leaf : 0;
    return callers.frames[0] || callers.parent ? intern(&totals->callers, struct callers, &callers, NULL) : 0;
}

static struct error *begin_recording(void *context, const struct selected_recording *recording)
{
    struct totals *totals = context;
    TRY(forest_add(&totals->forest, recording->dataset, NULL));
    totals->callers_of_stack = totals->forest.row_of_stack;
    totals->forest.row_of_stack = (struct id_map){0};
    vec_each (stack, &totals->callers_of_stack)
        *stack = callers_of(totals, *stack);
    return NULL;
}

static void add_caller(struct totals *totals, uint32_t sampled, const struct callers *callers, uint32_t code)
{
    struct totals_mark *row =
        grouping_state(totals->rows, grouping_of_frame(totals->rows, &totals->by_callers, sampled, code));
    if (row->walk != totals->walks && grouping_class_of_code(totals->rows, code) != callers->leaf_class)
        totals->add(totals->context, row, grouping_state(&totals->by_callers, sampled));
    row->walk = totals->walks;
}

static void forget_recording(struct totals *totals)
{
    tally_free(&totals->by_callers.tally);
    forest_free(&totals->forest);
    interner_free(&totals->callers);
    vec_free(&totals->callers_of_stack);
}

static struct error *end_recording(void *context, const struct selected_recording *recording)
{
    (void)recording;
    struct totals *totals = context;
    tally_each (sampled, &totals->by_callers.tally) {
        uint32_t id = grouping_instead_of_code(&totals->by_callers, sampled);
        struct callers callers = id ? *interned(&totals->callers, struct callers, id) : (struct callers){0};
        totals->walks++;
        for (size_t i = 0; i < LENGTH(callers.frames) && callers.frames[i]; i++)
            add_caller(totals, sampled, &callers, callers.frames[i]);
        struct frame_walk walk = {callers.parent, 0};
        for (uint32_t code; (code = next_frame(&totals->forest, &walk));)
            add_caller(totals, sampled, &callers, code);
    }
    forget_recording(totals);
    return NULL;
}

/* `ip` and `caller` are those of the sample itself. */
bool has_totals(const struct key_list *keys, const struct selection *selection)
{
    bool by_code = false;
    bool has_stacks = false;
    for (size_t i = 0; i < keys->count; i++)
        by_code |= is_key_of_code(keys->items[i].column) && !keys->items[i].is_companion;
    chosen_each (event, selection)
        has_stacks |= event->call_graph || lens_is_used(selection->question->session->lens);
    return by_code && has_stacks && keys_find(keys, "ip") < 0 && !totals_are_unknown(keys);
}

bool totals_are_unknown(const struct key_list *keys)
{
    return keys_find(keys, "caller") >= 0;
}

struct error *refuse_unknown_totals(const struct key_list *keys, const char *option)
{
    return totals_are_unknown(keys) ? usage_error("%s does not work with the key caller. `perfdb stacks "
                                                  "--callers FUNCTION` has the total of each caller",
                                                  option)
                                    : NULL;
}

struct error *totals_plan(struct totals *totals, struct scan *scan)
{
    const struct grouping *rows = totals->rows;
    struct aggregate sums = {
        sizeof(struct weight_sums), rows->aggregate.fields,   rows->aggregate.required, .add = add_rows,
        .merge = merge_rows,        .begin = begin_recording, .end = end_recording,     .context = totals};
    totals->by_callers.keys = rows->keys;
    totals->by_callers.across_runs = rows->across_runs;
    totals->by_callers.instead_of_code = &totals->callers_of_stack;
    return grouping_plan(&totals->by_callers, rows->selection, &sums, scan);
}

void totals_free(struct totals *totals)
{
    forget_recording(totals);
    grouping_free(&totals->by_callers);
}
