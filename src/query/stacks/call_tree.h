/*
 * Stacks merged into one tree by function name. Frame pointers, LBR and DWARF all end up alike here.
 *
 * The tree is never built. What is kept is each distinct stack with its weight, and a walk splits them as it
 * goes down: the stacks at a node are sorted by their next function, and each run is a child. A child that is
 * too light is not entered, so a pruned walk of a million stacks costs little more than their list. Stepping
 * through a stack from its leaf instead of its root gives the inverted tree.
 *
 *     main > a > b   3        at main, sorted by the next function:  a, a | c
 *     main > c       4   →    so main has the children a (5) and c (4); within a: b | the stack that ends
 * here main > a       2        so a has the child b (3), and a self of 2
 */
#pragma once

#include "query/engine/tally.h"
#include "query/stacks/forest.h"

enum { TREE_SIDES = 2 };

struct tree_stack;

/* The caller may set the first three, and the rest starts as zeros. It must not move once it is planned. */
struct call_tree {
    bool has_sides;    /* the selection's two sides are compared, and not added */
    bool upwards;      /* from callees to callers */
    const char *focus; /* the function that is the root; NULL: none */

    const struct selection *selection;
    sum_t wholes[TREE_SIDES];
    uint64_t samples;

    struct tally by_stack;
    struct forest forest;  /* its frames are indexes into `sites` */
    struct id_map sites;   /* lists of names between zeros: a function, then those inlined in it */
    struct interner names; /* of struct tree_name */
    VEC(struct tree_stack) stacks;
    struct id_map stack_of_row;  /* where rows are merged: one more than an index into `stacks` */
    struct id_map stack_of_kind; /* for --alloc-stacks */
};

#define AUTO_CALL_TREE CLEANUP(call_tree_free) struct call_tree

/* Has a scan add the selected samples, by the selection's weight. The question says what their frames are. */
MUST_USE struct error *call_tree_plan(struct call_tree *tree, const struct selection *selection,
                                      struct scan *scan);
/* After the scan: fails if no stack holds the function of --callers or --callees. */
MUST_USE struct error *call_tree_check_focus(const struct call_tree *tree);
void call_tree_free(struct call_tree *tree);

struct tree_node {
    size_t depth;     /* the root's is 0 */
    const char *name; /* lasts until the next node */
    uint64_t word;    /* of the name; 0 for the root */
    sum_t total[TREE_SIDES], self[TREE_SIDES];
    uint64_t samples;
};

struct tree_walk {
    /* Returns false to stop. It may raise `min_total`. */
    bool (*visit)(struct tree_walk *walk, const struct tree_node *node);
    void *context;
    sum_t min_total;     /* of both sides together */
    struct strings path; /* near the root, only the nodes of these names are entered */
    bool has_pruned;     /* set if a node was left out */
};

/* Visits the root and every node that is heavy enough: depth first, and the heaviest child first. */
void call_tree_walk(struct call_tree *tree, struct tree_walk *walk);
/* A tree knows only names, so a node has the binary that has a function of its name. All zeros is empty. */
struct binaries_of_names {
    struct interner by_word;
};

MUST_USE struct error *find_binaries_of_names(struct binaries_of_names *binaries,
                                              const struct selection *selection);
/* NULL if no binary has the name, or several. */
const char *binary_of_name(const struct binaries_of_names *binaries, uint64_t word);
void binaries_of_names_free(struct binaries_of_names *binaries);

#define MIN_SHARE_OPTION(type)                                                                               \
    {                                                                                                        \
        "min-share", "PERCENT", INTO(type, min_share),                                                       \
            "leave out smaller nodes (default: 0.5 in a table, else 0)", .most = 100                         \
    }

/* The least total that is this many percent of a whole. */
sum_t share_of(sum_t whole, double percent);

/* For call_tree.c and call_tree_walk.c. */
struct tree_name {
    uint64_t word;
    uint32_t site; /* of a list that has only this name; 0: none yet */
    bool is_focus;
};

struct tree_stack {
    sum_t weight;
    uint64_t samples;
    uint32_t row;
    /* Where a walk is: the frame's row and slot, the index into `sites`, and the name there; 0 past the end.
     */
    uint32_t at_row, at_site, name;
    int32_t slot;
    uint32_t side;
};
