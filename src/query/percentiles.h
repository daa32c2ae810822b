/* Exact percentiles of the latencies of some groups, in bounded memory. */
#pragma once

#include "query/grouping.h"

/* The caller sets the first two, from the group's state. */
struct percentiles {
    uint64_t count, max;
    uint64_t p50, p90, p99;
};

/*
 * Fills in one for each of `groups`. It scans the samples again, so that only the groups that are printed
 * cost memory: each takes a word for each of its latencies or for each value up to its highest, whichever is
 * less.
 */
MUST_USE struct error *find_percentiles(struct grouping *grouping, const struct ranking *groups,
                                        struct percentiles *results);
