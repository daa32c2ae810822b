#include "query/reports/branches/branch_sums.h"

#include "decode/branch.h"
#include "query/sql/view_scan.h"

/* Which of 64 entries of one sample meet --where. */
struct position_mask {
    struct position_key {
        uint32_t sample, word;
    } key;
    uint64_t bits;
};

/* Edges or ranges on their way to a tally. */
struct pending {
    struct tally *tally;
    uint64_t *keys, *cycles;
    size_t count;
};

static bool matches(const struct branch_sums *sums, uint32_t code)
{
    return !sums->matching.count || id_set_has(&sums->matching, code);
}

static void load_edge(void *context, uint32_t id, const void *stored)
{
    struct branch_sums *sums = context;
    const struct edge_row *row = stored;
    if (!row->event || row->event > sums->recording->events.count)
        return;
    struct edge edge = {row->event,
                        id_map_get(&sums->code_of_location, row->from),
                        id_map_get(&sums->code_of_location, row->to),
                        .is_predicted = row->mispredicted == 0,
                        .is_mispredicted = row->mispredicted == 1,
                        .has_type = row->type,
                        .is_indirect = row->type && starts_with(row->type, "ind"),
                        .aborted = row->aborted == 1,
                        .is_call_or_return = row->type && !has_word("cond uncond ind", row->type),
                        .never_ran = same_text(row->speculation, WRONG_PATH)};
    edge.is_wanted = !edge.never_ran && sums->recording->events.items[edge.event - 1].chosen &&
                     (matches(sums, edge.from) || matches(sums, edge.to));
    if (!sums->from_totals) {
        vec_extend(&sums->edges, (size_t)id + 1);
        sums->edges.items[id] = edge;
    } else if (edge.is_wanted && row->count) {
        sums->add_edge(sums->context, &edge,
                       (struct branch_counts){row->count, row->timed_count, row->cycles_sum});
    }
}

static void add_position(void *context, uint32_t sample, uint32_t position)
{
    struct position_key key = {sample, position / 64};
    intern_item((struct interner *)context, struct position_mask, &key, NULL)->bits |= UINT64_C(1)
                                                                                       << position % 64;
}

static bool meets_where(const struct branch_sums *sums, uint64_t sample, size_t position)
{
    struct position_key key = {(uint32_t)sample, (uint32_t)(position / 64)};
    uint32_t found = intern_find(&sums->meeting, struct position_mask, &key);
    return found && interned(&sums->meeting, struct position_mask, found)->bits >> position % 64 & 1;
}

static struct error *begin_recording(void *context, const struct selected_recording *recording)
{
    struct branch_sums *sums = context;
    const struct conditions *conditions = &sums->selection->conditions;
    struct table_source source = dataset_source(recording->dataset);
    sums->recording = recording;
    TRY(dataset_load(recording->dataset, TABLE_BIT(TABLE_CODE)));
    TRY(sums->begin(sums->context, recording));
    TRY(find_passing_ids(conditions, recording->dataset, FIELD(code), &sums->matching));
    TRY(load_code_of_locations(recording->dataset, &sums->code_of_location));
    vec_extend(&sums->edges, 1);
    TRY(store_visit(source, TABLE_EDGES, load_edge, sums));
    vec_free(&sums->code_of_location);
    tally_expect(&sums->by_edge, sums->edges.count, 1);
    return conditions->where ? visit_where(source, &view_scans, VIEW_BRANCHES, conditions->where,
                                           add_position, &sums->meeting)
                             : NULL;
}

static void count_branches(void *context, void *const *states, const struct batch *batch)
{
    (void)context;
    batch_each (row, batch) {
        struct branch_counts *counts = *states++;
        uint64_t cycles = batch->fields[FIELD_CYCLES][row];
        counts->count++;
        counts->timed_count += cycles != 0;
        counts->cycles += cycles;
    }
}

static void merge_branches(const void *context, void *into, const void *from)
{
    (void)context;
    merge_counts(into, from, sizeof(struct branch_counts) / sizeof(uint64_t));
}

static void flush(struct pending *pending, struct workspace *workspace)
{
    struct batch batch = {
        .fields[FIELD_CYCLES] = pending->cycles, .rows = workspace->rows, .count = pending->count};
    tally_add(pending->tally, workspace->worker, pending->keys, &batch, count_branches, NULL);
    pending->count = 0;
}

/* The newer entry's cycles are the range's duration. Returns 1 if the range cannot have run. */
static inline uint64_t add_range(const struct branch_sums *sums, const struct edge *older,
                                 const struct edge *newer, uint64_t cycles, struct pending *ranges)
{
    const struct tables *tables = &sums->recording->dataset->tables;
    const struct code_row *start = vec_at(&tables->code, older->to);
    const struct code_row *end = vec_at(&tables->code, newer->from);
    if (!matches(sums, older->to) || !sums->recording->events.items[newer->event - 1].row->all_branches)
        return 0;
    if (start->binary != end->binary || start->offset > end->offset ||
        end->offset - start->offset > INT32_MAX || newer->aborted)
        return 1;
    ranges->keys[2 * ranges->count] = (uint64_t)older->to << 32 | newer->from;
    ranges->keys[2 * ranges->count + 1] = older->from;
    ranges->cycles[ranges->count++] = cycles;
    return 0;
}

enum { EDGES, RANGES, PENDING_KINDS };

static void add_stack(struct branch_sums *sums, const struct batch *batch, size_t row,
                      struct pending *pending, struct workspace *workspace)
{
    const struct branch_stack_row *stack = &batch->branch_stacks[row];
    const struct edge *newer = NULL;
    uint64_t newer_cycles = 0;
    uint64_t dropped = 0;
    for (size_t position = 0; position < stack->entry_count; position++) {
        const struct edge *edge = vec_at(&sums->edges, stack->entries[position] >> BRANCH_CYCLE_BITS);
        if (edge->never_ran) /* the code ran straight past it */
            continue;
        if (edge->event && newer && sums->add_range)
            dropped += add_range(sums, edge, newer, newer_cycles, &pending[RANGES]);
        newer = edge->event && (!sums->selection->conditions.where ||
                                meets_where(sums, batch->fields[FIELD_ID][row], position))
                    ? edge
                    : NULL;
        newer_cycles = bits_at(stack->entries[position], 0, BRANCH_CYCLE_BITS);
        if (newer && edge->is_wanted && sums->add_edge) {
            pending[EDGES].keys[pending[EDGES].count] = (uint64_t)(edge - sums->edges.items);
            pending[EDGES].cycles[pending[EDGES].count++] = newer_cycles;
        }
        for (size_t kind = 0; kind < PENDING_KINDS; kind++)
            if (pending[kind].count == BATCH_ROWS)
                flush(&pending[kind], workspace);
    }
    if (dropped)
        sums->dropped_ranges += dropped;
}

static void add_batch(void *context, const struct batch *batch, struct workspace *workspace)
{
    struct branch_sums *sums = context;
    uint64_t(*vectors)[BATCH_ROWS] = (void *)workspace_vectors(workspace, 5);
    struct pending pending[PENDING_KINDS] = {{&sums->by_edge, vectors[0], vectors[1], 0},
                                             {&sums->by_range, (uint64_t *)(vectors + 3), vectors[2], 0}};
    for (uint32_t row = 0; row < BATCH_ROWS; row++)
        workspace->rows[row] = row;
    batch_each (row, batch)
        add_stack(sums, batch, row, pending, workspace);
    for (size_t kind = 0; kind < PENDING_KINDS; kind++)
        flush(&pending[kind], workspace);
}

static struct error *end_recording(void *context, const struct selected_recording *recording)
{
    (void)recording;
    struct branch_sums *sums = context;
    tally_finish(&sums->by_edge);
    tally_finish(&sums->by_range);
    tally_each (group, &sums->by_edge)
        sums->add_edge(sums->context, &sums->edges.items[*tally_key(&sums->by_edge, group)],
                       *(const struct branch_counts *)tally_state(&sums->by_edge, group));
    vec_free(&sums->edges);
    tally_each (group, &sums->by_range) {
        const uint64_t *key = tally_key(&sums->by_range, group);
        sums->add_range(sums->context,
                        (struct range){(uint32_t)(key[0] >> 32), (uint32_t)key[0], (uint32_t)key[1]},
                        *(const struct branch_counts *)tally_state(&sums->by_range, group));
    }
    branch_sums_free(sums);
    return NULL;
}

void branch_sums_plan(struct branch_sums *sums, const struct selection *selection, struct scan *scan)
{
    sums->selection = selection;
    sums->from_totals = !sums->add_range && !selection->conditions.where &&
                        !conditions_filter_samples(&selection->conditions);
    sums->by_edge = (struct tally){1, sizeof(struct branch_counts), .merge = merge_branches};
    sums->by_range = (struct tally){2, sizeof(struct branch_counts), .merge = merge_branches};
    scan_add(scan, (struct consumer){selection, FIELD_BIT(FIELD_ID) | FIELD_BIT(FIELD_BRANCH_STACK), 0,
                                     begin_recording, sums->from_totals ? NULL : add_batch, end_recording,
                                     .context = sums});
}

void branch_sums_free(struct branch_sums *sums)
{
    vec_free(&sums->matching);
    vec_free(&sums->code_of_location);
    vec_free(&sums->edges);
    interner_free(&sums->meeting);
    tally_free(&sums->by_edge);
    tally_free(&sums->by_range);
}
