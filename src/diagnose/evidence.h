/*
 * What the findings of one recording rest on: its samples, in memory, each with what it was doing and for
 * whom.
 *
 * Of a large recording a random part is enough, since a finding has a few percent of the time or more. So
 * there are at most MOST_SAMPLES of each kind, and a finding is a plain loop over them.
 *
 * Two lists matter. The `weighed` samples tell how large a cause is: they are those of time or, where that
 * was not sampled, the measured accesses by their cost. The `accesses` tell what the cause is: they are the
 * measured ones or, where there are none, the inferred ones. A spot joins the two.
 */
#pragma once

#include "model/data.h"
#include "query/select/selection.h"

enum { MOST_SAMPLES = 50000 };

/* What the frames between a sample and the user's own code are doing. */
enum activity {
    IN_KERNEL = 1 << 0,
    FAULTING = 1 << 1,
    ON_HUGE_PAGE = 1 << 2, /* of a fault */
    MAPPING = 1 << 3,
    UNMAPPING = 1 << 4,
    ALLOCATING = 1 << 5,
    FREEING = 1 << 6,
    LOCKING = 1 << 7,
    UNLOCKING = 1 << 8,
    WAITING = 1 << 9, /* the slow path of a lock */
    TRACKING = 1 << 10,
    COUNTING_REFERENCES = 1 << 11,
    /* A standard container that has a node for each element. */
    IN_TREE = 1 << 12,
    IN_HASH_TABLE = 1 << 13,
    IN_LIST = 1 << 14,
};

/* The user's own function and line. Text is NULL where it is unknown. */
struct own_line {
    const char *symbol, *file;
    uint64_t line;
};

struct observation {
    uint64_t position;
    uint64_t time, lead; /* the first may be UNKNOWN, and the second 0 */
    double weight;       /* its part of its list */
    struct touch touch;
    uint32_t stack, latency;
    uint32_t own;  /* an id in `own_lines` */
    uint32_t spot; /* the same for all samples of one instruction that runs for one such line */
    unsigned activity;
    bool is_claimed; /* by a finding */
};

/* In the order of time. */
struct observations {
    struct observation *items;
    size_t count, capacity;
};

/* The caller sets `question`, and the rest starts as zeros. It must not move. */
struct evidence {
    const struct question *question; /* about one recording */
    struct selection selection;
    struct dataset *dataset;
    const struct tables *tables;
    struct observations timed, measured, faults, waits;
    struct observations *weighed, *accesses;
    double total_time;                 /* in `time_unit`; 0: not sampled */
    double total_wait;                 /* in nanoseconds */
    const char *time_unit;             /* nanoseconds or cycles */
    uint64_t l1, l2, last_cache, line; /* sizes; typical ones if the recording has none */
    struct interner own_lines, spots;
    bool has_stacks;
    double unsized; /* the weight of the strided, chasing and scattered walks whose data has no known size */
};

MUST_USE struct error *gather_evidence(struct evidence *evidence);
void evidence_free(struct evidence *evidence);
/* For gather_evidence(): fills in `own`, `spot` and `activity`. */
MUST_USE struct error *place_observations(struct evidence *evidence);

static inline const struct own_line *own_line_of(const struct evidence *evidence,
                                                 const struct observation *sample)
{
    return interned(&evidence->own_lines, struct own_line, sample->own);
}

static inline const struct context_row *context_of(const struct evidence *evidence,
                                                   const struct observation *sample)
{
    return vec_at(&evidence->tables->contexts, sample->touch.context);
}

static inline const struct access_row *access_of(const struct evidence *evidence,
                                                 const struct observation *sample)
{
    return vec_at(&evidence->tables->accesses, sample->touch.access);
}

/* The blamed one, if it has an inferred access. */
static inline uint32_t instruction_of(const struct evidence *evidence, const struct observation *sample)
{
    return code_of_access(evidence->tables, sample->touch.access, sample->touch.code);
}

static inline bool has_measured(const struct evidence *evidence)
{
    return evidence->accesses == &evidence->measured;
}
