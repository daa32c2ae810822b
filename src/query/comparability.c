#include "query/comparability.h"

/* Under a fixed frequency the period follows the clock speed, which can differ this much between runs. */
#define SIMILAR_PERIODS 1.25

struct method {
    double samples, periods;
    int64_t ldlat;
    bool l3_miss_only;
};

static struct method method_of(const struct selected_recording *recording)
{
    struct method method = {0};
    vec_each (event, &recording->events) {
        if (!event->chosen)
            continue;
        method.samples += (double)event->samples;
        method.periods += (double)event->samples * (double)event->mean_period;
        method.ldlat = MAX(method.ldlat, event->ldlat);
        method.l3_miss_only |= event->l3_miss_only;
    }
    return method;
}

static void compare_methods(const struct selection *pair)
{
    const struct monitor *monitor = pair->request->monitor;
    struct method old = method_of(&pair->recordings.items[0]);
    struct method new = method_of(&pair->recordings.items[1]);
    if (old.ldlat != new.ldlat || old.l3_miss_only != new.l3_miss_only)
        monitor_warning(monitor, "the recordings differ in %s, so they sampled different accesses.",
                        old.ldlat != new.ldlat ? "ldlat" : "l3missonly");
    bool follows_rate = pair->weight == WEIGHT_SAMPLES || pair->weight == WEIGHT_LATENCY;
    if (!follows_rate || pair->request->relative || old.periods <= 0 || new.periods <= 0)
        return;
    double ratio = new.periods / new.samples / (old.periods / old.samples);
    if (MAX(ratio, 1 / ratio) > SIMILAR_PERIODS)
        monitor_warning(monitor,
                        "one recording was sampled %.3g times as densely as the other, which this weight "
                        "shows as a change. Use --weight %s, or --relative.",
                        MAX(ratio, 1 / ratio), pair->weight == WEIGHT_SAMPLES ? "period" : "cost");
}

static struct error *compare_names(const struct selection *pair, const struct selected_recording *side,
                                   const struct selected_recording *other)
{
    struct select row = select_rows(
        pair->database,
        "SELECT dso FROM _binaries WHERE id " IN_RECORDING " AND samples AND symbols_from IS NULL "
        "AND short_name IN (SELECT short_name FROM _binaries WHERE id " IN_RECORDING
        " AND samples AND symbols_from IS NOT NULL) ORDER BY samples DESC",
        ID_RANGE(side->base), ID_RANGE(other->base));
    if (select_next(&row))
        monitor_warning(pair->request->monitor,
                        "%s has names in %s but not in %s, so its rows do not match by name. Supply it with "
                        "`perfdb symbolize -r %lld --binaries DIR`.",
                        select_text(&row, 0), other->name, side->name, (long long)side->id);
    return select_end(&row);
}

struct error *warn_if_incomparable(const struct selection *pair)
{
    const struct selected_recording *recordings = pair->recordings.items;
    compare_methods(pair);
    TRY(compare_names(pair, &recordings[0], &recordings[1]));
    return compare_names(pair, &recordings[1], &recordings[0]);
}
