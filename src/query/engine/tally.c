#include "query/engine/tally.h"

enum { MOST_OWN_BYTES = 6 << 20, MOST_DIRECT_KEYS = 1 << 20, PREFETCH_DISTANCE = 16 };

struct tally_worker {
    struct interner own;
    bool shares;          /* its own table has grown too large */
    struct id_map direct; /* by a key's place in width times height: its id in `own`, or 0 */
    uint32_t hashes[BATCH_ROWS], ids[BATCH_ROWS], rows[BATCH_ROWS];
    void *states[BATCH_ROWS];
};

static size_t partition_of(uint32_t hash)
{
    return hash >> (32 - TALLY_PARTITION_BITS);
}

void merge_counts(uint64_t *into, const uint64_t *from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        into[i] += from[i];
}

void tally_expect(struct tally *tally, size_t width, size_t height)
{
    bool fits =
        tally->key_words == 1 && width <= MOST_DIRECT_KEYS && height <= MOST_DIRECT_KEYS / MAX(width, 1);
    tally->width = fits ? (uint32_t)width : 0;
    tally->height = (uint32_t)height;
    for (size_t i = 0; i < MAX_WORKERS; i++)
        if (tally->workers[i])
            tally->workers[i]->direct.count = 0;
}

/* Inlined with a constant number of words, so that the common sizes hash and compare without a loop. */
static inline __attribute__((always_inline)) void find_sized(struct interner *table, size_t words,
                                                             size_t size, const uint64_t *keys,
                                                             const struct batch *batch,
                                                             struct tally_worker *worker)
{
    const uint32_t *rows = batch->rows;
    for (size_t i = 0, count = batch->count; i < count; i++) {
        if (worker->shares && i + PREFETCH_DISTANCE < count) {
            interner_prefetch(table, worker->hashes[rows[i + PREFETCH_DISTANCE]]);
            interner_prefetch_item(table, worker->hashes[rows[i + PREFETCH_DISTANCE / 2]], size);
        }
        worker->ids[i] = interner_put(table, keys + rows[i] * words, words * sizeof(uint64_t), size, NULL);
    }
}

static void find_runs(struct interner *table, size_t size, const uint64_t *keys, const struct batch *batch,
                      uint32_t *ids)
{
    uint64_t key = 0;
    uint32_t id = 0;
    batch_each (row, batch) {
        if (__builtin_expect(!id || keys[row] != key, 0))
            id = interner_put(table, &keys[row], sizeof *keys, size, NULL);
        key = keys[row];
        *ids++ = id;
    }
}

static void find_hashed(const struct tally *tally, struct interner *table, const uint64_t *keys,
                        const struct batch *batch, struct tally_worker *worker)
{
    if (tally->has_runs)
        find_runs(table, tally_record_size(tally), keys, batch, worker->ids);
    else if (tally->key_words == 1)
        find_sized(table, 1, tally_record_size(tally), keys, batch, worker);
    else if (tally->key_words == 2)
        find_sized(table, 2, tally_record_size(tally), keys, batch, worker);
    else
        find_sized(table, tally->key_words, tally_record_size(tally), keys, batch, worker);
}

static void find_directly(const struct tally *tally, const uint64_t *keys, const struct batch *batch,
                          struct tally_worker *worker)
{
    size_t width = tally->width;
    vec_extend(&worker->direct, width * tally->height);
    uint32_t *direct = worker->direct.items;
    uint32_t *ids = worker->ids;
    batch_each (row, batch) {
        uint32_t *id = &direct[(keys[row] >> 32) * width + (uint32_t)keys[row]];
        if (__builtin_expect(!*id, 0))
            *id = interner_put(&worker->own, &keys[row], sizeof *keys, tally_record_size(tally), NULL);
        *ids++ = *id;
    }
}

static void add_found(const struct tally *tally, const struct interner *table, struct tally_worker *worker,
                      const struct batch *batch, row_adder add, void *context)
{
    size_t size = tally_record_size(tally);
    char *first_state = table->items + tally->key_words * sizeof(uint64_t);
    for (size_t i = 0, count = batch->count; i < count; i++)
        worker->states[i] = first_state + (worker->ids[i] - 1) * size;
    add(context, worker->states, batch);
}

/* Sorts the rows by partition, into the worker's. Those of partition p end at ends[p]. */
static void sort_rows(const struct tally *tally, const uint64_t *keys, const struct batch *batch,
                      struct tally_worker *worker, size_t *ends)
{
    size_t words = tally->key_words;
    size_t counts[TALLY_PARTITIONS] = {0};
    batch_each (row, batch) {
        uint32_t hash = words == 2 ? hash_key(keys + row * 2, 2 * sizeof *keys)
                                   : hash_key(keys + row * words, words * sizeof *keys);
        worker->hashes[row] = hash;
        counts[partition_of(hash)]++;
    }
    for (size_t p = 0; p < TALLY_PARTITIONS; p++)
        ends[p] = p ? ends[p - 1] + counts[p - 1] : 0;
    batch_each (row, batch)
        worker->rows[ends[partition_of(worker->hashes[row])]++] = (uint32_t)row;
}

static void add_shared(struct tally *tally, size_t number, const uint64_t *keys, const struct batch *batch,
                       row_adder add, void *context)
{
    struct tally_worker *worker = tally->workers[number];
    size_t ends[TALLY_PARTITIONS];
    sort_rows(tally, keys, batch, worker, ends);
    struct batch part = *batch;
    uint32_t left = (1U << TALLY_PARTITIONS) - 1;
    /* A partition that another worker holds is left for later, unless only such remain. */
    for (size_t step = 0; left; step++) {
        size_t p = (number * 7 + step) % TALLY_PARTITIONS;
        struct tally_partition *partition = &tally->partitions[p];
        if (!(left >> p & 1) ||
            (step < 2 * TALLY_PARTITIONS ? pthread_mutex_trylock : pthread_mutex_lock)(&partition->lock) != 0)
            continue;
        CLEANUP(release_lock) __attribute__((unused)) pthread_mutex_t *held = &partition->lock;
        left &= ~(1U << p);
        part.rows = worker->rows + (p ? ends[p - 1] : 0);
        part.count = ends[p] - (p ? ends[p - 1] : 0);
        find_hashed(tally, &partition->groups, keys, &part, worker);
        if (part.count)
            add_found(tally, &partition->groups, worker, &part, add, context);
        tally_hold_to_budget(tally, partition);
    }
}

void tally_merge_record(struct tally *tally, struct tally_partition *partition, const uint64_t *record)
{
    size_t key_size = tally->key_words * sizeof *record;
    bool is_new;
    uint64_t *into =
        interner_item(&partition->groups,
                      interner_put(&partition->groups, record, key_size, tally_record_size(tally), &is_new),
                      tally_record_size(tally));
    if (is_new)
        memcpy(into, record, tally_record_size(tally));
    else
        tally->merge(tally->context, into + tally->key_words, record + tally->key_words);
}

static void share_groups(struct tally *tally, struct tally_worker *worker)
{
    for (uint32_t id = 1; id <= worker->own.count; id++) {
        const uint64_t *record = interner_item(&worker->own, id, tally_record_size(tally));
        struct tally_partition *partition =
            &tally->partitions[partition_of(hash_key(record, tally->key_words * sizeof *record))];
        HOLD_LOCK(&partition->lock);
        tally_merge_record(tally, partition, record);
        tally_hold_to_budget(tally, partition);
    }
    interner_free(&worker->own);
    vec_free(&worker->direct);
    worker->shares = true;
}

void tally_add(struct tally *tally, size_t worker_number, const uint64_t *keys, const struct batch *batch,
               row_adder add, void *context)
{
    if (!batch->count)
        return;
    if (!tally->workers[worker_number]) {
        tally->workers[worker_number] = xmalloc(sizeof(struct tally_worker));
        memset(tally->workers[worker_number], 0, offsetof(struct tally_worker, hashes));
    }
    struct tally_worker *worker = tally->workers[worker_number];
    if (worker->own.count * tally_record_size(tally) > MOST_OWN_BYTES)
        share_groups(tally, worker);
    if (worker->shares) {
        add_shared(tally, worker_number, keys, batch, add, context);
        return;
    }
    if (tally->width)
        find_directly(tally, keys, batch, worker);
    else
        find_hashed(tally, &worker->own, keys, batch, worker);
    add_found(tally, &worker->own, worker, batch, add, context);
}

static void free_workers(struct tally *tally)
{
    for (size_t i = 0; i < MAX_WORKERS; i++) {
        if (!tally->workers[i])
            continue;
        interner_free(&tally->workers[i]->own);
        vec_free(&tally->workers[i]->direct);
        free(tally->workers[i]);
        tally->workers[i] = NULL;
    }
}

void tally_finish(struct tally *tally)
{
    for (size_t i = 0; i < MAX_WORKERS; i++)
        if (tally->workers[i])
            share_groups(tally, tally->workers[i]);
    free_workers(tally);
}

size_t tally_count(const struct tally *tally)
{
    size_t count = 0;
    for (size_t p = 0; p < TALLY_PARTITIONS; p++)
        count += tally->partitions[p].groups.count;
    return count;
}

uint32_t tally_next(const struct tally *tally, uint32_t group)
{
    for (uint32_t p = group % TALLY_PARTITIONS, id = group / TALLY_PARTITIONS; p < TALLY_PARTITIONS;
         p++, id = 0)
        if (id < tally->partitions[p].groups.count)
            return (id + 1) * TALLY_PARTITIONS + p;
    return 0;
}

uint32_t tally_group(struct tally *tally, const uint64_t *key)
{
    size_t size = tally->key_words * sizeof *key;
    size_t p = partition_of(hash_key(key, size));
    struct interner *groups = &tally->partitions[p].groups;
    uint32_t id = tally->key_words == 1
                      ? interner_put(groups, key, sizeof *key, tally_record_size(tally), NULL)
                      : interner_put(groups, key, size, tally_record_size(tally), NULL);
    return id * TALLY_PARTITIONS + (uint32_t)p;
}

void *tally_find(const struct tally *tally, const uint64_t *key)
{
    size_t size = tally->key_words * sizeof *key;
    size_t p = partition_of(hash_key(key, size));
    uint32_t id = interner_find(&tally->partitions[p].groups, key, size, tally_record_size(tally));
    return id ? tally_state(tally, id * TALLY_PARTITIONS + (uint32_t)p) : NULL;
}

void tally_free(struct tally *tally)
{
    free_workers(tally);
    for (size_t p = 0; p < TALLY_PARTITIONS; p++) {
        struct tally_partition *partition = &tally->partitions[p];
        interner_free(&partition->groups);
        vec_free(&partition->evictions);
        error_free(partition->error);
        partition->error = NULL;
    }
    spill_free(&tally->spill);
}
