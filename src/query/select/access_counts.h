/* Counts memory samples by what they did, and knows which of those counts the hardware cannot tell. */
#pragma once

#include "query/select/selection.h"

struct access_counts {
    sum_t cost, period;
    uint64_t loads, stores, locked, hitm, peer, timed, samples;
    uint64_t writes; /* stores, locked accesses, and inferred loads whose bytes are stored again */
};

/* What a recording's chosen events sample. Where one of these is false, a count of 0 means nothing. */
struct sampled_kinds {
    bool loads, stores, transfers;
};

/* These two need the accesses loaded. `monitor` may be NULL. */
struct sampled_kinds sampled_kinds_of(const struct selected_recording *recording, bool is_inferred,
                                      const struct monitor *monitor);
/* Whether a recording's accesses tell loads from stores. */
bool tells_ops(const struct tables *tables, bool is_inferred);

enum access_flag {
    IS_LOAD = 1,
    IS_STORE = 2,
    IS_LOCKED = 4,
    IS_HITM = 8,
    IS_PEER = 16,
    WRITES = 32,
    SIZE_SHIFT = 8
};

/* All zeros is empty. */
struct access_kinds {
    bool has_loads, has_stores; /* some recording tells them */
    bool lacks_transfers;       /* some recording does not */
    struct id_map flags;        /* by access, in the recording at hand */
};

/* `monitor`, unless NULL, is told what the events cannot tell. */
MUST_USE struct error *access_kinds_survey(struct access_kinds *kinds, const struct selection *selection,
                                           const struct monitor *monitor);
MUST_USE struct error *access_kinds_begin(struct access_kinds *kinds, struct dataset *dataset);
void access_kinds_free(struct access_kinds *kinds);

#define ACCESS_FIELDS (NEEDS(access) | NEEDS(period) | NEEDS(latency))

static inline uint32_t access_flags(const struct access_kinds *kinds, const struct batch *batch, size_t row)
{
    return *vec_at(&kinds->flags, batch->fields[FIELD(access)][row]);
}

/* Adds a row of the recording at hand. The batch has ACCESS_FIELDS. */
void count_access(const struct access_kinds *kinds, struct access_counts *counts, const struct batch *batch,
                  size_t row);
void merge_access_counts(void *into, const void *from);
