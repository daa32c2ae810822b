#include "ingest/samples/deferred.h"

enum { MAX_HELD_BYTES = 32 << 20, MAX_IDLE_LISTS = 1 << 16 };

struct waiting_key {
    uint64_t cookie;
    int64_t tid;
};

struct waiting_list {
    struct waiting_key key;
    struct held_sample *first, *last;
};

bool chain_is_deferred(struct words chain, uint64_t *cookie)
{
    if (chain.count < 2 || word_at(chain, chain.count - 2) != CONTEXT_USER_DEFERRED)
        return false;
    *cookie = word_at(chain, chain.count - 1);
    return true;
}

static size_t size_of(const struct held_sample *sample)
{
    return sizeof *sample + sample->members.count * sizeof(struct member) + cursor_left(&sample->record.body);
}

static void enlist(struct deferred *deferred, struct waiting_key key, struct held_sample *held)
{
    held->waiting_list = intern(&deferred->waiting_lists, struct waiting_list, &key, NULL);
    held->next_alike = NULL;
    struct waiting_list *list = interned(&deferred->waiting_lists, struct waiting_list, held->waiting_list);
    *(list->first ? &list->last->next_alike : &list->first) = held;
    list->last = held;
}

/* Every cookie is new, so the table is rebuilt from time to time with only those still waited for. */
static void drop_idle_lists(struct deferred *deferred)
{
    struct interner old = deferred->waiting_lists;
    if (old.count < MAX_IDLE_LISTS + 2 * deferred->bytes / sizeof(struct held_sample))
        return;
    deferred->waiting_lists = (struct interner){0};
    for (struct held_sample *held = deferred->oldest; held; held = held->newer)
        enlist(deferred, interned(&old, struct waiting_list, held->waiting_list)->key, held);
    interner_free(&old);
}

void deferred_hold(struct deferred *deferred, uint64_t cookie, const struct held_sample *sample)
{
    drop_idle_lists(deferred);
    struct held_sample *held = xmalloc(size_of(sample));
    struct cursor body = sample->record.body;
    *held = *sample;
    held->members.items =
        memcpy(held + 1, sample->members.items, sample->members.count * sizeof(struct member));
    held->record.body =
        cursor_over(memcpy(held->members.items + held->members.count, body.at, cursor_left(&body)),
                    cursor_left(&body), body.big_endian);
    held->older = deferred->newest;
    held->newer = NULL;
    *(deferred->newest ? &deferred->newest->newer : &deferred->oldest) = held;
    deferred->newest = held;
    deferred->bytes += size_of(held);
    enlist(deferred, (struct waiting_key){cookie, held->task->tid}, held);
}

static struct held_sample *take_first(struct deferred *deferred, uint32_t waiting_list)
{
    struct waiting_list *list = interned(&deferred->waiting_lists, struct waiting_list, waiting_list);
    struct held_sample *held = list->first;
    if (!held)
        return NULL;
    list->first = held->next_alike;
    *(held->older ? &held->older->newer : &deferred->oldest) = held->newer;
    *(held->newer ? &held->newer->older : &deferred->newest) = held->older;
    deferred->bytes -= size_of(held);
    return held;
}

struct held_sample *deferred_take(struct deferred *deferred, int32_t tid, uint64_t cookie)
{
    struct waiting_key key = {cookie, tid};
    uint32_t list = intern_find(&deferred->waiting_lists, struct waiting_list, &key);
    return list ? take_first(deferred, list) : NULL;
}

struct held_sample *deferred_give_up(struct deferred *deferred, bool draining)
{
    bool due = deferred->oldest && (draining || deferred->bytes > MAX_HELD_BYTES);
    return due ? take_first(deferred, deferred->oldest->waiting_list) : NULL;
}

void deferred_free(struct deferred *deferred)
{
    while (deferred->oldest) {
        struct held_sample *held = deferred->oldest;
        deferred->oldest = held->newer;
        free(held);
    }
    interner_free(&deferred->waiting_lists);
}
