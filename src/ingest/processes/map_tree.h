/*
 * Address ranges that do not overlap. A tree is shared in constant time and copied only where it changes,
 * so a fork costs the same however many mappings the parent has. NULL is an empty tree.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct mapping {
    uint64_t start, end, file_offset;
    uint32_t id;     /* its row in _mappings */
    uint32_t object; /* what is mapped; see binaries.h */
    /* A cache: the data area that this is, while the address space has this stamp. */
    uint32_t area, area_stamp;
};

struct map_tree;

struct map_tree *map_tree_share(struct map_tree *tree);
void map_tree_release(struct map_tree *tree);
/* The mapping must overlap none. */
void map_tree_insert(struct map_tree **tree, const struct mapping *mapping);
/* Removes one mapping that overlaps the range, if there is any. */
bool map_tree_take_overlap(struct map_tree **tree, uint64_t start, uint64_t end, struct mapping *taken);

/* Results stay until the tree changes. */
struct mapping *map_tree_find(struct map_tree *tree, uint64_t address);
struct mapping *map_tree_at_or_below(struct map_tree *tree, uint64_t address);
struct mapping *map_tree_above(struct map_tree *tree, uint64_t address);
