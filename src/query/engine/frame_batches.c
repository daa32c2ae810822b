#include "query/engine/frame_batches.h"

struct frame_maker {
    struct frame_range range; /* its first stack is the next to be walked */
    struct frame_walk walk;
    uint64_t depth, frame;
    /* A frame's inlined functions come first, from the innermost, and then the function that holds them. */
    size_t next_inline, rows_of_frame;
    uint32_t rows[BATCH_ROWS];
    uint64_t stacks[BATCH_ROWS], depths[BATCH_ROWS], frames[BATCH_ROWS], inlines[BATCH_ROWS];
};

struct frame_maker *frame_maker_create(void)
{
    struct frame_maker *maker = xcalloc(1, sizeof *maker);
    for (uint32_t row = 0; row < BATCH_ROWS; row++)
        maker->rows[row] = row;
    return maker;
}

void frame_maker_aim(struct frame_maker *maker, struct frame_range range)
{
    maker->range = range;
    maker->walk.row = 0;
    maker->rows_of_frame = 0;
}

/* False if there is no further frame. */
static bool find_frame(struct frame_maker *maker)
{
    struct frame_range *range = &maker->range;
    const struct forest *forest = range->forest;
    if (maker->rows_of_frame && maker->depth < range->depths)
        return true;
    uint32_t frame;
    while (maker->depth >= range->depths || !(frame = next_frame(forest, &maker->walk))) {
        if (range->first_stack > range->last_stack || range->first_stack >= forest->row_of_stack.count)
            return false;
        maker->walk = (struct frame_walk){forest->row_of_stack.items[range->first_stack++], 0};
        maker->depth = 0;
    }
    maker->frame = frame < forest->first_stray ? frame : forest->strays.items[frame - forest->first_stray];
    maker->rows_of_frame =
        1 + inlines_of_code(range->tables, vec_at(&range->tables->locations, maker->frame)->code,
                            &maker->next_inline);
    return true;
}

void make_frames(struct frame_maker *maker, struct batch *batch)
{
    size_t row = 0;
    for (; row < BATCH_ROWS && find_frame(maker); row++) {
        maker->stacks[row] = maker->range.first_stack - 1;
        maker->depths[row] = maker->depth++;
        maker->frames[row] = maker->frame;
        maker->inlines[row] = --maker->rows_of_frame ? ++maker->next_inline : 0;
    }
    batch->rows = maker->rows;
    batch->count = row;
    batch->fields[FIELD(stack)] = maker->stacks;
    batch->fields[FIELD_POSITION] = maker->depths;
    batch->fields[FIELD_FRAME] = maker->frames;
    batch->fields[FIELD_INLINE] = maker->inlines;
}
