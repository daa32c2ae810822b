/* Stores what was found out about a recording's binaries. */
#pragma once

#include "store/database.h"
#include "symbols/resolver.h"

struct stored_binary {
    struct resolution resolution;
    enum symbols_rank stored_rank; /* of the names that the database has */
};

/* By id, less one. */
struct stored_binaries {
    struct stored_binary *items;
    size_t count, capacity;
};

MUST_USE struct error *store_symbols(struct database *database, long long base,
                                     const struct stored_binaries *binaries);
