/* Exact nearest-rank percentiles, for reports and as the SQL aggregates percentile(x, p) and median(x). */
#pragma once

#include "store/database.h"

/* The index of a percentile among `count` sorted values, of which there is at least one. */
size_t nearest_rank(size_t count, double percent);
MUST_USE struct error *register_percentiles(struct database *database);
