/* How many of a recording's accesses have a field, and why the others have none. */
#pragma once

#include "query/question.h"

struct field_gap {
    const char *problem; /* a value of the column `field_problem` */
    uint64_t count;
};

/* All zeros is empty. */
struct field_coverage {
    uint64_t accesses, named;
    VEC(struct field_gap) gaps; /* the largest first */
};

/* It reads the samples. */
MUST_USE struct error *measure_field_coverage(const struct question *question, const struct dataset *dataset,
                                              struct field_coverage *coverage);
const char *explain_field_problem(const char *problem);
/* Adds lines for a person. */
void describe_field_coverage(const struct field_coverage *coverage, struct text *lines);
void field_coverage_free(struct field_coverage *coverage);
