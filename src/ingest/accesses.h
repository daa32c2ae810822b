/* The memory side of a sample, from the kernel's fields or from raw IBS registers. */
#pragma once

#include "decode/ibs.h"
#include "ingest/areas.h"
#include "perfdata/events.h"

struct accesses {
    struct areas areas;
    struct interner kinds;
    const struct features *features;
    struct diagnostics *diagnostics;
};

/* Puts the columns of a row of _samples from `access_id` on, and stores an IBS fetch. */
void accesses_put(struct accesses *accesses, struct row *row, uint32_t sample_id, struct event *event,
                  const struct sample *sample, const struct space *space);
void accesses_free(struct accesses *accesses);
