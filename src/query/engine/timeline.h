/* Samples over time, in rows with no gaps. `time` is in milliseconds from a recording's first sample. */
#pragma once

#include "query/engine/tally.h"

/* In nanoseconds. */
struct time_axis {
    uint64_t start, bucket, duration;
    size_t count; /* of buckets; 0 if no selected sample has a time */
};

/* Spans the selected samples, with the question's --bucket or else with about a hundred buckets. */
MUST_USE struct error *choose_time_axis(const struct selection *selection, struct time_axis *axis);

/* All zeros is empty. It must not move once it is planned. */
struct timeline {
    const struct selection *selection;
    struct time_axis axis;
    enum weight weight; /* of the heatmap's cells */
    uint64_t origin;
    struct tally cells; /* by bucket of time << 32 | bucket of latency */
};

void timeline_plan(struct timeline *timeline, const struct selection *selection, struct time_axis axis,
                   enum weight weight, struct scan *scan);
/* After the scan: rows of time, samples, latency_samples and mean_latency. */
MUST_USE struct error *write_timeline(const struct timeline *timeline, struct row_sink *sink);
/* Or rows of time and one column for each bucket of latency, named after its lower bound. */
MUST_USE struct error *write_heatmap(const struct timeline *timeline, struct row_sink *sink);
void timeline_free(struct timeline *timeline);

/* A whole number where that is exact. */
struct value milliseconds_value(uint64_t nanoseconds);
