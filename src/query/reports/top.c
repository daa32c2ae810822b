/* `top`: what was sampled (self), and what was on the stack (total). */
#include "base/parse.h"
#include "query/engine/totals.h"
#include "query/notes.h"
#include "query/reports.h"

enum order { ORDER_DEFAULT, ORDER_SELF, ORDER_TOTAL };

static struct error *read_order(const struct option_info *option, const char *typed, void *member)
{
    (void)option;
    struct span word = span_trim(span_of(typed));
    *(enum order *)member = span_is(word, "total") ? ORDER_TOTAL : ORDER_SELF;
    return span_is(word, "total") || span_is(word, "self")
               ? NULL
               : usage_error("--sort is self or total, not '%s'. To group by other keys, use --by", typed);
}

struct options {
    enum order order;
};

static const struct option_info options[] = {
    {"sort", "WHAT", READ_INTO(read_order, struct options, order), "rank by self (default) or total"}};

struct top_row {
    struct totals_mark mark;
    sum_t self, called;
    uint64_t samples;
};

struct top {
    struct selection selection;
    struct grouping rows;
    struct totals totals;
    enum order order;
    sum_t whole;
};

static void add_rows(const void *context, void *const *states, const struct batch *batch,
                     const uint64_t *const *inputs)
{
    (void)inputs;
    enum weight weight = ((const struct top *)context)->selection.weight;
    batch_each (row, batch) {
        struct top_row *sum = *states++;
        sum->self += weight_of(weight, batch, row);
        sum->samples++;
    }
}

static void merge_rows(void *into, const void *from)
{
    ((struct top_row *)into)->self += ((const struct top_row *)from)->self;
    ((struct top_row *)into)->samples += ((const struct top_row *)from)->samples;
}

static void add_called(void *context, void *row, const struct weight_sums *called)
{
    (void)context;
    ((struct top_row *)row)->called += called->weight;
}

static struct error *plan(void *state, const struct question *question, struct scan *scan)
{
    struct top *top = state;
    top->order = ((const struct options *)question->options)->order;
    TRY(keys_add_asked(&top->rows.keys, question, "symbol,dso"));
    TRY(top->order == ORDER_TOTAL ? refuse_unknown_totals(&top->rows.keys, "--sort total") : NULL);
    TRY(select_samples(question, SUBJECT_CODE, &top->selection));
    enum weight weight = top->selection.weight;
    struct aggregate sums = {sizeof(struct top_row),
                             weight_fields(weight),
                             required_for_weight(weight),
                             .add = add_rows,
                             .merge = merge_rows,
                             .context = top,
                             .keeps_few = question->limit && !has_totals(&top->rows.keys, &top->selection)};
    TRY(grouping_plan(&top->rows, &top->selection, &sums, scan));
    top->totals = (struct totals){.rows = &top->rows, .add = add_called};
    return has_totals(&top->rows.keys, &top->selection) ? totals_plan(&top->totals, scan) : NULL;
}

static void add_to_whole(void *context, uint32_t group)
{
    struct top *top = context;
    top->whole += ((const struct top_row *)grouping_state(&top->rows, group))->self;
}

static int earliest_first(const void *context, uint32_t a, uint32_t b)
{
    return grouping_compare(&((const struct top *)context)->rows, a, b);
}

static int heaviest_first(const void *context, uint32_t a, uint32_t b)
{
    const struct top *top = context;
    const struct top_row *x = grouping_state(&top->rows, a);
    const struct top_row *y = grouping_state(&top->rows, b);
    int order = top->order == ORDER_TOTAL ? COMPARE(y->self + y->called, x->self + x->called) : 0;
    order = order ? order : x->self != y->self ? COMPARE(y->self, x->self) : COMPARE(y->called, x->called);
    return order ? order : earliest_first(context, a, b);
}

static struct error *finish(void *state, const struct question *question, struct row_sink *sink)
{
    struct top *top = state;
    const struct column columns[] = {{"samples", STYLE_COUNT, 0},
                                     {"self", weight_style(&top->selection), 3},
                                     {"self_share", STYLE_SHARE, 0},
                                     {"total", weight_style(&top->selection), 4},
                                     {"total_share", STYLE_FRACTION, 0}};
    selection_describe(&top->selection);
    describe_weight(&top->selection);
    bool is_timeline =
        question->for_people && top->order == ORDER_DEFAULT && keys_make_timeline(&top->rows.keys);
    struct ranker ranker = {is_timeline ? limit_of_series(question) : question->limit,
                            is_timeline ? earliest_first : heaviest_first, top, add_to_whole};
    AUTO_VEC struct ranking groups = {0};
    size_t available;
    TRY(grouping_rank(&top->rows, &ranker, &groups, &available));
    TRY(grouping_note_missing(&top->rows));
    struct result result = result_for(question, sink);
    keys_add_columns(&top->rows.keys, &result);
    if (!question->by.count)
        result.columns.items[1].dispensable = 1; /* the function's name matters more than its binary's */
    bool is_total_known = !totals_are_unknown(&top->rows.keys);
    size_t shown = is_total_known || !question->for_people ? LENGTH(columns) : LENGTH(columns) - 2;
    result_add_columns(&result, columns, shown);
    result_begin(&result, NULL);
    vec_each (group, &groups) {
        const struct top_row *row = grouping_state(&top->rows, *group);
        sum_t total = row->self + row->called;
        struct value values[] = {count_value(row->samples), count_value(row->self),
                                 ratio_value(row->self, top->whole),
                                 is_total_known ? count_value(total) : null_value(),
                                 is_total_known ? ratio_value(total, top->whole) : null_value()};
        grouping_add_values(&top->rows, *group, &result);
        result_add_values(&result, values, shown);
        result_send(&result);
    }
    return result_end(&result, available);
}

static void release(void *state)
{
    struct top *top = state;
    totals_free(&top->totals);
    selection_free(&top->selection);
    grouping_free(&top->rows);
}

const struct report top_report = {
    {"top", "", "The costliest functions, or any other key",
     "by weight own inline bucket rows order recording filters",
     "`self` is what was sampled in a row's own code; `total` adds what it called, and counts a recursion "
     "once. "
     "Code without a name is shown as its binary and offset.\n\n" KEYS_HELP "Examples:\n"
     "  perfdb top\n"
     "  perfdb top --by line --symbol parse_row\n"
     "  perfdb top --by line --own 'src/*'\n"
     "  perfdb top --inline\n"
     "  perfdb top --sort total --hide 'std::*' --short-names\n"
     "  perfdb top --by caller --symbol malloc\n"
     "  perfdb top --by comm,dso --time 2,5\n",
     .options = OPTIONS(options, struct options)},
    .table_rows = 25,
    .state_size = sizeof(struct top),
    plan,
    finish,
    release,
    .ranks_inlined = true};
