#include "query/selection.h"

#include "base/parse.h"
#include "query/event_choice.h"
#include "query/filters.h"
#include "store/tables.h"

const char *weight_name(enum weight weight)
{
    static const char *const names[] = {"period", "samples", "latency", "cost"};
    return names[weight];
}

struct error *parse_weight(const char *text, enum weight *weight)
{
    for (*weight = WEIGHT_PERIOD; *weight <= WEIGHT_COST; (*weight)++)
        if (!text || span_is(span_trim(span_of(text)), weight_name(*weight)))
            return NULL;
    return usage_error("--weight is period, samples, latency or cost, not '%s'", text);
}

static const char *keep(struct selection *selection, const struct select *rows, int column)
{
    const char *text = select_text(rows, column);
    return arena_text(&selection->arena, span_of(text ? text : ""));
}

static const char *relevant_samples(const struct selection *selection)
{
    static const char *const by_subject[] = {
        [SUBJECT_CODE] = "samples",
        [SUBJECT_MEMORY] = "mem_samples",
        [SUBJECT_IBS_OP] = "ibs_samples * (mechanism = 'ibs_op')",
        [SUBJECT_IBS_FETCH] = "ibs_samples * (mechanism = 'ibs_fetch')",
        [SUBJECT_BRANCHES] = "branches",
        [SUBJECT_ALL_EVENTS] = "samples",
    };
    const struct filters *filters = &selection->request->filters;
    if (selection->subject != SUBJECT_CODE)
        return by_subject[selection->subject];
    if (selection->weight >= WEIGHT_LATENCY)
        return "latency_samples";
    return filters->level || filters->op || filters->remote ? "mem_samples" : "samples";
}

static struct error *load_events(struct selection *selection, struct selected_recording *recording)
{
    struct select rows = select_rows(
        selection->database,
        "SELECT name, mechanism, period_unit, call_graph, samples, latency_samples, ldlat, %s, "
        "l3_miss_only, auxiliary, all_branches FROM _events WHERE id " IN_RECORDING " ORDER BY id",
        relevant_samples(selection), ID_RANGE(recording->base));
    while (select_next(&rows))
        vec_push(&recording->events, (struct selected_event){
                                         .id = (uint32_t)recording->events.count + 1,
                                         .name = keep(selection, &rows, 0),
                                         .mechanism = keep(selection, &rows, 1),
                                         .unit = keep(selection, &rows, 2),
                                         .call_graph = keep(selection, &rows, 3),
                                         .samples = select_integer(&rows, 4),
                                         .latency_samples = select_integer(&rows, 5),
                                         .ldlat = select_integer(&rows, 6),
                                         .relevant = select_integer(&rows, 7),
                                         .l3_miss_only = select_integer(&rows, 8),
                                         .auxiliary = select_integer(&rows, 9),
                                         .all_branches = select_integer(&rows, 10),
                                     });
    return select_end(&rows);
}

static struct error *load_recordings(struct selection *selection)
{
    const char *wanted = selection->request->filters.recording;
    int64_t id = 0;
    if (!wanted)
        TRY(database_integer(selection->database, &id, "SELECT max(id) FROM _recordings"));
    else if (strcmp(wanted, "all") != 0)
        TRY(find_recording(selection->database, wanted, &id));
    struct select rows =
        select_rows(selection->database,
                    "SELECT id, name, cpuid, first_time, last_time, line_mask FROM _recordings "
                    "WHERE %lld IN (0, id) ORDER BY id",
                    (long long)id);
    while (select_next(&rows))
        vec_push(&selection->recordings, (struct selected_recording){
                                             .id = select_integer(&rows, 0),
                                             .base = recording_base(select_integer(&rows, 0)),
                                             .name = keep(selection, &rows, 1),
                                             .cpuid = keep(selection, &rows, 2),
                                             .first_time = select_integer(&rows, 3),
                                             .last_time = select_integer(&rows, 4),
                                             .line_mask = (uint64_t)select_integer(&rows, 5),
                                         });
    TRY(select_end(&rows));
    if (!selection->recordings.count)
        return failure("%s holds no recording. Add one with `perfdb import FILE`", selection->database->path);
    vec_each (recording, &selection->recordings)
        TRY(load_events(selection, recording));
    return NULL;
}

static bool has_chosen_event(const struct selected_recording *recording)
{
    vec_each (event, &recording->events)
        if (event->chosen)
            return true;
    return false;
}

static void drop_unused_recordings(struct selection *selection)
{
    size_t kept = 0;
    vec_each (recording, &selection->recordings) {
        if (has_chosen_event(recording) ||
            (selection->subject == SUBJECT_ALL_EVENTS && !selection->request->filters.event)) {
            selection->recordings.items[kept++] = *recording;
        } else {
            monitor_notice(selection->request->monitor, "Left out: recording %s, which has no such event.",
                           recording->name);
            vec_free(&recording->events);
        }
    }
    selection->recordings.count = kept;
}

struct error *select_samples(const struct request *request, enum subject subject, struct selection *selection)
{
    *selection = (struct selection){.request = request, .database = request->database, .subject = subject};
    TRY(parse_weight(request->weight, &selection->weight));
    TRY(check_filters(&request->filters));
    TRY(load_recordings(selection));
    TRY(choose_events(selection));
    drop_unused_recordings(selection);
    vec_each (recording, &selection->recordings)
        TRY(compile_filters(selection, recording));
    return NULL;
}

static void add_once(struct text *list, const char *name)
{
    AUTO_FREE char *padded_list = xformat(", %s, ", text_string(list));
    AUTO_FREE char *padded_name = xformat(", %s, ", name);
    if (!strstr(padded_list, padded_name))
        text_add_item(list, ", ", name);
}

void selection_describe(const struct selection *selection)
{
    AUTO_TEXT chosen = {0};
    AUTO_TEXT others = {0};
    vec_each (recording, &selection->recordings)
        vec_each (event, &recording->events)
            if (event->chosen || (event->relevant && !event->auxiliary && !selection->request->filters.event))
                add_once(event->chosen ? &chosen : &others, event->name);
    const struct monitor *monitor = selection->request->monitor;
    if (selection->recordings.count == 1)
        monitor_notice(monitor, "Recording %s; events: %s", selection->recordings.items[0].name,
                       text_string(&chosen));
    else
        monitor_notice(monitor, "%zu recordings; events: %s", selection->recordings.count,
                       text_string(&chosen));
    if (others.count)
        monitor_notice(monitor,
                       "Left out, since their periods count something else (pick one with --event): %s",
                       text_string(&others));
}

void selection_free(struct selection *selection)
{
    vec_each (recording, &selection->recordings)
        vec_free(&recording->events);
    vec_free(&selection->recordings);
    arena_free(&selection->arena);
}
