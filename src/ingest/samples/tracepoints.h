/* Stores the fields of tracepoint samples, by the formats that the recording brings. */
#pragma once

#include "decode/trace_fields.h"
#include "ingest/samples/waits.h"
#include "perfdata/events.h"
#include "store/writer.h"

/* The caller sets the first three, and the rest starts as zeros. */
struct tracepoints {
    const struct features *features;
    struct writer *writer;
    struct diagnostics *diagnostics;
    VEC(struct tracepoint) of_event;
    struct text json;
};

void tracepoints_add(struct tracepoints *tracepoints, const struct event *event, uint32_t sample_id,
                     struct cursor payload);
/* Whether the event is `context-switches` or `sched:sched_switch`. */
bool fires_at_switch(struct tracepoints *tracepoints, const struct event *event);
/* Reads a sample of `sched:sched_switch`. */
bool read_traced_switch(struct tracepoints *tracepoints, const struct event *event, struct cursor payload,
                        struct traced_switch *change);
void tracepoints_free(struct tracepoints *tracepoints);
