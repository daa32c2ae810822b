/*
 * Tells a change between two sides from noise. With one run a side, only the noise of sampling is known. With
 * more, each side's spread between runs is measured, and the means are compared by Welch's t-test.
 *
 * A busy machine slows all of a run alike, which can drown a change in one row. Dividing that pace out would
 * be wrong: it can only be told from the other rows, so a row that stayed would seem to grow whenever those
 * got faster. But they can single a row out. If one has grown against every other large row, it is the only
 * suspect, and so it need not share the allowed rate of false alarms with hundreds of others. It is still
 * tested on its own amounts alone.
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

/* Fills in one for each row. */
void judge_rows(const struct run_table *table, struct judgement *judgements);
/* The chance that Student's t is at least this far from 0. */
double two_sided_t(double t, double degrees);
