#include "ingest/samples/waits.h"

struct wait {
    uint64_t ran_since, start, end; /* 0: not yet */
    uint64_t losses;
    bool preempted;
    struct event *event; /* of its sample; NULL: it has none yet */
    uint32_t sample_id;
    unsigned worth; /* of that sample */
};

struct waiting_thread {
    int32_t tid;
    bool has_exited;
    struct wait next;
    struct wait unclaimed; /* the latest, if its sample may still come; a deferred call chain holds that up */
};

static struct waiting_thread *thread_of(struct waits *waits, int32_t tid)
{
    return intern_item(&waits->threads, struct waiting_thread, &tid, NULL);
}

static void store_wait(struct waits *waits, struct event *event, uint32_t sample_id, struct wait_row row)
{
    if (!row.off_cpu || row.off_cpu > INT64_MAX)
        return;
    event->waits++;
    store_row(waits->writer, TABLE_WAITS, sample_id, &row);
}

void waits_add_timed(struct waits *waits, struct event *event, uint32_t sample_id, uint64_t nanoseconds)
{
    store_wait(waits, event, sample_id, (struct wait_row){nanoseconds, UNKNOWN});
}

/* With `perf record -C`, a thread that left may be at work on a CPU that is not recorded. */
static bool sees_all_cpus(const struct waits *waits, const struct event *event)
{
    return !event->is_cpu_wide || !event->stream_count ||
           event->stream_count >= waits->header->features.online_cpu_count;
}

static void store_between_switches(struct waits *waits, struct event *event, uint32_t sample_id,
                                   const struct wait *wait)
{
    if (sees_all_cpus(waits, event))
        store_wait(waits, event, sample_id, (struct wait_row){wait->end - wait->start, wait->preempted});
    else
        diagnose(waits->diagnostics, DIAGNOSTIC_WAITS_OF_SOME_CPUS, 1);
}

static void switch_in(struct waits *waits, struct waiting_thread *thread, uint64_t time)
{
    struct wait wait = thread->next;
    thread->next = (struct wait){.ran_since = time};
    thread->has_exited = false;
    wait.end = time;
    if (!wait.start)
        return;
    if (wait.losses != waits->losses || wait.end < wait.start) {
        waits->unfinished++;
    } else if (wait.event) {
        store_between_switches(waits, wait.event, wait.sample_id, &wait);
    } else {
        thread->unclaimed = wait;
        waits->unsampled++;
    }
}

/* A thread that is seen to leave twice came back unseen. */
static void drop_if_waiting(struct waits *waits, struct waiting_thread *thread)
{
    if (!thread->next.start)
        return;
    waits->unfinished += !thread->has_exited;
    thread->next = (struct wait){0};
}

static void switch_out(struct waits *waits, struct waiting_thread *thread, uint64_t time, bool preempted)
{
    drop_if_waiting(waits, thread);
    thread->next.start = time;
    thread->next.preempted = preempted;
    thread->next.losses = waits->losses;
}

bool waits_add_switch(struct waits *waits, const struct timed_record *record)
{
    struct record_layout trailer = record->event ? record->event->trailer_layout : (struct record_layout){0};
    struct switch_record change;
    if (!decode_switch(&record->record, trailer, &change))
        return false;
    store_row(waits->writer, TABLE_SWITCHES, (uint32_t)++waits->switch_count,
              &(struct switch_row){.time = known_if(trailer.time, record->time),
                                   .cpu = known_if(change.has_cpu, change.cpu),
                                   .pid = known_if(change.has_tid, (uint64_t)change.pid),
                                   .tid = known_if(change.has_tid, (uint64_t)change.tid),
                                   .other_pid = known_if(change.has_other, (uint64_t)change.other_pid),
                                   .other_tid = known_if(change.has_other, (uint64_t)change.other_tid),
                                   .is_out = change.is_out,
                                   .preempted = change.preempted});
    if (!change.has_tid || change.tid <= 0 || !trailer.time) /* an idle CPU waits for nothing */
        return true;
    if (change.is_out)
        switch_out(waits, thread_of(waits, change.tid), record->time, change.preempted);
    else
        switch_in(waits, thread_of(waits, change.tid), record->time);
    return true;
}

/* A stack tells most of a wait, and then a tracepoint's fields. */
static unsigned worth_of(const struct event *event, const struct sample *sample)
{
    bool has_stack = sample->chain.count || cursor_left(&sample->stack);
    return 2U * has_stack + (event->attr.type == TYPE_TRACEPOINT);
}

/* Where two events sample one switch, the wait goes to one of them, so that it counts once. */
void waits_add_sample(struct waits *waits, struct event *event, uint32_t sample_id,
                      const struct sample *sample)
{
    if (sample->tid <= 0 || !(sample->fields & SAMPLE_TIME))
        return;
    waits->has_samples = true;
    struct waiting_thread *thread = thread_of(waits, sample->tid);
    struct wait *past = &thread->unclaimed;
    if (past->end && sample->time >= past->ran_since && sample->time <= past->start) {
        store_between_switches(waits, event, sample_id, past);
        waits->unsampled--;
        *past = (struct wait){0};
        return;
    }
    if (sample->time > thread->next.start)
        drop_if_waiting(waits, thread);
    unsigned worth = worth_of(event, sample);
    if (sample->time < thread->next.ran_since ||
        (thread->next.event && thread->next.event != event && thread->next.worth > worth))
        return;
    thread->next.event = event;
    thread->next.sample_id = sample_id;
    thread->next.worth = worth;
}

bool waits_come_from(const struct waits *waits, const struct event *event)
{
    vec_each (other, &waits->header->events.list)
        if ((*other)->attr.records_switches)
            return false;
    return !waits->switch_count && event->is_cpu_wide && !event->attr.frequency && event->attr.period == 1;
}

void waits_add_traced(struct waits *waits, struct event *event, uint32_t sample_id, uint64_t time,
                      struct traced_switch change)
{
    waits->has_samples = true;
    if (change.leaving > 0) {
        struct waiting_thread *thread = thread_of(waits, change.leaving);
        switch_out(waits, thread, time, change.is_preempted);
        thread->next.event = event;
        thread->next.sample_id = sample_id;
        if (change.has_exited) /* the next thread to have its id did not wait since */
            thread->next = (struct wait){0};
    }
    if (change.coming > 0)
        switch_in(waits, thread_of(waits, change.coming), time);
}

void waits_end_thread(struct waits *waits, int32_t tid)
{
    if (waits->switch_count)
        thread_of(waits, tid)->has_exited = true;
}

void waits_finish(struct waits *waits)
{
    for (uint32_t id = 1; id <= waits->threads.count; id++)
        drop_if_waiting(waits, interned(&waits->threads, struct waiting_thread, id));
    vec_each (event, &waits->header->events.list)
        diagnose(waits->diagnostics, DIAGNOSTIC_WAITS_FORBIDDEN,
                 (*event)->attr.type == TYPE_SOFTWARE && (*event)->attr.config == SOFTWARE_CONTEXT_SWITCHES &&
                     (*event)->attr.excludes_kernel && !(*event)->samples);
    diagnose(waits->diagnostics, DIAGNOSTIC_WAITS_UNSAMPLED, waits->has_samples ? waits->unsampled : 0);
    diagnose(waits->diagnostics, DIAGNOSTIC_WAITS_UNFINISHED, waits->has_samples ? waits->unfinished : 0);
}

void waits_free(struct waits *waits)
{
    interner_free(&waits->threads);
}
