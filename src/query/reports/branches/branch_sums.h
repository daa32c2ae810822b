/*
 * Selected branches, summed by edge and by the straight-line range between two branches.
 *
 * The hardware lists the latest taken branches. If it has 10 → 40 and then 52 → 10, those are two edges, and
 * between them the code from 40 to 52 ran without a taken branch: that is a range. The cycles of the second
 * entry are the time that the range took.
 */
#pragma once

#include "query/engine/tally.h"

struct branch_counts {
    uint64_t count, timed_count, cycles;
};

struct edge {
    uint32_t event;    /* 0: there is no such edge */
    uint32_t from, to; /* code */
    bool is_predicted : 1, is_mispredicted : 1, has_type : 1, is_indirect : 1, aborted : 1;
    bool is_wanted : 1, never_ran : 1, is_call_or_return : 1;
};

/* From one branch's target to the next branch's source, in one binary and not backwards. All three are code.
 */
struct range {
    uint32_t start, end;
    uint32_t origin; /* the source of the branch that led to `start` */
};

/* The caller sets the first part, and the rest starts as zeros. It must not move once it is planned. */
struct branch_sums {
    /* For each recording in turn, on the caller's thread. What has no function is not summed. */
    struct error *(*begin)(void *context, const struct selected_recording *recording);
    void (*add_edge)(void *context, const struct edge *edge, struct branch_counts counts);
    void (*add_range)(void *context, struct range range, struct branch_counts counts);
    void *context;

    _Atomic uint64_t dropped_ranges;
    const struct selection *selection;
    const struct selected_recording *recording;
    bool from_totals; /* every branch counts, so no sample need be read */
    struct id_set matching;
    struct id_map code_of_location;
    VEC(struct edge) edges;
    struct interner meeting;
    struct tally by_edge, by_range;
};

/* For a selection of SUBJECT_BRANCHES. With a filter on code, a branch counts if either end matches. */
void branch_sums_plan(struct branch_sums *sums, const struct selection *selection, struct scan *scan);
void branch_sums_free(struct branch_sums *sums);
