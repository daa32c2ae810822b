/* Turns sample records into rows. */
#pragma once

#include "ingest/heap/heaps.h"
#include "ingest/samples/branches.h"
#include "ingest/samples/deferred.h"
#include "ingest/samples/inference.h"
#include "ingest/samples/sample_queue.h"
#include "ingest/samples/tracepoints.h"
#include "ingest/samples/waits.h"
#include "perfdata/header.h"
#include "perfdata/time_order.h"

struct samples {
    struct header *header;
    struct tasks *tasks;
    struct writer *writer;
    struct diagnostics *diagnostics;
    struct stacks stacks;
    struct branches branches;
    struct accesses accesses;
    struct inference inference;
    struct deferred deferred;
    struct heaps heaps;
    struct tracepoints tracepoints;
    struct waits waits;
    struct interner contexts, counter_totals;
    struct sample_queue queue;
    uint32_t count;
    bool has_times;
    uint64_t first_time, last_time;
};

void samples_add(struct samples *samples, const struct timed_record *record);
/* Stores the samples added so far. It must come before any change to the threads or their mappings. */
void samples_flush(struct samples *samples);
/* Completes the samples that wait for this record. Fails if it is malformed. */
bool samples_add_deferred_chain(struct samples *samples, const struct timed_record *record);
/* Stores the samples that still wait, and the sums. */
void samples_finish(struct samples *samples);
void samples_free(struct samples *samples);
