/*
 * Tells which addresses are the same memory. Two processes' private addresses never are; a shared mapping's
 * bytes are, wherever each process has them. So a place is a space, and an offset in it. If one
 * process maps a file at 0x7000 and another at 0x9000, their 0x7040 and 0x9040 are one place: the file, at
 * 0x40.
 */
#pragma once

#include "query/session.h"

struct place {
    uint64_t space, offset; /* the space fits 32 bits */
};

struct shared_area {
    uint64_t space, address; /* space 0: it is private */
};

/* All zeros knows no recording. Spaces hold across recordings. */
struct places {
    struct interner spaces;
    struct id_map space_of_context;
    VEC(struct shared_area) areas;
};

/* Some cache lines, under whatever address each process knows them. All zeros is empty. */
struct line_set {
    struct places places;
    struct interner lines; /* of struct place */
};

#define PLACE_FIELDS (NEEDS(context) | NEEDS(area))

MUST_USE struct error *places_begin(struct places *places, struct dataset *dataset);
void places_free(struct places *places);
/* Sets `shifts` if the recording has a shared mapping, whose bytes may then have several addresses. */
MUST_USE struct error *find_shifted_areas(struct dataset *dataset, bool *shifts);

/* The place of an address in the process and the area of a row. */
static inline struct place place_of(const struct places *places, const struct batch *batch, size_t row,
                                    uint64_t address)
{
    struct shared_area area = *vec_at(&places->areas, batch->fields[FIELD(area)][row]);
    uint64_t space =
        area.space ? area.space : *vec_at(&places->space_of_context, batch->fields[FIELD(context)][row]);
    return (struct place){space, address - area.address};
}
