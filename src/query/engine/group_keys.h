/* How a grouping turns rows into keys and carried values, and those back into words. For grouping.c only. */
#pragma once

#include "query/engine/grouping.h"

/* Decides where each key lies in a group's record, once the keys and the selection are known. */
MUST_USE struct error *lay_out_keys(struct grouping *grouping);
MUST_USE struct error *begin_keys(struct grouping *grouping, struct dataset *dataset);
/* Sets each selected row's key, at keys[row * key_words]. `scratch` is room for a vector. */
void compute_keys(const struct grouping *grouping, const struct batch *batch, uint64_t *keys,
                  uint64_t *scratch);
/* `values` is the vector of the carried key. */
void carry_values(const struct carried *carried, void *const *states, const struct batch *batch,
                  const uint64_t *values);
void merge_carried(const struct carried *carried, uint64_t *into, const uint64_t *from);

static inline uint32_t half_of_key(const uint64_t *key, size_t half)
{
    return (uint32_t)(key[half / 2] >> half % 2 * 32);
}
