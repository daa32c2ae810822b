#include "ingest/branches.h"

#include "decode/branch.h"

enum { EDGE_CACHE_BITS = 15, MAX_DIGITS = 20 };

struct edge_key {
    uint32_t event, from, to, flags;
};

struct edge {
    struct edge_key key;
    uint64_t count, timed_count, cycles;
};

struct cached_edge {
    uint64_t from, to;
    uint64_t stamps;
    uint32_t event_and_flags, id;
};

/* An entry does not say whose address it holds. */
static uint32_t locate_end(struct locations *locations, const struct space *user, uint64_t ip)
{
    struct spaces *spaces = locations->spaces;
    bool maybe_kernel = ip >> 63 || (spaces->image.start && ip >= spaces->image.start) ||
                        map_tree_find(spaces->kernel.mappings, ip);
    bool in_kernel = maybe_kernel && !map_tree_find(user->mappings, ip);
    return locate(locations, in_kernel ? &spaces->kernel : user, ip, ORIGIN_LBR).id;
}

static inline uint32_t edge_of(struct branches *branches, uint32_t event, const struct space *space,
                               struct branch branch)
{
    struct cached_edge wanted = {branch.from, branch.to,
                                 (uint64_t)space->stamp << 32 | branches->locations->spaces->kernel.stamp,
                                 event << 16 | branch.flags, 0};
    uint64_t hash =
        hash_mix(branch.from + (branch.to << 20), wanted.stamps + ((uint64_t)wanted.event_and_flags << 40));
    struct cached_edge *cached = &branches->cache[hash >> (64 - EDGE_CACHE_BITS)];
    if (memcmp(cached, &wanted, offsetof(struct cached_edge, id)) != 0) {
        struct edge_key key = {event, locate_end(branches->locations, space, branch.from), 0, branch.flags};
        key.to = locate_end(branches->locations, space, branch.to);
        wanted.id = intern(&branches->edges, struct edge, &key, NULL);
        *cached = wanted;
    }
    return cached->id;
}

/* Returns the entry as the list holds it. */
static inline uint64_t count_branch(struct branches *branches, struct event *event, const struct space *space,
                                    struct branch branch)
{
    if (!branch.from && !branch.to)
        return 0;
    uint32_t id = edge_of(branches, event->id, space, branch);
    struct edge *edge = interned(&branches->edges, struct edge, id);
    edge->count++;
    edge->timed_count += branch.cycles != 0;
    edge->cycles += branch.cycles;
    event->branches++;
    return (uint64_t)id << 16 | branch.cycles;
}

static char *start_list(struct text *list, size_t count)
{
    vec_reserve(list, count * (MAX_DIGITS + 2) + 2);
    list->items[0] = '[';
    return list->items + 1;
}

/* `end` follows the comma after the last number. */
static void put_list(struct row *row, const struct text *list, char *end)
{
    end[-1] = ']';
    put_bytes(row, CELL_TEXT, list->items, (size_t)(end - list->items));
}

static void put_counters(struct row *row, struct text *list, struct words counters)
{
    if (!counters.count) {
        put_text(row, NULL);
        return;
    }
    char *out = start_list(list, counters.count);
    for (size_t i = 0; i < counters.count; i++) {
        uint64_t value = word_at(counters, i);
        if (value >> 63) /* SQLite's integers are signed */
            *out++ = '-';
        out = write_decimal(out, value >> 63 ? -value : value);
        *out++ = ',';
    }
    put_list(row, list, out);
}

void branches_add(struct branches *branches, uint32_t sample_id, struct event *event,
                  const struct sample *sample, const struct space *space)
{
    if (!branches->cache)
        branches->cache = xcalloc(1 << EDGE_CACHE_BITS, sizeof *branches->cache);
    struct row row = writer_row(branches->locations->spaces->writer, TABLE_BRANCH_STACKS, sample_id);
    put_known(&row, event->attr.branch_sample_type & BRANCH_HW_INDEX ? (int64_t)sample->hw_index : -1);
    put_counters(&row, &branches->list, sample->branch_counters);
    size_t count = branch_count(sample);
    char *out = start_list(&branches->list, count);
    for (size_t i = 0; i < count; i++) {
        out = write_decimal(out, count_branch(branches, event, space, decode_branch(sample->branches, i)));
        *out++ = ',';
    }
    put_list(&row, &branches->list, out);
}

void branches_write_edges(const struct branches *branches)
{
    for (uint32_t id = 1; id <= branches->edges.count; id++) {
        const struct edge *edge = interned(&branches->edges, struct edge, id);
        struct branch_description description = describe_branch(edge->key.flags);
        struct row row = writer_row(branches->locations->spaces->writer, TABLE_EDGES, id);
        put_integer(&row, edge->key.event);
        put_integer(&row, edge->key.from);
        put_integer(&row, edge->key.to);
        put_known(&row, description.mispredicted);
        put_text(&row, description.type);
        put_text(&row, description.speculation);
        put_integer(&row, description.in_transaction);
        put_integer(&row, description.aborted);
        put_word(&row, edge->count);
        put_word(&row, edge->timed_count);
        put_nonzero(&row, edge->cycles);
    }
}

void branches_free(struct branches *branches)
{
    interner_free(&branches->edges);
    free(branches->cache);
    vec_free(&branches->list);
}
