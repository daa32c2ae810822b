/* Bytes that are put aside and read back later: in memory up to a budget, and past it in a temporary file. */
#pragma once

#include "base/parallel.h"
#include "base/text.h"

/* The caller sets the budget, and the rest starts as zeros. */
struct spill {
    size_t budget;
    pthread_mutex_t lock;
    struct text kept;
    bool has_file;
    int file;
    uint64_t size;
};

struct spilled {
    uint64_t offset;
    size_t size;
};

/* Any thread may add. */
MUST_USE struct error *spill_add(struct spill *spill, const struct text *bytes, struct spilled *place);
/* Once all is added, any thread may read. The place may be a part of what one call added. */
MUST_USE struct error *spill_read(const struct spill *spill, struct spilled place, struct text *bytes);
/* It can be used again. */
void spill_free(struct spill *spill);
