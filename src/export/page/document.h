/*
 * The questions whose answers `export json` holds as named arrays, and that `export html` shows.
 *
 * All are planned first, so that wrong usage fails before anything is written. They share one scan, and each
 * is then answered and freed in turn.
 */
#pragma once

#include "query/engine/summary.h"
#include "query/runner.h"

/* What the chosen events recorded; an array that needs more stays empty. */
enum content {
    HAS_SAMPLES = 1,
    HAS_MEMORY = 2,
    HAS_LATENCIES = 4,
    HAS_BRANCHES = 8,
    HAS_OPS = 16,
    HAS_FETCHES = 32,
    HAS_BLOCKS = 64,
    HAS_ACCESSES = 128, /* measured, as with HAS_MEMORY, or inferred */
    HAS_ADDRESSES = 256,
    HAS_INFERRED = 512, /* and none that is measured */
};

struct array {
    const char *name;
    struct run *run; /* NULL: it does not apply */
    bool is_list;    /* no limit caps it */
    bool may_be_left_empty;
};

/* The caller sets the first two, and the rest starts as zeros. It must not move once it is planned. */
struct document {
    const struct question *question;
    bool for_page; /* it then lacks the arrays that have a weight, since a page has those for each weight */
    struct runner runner;
    VEC(struct array) arrays;
    struct selection everything;
    struct time_axis axis;
    unsigned content;
    bool is_large; /* it has so many stacks or branches that reports on them should take turns */
    struct text recording_ids;
};

/* `limit` caps the arrays that rank their rows. */
MUST_USE struct error *document_plan(struct document *document, const char *limit);
/* Before an array is answered; contended_lines is answered here, since the next array needs its rows. */
MUST_USE struct error *array_prepare(struct document *document, const struct array *array);
/* Afterwards. It turns an error that costs only this array into a note, and returns any other. */
MUST_USE struct error *array_settle(const struct document *document, const struct array *array);
void document_free(struct document *document);
