/* `export flamegraph`: the nested set that Grafana's flame graph panel takes. */

#include "export/exports.h"
#include "export/text/formats.h"
#include "export/viewers/stack_profile.h"
#include "query/notes.h"
#include "query/result.h"

enum { SLOW_TO_SHOW = 100000, SINGLE_COLUMNS = 4 };

struct options {
    double min_share;
};

static const struct option_info options[] = {MIN_SHARE_OPTION(struct options)};

struct listing {
    struct result result;
    struct text label;
    size_t runs[TREE_SIDES]; /* of a diff's sides */
};

/* A mean is not rounded, since a node must be as wide as its self and its children together. */
static struct value amount_of(const struct listing *listing, const sum_t sums[TREE_SIDES], size_t side)
{
    return listing->runs[side] > 1 ? real_value((double)sums[side] / (double)listing->runs[side])
                                   : count_value(sums[side]);
}

/* Grafana keeps labels as the keys of a plain JavaScript object, and fails on those that every object has. */
static struct value label_of(struct listing *listing, const char *name)
{
    bool is_inherited = has_word("constructor toString toLocaleString valueOf hasOwnProperty isPrototypeOf "
                                 "propertyIsEnumerable __proto__ __defineGetter__ __defineSetter__ "
                                 "__lookupGetter__ __lookupSetter__",
                                 name);
    listing->label.count = 0;
    text_format(&listing->label, "%s%s", name, is_inherited ? "()" : "");
    return text_value(text_string(&listing->label));
}

static bool list_node(struct tree_walk *walk, const struct tree_node *node)
{
    struct listing *listing = walk->context;
    struct value values[] = {count_value(node->depth),           amount_of(listing, node->total, 0),
                             amount_of(listing, node->self, 0),  label_of(listing, node->name),
                             amount_of(listing, node->total, 1), amount_of(listing, node->self, 1)};
    result_add_values(&listing->result, values, listing->result.columns.count);
    result_send(&listing->result);
    return !listing->result.error;
}

static struct error *finish(void *state, const struct question *question, struct row_sink *sink)
{
    struct stack_profile *profile = state;
    double min_share = ((const struct options *)question->options)->min_share;
    note_if_no_stacks(profile);
    static const struct column columns[] = {{"level", STYLE_PLAIN, 0},      {"value", STYLE_PLAIN, 0},
                                            {"self", STYLE_PLAIN, 0},       {"label", STYLE_PLAIN, 0},
                                            {"valueRight", STYLE_PLAIN, 0}, {"selfRight", STYLE_PLAIN, 0}};
    struct listing listing = {.result = result_for(question, sink)};
    struct call_tree *tree = &profile->tree;
    for (unsigned side = 0; tree->has_sides && side < TREE_SIDES; side++)
        listing.runs[side] = runs_on_side(&profile->selection, side);
    result_add_columns(&listing.result, columns, question->operand_count ? LENGTH(columns) : SINGLE_COLUMNS);
    result_begin(&listing.result, NULL);
    call_tree_walk(tree,
                   &(struct tree_walk){list_node, &listing,
                                       .min_total = share_of(tree->wholes[0] + tree->wholes[1], min_share)});
    vec_free(&listing.label);
    if (listing.result.rows > SLOW_TO_SHOW)
        monitor_tell(question->monitor, NOTE("many_nodes", COUNTED("nodes", listing.result.rows)),
                     "%s nodes are many for a browser; --min-share 0.01 keeps the visible ones.",
                     with_commas((int64_t)listing.result.rows).text);
    return result_end(&listing.result, 0);
}

const struct export_format flamegraph_export = {
    .report = {{"flamegraph", "[OLD [NEW]]", "The call tree as JSON for Grafana's flame graph panel",
                EXPORT_OPTIONS "own lines inline alloc-stacks",
                "Rows of level, value, self and label come depth first under one root. With OLD and NEW "
                "(default: the "
                "newest recording) it is a diff: value and self are the old one's, and valueRight and "
                "selfRight the "
                "new "
                "one's.\n\n"
                "Examples:\n"
                "  perfdb export flamegraph --min-share 0.01 -o flame.json\n"
                "  perfdb export flamegraph before after --weight cost -o change.json\n",
                .options = OPTIONS(options, struct options), .max_operands = 2, .is_export = true},
               ON_STACK_PROFILE(finish)},
    .is_rows = true,
    .media_type = "application/json"};
