/* Stores branch stacks as lists of interned edges, and sums each edge. */
#pragma once

#include "ingest/processes/locations.h"
#include "perfdata/events.h"

struct branch_entry;

/* All zeros but the first two is empty. */
struct branches {
    struct locations *locations;
    struct diagnostics *diagnostics;
    struct interner edges;
    struct memo known;
    uint32_t kernel_stamp; /* for which `known` holds */
    VEC(struct branch_entry) entries;
    VEC(uint64_t) words;
};

void branches_add(struct branches *branches, uint32_t sample_id, struct event *event,
                  const struct sample *sample, const struct space *space);
void branches_write_edges(const struct branches *branches);
void branches_free(struct branches *branches);
