#include "diagnose/evidence.h"

#include "model/sites.h"
#include "query/engine/scan.h"

enum { TYPICAL_L1 = 32 << 10, TYPICAL_L2 = 1 << 20, TYPICAL_LAST_CACHE = 32 << 20 };
enum list { NO_LIST, TIMED, MEASURED, FAULTS, WAITS, LISTS };

/* It has the samples whose hash starts with `thinning` zeros. */
struct pile {
    struct observations samples;
    unsigned thinning;
    double total;
};

struct gathering {
    struct evidence *evidence;
    VEC(uint8_t) list_of_context;
    struct pile piles[MAX_WORKERS][LISTS];
};

static bool is_of_time(const struct event_row *event)
{
    return has_word("nanoseconds cycles", event->period_unit) && !starts_with(event->mechanism, "ibs") &&
           !event->waits && !event->latency_samples && !event->auxiliary;
}

static const char *best_time_unit(const struct selection *selection)
{
    const struct event_row *best = NULL;
    chosen_each (event, selection)
        best = is_of_time(event) && (!best || event->samples > best->samples) ? event : best;
    return best ? best->period_unit : NULL;
}

/* Thread 0 is a CPU that idles. */
static enum list list_of(const struct evidence *e, const struct context_row *context)
{
    const struct event_row *event = vec_at(&e->tables->events, context->event);
    if (!event->name || event->waits)
        return event->name ? WAITS : NO_LIST;
    if (is_of_time(event))
        return same_text(event->period_unit, e->time_unit) && context->tid ? TIMED : NO_LIST;
    return ends_with(event->period_unit, "_faults") ? FAULTS : event->mem_samples ? MEASURED : NO_LIST;
}

static bool survives(uint64_t position, unsigned thinning)
{
    return !thinning || !(hash_mix(hash_mix(2, position), 0) >> (64 - thinning));
}

static void thin(struct pile *pile, unsigned thinning)
{
    size_t kept = 0;
    pile->thinning = thinning;
    vec_each (sample, &pile->samples)
        if (survives(sample->position, thinning))
            pile->samples.items[kept++] = *sample;
    pile->samples.count = kept;
}

static void add_rows(void *context, const struct batch *batch, struct workspace *workspace)
{
    struct gathering *g = context;
    const uint64_t *const *fields = batch->fields;
    batch_each (row, batch) {
        enum list list = *vec_at(&g->list_of_context, fields[FIELD(context)][row]);
        struct pile *pile = &g->piles[workspace->worker][list];
        double weight = list == WAITS ? (double)fields[WAIT_FIELD(off_cpu)][row]
                                      : (double)known_or(fields[FIELD(period)][row], 1);
        pile->total += weight;
        if (!list || !survives(batch->position + row, pile->thinning) ||
            (list == MEASURED && !fields[FIELD(access)][row]))
            continue;
        vec_push(&pile->samples,
                 (struct observation){batch->position + row, fields[FIELD(time)][row],
                                      list == TIMED ? fields[FIELD(lead)][row] : 0, weight,
                                      touch_of(batch, row), (uint32_t)fields[FIELD(stack)][row],
                                      .latency = (uint32_t)MIN(fields[FIELD(latency)][row], UINT32_MAX)});
        while (pile->samples.count > MOST_SAMPLES)
            thin(pile, pile->thinning + 1);
    }
}

static int by_position(const void *a, const void *b)
{
    return COMPARE(((const struct observation *)a)->position, ((const struct observation *)b)->position);
}

/* The result does not depend on which worker had which rows. Returns the sum of the weights before thinning.
 */
static double join_piles(struct gathering *g, enum list list, struct observations *samples)
{
    struct pile *all = &g->piles[0][list];
    for (size_t worker = 1; worker < MAX_WORKERS; worker++) {
        struct pile *pile = &g->piles[worker][list];
        vec_each (sample, &pile->samples)
            vec_push(&all->samples, *sample);
        all->total += pile->total;
        thin(all, MAX(all->thinning, pile->thinning));
        while (all->samples.count > MOST_SAMPLES)
            thin(all, all->thinning + 1);
        vec_free(&pile->samples);
        pile->samples = (struct observations){0};
    }
    vec_sort(&all->samples, by_position);
    *samples = all->samples;
    all->samples = (struct observations){0};
    return all->total;
}

/* Makes the weights parts of the whole, in which `track` has none. Returns the part that is left. */
static double normalise(struct observations *samples, bool by_cost)
{
    double all = 0;
    double own = 0;
    size_t kept = 0;
    bool has_latencies = false;
    vec_each (sample, samples)
        has_latencies |= by_cost && sample->latency;
    vec_each (sample, samples) {
        sample->weight *= has_latencies ? sample->latency : 1;
        all += sample->weight;
        own += sample->activity & TRACKING ? 0 : sample->weight;
        if (!(sample->activity & TRACKING))
            samples->items[kept++] = *sample;
    }
    samples->count = kept;
    vec_each (sample, samples)
        sample->weight = own > 0 ? sample->weight / own : 0;
    return all > 0 ? own / all : 0;
}

static void gathering_free(struct gathering *g)
{
    vec_free(&g->list_of_context);
    for (size_t worker = 0; worker < MAX_WORKERS; worker++)
        for (enum list list = 0; list < LISTS; list++)
            vec_free(&g->piles[worker][list].samples);
}

static void take_caches(struct evidence *e)
{
    const struct recording_row *recording = e->tables->recording;
    e->line = recording->line_mask + 1;
    e->l1 = recording->l1_size ?: TYPICAL_L1;
    e->l2 = recording->l2_size ?: TYPICAL_L2;
    e->last_cache = recording->l3_size ?: recording->l2_size ?: TYPICAL_LAST_CACHE;
}

struct error *gather_evidence(struct evidence *e)
{
    CLEANUP(gathering_free) struct gathering g = {.evidence = e};
    TRY(select_samples(e->question, SUBJECT_ALL_EVENTS, &e->selection));
    TRY(session_find(e->question->session, e->question->recording, &e->dataset));
    e->tables = &e->dataset->tables;
    e->time_unit = best_time_unit(&e->selection);
    TRY(dataset_load(e->dataset, DATA_TABLES | BLOCK_TABLES | CODE_TABLES | TABLE_BIT(TABLE_INLINES)));
    take_caches(e);
    vec_each (context, &e->tables->contexts)
        vec_push(&g.list_of_context, (uint8_t)list_of(e, context));
    uint64_t fields = DATA_FIELDS | NEEDS(stack) | NEEDS(time) | NEEDS(period) | NEEDS(latency) |
                      NEEDS(lead) | NEEDS_WAIT(off_cpu);
    TRY(scan_for((struct consumer){&e->selection, fields, .add = add_rows, .context = &g}));
    e->total_time = join_piles(&g, TIMED, &e->timed);
    e->total_wait = join_piles(&g, WAITS, &e->waits);
    join_piles(&g, MEASURED, &e->measured);
    join_piles(&g, FAULTS, &e->faults);
    TRY(place_observations(e));
    e->total_time *= normalise(&e->timed, false);
    normalise(&e->measured, true);
    normalise(&e->faults, false);
    normalise(&e->waits, false);
    e->weighed = e->timed.count ? &e->timed : e->measured.count ? &e->measured : &e->faults;
    e->accesses = e->measured.count ? &e->measured : &e->timed;
    return NULL;
}

void evidence_free(struct evidence *evidence)
{
    vec_free(&evidence->timed);
    vec_free(&evidence->measured);
    vec_free(&evidence->faults);
    vec_free(&evidence->waits);
    interner_free(&evidence->own_lines);
    interner_free(&evidence->spots);
    selection_free(&evidence->selection);
}
