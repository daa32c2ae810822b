/* Stacks merged into one tree by function name. Frame pointers, LBR and DWARF all end up alike here. */
#pragma once

#include "base/string_pool.h"
#include "query/selection.h"

enum { TREE_ROOT = 1, TREE_SIDES = 2 };

struct tree_node {
    uint32_t parent; /* smaller than the node's own id; 0 for the root */
    uint32_t name;
};

struct tree_sums {
    uint64_t self, total, samples;
};

/* All zeros is an empty tree. It has two sets of sums, so that two recordings can be compared. */
struct call_tree {
    struct interner nodes;
    struct string_pool names;
    VEC(struct tree_sums) sums[TREE_SIDES];
};

#define AUTO_CALL_TREE CLEANUP(call_tree_free) struct call_tree

/* Adds a recording's selected samples, by the selection's weight; with the request's --inline, inlined
 * functions too. */
MUST_USE struct error *call_tree_add(struct call_tree *tree, const struct selection *selection,
                                     const struct selected_recording *recording, size_t side);
/* Adds all of the selection's recordings to side 0. */
MUST_USE struct error *call_tree_build(struct call_tree *tree, const struct selection *selection);
/* Rebuilds the tree as the request's --inverted, --callers or --callees ask, if any does. */
MUST_USE struct error *call_tree_reshape(struct call_tree *tree, const struct request *request);
void call_tree_free(struct call_tree *tree);

const char *call_tree_name(const struct call_tree *tree, uint32_t node);
struct tree_sums call_tree_sums(const struct call_tree *tree, uint32_t node, size_t side);

/*
 * Visits the root, at depth 0, and every node whose totals add up to at least `min_total`: depth first,
 * and the heaviest child first. Stops when `visit` returns false.
 */
void call_tree_walk(const struct call_tree *tree, uint64_t min_total,
                    bool (*visit)(void *context, uint32_t node, size_t depth), void *context);

/* For the code that builds trees. */
uint32_t call_tree_child(struct call_tree *tree, uint32_t parent, uint32_t name);
void call_tree_start(struct call_tree *tree, const char *root_name);
/* Sums that were added to single nodes' `total` and `samples` flow up to their ancestors. */
void call_tree_add_up(struct call_tree *tree, size_t side, struct tree_sums *added);
