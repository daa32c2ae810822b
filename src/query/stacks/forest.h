/*
 * Stacks in memory, for whatever walks them: the one place that unpacks stored stacks for reports.
 *
 * It keeps the store's shape, three frames to a row, since a million stacks have many million frames. A frame
 * is the id of its code, or whatever number the loader maps that to.
 */
#pragma once

#include "query/session.h"

struct forest_row {
    uint32_t frames[FRAMES_PER_ROW]; /* innermost first; may end with zeros */
    uint32_t parent;                 /* below the row's own index; 0 at a root */
};

/* All zeros is empty. It may hold the stacks of several recordings. */
struct forest {
    VEC(struct forest_row) rows; /* row 0 is none */
    struct id_map row_of_stack;  /* of the latest recording */
    bool merges; /* set by the caller: equal rows are kept once, which pays with many recordings */
    struct interner merged;
    uint32_t unmerged; /* rows that came before `merges` was set */
    bool ignores_lens; /* set by the caller */
    /* Set by the caller, for one recording: a frame is its location, or past those an index into `strays`. */
    bool keeps_locations;
    uint32_t first_stray;
    VEC(uint64_t) strays;
};

/* Fills the dataset's `leaf_of_stack` and its tables' `caller_of_stack`, as the session's lens shows them. */
MUST_USE struct error *find_leaves(struct dataset *dataset);
/* Adds a recording's stacks, as the session's lens shows them. `frame_of_code` may be NULL; it gives no code
 * 0. */
MUST_USE struct error *forest_add(struct forest *forest, struct dataset *dataset,
                                  const struct id_map *frame_of_code);
void forest_free(struct forest *forest);

/* For forest.c and forest_lens.c. */
/* Gets each stored row, callers first, and returns the forest's row that stands for it. `row.parent` is such
 * a row. */
struct row_taker {
    uint32_t (*take)(void *context, struct forest_row row, uint32_t stored_caller, bool is_stack);
    void *context;
};

/* With no `take`, rows are added as they are. */
MUST_USE struct error *forest_add_stored(struct forest *forest, struct dataset *dataset,
                                         const struct id_map *frame_of_code, struct row_taker taker);
uint32_t forest_keep_row(struct forest *forest, struct forest_row row);
uint32_t frame_for_code(const struct tables *tables, const struct id_map *frame_of_code, uint32_t code);

/* Walks from a stack's leaf to its root. Start with the stack's row and slot 0. */
struct frame_walk {
    uint32_t row, slot;
};

/* The next frame, or 0 past the root. */
static inline uint32_t next_frame(const struct forest *forest, struct frame_walk *walk)
{
    while (walk->row) {
        const struct forest_row *row = &forest->rows.items[walk->row];
        if (walk->slot < FRAMES_PER_ROW && row->frames[walk->slot])
            return row->frames[walk->slot++];
        *walk = (struct frame_walk){row->parent, 0};
    }
    return 0;
}
