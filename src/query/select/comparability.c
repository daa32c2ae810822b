#include "query/select/comparability.h"

/* Under a fixed frequency the period follows the clock speed, which can differ this much between runs. */
#define SIMILAR_PERIODS 1.25

struct method {
    double samples, periods;
    uint64_t ldlat, fetchlat;
    bool l3_miss_only, streaming_stores_only;
};

static struct method method_of(const struct selected_recording *recording)
{
    struct method method = {0};
    vec_each (event, &recording->events) {
        const struct event_row *row = event->row;
        if (!event->chosen)
            continue;
        method.samples += (double)row->samples;
        method.periods += (double)known_or(row->period_sum, 0);
        method.ldlat = MAX(method.ldlat, row->ldlat);
        method.fetchlat = MAX(method.fetchlat, row->fetchlat);
        method.l3_miss_only |= row->l3_miss_only == 1;
        method.streaming_stores_only |= row->streaming_stores_only == 1;
    }
    return method;
}

static const char *differing_filter(struct method old, struct method new)
{
    if (old.ldlat != new.ldlat)
        return "ldlat";
    if (old.fetchlat != new.fetchlat)
        return "fetchlat";
    if (old.streaming_stores_only != new.streaming_stores_only)
        return "strmst";
    return old.l3_miss_only != new.l3_miss_only ? "l3missonly" : NULL;
}

static void compare_methods(const struct selection *pair, bool compares_shares)
{
    const struct monitor *monitor = pair->question->monitor;
    struct method old = method_of(&pair->recordings.items[0]);
    struct method new = method_of(vec_last(&pair->recordings));
    if (differing_filter(old, new))
        monitor_tell(monitor, WARNING("sampling_differs", NAMED("filter", differing_filter(old, new))),
                     "the recordings differ in %s, so they sampled different accesses.",
                     differing_filter(old, new));
    bool follows_rate = pair->weight == WEIGHT_SAMPLES || pair->weight == WEIGHT_LATENCY;
    if (!follows_rate || compares_shares || old.periods <= 0 || new.periods <= 0)
        return;
    double ratio = new.periods / new.samples / (old.periods / old.samples);
    if (MAX(ratio, 1 / ratio) > SIMILAR_PERIODS)
        monitor_tell(monitor, WARNING("rates_differ", COUNTED("ratio", ratio)),
                     "one recording was sampled %.3g times as densely as the other, which this weight "
                     "shows as a change. Use --weight %s, or --relative.",
                     MAX(ratio, 1 / ratio), pair->weight == WEIGHT_SAMPLES ? "period" : "cost");
}

/* Warns of the most sampled binary that has no names in `side`, but has some in `other`. */
static void compare_names(const struct selection *pair, const struct tables *side, const struct tables *other)
{
    CLEANUP(interner_free) struct interner named = {0};
    vec_each (binary, &other->binaries)
        if (binary->samples && binary->symbols_from)
            intern(&named, uint64_t, &(uint64_t){pooled_word(binary->short_name)}, NULL);
    const struct binary_row *worst = NULL;
    vec_each (binary, &side->binaries)
        if (binary->dso && !binary->symbols_from && binary->samples > (worst ? worst->samples : 0) &&
            intern_find(&named, uint64_t, &(uint64_t){pooled_word(binary->short_name)}))
            worst = binary;
    AUTO_TEXT database = {0};
    add_database_option(&database, pair->question->session->database);
    if (worst)
        monitor_tell(pair->question->monitor,
                     WARNING("names_on_one_side", NAMED("dso", worst->dso),
                             NAMED("lacking_in", side->recording->name)),
                     "%s has names in %s but not in %s, so its rows do not match by name. Supply it with "
                     "`perfdb symbolize%s -r %u --binaries DIR`.",
                     worst->dso, other->recording->name, side->recording->name, text_string(&database),
                     side->recording->id);
}

static struct error *compare_ownership(const struct selection *pair, struct dataset *side)
{
    TRY(dataset_load(side, CODE_TABLES));
    if (!side->lens.has_own)
        monitor_tell(pair->question->monitor,
                     WARNING("own_on_one_side", NAMED("lacking_in", side->tables.recording->name)),
                     "nothing in %s matches --own, so its samples stay where they were taken, which shows "
                     "as a change. "
                     "Build it with -g, and import it without --no-source.",
                     side->tables.recording->name);
    return NULL;
}

struct error *warn_if_incomparable(const struct selection *pair, bool compares_shares)
{
    /* The first of the old runs and the last of the new stand for the rest. */
    const struct selected_recording recordings[] = {pair->recordings.items[0], *vec_last(&pair->recordings)};
    compare_methods(pair, compares_shares);
    for (size_t side = 0; side < 2; side++)
        TRY(dataset_load(recordings[side].dataset, TABLE_BIT(TABLE_BINARIES)));
    for (size_t side = 0; side < 2; side++)
        compare_names(pair, &recordings[side].dataset->tables, &recordings[!side].dataset->tables);
    for (size_t side = 0; pair->question->lens.own && side < 2; side++)
        TRY(compare_ownership(pair, recordings[side].dataset));
    return NULL;
}
