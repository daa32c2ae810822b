/* `stacks`: the call tree. */
#include "query/call_tree.h"
#include "query/notes.h"
#include "query/percent.h"
#include "query/reports.h"
#include "query/result.h"

#define TABLE_MIN_SHARE 0.5

struct stacks {
    struct selection selection;
    struct call_tree tree;
    double min_share;
    struct result result;
    size_t available;
    uint64_t samples; /* under the root */
};

static struct error *plan(void *state, const struct request *request, struct scan *scan)
{
    struct stacks *stacks = state;
    stacks->min_share = request->for_people ? TABLE_MIN_SHARE : 0;
    TRY(parse_min_share(request, &stacks->min_share));
    TRY(select_samples(request, SUBJECT_CODE, &stacks->selection));
    return call_tree_plan(&stacks->tree, &stacks->selection, scan);
}

static bool list_node(struct tree_walk *walk, const struct tree_node *node)
{
    struct stacks *stacks = walk->context;
    size_t limit = stacks->result.request->limit;
    if (!node->depth) {
        walk->min_total = share_of(node->total[0], stacks->min_share);
        stacks->samples = node->samples;
    }
    if (++stacks->available > limit && limit)
        return true;
    struct value values[] = {count_value(node->depth),    text_value(node->name),
                             count_value(node->total[0]), ratio_value(node->total[0], stacks->tree.wholes[0]),
                             count_value(node->self[0]),  count_value(node->samples)};
    result_add_values(&stacks->result, values, LENGTH(values));
    result_send(&stacks->result);
    return !stacks->result.error;
}

static void note_missing_chains(const struct selection *selection)
{
    chosen_each (event, selection)
        if (event->call_graph)
            return;
    monitor_notice(selection->request->monitor,
                   "No call chains were recorded, so each stack is the sampled function alone. "
                   "Record with `perf record -g`, or `--call-graph dwarf`%s.",
                   comes_from_hardware(selection) ? " or `lbr`" : "");
}

static struct error *finish(void *state, const struct request *request, struct row_sink *sink)
{
    struct stacks *stacks = state;
    selection_describe(&stacks->selection);
    describe_weight(&stacks->selection);
    if (!request->alloc_stacks)
        note_missing_chains(&stacks->selection);
    TRY(call_tree_check_focus(&stacks->tree));
    enum column_style amount = weight_style(&stacks->selection);
    const struct column columns[] = {{"depth", STYLE_DEPTH, 0}, {"symbol", STYLE_PLAIN, 0},
                                     {"total", amount, 0},      {"share", STYLE_SHARE, 0},
                                     {"self", amount, 0},       {"samples", STYLE_COUNT, 1}};
    stacks->result = result_for(request, sink);
    result_add_columns(&stacks->result, columns, LENGTH(columns));
    result_begin(&stacks->result, NULL);
    struct tree_walk walk = {.visit = list_node, .context = stacks};
    call_tree_walk(&stacks->tree, &walk);
    TRY(result_end(&stacks->result, stacks->available));
    if (!stacks->samples)
        monitor_notice(request->monitor, "Nothing matches.");
    if (walk.has_pruned)
        monitor_notice(request->monitor, "Nodes below %g%% are left out; --min-share 0 shows all.",
                       stacks->min_share);
    return NULL;
}

static void release(void *state)
{
    struct stacks *stacks = state;
    call_tree_free(&stacks->tree);
    selection_free(&stacks->selection);
}

const struct report stacks_report = {
    {"stacks", "", "The call tree, or the callers or callees of one function",
     "weight own lines callers callees inverted inline alloc-stacks min-share rows recording filters",
     "Rows come depth first under one root. `total` is a node with all below it, `self` the stacks that end "
     "at it, "
     "and `share` its part of all selected samples. In a recursion, --callers and --callees start from the "
     "outermost call.\n\n"
     "Examples:\n"
     "  perfdb stacks\n"
     "  perfdb stacks --callers malloc\n"
     "  perfdb stacks --alloc-stacks --weight cost\n"
     "  perfdb stacks --weight cost --level RAM --remote\n"},
    0,
    100,
    sizeof(struct stacks),
    plan,
    finish,
    release};
