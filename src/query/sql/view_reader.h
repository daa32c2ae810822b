/*
 * Reads a range of a view's rows as batches, and keeps those that pass the tests. For this folder only.
 *
 * Rows are found by the ids in the view's first column: those of samples, or for `stack_frames` those of
 * stacks.
 */
#pragma once

#include "query/engine/frame_batches.h"
#include "store/chunks/sample_reader.h"
#include "store/sql/user_sql.h"

/* One recording. All zeros but `dataset` is unprepared. */
struct view_source {
    struct dataset *dataset;
    struct column_cursor *columns; /* the plan's */
    struct forest forest;
    uint64_t last_id;
};

MUST_USE struct error *source_prepare(struct view_source *source, const struct view_plan *plan);
void source_release(struct view_source *source, const struct view_plan *plan);

/* Ids within a recording. There are none if the first is the greater. */
struct id_range {
    uint64_t first, last;
};

/* Those that the tests may let pass. The source need not be prepared. */
struct id_range ids_to_read(const struct view_source *source, const struct view_plan *plan,
                            const struct column_tests *tests);
/* Takes so many pieces off the front. A piece makes about one batch. */
struct id_range take_pieces(struct id_range *ids, enum view view, size_t pieces);

/* For one thread at a time. The caller sets the first three, and the rest starts as zeros. */
struct view_reader {
    const struct view_plan *plan;
    const struct column_tests *tests;
    pthread_mutex_t *connection; /* readers take turns at it */

    const struct view_source *source;
    struct id_range left;
    struct batch batch;
    struct sample_reader *samples;
    struct frame_maker *frames;
    VEC(struct text) verdicts; /* for each test, by the word of a plain text */
    struct text spelled;
    uint32_t rows[BATCH_ROWS];
    uint64_t words[BATCH_ROWS];
};

/* Call it whenever the tests were made anew. */
void view_reader_note_tests(struct view_reader *reader);
void view_reader_aim(struct view_reader *reader, const struct view_source *source, struct id_range ids);
/* Fills `batch` with the next rows that pass. At the end it has none. */
MUST_USE struct error *view_reader_next(struct view_reader *reader);
/* Sets words[row] for the selected rows of a batch from this reader. */
void view_reader_column(const struct view_reader *reader, size_t column, const struct batch *batch,
                        uint64_t *words);
void view_reader_free(struct view_reader *reader);
