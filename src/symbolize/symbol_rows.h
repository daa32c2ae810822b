/* Stores what was found out about a recording's binaries. */
#pragma once

#include "code/data_names.h"
#include "code/sampled_functions.h"
#include "model/recording.h"
#include "store/database.h"
#include "symbols/resolver.h"

struct stored_binary {
    struct resolution resolution; /* first, so that it leads to the rest */
    struct sampled_functions functions;
    struct data_names data;   /* each query's tag is the id of its code */
    struct binary_row stored; /* as the database has it */
};

/* By id, less one. */
struct stored_binaries {
    struct stored_binary *items;
    size_t count, capacity;
};

MUST_USE struct error *store_symbols(struct database *database, uint32_t recording_id,
                                     const struct stored_binaries *binaries);
