/*
 * Tells a change between two sides from noise. With one run a side, only the noise of sampling is known. With
 * more, the spread between runs is measured, and the means are compared by Student's t-test.
 */
#pragma once

#include "base/memory.h"

enum { OLD, NEW };

/* The amounts of some rows in each run. A row's amounts lie side by side, with the old runs first. */
struct run_table {
    size_t runs[2], rows;
    const double *amounts;
    const double *sampling_variances; /* by row: of the difference between the means */
    double whole; /* of all samples of a run, on average; a row may be a total, so rows may overlap */
};

struct judgement {
    double p_value;
    bool significant;
};

static inline bool knows_spread(const size_t runs[2])
{
    return runs[OLD] + runs[NEW] > 2;
}

/* Fills in one for each row. `are_shares`: a run's speed has no part in its amounts. */
void judge_rows(const struct run_table *table, bool are_shares, struct judgement *judgements);
/* The chance that Student's t is at least this far from 0. */
double two_sided_t(double t, double degrees);
