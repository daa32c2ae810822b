/*
 * Stores context switches, and times the waits between them. A wait lasts from a thread's switch out to its
 * next switch in. It belongs to the sample that the kernel took as the thread left, whose stack tells where
 * it waited. Where the recording has no records of switches, as that of `perf sched record`, the samples of
 * sched:sched_switch tell them.
 */
#pragma once

#include "base/intern.h"
#include "perfdata/header.h"
#include "perfdata/time_order.h"
#include "store/writer.h"

enum { SOFTWARE_CONTEXT_SWITCHES = 3 };

/* The caller sets the first three, and the rest starts as zeros. */
struct waits {
    const struct header *header;
    struct writer *writer;
    struct diagnostics *diagnostics;
    struct interner threads;
    uint64_t switch_count;
    uint64_t losses; /* of records so far; a wait across one may be several */
    uint64_t unsampled, unfinished;
    bool has_samples;
};

/* Fails if the record is malformed. */
bool waits_add_switch(struct waits *waits, const struct timed_record *record);
/* For a stored sample of an event that fires as a thread leaves its CPU. */
void waits_add_sample(struct waits *waits, struct event *event, uint32_t sample_id,
                      const struct sample *sample);
struct traced_switch {
    int32_t leaving, coming;
    bool is_preempted, has_exited;
};

/* Whether the event's samples are all the switches that there are, and nothing else tells them. */
bool waits_come_from(const struct waits *waits, const struct event *event);
void waits_add_traced(struct waits *waits, struct event *event, uint32_t sample_id, uint64_t time,
                      struct traced_switch change);
/* For a sample that tells how long its wait was. */
void waits_add_timed(struct waits *waits, struct event *event, uint32_t sample_id, uint64_t nanoseconds);
/* A thread's last switch is no wait. */
void waits_end_thread(struct waits *waits, int32_t tid);
/* Counts what was left out. */
void waits_finish(struct waits *waits);
void waits_free(struct waits *waits);
