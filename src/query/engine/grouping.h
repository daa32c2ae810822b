/*
 * Groups selected samples by a list of keys, and sums each group: the engine's GROUP BY.
 *
 * A report says what a group's state is, how rows add to it, and how two states merge. The grouping turns
 * each row into a few integers, tallies those on all cores, and spells out the keys only of the rows that are
 * printed:
 *
 *     TRY(keys_add(&grouping.keys, "symbol,level"));
 *     TRY(grouping_plan(&grouping, selection, &aggregate, scan));
 *     TRY(scan_run(scan));
 *     TRY(grouping_rank(&grouping, &(struct ranker){limit, costliest_first}, &groups, &available));
 *
 * Text is never hashed or compared for a sample. Take `--by symbol,dso,tid,latency`. The first two depend
 * only on the sample's code, so before the scan each distinct pair of them gets a number, its class, and each
 * id of code is mapped to its class. `tid` gets classes in the same way, by the sample's context. A class
 * fits 32 bits, which is half a word, and any other key takes a whole word. So a sample's key is two look-ups
 * and a copy:
 *
 *     word 0:  class of (tid)  |  class of (symbol, dso)
 *     word 1:  latency
 *
 * A column that is only shown beside a key, as a thread's name is, is no part of the key. It is carried along
 * in the group's state, after the report's own.
 *
 * Memory follows the number of groups. If only the first rows are wanted and the groups would pass a budget,
 * they go to a temporary file, as tally.h tells. Only the best so far are kept from one slice of it to the
 * next.
 */
#pragma once

#include "query/engine/keys.h"
#include "query/engine/tally.h"
#include "query/select/places.h"

enum { MAX_INPUTS = 12 };

struct aggregate {
    size_t state_size;                            /* a multiple of 8 */
    uint64_t fields, required;                    /* as for a scan */
    const struct column_info *inputs[MAX_INPUTS]; /* columns that `add` gets, as vectors */
    /* It runs on any thread. states[i] belongs to the batch's i-th selected row. */
    void (*add)(const void *context, void *const *states, const struct batch *batch,
                const uint64_t *const *inputs);
    void (*merge)(void *into, const void *from);
    /* Each may be NULL; see struct consumer. */
    struct error *(*begin)(void *context, const struct selected_recording *recording);
    struct error *(*end)(void *context, const struct selected_recording *recording);
    void *context;
    bool keeps_few; /* the report needs only the groups that it ranks first */
};

/* The half of a word that holds a class. */
struct key_half {
    size_t field;
    struct classes classes;
    const struct id_map *map; /* from the field to the half */
};

/* Which value a group keeps: the one that all its rows have, or else NULL; its first row's; or its last
 * row's. */
enum carry_rule { CARRY_AGREED, CARRY_FIRST, CARRY_LAST };

/* A value that is carried along in a group's state. */
struct carried {
    size_t key;
    enum carry_rule rule;
    size_t at; /* in words */
};

/* Set `keys` and the options; the rest starts as zeros. It must not move once it is planned. */
struct grouping {
    struct key_list keys;
    /* Recordings are compared, so equal addresses are the same, and time counts from the first sample. */
    bool across_runs;
    /* For totals.h, which groups by the list of callers: if set, a sample's stack is mapped by this, and the
     * result stands in the key where the class of its code would. */
    const struct id_map *instead_of_code;

    const struct selection *selection;
    struct aggregate aggregate;
    struct tally tally;
    uint64_t fields, bucket, first_time;
    struct key_half halves[STORED_FIELDS];
    size_t half_count, code_half;
    bool has_space;
    struct key_place {
        enum { IN_CLASS, IN_WORD, IN_STATE } kind;
        size_t index; /* of its half, or of what carries it */
        size_t word;  /* in its class, or in the key */
    } places_of_keys[MAX_KEYS];
    struct column_cursor cursors[MAX_KEYS], inputs[MAX_INPUTS];
    struct carried carried[MAX_KEYS];
    size_t carried_count, input_count;
    struct places places;
    bool has_value[MAX_KEYS];
};

#define AUTO_GROUPING CLEANUP(grouping_free) struct grouping

/* Adds the grouping to a scan. The selection outlives it. */
MUST_USE struct error *grouping_plan(struct grouping *grouping, const struct selection *selection,
                                     const struct aggregate *aggregate, struct scan *scan);
void grouping_free(struct grouping *grouping);

struct ranker {
    size_t limit; /* 0: all */
    rank_order order;
    void *context;
    /* Sees every group once, also those that are not kept, and before they are ordered. May be NULL. */
    void (*visit)(void *context, uint32_t group);
};

/* After the scan: fills `groups` with the first, in order, and tells how many there are in all. */
MUST_USE struct error *grouping_rank(struct grouping *grouping, const struct ranker *ranker,
                                     struct ranking *groups, size_t *available);

static inline void *grouping_state(const struct grouping *grouping, uint32_t group)
{
    return tally_state(&grouping->tally, group);
}

/* The value of one key. */
uint64_t grouping_word(const struct grouping *grouping, uint32_t group, size_t key);
/* By the keys' values, to settle ties the same way each time. */
int grouping_compare(const struct grouping *grouping, uint32_t a, uint32_t b);
void grouping_add_values(const struct grouping *grouping, uint32_t group, struct result *result);
/* After ranking: says which of the keys that the user asked for no sample has, and how to get them. */
MUST_USE struct error *grouping_note_missing(const struct grouping *grouping);

/* The class of some code of the recording at hand, under the keys of code. */
static inline uint32_t grouping_class_of_code(const struct grouping *grouping, uint64_t code)
{
    return *vec_at(grouping->halves[grouping->code_half].map, code);
}

/* What `instead_of_code` gave for a group's samples. */
uint32_t grouping_instead_of_code(const struct grouping *grouping, uint32_t group);
/*
 * Finds the row that a caller's total goes to. `sampled` is a group of `by_stack`, which has the same keys
 * but uses `instead_of_code`. With --by symbol,tid and samples of thread 7, `code` in main gives the group
 * (main, 7). It is added if it is new.
 */
uint32_t grouping_of_frame(struct grouping *grouping, const struct grouping *by_stack, uint32_t sampled,
                           uint32_t code);

/* Scans again. `add` gets the rows of these groups alone, and for each row the place of its group among them.
 */
struct revisit {
    const uint32_t *groups;
    size_t count;
    uint64_t fields, required;
    void (*add)(void *context, const struct batch *batch, uint64_t *places, size_t worker);
    void *context;
};

MUST_USE struct error *grouping_revisit(struct grouping *grouping, const struct revisit *revisit);

/* The question's --bucket, or else a round length that cuts a duration into at most `wanted` buckets. */
uint64_t choose_bucket(const struct question *question, uint64_t duration, uint64_t wanted);
