/*
 * `top`: what was sampled (self), and what was on the stack (total).
 *
 * A row's total is its self, plus the samples that have it among their callers. Far fewer lists of callers
 * are distinct than stacks, so samples are also summed by that list, and each list is then walked once.
 */
#include "query/forest.h"
#include "query/grouping.h"
#include "query/notes.h"
#include "query/reports.h"

struct top_row {
    sum_t self, called;
    uint64_t samples;
    uint64_t counted_for; /* the latest list of callers, so that a recursion counts once */
};

/* A stack without its leaf. */
struct callers {
    uint32_t frames[FRAMES_PER_ROW - 1], parent;
    uint32_t leaf_class; /* if a caller is of that class too, and so has been counted as self; otherwise 0 */
};

struct top {
    struct selection selection;
    struct grouping rows, by_callers;
    struct forest forest;
    struct interner callers;
    struct id_map callers_of_stack; /* 0: it has none */
    uint64_t walks;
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

static void add_weights(const void *context, void *const *states, const struct batch *batch,
                        const uint64_t *const *inputs)
{
    (void)inputs;
    enum weight weight = ((const struct top *)context)->selection.weight;
    batch_each (row, batch)
        *(sum_t *)*states++ += weight_of(weight, batch, row);
}

static void merge_weights(void *into, const void *from)
{
    *(sum_t *)into += *(const sum_t *)from;
}

static uint32_t callers_of(struct top *top, uint32_t stack_row)
{
    const struct forest_row *row = &top->forest.rows.items[stack_row];
    struct callers callers = {{row->frames[1], row->frames[2]}, row->parent, 0};
    uint32_t leaf = grouping_class_of_code(&top->rows, row->frames[0]);
    struct frame_walk walk = {stack_row, 1};
    for (uint32_t code; !callers.leaf_class && (code = next_frame(&top->forest, &walk));)
        callers.leaf_class = grouping_class_of_code(&top->rows, code) == leaf ? leaf : 0;
    return callers.frames[0] || callers.parent ? intern(&top->callers, struct callers, &callers, NULL) : 0;
}

static struct error *begin_callers(void *context, const struct selected_recording *recording)
{
    struct top *top = context;
    TRY(forest_add(&top->forest, recording->dataset, NULL));
    top->callers_of_stack = top->forest.row_of_stack;
    top->forest.row_of_stack = (struct id_map){0};
    vec_each (stack, &top->callers_of_stack)
        *stack = callers_of(top, *stack);
    return NULL;
}

static void add_caller(struct top *top, uint32_t sampled, const struct callers *callers, uint32_t code)
{
    struct top_row *row =
        grouping_state(&top->rows, grouping_of_frame(&top->rows, &top->by_callers, sampled, code));
    if (row->counted_for != top->walks && grouping_class_of_code(&top->rows, code) != callers->leaf_class)
        row->called += *(const sum_t *)grouping_state(&top->by_callers, sampled);
    row->counted_for = top->walks;
}

static void free_callers(struct top *top)
{
    tally_free(&top->by_callers.tally);
    forest_free(&top->forest);
    interner_free(&top->callers);
    vec_free(&top->callers_of_stack);
}

static struct error *end_callers(void *context, const struct selected_recording *recording)
{
    (void)recording;
    struct top *top = context;
    tally_each (sampled, &top->by_callers.tally) {
        uint32_t id = grouping_instead_of_code(&top->by_callers, sampled);
        struct callers callers = id ? *interned(&top->callers, struct callers, id) : (struct callers){0};
        top->walks++;
        for (size_t i = 0; i < LENGTH(callers.frames) && callers.frames[i]; i++)
            add_caller(top, sampled, &callers, callers.frames[i]);
        struct frame_walk walk = {callers.parent, 0};
        for (uint32_t code; (code = next_frame(&top->forest, &walk));)
            add_caller(top, sampled, &callers, code);
    }
    free_callers(top);
    return NULL;
}

/* Whether a caller can be in another row than the sample. `ip` is the sample's own address. */
static bool counts_callers(const struct top *top)
{
    bool by_code = false;
    bool has_stacks = false;
    for (size_t i = 0; i < top->rows.keys.count; i++)
        by_code |= is_key_of_code(top->rows.keys.items[i].column);
    chosen_each (event, &top->selection)
        has_stacks |= event->call_graph || lens_is_used(top->selection.request->session->lens);
    return by_code && has_stacks && keys_find(&top->rows.keys, "ip") < 0;
}

static struct error *plan(void *state, const struct request *request, struct scan *scan)
{
    struct top *top = state;
    request->session->lens.shows_inlines |= request->inlines;
    TRY(keys_add(&top->rows.keys, request->by ? request->by : "symbol,dso"));
    TRY(keys_check_bucket(&top->rows.keys, request));
    TRY(select_samples(request, SUBJECT_CODE, &top->selection));
    enum weight weight = top->selection.weight;
    struct aggregate sums = {sizeof(struct top_row),
                             weight_fields(weight),
                             required_for_weight(weight),
                             .add = add_rows,
                             .merge = merge_rows,
                             .context = top,
                             .keeps_few = request->limit && !counts_callers(top)};
    TRY(grouping_plan(&top->rows, &top->selection, &sums, scan));
    struct aggregate weights = {
        sizeof(sum_t),          sums.fields,        sums.required, .add = add_weights, .merge = merge_weights,
        .begin = begin_callers, .end = end_callers, .context = top};
    top->by_callers.keys = top->rows.keys;
    top->by_callers.instead_of_code = &top->callers_of_stack;
    return counts_callers(top) ? grouping_plan(&top->by_callers, &top->selection, &weights, scan) : NULL;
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
    int order = x->self != y->self ? COMPARE(y->self, x->self) : COMPARE(y->called, x->called);
    return order ? order : earliest_first(context, a, b);
}

static struct error *finish(void *state, const struct request *request, struct row_sink *sink)
{
    struct top *top = state;
    const struct column columns[] = {{"samples", STYLE_COUNT, 0},
                                     {"self", weight_style(&top->selection), 3},
                                     {"self_share", STYLE_SHARE, 0},
                                     {"total", weight_style(&top->selection), 4},
                                     {"total_share", STYLE_FRACTION, 0}};
    selection_describe(&top->selection);
    describe_weight(&top->selection);
    bool is_timeline = request->for_people && keys_make_timeline(&top->rows.keys);
    struct ranker ranker = {is_timeline ? limit_of_series(request) : request->limit,
                            is_timeline ? earliest_first : heaviest_first, top, add_to_whole};
    AUTO_VEC struct ranking groups = {0};
    size_t available;
    TRY(grouping_rank(&top->rows, &ranker, &groups, &available));
    TRY(grouping_note_missing(&top->rows));
    struct result result = result_for(request, sink);
    keys_add_columns(&top->rows.keys, &result);
    if (!request->by)
        result.columns.items[1].dispensable = 1; /* the function's name matters more than its binary's */
    result_add_columns(&result, columns, LENGTH(columns));
    result_begin(&result, NULL);
    vec_each (group, &groups) {
        const struct top_row *row = grouping_state(&top->rows, *group);
        struct value values[] = {count_value(row->samples), count_value(row->self),
                                 ratio_value(row->self, top->whole), count_value(row->self + row->called),
                                 ratio_value(row->self + row->called, top->whole)};
        grouping_add_values(&top->rows, *group, &result);
        result_add_values(&result, values, LENGTH(values));
        result_send(&result);
    }
    return result_end(&result, available);
}

static void release(void *state)
{
    struct top *top = state;
    free_callers(top);
    selection_free(&top->selection);
    grouping_free(&top->rows);
    grouping_free(&top->by_callers);
}

const struct report top_report = {
    {"top", "", "The costliest functions, or any other key",
     "by weight own inline bucket rows recording filters",
     "`self` is what was sampled in a row's own code; `total` adds what it called, and counts a recursion "
     "once. "
     "Code without a name is shown as its binary and offset.\n\n" KEYS_HELP "Examples:\n"
     "  perfdb top\n"
     "  perfdb top --by line --symbol parse_row\n"
     "  perfdb top --by line --own 'src/*'\n"
     "  perfdb top --inline\n"
     "  perfdb top --by comm,dso --time 2,5\n"},
    0,
    25,
    sizeof(struct top),
    plan,
    finish,
    release};
