#include "query/engine/view_batches.h"

#include "query/engine/frame_batches.h"

static void hand_over(struct batch_maker *maker)
{
    if (!maker->error && maker->batch.count)
        maker->error = maker->taker.take(maker->taker.context, &maker->batch);
    maker->batch.count = 0;
}

size_t make_row(struct batch_maker *maker)
{
    if (maker->batch.count == BATCH_ROWS)
        hand_over(maker);
    return maker->batch.count++;
}

static struct error *read_frames(struct dataset *dataset, struct batch_taker taker)
{
    CLEANUP(forest_free) struct forest forest = {.keeps_locations = true};
    TRY(forest_add(&forest, dataset, NULL));
    AUTO_FREE struct frame_maker *maker = frame_maker_create();
    frame_maker_aim(maker, (struct frame_range){&dataset->tables, &forest, 1, UINT32_MAX, UINT64_MAX});
    struct batch batch = {0};
    for (make_frames(maker, &batch); batch.count; make_frames(maker, &batch))
        TRY(taker.take(taker.context, &batch));
    return NULL;
}

struct branch_making {
    const struct tables *tables;
    struct batch_maker *maker;
};

static struct error *make_branches(void *context, const struct batch *samples)
{
    const struct branch_making *making = context;
    struct batch_maker *maker = making->maker;
    batch_each (sample, samples) {
        const struct branch_stack_row *stack = &samples->branch_stacks[sample];
        for (size_t i = 0; i < stack->entry_count; i++) {
            uint64_t id = stack->entries[i] >> BRANCH_CYCLE_BITS;
            const struct edge_row *edge = vec_at(&making->tables->edges, id);
            if (!edge->event)
                continue;
            size_t row = make_row(maker);
            made_field(maker, FIELD_ID)[row] = samples->fields[FIELD_ID][sample];
            made_field(maker, FIELD_POSITION)[row] = i;
            made_field(maker, FIELD_EDGE)[row] = id;
            made_field(maker, FIELD_FROM)[row] = edge->from;
            made_field(maker, FIELD_TO)[row] = edge->to;
            made_field(maker, FIELD_CYCLES)[row] = bits_at(stack->entries[i], 0, BRANCH_CYCLE_BITS);
            made_field(maker, FIELD_COUNTERS)[row] = i < stack->counter_count ? stack->counters[i] : UNKNOWN;
            made_field(maker, FIELD_HW_INDEX)[row] = stack->hw_index;
        }
    }
    struct error *error = maker->error;
    maker->error = NULL;
    return error;
}

static struct error *read_made_view(const struct selection *selection, enum view view,
                                    struct batch_taker taker)
{
    struct dataset *dataset = selection->recordings.items->dataset;
    AUTO_FREE struct batch_maker *maker = xcalloc(1, sizeof *maker);
    maker->taker = taker;
    maker->batch.rows = maker->rows;
    for (uint32_t row = 0; row < BATCH_ROWS; row++)
        maker->rows[row] = row;
    for (size_t field = 0; field < FIELD_COUNT; field++)
        maker->batch.fields[field] = made_field(maker, field);
    struct branch_making making = {&dataset->tables, maker};
    struct error *error =
        view == VIEW_MAPPINGS
            ? make_mappings(dataset, maker)
            : scan_for((struct consumer){selection, FIELD_BIT(FIELD_ID) | FIELD_BIT(FIELD_BRANCH_STACK),
                                         .add_in_order = make_branches, .context = &making});
    if (!error)
        hand_over(maker);
    return error_first(error, maker->error);
}

bool may_have_rows(const struct tables *tables, enum view view)
{
    uint64_t rows = view == VIEW_STACK_FRAMES || view == VIEW_MAPPINGS;
    for (size_t id = 1; id < tables->events.count; id++) {
        const struct event_row *event = &tables->events.items[id];
        bool of_fetches = strcmp(event->mechanism, "ibs_fetch") == 0;
        const uint64_t counts[VIEW_COUNT] = {[VIEW_SAMPLES] = event->samples,
                                             [VIEW_MEM_SAMPLES] = event->mem_samples,
                                             [VIEW_INFERRED_ACCESSES] = event->inferred_samples,
                                             [VIEW_IBS_OP_SAMPLES] = of_fetches ? 0 : event->ibs_samples,
                                             [VIEW_IBS_FETCH_SAMPLES] = of_fetches ? event->ibs_samples : 0};
        rows |= view == VIEW_BRANCHES ? event->branch_mode != NULL : counts[view];
    }
    return rows;
}

uint64_t fields_required_by(enum view view)
{
    static const uint64_t required[VIEW_COUNT] = {[VIEW_MEM_SAMPLES] = NEEDS(access),
                                                  [VIEW_INFERRED_ACCESSES] = NEEDS(access),
                                                  [VIEW_IBS_OP_SAMPLES] = NEEDS(ibs_valid),
                                                  [VIEW_IBS_FETCH_SAMPLES] =
                                                      FIELD_BIT(FETCH_FIELD(completed))};
    return required[view];
}

struct error *read_view(const struct selection *selection, enum view view, struct batch_taker taker)
{
    struct dataset *dataset = selection->recordings.items->dataset;
    if (!may_have_rows(&dataset->tables, view))
        return NULL;
    uint64_t fields = 0;
    const struct column_info *column;
    for (size_t i = 0; (column = view_column(view, i)); i++) {
        fields |= fields_for_column(column);
        TRY(dataset_load(dataset, column->tables));
    }
    if (view == VIEW_STACK_FRAMES)
        return read_frames(dataset, taker);
    if (view == VIEW_MAPPINGS || view == VIEW_BRANCHES)
        return read_made_view(selection, view, taker);
    struct selection of_view = *selection;
    of_view.is_inferred = view == VIEW_INFERRED_ACCESSES;
    return scan_for((struct consumer){&of_view, fields, fields_required_by(view), .add_in_order = taker.take,
                                      .context = taker.context});
}
