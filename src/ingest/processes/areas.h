/* Tells in which area a data address lies: its mapping, and the binary whose variables it may hold. */
#pragma once

#include "ingest/processes/spaces.h"

/* All zeros but `spaces` is empty. */
struct areas {
    struct spaces *spaces;
    struct interner areas, shared_objects;
};

/* 0 if nothing is known of the address. */
uint32_t area_of(struct areas *areas, const struct space *user, uint64_t address);
void areas_free(struct areas *areas);
