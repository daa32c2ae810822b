/*
 * Tells which addresses are the same memory. Two processes' private addresses never are; a shared
 * mapping's bytes are, wherever each process has them.
 */
#pragma once

#include "query/scan.h"

struct place {
    uint64_t space, offset;
};

struct shared_area {
    uint64_t id, address;
};

/* All zeros knows no recording. */
struct places {
    uint64_t recording;
    struct id_map process_of_context;
    VEC(struct shared_area) areas;
};

MUST_USE struct error *places_load(struct places *places, struct database *database,
                                   const struct selected_recording *recording);
void places_free(struct places *places);

#define PLACE_COLUMNS (SCAN_CONTEXT | SCAN_AREA | SCAN_ADDR)

/* The place of the block that holds the sample's address; `mask` is the block's size less one. */
static inline struct place place_of(const struct places *places, const struct scanned *sample, uint64_t mask)
{
    struct shared_area area =
        sample->area < places->areas.count ? places->areas.items[sample->area] : (struct shared_area){0};
    uint64_t space =
        area.id ? area.id << 1 | 1 : (uint64_t)id_map_get(&places->process_of_context, sample->context) << 1;
    return (struct place){places->recording << 33 | space, (sample->addr & ~mask) - area.address};
}
