/* Which samples a request is about: its recordings, the events that suit it, and its filters as SQL. */
#pragma once

#include "base/arena.h"
#include "query/request.h"

/* What is to be reported, which decides the events that apply. */
enum subject {
    SUBJECT_CODE,   /* one unit's events */
    SUBJECT_MEMORY, /* the same, but loads and stores go together */
    SUBJECT_IBS_OP,
    SUBJECT_IBS_FETCH,
    SUBJECT_BRANCHES, /* --dso, --symbol and --where are left to the caller, since they concern single
                         branches */
    SUBJECT_ALL_EVENTS,
};

enum weight { WEIGHT_PERIOD, WEIGHT_SAMPLES, WEIGHT_LATENCY, WEIGHT_COST };

struct selected_event {
    uint32_t id;
    const char *name, *mechanism, *unit, *call_graph;
    int64_t samples, latency_samples, ldlat, precise_ip, mean_period;
    int64_t precise_distribution; /* -1: unknown */
    int64_t relevant;             /* how many of its samples have what the subject needs */
    bool l3_miss_only, auxiliary, all_branches, chosen;
    bool filtered_out; /* none of its samples passes the filters; set only where that can sway the choice */
};

struct selected_recording {
    int64_t id;
    long long base;
    const char *name, *cpuid;
    int64_t first_time, last_time;
    uint64_t line_mask;
    bool complete;
    VEC(struct selected_event) events; /* all of them, by id less one */
    /* On `_samples s`, each starting with " AND ": the filters and the choice of events. */
    const char *conditions;
    bool is_filtered; /* by more than the choice of events */
};

struct selection {
    const struct request *request;
    struct database *database;
    enum subject subject;
    enum weight weight;
    const char *unit;                          /* of the chosen events' periods */
    VEC(struct selected_recording) recordings; /* those that have a chosen event */
    struct arena arena;
};

#define AUTO_SELECTION CLEANUP(selection_free) struct selection

/*
 * Fails with an explanation, and a `perf record` line, if nothing applies.
 * `selection` starts as zeros, and needs selection_free() whatever the result.
 */
MUST_USE struct error *select_samples(const struct request *request, enum subject subject,
                                      struct selection *selection);
/* The same for exactly two recordings: the operands OLD and NEW, or else the newest. */
MUST_USE struct error *select_pair(const struct request *request, enum subject subject,
                                   struct selection *selection);
void selection_free(struct selection *selection);

MUST_USE struct error *parse_weight(const char *text, enum weight *weight);
const char *weight_name(enum weight weight);
/* How a table shows sums of the selection's weight. */
enum column_style weight_style(const struct selection *selection);
/* Whether the request filters or groups by something that only memory samples have. */
bool asks_about_memory(const struct request *request);
