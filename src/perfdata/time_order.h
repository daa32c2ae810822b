/*
 * Puts records in time order, in bounded memory. Equal times keep their order.
 *
 * perf copies each CPU's buffer in turn, so a file is a series of sorted runs, which are merged here.
 * A record is held until two more rounds have ended and a few megabytes have followed it, or until too
 * much is held.
 */
#pragma once

#include "perfdata/events.h"

struct timed_record {
    struct record record;
    struct event *event;
    uint64_t time;
};

struct run;
struct block;

/* All zeros is an empty queue. */
struct time_order {
    VEC(struct run *) heap;
    struct run *growing;
    struct block *newest_block, *spare_block, *spent_block;
    size_t held_bytes, block_count;
    uint64_t run_count, last_pushed, latest, round_ends[2], releasable;
};

/* Copies the record. */
void time_order_push(struct time_order *order, const struct timed_record *record);
void time_order_end_round(struct time_order *order);
/* Gives the oldest record if it is due, or any if `draining`. It stays until the next pop. */
bool time_order_pop(struct time_order *order, bool draining, struct timed_record *record);
void time_order_free(struct time_order *order);
