#include "ingest/summaries.h"

static const char *call_graph_of(const struct event *event)
{
    if (event_has_lbr_stack(event))
        return "lbr";
    if (event_has_dwarf_stack(event))
        return "dwarf";
    bool has_chain_inside = event->is_off_cpu && event->attr.sample_type & SAMPLE_RAW;
    return event->attr.sample_type & SAMPLE_CALLCHAIN || has_chain_inside ? "fp" : NULL;
}

/* Where perf reads the lost count at the end, that count includes what the LOST records told. */
static uint64_t lost_of(const struct event *event)
{
    uint64_t records = MIN(event->lost_records, INT64_MAX / 2);
    uint64_t samples = MIN(event->lost_samples, INT64_MAX / 2);
    return event->attr.read_format & READ_LOST ? MAX(records, samples) : records + samples;
}

static struct event_row row_of(const struct event *event)
{
    const struct attr *attr = &event->attr;
    const struct event_kind *kind = &event->kind;
    bool has_period = !attr->frequency || attr->sample_type & (SAMPLE_PERIOD | SAMPLE_READ);
    const char *branches = attr->sample_type & SAMPLE_BRANCH_STACK ? "branches" : NULL;
    return (struct event_row){
        .name = event->name,
        .pmu = kind->pmu,
        .mechanism = mechanism_name(kind->mechanism),
        .period_unit = kind->period_unit,
        .branch_mode = event_has_lbr_stack(event) ? "call_stack" : branches,
        .call_graph = call_graph_of(event),
        .precise_ip = attr->precise_ip,
        .lost = lost_of(event),
        .precise_distribution = known_unless_negative(kind->precise_distribution),
        .l3_miss_only = known_unless_negative(kind->l3_miss_only),
        .streaming_stores_only = known_unless_negative(kind->streaming_stores_only),
        .period_sum =
            known_if((has_period || !event->samples) && event->period_sum <= INT64_MAX, event->period_sum),
        .ldlat = kind->ldlat,
        .fetchlat = kind->fetchlat,
        .samples = event->samples,
        .mem_samples = event->mem_samples,
        .latency_samples = event->latency_samples,
        .address_samples = event->address_samples,
        .ibs_samples = event->ibs_samples,
        .branches = event->branches,
        .time_samples = event->time_samples,
        .inferred_samples = event->inferred_samples,
        .inferred_addresses = event->inferred_addresses,
        .waits = event->waits,
        .auxiliary = kind->auxiliary,
        .all_branches = attr->branch_sample_type & BRANCH_ANY || !(attr->branch_sample_type & BRANCH_FILTERS),
    };
}

void write_events(const struct events *events, struct writer *writer)
{
    vec_each (event, &events->list) {
        struct event_row row = row_of(*event);
        store_row(writer, TABLE_EVENTS, (*event)->id, &row);
    }
}
