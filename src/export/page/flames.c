#include "export/page/flames.h"

#include "export/page/answer_json.h"
#include "export/viewers/stack_profile.h"
#include "query/notes.h"
#include "query/result.h"

/* More nodes would only make the page slow: the smallest of them are far narrower than a pixel. */
enum { MOST_NODES = 20000 };

struct flame_node {
    sum_t total, self;
    uint64_t name; /* a word; 0 for the root */
    size_t depth;
};

struct packing {
    const struct texts *texts;
    VEC(struct flame_node) kept; /* depth first */
    sum_t least;                 /* the least total that is kept */
    struct binaries_of_names binaries;
    struct string_pool names;
    struct text scratch;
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

enum { NODE_COLUMNS = 5 };

static void values_of_node(struct packing *p, const struct flame_node *node,
                           struct value values[NODE_COLUMNS])
{
    const char *symbol = node->depth ? word_text(p->texts, node->name, &p->scratch) : "[all]";
    values[0] = count_value(node->depth);
    values[1] = count_value(string_pool_id(&p->names, symbol));
    values[2] = count_value(string_pool_id(&p->names, binary_of_name(&p->binaries, node->name)));
    values[3] = count_value(node->total);
    values[4] = count_value(node->self);
}

/* Numbers the names of the kept nodes, and tells the bytes that they and the nodes take in the page. */
static size_t measure(struct packing *p)
{
    AUTO_TEXT json = {0};
    struct value values[NODE_COLUMNS];
    string_pool_free(&p->names);
    vec_each (node, &p->kept) {
        values_of_node(p, node, values);
        for (size_t i = 0; i < NODE_COLUMNS; i++)
            add_answer_value(&json, values[i], STYLE_PLAIN, true);
    }
    for (uint32_t id = 1; id <= p->names.table.count; id++)
        add_answer_value(&json, text_value(string_pool_text(&p->names, id)), STYLE_PLAIN, true);
    return json.count + p->kept.count * strlen("[,,,,],\n") + p->names.table.count * strlen("[],\n");
}

static struct error *write_tree(struct packing *p, struct row_sink *sink)
{
    static const struct column name = {"name", STYLE_PLAIN, 0};
    static const struct column columns[NODE_COLUMNS] = {
        {.name = "depth"}, {.name = "symbol"}, {.name = "dso"}, {.name = "total"}, {.name = "self"}};
    struct value values[NODE_COLUMNS];
    TRY(sink->begin(sink, NULL, &name, 1));
    for (uint32_t id = 1; id <= p->names.table.count; id++) {
        values[0] = text_value(string_pool_text(&p->names, id));
        TRY(sink->row(sink, values));
    }
    TRY(sink->end(sink));
    TRY(sink->begin(sink, NULL, columns, NODE_COLUMNS));
    vec_each (node, &p->kept) {
        values_of_node(p, node, values);
        TRY(sink->row(sink, values));
    }
    return sink->end(sink);
}

static void packing_free(struct packing *p)
{
    vec_free(&p->kept);
    binaries_of_names_free(&p->binaries);
    string_pool_free(&p->names);
    vec_free(&p->scratch);
}

static struct error *finish(void *state, const struct question *question, struct row_sink *sink)
{
    struct stack_profile *profile = state;
    CLEANUP(packing_free) struct packing p = {.texts = &question->session->texts, .least = 1};
    call_tree_walk(&profile->tree, &(struct tree_walk){keep_node, &p, .min_total = p.least});
    keep_heaviest(&p, MOST_NODES);
    TRY(find_binaries_of_names(&p.binaries, &profile->selection));
    size_t budget = ((const struct flame_options *)question->options)->budget;
    for (size_t bytes; (bytes = measure(&p)) > budget && p.kept.count > 1;)
        keep_heaviest(&p, (size_t)(0.9 * (double)p.kept.count * (double)budget / (double)bytes));
    monitor_tell(question->monitor,
                 NOTE("frames_kept", COUNTED("least_total", p.least),
                      NAMED("unit", weight_asked(question)->unit ?: profile->selection.unit)),
                 "Frames below %s are not kept.", sum_text(p.least).text);
    return write_tree(&p, sink);
}

const struct report flame_report = {{.options.size = sizeof(struct flame_options)}, ON_STACK_PROFILE(finish)};
