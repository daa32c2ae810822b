/* The groups of a tally that pass its budget, on their way to a temporary file and back. See tally.h. */
#include <endian.h>

#include "query/engine/tally.h"

enum { SLICES = 256, RETURNING_BYTES = 24 << 20, LOOK_AHEAD = 16 };

/* One emptying of a partition. Each word of a record is a byte with its length, and then its low bytes. */
struct eviction {
    uint64_t offset;
    size_t records;
    uint32_t starts[SLICES + 1];
};

static char *pack_record(char *out, const uint64_t *record, size_t words)
{
    for (size_t i = 0; i < words; i++) {
        uint64_t word = htole64(record[i]);
        size_t length = record[i] ? (size_t)(71 - __builtin_clzll(record[i])) / 8 : 0;
        *out++ = (char)length;
        memcpy(out, &word, sizeof word);
        out += length;
    }
    return out;
}

static const char *unpack_record(const char *in, uint64_t *record, size_t words)
{
    for (size_t i = 0; i < words; i++) {
        size_t length = (uint8_t)*in++;
        memcpy(&record[i], in, sizeof *record);
        record[i] = le64toh(record[i]) & ((UINT64_C(1) << 4 * length << 4 * length) - 1);
        in += length;
    }
    return in;
}

/* The table's slots have the hashes at hand. Those of slice s end at ends[s]. */
static void sort_by_slice(const struct interner *groups, uint32_t *ids, uint32_t *ends)
{
    enum { SLICE_SHIFT = 32 - TALLY_PARTITION_BITS - 8 };
    uint32_t counts[SLICES] = {0};
    for (size_t at = 0; at <= groups->mask; at++)
        counts[(groups->slots[at].hash >> SLICE_SHIFT) % SLICES] += groups->slots[at].id != 0;
    for (size_t slice = 0; slice < SLICES; slice++)
        ends[slice] = slice ? ends[slice - 1] + counts[slice - 1] : 0;
    for (size_t at = 0; at <= groups->mask; at++)
        if (groups->slots[at].id)
            ids[ends[(groups->slots[at].hash >> SLICE_SHIFT) % SLICES]++] = groups->slots[at].id;
}

static void evict(struct tally *tally, struct tally_partition *partition)
{
    struct interner *groups = &partition->groups;
    size_t size = tally_record_size(tally);
    if (!groups->count)
        return;
    struct eviction eviction = {.records = groups->count};
    AUTO_FREE uint32_t *ids = xcalloc(groups->count + LOOK_AHEAD, sizeof *ids);
    uint32_t ends[SLICES];
    sort_by_slice(groups, ids, ends);
    AUTO_TEXT bytes = {0};
    vec_reserve(&bytes, (groups->count + 1) * (size + size / 8));
    for (size_t slice = 0, i = 0; slice < SLICES; eviction.starts[++slice] = (uint32_t)bytes.count)
        for (; i < ends[slice]; i++) {
            const char *soon = interner_item(groups, ids[i + LOOK_AHEAD] ?: 1, size);
            __builtin_prefetch(soon);
            __builtin_prefetch(soon + size - 1);
            bytes.count = (size_t)(pack_record(bytes.items + bytes.count, interner_item(groups, ids[i], size),
                                               size / 8) -
                                   bytes.items);
        }
    struct spilled place = {0};
    partition->error = partition->error ?: spill_add(&tally->spill, &bytes, &place);
    eviction.offset = place.offset;
    vec_push(&partition->evictions, eviction);
    interner_clear(groups);
}

void tally_hold_to_budget(struct tally *tally, struct tally_partition *partition)
{
    enum { SLOT_BYTES = 2 * sizeof(struct intern_slot) };
    if (tally->budget &&
        partition->groups.count * (tally_record_size(tally) + SLOT_BYTES) > tally->budget / TALLY_PARTITIONS)
        evict(tally, partition);
}

struct returning {
    struct tally *tally;
    size_t first_slice, end_slice;
};

static struct error *bring_back(void *context, size_t number, size_t worker)
{
    (void)worker;
    const struct returning *r = context;
    struct tally_partition *partition = &r->tally->partitions[number];
    size_t size = tally_record_size(r->tally);
    AUTO_FREE uint64_t *record = xmalloc(size);
    AUTO_TEXT bytes = {0};
    vec_each (eviction, &partition->evictions) {
        size_t length = eviction->starts[r->end_slice] - eviction->starts[r->first_slice];
        TRY(spill_read(&r->tally->spill,
                       (struct spilled){eviction->offset + eviction->starts[r->first_slice], length},
                       &bytes));
        text_add_bytes(&bytes, &(uint64_t){0}, sizeof(uint64_t)); /* a word is read whole */
        for (const char *in = bytes.items; in < bytes.items + length;) {
            in = unpack_record(in, record, size / 8);
            tally_merge_record(r->tally, partition, record);
        }
    }
    return NULL;
}

/* Drops all other groups, and gives these their new ids. */
static void keep_only(struct tally *tally, struct ranking *groups)
{
    size_t size = tally_record_size(tally);
    AUTO_FREE char *records = xcalloc(groups->count, size);
    for (size_t i = 0; i < groups->count; i++)
        memcpy(records + i * size, tally_key(tally, groups->items[i]), size);
    for (size_t p = 0; p < TALLY_PARTITIONS; p++)
        interner_clear(&tally->partitions[p].groups);
    for (size_t i = 0; i < groups->count; i++) {
        groups->items[i] = tally_group(tally, (const uint64_t *)(void *)(records + i * size));
        memcpy((void *)tally_key(tally, groups->items[i]), records + i * size, size);
    }
}

static struct error *evict_rest(void *context, size_t number, size_t worker)
{
    (void)worker;
    struct tally_partition *partition = &((struct tally *)context)->partitions[number];
    evict(context, partition);
    interner_free(&partition->groups);
    struct error *error = partition->error;
    partition->error = NULL;
    return error;
}

static size_t evicted_bytes(const struct tally *tally)
{
    size_t records = 0;
    for (size_t p = 0; p < TALLY_PARTITIONS; p++)
        vec_each (eviction, &tally->partitions[p].evictions)
            records += eviction->records;
    return records * tally_record_size(tally);
}

struct error *tally_visit(struct tally *tally, struct ranking *kept, const struct monitor *monitor,
                          void (*visit)(void *context), void *context)
{
    if (!evicted_bytes(tally)) {
        visit(context);
        return NULL;
    }
    TRY(run_in_parallel(
        &(struct parallel_work){TALLY_PARTITIONS, MAX_WORKERS, evict_rest, tally, monitor, NULL}));
    size_t slices = MAX((size_t)RETURNING_BYTES * SLICES / evicted_bytes(tally), 1);
    for (struct returning r = {tally, 0, 0}; r.end_slice < SLICES; r.first_slice = r.end_slice) {
        r.end_slice = MIN(r.first_slice + slices, SLICES);
        TRY(run_in_parallel(
            &(struct parallel_work){TALLY_PARTITIONS, MAX_WORKERS, bring_back, &r, monitor, NULL}));
        visit(context);
        keep_only(tally, kept);
    }
    for (size_t p = 0; p < TALLY_PARTITIONS; p++)
        vec_free(&tally->partitions[p].evictions);
    spill_free(&tally->spill);
    return NULL;
}
