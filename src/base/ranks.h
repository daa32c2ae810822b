/* Percentiles by nearest rank, as reports and SQL both give them. */
#pragma once

#include <math.h>

#include "base/memory.h"

/* The index of a percentile among `count` sorted values, of which there is at least one. */
static inline size_t nearest_rank(size_t count, double percent)
{
    /* The margin keeps 99.9% of 1,000 at rank 999, although 99.9 has no exact binary form. */
    double exact = percent * (double)count / 100;
    size_t rank = (size_t)ceil(exact - exact * 1e-14);
    return MIN(MAX(rank, 1), count) - 1;
}
