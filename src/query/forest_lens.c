/* Stacks as a lens shows them: without the frames below the user's own or those that are hidden, and with
 * recursion folded. */
#include "query/forest.h"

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
    struct dataset *dataset;
    const struct id_map *frame_of_code;
    struct id_map frames, new_rows;
};

/* Empties `frames`, which are innermost first, into rows under `parent`. Returns the last of those, or else
 * the parent. */
static uint32_t add_frames(struct forest *forest, struct id_map *frames, uint32_t parent)
{
    while (frames->count) {
        struct forest_row row = {.parent = parent};
        size_t count = MIN(frames->count, FRAMES_PER_ROW);
        frames->count -= count;
        memcpy(row.frames, frames->items + frames->count, count * sizeof *row.frames);
        parent = forest_keep_row(forest, row);
    }
    return parent;
}

/* Adds a stored row, from a place on. Returns the row that has its innermost frame. */
static uint32_t add_viewed(struct viewing *v, const struct forest_row *stored, struct leaf_place from)
{
    const struct lens *lens = &v->dataset->lens;
    v->frames.count = 0;
    for (uint32_t slot = from.walk.slot; slot < FRAMES_PER_ROW && stored->frames[slot];
         slot++, from.skipped = 0) {
        const struct code_frames *frames = vec_at(&lens->of_code, stored->frames[slot]);
        for (uint32_t i = from.skipped; i < frames->count; i++)
            vec_push(&v->frames, frame_for_code(&v->dataset->tables, v->frame_of_code,
                                                lens->frames.items[frames->first + i]));
    }
    return add_frames(v->forest, &v->frames, id_map_get(&v->new_rows, stored->parent));
}

static void viewing_free(struct viewing *v)
{
    vec_free(&v->frames);
    vec_free(&v->new_rows);
}

static struct error *add_through_lens(struct forest *forest, struct dataset *dataset,
                                      const struct id_map *frame_of_code)
{
    CLEANUP(forest_free) struct forest stored = {0};
    CLEANUP(viewing_free) struct viewing v = {forest, dataset, frame_of_code, {0}, {0}};
    TRY(forest_add_stored(&stored, dataset, NULL));
    AUTO_FREE struct leaf_place *own_frames = find_own_frames(&stored, &dataset->lens);
    size_t callers =
        stored.row_of_stack.count > 1 ? stored.row_of_stack.items[1] : 0; /* their rows come first */
    vec_extend(&forest->rows, 1);
    vec_extend(&v.new_rows, callers);
    for (uint32_t row = 1; row < callers; row++)
        v.new_rows.items[row] = add_viewed(&v, &stored.rows.items[row], (struct leaf_place){{row, 0}, 0});
    forest->row_of_stack.count = dataset->has_own_frame.count = 0;
    vec_each (row, &stored.row_of_stack) {
        struct leaf_place leaf = leaf_of(own_frames, *row);
        uint32_t added = add_viewed(&v, &stored.rows.items[leaf.walk.row], leaf);
        if (*row && !added)
            added = forest_keep_row(
                forest, (struct forest_row){
                            {frame_for_code(&dataset->tables, frame_of_code, dataset->lens.all_hidden)}, 0});
        vec_push(&forest->row_of_stack, added);
        vec_push(&dataset->has_own_frame, own_frames[*row].walk.row != 0);
    }
    return NULL;
}

/* Frames with the same number are of one function. 0: code that lies nowhere, which may be any. */
static void number_functions(const struct tables *tables, struct id_map *function_of_code)
{
    CLEANUP(interner_free) struct interner functions = {0};
    for (uint32_t code = 0; code < tables->code.count; code++) {
        uint64_t key[2] = {tables->code.items[code].binary, code_label(tables, code)};
        uint32_t function = key[0] ? interner_put(&functions, key, sizeof key, sizeof key, NULL) : 0;
        vec_push(function_of_code, function);
    }
}

struct folding {
    struct id_map function_of_code;
    struct id_map whole, kept;       /* the first is innermost first, and the second outermost */
    struct id_map place_of_function; /* in `kept`, if that still has it there */
};

/* When a function comes again, all that was called since its first frame is dropped. So each call that is
 * left did happen. */
static void fold(struct folding *f)
{
    for (f->kept.count = 0; f->whole.count;) {
        uint32_t code = f->whole.items[--f->whole.count];
        uint32_t function = id_map_get(&f->function_of_code, code);
        uint32_t *place = &f->place_of_function.items[function];
        if (function && *place < f->kept.count &&
            id_map_get(&f->function_of_code, f->kept.items[*place]) == function)
            f->kept.count = *place;
        *place = (uint32_t)f->kept.count;
        vec_push(&f->kept, code);
    }
}

static void folding_free(struct folding *f)
{
    vec_free(&f->function_of_code);
    vec_free(&f->whole);
    vec_free(&f->kept);
    vec_free(&f->place_of_function);
}

static struct error *add_folded(struct forest *forest, struct dataset *dataset,
                                const struct id_map *frame_of_code)
{
    CLEANUP(forest_free) struct forest viewed = {0};
    CLEANUP(folding_free) struct folding f = {0};
    TRY(add_through_lens(&viewed, dataset, NULL));
    number_functions(&dataset->tables, &f.function_of_code);
    vec_extend(&f.place_of_function, f.function_of_code.count + 1);
    forest->merges |= !forest->rows.count; /* each stack is added from its root */
    forest->row_of_stack.count = 0;
    vec_extend(&forest->rows, 1);
    vec_each (row, &viewed.row_of_stack) {
        struct frame_walk walk = {*row, 0};
        for (uint32_t code; (code = next_frame(&viewed, &walk));)
            vec_push(&f.whole, code);
        for (fold(&f); f.kept.count;)
            vec_push(&f.whole, frame_for_code(&dataset->tables, frame_of_code, f.kept.items[--f.kept.count]));
        uint32_t added = add_frames(forest, &f.whole, 0);
        vec_push(&forest->row_of_stack, added);
    }
    return NULL;
}

struct error *forest_add(struct forest *forest, struct dataset *dataset, const struct id_map *frame_of_code)
{
    struct lens_options lens = dataset->session->lens;
    if (!lens_is_used(lens) || forest->keeps_locations || forest->ignores_lens)
        return forest_add_stored(forest, dataset, frame_of_code);
    return (lens.folds_recursion ? add_folded : add_through_lens)(forest, dataset, frame_of_code);
}

struct error *find_leaves(struct dataset *dataset)
{
    if (dataset->leaf_of_stack.count)
        return NULL;
    CLEANUP(forest_free) struct forest forest = {0};
    TRY(forest_add(&forest, dataset, NULL));
    vec_each (row, &forest.row_of_stack) {
        struct frame_walk walk = {*row, 0};
        vec_push(&dataset->leaf_of_stack, next_frame(&forest, &walk));
        vec_push(&dataset->tables.caller_of_stack, next_frame(&forest, &walk));
    }
    return NULL;
}
