/* `stacks`: the call tree. */
#include <math.h>

#include "query/call_tree.h"
#include "query/notes.h"
#include "query/percent.h"
#include "query/reports.h"
#include "query/result.h"

#define TABLE_MIN_SHARE 0.5

struct listing {
    const struct call_tree *tree;
    struct result result;
    uint64_t whole;
    size_t available;
};

static bool list_node(void *context, uint32_t node, size_t depth)
{
    struct listing *listing = context;
    size_t limit = listing->result.request->limit;
    if (++listing->available > limit && limit)
        return true;
    struct tree_sums sums = call_tree_sums(listing->tree, node, 0);
    struct value values[] = {count_value(depth),      text_value(call_tree_name(listing->tree, node)),
                             count_value(sums.total), ratio_value(sums.total, listing->whole),
                             count_value(sums.self),  count_value(sums.samples)};
    result_add_values(&listing->result, values, LENGTH(values));
    result_send(&listing->result);
    return !listing->result.error;
}

static void note_missing_chains(const struct selection *selection)
{
    bool has_chains = false;
    vec_each (recording, &selection->recordings)
        vec_each (event, &recording->events)
            has_chains |= event->chosen && *event->call_graph;
    if (!has_chains)
        monitor_notice(selection->request->monitor,
                       "No call chains were recorded, so each stack is the sampled function alone. "
                       "Record with `perf record -g`, or `--call-graph dwarf` or `lbr`.");
}

static struct error *run(const struct request *request, struct row_sink *sink)
{
    double min_share = sink->for_people ? TABLE_MIN_SHARE : 0;
    if (request->min_share && (!parse_percent(request->min_share, &min_share) || min_share > 100))
        return usage_error("--min-share takes a percentage from 0 to 100, and not '%s'", request->min_share);
    AUTO_SELECTION selection = {0};
    AUTO_CALL_TREE tree = {0};
    TRY(select_samples(request, SUBJECT_CODE, &selection));
    selection_describe(&selection);
    describe_weight(&selection);
    note_missing_chains(&selection);
    TRY(call_tree_build(&tree, &selection));
    struct listing listing = {&tree, result_for(request, sink), call_tree_sums(&tree, TREE_ROOT, 0).total, 0};
    TRY(call_tree_reshape(&tree, request));
    enum column_style amount = weight_style(&selection);
    const struct column columns[] = {{"depth", STYLE_DEPTH, 0}, {"symbol", STYLE_PLAIN, 0},
                                     {"total", amount, 0},      {"share", STYLE_SHARE, 0},
                                     {"self", amount, 0},       {"samples", STYLE_COUNT, 1}};
    result_add_columns(&listing.result, columns, LENGTH(columns));
    result_begin(&listing.result, NULL);
    call_tree_walk(&tree,
                   (uint64_t)ceill((long double)call_tree_sums(&tree, TREE_ROOT, 0).total * min_share / 100),
                   list_node, &listing);
    TRY(result_end(&listing.result, listing.available));
    if (!call_tree_sums(&tree, TREE_ROOT, 0).samples)
        monitor_notice(request->monitor, "Nothing matches.");
    if (listing.available < tree.nodes.count)
        monitor_notice(request->monitor, "Nodes below %g%% are left out; --min-share 0 shows all.",
                       min_share);
    return NULL;
}

const struct report stacks_report = {
    {"stacks", "", "The call tree, or the callers or callees of one function",
     "weight callers callees inverted inline min-share rows recording filters",
     "Rows come depth first under one root. `total` is a node with all below it, `self` the stacks that end "
     "at it, "
     "and `share` its part of all selected samples. In a recursion, --callers and --callees start from the "
     "outermost call.\n\n"
     "Examples:\n"
     "  perfdb stacks\n"
     "  perfdb stacks --callers malloc\n"
     "  perfdb stacks --weight cost --level RAM --remote\n"},
    0,
    100,
    run};
