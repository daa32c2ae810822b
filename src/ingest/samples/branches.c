#include "ingest/samples/branches.h"

#include "decode/branch.h"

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
        event->branches += !branch_never_ran(entry->flags);
        diagnose(branches->diagnostics, DIAGNOSTIC_WRONG_PATH, branch_never_ran(entry->flags));
    }
}

void branches_add(struct branches *branches, uint32_t sample_id, struct event *event,
                  const struct sample *sample, const struct space *space)
{
    read_entries(branches, event->id, sample, space);
    find_edges(branches, event->id, space);
    branches->words.count = 0;
    vec_each (entry, &branches->entries)
        vec_push(&branches->words,
                 entry->edge ? (uint64_t)entry->edge << BRANCH_CYCLE_BITS | entry->cycles : 0);
    for (size_t i = 0; i < sample->branch_counters.count; i++)
        vec_push(&branches->words, word_at(sample->branch_counters, i));
    bool has_index = event->attr.branch_sample_type & BRANCH_HW_INDEX && (int64_t)sample->hw_index >= 0;
    store_branch_stack(branches->locations->spaces->writer, sample_id,
                       &(struct branch_stack_row){known_if(has_index, sample->hw_index),
                                                  branches->words.items,
                                                  branches->words.items + branches->entries.count,
                                                  branches->entries.count, sample->branch_counters.count});
    count_edges(branches, event);
}

void branches_write_edges(const struct branches *branches)
{
    for (uint32_t id = 1; id <= branches->edges.count; id++) {
        const struct edge *edge = interned(&branches->edges, struct edge, id);
        struct branch_description description = describe_branch(edge->key.flags);
        store_row(branches->locations->spaces->writer, TABLE_EDGES, id,
                  &(struct edge_row){.event = edge->key.event,
                                     .from = edge->key.from,
                                     .to = edge->key.to,
                                     .mispredicted = known_unless_negative(description.mispredicted),
                                     .type = description.type,
                                     .speculation = description.speculation,
                                     .in_transaction = description.in_transaction,
                                     .aborted = description.aborted,
                                     .count = edge->count,
                                     .timed_count = edge->timed_count,
                                     .cycles_sum = edge->cycles});
    }
}

void branches_free(struct branches *branches)
{
    interner_free(&branches->edges);
    memo_free(&branches->known);
    vec_free(&branches->entries);
    vec_free(&branches->words);
}
