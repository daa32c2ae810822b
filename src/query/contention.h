/*
 * Finds contended cache lines, and who touches them.
 *
 * One scan finds the lines, and a second sums up all that touched them; so memory follows the lines of
 * interest.
 */
#pragma once

#include "query/places.h"
#include "query/tally.h"

struct access_counts {
    sum_t cost;
    uint64_t loads, stores, locked, hitm, peer, timed, samples;
};

struct contended_line {
    struct place place;
    uint64_t first_seen;   /* a scan's position */
    uint64_t address, pid; /* whose address that is */
    const char *mapping, *verdict;
    const char *objects[3]; /* the first few variables */
    uint32_t threads, recording_id;
    bool transfers_unknown;             /* its recording's hardware reports none */
    bool loads_unknown, stores_unknown; /* no chosen event of its recording samples them */
    struct access_counts counts;
};

/* All zeros is empty. It must not move once it is planned. */
struct contention {
    struct interner lines; /* of struct contended_line */
    _Atomic uint64_t transfers_without_address;
    bool by_writers;            /* some recording's hardware reports no transfers */
    bool has_loads, has_stores; /* some chosen event samples them */

    const struct selection *selection;
    bool takes_all, overflowed;
    struct places places;
    struct tally candidates, uses;
    /* Of the recording at hand. */
    const struct tables *tables;
    struct id_map flags_of_access;
    struct contended_line new_line;
};

/* With `takes_all`, every line that a selected sample touches is summed up, contended or not, in the one
 * scan. */
MUST_USE struct error *contention_plan(struct contention *contention, const struct selection *selection,
                                       bool takes_all, struct scan *scan);
/* After that scan. */
MUST_USE struct error *contention_finish(struct contention *contention);
void contention_free(struct contention *contention);

/* Adds a row of the recording at hand. The batch has CONTENTION_FIELDS. */
void count_access(const struct contention *contention, struct access_counts *counts,
                  const struct batch *batch, size_t row);
void merge_access_counts(void *into, const void *from);
#define CONTENTION_FIELDS (NEEDS(access) | NEEDS(period) | NEEDS(latency))
/* Whether a recording's samples tell loads from stores. It needs the accesses loaded. */
bool tells_ops(const struct tables *tables);
