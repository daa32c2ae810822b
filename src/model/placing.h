/*
 * Places a struct's members as a C or C++ compiler would, to tell what another order of them would give.
 *
 * DWARF does not always tell an alignment, or where a base class's data ends. Those are kept as bounds. A
 * larger input never gives a smaller struct, so if the least and the most give the same size, that is the
 * size.
 */
#pragma once

#include "model/recording.h"

struct bounds {
    uint64_t least, most;
};

struct member_order {
    struct member_row *items;
    size_t count, capacity;
};

/*
 * Sets the `first_bit` of each member but those of ROLE_FRONT, which the compiler places, and returns the
 * struct's size. `front` is where their data ends, and `alignment` the struct's own. `takes_most` picks the
 * members' bound.
 */
uint64_t place_members(struct member_order *members, uint64_t front, uint64_t alignment, bool takes_most);

static inline uint64_t rounded_up(uint64_t size, uint64_t grain)
{
    return (size + grain - 1) / grain * grain;
}
