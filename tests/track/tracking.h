/* Builds the programs of programs/, and records them under `perfdb track`. */
#pragma once

#include "support/harness.h"

/* Into ./program, without frame pointers. */
void build(const char *compiler, const char *source, const char *options);
/* Goes before a command. The library gets into LD_PRELOAD after perfdb, which may have a sanitizer, has gone.
 */
const char *preloading(const char *library);
/* glibc's, jemalloc or tcmalloc, as such a prefix. Skips the test if it is not installed. */
enum { ALLOCATORS = 3 };
const char *allocator(int number);
/* Records the page faults of `perfdb track WORDS` into perf.data. Skips the test where perf may not. */
struct outcome record_with(const char *perf_options, const char *words);
#define record(...) record_with("-k mono", formatted(__VA_ARGS__))
/* Names only the test's own binaries, since the debug information of libc is slow to read. */
#define import_own() import("--symfs", ".", "--binaries", ".")

/* The samples of probe(), and a site's function. */
#define PROBES "mem_samples WHERE symbol GLOB 'poke*' AND addr != ip"
#define FUNCTION                                                                                             \
    "substr(alloc_site, 1, min(instr(alloc_site || '(', '('), instr(alloc_site || ' ', ' ')) - 1)"
/* In the order of time: "FUNCTION:SIZE" for each, or "-" where it has no block. */
const char *probed(void);
/* The codes of the diagnostics about logs. */
const char *log_problems(void);
