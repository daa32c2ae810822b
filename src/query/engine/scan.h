/*
 * A pass over selected samples, on all cores. This is the only way in which reports and exports read samples.
 *
 * Each consumer says which samples and which fields it wants. A scan reads each batch once, with the fields
 * of all its consumers, and hands each the rows that pass its filters. So several reports can share one scan:
 *
 *     AUTO_SCAN scan = {0};
 *     scan_add(&scan, (struct consumer){selection, NEEDS(latency), .add = sum_latencies, .context = &sums});
 *     TRY(scan_run(&scan));
 */
#pragma once

#include "query/select/selection.h"

/* A worker's own, for as long as one call lasts. */
struct workspace {
    size_t worker; /* below MAX_WORKERS */
    uint32_t rows[BATCH_ROWS];
    VEC(uint64_t) words;
};

/* Room for so many vectors, with no values in it. It lasts until the next call. */
NEVER_NULL uint64_t *workspace_vectors(struct workspace *workspace, size_t count);

struct consumer {
    const struct selection *selection;
    uint64_t fields;
    uint64_t required; /* fields in which a row must have a value */
    /* Each may be NULL. `begin` and `end` enclose one recording, on the caller's thread. */
    struct error *(*begin)(void *context, const struct selected_recording *recording);
    void (*add)(void *context, const struct batch *batch, struct workspace *workspace);
    struct error *(*end)(void *context, const struct selected_recording *recording);
    /* Instead of `add`: gets the batches one at a time, in order, on the caller's thread. */
    struct error *(*add_in_order)(void *context, const struct batch *batch);
    void *context;
};

/* All zeros is empty. */
struct scan {
    struct consumer *items;
    size_t count, capacity;
};

#define AUTO_SCAN AUTO_VEC struct scan

void scan_add(struct scan *scan, struct consumer consumer);
/* Serves all consumers, and leaves the scan empty. */
MUST_USE struct error *scan_run(struct scan *scan);
/* A scan for one consumer. */
MUST_USE struct error *scan_for(struct consumer consumer);
