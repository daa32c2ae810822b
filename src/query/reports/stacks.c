/* `stacks`: the call tree. */
#include "query/notes.h"
#include "query/reports.h"
#include "query/result.h"
#include "query/stacks/call_tree.h"

#define TABLE_MIN_SHARE 0.5

struct options {
    const char *callers, *callees;
    struct strings zoom;
    bool inverted, binaries;
    double min_share;
};

static const struct option_info options[] = {
    {"callers", "FUNCTION", INTO(struct options, callers), "show the paths that lead to FUNCTION"},
    {"callees", "FUNCTION", INTO(struct options, callees), "show what FUNCTION calls"},
    {"inverted", NULL, INTO(struct options, inverted),
     "start from the sampled functions, and go up to their callers"},
    {"zoom", "FUNCTION", INTO(struct options, zoom),
     "show only this node, with --min-share of its total; repeat it for each step from the root"},
    {"with-dso", NULL, INTO(struct options, binaries), "add the binary of each function"},
    MIN_SHARE_OPTION(struct options)};

struct stacks {
    struct selection selection;
    struct call_tree tree;
    double min_share;
    struct binaries_of_names binaries;
    struct result result;
    size_t available;
    uint64_t samples; /* under the root */
};

static struct error *plan(void *state, const struct question *question, struct scan *scan)
{
    struct stacks *stacks = state;
    const struct options *asked = question->options;
    if (asked->inverted + (asked->callers != NULL) + (asked->callees != NULL) > 1)
        return usage_error("--inverted, --callers and --callees do not go together");
    stacks->tree.focus = asked->callers ?: asked->callees;
    stacks->tree.upwards = asked->inverted || asked->callers;
    stacks->min_share = asked->min_share >= 0 ? asked->min_share : question->for_people ? TABLE_MIN_SHARE : 0;
    TRY(select_samples(question, SUBJECT_CODE, &stacks->selection));
    return call_tree_plan(&stacks->tree, &stacks->selection, scan);
}

static bool list_node(struct tree_walk *walk, const struct tree_node *node)
{
    struct stacks *stacks = walk->context;
    size_t limit = stacks->result.question->limit;
    if (node->depth == walk->path.count)
        walk->min_total = share_of(node->total[0], stacks->min_share);
    if (!node->depth)
        stacks->samples = node->samples;
    if (++stacks->available > limit && limit)
        return true;
    struct value values[] = {count_value(node->depth),
                             text_value(node->name),
                             count_value(node->total[0]),
                             ratio_value(node->total[0], stacks->tree.wholes[0]),
                             count_value(node->self[0]),
                             count_value(node->samples),
                             text_value(binary_of_name(&stacks->binaries, node->word))};
    result_add_values(&stacks->result, values, stacks->result.columns.count);
    result_send(&stacks->result);
    return !stacks->result.error;
}

static void note_missing_chains(const struct selection *selection)
{
    chosen_each (event, selection)
        if (event->call_graph)
            return;
    monitor_tell(selection->question->monitor, NOTE("no_stacks"),
                 "No call chains were recorded, so each stack is the sampled function alone. "
                 "Record with `perf record -g`, or `--call-graph dwarf`%s.",
                 comes_from_hardware(selection) ? " or `lbr`" : "");
}

static struct error *finish(void *state, const struct question *question, struct row_sink *sink)
{
    struct stacks *stacks = state;
    selection_describe(&stacks->selection);
    describe_weight(&stacks->selection);
    if (!question->alloc_stacks)
        note_missing_chains(&stacks->selection);
    TRY(call_tree_check_focus(&stacks->tree));
    const struct options *asked = question->options;
    TRY(asked->binaries ? find_binaries_of_names(&stacks->binaries, &stacks->selection) : NULL);
    enum column_style amount = weight_style(&stacks->selection);
    const struct column columns[] = {{"depth", STYLE_DEPTH, 0}, {"symbol", STYLE_PLAIN, 0},
                                     {"total", amount, 0},      {"share", STYLE_SHARE, 0},
                                     {"self", amount, 0},       {"samples", STYLE_COUNT, 1},
                                     {"dso", STYLE_PATH, 2}};
    stacks->result = result_for(question, sink);
    result_add_columns(&stacks->result, columns, LENGTH(columns) - !asked->binaries);
    result_begin(&stacks->result, NULL);
    struct tree_walk walk = {.visit = list_node, .context = stacks, .path = asked->zoom};
    call_tree_walk(&stacks->tree, &walk);
    TRY(result_end(&stacks->result, stacks->available));
    if (!stacks->samples)
        monitor_tell(question->monitor, NOTE("nothing_matches"), "Nothing matches.");
    if (walk.has_pruned)
        monitor_tell(question->monitor, NOTE("nodes_left_out", COUNTED("min_share", stacks->min_share)),
                     "Nodes below %g%% are left out; --min-share 0 shows all.", stacks->min_share);
    return NULL;
}

static void release(void *state)
{
    struct stacks *stacks = state;
    call_tree_free(&stacks->tree);
    binaries_of_names_free(&stacks->binaries);
    selection_free(&stacks->selection);
}

const struct report stacks_report = {
    {"stacks", "", "The call tree, or the callers or callees of one function",
     "weight own lines inline alloc-stacks rows recording filters",
     "Rows come depth first under one root. `total` is a node with all below it, `self` the stacks that end "
     "at it, "
     "and `share` its part of all selected samples. In a recursion, --callers and --callees start from the "
     "outermost call.\n\n"
     "Examples:\n"
     "  perfdb stacks\n"
     "  perfdb stacks --callers malloc\n"
     "  perfdb stacks --alloc-stacks --weight cost\n"
     "  perfdb stacks --weight cost --level RAM --remote\n",
     .options = OPTIONS(options, struct options, .min_share = NO_PERCENT)},
    .table_rows = 100,
    .state_size = sizeof(struct stacks),
    plan,
    finish,
    release};
