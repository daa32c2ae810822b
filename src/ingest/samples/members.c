#include "ingest/samples/members.h"

struct total {
    struct {
        uint64_t stream;
        uint32_t event;
        int32_t tid;
    } key;
    uint64_t value;
};

/* Without ids, a group's members are the events that follow its leader. */
static struct event *event_of_counter(const struct events *events, const struct event *sampler,
                                      struct counter counter, size_t index)
{
    struct event *event = events_by_stream(events, counter.id);
    size_t position = sampler->id - 1 + index;
    if (event || (counter.id && events->streams.count) || position >= events->list.count)
        return event;
    return events->list.items[position];
}

static uint64_t take_delta(struct interner *totals, const struct total *now, struct diagnostics *diagnostics)
{
    struct total *before = intern_item(totals, struct total, &now->key, NULL);
    bool restarted = now->value < before->value;
    uint64_t delta = now->value - (restarted ? 0 : before->value);
    diagnose(diagnostics, DIAGNOSTIC_COUNTER_RESET, restarted);
    before->value = now->value;
    return delta;
}

void list_members(struct member_list *members, struct interner *totals, const struct events *events,
                  struct event *sampler, const struct sample *sample, struct diagnostics *diagnostics)
{
    const struct attr *attr = &sampler->attr;
    members->count = 0;
    if (!(sample->fields & SAMPLE_READ)) {
        bool own = sample->fields & SAMPLE_PERIOD;
        vec_push(members,
                 (struct member){sampler, own ? sample->period : attr->period, own || !attr->frequency});
        return;
    }
    for (size_t i = 0; i < sample_counter_count(attr, sample); i++) {
        struct counter counter = sample_counter(attr, sample, i);
        struct event *event = event_of_counter(events, sampler, counter, i);
        if (!event) {
            diagnose(diagnostics, DIAGNOSTIC_UNKNOWN_EVENT, 1);
            continue;
        }
        /* An event that threads inherit counts each of them apart under one id; one on a CPU has one total.
         */
        struct total now = {{counter.id ? counter.id : sample->id, event->id,
                             attr->inherit && !sampler->is_cpu_wide ? sample->tid : 0},
                            counter.value};
        uint64_t delta = take_delta(totals, &now, diagnostics);
        if (delta)
            vec_push(members, (struct member){event, delta, true});
    }
}
