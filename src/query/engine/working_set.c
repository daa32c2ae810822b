#include "query/engine/working_set.h"

#include <math.h>

#include "base/intern.h"

enum { PAGE = 4096, FEWEST_REPEATS = 5, COARSER = 8, MISSED_AT_ENDS = 6 /* gaps between addresses */ };
enum { SLOTS = 64 /* in a page */, MOST_OF_RARE = 10 /* addresses in a piece */ };

#define DOUBT 2.5

struct census {
    double seen, once, twice;
    double repeats;  /* addresses in a piece that an earlier one has */
    double crowding; /* how much oftener than by chance two rare pieces have one slot in their pages */
};

/* The pieces that start at one offset of their pages. */
struct slot {
    double once;
    double addresses; /* of the rare pieces: a hot variable says nothing about an array */
};

/* Chao's estimator for each slot, if all that are used have equally many pieces, over that for all at once.
 */
static double crowding_of(const struct slot *slots, double once)
{
    double pairs = 0, used_slots = 0; /* NOLINT(readability-isolate-declaration) */
    for (const struct slot *slot = slots; slot < slots + SLOTS; slot++) {
        pairs += slot->once * (slot->addresses - 1);
        used_slots += slot->once / fmax(slot->addresses, 1);
    }
    return once > 1 ? fmax(pairs * used_slots / (once * (once - 1)), 1) : 1;
}

static struct census count_pieces(const struct addresses *addresses, uint64_t size)
{
    struct census census = {0};
    struct slot slots[SLOTS] = {0};
    for (size_t first = 0, next = 0; first < addresses->count; first = next) {
        while (next < addresses->count && addresses->items[next] / size == addresses->items[first] / size)
            next++;
        census.seen++;
        census.once += next - first == 1;
        census.twice += next - first == 2;
        struct slot *slot = &slots[addresses->items[first] / size * size % PAGE / (PAGE / SLOTS)];
        slot->once += next - first == 1;
        slot->addresses += next - first <= MOST_OF_RARE ? (double)(next - first) : 0;
    }
    census.crowding = crowding_of(slots, census.once);
    census.repeats = (double)addresses->count - census.seen;
    return census;
}

/*
 * `doubt` is in standard deviations. The error of those that were not seen is a factor, and not a sum.
 * Crowding may also come from two arrays with different steps, so the lower bound does not count on it.
 */
static double pieces_of(struct census census, double doubt)
{
    double unseen = census.once * (census.once - 1) / 2 / (census.twice + 1);
    if (unseen <= 0)
        return census.seen + fmax(doubt, 0) * census.once;
    double variance = 1 / unseen + 4 / census.once + 1 / (census.twice + 1); /* over the square of `unseen` */
    double factor = exp(doubt * sqrt(variance));
    if (doubt > 0 && census.once > census.repeats) { /* a few pairs may be mere chance */
        double fewest_pairs = pow(fmax(sqrt(census.twice) - doubt / 2, 0), 2);
        factor = fewest_pairs > 0 ? fmax(factor, (census.twice + 1) / fewest_pairs) : INFINITY;
    }
    return census.seen + unseen * factor * (doubt < 0 ? 1 : census.crowding);
}

/* The part of a page's lines that any address has, as half for a step of two lines. A few tell nothing. */
static double used_part_of_page(const struct addresses *addresses)
{
    enum { FEWEST_FOR_EACH = 8 };
    uint64_t used = 0;
    vec_each (address, addresses)
        used |= UINT64_C(1) << *address % PAGE / (PAGE / SLOTS);
    return addresses->count < (size_t)FEWEST_FOR_EACH * SLOTS ? 1
                                                              : (double)__builtin_popcountll(used) / SLOTS;
}

/* By the smallest pieces, from `size` on, that repeat often enough. */
static double bytes_from(const struct addresses *addresses, uint64_t size, double span)
{
    for (; (double)size < span && size < UINT64_MAX / COARSER; size = size < PAGE ? PAGE : size * COARSER) {
        struct census census = count_pieces(addresses, size);
        if (census.repeats >= FEWEST_REPEATS &&
            (census.twice >= FEWEST_REPEATS || census.once < census.repeats))
            return pieces_of(census, 0) * (double)size;
    }
    return span;
}

struct working_set estimate_working_set(struct addresses *addresses, uint64_t line_size)
{
    if (!addresses->count)
        return (struct working_set){0};
    vec_sort(addresses, rising_numbers);
    double line = (double)line_size;
    uint64_t lines_apart = *vec_last(addresses) / line_size - *addresses->items / line_size;
    double span = fmin(((double)lines_apart + 1) * line, (double)INT64_MAX / 2);
    struct census lines = count_pieces(addresses, line_size);
    /* The first and the last address of a sample lie a little within the ends. */
    double high =
        fmin(span * (1 + MISSED_AT_ENDS / (double)addresses->count), pieces_of(lines, DOUBT) * line);
    for (uint64_t size = PAGE; (double)size < high; size *= COARSER)
        high = fmin(high, pieces_of(count_pieces(addresses, size), DOUBT) * (double)size);
    high = fmin(high, (double)INT64_MAX / 2);
    double low = fmin(pieces_of(lines, -DOUBT) * line, high);
    double in_pages = bytes_from(addresses, PAGE, span);
    double bytes = fmin(bytes_from(addresses, line_size, span), in_pages * used_part_of_page(addresses));
    return (struct working_set){(uint64_t)fmax(low, fmin(bytes, high)), (uint64_t)low, (uint64_t)high,
                                (uint64_t)ceil(in_pages / PAGE),
                                (lines.once + 2 * lines.twice) / (double)addresses->count};
}

bool is_picked(uint64_t position, uint64_t count)
{
    return (hash_mix(hash_mix(1, position), 0) >> 8) % (count / WORKING_SET_SAMPLES + 1) == 0;
}

struct collection {
    const uint64_t *counts;
    VEC(struct addresses) of_group;
    pthread_mutex_t lock;
};

/* NOLINTNEXTLINE(readability-non-const-parameter): see struct revisit */
static void collect(void *context, const struct batch *batch, uint64_t *slots, size_t worker)
{
    (void)worker;
    struct collection *c = context;
    HOLD_LOCK(&c->lock);
    batch_each (row, batch) {
        uint64_t address = batch->fields[FIELD(addr)][row];
        if (address && is_picked(batch->position + row, c->counts[slots[row]]))
            vec_push(&c->of_group.items[slots[row]], address);
    }
}

static void collection_free(struct collection *c)
{
    vec_each (addresses, &c->of_group)
        vec_free(addresses);
    vec_free(&c->of_group);
}

struct error *find_working_sets(struct grouping *grouping, const struct ranking *groups,
                                const uint64_t *counts, struct working_set *sets)
{
    CLEANUP(collection_free) struct collection c = {counts, .lock = PTHREAD_MUTEX_INITIALIZER};
    vec_extend(&c.of_group, groups->count);
    TRY(grouping_revisit(
        grouping, &(struct revisit){groups->items, groups->count, NEEDS(addr), NEEDS(addr), collect, &c}));
    for (size_t i = 0; i < groups->count; i++)
        sets[i] = estimate_working_set(&c.of_group.items[i],
                                       grouping->selection->recordings.items->row->line_mask + 1);
    return NULL;
}
