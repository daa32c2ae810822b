#include "query/event_choice.h"

#include "base/parse.h"
#include "query/filters.h"

struct event_list {
    struct selected_event **items;
    size_t count, capacity;
};

/* "cycles" of "cpu_core/cycles:ppp/" or "cycles:u"; "ibs_op" of "ibs_op/cnt_ctl=1/". */
static struct span plain_name(const char *name)
{
    const char *slash = strchr(name, '/');
    if (slash && starts_with(name, "cpu") && slash[1 + strcspn(slash + 1, "/,:=")] != '=')
        return (struct span){slash + 1, strcspn(slash + 1, "/,:")};
    if (slash)
        return (struct span){name, starts_with(name, "cpu") ? strlen(name) : (size_t)(slash - name)};
    const char *colon = strrchr(name, ':');
    bool has_modifiers = colon && !colon[1 + strspn(colon + 1, "ukhIGHpPSDWebR")];
    return (struct span){name, has_modifiers ? (size_t)(colon - name) : strlen(name)};
}

static bool same_span(struct span a, struct span b)
{
    return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

bool same_unit(const struct selected_event *a, const struct selected_event *b)
{
    /* "events" stands for any unit that has no name. */
    return strcmp(a->unit, b->unit) == 0 &&
           (strcmp(a->unit, "events") != 0 || same_span(plain_name(a->name), plain_name(b->name)));
}

/* A memory report never puts loads and stores in one row, so it can take both. */
static bool go_together(const struct selection *selection, const struct selected_event *a,
                        const struct selected_event *b)
{
    if (selection->subject == SUBJECT_ALL_EVENTS || same_unit(a, b))
        return true;
    return selection->subject == SUBJECT_MEMORY && has_word("loads stores", a->unit) &&
           has_word("loads stores", b->unit);
}

static bool choose_named(const struct event_list *events, struct span name)
{
    bool found = false;
    for (int loosely = 0; loosely < 2 && !found; loosely++) {
        vec_each (event, events) {
            if (same_span(loosely ? plain_name((*event)->name) : span_of((*event)->name), span_trim(name)))
                found = (*event)->chosen = true;
        }
    }
    return found;
}

/* Commas part names, except between the slashes of "cpu/mem-loads,ldlat=30/P". */
static struct error *choose_by_names(const struct event_list *events, const char *names)
{
    for (const char *start = names;; start++) {
        const char *end = start;
        for (bool inside = false; *end && (inside || *end != ','); end++)
            inside ^= *end == '/';
        if (!choose_named(events, (struct span){start, (size_t)(end - start)}))
            return failure("there is no event '%.*s'. `perfdb info` lists the events", (int)(end - start),
                           start);
        if (!*end)
            return NULL;
        start = end;
    }
}

/* In the order in which they decide between units. Latencies count only where they are reported. */
struct merit {
    bool passes_filters;
    int64_t recordings, latencies, samples;
};

static struct merit merit_of(const struct selection *selection, const struct selected_event *lead)
{
    struct merit merit = {0};
    vec_each (recording, &selection->recordings) {
        int64_t before = merit.samples;
        vec_each (event, &recording->events) {
            if (event->auxiliary || !go_together(selection, lead, event))
                continue;
            merit.passes_filters |= event->relevant && !event->filtered_out;
            /* Of the two halves of `perf mem record`, the loads are what a program waits for. */
            merit.samples += strcmp(event->unit, "stores") == 0 ? MIN(event->relevant, 1) : event->relevant;
            merit.latencies += selection->subject == SUBJECT_MEMORY ? event->latency_samples : 0;
        }
        merit.recordings += merit.samples > before;
    }
    return merit;
}

static bool is_better(struct merit a, struct merit b)
{
    if (a.passes_filters != b.passes_filters)
        return a.passes_filters;
    if (a.recordings != b.recordings)
        return a.recordings > b.recordings;
    return a.latencies != b.latencies ? a.latencies > b.latencies : a.samples > b.samples;
}

/* A whole unit is chosen, so that a hybrid CPU's two halves stay together. */
static void choose_by_merit(const struct selection *selection, const struct event_list *events)
{
    const struct selected_event *best = NULL;
    struct merit best_merit = {0};
    vec_each (event, events) {
        if (!(*event)->relevant || (best && go_together(selection, best, *event)))
            continue;
        struct merit merit = merit_of(selection, *event);
        if (!best || is_better(merit, best_merit)) {
            best = *event;
            best_merit = merit;
        }
    }
    bool with_auxiliary = !best_merit.samples || selection->subject == SUBJECT_ALL_EVENTS;
    vec_each (event, events)
        (*event)->chosen = best && (*event)->relevant && go_together(selection, best, *event) &&
                           (with_auxiliary || !(*event)->auxiliary);
}

static struct error *does_not_apply(const struct selection *selection)
{
    static const char memory[] = "Record with `perf mem record -- COMMAND` on Intel, or "
                                 "`perf record -e ibs_op// -a -d -W --raw-samples -- COMMAND` on AMD";
    static const struct {
        const char *missing, *advice;
    } reasons[] = {
        [SUBJECT_CODE] = {"samples", "Record with `perf record -g -- COMMAND`"},
        [SUBJECT_MEMORY] = {"memory samples", memory},
        [SUBJECT_IBS_OP] = {"IBS op registers",
                            "Record on AMD with `perf record -e ibs_op// -a --raw-samples -- COMMAND`"},
        [SUBJECT_IBS_FETCH] = {"IBS fetch registers",
                               "Record on AMD with `perf record -e ibs_fetch// -a --raw-samples -- COMMAND`"},
        [SUBJECT_BRANCHES] = {"branch stacks", "Record with `perf record -b -- COMMAND`"},
        [SUBJECT_ALL_EVENTS] = {"samples", "Record with `perf record -g -- COMMAND`"},
    };
    const struct filters *filters = &selection->request->filters;
    bool for_code = selection->subject == SUBJECT_CODE;
    bool wants_latency = for_code && selection->weight >= WEIGHT_LATENCY;
    enum subject lacking = wants_latency || (for_code && asks_about_memory(selection->request))
                               ? SUBJECT_MEMORY
                               : selection->subject;
    bool one = selection->recordings.count == 1;
    return failure("this does not apply: %s%s has no %s%s%s.\n%s", one ? "recording " : "the database",
                   one ? selection->recordings.items[0].name : "",
                   wants_latency ? "latencies" : reasons[lacking].missing, filters->event ? " for " : "",
                   filters->event ? filters->event : "", reasons[lacking].advice);
}

static struct error *check_choice(struct selection *selection, const struct event_list *events)
{
    const struct selected_event *first = NULL;
    bool adds_periods = selection->subject == SUBJECT_MEMORY || selection->subject == SUBJECT_IBS_OP ||
                        (selection->subject == SUBJECT_CODE &&
                         (selection->weight == WEIGHT_PERIOD || selection->weight == WEIGHT_COST));
    vec_each (item, events) {
        const struct selected_event *event = *item;
        if (!event->chosen || !event->relevant)
            continue;
        if (first && adds_periods && !go_together(selection, first, event))
            return usage_error("%s counts %s and %s counts %s, which cannot be added. Pick one --event",
                               first->name, first->unit, event->name, event->unit);
        first = first && first->latency_samples >= event->latency_samples ? first : event;
    }
    selection->unit = first ? first->unit : "events";
    return first || selection->subject == SUBJECT_ALL_EVENTS ? NULL : does_not_apply(selection);
}

static bool has_several_units(const struct selection *selection, const struct event_list *events)
{
    const struct selected_event *first = NULL;
    vec_each (event, events) {
        if (!(*event)->relevant || (*event)->auxiliary)
            continue;
        if (first && !go_together(selection, first, *event))
            return true;
        first = first ? first : *event;
    }
    return false;
}

struct error *choose_events(struct selection *selection)
{
    AUTO_VEC struct event_list events = {0};
    vec_each (recording, &selection->recordings)
        vec_each (event, &recording->events)
            vec_push(&events, event);
    if (selection->request->filters.event) {
        TRY(choose_by_names(&events, selection->request->filters.event));
        return check_choice(selection, &events);
    }
    if (has_several_units(selection, &events))
        vec_each (recording, &selection->recordings)
            TRY(mark_filtered_out(selection, recording));
    choose_by_merit(selection, &events);
    return check_choice(selection, &events);
}
