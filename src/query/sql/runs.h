/*
 * Sorts a view's rows in bounded memory. For this folder only.
 *
 * Each worker collects a stretch of rows, sorts it within its cache, and packs it as a run. The runs go to a
 * spill, and merging.c then reads them side by side. Rows whose keys are equal stay in the order of their
 * ids.
 *
 * A run is blocks of BLOCK_ROWS rows. For each column a block has a byte with a width, a word with a base,
 * and a code of that width for each row: 0 for NULL, or else the value less the base. With a width of 8 the
 * codes are the values.
 */
#pragma once

#include "base/spill.h"
#include "query/sql/view_reader.h"

enum { BLOCK_ROWS = 512 };

struct run_of_rows {
    uint64_t place; /* rises with the ids */
    size_t rows;
    uint64_t offset;
    uint32_t *block_sizes;
};

/* All zeros is empty. */
struct runs {
    const struct view_plan *plan;
    struct texts *texts;
    size_t first_rows; /* unless 0, only so many of the rows have to be right */
    struct spill spill;
    pthread_mutex_t lock;
    VEC(struct run_of_rows) list;
};

void runs_init(struct runs *runs, const struct view_plan *plan, struct texts *texts, size_t first_rows);
void runs_free(struct runs *runs);

struct collector;

NEVER_NULL struct collector *collector_create(struct runs *runs);
/* Makes runs of all that the reader is aimed at. `place` rises with the ids, from one call to any other. */
MUST_USE struct error *collect_runs(struct collector *collector, struct view_reader *reader, uint32_t place);
/* NULL is allowed. */
void collector_destroy(struct collector **collector);

/* Fills `words` with a vector of BLOCK_ROWS for each column. */
void unpack_block(struct text *block, size_t rows, size_t columns, uint64_t *words);

/* All zeros is empty. */
struct merging {
    const struct runs *runs;
    VEC(struct run_cursor) cursors;
    VEC(struct run_cursor *) heap;
    struct text block;
};

MUST_USE struct error *merging_start(struct merging *merging, struct runs *runs);
/* Puts at most so many rows into the window's columns. */
MUST_USE struct error *merge_rows(struct merging *merging, size_t most, struct view_window *window);
void merging_free(struct merging *merging);
