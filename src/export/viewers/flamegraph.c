/* `export flamegraph`: the nested set that Grafana's flame graph panel takes. */
#include <math.h>

#include "export/exports.h"
#include "export/text/formats.h"
#include "export/viewers/stack_profile.h"
#include "query/notes.h"
#include "query/percent.h"
#include "query/result.h"

enum { SLOW_TO_SHOW = 100000, SINGLE_COLUMNS = 4 };

struct listing {
    const struct call_tree *tree;
    struct result result;
    struct text label;
};

/* Grafana keeps labels as the keys of a plain JavaScript object, and fails on those that every object has. */
static struct value label_of(struct listing *listing, uint32_t node)
{
    const char *name = call_tree_name(listing->tree, node);
    bool is_inherited = has_word("constructor toString toLocaleString valueOf hasOwnProperty isPrototypeOf "
                                 "propertyIsEnumerable __proto__ __defineGetter__ __defineSetter__ "
                                 "__lookupGetter__ __lookupSetter__",
                                 name);
    listing->label.count = 0;
    text_format(&listing->label, "%s%s", name, is_inherited ? "()" : "");
    return text_value(text_string(&listing->label));
}

static bool list_node(void *context, uint32_t node, size_t depth)
{
    struct listing *listing = context;
    struct tree_sums left = call_tree_sums(listing->tree, node, 0);
    struct tree_sums right = call_tree_sums(listing->tree, node, 1);
    struct value values[] = {count_value(depth),      count_value(left.total),  count_value(left.self),
                             label_of(listing, node), count_value(right.total), count_value(right.self)};
    result_add_values(&listing->result, values, listing->result.columns.count);
    result_send(&listing->result);
    return !listing->result.error;
}

static struct error *load_pair(struct stack_profile *profile, const struct request *request)
{
    if (request->filters.recording)
        return usage_error("give OLD and NEW, or --recording, not both");
    TRY(select_pair(request, SUBJECT_CODE, &profile->selection));
    selection_describe(&profile->selection);
    describe_weight(&profile->selection);
    for (size_t side = 0; side < TREE_SIDES; side++)
        TRY(call_tree_add(&profile->tree, &profile->selection, &profile->selection.recordings.items[side],
                          side));
    return NULL;
}

static struct error *write_nodes(const struct request *request, const struct call_tree *tree,
                                 double min_share, struct row_sink *sink)
{
    static const struct column columns[] = {{"level", STYLE_PLAIN, 0},      {"value", STYLE_PLAIN, 0},
                                            {"self", STYLE_PLAIN, 0},       {"label", STYLE_PLAIN, 0},
                                            {"valueRight", STYLE_PLAIN, 0}, {"selfRight", STYLE_PLAIN, 0}};
    struct listing listing = {tree, result_for(request, sink), {0}};
    long double whole = call_tree_sums(tree, TREE_ROOT, 0).total + call_tree_sums(tree, TREE_ROOT, 1).total;
    result_add_columns(&listing.result, columns, request->operand_count ? LENGTH(columns) : SINGLE_COLUMNS);
    result_begin(&listing.result, NULL);
    call_tree_walk(tree, (uint64_t)ceill(whole * min_share / 100), list_node, &listing);
    vec_free(&listing.label);
    if (listing.result.rows > SLOW_TO_SHOW)
        monitor_notice(request->monitor,
                       "%s nodes are many for a browser; --min-share 0.01 keeps the visible ones.",
                       with_commas((int64_t)listing.result.rows).text);
    return result_end(&listing.result, 0);
}

static struct error *write_flamegraph(const struct request *request, struct output *output)
{
    double min_share = 0;
    if (request->min_share && (!parse_percent(request->min_share, &min_share) || min_share > 100))
        return usage_error("--min-share takes a percentage from 0 to 100, and not '%s'", request->min_share);
    AUTO_STACK_PROFILE profile = {0};
    TRY(request->operand_count ? load_pair(&profile, request) : stack_profile_load(&profile, request));
    struct row_writer *writer = json_writer_create(output, false);
    struct error *error = write_nodes(request, &profile.tree, min_share, &writer->sink);
    row_writer_destroy(writer, !error);
    return error;
}

const struct export_format flamegraph_export = {
    {"flamegraph", "[OLD [NEW]]", "The call tree as JSON for Grafana's flame graph panel", "inline min-share",
     "Rows of level, value, self and label come depth first under one root. With OLD and NEW (default: the "
     "newest recording) it is a diff: value and self are the old one's, and valueRight and selfRight the new "
     "one's.\n\n"
     "Examples:\n"
     "  perfdb export flamegraph --min-share 0.01 -o flame.json\n"
     "  perfdb export flamegraph before after --weight cost -o change.json\n"},
    .write_file = write_flamegraph};
