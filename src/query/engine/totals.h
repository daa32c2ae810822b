/*
 * Adds to each row of a grouping the samples that have it among their callers, which makes its self a total.
 *
 * Far fewer lists of callers are distinct than stacks, so samples are summed by that list, and each list is
 * then walked once. Say 6 samples have the stack main > parse > next and 4 have main > parse > skip. Both
 * have the callers main > parse, so one walk adds 10 to each of those two rows. A row is marked as the walk
 * passes it, so a function that calls itself gets the 10 only once.
 */
#pragma once

#include "query/engine/grouping.h"
#include "query/stacks/forest.h"

/* The state of a row starts with this. */
struct totals_mark {
    uint64_t walk; /* the latest that counted the row, so that a recursion counts once */
};

/* Sums over some samples. */
struct weight_sums {
    sum_t weight;
    uint64_t samples;
    double squares; /* of their weights */
};

/* The caller sets the first three, and the rest starts as zeros. It must not move once it is planned. */
struct totals {
    struct grouping *rows; /* is planned first */
    void (*add)(void *context, void *row, const struct weight_sums *called);
    void *context;

    struct grouping by_callers;
    struct forest forest;
    struct interner callers;
    struct id_map callers_of_stack; /* 0: it has none */
    uint64_t walks;
};

/* Whether a caller can be in another row than the sample. */
bool has_totals(const struct key_list *keys, const struct selection *selection);
/* `caller` is known only of the sampled frame, so what a row of it called cannot be added. */
bool totals_are_unknown(const struct key_list *keys);
MUST_USE struct error *refuse_unknown_totals(const struct key_list *keys, const char *option);
/* `add` is called at the end of each recording. */
MUST_USE struct error *totals_plan(struct totals *totals, struct scan *scan);
void totals_free(struct totals *totals);

static inline void add_sample_to(struct weight_sums *sum, sum_t weight)
{
    double real = weight >> 63 ? (double)weight : (double)(int64_t)weight; /* the second is much faster */
    sum->weight += weight;
    sum->samples++;
    sum->squares += real * real;
}

static inline void add_sums_to(struct weight_sums *sum, const struct weight_sums *more)
{
    sum->weight += more->weight;
    sum->samples += more->samples;
    sum->squares += more->squares;
}
