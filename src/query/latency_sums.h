/* Memory samples summed by group, with exact percentiles of their latencies. */
#pragma once

#include "query/grouping.h"

struct latency_sum {
    uint64_t samples, period, latency_sum, cost, max;
    uint32_t latency_count;
    bool is_second_unit; /* stores, where they have an event of their own */
};

struct percentiles {
    uint64_t p50, p90, p99;
};

struct latency_table {
    struct grouping grouping;     /* has the key `op` */
    VEC(struct latency_sum) sums; /* by group */
    VEC(uint32_t) groups;         /* of each latency */
    struct latency_sum wholes[2]; /* by unit */
};

enum { MAX_LATENCY_TABLES = 3 };

/* All zeros is empty. Several tables are filled in one scan. */
struct latency_sums {
    struct latency_table tables[MAX_LATENCY_TABLES];
    size_t table_count;
    VEC(uint64_t) latencies;
};

MUST_USE struct error *latency_sums_add_table(struct latency_sums *sums, const char *keys);
MUST_USE struct error *latency_sums_fill(struct latency_sums *sums, const struct selection *selection);
/* One for each of `groups`, in that order. The caller frees them. */
struct percentiles *latency_percentiles(const struct latency_sums *sums, const struct latency_table *table,
                                        const struct ranking *groups);
/* A rank_order over a table: by cost within each unit. */
int costliest_first(const void *table, uint32_t a, uint32_t b);
void latency_sums_free(struct latency_sums *sums);
