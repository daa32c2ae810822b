/* Gives a sample of time the access that it waited for (see code/blame.h) and, from its registers, the
 * address. */
#pragma once

#include "code/blame.h"
#include "ingest/processes/locations.h"
#include "ingest/samples/accesses.h"

struct reader;

/* The caller sets the first four, and the rest starts as zeros. */
struct inference {
    struct locations *locations;
    struct accesses *accesses;
    const struct reader *reader;
    const struct symbol_options *options;
    struct finder finder;
    VEC(struct opened_blamer {
        struct blamer blamer;
        bool is_tried;
    }) binaries;
    struct interner blames; /* by code, and whether the IP is exact */
};

/* Fills in the access of a row that has none. `leaf` is where the sample's IP lies. */
void infer_access(struct inference *inference, struct sample_row *row, struct event *event,
                  const struct sample *sample, const struct space *space, struct location leaf);
/* The address that infer_access() will store; or 0. */
uint64_t inferred_address_of(struct inference *inference, const struct event *event,
                             const struct sample *sample, const struct space *space);
void inference_free(struct inference *inference);
