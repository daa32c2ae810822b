#include "query/stacks/forest.h"

struct loading {
    struct forest *forest;
    struct row_taker taker;
    struct id_map frame_of_location, row_of_caller;
    uint32_t stray_frame;
    bool is_damaged;
};

static uint32_t frame_of(struct loading *loading, uint64_t stored)
{
    struct forest *forest = loading->forest;
    if (!is_stray_frame(stored))
        return id_map_get(&loading->frame_of_location, stored);
    if (!forest->keeps_locations)
        return loading->stray_frame;
    vec_push(&forest->strays, stored);
    return forest->first_stray + (uint32_t)forest->strays.count - 1;
}

uint32_t forest_keep_row(struct forest *forest, struct forest_row row)
{
    bool is_new = true;
    uint32_t index = forest->merges
                         ? forest->unmerged + intern(&forest->merged, struct forest_row, &row, &is_new)
                         : (uint32_t)forest->rows.count;
    if (is_new)
        vec_push(&forest->rows, row);
    return index;
}

static uint32_t add_row(struct loading *loading, const struct frames_row *stored, bool is_stack)
{
    /* Only earlier rows are known, so a damaged database cannot make a loop. */
    struct forest_row row = {.parent = id_map_get(&loading->row_of_caller, stored->caller)};
    for (size_t i = 0; i < FRAMES_PER_ROW && stored->frames[i]; i++) {
        row.frames[i] = frame_of(loading, stored->frames[i]);
        loading->is_damaged |= !row.frames[i];
    }
    loading->is_damaged |= !row.frames[0] || stored->caller >= loading->row_of_caller.count;
    return loading->taker.take ? loading->taker.take(loading->taker.context, row, stored->caller, is_stack)
                               : forest_keep_row(loading->forest, row);
}

static void add_callers(void *context, uint32_t id, const void *row)
{
    (void)id;
    struct loading *loading = context;
    uint32_t index = add_row(loading, row, false);
    vec_push(&loading->row_of_caller, index);
}

static void add_stack(void *context, uint32_t id, const void *row)
{
    (void)id;
    struct loading *loading = context;
    vec_push(&loading->forest->row_of_stack, add_row(loading, row, true));
}

static void loading_free(struct loading *loading)
{
    vec_free(&loading->frame_of_location);
    vec_free(&loading->row_of_caller);
}

uint32_t frame_for_code(const struct tables *tables, const struct id_map *frame_of_code, uint32_t code)
{
    return code >= tables->code.count ? 0 : frame_of_code ? id_map_get(frame_of_code, code) : code;
}

struct error *forest_add_stored(struct forest *forest, struct dataset *dataset,
                                const struct id_map *frame_of_code, struct row_taker taker)
{
    CLEANUP(loading_free) struct loading loading = {.forest = forest, .taker = taker};
    TRY(dataset_load(dataset, TABLE_BIT(TABLE_CODE)));
    TRY(load_code_of_locations(dataset, &loading.frame_of_location));
    vec_each (frame, &loading.frame_of_location)
        *frame = forest->keeps_locations ? forest->first_stray++
                                         : frame_for_code(&dataset->tables, frame_of_code, *frame);
    loading.stray_frame = frame_for_code(&dataset->tables, frame_of_code, unknown_code_of(&dataset->tables));
    forest->row_of_stack.count = 0;
    vec_extend(&forest->rows, 1);
    vec_extend(&forest->row_of_stack, 1);
    vec_extend(&loading.row_of_caller, 1);
    TRY(store_visit(dataset_source(dataset), TABLE_CALLERS, add_callers, &loading));
    TRY(store_visit(dataset_source(dataset), TABLE_STACKS, add_stack, &loading));
    return loading.is_damaged ? database_damaged(dataset->session->database,
                                                 "a stack's frames or callers are missing, or form a loop")
                              : NULL;
}

void forest_free(struct forest *forest)
{
    vec_free(&forest->rows);
    vec_free(&forest->row_of_stack);
    interner_free(&forest->merged);
    vec_free(&forest->strays);
}
