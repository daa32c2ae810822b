/*
 * Tells whose code lies at an address of a process. Mostly that is the mapped file's. But a runtime generates
 * code, in anonymous memory or in files of its own, and a program may copy its text onto huge pages.
 */
#pragma once

#include "ingest/processes/spaces.h"
#include "symbols/finder.h"

/* The caller sets the first three, and the rest starts as zeros. */
struct placement {
    struct spaces *spaces;
    const struct symbol_options *options;
    const char *recording_path; /* or NULL */
    struct interner lists;      /* by pid, whether it wrote a perf-PID.map */
};

/* `mapping` is the one at `ip`, or NULL. The result has no binary if nothing is known to lie there. */
struct code_row place_code(struct placement *placement, const struct space *space,
                           const struct mapping *mapping, uint64_t ip, bool is_return);
/* Whether the code at `ip` is taken for the program's only because that lay there before. */
bool is_deduced(const struct spaces *spaces, const struct space *space, uint64_t ip);
/* Call for the space of a new child, which may write a list of its own for the code that it inherits. */
void placement_fork(struct placement *placement, struct space *space, int32_t pid);
void placement_free(struct placement *placement);
