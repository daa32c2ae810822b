/* Notes that keep a reader from misreading a report's figures. */
#pragma once

#include "query/select/selection.h"

/* Which recordings and events count, and which were left out. */
void selection_describe(const struct selection *selection);
/* What the selection's weight counts. */
void describe_weight(const struct selection *selection);
/* What the hardware was told not to sample. */
void describe_filtering(const struct selection *selection);
/* That, and how else the sampling colours latencies and costs. */
void describe_memory_bias(const struct selection *selection);
/* For --own: how many samples have no frame of the user's. It reads the samples. */
MUST_USE struct error *note_unowned(const struct selection *selection);
/* For the stretches of code between two branches. */
void note_dropped_ranges(const struct monitor *monitor, uint64_t count);
/* That no sample has a value for a key, and what can help. */
MUST_USE struct error *note_missing_key(const struct selection *selection, const struct column_info *key);

/* Adds the names of the chosen events, or of those that were left out. */
void list_events(const struct selection *selection, bool chosen, struct text *list);
/* Of any chosen event. A page fault or a tracepoint does not come from hardware. */
bool has_latencies(const struct selection *selection);
bool comes_from_hardware(const struct selection *selection);
