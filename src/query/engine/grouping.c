#include "query/engine/grouping.h"

#include "base/parse.h"
#include "query/engine/group_keys.h"
#include "query/notes.h"

/* What the groups of a report that keeps few may take. */
enum { BUDGET_BYTES = 135 << 20 };

struct adding {
    const struct grouping *grouping;
    const uint64_t *carried[MAX_KEYS], *inputs[MAX_INPUTS];
};

static void add_rows(void *context, void *const *states, const struct batch *batch)
{
    const struct adding *adding = context;
    const struct grouping *grouping = adding->grouping;
    grouping->aggregate.add(grouping->aggregate.context, states, batch, adding->inputs);
    for (size_t i = 0; i < grouping->carried_count; i++)
        carry_values(&grouping->carried[i], states, batch, adding->carried[i]);
}

static void merge_states(const void *context, void *into, const void *from)
{
    const struct grouping *grouping = context;
    grouping->aggregate.merge(into, from);
    for (size_t i = 0; i < grouping->carried_count; i++)
        merge_carried(&grouping->carried[i], into, from);
}

static void add_batch(void *context, const struct batch *batch, struct workspace *workspace)
{
    struct grouping *grouping = context;
    struct adding adding = {.grouping = grouping};
    uint64_t *keys = workspace_vectors(workspace, grouping->tally.key_words + grouping->carried_count +
                                                      grouping->input_count + 1);
    uint64_t *next = keys + grouping->tally.key_words * BATCH_ROWS;
    compute_keys(grouping, batch, keys, next);
    for (size_t i = 0; i < grouping->carried_count; adding.carried[i++] = next, next += BATCH_ROWS)
        column_read(&grouping->cursors[grouping->carried[i].key], batch, next);
    for (size_t i = 0; i < grouping->input_count; adding.inputs[i++] = next, next += BATCH_ROWS)
        column_read(&grouping->inputs[i], batch, next);
    tally_add(&grouping->tally, workspace->worker, keys, batch, add_rows, &adding);
}

static struct error *begin_recording(void *context, const struct selected_recording *recording)
{
    struct grouping *grouping = context;
    const struct aggregate *aggregate = &grouping->aggregate;
    TRY(aggregate->begin ? aggregate->begin(aggregate->context, recording) : NULL);
    for (size_t i = 0; i < grouping->input_count; i++)
        TRY(column_prepare(&grouping->inputs[i], recording->dataset));
    return begin_keys(grouping, recording->dataset);
}

static struct error *end_recording(void *context, const struct selected_recording *recording)
{
    struct grouping *grouping = context;
    tally_finish(&grouping->tally);
    return grouping->aggregate.end ? grouping->aggregate.end(grouping->aggregate.context, recording) : NULL;
}

static struct consumer consumer_of(struct grouping *grouping)
{
    return (struct consumer){grouping->selection,
                             grouping->fields | grouping->aggregate.fields,
                             grouping->aggregate.required,
                             begin_recording,
                             add_batch,
                             end_recording,
                             .context = grouping};
}

struct error *grouping_plan(struct grouping *grouping, const struct selection *selection,
                            const struct aggregate *aggregate, struct scan *scan)
{
    grouping->selection = selection;
    grouping->aggregate = *aggregate;
    grouping->tally.state_size = aggregate->state_size;
    grouping->tally.merge = merge_states;
    grouping->tally.context = grouping;
    grouping->tally.budget = aggregate->keeps_few ? BUDGET_BYTES : 0;
    for (size_t i = 0; i < MAX_INPUTS && aggregate->inputs[i]; i++) {
        grouping->inputs[grouping->input_count++].column = aggregate->inputs[i];
        grouping->aggregate.fields |= fields_for_column(aggregate->inputs[i]);
    }
    for (size_t i = 0; i < grouping->keys.count; i++)
        grouping->keys.items[i].column = key_for_events(selection, grouping->keys.items[i].column);
    TRY(lay_out_keys(grouping));
    scan_add(scan, consumer_of(grouping));
    return NULL;
}

static void note_values(struct grouping *grouping, uint32_t group)
{
    for (size_t i = 0; i < grouping->keys.count; i++)
        if (!grouping->has_value[i])
            grouping->has_value[i] =
                grouping->keys.items[i].is_companion || grouping_word(grouping, group, i) != UNKNOWN;
}

struct slice_ranking {
    struct grouping *grouping;
    const struct ranker *ranker;
    struct ranking *groups; /* the best of the slices before */
    size_t available;
};

/* The tally still has the best so far, at the start of each of its partitions, and they must not count twice.
 */
static void rank_slice(void *context)
{
    struct slice_ranking *r = context;
    struct grouping *grouping = r->grouping;
    const struct ranker *ranker = r->ranker;
    struct ranking *groups = r->groups;
    uint32_t earlier[TALLY_PARTITIONS] = {0};
    vec_each (group, groups)
        earlier[*group % TALLY_PARTITIONS]++;
    tally_each (group, &grouping->tally) {
        if (group / TALLY_PARTITIONS <= earlier[group % TALLY_PARTITIONS])
            continue;
        note_values(grouping, group);
        if (ranker->visit)
            ranker->visit(ranker->context, group);
        vec_push(groups, group);
        r->available++;
    }
    rank(groups, ranker->limit, ranker->order, ranker->context);
}

struct error *grouping_rank(struct grouping *grouping, const struct ranker *ranker, struct ranking *groups,
                            size_t *available)
{
    struct slice_ranking r = {grouping, ranker, groups, 0};
    groups->count = 0;
    TRY(tally_visit(&grouping->tally, groups, grouping->selection->question->monitor, rank_slice, &r));
    *available = r.available;
    return NULL;
}

int grouping_compare(const struct grouping *grouping, uint32_t a, uint32_t b)
{
    const struct texts *texts = &grouping->selection->question->session->texts;
    int order = 0;
    for (size_t i = 0; !order && i < grouping->keys.count; i++)
        order = key_compare(&grouping->keys.items[i], texts, grouping_word(grouping, a, i),
                            grouping_word(grouping, b, i));
    for (size_t i = 0; !order && i < grouping->tally.key_words; i++)
        order = COMPARE(tally_key(&grouping->tally, a)[i], tally_key(&grouping->tally, b)[i]);
    return order;
}

void grouping_add_values(const struct grouping *grouping, uint32_t group, struct result *result)
{
    for (size_t i = 0; i < grouping->keys.count; i++)
        key_add_value(&grouping->keys.items[i], grouping_word(grouping, group, i), result);
}

struct error *grouping_note_missing(const struct grouping *grouping)
{
    vec_each (key, &grouping->selection->question->by) {
        int index = keys_find(&grouping->keys, (*key)->name);
        if (index >= 0 && !grouping->has_value[index] && tally_count(&grouping->tally))
            TRY(note_missing_key(grouping->selection, find_key(span_of((*key)->name), grouping->keys.view)));
    }
    return NULL;
}

struct revisiting {
    struct grouping *grouping;
    const struct revisit *revisit;
    struct interner wanted; /* a key's id is one more than its group's place */
};

static struct error *begin_revisit(void *context, const struct selected_recording *recording)
{
    return begin_keys(((struct revisiting *)context)->grouping, recording->dataset);
}

static inline __attribute__((always_inline)) void find_places(const struct interner *wanted, size_t words,
                                                              const uint64_t *keys, const struct batch *batch,
                                                              uint64_t *places)
{
    batch_each (row, batch)
        places[row] =
            (uint64_t)interner_find(wanted, keys + row * words, words * sizeof *keys, words * sizeof *keys) -
            1;
}

static void revisit_batch(void *context, const struct batch *batch, struct workspace *workspace)
{
    const struct revisiting *r = context;
    size_t words = r->grouping->tally.key_words;
    uint64_t *keys = workspace_vectors(workspace, words + 1);
    uint64_t *places = keys + words * BATCH_ROWS;
    compute_keys(r->grouping, batch, keys, places);
    if (words == 1)
        find_places(&r->wanted, 1, keys, batch, places);
    else if (words == 2)
        find_places(&r->wanted, 2, keys, batch, places);
    else
        find_places(&r->wanted, words, keys, batch, places);
    struct batch kept = *batch;
    batch_keep(row, &kept, workspace->rows, places[row] != UINT64_MAX);
    r->revisit->add(r->revisit->context, &kept, places, workspace->worker);
}

static void revisiting_free(struct revisiting *r)
{
    interner_free(&r->wanted);
}

struct error *grouping_revisit(struct grouping *grouping, const struct revisit *revisit)
{
    /* Most rows belong to no wanted group. In a hash table that is nearly empty, their look-up ends at once.
     */
    enum { FEWEST_SLOTS = 1 << 12 };
    CLEANUP(revisiting_free) struct revisiting r = {.grouping = grouping, .revisit = revisit};
    size_t size = grouping->tally.key_words * sizeof(uint64_t);
    interner_reserve(&r.wanted, MAX(FEWEST_SLOTS, 4 * revisit->count));
    for (size_t i = 0; i < revisit->count; i++)
        interner_put(&r.wanted, tally_key(&grouping->tally, revisit->groups[i]), size, size, NULL);
    return scan_for((struct consumer){grouping->selection, grouping->fields | revisit->fields,
                                      grouping->aggregate.required | revisit->required, begin_revisit,
                                      revisit_batch, .context = &r});
}

void grouping_free(struct grouping *grouping)
{
    tally_free(&grouping->tally);
    for (size_t i = 0; i < grouping->half_count; i++)
        classes_free(&grouping->halves[i].classes);
    for (size_t i = 0; i < MAX_KEYS; i++)
        vec_free(&grouping->cursors[i].by_id);
    for (size_t i = 0; i < MAX_INPUTS; i++)
        vec_free(&grouping->inputs[i].by_id);
    places_free(&grouping->places);
}
