/* A recording's stacks in memory, with locations resolved to code. */
#pragma once

#include "query/scan.h"

/* A stack's leaf or one of its callers. `caller` is 0 at the root, and below a caller's own id. */
struct stack_node {
    uint32_t code, caller;
};

struct stack_nodes {
    struct stack_node *items;
    size_t count, capacity;
};

/* All zeros is empty. */
struct stack_table {
    struct stack_nodes stacks, callers;
};

/* Replaces the content with a recording's. */
MUST_USE struct error *stack_table_load(struct stack_table *table, struct database *database, long long base);
void stack_table_free(struct stack_table *table);

static inline struct stack_node stack_node_at(const struct stack_nodes *nodes, uint64_t id)
{
    return id < nodes->count ? nodes->items[id] : (struct stack_node){0};
}
