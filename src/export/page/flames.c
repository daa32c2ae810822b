#include "export/page/flames.h"

#include "export/page/page_text.h"
#include "export/viewers/stack_profile.h"
#include "query/notes.h"

/* More nodes would only make the page slow: the smallest of them are far narrower than a pixel. */
enum { MOST_NODES = 20000 };

struct flame_node {
    sum_t total, self;
    uint64_t name; /* a word; 0 for the root */
    size_t depth;
};

/* A tree knows only names, so a node has the binary that has a function of its name. */
struct binary_of_name {
    uint64_t name;
    const char *dso;
};

struct packing {
    const struct texts *texts;
    VEC(struct flame_node) kept; /* depth first */
    sum_t least;                 /* the least total that is kept */
    struct interner binaries;
    struct string_pool names; /* in the page; there, index 0 is null */
    struct text name_list, nodes, scratch;
};

static int descending(const void *a, const void *b)
{
    return COMPARE(*(const sum_t *)b, *(const sum_t *)a);
}

/* Keeps the root and at most so many of the heaviest nodes. A node is never heavier than its parent. */
static void keep_heaviest(struct packing *p, size_t most)
{
    if (p->kept.count <= most)
        return;
    AUTO_VEC VEC(sum_t) totals = {0};
    for (size_t i = 0; i < p->kept.count; i++)
        vec_push(&totals, p->kept.items[i].total);
    vec_sort(&totals, descending);
    p->least = totals.items[most] + 1;
    p->kept.count = 0;
    for (size_t i = 0; i < totals.count; i++)
        if (!i || p->kept.items[i].total >= p->least)
            p->kept.items[p->kept.count++] = p->kept.items[i];
}

static bool keep_node(struct tree_walk *walk, const struct tree_node *node)
{
    struct packing *p = walk->context;
    vec_push(&p->kept, (struct flame_node){node->total[0], node->self[0], node->word, node->depth});
    if (p->kept.count > 2 * (size_t)MOST_NODES)
        keep_heaviest(p, MOST_NODES);
    walk->min_total = p->least;
    return true;
}

static struct error *find_binaries(struct packing *p, const struct selection *selection)
{
    vec_each (node, &p->kept)
        intern(&p->binaries, struct binary_of_name, &node->name, NULL);
    vec_each (recording, &selection->recordings) {
        const struct tables *tables = &recording->dataset->tables;
        TRY(dataset_load(recording->dataset, CODE_TABLES));
        for (size_t code = 1; code < tables->code.count; code++) {
            uint32_t id =
                intern_find(&p->binaries, struct binary_of_name, &(uint64_t){code_label(tables, code)});
            const char **known = id ? &interned(&p->binaries, struct binary_of_name, id)->dso : NULL;
            const char *dso = binary_of_code(tables, code)->dso;
            if (known)
                *known = *known && *known != dso ? "in several binaries" : dso;
        }
    }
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

static void pack_nodes(struct packing *p)
{
    string_pool_free(&p->names);
    p->name_list.count = p->nodes.count = 0;
    vec_each (node, &p->kept) {
        uint32_t symbol = name_index(p, node->depth ? word_text(p->texts, node->name, &p->scratch) : "[all]");
        uint32_t binary =
            name_index(p, intern_item(&p->binaries, struct binary_of_name, &node->name, NULL)->dso);
        text_format(&p->nodes, "%s%zu,%u,%u,%s,%s", node->depth ? "," : "", node->depth, symbol, binary,
                    sum_text(node->total).text, sum_text(node->self).text);
    }
}

/* Tries with fewer and fewer nodes, until they and their names fit. */
static void pack_tree(struct packing *p, size_t budget)
{
    for (pack_nodes(p); p->kept.count > 1 && p->nodes.count + p->name_list.count > budget; pack_nodes(p))
        keep_heaviest(p, (size_t)(0.9 * (double)p->kept.count * (double)budget /
                                  (double)(p->nodes.count + p->name_list.count)));
}

static void packing_free(struct packing *p)
{
    vec_free(&p->kept);
    interner_free(&p->binaries);
    string_pool_free(&p->names);
    vec_free(&p->name_list);
    vec_free(&p->nodes);
    vec_free(&p->scratch);
}

static struct error *add_tree(struct text *json, const struct request *request, size_t budget)
{
    AUTO_STACK_PROFILE profile = {0};
    CLEANUP(packing_free) struct packing p = {.texts = &request->session->texts, .least = 1};
    TRY(stack_profile_load(&profile, request));
    call_tree_walk(&profile.tree, &(struct tree_walk){keep_node, &p, .min_total = p.least});
    keep_heaviest(&p, MOST_NODES);
    TRY(find_binaries(&p, &profile.selection));
    pack_tree(&p, budget);
    AUTO_TEXT events = {0};
    list_events(&profile.selection, true, &events);
    text_format(json, "{\"weight\":\"%s\",\"least_total\":%s,\"unit\":", request->weight,
                sum_text(p.least).text);
    page_add_value(json, text_value(weight_unit(&profile.selection)), STYLE_PLAIN);
    text_add(json, ",\"events\":");
    page_add_value(json, text_value(text_string(&events)), STYLE_PLAIN);
    text_add(json, ",\n\"names\":[null");
    text_add(json, text_string(&p.name_list));
    text_format(json, "],\n\"nodes\":[%s]}", text_string(&p.nodes));
    return NULL;
}

struct error *page_add_flames(struct text *json, const struct request *request, unsigned weights,
                              size_t budget)
{
    struct monitor quiet = monitor_without_notices(request->monitor);
    struct request weighed = *request;
    weighed.monitor = &quiet;
    weighed.limit = 0;
    size_t written = 0;
    text_add(json, "[");
    for (enum weight weight = WEIGHT_PERIOD; weight < weights; weight++) {
        AUTO_TEXT tree = {0};
        weighed.weight = weight_name(weight);
        struct error *error = add_tree(&tree, &weighed, budget / weights);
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
