#include "query/select/selection.h"

#include "base/parse.h"
#include "query/notes.h"
#include "query/select/access_counts.h"
#include "query/select/comparability.h"
#include "query/select/event_choice.h"
#include "store/sql/user_sql.h"

/* Otherwise a recording would seem free of contention. */
static struct error *check_transfers(const struct selection *selection)
{
    vec_each (recording, &selection->recordings) {
        TRY(dataset_load(recording->dataset, TABLE_BIT(TABLE_ACCESSES)));
        if (!sampled_kinds_of(recording, selection->is_inferred, NULL).transfers)
            return inapplicable("recording %s does not tell transfers between caches.\n" HOW_TO_RECORD_MEMORY(
                                    "perf c2c record"),
                                recording->row->name);
    }
    return NULL;
}

enum column_style weight_style(const struct selection *selection)
{
    bool is_time = selection->weight == WEIGHT_PERIOD && strcmp(selection->unit, "nanoseconds") == 0;
    return is_time ? STYLE_DURATION : STYLE_AMOUNT;
}

bool asks_about_memory(const struct selection *selection)
{
    bool asks = selection->question->alloc_stacks;
    vec_each (condition, &selection->conditions.on_keys)
        asks |= key_is_about_memory(condition->key);
    vec_each (key, &selection->question->by)
        asks |= key_is_about_memory(*key);
    return asks;
}

static uint64_t relevant_samples(const struct selection *selection, const struct event_row *event,
                                 bool about_memory)
{
    uint64_t accesses = selection->is_inferred ? event->inferred_samples : event->mem_samples;
    switch (selection->subject) {
    case SUBJECT_CODE:
        return selection->weighs_waits               ? event->waits
               : selection->weight >= WEIGHT_LATENCY ? event->latency_samples
               : about_memory                        ? accesses
                                                     : event->samples;
    case SUBJECT_MEMORY:
        return accesses;
    case SUBJECT_IBS_OP:
        return strcmp(event->mechanism, "ibs_op") == 0 ? event->ibs_samples : 0;
    case SUBJECT_IBS_FETCH:
        return strcmp(event->mechanism, "ibs_fetch") == 0 ? event->ibs_samples : 0;
    case SUBJECT_BRANCHES:
        return event->branches;
    default:
        return event->samples;
    }
}

static struct error *add_recording(struct selection *selection, struct dataset *dataset)
{
    TRY(dataset_load(dataset, TABLE_BIT(TABLE_EVENTS)));
    vec_push(&selection->recordings,
             (struct selected_recording){.row = dataset->tables.recording, .dataset = dataset});
    for (size_t id = 1; id < dataset->tables.events.count; id++)
        vec_push(&vec_last(&selection->recordings)->events,
                 (struct selected_event){.row = &dataset->tables.events.items[id]});
    return NULL;
}

static struct error *choose_relevant_events(struct selection *selection)
{
    bool about_memory = asks_about_memory(selection);
    vec_each (recording, &selection->recordings)
        vec_each (event, &recording->events)
            *event = (struct selected_event){
                event->row, .relevant = relevant_samples(selection, event->row, about_memory)};
    return choose_events(selection);
}

static bool has_measured_accesses(const struct selection *selection)
{
    vec_each (recording, &selection->recordings)
        vec_each (event, &recording->events)
            if (event->row->mem_samples)
                return true;
    return false;
}

static bool has_inferred_accesses(const struct selection *selection)
{
    vec_each (recording, &selection->recordings)
        if (recording->row->has_inferred)
            return true;
    return false;
}

void take_blamed_code(struct selection *selection)
{
    bool has_measured = has_measured_accesses(selection);
    chosen_each (event, selection)
        selection->is_inferred |= !has_measured && event->inferred_samples;
    selection->blames_code = selection->is_inferred;
    vec_each (condition, &selection->conditions.on_keys)
        condition->key = key_for_events(selection, condition->key);
}

const char *basis_of(const struct selection *selection)
{
    return selection->is_inferred ? "inferred" : "measured";
}

static struct error *add_recordings(struct selection *selection, const char *wanted, unsigned side)
{
    AUTO_VEC struct datasets picked = {0};
    TRY(session_pick(selection->question->session, wanted, &picked));
    vec_each (dataset, &picked) {
        TRY(add_recording(selection, *dataset));
        vec_last(&selection->recordings)->side = side;
    }
    return NULL;
}

const struct column_info *key_for_events(const struct selection *selection, const struct column_info *key)
{
    if (selection->blames_code)
        return key_of_blamed_code(key);
    chosen_each (event, selection)
        if (strcmp(event->mechanism, "ibs_fetch") != 0)
            return key;
    return find_key(span_of(key->name), VIEW_IBS_FETCH_SAMPLES);
}

bool leaves_events_out(const struct selected_recording *recording)
{
    vec_each (event, &recording->events)
        if (!event->chosen && event->row->samples)
            return true;
    return false;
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
            (selection->subject == SUBJECT_ALL_EVENTS && !selection->question->event)) {
            selection->recordings.items[kept++] = *recording;
        } else {
            monitor_tell(selection->question->monitor,
                         NOTE("recording_left_out", NAMED("recording", recording->row->name)),
                         "Left out: recording %s, which has %s.", recording->row->name,
                         selection->question->event ? "no such event" : "no event of this kind and unit");
            vec_free(&recording->events);
        }
    }
    selection->recordings.count = kept;
}

static struct error *note_missing_cpus(const struct selection *selection, struct dataset *dataset)
{
    TRY(dataset_load(dataset, TABLE_BIT(TABLE_CONTEXTS)));
    bool has_cpus = dataset->tables.contexts.count <= 1;
    vec_each (context, &dataset->tables.contexts)
        has_cpus |= context->cpu != UNKNOWN;
    if (!has_cpus)
        monitor_tell(selection->question->monitor,
                     NOTE("no_cpus", NAMED("recording", dataset->tables.recording->name)),
                     "The samples of %s do not tell their CPU. Record with `perf record --sample-cpu`.",
                     dataset->tables.recording->name);
    return NULL;
}

static struct error *check_own(const struct selection *selection)
{
    vec_each (recording, &selection->recordings) {
        TRY(dataset_load(recording->dataset, CODE_TABLES));
        if (recording->dataset->lens.has_own)
            return NULL;
    }
    AUTO_FREE char *files = suggested_command(selection->question, "top --by file,dso --format csv", "");
    return failure("no file or binary matches --own '%s'. `%s` lists the sampled ones",
                   selection->question->lens.own, files);
}

/* --where is a condition on the first of these that has its columns. */
static const enum view *views_for_where(enum subject subject)
{
    static const enum view views[][6] = {
        [SUBJECT_CODE] = {VIEW_SAMPLES, VIEW_MEM_SAMPLES, VIEW_IBS_OP_SAMPLES, VIEW_IBS_FETCH_SAMPLES,
                          VIEW_TRACE_SAMPLES},
        [SUBJECT_MEMORY] = {VIEW_MEM_SAMPLES, VIEW_IBS_OP_SAMPLES},
        [SUBJECT_IBS_OP] = {VIEW_IBS_OP_SAMPLES, VIEW_MEM_SAMPLES},
        [SUBJECT_IBS_FETCH] = {VIEW_IBS_FETCH_SAMPLES},
        [SUBJECT_BRANCHES] = {VIEW_BRANCHES},
    };
    return views[subject == SUBJECT_ALL_EVENTS ? SUBJECT_CODE : subject];
}

static struct error *choose_where_view(struct selection *selection)
{
    struct conditions *conditions = &selection->conditions;
    struct database *database = selection->question->session->database;
    struct error *first_error = NULL;
    bool is_inferred =
        selection->is_inferred || (!has_measured_accesses(selection) && has_inferred_accesses(selection));
    for (const enum view *listed = views_for_where(selection->subject); *listed; listed++) {
        enum view view = *listed == VIEW_MEM_SAMPLES && is_inferred ? VIEW_INFERRED_ACCESSES : *listed;
        struct error *error =
            conditions->where ? check_where(database, view_name(view), conditions->where) : NULL;
        conditions->where_view = view;
        if (!error) {
            error_free(first_error);
            return NULL;
        }
        first_error = error_first(first_error, error);
    }
    return first_error;
}

/* What was measured comes first, and the two are never added up. */
static struct error *choose_basis(struct selection *selection)
{
    struct error *error = choose_relevant_events(selection);
    bool wants_accesses = selection->subject == SUBJECT_MEMORY ||
                          (selection->subject == SUBJECT_CODE && asks_about_memory(selection));
    if (!error || error->kind != ERROR_INAPPLICABLE || !wants_accesses || !has_inferred_accesses(selection))
        return error;
    error_free(error);
    selection->is_inferred = true;
    selection->blames_code = selection->subject == SUBJECT_MEMORY;
    TRY(choose_where_view(selection));
    return choose_relevant_events(selection);
}

static struct selection selection_for(const struct question *question, enum subject subject)
{
    const struct weight_info *weight = weight_asked(question);
    return (struct selection){question, subject, weight->adds_as,
                              .weighs_waits = weight->is_wait && subject == SUBJECT_CODE};
}

static struct error *select_in(struct selection *selection, const char *const *names, size_t count)
{
    const struct question *question = selection->question;
    const char *weights_filter = weight_asked(question)->filter;
    conditions_copy(&selection->conditions, &question->conditions);
    TRY(weights_filter ? read_filter(NULL, weights_filter, &selection->conditions) : NULL);
    for (unsigned side = 0; side < count; side++)
        TRY(add_recordings(selection, names[side], side));
    TRY(choose_where_view(selection));
    TRY(question->lens.own ? check_own(selection) : NULL);
    TRY(choose_basis(selection));
    drop_unused_recordings(selection);
    TRY(question->weight == weight_info(WEIGHT_HITM) ? check_transfers(selection) : NULL);
    vec_each (condition, &selection->conditions.on_keys)
        condition->key = key_for_events(selection, condition->key);
    vec_each (recording, &selection->recordings)
        TRY(find_setting(&question->settings, "cpu") ? note_missing_cpus(selection, recording->dataset)
                                                     : NULL);
    return question->lens.own ? note_unowned(selection) : NULL;
}

struct error *select_samples(const struct question *question, enum subject subject,
                             struct selection *selection)
{
    *selection = selection_for(question, subject);
    return select_in(selection, &question->recording, 1);
}

struct error *select_for_weight(const struct question *question, enum weight weight,
                                struct selection *selection)
{
    *selection = selection_for(question, SUBJECT_CODE);
    selection->weight = weight;
    return select_in(selection, &question->recording, 1);
}

/* A run on both sides would hide a change. */
static struct error *check_sides_apart(const struct selection *selection)
{
    CLEANUP(interner_free) struct interner seen = {0};
    vec_each (recording, &selection->recordings) {
        bool is_new;
        intern(&seen, uint32_t, &recording->row->id, &is_new);
        if (!is_new)
            return usage_error("recording %s is on both sides. Name labels that tell OLD from NEW",
                               recording->row->name);
    }
    return NULL;
}

struct error *select_pair(const struct question *question, bool compares_shares, struct selection *selection)
{
    const struct recordings *all = &question->session->recordings;
    const char *names[2];
    if (all->count + MIN(question->operand_count, 2) < 2)
        return failure("comparing needs two recordings. Add another with `perfdb import FILE`");
    for (size_t side = 0; side < 2; side++) /* the newest stand in for those that the user left out */
        names[side] = side < question->operand_count ? question->operands[side]
                                                     : all->items[all->count - 2 + side].name;
    if (same_text(names[0], "all") || same_text(names[1], "all"))
        return usage_error("OLD and NEW are a recording each, or labels such as build=main; not 'all'");
    *selection = selection_for(question, SUBJECT_CODE);
    TRY(select_in(selection, names, 2));
    if (!runs_on_side(selection, 0) || !runs_on_side(selection, 1))
        return failure("%s and %s have no comparable events. Record both with the same `perf record -e`",
                       names[0], names[1]);
    TRY(selection->recordings.count > 2 ? check_sides_apart(selection) : NULL);
    return warn_if_incomparable(selection, compares_shares);
}

size_t runs_on_side(const struct selection *selection, unsigned side)
{
    size_t runs = 0;
    vec_each (recording, &selection->recordings)
        runs += recording->side == side;
    return runs;
}

void selection_free(struct selection *selection)
{
    vec_each (recording, &selection->recordings)
        vec_free(&recording->events);
    vec_free(&selection->recordings);
    conditions_free(&selection->conditions);
}
