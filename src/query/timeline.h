/* Samples over time, in rows with no gaps. `time` is in milliseconds from a recording's first sample. */
#pragma once

#include "query/selection.h"

/* In nanoseconds. */
struct time_axis {
    uint64_t start, bucket, duration;
    size_t count; /* of buckets; 0 if no selected sample has a time */
};

/* Spans the selected samples, with the request's --bucket or else with about a hundred buckets. */
MUST_USE struct error *choose_time_axis(const struct selection *selection, struct time_axis *axis);
/* Rows of time, samples, latency_samples and mean_latency. */
MUST_USE struct error *write_timeline(const struct selection *selection, struct time_axis axis,
                                      struct row_sink *sink);
/* Rows of time and one column for each bucket of latency, named after its lower bound. */
MUST_USE struct error *write_heatmap(const struct selection *selection, struct time_axis axis,
                                     enum weight weight, struct row_sink *sink);

/* A whole number where that is exact. */
struct value milliseconds_value(uint64_t nanoseconds);
