/* Sorts samples into groups by a list of keys. Groups have dense ids from 1, which hold across recordings. */
#pragma once

#include "base/string_pool.h"
#include "query/keys.h"
#include "query/places.h"
#include "query/result.h"
#include "query/variables.h"

enum { MAX_GROUPING_KEYS = 8, MAX_KEYS = 2 * MAX_GROUPING_KEYS };

struct used_key {
    const struct key *key;
    bool is_companion;
    size_t slot;          /* among the grouping keys, or among the companions */
    struct id_map values; /* for a looked-up key: by id; for a page: its size, by access */
};

/* All zeros has no keys, and so one group. */
struct grouping {
    struct used_key keys[MAX_KEYS];
    size_t key_count, grouping_count, companion_count;
    struct interner groups, values, blocks;
    VEC(uint32_t) companions;
    struct string_pool texts;
    struct text scratch;
    struct variables variables;
    struct places places;
    const struct selected_recording *recording;
    int64_t bucket; /* nanoseconds */
    /* Recordings are compared, so equal addresses are the same, and time counts from the first sample. */
    bool across_runs;
    /* Code that has no line is grouped by its function, not lumped together. */
    bool line_falls_back;
    size_t line_key, function_key;
};

#define AUTO_GROUPING CLEANUP(grouping_free) struct grouping

/* Adds the keys of a list such as "symbol,level". One that is there already is not added again. */
MUST_USE struct error *grouping_add_keys(struct grouping *grouping, const char *list);
/* Gets ready for a recording's samples. */
MUST_USE struct error *grouping_load(struct grouping *grouping, const struct selection *selection,
                                     const struct selected_recording *recording);
/* The columns that grouping_group() needs. */
unsigned grouping_scan_columns(const struct grouping *grouping);
uint32_t grouping_group(struct grouping *grouping, const struct scanned *sample);
void grouping_free(struct grouping *grouping);

/* The index of a key, or -1. */
int grouping_find(const struct grouping *grouping, const char *name);
/* Text stays as long as the grouping. */
struct value grouping_value(const struct grouping *grouping, uint32_t group, size_t key);
/* By the keys' values, to settle ties the same way each time. */
int grouping_compare(const struct grouping *grouping, uint32_t a, uint32_t b);
void grouping_add_columns(const struct grouping *grouping, struct result *result);
void grouping_add_values(const struct grouping *grouping, uint32_t group, struct result *result);

/* Says which of the keys that the user asked for no sample has, and how to get them. */
void grouping_note_missing(const struct grouping *grouping, const struct request *request);

/* The request's --bucket, or else a round length that cuts the recordings into at most `wanted` buckets. */
MUST_USE struct error *choose_bucket(const struct selection *selection, int64_t wanted, int64_t *nanoseconds);
