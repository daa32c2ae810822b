#include "perfdata/time_order.h"

enum { BLOCK_SIZE = 256 << 10, MIN_HELD_BYTES = 2 << 20, MAX_HELD_BYTES = 80 << 20, READ_AHEAD = 512 };

/* A record's body follows its entry. */
struct entry {
    uint64_t time;
    struct event *event;
    uint32_t size;
    uint16_t misc;
    uint8_t type, big_endian;
};

struct block {
    struct block *next; /* for a run that goes on past this one */
    size_t used, unread;
    _Alignas(struct entry) uint8_t bytes[BLOCK_SIZE];
};

struct run {
    uint64_t time, sequence; /* of its oldest entry, and of the run */
    struct block *block;
    size_t offset, count;
};

static size_t stored_size(size_t body_size)
{
    return sizeof(struct entry) + (body_size + 7) / 8 * 8;
}

static struct entry *entry_at(struct block *block, size_t offset)
{
    return (struct entry *)(void *)(block->bytes + offset);
}

static bool is_before(const struct run *a, const struct run *b)
{
    return a->time < b->time || (a->time == b->time && a->sequence < b->sequence);
}

static void add_run(struct time_order *order, struct run *run)
{
    size_t at = order->heap.count;
    vec_push(&order->heap, run);
    struct run **heap = order->heap.items;
    for (; at && is_before(run, heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = run;
}

static void place_from_top(struct time_order *order, struct run *run)
{
    struct run **heap = order->heap.items;
    size_t at = 0;
    for (size_t child = 1; child < order->heap.count; at = child, child = 2 * at + 1) {
        child += child + 1 < order->heap.count && is_before(heap[child + 1], heap[child]);
        if (!is_before(heap[child], run))
            break;
        heap[at] = heap[child];
    }
    heap[at] = run;
}

static void recycle(struct time_order *order, struct block *block)
{
    block->next = order->spare_block;
    order->spare_block = block;
    order->block_count--;
}

static struct block *block_with_room(struct time_order *order, size_t size)
{
    struct block *full = order->newest_block;
    if (full && full->used + size <= BLOCK_SIZE)
        return full;
    struct block *block = order->spare_block;
    if (block)
        order->spare_block = block->next;
    else
        block = xmalloc(sizeof *block);
    block->next = NULL;
    block->used = block->unread = 0;
    order->block_count++;
    if (full && !full->unread)
        recycle(order, full);
    else if (full)
        full->next = block;
    return order->newest_block = block;
}

void time_order_push(struct time_order *order, const struct timed_record *record)
{
    struct cursor body = record->record.body;
    size_t size = stored_size(cursor_left(&body));
    struct block *block = block_with_room(order, size);
    struct entry *entry = entry_at(block, block->used);
    *entry = (struct entry){record->time,
                            record->event,
                            (uint32_t)cursor_left(&body),
                            record->record.misc,
                            (uint8_t)record->record.type,
                            body.big_endian};
    memcpy(entry + 1, body.at, entry->size);
    if (!order->growing || record->time < order->last_pushed) {
        order->growing = xmemdup(&(struct run){record->time, order->run_count++, block, block->used, 0},
                                 sizeof(struct run));
        add_run(order, order->growing);
    }
    order->growing->count++;
    block->used += size;
    block->unread++;
    order->held_bytes += size;
    order->last_pushed = record->time;
    order->latest = MAX(order->latest, record->time);
}

void time_order_end_round(struct time_order *order)
{
    order->releasable = order->round_ends[0];
    order->round_ends[0] = order->round_ends[1];
    order->round_ends[1] = order->latest;
}

static void step(struct time_order *order, struct run *run, size_t size)
{
    if (--run->count == 0) {
        if (run == order->growing)
            order->growing = NULL;
        free(run);
        run = order->heap.items[--order->heap.count];
    } else {
        run->offset += size;
        if (run->offset == run->block->used) {
            run->block = run->block->next;
            run->offset = 0;
        }
        run->time = entry_at(run->block, run->offset)->time;
        for (size_t at = 0; at < MIN(size, READ_AHEAD); at += 64) /* as many cache lines as were used up */
            __builtin_prefetch(run->block->bytes + MIN(run->offset + READ_AHEAD + at, BLOCK_SIZE - 1));
    }
    if (order->heap.count)
        place_from_top(order, run);
}

/* One record from the far future keeps a whole block, so the bound counts blocks too. */
static bool is_due(const struct time_order *order, uint64_t time)
{
    return (time <= order->releasable && order->held_bytes > MIN_HELD_BYTES) ||
           order->block_count > MAX_HELD_BYTES / BLOCK_SIZE;
}

bool time_order_pop(struct time_order *order, bool draining, struct timed_record *record)
{
    if (order->spent_block)
        recycle(order, order->spent_block);
    order->spent_block = NULL;
    if (!order->heap.count || !(draining || is_due(order, order->heap.items[0]->time)))
        return false;
    struct run *run = order->heap.items[0];
    struct block *block = run->block;
    const struct entry *entry = entry_at(block, run->offset);
    *record = (struct timed_record){
        {entry->type, entry->misc, cursor_over(entry + 1, entry->size, entry->big_endian)},
        entry->event,
        entry->time};
    order->held_bytes -= stored_size(entry->size);
    step(order, run, stored_size(entry->size));
    if (--block->unread == 0 && block != order->newest_block)
        order->spent_block = block;
    return true;
}

void time_order_free(struct time_order *order)
{
    struct timed_record unused;
    while (time_order_pop(order, true, &unused))
        continue;
    free(order->newest_block);
    while (order->spare_block) {
        struct block *next = order->spare_block->next;
        free(order->spare_block);
        order->spare_block = next;
    }
    vec_free(&order->heap);
}
