/* Turns run-time code addresses into locations, and those into code: a binary and an offset in it. */
#pragma once

#include "ingest/spaces.h"

/* Stored in the database, so the numbers stay. */
enum origin { ORIGIN_SAMPLE, ORIGIN_CALLCHAIN, ORIGIN_LBR, ORIGIN_LBR_STITCHED, ORIGIN_DWARF };

/* Added to an origin: the address follows a call, so the code of interest is just before it. */
enum { RETURN_ADDRESS = 8 };

struct code {
    uint64_t offset;
    uint32_t binary, is_return;
};

struct location {
    uint32_t id, code, binary;
};

struct cached_location {
    uint64_t ip;
    uint32_t tag; /* the space's stamp and the address's role */
    struct location location;
};

enum { LOCATION_CACHE_BITS = 15 };

/* All zeros but `spaces` is empty. */
struct locations {
    struct spaces *spaces;
    struct interner code, locations;
    struct cached_location cache[1 << LOCATION_CACHE_BITS];
};

/* The space in which an address of this mode lies; NULL for a guest's or a hypervisor's. */
static inline const struct space *space_of_mode(const struct spaces *spaces, const struct space *user,
                                                enum cpu_mode mode)
{
    return mode == MODE_USER ? user : mode == MODE_KERNEL ? &spaces->kernel : NULL;
}

struct location locate_slowly(struct locations *locations, const struct space *space, uint64_t ip,
                              unsigned role);

/* `role` is an origin, with RETURN_ADDRESS or without. `space` may be NULL. */
static inline struct location locate(struct locations *locations, const struct space *space, uint64_t ip,
                                     unsigned role)
{
    uint32_t tag =
        (space ? space->stamp + 1 : 0) << 5 | (uint32_t)(space == &locations->spaces->kernel) << 4 | role;
    struct cached_location *cached =
        &locations->cache[hash_mix(ip, (uint64_t)tag << 32) >> (64 - LOCATION_CACHE_BITS)];
    if (cached->ip != ip || cached->tag != tag || !cached->location.id)
        *cached = (struct cached_location){ip, tag, locate_slowly(locations, space, ip, role)};
    return cached->location;
}

const struct code *code_at(const struct locations *locations, uint32_t code);
void locations_free(struct locations *locations);
