#include "code/loops.h"

struct visit {
    uint32_t entered, left; /* counted from 1, by a walk in depth */
    uint32_t next;          /* successor to try */
    uint32_t first_edge;    /* into it, counted from 1 */
};

struct edge {
    uint32_t from, next;
};

struct search {
    const struct function *function;
    struct code_loops *loops;
    VEC(struct visit) visits;
    VEC(struct edge) edges;
    struct id_map waiting;
};

static void walk_from(struct search *s, uint32_t start, uint32_t *clock)
{
    s->visits.items[start].entered = ++*clock;
    for (vec_push(&s->waiting, start); s->waiting.count;) {
        uint32_t block = *vec_last(&s->waiting);
        struct visit *visit = &s->visits.items[block];
        if (visit->next == LENGTH(s->function->blocks.items->next)) {
            visit->left = ++*clock;
            vec_push(&s->loops->order, block);
            s->waiting.count--;
            continue;
        }
        uint32_t to = s->function->blocks.items[block].next[visit->next++];
        if (to == NO_INDEX)
            continue;
        vec_push(&s->edges, (struct edge){block, s->visits.items[to].first_edge});
        s->visits.items[to].first_edge = (uint32_t)s->edges.count;
        if (!s->visits.items[to].entered) {
            s->visits.items[to].entered = ++*clock;
            vec_push(&s->waiting, to);
        }
    }
}

/* Waits for the blocks that lead to this one and that the walk reached through the header. */
static void wait_for_sources(struct search *s, uint32_t block, uint32_t header)
{
    struct visit top = s->visits.items[header];
    for (uint32_t id = s->visits.items[block].first_edge; id; id = s->edges.items[id - 1].next) {
        uint32_t from = s->edges.items[id - 1].from;
        if (s->visits.items[from].entered >= top.entered && s->visits.items[from].left <= top.left)
            vec_push(&s->waiting, from);
    }
}

/* The loops within have been gathered, and each is taken in whole by its header. */
static void gather(struct search *s, uint32_t header)
{
    struct code_loops *loops = s->loops;
    wait_for_sources(s, header, header);
    if (s->waiting.count)
        loops->header.items[header] = header;
    while (s->waiting.count) {
        uint32_t block = s->waiting.items[--s->waiting.count];
        uint32_t *link = &loops->header.items[block];
        while (*link != NO_INDEX && *link != header) {
            block = *link;
            link = &loops->outer.items[block];
        }
        if (*link == NO_INDEX) {
            *link = header;
            wait_for_sources(s, block, header);
        }
    }
}

static void search_free(struct search *s)
{
    vec_free(&s->visits);
    vec_free(&s->edges);
    vec_free(&s->waiting);
}

/* The cases of a switch are reached from nowhere, so each starts a walk of its own. */
void find_loops(struct code_loops *loops, const struct function *function)
{
    CLEANUP(search_free) struct search s = {function, loops, .visits = {0}};
    uint32_t clock = 0;
    vec_extend(&s.visits, function->blocks.count);
    walk_from(&s, function->entry, &clock);
    for (uint32_t block = 0; block < function->blocks.count; block++) {
        vec_push(&loops->header, NO_INDEX);
        vec_push(&loops->outer, NO_INDEX);
        if (function->blocks.items[block].is_orphan && !s.visits.items[block].entered)
            walk_from(&s, block, &clock);
    }
    vec_each (block, &loops->order)
        gather(&s, *block);
    for (uint32_t *a = loops->order.items, *b = vec_last(&loops->order); a < b; a++, b--) {
        uint32_t first = *a;
        *a = *b;
        *b = first;
    }
}

bool is_in_loop(const struct code_loops *loops, uint32_t block, uint32_t header)
{
    uint32_t around = loops->header.items[block];
    while (around != NO_INDEX && around != header)
        around = loops->outer.items[around];
    return around == header;
}

void code_loops_free(struct code_loops *loops)
{
    vec_free(&loops->order);
    vec_free(&loops->header);
    vec_free(&loops->outer);
}
