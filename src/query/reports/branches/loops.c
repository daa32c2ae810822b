#include "query/reports/branches/loops.h"

#include "code/disassembly.h"
#include "store/function_code.h"

/* Where functions are unknown, a longer jump is more likely a call or a return. */
enum { LONGEST_GUESSED_LOOP = 4096 };

/* Recordings of one build share their places. */
struct spot {
    uint64_t dso, build_id, offset;
};

struct branch_source {
    struct spot spot;
    struct branch_counts counts;
    uint64_t mispredicted, predictions;
};

struct loop {
    struct spot start;
    uint64_t end, symbol, file, line; /* of its last jump back */
    struct branch_counts iterations;
    struct branch_source body;
    uint64_t address; /* of its start, or UNKNOWN */
};

static struct spot spot_of(const struct tables *tables, uint32_t code)
{
    const struct binary_row *binary = binary_of_code(tables, code);
    return (struct spot){pooled_word(binary->dso), pooled_word(binary->build_id),
                         vec_at(&tables->code, code)->offset};
}

/* Unless the branch's type was recorded, its instruction tells a jump from a recursion. */
static bool is_jump(struct loops *loops, const struct edge *edge)
{
    const struct tables *tables = &loops->dataset->tables;
    uint32_t id = edge->has_type ? 0 : function_of_code(&loops->functions, edge->from);
    loops->has_guessed |= !edge->has_type && !id;
    if (!id)
        return !edge->is_call_or_return;
    CLEANUP(function_code_free) struct function_code code = {0};
    CLEANUP(disassembler_free)
    struct disassembler disassembler = {(unsigned)tables->functions.items[id].machine, 0};
    loops->error = error_first(loops->error, load_function_code(dataset_source(loops->dataset), id, &code));
    uint64_t at = vec_at(&tables->sources, edge->from)->symbol_offset;
    return at < code.bytes.count &&
           disassemble(&disassembler, (struct span){code.bytes.items + at, code.bytes.count - at}, 0, NULL)
                   .transfer == TRANSFER_JUMP;
}

static bool closes_loop(struct loops *loops, const struct edge *edge)
{
    const struct tables *tables = &loops->dataset->tables;
    const struct code_row *from = vec_at(&tables->code, edge->from);
    const struct code_row *to = vec_at(&tables->code, edge->to);
    const struct source_row *source = vec_at(&tables->sources, edge->from);
    uint64_t reach =
        source->symbol ? known_or(source->symbol_offset, LONGEST_GUESSED_LOOP) : LONGEST_GUESSED_LOOP;
    return from->binary && from->binary == to->binary && to->offset <= from->offset &&
           from->offset - to->offset <= reach && !edge->aborted && is_jump(loops, edge);
}

static void add_counts(struct branch_source *sum, const struct branch_source *more)
{
    merge_counts(&sum->counts.count, &more->counts.count, sizeof more->counts / sizeof more->counts.count);
    sum->mispredicted += more->mispredicted;
    sum->predictions += more->predictions;
}

static void add_edge(void *context, const struct edge *edge, struct branch_counts counts)
{
    struct loops *loops = context;
    const struct tables *tables = &loops->dataset->tables;
    struct branch_source from = {spot_of(tables, edge->from), counts,
                                 edge->is_mispredicted ? counts.count : 0,
                                 edge->is_mispredicted || edge->is_predicted ? counts.count : 0};
    add_counts(intern_item(&loops->sources, struct branch_source, &from.spot, NULL), &from);
    if (!closes_loop(loops, edge))
        return;
    struct spot start = spot_of(tables, edge->to);
    struct loop *loop = intern_item(&loops->found, struct loop, &start, NULL);
    const struct source_row *source = vec_at(&tables->sources, edge->from);
    merge_counts(&loop->iterations.count, &counts.count, sizeof counts / sizeof counts.count);
    if (from.spot.offset >= loop->end)
        *loop = (struct loop){start,
                              from.spot.offset,
                              code_label(tables, edge->to),
                              pooled_word(name_at(tables, source->file)),
                              known_if(source->line, source->line),
                              loop->iterations,
                              .address = vec_at(&tables->sources, edge->to)->dso_addr};
}

static struct error *begin_recording(void *context, const struct selected_recording *recording)
{
    struct loops *loops = context;
    loops->dataset = recording->dataset;
    return function_index_build(&loops->functions, recording->dataset);
}

void loops_plan(struct loops *loops, const struct selection *selection, struct scan *scan)
{
    loops->sums = (struct branch_sums){begin_recording, add_edge, .context = loops};
    branch_sums_plan(&loops->sums, selection, scan);
}

static int compare_spots(const struct spot *a, const struct spot *b)
{
    return a->dso != b->dso             ? COMPARE(a->dso, b->dso)
           : a->build_id != b->build_id ? COMPARE(a->build_id, b->build_id)
                                        : COMPARE(a->offset, b->offset);
}

static int by_spot(const void *a, const void *b)
{
    return compare_spots(a, b);
}

/* The first source past a spot, or with `inclusive` false, at or past it. */
static size_t sources_up_to(const struct branch_source *sources, size_t count, struct spot spot,
                            bool inclusive)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (compare_spots(&sources[middle].spot, &spot) < inclusive)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Returns the cycles of all branches. The sources become running sums, so that a body is a difference of two.
 */
static uint64_t sum_bodies(struct loops *loops)
{
    struct branch_source *sources = (struct branch_source *)(void *)loops->sources.items;
    size_t count = loops->sources.count;
    if (count)
        qsort(sources, count, sizeof *sources, by_spot);
    for (size_t i = 1; i < count; i++)
        add_counts(&sources[i], &sources[i - 1]);
    for (uint32_t id = 1; count && id <= loops->found.count; id++) {
        struct loop *loop = interned(&loops->found, struct loop, id);
        size_t first = sources_up_to(sources, count, loop->start, false);
        struct branch_source before = first ? sources[first - 1] : (struct branch_source){0};
        loop->body =
            sources[sources_up_to(sources, count,
                                  (struct spot){loop->start.dso, loop->start.build_id, loop->end}, true) -
                    1];
        loop->body.counts.cycles -= before.counts.cycles;
        loop->body.mispredicted -= before.mispredicted;
        loop->body.predictions -= before.predictions;
    }
    return count ? sources[count - 1].counts.cycles : 0;
}

static int costliest_first(const void *context, uint32_t a, uint32_t b)
{
    const struct loop *x = interned((const struct interner *)context, struct loop, a);
    const struct loop *y = interned((const struct interner *)context, struct loop, b);
    if (x->body.counts.cycles != y->body.counts.cycles)
        return COMPARE(y->body.counts.cycles, x->body.counts.cycles);
    return x->iterations.count != y->iterations.count ? COMPARE(y->iterations.count, x->iterations.count)
                                                      : compare_spots(&x->start, &y->start);
}

static void add_values(const struct loop *loop, uint64_t all_cycles, struct result *result)
{
    result_add_word(result, COLUMN_TEXT, loop->symbol);
    result_add_word(result, COLUMN_TEXT, loop->file);
    result_add_word(result, COLUMN_INTEGER, loop->line);
    result_add_word(result, COLUMN_TEXT, loop->start.dso);
    uint64_t cycles = loop->body.counts.cycles;
    struct value values[] = {integer_value((int64_t)loop->start.offset),
                             integer_value((int64_t)loop->end),
                             count_value(loop->iterations.count),
                             ratio_value(cycles, loop->iterations.timed_count),
                             count_if(cycles, cycles),
                             ratio_value(cycles, all_cycles),
                             count_if(loop->body.predictions, loop->body.mispredicted),
                             loop->address == UNKNOWN ? null_value() : integer_value((int64_t)loop->address),
                             loop->address == UNKNOWN
                                 ? null_value()
                                 : integer_value((int64_t)(loop->address + loop->end - loop->start.offset))};
    result_add_values(result, values, result->columns.count - result->values.count);
}

struct error *loops_write(struct loops *loops, const struct question *question, struct row_sink *sink)
{
    static const struct column columns[] = {{"symbol", STYLE_PLAIN, 0},
                                            {"file", STYLE_PATH, IF_EMPTY},
                                            {"line", STYLE_PLAIN, IF_EMPTY},
                                            {"dso", STYLE_PATH, 6},
                                            {"start_offset", STYLE_OFFSET, 2},
                                            {"end_offset", STYLE_OFFSET, 4},
                                            {"iterations", STYLE_COUNT, 0},
                                            {"mean_cycles", STYLE_DECIMAL, IF_EMPTY},
                                            {"cycles_sum", STYLE_AMOUNT, 5},
                                            {"share", STYLE_SHARE, 3},
                                            {"mispredicted_count", STYLE_COUNT, 1},
                                            {"start_addr", STYLE_ADDRESS, 0},
                                            {"end_addr", STYLE_ADDRESS, 0}};
    struct error *error = loops->error;
    loops->error = NULL;
    TRY(error);
    uint64_t all_cycles = sum_bodies(loops);
    AUTO_VEC struct ranking ids = {0};
    size_t available = rank_all(&ids, loops->found.count, question->limit, costliest_first, &loops->found);
    if (loops->has_guessed)
        monitor_tell(question->monitor, NOTE("loops_guessed"),
                     "Where the code is not stored, any short branch backwards counts as a loop, a call or "
                     "a return too. `perf record -j any,save_type` tells them apart.");
    struct result result = result_for(question, sink);
    result.if_empty = IF_NO_ROWS("no_loops", "No branch went backwards within a function.");
    result_add_columns(&result, columns, LENGTH(columns) - (loops->has_addresses ? 0 : 2));
    result_begin(&result, NULL);
    vec_each (id, &ids) {
        add_values(interned(&loops->found, struct loop, *id), all_cycles, &result);
        result_send(&result);
    }
    return result_end(&result, available);
}

void loops_free(struct loops *loops)
{
    branch_sums_free(&loops->sums);
    interner_free(&loops->sources);
    interner_free(&loops->found);
    function_index_free(&loops->functions);
    error_free(loops->error);
}
