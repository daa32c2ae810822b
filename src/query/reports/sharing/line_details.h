/* `sharing --line`: the samples of some cache lines by offset, thread and code. */
#pragma once

#include "query/engine/grouping.h"
#include "query/reports/sharing/contention.h"

/* `details` has the keys of --by, if that was given. The selection is already narrowed to the lines. */
MUST_USE struct error *line_details_plan(struct grouping *details, struct contention *contention,
                                         struct selection *selection, struct scan *scan);
/* The rows, then the verdict and the fix. */
MUST_USE struct error *line_details_write(struct grouping *details, const struct contention *contention,
                                          const struct question *question, struct row_sink *sink);
