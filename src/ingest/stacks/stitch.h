/*
 * Recovers the callers that fell off the end of an LBR call stack, from the thread's previous sample.
 * The LBR is a ring: if the oldest entry now sits in the register where the previous sample had the
 * same entry, then what lay beneath it there is taken to lie beneath it still. With four registers, an
 * earlier sample had main > a > b > c, and this one has only b > c > d > e. If b is in the same register both
 * times, the stack is taken to be main > a > b > c > d > e.
 */
#pragma once

#include "base/intern.h"
#include "decode/branch.h"

struct stitch_history {
    struct {
        int32_t tid;
        uint32_t process_id;
    } key;
    uint64_t hw_index;
    bool has_index; /* some sample had one that is not 0 */
    VEC(struct branch) entries;
    VEC(uint64_t) lost_callers; /* outermost first */
};

/* `threads` holds a history for each thread. The result stays until the next call. */
const struct stitch_history *stitch_lbr(struct interner *threads, uint32_t process_id,
                                        const struct sample *sample, uint32_t lbr_depth);
void stitch_free(struct interner *threads);
