/* Notes that keep a reader from misreading a report's figures. */
#pragma once

#include "query/selection.h"

/* Which recordings and events count, and which were left out. */
void selection_describe(const struct selection *selection);
/* What the selection's weight counts. */
void describe_weight(const struct selection *selection);
/* What the hardware was told not to sample. */
void describe_filtering(const struct selection *selection);
/* That, and how else the sampling colours latencies and costs. */
void describe_memory_bias(const struct selection *selection);
/* For the stretches of code between two branches. */
void note_dropped_ranges(const struct monitor *monitor, uint64_t count);
