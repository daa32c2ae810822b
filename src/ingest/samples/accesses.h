/* The memory side of a sample, from the kernel's fields or from raw IBS registers. */
#pragma once

#include "decode/ibs.h"
#include "ingest/processes/areas.h"
#include "perfdata/events.h"

struct accesses {
    struct areas areas;
    struct interner kinds;
    sum_t cost; /* so far */
    const struct features *features;
    struct diagnostics *diagnostics;
};

/* Fills in the row's access and IBS registers, and stores an IBS fetch. */
void accesses_add(struct accesses *accesses, struct sample_row *row, uint32_t sample_id, struct event *event,
                  const struct sample *sample, const struct space *space);
/* The address that accesses_add() will store; or 0. */
uint64_t data_address_of(const struct accesses *accesses, const struct event *event,
                         const struct sample *sample);
/* Stores a kind of access that was inferred, and returns its id. */
uint32_t accesses_add_inferred(struct accesses *accesses, const struct access_row *row);
void accesses_free(struct accesses *accesses);
