/* A recording's events: which one a record belongs to, and each one's totals. */
#pragma once

#include "base/intern.h"
#include "decode/event_kind.h"
#include "decode/sample.h"
#include "perfdata/diagnostics.h"

struct event {
    uint32_t id;
    struct attr attr;
    struct record_layout sample_layout, trailer_layout;
    uint64_t first_stream; /* the first id that its records carry; 0: none */
    uint64_t stream_count; /* one for each CPU and thread that it was opened on */
    char *name;            /* NULL until known */
    struct event_kind kind;
    bool classified, has_unknown_fields;
    bool is_off_cpu;  /* of `perf record --off-cpu`, so each sample is a wait; told with `kind` */
    bool is_cpu_wide; /* opened on CPUs, and not on threads */
    uint64_t samples, period_sum, mem_samples, address_samples, latency_samples, ibs_samples, branches;
    uint64_t time_samples, inferred_samples, inferred_addresses;
    uint64_t waits, lost_records, lost_samples;
};

/* All zeros has no events. */
struct events {
    VEC(struct event *) list;
    struct interner streams;
};

MUST_USE struct error *events_add(struct events *events, const struct attr *attr, struct words stream_ids,
                                  struct diagnostics *diagnostics);
struct event *events_by_stream(const struct events *events, uint64_t stream_id);
/* The event whose layout a kernel record has. NULL for a sample of no known event. */
struct event *events_of_record(const struct events *events, const struct record *record);
void event_rename(struct event *event, struct span name);
/* Fills in `kind`. In pipe mode the header arrives after the events, so this waits for the first sample. */
void event_classify(struct event *event, const struct features *features);
/* Branch counters belong to a group: if one member asks for them, the samples of all have them. */
void events_share_branch_counters(struct events *events, const struct features *features);
/* Gives every event its name and its kind, once the whole recording is read. */
void events_finish(struct events *events, const struct features *features);
void events_free(struct events *events);

static inline bool event_has_lbr_stack(const struct event *event)
{
    return event->attr.sample_type & SAMPLE_BRANCH_STACK &&
           event->attr.branch_sample_type & BRANCH_CALL_STACK;
}

static inline bool event_has_dwarf_stack(const struct event *event)
{
    return event->attr.sample_type & SAMPLE_REGS_USER && event->attr.sample_type & SAMPLE_STACK_USER;
}
