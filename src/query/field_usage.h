/* How one type's fields were used: the sums that `layout` shows, and that its advice rests on. */
#pragma once

#include "query/access_counts.h"

struct thread_use {
    uint64_t thread, samples, writes;
};

struct field_use {
    struct leaf_row leaf;
    struct access_counts counts;
    sum_t weight; /* the cost or, where there are no latencies, the period */
    VEC(struct thread_use) threads;
};

/* All zeros is empty. Its text is the session's. */
struct type_usage {
    const char *name;
    uint64_t size, line_size;
    VEC(struct field_use) fields; /* by rising offset */
    sum_t weight;
    bool is_timed, tells_transfers;
};

/* Takes the leaves of a type from a recording, which has TABLE_TYPES and TABLE_LEAVES loaded. */
void usage_begin(struct type_usage *usage, const struct tables *tables, uint32_t type);
/* The field at an offset; of a union's, the one that `data_field` names, or else the first. NULL for padding.
 */
struct field_use *usage_field(struct type_usage *usage, uint64_t offset, const char *data_field);
void usage_add(struct field_use *field, struct thread_use use);
void usage_free(struct type_usage *usage);
