/*
 * Tells a change between two sides from noise. With one run a side, only the noise of sampling is known. With
 * more, each side's spread between runs is measured, and the means are compared by Welch's t-test.
 *
 * A row is judged by its own amounts alone. Dividing out the pace of each run would see through a busy
 * machine, but the pace can only be told from the other rows, and a row that stayed would then seem to grow
 * whenever those got faster.
 */
#pragma once

#include "base/memory.h"

enum { OLD, NEW };

/* The amounts of some rows in each run. A row's amounts lie side by side, with the old runs first. */
struct run_table {
    size_t runs[2], rows;
    const double *amounts;
    const double *sampling_variances; /* by row: of the difference between the means */
};

struct judgement {
    double p_value;
    bool significant;
};

static inline bool knows_spread(const size_t runs[2])
{
    return runs[OLD] + runs[NEW] > 2;
}

/* Fills in one for each row. */
void judge_rows(const struct run_table *table, struct judgement *judgements);
/* The chance that Student's t is at least this far from 0. */
double two_sided_t(double t, double degrees);
