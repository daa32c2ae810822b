#include "query/select/access_counts.h"

#include "decode/cpu.h"

/* A store's period has another unit than a load's, so only loads have a cost. */
void count_access(const struct access_kinds *kinds, struct access_counts *counts, const struct batch *batch,
                  size_t row)
{
    uint32_t flags = access_flags(kinds, batch, row);
    bool timed = batch->fields[FIELD(latency)][row] && !(flags & IS_STORE);
    counts->samples++;
    counts->period += weight_of(WEIGHT_PERIOD, batch, row);
    counts->writes += (flags & WRITES) != 0;
    counts->loads += (flags & IS_LOAD) != 0;
    counts->stores += (flags & IS_STORE) != 0;
    counts->locked += (flags & IS_LOCKED) != 0;
    counts->hitm += (flags & IS_HITM) != 0;
    counts->peer += (flags & IS_PEER) != 0;
    counts->timed += timed;
    counts->cost += timed ? weight_of(WEIGHT_COST, batch, row) : 0;
}

void merge_access_counts(void *into, const void *from)
{
    struct access_counts *a = into;
    const struct access_counts *b = from;
    *a = (struct access_counts){a->cost + b->cost,     a->period + b->period, a->loads + b->loads,
                                a->stores + b->stores, a->locked + b->locked, a->hitm + b->hitm,
                                a->peer + b->peer,     a->timed + b->timed,   a->samples + b->samples,
                                a->writes + b->writes};
}

/* IBS says nothing unless a line was modified, so there the CPU model tells whether it can. */
static bool reports_transfers(const struct selected_recording *recording, const struct monitor *monitor)
{
    bool has_snoops = false;
    bool has_levels = false;
    bool ibs = false;
    vec_each (access, &recording->dataset->tables.accesses) {
        has_snoops |= access->snoop != NULL;
        has_levels |= access->level != NULL;
    }
    vec_each (event, &recording->events)
        ibs |= event->chosen && strcmp(event->row->mechanism, "ibs_op") == 0;
    bool usable = amd_hit_state_usable(decode_cpuid(recording->row->cpuid));
    if (monitor && ibs && !usable && !has_snoops)
        monitor_tell(monitor, NOTE("hitm_unknown"),
                     "On this Zen 3 model IBS cannot tell a modified line, so there is no HITM.");
    return has_snoops || (ibs && usable && has_levels);
}

bool tells_ops(const struct tables *tables, bool is_inferred)
{
    vec_each (access, &tables->accesses)
        if ((access->op || access->snoop) && (access->code != 0) == is_inferred)
            return true;
    return false;
}

struct sampled_kinds sampled_kinds_of(const struct selected_recording *recording, bool is_inferred,
                                      const struct monitor *monitor)
{
    struct sampled_kinds sampled = {0};
    vec_each (event, &recording->events) {
        sampled.loads |= event->chosen && strcmp(event->row->period_unit, "stores") != 0;
        sampled.stores |= event->chosen && strcmp(event->row->period_unit, "loads") != 0;
    }
    sampled.transfers = !is_inferred && reports_transfers(recording, monitor) && sampled.loads;
    return tells_ops(&recording->dataset->tables, is_inferred) ? sampled : (struct sampled_kinds){0};
}

struct error *access_kinds_survey(struct access_kinds *kinds, const struct selection *selection,
                                  const struct monitor *monitor)
{
    vec_each (recording, &selection->recordings) {
        TRY(dataset_load(recording->dataset, TABLE_BIT(TABLE_ACCESSES)));
        struct sampled_kinds sampled = sampled_kinds_of(recording, selection->is_inferred, monitor);
        kinds->lacks_transfers |= !sampled.transfers;
        kinds->has_loads |= sampled.loads;
        kinds->has_stores |= sampled.stores;
    }
    return NULL;
}

struct error *access_kinds_begin(struct access_kinds *kinds, struct dataset *dataset)
{
    TRY(dataset_load(dataset, TABLE_BIT(TABLE_ACCESSES)));
    kinds->flags.count = 0;
    vec_each (access, &dataset->tables.accesses)
        vec_push(
            &kinds->flags,
            (same_text(access->op, "load") ? IS_LOAD : 0U) |
                (same_text(access->op, "store") ? IS_STORE : 0U) | (access->locked == 1 ? IS_LOCKED : 0U) |
                (same_text(access->op, "store") || access->locked == 1 || access->is_written_back ? WRITES
                                                                                                  : 0U) |
                (same_text(access->snoop, "hitm") ? IS_HITM : 0U) |
                (same_text(access->snoop, "peer") ? IS_PEER : 0U) |
                (uint32_t)MIN(access->access_size, UINT16_MAX) << SIZE_SHIFT);
    return NULL;
}

void access_kinds_free(struct access_kinds *kinds)
{
    vec_free(&kinds->flags);
}
