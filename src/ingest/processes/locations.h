/* Turns run-time code addresses into locations, and those into code: a binary and an offset in it. */
#pragma once

#include "base/memo.h"
#include "ingest/processes/placement.h"

/* Added to an origin: the address follows a call, so the code of interest is just before it. */
enum { RETURN_ADDRESS = 8 };

struct location {
    uint32_t id, code, binary;
};

struct location_question {
    uint64_t ip;
    uint32_t stamp, role; /* the role has more bits, which tell the kind of space */
};

struct known_location {
    struct location_question key;
    struct location location;
    uint32_t unused;
};

/* The caller sets the first two, and the rest starts as zeros. */
struct locations {
    struct spaces *spaces;
    struct placement placement;
    struct interner code, locations;
    struct memo known;
    uint32_t unknown_code; /* what reports show for a stray frame, or for no IP */
};

/* The space in which an address of this mode lies; NULL for a guest's or a hypervisor's. */
static inline const struct space *space_of_mode(const struct spaces *spaces, const struct space *user,
                                                enum cpu_mode mode)
{
    return mode == MODE_USER ? user : mode == MODE_KERNEL ? &spaces->kernel : NULL;
}

struct location locate_slowly(struct locations *locations, const struct space *space, uint64_t ip,
                              unsigned role);

static inline struct location_question question_about(const struct locations *locations,
                                                      const struct space *space, uint64_t ip, unsigned role)
{
    enum { IN_NO_SPACE = 16, IN_KERNEL = 32, IN_PROCESS = 64 };
    unsigned where = space == &locations->spaces->kernel ? IN_KERNEL : space ? IN_PROCESS : IN_NO_SPACE;
    return (struct location_question){ip, space ? space->stamp : 0, role | where};
}

/* Starts to fetch what locate() will need. */
static inline void expect_location(const struct locations *locations, const struct space *space, uint64_t ip,
                                   unsigned role)
{
    struct location_question question = question_about(locations, space, ip, role);
    if (locations->known.slots)
        memo_prefetch(&locations->known, struct known_location, &question);
}

/* `role` is an origin, with RETURN_ADDRESS or without. `space` may be NULL. */
static inline struct location locate(struct locations *locations, const struct space *space, uint64_t ip,
                                     unsigned role)
{
    struct location_question question = question_about(locations, space, ip, role);
    memo_reserve(&locations->known, struct known_location, 1);
    struct known_location *known = memo_entry(&locations->known, struct known_location, &question);
    if (!known->location.id)
        known->location = locate_slowly(locations, space, ip, role);
    return known->location;
}

/* The leaf of samples whose event records no IP. */
struct location locate_unknown(struct locations *locations);
/* The frame for a call chain's return address. */
uint64_t frame_of_return(struct locations *locations, const struct space *space, uint64_t ip);
/* The id of the code, which is stored if it is new. */
uint32_t add_code(struct locations *locations, struct code_row code);
const struct code_row *code_at(const struct locations *locations, uint32_t code);
void locations_free(struct locations *locations);
