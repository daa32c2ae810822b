/*
 * Weighs a type's members by the code that uses them, and not by the samples that fell on them; code/uses.h
 * tells why. Each sample counts for all members that its loop or function uses. Where that code could not be
 * read, it counts for every member, since none is then known to be unused.
 */
#pragma once

#include "query/engine/scan.h"
#include "query/reports/layout/field_usage.h"

struct reach_sum {
    double cost, period;
};

/* The caller sets `usage`, and the rest starts as zeros. It must not move once it is planned. */
struct field_reach {
    struct type_usage *usage;
    VEC(struct reach_sum) of_member;
    struct reach_sum whole, unread;

    /* Of the recording at hand. */
    const struct tables *tables;
    struct interner regions; /* that use the type */
    struct id_map region_of_code;
    struct reach_of_worker {
        VEC(struct reach_sum) by_region; /* the first is for all other code */
        uint64_t objects;                /* a bit for each, by a hash of its place */
    } workers[MAX_WORKERS];
};

/* The selection has only samples of the type. */
void field_reach_plan(struct field_reach *reach, const struct selection *selection, struct scan *scan);
/* Fills in the usage, which knows by now whether it is timed. */
void field_reach_finish(const struct field_reach *reach);
void field_reach_free(struct field_reach *reach);
