/*
 * The parts of static variables, as a tree that plain SQL can walk from an address down to
 * `grid[2][3].misses`. An array is one entry, however long it is.
 */
#pragma once

#include "code/types.h"

/* Types are numbered from 1. The parts of one type do not overlap, and come in order. */
struct type_part {
    uint32_t type;
    uint32_t inner; /* 0: it has no parts */
    uint64_t start, size;
    uint64_t stride;  /* not 0 for an array's elements */
    const char *name; /* ".name"; empty for a base class or an anonymous member */
    int64_t first_index;
    bool is_column; /* see struct type */
};

/* All zeros is empty. */
struct variable_parts {
    VEC(struct type_part) parts;
    uint32_t type_count;
    struct interner numbers;
    struct arena names;
};

/* Adds the parts of a variable's type, and returns its number, which is never 0. */
uint32_t add_variable_parts(struct variable_parts *tree, const struct type *type);
void variable_parts_free(struct variable_parts *tree);
