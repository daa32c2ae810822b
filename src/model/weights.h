/* The weights: what a sample can count as. Each is declared once, in weights.c. */
#pragma once

#include "base/text.h"
#include "model/batch.h"

/* The first four are the ways to add samples up. The others are one of those, on only some samples. */
enum weight {
    WEIGHT_PERIOD,
    WEIGHT_SAMPLES,
    WEIGHT_LATENCY,
    WEIGHT_COST,
    WEIGHT_HITM,
    WEIGHT_OFF_CPU,
    WEIGHT_COUNT
};

struct weight_info {
    const char *name;
    enum weight adds_as;   /* one of the first four */
    bool is_wait;          /* only samples with a wait count, and the wait takes the place of the period */
    const char *meaning;   /* for a note; NULL: the unit of the events' periods, and then `qualifier` */
    const char *qualifier; /* follows the meaning */
    const char *unit;      /* follows an amount; NULL: that of the periods */
    const char *filter;    /* only these samples count, as for --filter; or NULL */
    const char *diff_key;  /* what `diff` compares by, unless it is told */
};

const struct weight_info *weight_info(enum weight weight);
/* NULL if there is none of this name. */
const struct weight_info *find_weight(struct span name);

/* The functions below take one of the first four. This one tells the fields that weight_of() reads. */
static inline uint64_t weight_fields(enum weight weight)
{
    return (weight == WEIGHT_PERIOD || weight == WEIGHT_COST ? NEEDS(period) : 0) |
           (weight >= WEIGHT_LATENCY ? NEEDS(latency) : 0);
}

/* An unknown period counts as 1. */
static inline sum_t weight_of(enum weight weight, const struct batch *batch, size_t row)
{
    uint64_t factor =
        weight == WEIGHT_PERIOD || weight == WEIGHT_COST ? known_or(batch->fields[FIELD(period)][row], 1) : 1;
    return weight >= WEIGHT_LATENCY ? (sum_t)factor * batch->fields[FIELD(latency)][row] : factor;
}

/* Samples without a latency have no part in a weight of latency. */
static inline uint64_t required_for_weight(enum weight weight)
{
    return weight >= WEIGHT_LATENCY ? NEEDS(latency) : 0;
}
