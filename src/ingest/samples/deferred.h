/* Holds samples until the user part of their call chain arrives, in bounded memory. */
#pragma once

#include "ingest/processes/tasks.h"
#include "ingest/samples/members.h"

/* One allocation; whoever takes it frees it. */
struct held_sample {
    struct held_sample *older, *newer, *next_alike;
    uint32_t waiting_list;
    struct event *event;
    struct task *task;
    struct record record;
    struct block_use_row block;
    struct member_list members;
};

/* All zeros holds nothing. */
struct deferred {
    struct interner waiting_lists;
    struct held_sample *oldest, *newest;
    size_t bytes;
};

/* Whether the chain ends with the marker and a cookie. */
bool chain_is_deferred(struct words chain, uint64_t *cookie);
/* Copies the record and the members. */
void deferred_hold(struct deferred *deferred, uint64_t cookie, const struct held_sample *sample);
/* The oldest sample that waits for this chain, or NULL. */
struct held_sample *deferred_take(struct deferred *deferred, int32_t tid, uint64_t cookie);
/* The oldest sample if too many are held, or any if `draining`; or NULL. */
struct held_sample *deferred_give_up(struct deferred *deferred, bool draining);
void deferred_free(struct deferred *deferred);
