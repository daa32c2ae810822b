#include "query/engine/percentiles.h"

#include "base/ranks.h"

/* Groups that need more words together than this take several scans. */
enum { MOST_WORDS = 6 << 20 };

/* A group's part of the words: a list of its latencies, or how often it had each. */
struct room {
    size_t start, size, used;
    bool counts;
};

struct gathering {
    VEC(struct room) rooms;
    VEC(uint64_t) words;
    pthread_mutex_t lock;
};

// NOLINTNEXTLINE(readability-non-const-parameter): its type is that of a callback
static void add_latencies(void *context, const struct batch *batch, uint64_t *places, size_t worker)
{
    (void)worker;
    struct gathering *g = context;
    const uint64_t *latencies = batch->fields[FIELD(latency)];
    struct room *rooms = g->rooms.items;
    uint64_t *words = g->words.items;
    HOLD_LOCK(&g->lock);
    batch_each (row, batch) {
        struct room *room = &rooms[places[row]];
        size_t at = room->counts ? latencies[row] : room->used++;
        if (at < room->size)
            words[room->start + at] += room->counts ? 1 : latencies[row];
    }
}

/* Finds the value of a rank digit by digit, from the top. It takes linear time whatever the values. */
static uint64_t value_of_rank(const uint64_t *values, size_t count, uint64_t max, size_t rank)
{
    enum { MOST_BITS = 8 };
    unsigned bits = count < 128 ? 4 : MOST_BITS;
    size_t counts[1 << MOST_BITS];
    uint64_t prefix = 0;
    for (int shift = (63 - __builtin_clzll(max)) / (int)bits * (int)bits; shift >= 0; shift -= (int)bits) {
        memset(counts, 0, sizeof *counts << bits);
        for (size_t i = 0; i < count; i++)
            counts[bits_at(values[i], (unsigned)shift, bits)] += values[i] >> shift >> bits == prefix;
        uint64_t digit = 0;
        while (digit + 1 < 1U << bits && rank >= counts[digit])
            rank -= counts[digit++];
        prefix = prefix << bits | digit;
    }
    return prefix;
}

static uint64_t percentile_in(const struct gathering *g, const struct room *room,
                              const struct percentiles *group, double percent)
{
    const uint64_t *words = g->words.items + room->start;
    size_t rank = nearest_rank(group->count, percent);
    if (rank + 1 == group->count)
        return group->max;
    if (!room->counts)
        return value_of_rank(words, room->size, group->max, rank);
    uint64_t value = 0;
    while (value < group->max && rank >= words[value])
        rank -= words[value++];
    return value;
}

static void gathering_free(struct gathering *g)
{
    vec_free(&g->rooms);
    vec_free(&g->words);
}

/* Makes room for as many of the groups as fit, and at least one. */
static void make_rooms(struct gathering *g, const struct percentiles *groups, size_t count)
{
    size_t total = 0;
    g->rooms.count = g->words.count = 0;
    for (size_t i = 0; i < count; i++) {
        bool counts = groups[i].max < groups[i].count;
        size_t size = counts ? groups[i].max + 1 : groups[i].count;
        if (i && total + size > MOST_WORDS)
            break;
        vec_push(&g->rooms, (struct room){total, size, 0, counts});
        total += size;
    }
    vec_extend(&g->words, total);
}

struct error *find_percentiles(struct grouping *grouping, const struct ranking *groups,
                               struct percentiles *results)
{
    CLEANUP(gathering_free) struct gathering g = {.lock = PTHREAD_MUTEX_INITIALIZER};
    for (size_t first = 0; first < groups->count; first += g.rooms.count) {
        make_rooms(&g, results + first, groups->count - first);
        if (!g.words.count)
            continue;
        TRY(grouping_revisit(grouping, &(struct revisit){groups->items + first, g.rooms.count, 0,
                                                         NEEDS(latency), add_latencies, &g}));
        for (size_t i = 0; i < g.rooms.count; i++) {
            struct percentiles *result = &results[first + i];
            if (!result->count)
                continue;
            result->p50 = percentile_in(&g, &g.rooms.items[i], result, 50);
            result->p90 = percentile_in(&g, &g.rooms.items[i], result, 90);
            result->p99 = percentile_in(&g, &g.rooms.items[i], result, 99);
        }
    }
    return NULL;
}
