/*
 * Exact percentiles of the latencies of some groups, in bounded memory.
 *
 * The first scan has told each group's number of latencies and its largest. A second scan gathers them in
 * whichever form is smaller: a million latencies of at most 900 cycles take 901 counters, and 20 latencies of
 * up to 50,000 take a list of 20. Groups that do not fit the budget together take further scans.
 */
#pragma once

#include "query/engine/grouping.h"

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
