/* How straight-line ranges were entered: by a jump within their function, or by a call or a return. */
#pragma once

#include "query/branch_sums.h"

struct range_origin {
    uint64_t count, from_other_function;
};

/*
 * Fills `origins`, which starts as zeros and has an item for each id of `sums->ranges`, and one for 0.
 * `function_of_code` tells functions apart. The counts are of whole samples, and so ignore --where.
 */
MUST_USE struct error *count_range_origins(const struct branch_sums *sums, const struct selection *selection,
                                           const struct selected_recording *recording,
                                           const struct id_map *function_of_code,
                                           struct range_origin *origins);
