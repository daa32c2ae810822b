/* Stores branch stacks as lists of interned edges, and sums each edge. */
#pragma once

#include "ingest/events.h"
#include "ingest/locations.h"

struct cached_edge;

/* All zeros but `locations` is empty. */
struct branches {
    struct locations *locations;
    struct interner edges;
    struct cached_edge *cache;
    struct text list;
};

void branches_add(struct branches *branches, uint32_t sample_id, struct event *event,
                  const struct sample *sample, const struct space *space);
void branches_write_edges(const struct branches *branches);
void branches_free(struct branches *branches);
