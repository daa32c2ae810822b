/* The files that a runtime writes while it is recorded: perf-PID.map and jit-PID.dump. They have no build id,
 * and go by name. */
#pragma once

#include "symbols/finder.h"

/* Where a runtime writes the list of its functions. The caller frees it. */
char *jit_list_path(int32_t pid);
/* A runtime tells where its jitdump file is by mapping it as code. */
bool announces_jitdump(const struct mmap_record *mmap);
/* The file that was at `recorded`, or NULL. `recording` is the path of the perf.data, or NULL. The caller
 * frees it. */
char *find_side_file(const struct symbol_options *options, const char *recording, const char *recorded);
