/* Finds contended cache lines, and who touches them. */
#pragma once

#include "query/grouping.h"

struct access_counts {
    uint64_t loads, stores, locked, hitm, peer, cost, timed, samples;
};

struct contended_line {
    struct place place;
    uint64_t address;
    int32_t pid; /* whose address that is */
    uint32_t threads;
    const char *verdict;
    uint32_t objects[3]; /* the first few variables, in `names` */
    uint32_t mapping;
    int64_t recording_id;
    bool transfers_unknown;             /* its recording's hardware reports none */
    bool loads_unknown, stores_unknown; /* no chosen event of its recording samples them */
    struct access_counts counts;
};

/* All zeros is empty. */
struct contention {
    struct interner lines; /* of struct contended_line */
    struct string_pool names;
    uint64_t transfers_without_address;
    bool by_writers;            /* some recording's hardware reports no transfers */
    bool has_loads, has_stores; /* some chosen event samples them */

    /* For one line only: its samples by offset, thread and code. */
    struct grouping details;
    VEC(struct access_counts) detail_counts;
};

/* Finds all contended lines or, if `only_line` is given, sums up that one, contended or not. */
MUST_USE struct error *contention_find(struct contention *contention, const struct selection *selection,
                                       const uint64_t *only_line);
void contention_free(struct contention *contention);
