/* Runs independent jobs on all cores. */
#pragma once

#include "base/memory.h"
#include "base/monitor.h"

/* Calls `job` once for each index below `count`, in rising order of start. Stops starting jobs when
 * cancelled. */
MUST_USE struct error *run_in_parallel(size_t count, void (*job)(void *context, size_t index), void *context,
                                       const struct monitor *monitor, const char *stage);
