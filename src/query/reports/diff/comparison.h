/* Sums the two sides of a selection by the same keys, run by run, and judges each row's change. */
#pragma once

#include "query/engine/totals.h"
#include "query/reports/diff/significance.h"

struct compared_row {
    struct totals_mark mark;
    struct weight_sums run;      /* of the recording at hand */
    struct weight_sums sides[2]; /* over all their runs */
    uint64_t number;             /* its place in the comparison's arrays, from 1 */
};

/* The caller sets the first two and `grouping.keys`, and the rest starts as zeros. It must not move once it
 * is planned. */
struct comparison {
    bool is_relative;  /* it compares shares of each run */
    bool is_inclusive; /* a row has what it calls too; planning clears it where that changes nothing */
    struct selection selection;
    struct grouping grouping; /* of struct compared_row */
    struct totals totals;
    size_t runs[2];
    struct weight_sums wholes[2];
    VEC(double) amounts; /* see struct run_table */
    VEC(struct judgement) judgements;
    sum_t run_whole;
};

/* The sides are the question's operands. */
MUST_USE struct error *comparison_plan(struct comparison *comparison, const struct question *question,
                                       struct scan *scan);
/* After the scan; the functions below need it. */
void comparison_judge(struct comparison *comparison);
/* Of a side's runs: the mean weight or, with --relative, the mean share. */
double compared_mean(const struct comparison *comparison, const struct compared_row *row, unsigned side);
/* The standard deviation of those; 0 for one run. */
double compared_spread(const struct comparison *comparison, const struct compared_row *row, unsigned side);

static inline struct judgement judgement_of(const struct comparison *comparison,
                                            const struct compared_row *row)
{
    return comparison->judgements.items[row->number - 1];
}

void comparison_free(struct comparison *comparison);
