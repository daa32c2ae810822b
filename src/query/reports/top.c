/* `top`: what was sampled (self), and what was on the stack (total). */
#include "query/grouping.h"
#include "query/notes.h"
#include "query/reports.h"
#include "query/stack_table.h"

struct use_key {
    uint32_t group, stack;
};

/* The samples of one group that have one stack. */
struct stack_use {
    struct use_key key;
    uint64_t weight;
};

struct top_row {
    uint64_t samples, self, total;
    uint32_t counted_for; /* the latest stack use, so that a recursion counts once */
};

struct top {
    struct selection selection;
    struct grouping rows;
    struct grouping sample_keys;  /* those of the keys that are the same for all of a sample's frames */
    VEC(struct scanned) examples; /* a sample of each of those groups */
    struct interner uses;
    VEC(struct top_row) sums;
    uint32_t use_count;
    uint64_t whole;
    bool by_frame; /* a caller can be in another row than the sample */
};

static struct top_row *row_of(struct top *top, const struct scanned *frame)
{
    uint32_t group = grouping_group(&top->rows, frame);
    vec_extend(&top->sums, (size_t)group + 1);
    return &top->sums.items[group];
}

static void add_sample(void *context, const struct scanned *sample)
{
    struct top *top = context;
    uint64_t weight = sample_weight(top->selection.weight, sample);
    if (!weight && top->selection.weight >= WEIGHT_LATENCY)
        return;
    struct top_row *row = row_of(top, sample);
    row->samples++;
    row->self += weight;
    top->whole += weight;
    if (!top->by_frame) {
        row->total += weight;
        return;
    }
    struct use_key key = {grouping_group(&top->sample_keys, sample), (uint32_t)sample->stack};
    vec_extend(&top->examples, (size_t)key.group + 1);
    top->examples.items[key.group] = *sample;
    intern_item(&top->uses, struct stack_use, &key, NULL)->weight += weight;
}

static void add_totals(struct top *top, const struct stack_table *table, const struct stack_use *use)
{
    struct scanned frame = top->examples.items[use->key.group];
    top->use_count++;
    for (struct stack_node node = stack_node_at(&table->stacks, use->key.stack);;
         node = table->callers.items[node.caller]) {
        frame.code = node.code;
        struct top_row *row = row_of(top, &frame);
        row->total += row->counted_for == top->use_count ? 0 : use->weight;
        row->counted_for = top->use_count;
        if (!node.caller)
            return;
    }
}

static struct error *add_recording(struct top *top, const struct selected_recording *recording)
{
    CLEANUP(stack_table_free) struct stack_table table = {0};
    TRY(grouping_load(&top->rows, &top->selection, recording));
    TRY(grouping_load(&top->sample_keys, &top->selection, recording));
    interner_free(&top->uses);
    unsigned columns = SCAN_STACK | grouping_scan_columns(&top->rows) | weight_columns(top->selection.weight);
    TRY(scan_samples(&top->selection, recording,
                     &(struct scan){.columns = columns, .visit = add_sample, .context = top}));
    if (top->uses.count)
        TRY(stack_table_load(&table, top->selection.database, recording->base));
    for (uint32_t id = 1; id <= top->uses.count; id++)
        add_totals(top, &table, interned(&top->uses, struct stack_use, id));
    return NULL;
}

static int heaviest_first(const void *context, uint32_t a, uint32_t b)
{
    const struct top *top = context;
    const struct top_row *x = &top->sums.items[a];
    const struct top_row *y = &top->sums.items[b];
    int order = x->self != y->self ? COMPARE(y->self, x->self) : COMPARE(y->total, x->total);
    return order ? order : grouping_compare(&top->rows, a, b);
}

static struct error *write_rows(const struct top *top, const struct request *request, struct row_sink *sink)
{
    const struct column columns[] = {{"samples", STYLE_COUNT, 0},
                                     {"self", weight_style(&top->selection), 3},
                                     {"self_share", STYLE_SHARE, 0},
                                     {"total", weight_style(&top->selection), 4},
                                     {"total_share", STYLE_FRACTION, 0}};
    AUTO_VEC struct ranking groups = {0};
    size_t available = rank_all(&groups, top->rows.groups.count, request->limit, heaviest_first, top);
    struct result result = result_for(request, sink);
    grouping_add_columns(&top->rows, &result);
    if (!request->by)
        result.columns.items[1].dispensable = 1; /* the function's name matters more than its binary's */
    result_add_columns(&result, columns, LENGTH(columns));
    result_begin(&result, NULL);
    vec_each (group, &groups) {
        struct top_row row = top->sums.items[*group];
        struct value values[] = {count_value(row.samples), count_value(row.self),
                                 ratio_value(row.self, top->whole), count_value(row.total),
                                 ratio_value(row.total, top->whole)};
        grouping_add_values(&top->rows, *group, &result);
        result_add_values(&result, values, LENGTH(values));
        result_send(&result);
    }
    return result_end(&result, available);
}

static void top_free(struct top *top)
{
    selection_free(&top->selection);
    grouping_free(&top->rows);
    grouping_free(&top->sample_keys);
    vec_free(&top->examples);
    interner_free(&top->uses);
    vec_free(&top->sums);
}

static struct error *run(const struct request *request, struct row_sink *sink)
{
    CLEANUP(top_free) struct top top = {0};
    TRY(grouping_add_keys(&top.rows, request->by ? request->by : "symbol,dso"));
    for (const struct used_key *used = top.rows.keys; used < top.rows.keys + top.rows.key_count; used++) {
        top.by_frame |= used->key->source == FROM_CODE;
        if (used->key->source != FROM_CODE && !used->is_companion)
            TRY(grouping_add_keys(&top.sample_keys, used->key->name));
    }
    top.by_frame &= grouping_find(&top.rows, "ip") < 0; /* that is the sample's own address */
    TRY(select_samples(request, SUBJECT_CODE, &top.selection));
    selection_describe(&top.selection);
    describe_weight(&top.selection);
    vec_each (recording, &top.selection.recordings)
        TRY(add_recording(&top, recording));
    grouping_note_missing(&top.rows, request);
    return write_rows(&top, request, sink);
}

const struct report top_report = {
    {"top", "", "The costliest functions, or any other key", "by weight bucket rows recording filters",
     "`self` is what was sampled in a row's own code; `total` adds what it called, and counts a recursion "
     "once. "
     "Code without a name is shown as its binary and offset.\n\n" KEYS_HELP "Examples:\n"
     "  perfdb top\n"
     "  perfdb top --by line --symbol parse_row\n"
     "  perfdb top --by comm,dso --time 2,5\n"},
    0,
    25,
    run};
