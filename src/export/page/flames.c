#include "export/page/flames.h"

#include <inttypes.h>

#include "export/page/page_text.h"
#include "export/viewers/stack_profile.h"
#include "query/filters.h"
#include "query/scan.h"

/* More nodes would only make the page slow: the smallest of them are far narrower than a pixel. */
enum { MOST_NODES = 20000, SEVERAL_BINARIES = 1 };

struct packing {
    struct string_pool names; /* in the page; there, index 0 is null */
    struct text name_list;
    struct string_pool labels, binaries;
    struct id_map binary_of_label;
    const struct call_tree *tree;
    struct text nodes;
    size_t node_count;
};

static void add_label(void *context, uint32_t id, sqlite3_value **values)
{
    (void)id;
    struct packing *p = context;
    uint32_t label = string_pool_id(&p->labels, (const char *)sqlite3_value_text(values[0]));
    uint32_t binary = string_pool_id(&p->binaries, (const char *)sqlite3_value_text(values[1]));
    vec_extend(&p->binary_of_label, (size_t)label + 1);
    uint32_t *known = &p->binary_of_label.items[label];
    *known = *known && *known != binary ? SEVERAL_BINARIES : binary;
}

/* A tree knows only names, so a node has the binary that has a function of its name. */
static struct error *load_binaries(struct packing *p, const struct selection *selection)
{
    string_pool_id(&p->binaries, "in several binaries");
    vec_each (recording, &selection->recordings)
        TRY(scan_table(selection->database, recording->base, "_code", CODE_LABEL ", " CODE_DSO, add_label,
                       p));
    return NULL;
}

static uint32_t name_index(struct packing *p, const char *name)
{
    uint32_t known = p->names.table.count;
    uint32_t index = string_pool_id(&p->names, name);
    if (index > known) {
        text_add(&p->name_list, ",");
        page_add_value(&p->name_list, text_value(name), STYLE_PLAIN);
    }
    return index;
}

static bool pack_node(void *context, uint32_t node, size_t depth)
{
    struct packing *p = context;
    const char *name = call_tree_name(p->tree, node);
    uint32_t binary = id_map_get(&p->binary_of_label, string_pool_id(&p->labels, name));
    uint32_t symbol = name_index(p, name);
    struct tree_sums sums = call_tree_sums(p->tree, node, 0);
    text_format(&p->nodes, "%s%zu,%u,%u,%" PRIu64 ",%" PRIu64, p->node_count++ ? "," : "", depth, symbol,
                name_index(p, string_pool_text(&p->binaries, binary)), sums.total, sums.self);
    return true;
}

static int descending(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)b, *(const uint64_t *)a);
}

static void forget_names(struct packing *p)
{
    string_pool_free(&p->names);
    p->name_list.count = p->nodes.count = p->node_count = 0;
}

/* Tries with fewer and fewer nodes, until they and their names fit. Returns the least total that is kept. */
static uint64_t pack_tree(struct packing *p, const struct call_tree *tree, size_t budget)
{
    AUTO_VEC VEC(uint64_t) totals = {0};
    for (uint32_t node = TREE_ROOT; node <= tree->nodes.count; node++)
        vec_push(&totals, call_tree_sums(tree, node, 0).total);
    vec_sort(&totals, descending);
    p->tree = tree;
    for (size_t most = MOST_NODES;;) {
        uint64_t least = most < totals.count ? totals.items[most] + 1 : 1;
        forget_names(p);
        call_tree_walk(tree, least, pack_node, p);
        size_t size = p->nodes.count + p->name_list.count;
        if (size <= budget || !most)
            return least;
        most = (size_t)(0.9 * (double)MIN(most, p->node_count) * (double)budget / (double)size);
    }
}

static struct error *add_tree(struct text *json, struct packing *p, const struct request *request,
                              size_t budget)
{
    AUTO_STACK_PROFILE profile = {0};
    TRY(stack_profile_load(&profile, request));
    if (!p->labels.table.count)
        TRY(load_binaries(p, &profile.selection));
    uint64_t least = pack_tree(p, &profile.tree, budget);
    AUTO_TEXT events = {0};
    vec_each (recording, &profile.selection.recordings)
        vec_each (event, &recording->events)
            if (event->chosen && !strstr(text_string(&events), event->name))
                text_add_item(&events, ", ", event->name);
    text_format(json, "{\"weight\":\"%s\",\"least_total\":%" PRIu64 ",\"unit\":", request->weight, least);
    page_add_value(json, text_value(weight_unit(&profile.selection)), STYLE_PLAIN);
    text_add(json, ",\"events\":");
    page_add_value(json, text_value(text_string(&events)), STYLE_PLAIN);
    text_add(json, ",\n\"names\":[null");
    text_add(json, text_string(&p->name_list));
    text_format(json, "],\n\"nodes\":[%s]}", text_string(&p->nodes));
    return NULL;
}

static void packing_free(struct packing *p)
{
    string_pool_free(&p->names);
    string_pool_free(&p->labels);
    string_pool_free(&p->binaries);
    vec_free(&p->binary_of_label);
    vec_free(&p->name_list);
    vec_free(&p->nodes);
}

struct error *page_add_flames(struct text *json, const struct request *request, bool has_latencies,
                              size_t budget)
{
    CLEANUP(packing_free) struct packing p = {0};
    struct monitor quiet = {.cancelled = request->monitor->cancelled, .context = request->monitor->context};
    struct request weighed = *request;
    weighed.monitor = &quiet;
    size_t count = has_latencies ? WEIGHT_COST + 1 : WEIGHT_SAMPLES + 1;
    size_t written = 0;
    text_add(json, "[");
    for (enum weight weight = WEIGHT_PERIOD; weight < count; weight++) {
        AUTO_TEXT tree = {0};
        weighed.weight = weight_name(weight);
        struct error *error = add_tree(&tree, &p, &weighed, budget / count);
        /* The events that were asked for may have no common unit; then only some weights apply. */
        if (error && error->kind != ERROR_USAGE)
            return error;
        if (!error)
            text_format(json, "%s\n%s", written++ ? "," : "", text_string(&tree));
        error_free(error);
    }
    text_add(json, "]");
    return NULL;
}
