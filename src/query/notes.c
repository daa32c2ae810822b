#include "query/notes.h"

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
        monitor_notice(monitor, "Left out, as they count other units (see --event): %s",
                       text_string(&others));
    vec_each (recording, &selection->recordings)
        if (!recording->complete)
            monitor_warning(monitor, "recording %s is cut short or damaged, so totals may be too low.",
                            recording->name);
}

struct sampling {
    int64_t lowest_ldlat, ldlat, latency_samples;
    bool l3_miss_only, ibs;
};

static struct sampling sampling_of(const struct selection *selection)
{
    struct sampling all = {0};
    vec_each (recording, &selection->recordings) {
        vec_each (event, &recording->events) {
            if (!event->chosen)
                continue;
            if (event->latency_samples)
                all.lowest_ldlat = all.latency_samples ? MIN(all.lowest_ldlat, event->ldlat) : event->ldlat;
            all.ldlat = MAX(all.ldlat, event->ldlat);
            all.latency_samples += event->latency_samples;
            all.l3_miss_only |= event->l3_miss_only;
            all.ibs |= strcmp(event->mechanism, "ibs_op") == 0;
        }
    }
    return all;
}

void describe_filtering(const struct selection *selection)
{
    struct sampling sampling = sampling_of(selection);
    const struct monitor *monitor = selection->request->monitor;
    if (sampling.latency_samples && sampling.lowest_ldlat < sampling.ldlat)
        monitor_warning(monitor,
                        "ldlat ranges from %lld to %lld cycles, so loads in between are under-counted or "
                        "missing in some events.",
                        (long long)sampling.lowest_ldlat, (long long)sampling.ldlat);
    else if (sampling.ldlat)
        monitor_notice(monitor, "Only slow loads count: those under ldlat=%lld cycles were never sampled.",
                       (long long)sampling.ldlat);
    if (sampling.l3_miss_only)
        monitor_notice(monitor, "With l3missonly only L3 misses were sampled, so totals are biased.");
}

static void describe_cost(const struct selection *selection)
{
    if (!has_word("loads stores ops", selection->unit))
        monitor_notice(selection->request->monitor,
                       "The period counts %s, not loads or ops, so only the shares of cost mean something.",
                       selection->unit);
}

void describe_memory_bias(const struct selection *selection)
{
    struct sampling sampling = sampling_of(selection);
    const struct monitor *monitor = selection->request->monitor;
    describe_filtering(selection);
    if (!sampling.latency_samples) {
        monitor_notice(monitor, "No latencies were recorded, so rows are ranked by accesses. %s",
                       sampling.ibs ? "Add -W or --raw-samples to `perf record`."
                                    : "`perf mem record` records them for loads.");
        return;
    }
    if (sampling.ibs)
        monitor_notice(monitor,
                       "IBS times only the loads that miss L1, so do not compare latencies with PEBS's.");
    if (selection->weight != WEIGHT_LATENCY)
        describe_cost(selection);
}

void describe_weight(const struct selection *selection)
{
    static const char *const meanings[] = {[WEIGHT_SAMPLES] = "samples",
                                           [WEIGHT_LATENCY] = "sampled latency, in cycles",
                                           [WEIGHT_COST] = "cost, which is latency times period"};
    bool could_wait = !selection->request->weight && sampling_of(selection).latency_samples;
    monitor_notice(selection->request->monitor, "Weight: %s.%s",
                   selection->weight == WEIGHT_PERIOD ? selection->unit : meanings[selection->weight],
                   could_wait ? " For the time spent waiting for memory, add --weight cost." : "");
    if (selection->weight >= WEIGHT_LATENCY)
        describe_memory_bias(selection);
    else
        describe_filtering(selection);
}

void note_dropped_ranges(const struct monitor *monitor, uint64_t count)
{
    if (count)
        monitor_notice(
            monitor, "%s",
            inflected((int64_t)count, "# range{|s} ran backwards or crossed binaries, and {is|are} left out.")
                .text);
}
