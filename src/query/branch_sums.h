/* A recording's selected branches, summed by edge and by the straight-line range between two branches. */
#pragma once

#include "base/string_pool.h"
#include "query/scan.h"

struct branch_counts {
    uint64_t count, timed_count, cycles;
};

struct summed_edge {
    uint32_t event, from, to; /* `from` and `to` are code ids */
    int mispredicted;         /* -1: unknown */
    const char *type;
    bool aborted, wanted;
    struct branch_counts counts; /* zeros if not selected */
};

/* From one branch's target to the next branch's source, in one binary and not backwards. */
struct summed_range {
    struct {
        uint32_t start, end; /* code ids */
        uint32_t origin;     /* the source of the branch that led to `start` */
    } key;
    struct branch_counts counts;
};

struct code_position {
    uint32_t binary; /* 0: none, and `offset` is the address */
    bool matches;    /* --dso and --symbol */
    uint64_t offset;
};

/* All zeros is empty. */
struct branch_sums {
    VEC(struct summed_edge) edges;  /* by id */
    struct interner ranges;         /* of struct summed_range */
    VEC(struct code_position) code; /* by id; every id above is within it */
    uint64_t dropped_ranges;
    struct string_pool types;
};

#define AUTO_BRANCH_SUMS CLEANUP(branch_sums_free) struct branch_sums

/* For a selection of SUBJECT_BRANCHES. With --dso or --symbol, a branch counts if either end matches. */
MUST_USE struct error *branch_sums_load(struct branch_sums *sums, const struct selection *selection,
                                        const struct selected_recording *recording, bool with_ranges);
void branch_sums_free(struct branch_sums *sums);
