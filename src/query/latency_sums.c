#include "query/latency_sums.h"

#include "store/percentile.h"

struct error *latency_sums_add_table(struct latency_sums *sums, const char *keys)
{
    struct grouping *grouping = &sums->tables[sums->table_count++].grouping;
    TRY(grouping_add_keys(grouping, keys));
    return grouping_add_keys(grouping, "op");
}

static void add_sample(void *context, const struct scanned *sample)
{
    struct latency_sums *sums = context;
    if (!sample->access)
        return;
    if (sample->latency)
        vec_push(&sums->latencies, sample->latency);
    for (struct latency_table *table = sums->tables; table < sums->tables + sums->table_count; table++) {
        uint32_t group = grouping_group(&table->grouping, sample);
        vec_extend(&table->sums, (size_t)group + 1);
        struct latency_sum *sum = &table->sums.items[group];
        sum->samples++;
        sum->period += sample->period;
        if (!sample->latency)
            continue;
        sum->latency_count++;
        sum->latency_sum += sample->latency;
        sum->cost += sample->latency * sample->period;
        sum->max = MAX(sum->max, sample->latency);
        vec_push(&table->groups, group);
    }
}

static bool stores_have_own_unit(const struct selection *selection)
{
    vec_each (recording, &selection->recordings)
        vec_each (event, &recording->events)
            if (event->chosen && strcmp(event->unit, "stores") == 0)
                return true;
    return false;
}

static void add_up(struct latency_table *table, bool stores_apart)
{
    size_t op = (size_t)grouping_find(&table->grouping, "op");
    for (uint32_t group = 1; group < table->sums.count; group++) {
        struct latency_sum *sum = &table->sums.items[group];
        sum->is_second_unit = stores_apart && compare_values(grouping_value(&table->grouping, group, op),
                                                             text_value("store")) == 0;
        struct latency_sum *whole = &table->wholes[sum->is_second_unit];
        whole->samples += sum->samples;
        whole->period += sum->period;
        whole->cost += sum->cost;
    }
}

struct error *latency_sums_fill(struct latency_sums *sums, const struct selection *selection)
{
    vec_each (recording, &selection->recordings) {
        struct scan scan = {
            .columns = SCAN_PERIOD | SCAN_ACCESS | SCAN_LATENCY, .visit = add_sample, .context = sums};
        for (size_t i = 0; i < sums->table_count; i++) {
            TRY(grouping_load(&sums->tables[i].grouping, selection, recording));
            scan.columns |= grouping_scan_columns(&sums->tables[i].grouping);
        }
        TRY(scan_samples(selection, recording, &scan));
    }
    for (size_t i = 0; i < sums->table_count; i++)
        add_up(&sums->tables[i], stores_have_own_unit(selection));
    return NULL;
}

/* Finds the value of a rank digit by digit, from the top. It takes linear time whatever the values. */
static uint64_t value_of_rank(const uint64_t *values, size_t count, uint64_t max, size_t rank)
{
    enum { MOST_BITS = 12 };
    unsigned bits = count < 256 ? 4 : MOST_BITS;
    uint32_t counts[1 << MOST_BITS];
    uint64_t prefix = 0;
    for (int shift = (63 - __builtin_clzll(max)) / (int)bits * (int)bits; shift >= 0; shift -= (int)bits) {
        memset(counts, 0, sizeof *counts << bits);
        for (size_t i = 0; i < count; i++)
            counts[bits_at(values[i], (unsigned)shift, bits)] += values[i] >> shift >> bits == prefix;
        uint64_t digit = 0;
        while (rank >= counts[digit])
            rank -= counts[digit++];
        prefix = prefix << bits | digit;
    }
    return prefix;
}

struct percentiles *latency_percentiles(const struct latency_sums *sums, const struct latency_table *table,
                                        const struct ranking *groups)
{
    AUTO_FREE size_t *ends = xcalloc(table->sums.count, sizeof *ends); /* 0: not wanted */
    size_t size = 1;
    vec_each (group, groups) {
        ends[*group] = size;
        size += table->sums.items[*group].latency_count;
    }
    AUTO_FREE uint64_t *gathered = xcalloc(size, sizeof *gathered);
    for (size_t i = 0; i < table->groups.count; i++)
        if (ends[table->groups.items[i]])
            gathered[ends[table->groups.items[i]]++] = sums->latencies.items[i];
    struct percentiles *results = xcalloc(groups->count, sizeof *results);
    for (size_t i = 0; i < groups->count; i++) {
        const struct latency_sum *sum = &table->sums.items[groups->items[i]];
        size_t count = sum->latency_count;
        const uint64_t *values = gathered + ends[groups->items[i]] - count;
        if (count)
            results[i] =
                (struct percentiles){value_of_rank(values, count, sum->max, nearest_rank(count, 50)),
                                     value_of_rank(values, count, sum->max, nearest_rank(count, 90)),
                                     value_of_rank(values, count, sum->max, nearest_rank(count, 99))};
    }
    return results;
}

int costliest_first(const void *table, uint32_t a, uint32_t b)
{
    const struct latency_table *sums = table;
    const struct latency_sum *x = &sums->sums.items[a];
    const struct latency_sum *y = &sums->sums.items[b];
    if (x->is_second_unit != y->is_second_unit)
        return COMPARE(x->is_second_unit, y->is_second_unit);
    int order = x->cost != y->cost ? COMPARE(y->cost, x->cost) : COMPARE(y->period, x->period);
    return order ? order : grouping_compare(&sums->grouping, a, b);
}

void latency_sums_free(struct latency_sums *sums)
{
    for (size_t i = 0; i < sums->table_count; i++) {
        grouping_free(&sums->tables[i].grouping);
        vec_free(&sums->tables[i].sums);
        vec_free(&sums->tables[i].groups);
    }
    vec_free(&sums->latencies);
}
