#include "query/selection.h"

#include "base/parse.h"
#include "query/comparability.h"
#include "query/event_choice.h"
#include "query/filters.h"
#include "query/keys.h"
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

enum column_style weight_style(const struct selection *selection)
{
    bool is_time = selection->weight == WEIGHT_PERIOD && strcmp(selection->unit, "nanoseconds") == 0;
    return is_time ? STYLE_DURATION : STYLE_AMOUNT;
}

bool asks_about_memory(const struct request *request)
{
    bool asks = request->filters.level || request->filters.op || request->filters.remote;
    struct span rest = span_of(request->by ? request->by : "");
    for (struct span name; span_split(&rest, ',', &name);) {
        const struct key *key = find_key(span_trim(name));
        asks |= key && key_is_about_memory(key);
    }
    return asks;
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
    if (selection->subject != SUBJECT_CODE)
        return by_subject[selection->subject];
    if (selection->weight >= WEIGHT_LATENCY)
        return "latency_samples";
    return asks_about_memory(selection->request) ? "mem_samples" : "samples";
}

static struct error *load_events(struct selection *selection, struct selected_recording *recording)
{
    struct select rows =
        select_rows(selection->database,
                    "SELECT name, mechanism, period_unit, call_graph, samples, latency_samples, ldlat, %s, "
                    "l3_miss_only, auxiliary, all_branches, precise_ip, ifnull(precise_distribution, -1), "
                    "period_sum / nullif(samples, 0) "
                    "FROM _events WHERE id " IN_RECORDING " ORDER BY id",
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
                                         .precise_ip = select_integer(&rows, 11),
                                         .precise_distribution = select_integer(&rows, 12),
                                         .mean_period = select_integer(&rows, 13),
                                     });
    return select_end(&rows);
}

static struct error *load_recordings(struct selection *selection, const char *wanted)
{
    int64_t id = 0;
    if (!wanted)
        TRY(newest_recording(selection->database, &id));
    else if (strcmp(wanted, "all") != 0)
        TRY(find_recording(selection->database, wanted, &id));
    struct select rows =
        select_rows(selection->database,
                    "SELECT id, name, cpuid, first_time, last_time, line_mask, complete FROM _recordings "
                    "WHERE %lld IN (0, id) ORDER BY import_order",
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
                                             .complete = select_integer(&rows, 6),
                                         });
    TRY(select_end(&rows));
    if (!selection->recordings.count)
        return failure("%s holds no recording. Add one with `perfdb import FILE`", selection->database->path);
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
            monitor_notice(
                selection->request->monitor, "Left out: recording %s, which has %s.", recording->name,
                selection->request->filters.event ? "no such event" : "no event of this kind and unit");
            vec_free(&recording->events);
        }
    }
    selection->recordings.count = kept;
}

static struct error *select_in(const struct request *request, enum subject subject, const char *const *names,
                               size_t count, struct selection *selection)
{
    *selection = (struct selection){.request = request, .database = request->database, .subject = subject};
    TRY(parse_weight(request->weight, &selection->weight));
    TRY(check_filters(&request->filters));
    for (size_t i = 0; i < count; i++)
        TRY(load_recordings(selection, names[i]));
    vec_each (recording, &selection->recordings)
        TRY(load_events(selection, recording));
    TRY(choose_events(selection));
    drop_unused_recordings(selection);
    vec_each (recording, &selection->recordings)
        TRY(compile_filters(selection, recording));
    return NULL;
}

struct error *select_samples(const struct request *request, enum subject subject, struct selection *selection)
{
    return select_in(request, subject, &request->filters.recording, 1, selection);
}

/* Fills in, from the end, the names that the user left out. */
static struct error *name_newest(const struct request *request, const char *names[2], struct arena *arena)
{
    struct select rows =
        select_rows(request->database, "SELECT name FROM _recordings ORDER BY import_order DESC");
    for (size_t side = 2; side > request->operand_count && select_next(&rows); side--)
        names[side - 1] = arena_text(arena, span_of(select_text(&rows, 0)));
    TRY(select_end(&rows));
    return names[0] && names[1]
               ? NULL
               : failure("comparing needs two recordings. Add another with `perfdb import FILE`");
}

struct error *select_pair(const struct request *request, enum subject subject, struct selection *selection)
{
    CLEANUP(arena_free) struct arena arena = {0};
    const char *names[2] = {NULL, NULL};
    for (size_t i = 0; i < MIN(request->operand_count, 2); i++)
        names[i] = request->operands[i];
    TRY(name_newest(request, names, &arena));
    if (same_text(names[0], "all") || same_text(names[1], "all"))
        return usage_error("OLD and NEW are one recording each, not 'all'");
    TRY(select_in(request, subject, names, 2, selection));
    if (selection->recordings.count != 2)
        return failure("%s and %s have no comparable events. Record both "
                       "with the same `perf record -e`",
                       names[0], names[1]);
    return warn_if_incomparable(selection);
}

void selection_free(struct selection *selection)
{
    vec_each (recording, &selection->recordings)
        vec_free(&recording->events);
    vec_free(&selection->recordings);
    arena_free(&selection->arena);
}
