#include "perfdata/events.h"

#include "base/limits.h"

struct stream {
    uint64_t id;
    struct event *event;
};

struct error *events_add(struct events *events, const struct attr *attr, struct words stream_ids,
                         struct diagnostics *diagnostics)
{
    if (events->list.count >= LIMIT_EVENTS || events->streams.count + stream_ids.count > LIMIT_EVENT_IDS)
        return failure(
            "it has more than %d events or %d event ids, which is past perfdb's limit. Record fewer events",
            LIMIT_EVENTS, LIMIT_EVENT_IDS);
    struct event *event = xcalloc(1, sizeof *event);
    *event = (struct event){.id = (uint32_t)events->list.count + 1,
                            .attr = *attr,
                            .sample_layout = sample_layout(attr),
                            .trailer_layout = trailer_layout(attr),
                            .first_stream = word_at(stream_ids, 0),
                            .stream_count = stream_ids.count,
                            .has_unknown_fields = attr_has_unknown_fields(attr)};
    vec_push(&events->list, event);
    for (size_t i = 0; i < stream_ids.count; i++) {
        uint64_t id = word_at(stream_ids, i);
        intern_item(&events->streams, struct stream, &id, NULL)->event = event;
    }
    diagnose(diagnostics, DIAGNOSTIC_LONGER_ATTRIBUTES, attr->size > ATTR_KNOWN_SIZE);
    return NULL;
}

struct event *events_by_stream(const struct events *events, uint64_t stream_id)
{
    uint32_t found = intern_find(&events->streams, struct stream, &stream_id);
    return found ? interned(&events->streams, struct stream, found)->event : NULL;
}

struct event *events_of_record(const struct events *events, const struct record *record)
{
    if (events->list.count <= 1)
        return events->list.count ? events->list.items[0] : NULL;
    /* All events keep their id at the same place. Records that perf made up have id 0. */
    struct event *first = events->list.items[0];
    bool is_sample = record->type == RECORD_SAMPLE;
    struct cursor word = record_word(record, is_sample ? first->sample_layout.id : first->trailer_layout.id);
    uint64_t id = cursor_u64(&word);
    struct event *event = events_by_stream(events, id);
    return event || (is_sample && id) ? event : first;
}

void event_rename(struct event *event, struct span name)
{
    free(event->name);
    event->name = name.length ? xstrndup(name.text, name.length) : NULL;
}

/* The header's names are given out only at the end. */
static bool is_named(const struct event *event, const struct features *features, const char *start)
{
    const struct event_description *described =
        event->id <= features->events.count ? &features->events.items[event->id - 1] : NULL;
    const char *name = described && described->name && described->attr.config == event->attr.config
                           ? described->name
                           : event->name;
    return name && starts_with(name, start);
}

void event_classify(struct event *event, const struct features *features)
{
    if (event->classified)
        return;
    event->kind = classify_event(&event->attr, features);
    event->is_off_cpu =
        event->kind.mechanism == MECHANISM_SOFTWARE && is_named(event, features, "offcpu-time");
    event->classified = true;
}

static void take_names_from_header(struct events *events, const struct features *features)
{
    for (size_t i = 0; i < features->events.count; i++) {
        const struct event_description *described = &features->events.items[i];
        struct event *event = events_by_stream(events, described->first_id);
        if (!event && i < events->list.count && events->list.items[i]->attr.config == described->attr.config)
            event = events->list.items[i];
        if (event && described->name)
            event_rename(event, span_of(described->name));
    }
}

void events_share_branch_counters(struct events *events, const struct features *features)
{
    size_t end = 0;
    vec_each (group, &features->groups) {
        size_t first = MAX(group->leader, end); /* true groups do not overlap */
        end = MAX(end, MIN((size_t)group->leader + group->size, events->list.count));
        uint64_t counters = 0;
        for (size_t i = first; i < end; i++)
            counters |= events->list.items[i]->attr.branch_sample_type & BRANCH_COUNTERS;
        for (size_t i = first; i < end; i++)
            events->list.items[i]->attr.branch_sample_type |= counters;
    }
}

void events_finish(struct events *events, const struct features *features)
{
    take_names_from_header(events, features);
    vec_each (item, &events->list) {
        struct event *event = *item;
        event_classify(event, features);
        if (!event->name)
            event->name = default_event_name(&event->attr, features);
        if (event->kind.mechanism == MECHANISM_SOFTWARE && starts_with(event->name, "offcpu-time"))
            event->kind.period_unit = "nanoseconds";
    }
}

void events_free(struct events *events)
{
    vec_each (event, &events->list) {
        free((*event)->name);
        free(*event);
    }
    vec_free(&events->list);
    interner_free(&events->streams);
}
