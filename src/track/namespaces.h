/* What the process's namespaces make it see differently from perf. These take no memory, and cannot be
 * cancelled. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Sets how far its monotonic clock is ahead of the machine's, unless that cannot be told. */
void read_clock_offset(uint64_t *nanoseconds);
bool may_have_own_pids(void);
