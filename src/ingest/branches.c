#include "ingest/branches.h"

#include "decode/branch.h"

enum { MAX_DIGITS = 20 };

struct edge_key {
    uint32_t event, from, to, flags;
};

struct edge {
    struct edge_key key;
    uint64_t count, timed_count, cycles;
};

struct edge_question {
    uint64_t from, to;
    uint32_t stamp, event_and_flags;
};

struct known_edge {
    struct edge_question key;
    uint64_t id;
};

struct branch_entry {
    struct edge_question question;
    uint32_t flags, cycles;
    uint32_t edge; /* 0: an unfilled slot */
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

/* Each step runs over the whole stack and prefetches for the next, so that the cache misses overlap. */
static void read_entries(struct branches *branches, uint32_t event, const struct sample *sample,
                         const struct space *space)
{
    size_t count = branch_count(sample);
    if (branches->kernel_stamp != branches->locations->spaces->kernel.stamp)
        memo_free(&branches->known);
    branches->kernel_stamp = branches->locations->spaces->kernel.stamp;
    memo_reserve(&branches->known, struct known_edge, count);
    vec_reserve(&branches->entries, count);
    branches->entries.count = count;
    for (size_t i = 0; i < count; i++) {
        struct branch branch = decode_branch(sample->branches, i);
        struct edge_question question = {branch.from, branch.to, space->stamp, event << 16 | branch.flags};
        branches->entries.items[i] = (struct branch_entry){question, branch.flags, branch.cycles, 0};
        memo_prefetch(&branches->known, struct known_edge, &question);
    }
}

static void find_edges(struct branches *branches, uint32_t event, const struct space *space)
{
    vec_each (entry, &branches->entries) {
        if (!entry->question.from && !entry->question.to)
            continue;
        struct known_edge *known = memo_entry(&branches->known, struct known_edge, &entry->question);
        if (!known->id) {
            struct edge_key key = {event, locate_end(branches->locations, space, entry->question.from), 0,
                                   entry->flags};
            key.to = locate_end(branches->locations, space, entry->question.to);
            known->id = intern(&branches->edges, struct edge, &key, NULL);
        }
        entry->edge = (uint32_t)known->id;
        __builtin_prefetch(&interned(&branches->edges, struct edge, entry->edge)->timed_count, 1);
    }
}

static void count_edges(struct branches *branches, struct event *event)
{
    vec_each (entry, &branches->entries) {
        if (!entry->edge)
            continue;
        struct edge *edge = interned(&branches->edges, struct edge, entry->edge);
        edge->count++;
        edge->timed_count += entry->cycles != 0;
        edge->cycles += entry->cycles;
        event->branches++;
    }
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
    read_entries(branches, event->id, sample, space);
    struct row row = writer_row(branches->locations->spaces->writer, TABLE_BRANCH_STACKS, sample_id);
    put_known(&row, event->attr.branch_sample_type & BRANCH_HW_INDEX ? (int64_t)sample->hw_index : -1);
    put_counters(&row, &branches->list, sample->branch_counters);
    find_edges(branches, event->id, space);
    char *out = start_list(&branches->list, branches->entries.count);
    vec_each (entry, &branches->entries) {
        out = write_decimal(out, entry->edge ? (uint64_t)entry->edge << 16 | entry->cycles : 0);
        *out++ = ',';
    }
    put_list(&row, &branches->list, out);
    count_edges(branches, event);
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
    memo_free(&branches->known);
    vec_free(&branches->entries);
    vec_free(&branches->list);
}
