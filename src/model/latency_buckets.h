/* The buckets of histograms and heatmaps. Two to each doubling, they start at 1, 2, 3, 4, 6, 8, 12 and so on.
 */
#pragma once

#include <stdint.h>

/* Counted from 1. `latency` is not 0. */
static inline uint32_t latency_bucket_of(uint64_t latency)
{
    uint32_t doublings = 63 - (uint32_t)__builtin_clzll(latency);
    return doublings ? 2 * doublings + (uint32_t)(latency >> (doublings - 1) & 1) : 1;
}

static inline uint64_t latency_bucket_start(uint32_t bucket)
{
    return bucket < 2 ? 1 : (uint64_t)(2 + bucket % 2) << (bucket / 2 - 1);
}
