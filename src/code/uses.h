/*
 * Finds the fields that sampled code uses, whether or not a sample fell on them.
 *
 * The first field that a loop touches in a cache line takes the miss, and the others get hardly a sample
 * though they are as hot. So only the instructions can tell what is cold. They are taken by region: the
 * outermost loop around a sampled instruction or, outside all loops, its whole function. So a loop that fills
 * a struct once does not make its fields count for the loop that reads it a million times. A sweep through an
 * array of structs is a region of its own, whatever loops lie around it.
 *
 * A region also uses what its callees do with the pointers that it hands them. A pointer to a field uses that
 * field; a pointer to a whole struct, handed to code that cannot be followed, uses all of it. Following
 * callees takes time, so a region with next to no samples does without.
 */
#pragma once

#include "code/analysis.h"

struct region_use {
    const struct type *type;
    uint64_t offset, size;
    uint64_t region; /* the tag of its first query */
};

/* The caller sets `analysis`, and the rest starts as zeros. */
struct use_finder {
    struct analysis *analysis;
    struct interner uses; /* of struct region_use */
    struct interner callees;
};

/* Answers the queries, which all lie in this function and are sorted, and adds the uses of their regions. */
void analyse_function(struct use_finder *finder, Dwarf_Die *die, struct access_query *queries, size_t count);
void use_finder_free(struct use_finder *finder);
