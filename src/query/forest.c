#include "query/forest.h"

struct loading {
    struct forest *forest;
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

static uint32_t keep_row(struct forest *forest, struct forest_row row)
{
    bool is_new = true;
    uint32_t index = forest->merges ? intern(&forest->merged, struct forest_row, &row, &is_new)
                                    : (uint32_t)forest->rows.count;
    if (is_new)
        vec_push(&forest->rows, row);
    return index;
}

static uint32_t add_row(struct loading *loading, const struct frames_row *stored)
{
    struct forest *forest = loading->forest;
    /* Only earlier rows are known, so a damaged database cannot make a loop. */
    struct forest_row row = {.parent = id_map_get(&loading->row_of_caller, stored->caller)};
    for (size_t i = 0; i < FRAMES_PER_ROW && stored->frames[i]; i++) {
        row.frames[i] = frame_of(loading, stored->frames[i]);
        loading->is_damaged |= !row.frames[i];
    }
    loading->is_damaged |= !row.frames[0] || (stored->caller && !row.parent);
    return keep_row(forest, row);
}

static void add_callers(void *context, uint32_t id, const void *row)
{
    (void)id;
    struct loading *loading = context;
    uint32_t index = add_row(loading, row);
    vec_push(&loading->row_of_caller, index);
}

static void add_stack(void *context, uint32_t id, const void *row)
{
    (void)id;
    struct loading *loading = context;
    vec_push(&loading->forest->row_of_stack, add_row(loading, row));
}

static void loading_free(struct loading *loading)
{
    vec_free(&loading->frame_of_location);
    vec_free(&loading->row_of_caller);
}

static uint32_t frame_for(const struct tables *tables, const struct id_map *frame_of_code, uint32_t code)
{
    return code >= tables->code.count ? 0 : frame_of_code ? id_map_get(frame_of_code, code) : code;
}

static struct error *add_as_stored(struct forest *forest, struct dataset *dataset,
                                   const struct id_map *frame_of_code)
{
    CLEANUP(loading_free) struct loading loading = {.forest = forest};
    TRY(dataset_load(dataset, TABLE_BIT(TABLE_CODE)));
    TRY(load_code_of_locations(dataset, &loading.frame_of_location));
    vec_each (frame, &loading.frame_of_location)
        *frame = forest->keeps_locations ? forest->first_stray++
                                         : frame_for(&dataset->tables, frame_of_code, *frame);
    loading.stray_frame = frame_for(&dataset->tables, frame_of_code, unknown_code_of(&dataset->tables));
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

/* A place in the stored stacks, and how many of the frames that its code stands for are passed over. */
struct leaf_place {
    struct frame_walk walk;
    uint32_t skipped;
};

/* By row: its first frame that is the user's own, or else its parent's; row 0 if there is none. */
static struct leaf_place *find_own_frames(const struct forest *stored, const struct lens *lens)
{
    struct leaf_place *places = xcalloc(stored->rows.count, sizeof *places);
    for (uint32_t row = 1; row < stored->rows.count; row++) {
        places[row] = places[stored->rows.items[row].parent];
        for (uint32_t slot = FRAMES_PER_ROW; slot--;) {
            uint32_t code = stored->rows.items[row].frames[slot];
            const struct code_frames *frames = vec_at(&lens->of_code, code);
            if (code && frames->first_own < frames->count)
                places[row] = (struct leaf_place){{row, slot}, frames->first_own};
        }
    }
    return places;
}

/* A stack with no frame of the user's stays whole. */
static struct leaf_place leaf_of(const struct leaf_place *own_frames, uint32_t row)
{
    return own_frames[row].walk.row ? own_frames[row] : (struct leaf_place){{row, 0}, 0};
}

struct viewing {
    struct forest *forest;
    const struct dataset *dataset;
    const struct id_map *frame_of_code;
    struct id_map frames, new_rows;
};

/* Adds a stored row, from a place on. Returns the row that has its innermost frame. */
static uint32_t add_viewed(struct viewing *v, const struct forest_row *stored, struct leaf_place from)
{
    const struct lens *lens = &v->dataset->lens;
    v->frames.count = 0;
    for (uint32_t slot = from.walk.slot; slot < FRAMES_PER_ROW && stored->frames[slot];
         slot++, from.skipped = 0) {
        const struct code_frames *frames = vec_at(&lens->of_code, stored->frames[slot]);
        for (uint32_t i = from.skipped; i < frames->count; i++)
            vec_push(&v->frames,
                     frame_for(&v->dataset->tables, v->frame_of_code, lens->frames.items[frames->first + i]));
    }
    uint32_t parent = id_map_get(&v->new_rows, stored->parent);
    while (v->frames.count) {
        struct forest_row row = {.parent = parent};
        size_t count = MIN(v->frames.count, FRAMES_PER_ROW);
        v->frames.count -= count;
        memcpy(row.frames, v->frames.items + v->frames.count, count * sizeof *row.frames);
        parent = keep_row(v->forest, row);
    }
    return parent;
}

static void viewing_free(struct viewing *v)
{
    vec_free(&v->frames);
    vec_free(&v->new_rows);
}

struct error *forest_add(struct forest *forest, struct dataset *dataset, const struct id_map *frame_of_code)
{
    if (!lens_is_used(dataset->session->lens) || forest->keeps_locations)
        return add_as_stored(forest, dataset, frame_of_code);
    CLEANUP(forest_free) struct forest stored = {0};
    CLEANUP(viewing_free) struct viewing v = {forest, dataset, frame_of_code, {0}, {0}};
    TRY(add_as_stored(&stored, dataset, NULL));
    AUTO_FREE struct leaf_place *own_frames = find_own_frames(&stored, &dataset->lens);
    size_t callers =
        stored.row_of_stack.count > 1 ? stored.row_of_stack.items[1] : 0; /* their rows come first */
    vec_extend(&forest->rows, 1);
    vec_extend(&v.new_rows, callers);
    for (uint32_t row = 1; row < callers; row++)
        v.new_rows.items[row] = add_viewed(&v, &stored.rows.items[row], (struct leaf_place){{row, 0}, 0});
    forest->row_of_stack.count = 0;
    vec_each (row, &stored.row_of_stack) {
        struct leaf_place leaf = leaf_of(own_frames, *row);
        uint32_t added = add_viewed(&v, &stored.rows.items[leaf.walk.row], leaf);
        vec_push(&forest->row_of_stack, added);
    }
    return NULL;
}

struct error *lens_leaves(struct dataset *dataset)
{
    if (!lens_is_used(dataset->session->lens) || dataset->leaf_of_stack.count)
        return NULL;
    CLEANUP(forest_free) struct forest stored = {0};
    TRY(add_as_stored(&stored, dataset, NULL));
    const struct lens *lens = &dataset->lens;
    AUTO_FREE struct leaf_place *own_frames = find_own_frames(&stored, lens);
    vec_each (row, &stored.row_of_stack) {
        struct leaf_place leaf = leaf_of(own_frames, *row);
        uint32_t code = stored.rows.items[leaf.walk.row].frames[leaf.walk.slot];
        vec_push(&dataset->leaf_of_stack,
                 lens->frames.items[vec_at(&lens->of_code, code)->first + leaf.skipped]);
        vec_push(&dataset->has_own_frame, own_frames[*row].walk.row != 0);
    }
    return NULL;
}

void forest_free(struct forest *forest)
{
    vec_free(&forest->rows);
    vec_free(&forest->row_of_stack);
    interner_free(&forest->merged);
    vec_free(&forest->strays);
}
