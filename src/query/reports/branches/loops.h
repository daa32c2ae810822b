/*
 * `branches --by loop`. A loop is the code from the target of a jump backwards within one function, up to the
 * last jump there. Its cycles and mispredictions are those of the taken branches in it, so inner loops count,
 * and the functions that it calls do not.
 */
#pragma once

#include "query/reports/annotate/functions.h"
#include "query/reports/branches/branch_sums.h"

/* All zeros is empty. It must not move once it is planned. */
struct loops {
    struct branch_sums sums;
    struct interner sources, found;
    bool has_addresses; /* the caller may set it, for --addresses */
    bool has_guessed;
    /* Of the recording at hand. */
    struct dataset *dataset;
    struct function_index functions;
    struct error *error;
};

void loops_plan(struct loops *loops, const struct selection *selection, struct scan *scan);
/* After the scan. */
MUST_USE struct error *loops_write(struct loops *loops, const struct question *question,
                                   struct row_sink *sink);
void loops_free(struct loops *loops);
