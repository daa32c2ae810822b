/* How one type's fields were used: the sums that `layout` shows, and that its advice rests on. */
#pragma once

#include "base/arena.h"
#include "model/placing.h"
#include "query/select/access_counts.h"

struct thread_use {
    uint64_t thread, samples, writes;
};

struct field_use {
    struct leaf_row leaf;
    struct access_counts counts;
    sum_t weight; /* the cost or, where there are no latencies, the period */
    VEC(struct thread_use) threads;
    bool is_in_doubt; /* samples fit it and others that share its bytes, so they are in a row of `overlaps` */
};

struct field_uses {
    struct field_use *items;
    size_t count, capacity;
};

/* All zeros is empty. Its text is the session's. */
struct type_usage {
    struct type_row type;
    uint64_t line_size;
    struct field_uses fields;   /* by rising offset */
    struct field_uses overlaps; /* each stands for fields that share bytes, as those of a union do */
    struct arena paths;         /* of those */
    struct member_order members;
    sum_t weight;
    const char *weight_name; /* as a sentence has it */
    bool is_timed, tells_transfers;

    /* See query/reports/layout/field_reach.h. */
    VEC(double) reach;   /* by member: the part of the weight whose code uses it, or may */
    double unread_share; /* the part whose code could not be read */
    bool has_many_objects;
    /* See query/reports/layout/field_clashes.h. */
    struct interner clashes;
};

#define USAGE_TABLES (TABLE_BIT(TABLE_TYPES) | TABLE_BIT(TABLE_LEAVES) | TABLE_BIT(TABLE_MEMBERS))

/* Takes the leaves and the members of a type from a recording, which has USAGE_TABLES loaded. */
void usage_begin(struct type_usage *usage, const struct tables *tables, uint32_t type);
/* The field at an offset, or NULL for padding. Of several, it is the one that `data_field` names, or else a
 * row of `overlaps`, which lasts until the next call. */
struct field_use *usage_field(struct type_usage *usage, uint64_t offset, const char *data_field);
void usage_add(struct field_use *field, struct thread_use use);
void usage_free(struct type_usage *usage);

/* Whether the bytes lie in a member, or past the start of one that has no end. */
static inline bool touches_member(const struct member_row *member, uint64_t offset, uint64_t size)
{
    return 8 * (offset + MAX(size, 1)) > member->first_bit &&
           (8 * offset < member->first_bit + member->bits || member->role == ROLE_OPEN_END);
}
