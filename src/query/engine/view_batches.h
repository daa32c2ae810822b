/* A whole view of one recording as batches, from which the registry derives the view's columns. */
#pragma once

#include "query/engine/scan.h"

struct batch_taker {
    struct error *(*take)(void *context, const struct batch *batch);
    void *context;
};

/* Whether the engine gives the view. The others are small or are sums, and SQL gives them. */
static inline bool view_has_batches(enum view view)
{
    return view_column(view, 0)->fields && view != VIEW_TRACE_SAMPLES;
}

/* The fields in which a sample must have a value to be a row of the view. */
uint64_t fields_required_by(enum view view);
/* By the recording's events, which must be loaded. */
bool may_have_rows(const struct tables *tables, enum view view);

/* The selection has one recording, and no filter. Batches come one at a time, with the fields of all columns.
 */
MUST_USE struct error *read_view(const struct selection *selection, enum view view, struct batch_taker taker);

/* Collects rows that are made one by one into batches. For the files that make them. */
struct batch_maker {
    struct batch_taker taker;
    struct error *error; /* rows after it are dropped */
    struct batch batch;
    uint32_t rows[BATCH_ROWS];
    uint64_t fields[FIELD_COUNT - FIELD_ID + 2][BATCH_ROWS];
};

/* The vector of a field that is FIELD(stack), FIELD(time), or from FIELD_ID on. */
static inline uint64_t *made_field(struct batch_maker *maker, size_t field)
{
    return maker->fields[field >= FIELD_ID ? field - FIELD_ID + 2 : field == FIELD(time)];
}

/* The index of one more row, whose fields the caller then sets. */
size_t make_row(struct batch_maker *maker);
MUST_USE struct error *make_mappings(struct dataset *dataset, struct batch_maker *maker);
