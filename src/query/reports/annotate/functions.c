#include "query/reports/annotate/functions.h"

#include "base/parse.h"
#include "query/engine/scan.h"
#include "query/result.h"
#include "symbols/identity.h"

struct function_start {
    struct start {
        uint64_t binary, offset;
    } key;
    uint32_t id; /* in an index, of the function; while ranking, one more than its place */
};

struct error *function_index_build(struct function_index *index, struct dataset *dataset)
{
    TRY(dataset_load(dataset, FUNCTION_TABLES));
    index->tables = &dataset->tables;
    interner_free(&index->by_start);
    vec_each (function, &dataset->tables.functions)
        if (function->binary)
            intern_item(&index->by_start, struct function_start,
                        (&(struct start){function->binary, function->offset}), NULL)
                ->id = (uint32_t)(function - dataset->tables.functions.items);
    return NULL;
}

/* Code without a name stands alone. */
static struct start start_of(const struct tables *tables, uint64_t code)
{
    const struct code_row *row = vec_at(&tables->code, code);
    return (struct start){row->binary,
                          row->offset - known_or(vec_at(&tables->sources, code)->symbol_offset, 0)};
}

uint32_t function_of_code(const struct function_index *index, uint64_t code)
{
    struct start start = start_of(index->tables, code);
    uint32_t found = intern_find(&index->by_start, struct function_start, &start);
    return found ? interned(&index->by_start, struct function_start, found)->id : 0;
}

void function_index_free(struct function_index *index)
{
    interner_free(&index->by_start);
}

/* Nearly all code is sampled, and ids are dense, so an array for each worker is much faster than a tally. */
struct weighing {
    enum weight weight;
    size_t code_count;
    struct worker_weights {
        sum_t *by_code;
        bool *is_sampled;
    } workers[MAX_WORKERS];
};

static void add_batch(void *context, const struct batch *batch, struct workspace *workspace)
{
    struct weighing *weighing = context;
    struct worker_weights *own = &weighing->workers[workspace->worker];
    if (!own->by_code)
        *own = (struct worker_weights){xcalloc(weighing->code_count, sizeof(sum_t)),
                                       xcalloc(weighing->code_count, sizeof(bool))};
    const uint64_t *codes = batch->fields[FIELD(code)];
    batch_each (row, batch) {
        uint64_t code = codes[row] < weighing->code_count ? codes[row] : 0;
        own->by_code[code] += weight_of(weighing->weight, batch, row);
        own->is_sampled[code] = true;
    }
}

/* Fails if the code has no sample. */
static bool sum_workers(const struct weighing *weighing, uint64_t code, sum_t *weight)
{
    bool is_sampled = false;
    for (const struct worker_weights *own = weighing->workers; own < weighing->workers + MAX_WORKERS; own++) {
        if (own->by_code && own->is_sampled[code]) {
            *weight += own->by_code[code];
            is_sampled = true;
        }
    }
    return is_sampled;
}

static void weighing_free(struct weighing *weighing)
{
    for (size_t i = 0; i < MAX_WORKERS; i++) {
        free(weighing->workers[i].by_code);
        free(weighing->workers[i].is_sampled);
    }
}

static int heaviest_first(const void *left, const void *right)
{
    const struct weighed_function *a = left;
    const struct weighed_function *b = right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->code, b->code);
}

static struct error *find_named(const struct selection *selection, const char *name, struct id_set *code)
{
    struct condition by_name = {.key = find_key(span_of("symbol"), VIEW_SAMPLES), .values = name};
    struct dataset *dataset = selection->recordings.items->dataset;
    TRY(find_passing_ids(&selection->conditions, dataset, FIELD(code), code));
    return find_passing_ids(&(struct conditions){.on_keys = {&by_name, 1, 1}}, dataset, FIELD(code), code);
}

static bool is_empty(const struct id_set *code)
{
    return !code->count || !memchr(code->items, true, code->count);
}

/* The code that an inlined function of this name left in others. */
static struct error *find_inlined(const struct selection *selection, const char *name, struct id_set *code)
{
    struct dataset *dataset = selection->recordings.items->dataset;
    const struct tables *tables = &dataset->tables;
    AUTO_VEC struct id_set passing = {0};
    TRY(dataset_load(dataset, TABLE_BIT(TABLE_INLINES)));
    TRY(find_passing_ids(&selection->conditions, dataset, FIELD(code), &passing));
    vec_each (frame, &tables->inlines) {
        const char *symbol = name_at(tables, frame->symbol);
        if (symbol && frame->code < code->count && (!passing.count || id_set_has(&passing, frame->code)))
            code->items[frame->code] |= matches_pattern(span_of(name), symbol);
    }
    return NULL;
}

struct error *rank_functions(const struct selection *selection, const char *name,
                             struct weighed_functions *functions)
{
    CLEANUP(function_index_free) struct function_index index = {0};
    CLEANUP(interner_free) struct interner places = {0};
    AUTO_VEC struct id_set named = {0};
    TRY(function_index_build(&index, selection->recordings.items->dataset));
    TRY(name ? find_named(selection, name, &named) : NULL);
    functions->hold_inlined = name && is_empty(&named);
    TRY(functions->hold_inlined ? find_inlined(selection, name, &named) : NULL);
    CLEANUP(weighing_free)
    struct weighing weighing = {.weight = selection->weight, .code_count = index.tables->code.count};
    TRY(scan_for((struct consumer){selection, NEEDS(code) | weight_fields(selection->weight),
                                   required_for_weight(selection->weight), .add = add_batch,
                                   .context = &weighing}));
    for (uint64_t code = 1; code < weighing.code_count; code++) {
        sum_t weight = 0;
        if ((name && !id_set_has(&named, code)) || (!sum_workers(&weighing, code, &weight) && !name))
            continue;
        struct start start = start_of(index.tables, code);
        struct function_start *known = intern_item(&places, struct function_start, &start, NULL);
        if (!known->id) {
            vec_push(functions, (struct weighed_function){function_of_code(&index, code), (uint32_t)code, 0});
            known->id = (uint32_t)functions->count;
        }
        functions->items[known->id - 1].weight += weight;
    }
    vec_sort(functions, heaviest_first);
    return NULL;
}

struct error *explain_missing_code(const struct selection *selection, uint32_t code)
{
    const struct tables *tables = &selection->recordings.items->dataset->tables;
    const struct binary_row *binary = binary_of_code(tables, code);
    AUTO_TEXT scratch = {0};
    const char *name = word_text(tables->texts, code_label(tables, code), &scratch);
    AUTO_FREE char *symbolize = suggested_command(selection->question, "symbolize", "");
    if (binary->kind == BINARY_JIT || binary->kind == BINARY_JITDUMP || binary->kind == BINARY_KSYMBOL ||
        binary->kind == BINARY_MODULE)
        return error_new(ERROR_INAPPLICABLE,
                         "%s is generated code or in a kernel module, whose instructions are not stored",
                         name);
    if (!vec_at(&tables->sources, code)->symbol)
        return error_new(ERROR_INAPPLICABLE,
                         "%s lies in no known function. Supply the binary's symbols with `%s --binaries DIR`",
                         name, symbolize);
    if (vec_at(&tables->code, code)->is_return && binary->has_code == 1)
        return error_new(
            ERROR_INAPPLICABLE,
            "%s only called what was sampled, so its code is not stored. See `perfdb stacks --callees`",
            name);
    if (binary->has_code == 1)
        return error_new(ERROR_INAPPLICABLE,
                         "the code of %s is not stored, since it is too large or not in the binary's file",
                         name);
    if (same_text(binary->field_problem, "other_architecture"))
        return error_new(ERROR_INAPPLICABLE,
                         "the code of %s is not stored; perfdb reads x86 and AArch64 from the binary itself",
                         name);
    return error_new(ERROR_INAPPLICABLE,
                     "the code of %s is not stored. Supply the binary itself with `%s %s`", name, symbolize,
                     binary->kind == BINARY_KERNEL ? "--vmlinux FILE" : "--binaries DIR");
}
