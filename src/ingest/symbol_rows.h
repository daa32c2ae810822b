/* Stores what was found out about a recording's binaries. */
#pragma once

#include "model/recording.h"
#include "store/database.h"
#include "symbols/resolver.h"

struct stored_binary {
    struct resolution resolution;
    struct binary_row stored; /* as the database has it */
};

/* By id, less one. */
struct stored_binaries {
    struct stored_binary *items;
    size_t count, capacity;
};

MUST_USE struct error *store_symbols(struct database *database, uint32_t recording_id,
                                     const struct stored_binaries *binaries);
