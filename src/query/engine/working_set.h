/*
 * Estimates how many bytes some accesses use, from a sample of their addresses.
 *
 * A sample shows only a few of the cache lines. But how often lines are seen once and twice tells how many
 * were never seen (Chao's estimator): if 1,000 addresses have 10 pairs in one line, there are about 50,000
 * lines. Where too few lines repeat, pages or larger pieces stand in, as if each had all the lines that any
 * has.
 *
 * A sweep waits most at the first lines of each page, since prefetchers stop at a page's end. Those repeat
 * far oftener than the rest, which is measured and allowed for. The bounds hold the true size nine times in
 * ten, if the accesses are spread evenly over the pages. Otherwise it is larger.
 */
#pragma once

#include "query/engine/grouping.h"

/* More tell little more. */
enum { WORKING_SET_SAMPLES = 4096 };

struct addresses {
    uint64_t *items;
    size_t count, capacity;
};

struct working_set {
    uint64_t bytes, low, high; /* all 0 without addresses */
    uint64_t pages;            /* of 4 KiB */
    double rare;               /* the part of the addresses whose line is seen at most twice */
};

/* It sorts the addresses. */
struct working_set estimate_working_set(struct addresses *addresses, uint64_t line_size);
/* The same for some groups, which have `counts` samples each. It reads the samples again. */
MUST_USE struct error *find_working_sets(struct grouping *grouping, const struct ranking *groups,
                                         const uint64_t *counts, struct working_set *sets);
/* Whether the sample at a scan's position is one of about WORKING_SET_SAMPLES that stand for `count`. */
bool is_picked(uint64_t position, uint64_t count);
