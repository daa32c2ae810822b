/*
 * Sums rows by a key of a few words, on several threads at once. It knows nothing of samples.
 *
 * A group is a record: its key, then a state that starts as zeros and that the caller adds rows to. Each
 * worker starts with a table of its own, which needs no lock and stays in its cache. Once that grows large,
 * it is merged into a table that all share, and the worker goes on there. So a few groups cost no waiting,
 * and millions are held once and not by every worker. The shared table has partitions with a lock each.
 *
 * Under a budget, a partition that outgrows its share is emptied into a temporary file, cut into slices by
 * the hash of the keys. A group may then lie there in several parts. At the end the slices come back a few at
 * a time, and the parts are merged. So each row is written and read at most once, however many groups there
 * are.
 */
#pragma once

#include "base/spill.h"
#include "query/engine/scan.h"
#include "query/result.h"

enum { TALLY_PARTITION_BITS = 4, TALLY_PARTITIONS = 1 << TALLY_PARTITION_BITS, MAX_KEY_WORDS = 12 };

/* states[i] belongs to the batch's i-th selected row. */
typedef void (*row_adder)(void *context, void *const *states, const struct batch *batch);
typedef void (*state_merger)(const void *context, void *into, const void *from);

struct tally_worker;

/* The caller sets the first part, and the rest starts as zeros. It must not move once rows are added. */
struct tally {
    size_t key_words, state_size; /* the size is a multiple of 8 */
    state_merger merge;
    const void *context; /* for `merge` */
    bool has_runs;       /* the key is one word, and mostly that of the row before */
    size_t budget;       /* in bytes; 0: none. With one, only tally_visit() sees all groups */

    struct spill spill;
    uint32_t width, height;
    struct tally_worker *workers[MAX_WORKERS];
    struct tally_partition {
        pthread_mutex_t lock;
        struct interner groups;
        VEC(struct eviction) evictions;
        struct error *error;
    } partitions[TALLY_PARTITIONS];
};

/*
 * Tells that the key is one word, whose low half is below `width` and whose high half is below `height`,
 * until the next call. Where those are small, an array stands in for the hash table.
 */
void tally_expect(struct tally *tally, size_t width, size_t height);
/* A row's key is at keys[row * key_words]. */
void tally_add(struct tally *tally, size_t worker, const uint64_t *keys, const struct batch *batch,
               row_adder add, void *context);
/* Brings all groups together. The functions below need that, and are for one thread. */
void tally_finish(struct tally *tally);

/*
 * Calls `visit` until it has seen each group once. At each call the tally holds some new groups, and those
 * that `visit` has put in `kept`, which come first in their partitions. After the last it holds at least
 * those.
 */
MUST_USE struct error *tally_visit(struct tally *tally, struct ranking *kept, const struct monitor *monitor,
                                   void (*visit)(void *context), void *context);

size_t tally_count(const struct tally *tally);
/* The group after this one, in no fixed order. 0 stands before the first and after the last. */
uint32_t tally_next(const struct tally *tally, uint32_t group);
#define tally_each(group, tally)                                                                             \
    for (uint32_t(group) = tally_next(tally, 0); (group); (group) = tally_next(tally, group))
/* Adds the group if it is new. Keys and states move then. */
uint32_t tally_group(struct tally *tally, const uint64_t *key);
/* The state of a key's group, or NULL. */
void *tally_find(const struct tally *tally, const uint64_t *key);
/* Drops all groups. It can be used again. */
void tally_free(struct tally *tally);

static inline const uint64_t *tally_key(const struct tally *tally, uint32_t group)
{
    return interner_item(&tally->partitions[group % TALLY_PARTITIONS].groups, group / TALLY_PARTITIONS,
                         tally->key_words * sizeof(uint64_t) + tally->state_size);
}

static inline void *tally_state(const struct tally *tally, uint32_t group)
{
    return (uint64_t *)tally_key(tally, group) + tally->key_words;
}

/* For tally.c and tally_spill.c. The caller holds the partition. */
static inline size_t tally_record_size(const struct tally *tally)
{
    return tally->key_words * sizeof(uint64_t) + tally->state_size;
}

void tally_merge_record(struct tally *tally, struct tally_partition *partition, const uint64_t *record);
void tally_hold_to_budget(struct tally *tally, struct tally_partition *partition);

/* Merges states that are nothing but counts. */
void merge_counts(uint64_t *into, const uint64_t *from, size_t count);
