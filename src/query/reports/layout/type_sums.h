/* Sums memory samples by type or, for one type, by field. */
#pragma once

#include "query/engine/grouping.h"
#include "query/reports/layout/field_reach.h"
#include "query/result.h"

/* All zeros is ready. */
struct type_sums {
    struct selection selection;
    struct access_kinds kinds;
    struct grouping grouping;
    struct type_usage usage;
    struct field_reach reach;
    struct interner sizes; /* of struct type_size */
    struct access_counts whole;
    uint64_t in_padding; /* samples of the one type that lie in no field */
};

/* The question's operand, if it has one, is the type. */
MUST_USE struct error *type_sums_plan(struct type_sums *sums, const struct question *question,
                                      struct scan *scan);
/* Fills `usage`. Without an operand each type stands as one of its fields, the heaviest first. */
MUST_USE struct error *type_sums_finish(struct type_sums *sums);
void type_sums_free(struct type_sums *sums);

void add_use_columns(const struct type_sums *sums, struct result *result);
/* `field` is NULL for a hole. */
void add_use_values(const struct type_sums *sums, const struct field_use *field, struct result *result);
