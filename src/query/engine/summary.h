/* The few figures that head a dashboard or a page. */
#pragma once

#include "query/engine/timeline.h"

/* All zeros is empty. It must not move once it is planned. */
struct summary {
    const struct selection *selection;
    pthread_mutex_t lock;
    sum_t latency_sum;
    uint64_t samples, latency_samples, line_size;
    struct interner processes, threads;
    struct id_set used_contexts;
};

void summary_plan(struct summary *summary, const struct selection *selection, struct scan *scan);
/* After the scan: one row about the selected samples, and about what selected them. */
MUST_USE struct error *write_summary(const struct summary *summary, struct time_axis axis,
                                     struct row_sink *sink);
void summary_free(struct summary *summary);
