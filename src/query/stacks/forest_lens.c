/* Stacks as a lens shows them: without the frames below the user's own or those that are hidden, and with
 * recursion folded. */
#include "query/stacks/forest.h"

struct viewing {
    struct forest *forest;
    struct dataset *dataset;
    const struct id_map *frame_of_code;
    struct id_map frames;
    /* By stored caller, with --own: where its first own frame is in the forest, or else its parent's. Row 0:
     * nowhere. */
    VEC(struct frame_walk) own_frames;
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

/* Lists the frames that a stored row shows. Returns the place of the first own one among them, or else their
 * count. */
static size_t list_frames(struct viewing *v, const struct forest_row *stored)
{
    const struct lens *lens = &v->dataset->lens;
    size_t first_own = SIZE_MAX;
    v->frames.count = 0;
    for (size_t slot = 0; slot < FRAMES_PER_ROW && stored->frames[slot]; slot++) {
        const struct code_frames *frames = vec_at(&lens->of_code, stored->frames[slot]);
        if (frames->first_own < frames->count)
            first_own = MIN(first_own, v->frames.count + frames->first_own);
        for (uint32_t i = 0; i < frames->count; i++)
            vec_push(&v->frames, frame_for_code(&v->dataset->tables, v->frame_of_code,
                                                lens->frames.items[frames->first + i]));
    }
    return MIN(first_own, v->frames.count);
}

static uint32_t view_callers(struct viewing *v, const struct forest_row *stored, struct frame_walk own)
{
    size_t first_own = list_frames(v, stored);
    bool has_own = first_own < v->frames.count;
    uint32_t added = add_frames(v->forest, &v->frames, stored->parent);
    if (has_own) {
        own = (struct frame_walk){added, 0};
        for (size_t i = 0; i <= first_own; i++)
            next_frame(v->forest, &own);
        own.slot--;
    }
    if (v->dataset->session->lens.own)
        vec_push(&v->own_frames, own);
    return added;
}

/* A stack ends at its first own frame. One with none stays whole. */
static uint32_t view_stack(struct viewing *v, const struct forest_row *stored, struct frame_walk own)
{
    size_t first_own = list_frames(v, stored);
    bool has_own = first_own < v->frames.count;
    uint32_t parent = stored->parent;
    vec_push(&v->dataset->has_own_frame, has_own || own.row);
    if (has_own) {
        v->frames.count -= first_own;
        memmove(v->frames.items, v->frames.items + first_own, v->frames.count * sizeof *v->frames.items);
    } else if (own.row) {
        const struct forest_row *row = &v->forest->rows.items[own.row];
        parent = row->parent;
        for (v->frames.count = 0; own.slot < FRAMES_PER_ROW && row->frames[own.slot]; own.slot++)
            vec_push(&v->frames, row->frames[own.slot]);
    }
    if (!v->frames.count && !parent)
        vec_push(&v->frames,
                 frame_for_code(&v->dataset->tables, v->frame_of_code, v->dataset->lens.all_hidden));
    return add_frames(v->forest, &v->frames, parent);
}

static uint32_t view_row(void *context, struct forest_row row, uint32_t stored_caller, bool is_stack)
{
    struct viewing *v = context;
    return (is_stack ? view_stack : view_callers)(v, &row, *vec_at(&v->own_frames, stored_caller));
}

static void viewing_free(struct viewing *v)
{
    vec_free(&v->frames);
    vec_free(&v->own_frames);
}

/* Stored rows pass through one at a time, since a second forest would take as much memory again. */
static struct error *add_through_lens(struct forest *forest, struct dataset *dataset,
                                      const struct id_map *frame_of_code)
{
    CLEANUP(viewing_free) struct viewing v = {forest, dataset, frame_of_code, {0}, {0}};
    vec_extend(&v.own_frames, 1);
    dataset->has_own_frame.count = 0;
    vec_extend(&dataset->has_own_frame, 1);
    return forest_add_stored(forest, dataset, NULL, (struct row_taker){view_row, &v});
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

/* Only a stack with a recursion gets new rows. It is added from its root, so those are merged. */
static void fold_stacks(struct forest *forest, const struct tables *tables)
{
    CLEANUP(folding_free) struct folding f = {0};
    number_functions(tables, &f.function_of_code);
    vec_extend(&f.place_of_function, f.function_of_code.count + 1);
    forest->merges = true;
    forest->unmerged = (uint32_t)forest->rows.count - 1;
    vec_each (row, &forest->row_of_stack) {
        struct frame_walk walk = {*row, 0};
        for (uint32_t code; (code = next_frame(forest, &walk));)
            vec_push(&f.whole, code);
        size_t depth = f.whole.count;
        fold(&f);
        if (f.kept.count == depth)
            continue;
        while (f.kept.count)
            vec_push(&f.whole, f.kept.items[--f.kept.count]);
        *row = add_frames(forest, &f.whole, 0);
    }
    forest->merges = false;
    interner_free(&forest->merged);
}

/* An empty forest takes the rows over. */
static void move_rows(struct forest *from, struct forest *to)
{
    AUTO_VEC struct id_map new_rows = {0};
    vec_free(&to->row_of_stack);
    to->row_of_stack = from->row_of_stack;
    from->row_of_stack = (struct id_map){0};
    if (!to->rows.count && !to->merges) {
        vec_free(&to->rows);
        to->rows = from->rows;
        from->rows = (__typeof__(from->rows)){0};
        return;
    }
    vec_extend(&to->rows, 1);
    vec_extend(&new_rows, from->rows.count);
    for (size_t i = 1; i < from->rows.count; i++) {
        from->rows.items[i].parent = id_map_get(&new_rows, from->rows.items[i].parent);
        new_rows.items[i] = forest_keep_row(to, from->rows.items[i]);
    }
    vec_each (row, &to->row_of_stack)
        *row = id_map_get(&new_rows, *row);
}

static struct error *add_folded(struct forest *forest, struct dataset *dataset,
                                const struct id_map *frame_of_code)
{
    CLEANUP(forest_free) struct forest viewed = {0};
    TRY(add_through_lens(&viewed, dataset, NULL));
    fold_stacks(&viewed, &dataset->tables);
    vec_each (row, &viewed.rows)
        for (size_t slot = 0; slot < FRAMES_PER_ROW && row->frames[slot]; slot++)
            row->frames[slot] = frame_for_code(&dataset->tables, frame_of_code, row->frames[slot]);
    move_rows(&viewed, forest);
    return NULL;
}

struct error *forest_add(struct forest *forest, struct dataset *dataset, const struct id_map *frame_of_code)
{
    struct lens_options lens = dataset->session->lens;
    if (!lens_is_used(lens) || forest->keeps_locations || forest->ignores_lens)
        return forest_add_stored(forest, dataset, frame_of_code, (struct row_taker){0});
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
