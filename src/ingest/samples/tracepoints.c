#include "ingest/samples/tracepoints.h"

struct tracepoint {
    struct trace_layout layout;
    size_t formats_seen; /* a pipe may bring its format after its first sample */
    bool is_described, is_switch;
};

static const struct tracepoint *tracepoint_of(struct tracepoints *tracepoints, const struct event *event)
{
    vec_extend(&tracepoints->of_event, (size_t)event->id + 1);
    struct tracepoint *known = &tracepoints->of_event.items[event->id];
    const struct trace_formats *formats = &tracepoints->features->trace_formats;
    while (!known->is_described && known->formats_seen < formats->count) {
        const struct trace_format *format = &formats->items[known->formats_seen++];
        known->is_described =
            format->id == event->attr.config && trace_layout_parse(&known->layout, format->text);
        known->is_switch =
            same_text(format->system, "sched") && same_text(known->layout.name, "sched_switch");
    }
    return known;
}

void tracepoints_add(struct tracepoints *tracepoints, const struct event *event, uint32_t sample_id,
                     struct cursor payload)
{
    const struct tracepoint *tracepoint = tracepoint_of(tracepoints, event);
    tracepoints->json.count = 0;
    bool is_whole =
        tracepoint->is_described && add_trace_fields(&tracepoints->json, &tracepoint->layout, payload);
    diagnose(tracepoints->diagnostics, DIAGNOSTIC_TRACE_FIELDS_UNKNOWN, !is_whole);
    if (tracepoint->is_described)
        store_row(tracepoints->writer, TABLE_PAYLOADS, sample_id,
                  &(struct payload_row){text_string(&tracepoints->json)});
}

bool fires_at_switch(struct tracepoints *tracepoints, const struct event *event)
{
    if (event->attr.type == TYPE_SOFTWARE)
        return event->attr.config == SOFTWARE_CONTEXT_SWITCHES;
    return event->attr.type == TYPE_TRACEPOINT && tracepoint_of(tracepoints, event)->is_switch;
}

bool read_traced_switch(struct tracepoints *tracepoints, const struct event *event, struct cursor payload,
                        struct traced_switch *change)
{
    enum { ANY_SLEEP = 0xff, DEAD_OR_ZOMBIE = 0x30 };
    const struct trace_layout *layout =
        event->attr.type == TYPE_TRACEPOINT ? &tracepoint_of(tracepoints, event)->layout : NULL;
    uint64_t leaving;
    uint64_t coming;
    uint64_t state;
    if (!layout || !trace_number(layout, "prev_pid", payload, &leaving) ||
        !trace_number(layout, "next_pid", payload, &coming) ||
        !trace_number(layout, "prev_state", payload, &state))
        return false;
    *change = (struct traced_switch){(int32_t)leaving, (int32_t)coming, !(state & ANY_SLEEP),
                                     state & DEAD_OR_ZOMBIE};
    return true;
}

void tracepoints_free(struct tracepoints *tracepoints)
{
    vec_each (tracepoint, &tracepoints->of_event)
        trace_layout_free(&tracepoint->layout);
    vec_free(&tracepoints->of_event);
    vec_free(&tracepoints->json);
}
