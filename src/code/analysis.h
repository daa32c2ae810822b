/*
 * Follows the functions of one binary (code/flow.h), each at most once, and lets them learn from their
 * callers.
 *
 * A `void *` or a `double *` says little of what it points to, but the caller knows. The recording's stacks
 * tell which calls led to a function. If all of those are direct, and hand over the same, the argument is
 * that.
 */
#pragma once

#include "code/flow.h"

/* Code was sampled at `address`, or had called from there, and its function was to return to
 * `return_address`. That is 0 where the caller is unknown, or in another binary. */
struct call_seen {
    uint64_t address, return_address;
};

struct followed {
    void *key;
    struct function function; /* kept only if it has queries */
    struct function_effects effects;
};

/* The caller sets the first five, and the rest starts as zeros. Both lists are sorted by address. */
struct analysis {
    struct program *program;
    struct access_query *queries;
    size_t query_count;
    const struct call_seen *calls;
    size_t call_count;
    struct interner followed; /* by DIE */
    unsigned depth;
};

/* It answers the queries that lie in the function. The result moves when another function is followed. */
struct followed *follow(struct analysis *analysis, Dwarf_Die *function);
/* Decodes all its ranges. Fails as function_find_blocks() does. */
bool read_function(struct function *function, const struct elf_file *file, Dwarf_Die *die);
void analysis_free(struct analysis *analysis);
