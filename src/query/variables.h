/* Names data addresses in C, exactly as the mem_samples view does in SQL. */
#pragma once

#include "base/arena.h"
#include "query/scan.h"

/* A variable, whose owner is a binary; or a part of a type, whose owner is that type. */
struct extent {
    uint32_t owner, type;
    int64_t start, size, stride;
    const char *name;
};

struct extents {
    struct extent *items;
    size_t count, capacity;
};

struct area_binding {
    uint32_t binary; /* 0: the area has no variables */
    int64_t bias;
};

/* All zeros knows none. */
struct variables {
    VEC(struct area_binding) areas;
    struct extents variables, fields;
    struct arena names;
};

/* Replaces the content with a recording's. */
MUST_USE struct error *variables_load(struct variables *variables, struct database *database, long long base);
/* NULL if no variable holds the address. */
const struct extent *variable_at(const struct variables *variables, uint64_t area, uint64_t addr,
                                 int64_t *offset);
/* Adds the path to the field. Fails if the variable's type is unknown. */
bool add_member_path(const struct variables *variables, const struct extent *variable, int64_t offset,
                     struct text *path);
void variables_free(struct variables *variables);
