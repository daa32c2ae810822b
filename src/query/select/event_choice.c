#include "query/select/event_choice.h"

#include "base/parse.h"
#include "query/engine/scan.h"

struct event_list {
    struct selected_event **items;
    size_t count, capacity;
};

struct span plain_event_name(const char *name)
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

/* Returns how many units there are. A memory report never puts loads and stores in one row, so it can take
 * both. */
static size_t number_units(const struct selection *selection, const struct event_list *events)
{
    CLEANUP(string_pool_free) struct string_pool units = {0};
    vec_each (event, events) {
        const char *unit = (*event)->row->period_unit;
        /* "events" stands for any unit that has no name. */
        struct span name = strcmp(unit, "events") == 0 ? plain_event_name((*event)->row->name) : span_of("");
        if (selection->subject == SUBJECT_MEMORY && strcmp(unit, "stores") == 0)
            unit = "loads";
        if (selection->weighs_waits) /* perf's own sums and the switches time the same waits */
            name = span_of(strcmp(unit, "nanoseconds") == 0 ? "summed" : "");
        unit = selection->weighs_waits ? "waits" : unit;
        AUTO_FREE char *key = xformat("%s %.*s", unit, (int)name.length, name.text);
        (*event)->unit = string_pool_id(&units, selection->subject == SUBJECT_ALL_EVENTS ? "" : key);
    }
    return units.table.count;
}

static bool choose_named(const struct event_list *events, struct span name)
{
    bool found = false;
    for (int loosely = 0; loosely < 2 && !found; loosely++) {
        vec_each (event, events) {
            if (same_span(loosely ? plain_event_name((*event)->row->name) : span_of((*event)->row->name),
                          span_trim(name)))
                found = (*event)->chosen = true;
        }
    }
    return found;
}

/* Commas part names, except between the slashes of "cpu/mem-loads,ldlat=30/P". */
static struct error *choose_by_names(const struct event_list *events, const struct question *question)
{
    AUTO_FREE char *info = suggested_command(question, "info", "");
    for (const char *start = question->event;; start++) {
        const char *end = start;
        for (bool inside = false; *end && (inside || *end != ','); end++)
            inside ^= *end == '/';
        if (!choose_named(events, (struct span){start, (size_t)(end - start)}))
            return failure("there is no event '%.*s'. `%s` lists the events", (int)(end - start), start,
                           info);
        if (!*end)
            return NULL;
        start = end;
    }
}

/* In the order in which they decide between units. Latencies count only where they are reported. */
struct merit {
    bool passes_filters;
    uint64_t recordings, latencies, samples;
    const struct selected_recording *latest; /* that was counted */
};

static bool is_better(struct merit a, struct merit b)
{
    if (a.passes_filters != b.passes_filters)
        return a.passes_filters;
    if (a.recordings != b.recordings)
        return a.recordings > b.recordings;
    return a.latencies != b.latencies ? a.latencies > b.latencies : a.samples > b.samples;
}

static void add_merits(const struct selection *selection, struct merit *merits)
{
    vec_each (recording, &selection->recordings) {
        vec_each (event, &recording->events) {
            struct merit *merit = &merits[event->unit];
            if (event->row->auxiliary || !event->relevant)
                continue;
            merit->passes_filters |= !event->filtered_out;
            /* Of the two halves of `perf mem record`, the loads are what a program waits for. */
            merit->samples += strcmp(event->row->period_unit, "stores") == 0 ? 1 : event->relevant;
            merit->latencies += selection->subject == SUBJECT_MEMORY ? event->row->latency_samples : 0;
            merit->recordings += merit->latest != recording;
            merit->latest = recording;
        }
    }
}

/* A whole unit is chosen, so that a hybrid CPU's two halves stay together. */
static void choose_by_merit(const struct selection *selection, const struct event_list *events, size_t units)
{
    AUTO_FREE struct merit *merits = xcalloc(units + 1, sizeof *merits);
    add_merits(selection, merits);
    uint32_t best = 0;
    vec_each (event, events)
        if ((*event)->relevant && (!best || is_better(merits[(*event)->unit], merits[best])))
            best = (*event)->unit;
    bool with_auxiliary = !merits[best].samples || selection->subject == SUBJECT_ALL_EVENTS;
    vec_each (event, events)
        (*event)->chosen =
            (*event)->relevant && (*event)->unit == best && (with_auxiliary || !(*event)->row->auxiliary);
}

static struct error *does_not_apply(const struct selection *selection)
{

    static const struct {
        const char *missing, *advice;
    } reasons[] = {
        [SUBJECT_CODE] = {"samples", "Record with `perf record -g -- COMMAND`"},
        [SUBJECT_MEMORY] = {"memory samples", HOW_TO_RECORD_MEMORY("perf mem record")},
        [SUBJECT_IBS_OP] = {"IBS op registers",
                            "Record on AMD with `perf record -e ibs_op// -a --raw-samples -- COMMAND`"},
        [SUBJECT_IBS_FETCH] = {"IBS fetch registers",
                               "Record on AMD with `perf record -e ibs_fetch// -a --raw-samples -- COMMAND`"},
        [SUBJECT_BRANCHES] = {"branch stacks", "Record with `perf record -b -- COMMAND`"},
        [SUBJECT_ALL_EVENTS] = {"samples", "Record with `perf record -g -- COMMAND`"},
    };
    const char *named = selection->question->event;
    vec_each (recording, &selection->recordings)
        vec_each (event, &recording->events)
            if (selection->weighs_waits && named && event->row->waits)
                return inapplicable(
                    "the waits went to the samples of %s, so that each counts once.\nLeave --event out",
                    event->row->name);
    vec_each (recording, &selection->recordings) {
        TRY(dataset_load(recording->dataset, TABLE_BIT(TABLE_DIAGNOSTICS)));
        vec_each (problem, &recording->dataset->tables.diagnostics)
            if (selection->weighs_waits && problem->code &&
                has_word("waits_of_some_cpus waits_forbidden", problem->code))
                return inapplicable("no sample tells how long its thread waited.\n%s %s",
                                    with_commas((int64_t)problem->count).text, problem->message ?: "");
    }
    if (selection->weighs_waits)
        return inapplicable(
            "no sample tells how long its thread waited.\nRecord with `perf record -e context-switches -c 1 "
            "-g --switch-events -- COMMAND`, or with `perf record --off-cpu`");
    bool for_code = selection->subject == SUBJECT_CODE;
    bool wants_latency = for_code && selection->weight >= WEIGHT_LATENCY;
    enum subject lacking =
        wants_latency || (for_code && asks_about_memory(selection)) ? SUBJECT_MEMORY : selection->subject;
    bool one = selection->recordings.count == 1;
    bool lacks_code = false;
    vec_each (recording, &selection->recordings)
        vec_each (event, &recording->events)
            lacks_code |= lacking == SUBJECT_MEMORY && !wants_latency && event->row->time_samples;
    return inapplicable(
        "%s%s has no %s%s%s%s.\n%s", one ? "recording " : "the database",
        one ? selection->recordings.items[0].row->name : "",
        wants_latency ? "latencies" : reasons[lacking].missing, named ? " for " : "", named ?: "",
        lacks_code ? ", and no access is inferred, which takes the binaries (see `perfdb symbolize`)" : "",
        reasons[lacking].advice);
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
        if (first && adds_periods && first->unit != event->unit)
            return usage_error("%s counts %s and %s counts %s, which cannot be added. Pick one --event",
                               first->row->name, first->row->period_unit, event->row->name,
                               event->row->period_unit);
        first = first && first->row->latency_samples >= event->row->latency_samples ? first : event;
    }
    selection->unit = selection->weighs_waits ? "nanoseconds" : first ? first->row->period_unit : "events";
    return first || selection->subject == SUBJECT_ALL_EVENTS ? NULL : does_not_apply(selection);
}

static bool has_several_units(const struct event_list *events)
{
    uint32_t first = 0;
    vec_each (event, events) {
        if (!(*event)->relevant || (*event)->row->auxiliary)
            continue;
        if (first && first != (*event)->unit)
            return true;
        first = (*event)->unit;
    }
    return false;
}

struct marking {
    const struct selected_recording *recording;
    pthread_mutex_t lock;
};

static struct error *begin_marking(void *context, const struct selected_recording *recording)
{
    ((struct marking *)context)->recording = recording;
    vec_each (event, &recording->events)
        event->filtered_out = true;
    return dataset_load(recording->dataset, TABLE_BIT(TABLE_CONTEXTS));
}

static void mark_passing(void *context, const struct batch *batch, struct workspace *workspace)
{
    (void)workspace;
    struct marking *marking = context;
    const struct selected_recording *recording = marking->recording;
    HOLD_LOCK(&marking->lock);
    batch_each (row, batch) {
        size_t event =
            (size_t)vec_at(&recording->dataset->tables.contexts, batch->fields[FIELD(context)][row])->event -
            1;
        if (event < recording->events.count)
            recording->events.items[event].filtered_out = false;
    }
}

static struct error *mark_filtered_out(struct selection *selection)
{
    struct marking marking = {.lock = PTHREAD_MUTEX_INITIALIZER};
    selection->is_choosing = true;
    TRY(scan_for(
        (struct consumer){selection, NEEDS(context), 0, begin_marking, mark_passing, .context = &marking}));
    selection->is_choosing = false;
    return NULL;
}

struct error *choose_events(struct selection *selection)
{
    AUTO_VEC struct event_list events = {0};
    vec_each (recording, &selection->recordings)
        vec_each (event, &recording->events)
            vec_push(&events, event);
    size_t units = number_units(selection, &events);
    if (selection->question->event) {
        TRY(choose_by_names(&events, selection->question));
        return check_choice(selection, &events);
    }
    if (has_several_units(&events) && conditions_filter_samples(&selection->conditions))
        TRY(mark_filtered_out(selection));
    choose_by_merit(selection, &events, units);
    return check_choice(selection, &events);
}
