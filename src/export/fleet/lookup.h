/* A cache, of bounded size, of the columns that a lookup_plan gives. */
#pragma once

#include "export/fleet/plan.h"

struct lookup {
    const struct lookup_plan *plan;
    struct select query;
    int key_parameter, sample_parameter; /* 0: not used */
    struct interner keys;                /* a key's id is its row in `answers`; row 0 is for NULL */
    struct batch answers;
    VEC(uint32_t) answer_of; /* for each row of the current row group */
};

/* Call lookup_close() whatever the result. */
MUST_USE struct error *lookup_open(struct lookup *lookup, const struct lookup_plan *plan,
                                   const struct view_scan *scan);
/* Finds the answers for a row group. The cache is first emptied if it has more than `limit` keys. */
MUST_USE struct error *lookup_resolve(struct lookup *lookup, const struct batch *group, size_t limit);
void lookup_close(struct lookup *lookup);
